//! `ScheduleService`, over a socket, from a database file.

use serde_json::{Value, json};
use tonic::Code;
use tonic_types::StatusExt;

use crate::support::*;

fn smithy() -> Project {
    Project::new(&[("0001_smith.json", SMITH), ("0002_mill.sql", MILL)])
}

fn brann(time: i64, location: &str) -> Value {
    json!({"npcId": "brann", "time": time, "currentLocationId": location, "issueCommand": true})
}

fn inline(blocks: Value, time: i64) -> Value {
    json!({"scheduleJson": json!({"id": "own", "blocks": blocks}).to_string(), "time": time, "currentLocationId": "forge"})
}

#[test]
fn brann_navigates_from_the_cottage_and_is_ready_at_the_forge() {
    let project = smithy();
    let server = project.serve();
    let away = server.resolve(brann(9 * HOUR, "cottage"));
    assert_eq!((&away["status"], &away["navigationRequired"]), (&json!("ACTIVITY_STATUS_NAVIGATING"), &json!(true)));
    assert_eq!(away["route"], json!({"locationIds": ["cottage", "forge"], "travelSeconds": "600"}));
    assert_eq!((away.get("steps"), away.get("command"), away.get("ready")), (None, None, None));

    let there = server.resolve(brann(9 * HOUR, "forge"));
    assert_eq!((&there["status"], &there["contentRevision"]), (&json!("ACTIVITY_STATUS_READY"), &json!("1")));
    assert_eq!(column(&there["steps"], "id"), ["smith/work/ReserveWorkstation", "smith/work/WorkAtStation"]);
    assert_eq!(column(&there["steps"], "durationSeconds"), ["", "14400"]);
    let times = ["startTime", "endTime", "activeFrom", "activeUntil"].map(|key| there["block"][key].as_str().unwrap());
    assert_eq!(times, ["28800", "64800", "28200", "43200"]);
    assert_eq!(
        there["command"],
        json!({"id": "brann/smith/work/28200", "block": there["block"], "steps": there["steps"]})
    );

    let mut dry_run = there.clone();
    dry_run.as_object_mut().unwrap().shift_remove("command");
    assert_eq!(server.resolve(json!({"npcId": "brann", "time": 9 * HOUR, "currentLocationId": "forge"})), dry_run);

    let oda = server.resolve(json!({"npcId": "oda", "time": 7 * HOUR, "currentLocationId": "tavern"}));
    assert_eq!(oda["route"], json!({"locationIds": ["tavern", "forge", "mill"], "travelSeconds": "1387"}));
}

#[test]
fn polling_every_minute_and_restarting_give_the_same_command() {
    let project = smithy();
    let server = project.serve();
    let command = server.resolve(brann(8 * HOUR, "forge"))["command"].clone();
    assert_eq!(command["id"], "brann/smith/work/28200");
    for time in (8 * HOUR..12 * HOUR).step_by(60) {
        assert_eq!(server.resolve(brann(time, "forge"))["command"], command);
    }
    assert_eq!(server.resolve(brann(13 * HOUR, "forge"))["command"]["id"], "brann/smith/work/46800");
    drop(server);
    let restarted = Server::start(project.command(&["serve", "--db", "town.db"]));
    assert_eq!(restarted.resolve(brann(11 * HOUR, "forge"))["command"], command);
}

#[test]
fn midnight_holds_over_the_wire() {
    let project = smithy();
    let server = project.serve();
    let idle = |start, end, days: &[&str]| json!([{"start": start, "end": end, "activity": "idle", "location": "forge", "when": {"days": days}}]);
    for day in [0, 400] {
        for (start, end, seconds) in [("16:00", "00:00", "28800"), ("00:00", "24:00", "86400")] {
            let answer = server.resolve(inline(idle(start, end, &["mon", "tue"]), day * DAY + 23 * HOUR));
            assert_eq!(answer["steps"][0]["durationSeconds"], seconds);
        }
    }
    let at_one = |day| server.resolve(inline(idle("22:00", "06:00", &["fri"]), day * DAY + HOUR))["status"].clone();
    assert_eq!([at_one(4), at_one(5)], ["ACTIVITY_STATUS_NO_ACTIVE_BLOCK", "ACTIVITY_STATUS_READY"]);
}

#[test]
fn facts_places_and_evidence_travel_both_ways() {
    let project = smithy();
    let server = project.serve();
    let sunday_evening = |hearts: &str| {
        server.resolve(json!({
            "scheduleId": "smith", "time": 6 * DAY + 19 * HOUR, "explain": true,
            "facts": {"weather": "rain", "hearts": hearts}, "places": {"home": "mill", "work": "forge"},
        }))
    };
    let stays_in = sunday_evening("3");
    assert_eq!((&stays_in["block"]["locationId"], stays_in.get("route")), (&json!("mill"), None));
    assert_eq!(column(&stays_in["evidence"]["blocks"], "outrankedByBlockId"), ["", "", "stay_in", "", ""]);
    let goes_out = sunday_evening("4");
    assert_eq!(goes_out["evidence"]["blocks"][3]["verdict"], "VERDICT_FACT_MISMATCH");
    assert_eq!(goes_out["evidence"]["blocks"][3]["factId"], "hearts");
}

#[test]
fn a_faulty_inline_schedule_is_an_answer_with_its_line() {
    let project = smithy();
    let server = project.serve();
    let text =
        "{\"id\": \"own\", \"blocks\": [\n{\"start\": \"200:00\", \"activity\": \"work\", \"location\": \"froge\"}]}";
    let answer = server.resolve(json!({"scheduleJson": text}));
    assert_eq!(answer["status"], "ACTIVITY_STATUS_INVALID");
    assert_eq!(column(&answer["issues"], "code"), ["missing_interaction_tag", "contract", "unknown_reference"]);
    let issue = &answer["issues"][2];
    assert_eq!(
        [&issue["pointer"], &issue["line"], &issue["hint"]],
        [&json!("/blocks/0/location"), &json!(2), &json!("did you mean `forge`?")]
    );
    for (text, code) in [("{".to_owned(), "syntax"), ("[".repeat(510) + &"]".repeat(510), "contract")] {
        assert_eq!(server.resolve(json!({"scheduleJson": text}))["issues"][0]["code"], code);
    }
    assert_eq!(column(&server.resolve(inline(json!(vec![json!({}); 500]), 0))["issues"], "code").len(), 100);
}

#[test]
fn a_bad_request_gets_its_status_reason_and_the_nearest_name_or_is_invalid_in_a_batch() {
    let project = smithy();
    let server = project.serve();
    let cases = [
        (json!({"npcId": "bran"}), Code::NotFound, "NPC_NOT_FOUND", "`brann`"),
        (json!({"npcId": "é\n".repeat(50_000)}), Code::NotFound, "NPC_NOT_FOUND", "`oda`"),
        (json!({"scheduleId": "smyth"}), Code::NotFound, "SCHEDULE_NOT_FOUND", "`smith`"),
        (brann(0, "tavren"), Code::InvalidArgument, "UNKNOWN_LOCATION", "`tavern`"),
        (json!({"npcId": "brann", "places": {"home": "mil"}}), Code::InvalidArgument, "UNKNOWN_LOCATION", "`mill`"),
        (json!({"npcId": "brann", "facts": {"wether": "rain"}}), Code::InvalidArgument, "UNKNOWN_FACT", "`weather`"),
        (
            json!({"npcId": "brann", "facts": {"weather": "rian"}}),
            Code::InvalidArgument,
            "INVALID_FACT_VALUE",
            "`rain`",
        ),
        (brann(i64::MAX, ""), Code::InvalidArgument, "INVALID_FIELD", "from day 0"),
        (json!({"npcId": "brann", "speed": "NaN"}), Code::InvalidArgument, "INVALID_FIELD", "speed"),
        (json!({"scheduleJson": " ".repeat(300_000)}), Code::InvalidArgument, "INVALID_FIELD", "262144"),
        (json!({}), Code::InvalidArgument, "INVALID_FIELD", "`npc_id`"),
    ];
    for (request, code, reason, words) in cases {
        let status = server.call("ResolveActivity", request.clone()).unwrap_err();
        assert_eq!((status.code(), status.get_details_error_info().unwrap().reason.as_str()), (code, reason));
        assert!(status.message().contains(words), "{status}");

        let requests = [brann(9 * HOUR, "forge"), request, brann(9 * HOUR, "cottage")];
        let batch = server.call("BatchResolveActivity", json!({"requests": requests})).unwrap();
        let statuses = ["READY", "INVALID", "NAVIGATING"].map(|status| format!("ACTIVITY_STATUS_{status}"));
        assert_eq!(column(&batch["responses"], "status"), statuses);
        assert!(batch["responses"][1]["issues"][0].to_string().contains(words));
    }
}

#[test]
fn a_batch_past_a_limit_is_refused_by_name() {
    let long_meta = SMITH.replace(r#""arrive_by": true"#, &format!(r#""meta": {{"a": "{}"}}"#, "x".repeat(500_000)));
    let project = Project::new(&[("1_smith.json", &long_meta)]);
    let server = project.serve();
    let batch = |count| server.call("BatchResolveActivity", json!({"requests": vec![brann(9 * HOUR, "forge"); count]}));
    assert!(batch(10_001).unwrap_err().message().contains("10000"));
    let too_large = batch(5).unwrap_err();
    assert!(too_large.code() == Code::ResourceExhausted && too_large.message().contains("first 4"), "{too_large}");
    assert_eq!(column(&batch(4).unwrap()["responses"], "status").len(), 4);
    assert_eq!(batch(0).unwrap(), json!({}));

    let week = server.call("GetTimeline", json!({"npcId": "brann", "endTime": 7 * DAY})).unwrap();
    assert!(week["nextPageToken"].is_string(), "a page ends before it is too large");
}

#[test]
fn a_timeline_gives_stints_and_journeys_and_pages_without_seams() {
    let project = smithy();
    let server = project.serve();
    let page = |size: i32, token: &Value| {
        server.call("GetTimeline", json!({"npcId": "brann", "endTime": DAY, "pageSize": size, "pageToken": token}))
    };
    let whole = page(0, &json!("")).unwrap();
    assert_eq!(column(&whole["stints"], "endTime"), ["28200", "43200", "46800", "64800", "79200", "86400"]);
    let to_lunch = json!({
        "fromLocationId": "forge", "toLocationId": "tavern", "departTime": "43200", "arriveTime": "43867",
        "route": {"locationIds": ["forge", "tavern"], "travelSeconds": "667"},
    });
    assert_eq!(whole["stints"][2]["journey"], to_lunch);

    let pages = std::iter::successors(page(2, &json!("")).ok(), |last| page(2, last.get("nextPageToken")?).ok());
    let stints: Vec<Value> = pages.flat_map(|page| page["stints"].as_array().unwrap().clone()).collect();
    assert_eq!(json!(stints), whole["stints"]);

    let odas = server.call("GetTimeline", json!({"npcId": "oda", "endTime": DAY, "pageSize": 1})).unwrap();
    for refused in [page(-1, &json!("")), page(1, &odas["nextPageToken"]), page(1, &json!("x"))] {
        assert_eq!(refused.unwrap_err().code(), Code::InvalidArgument);
    }
    for (start, end) in [(5, 5), (0, 4000 * DAY), (i64::MIN, i64::MAX)] {
        let refused = server.call("GetTimeline", json!({"npcId": "brann", "startTime": start, "endTime": end}));
        assert_eq!(refused.unwrap_err().code(), Code::InvalidArgument);
    }
    let faulty = server.call("GetTimeline", json!({"scheduleJson": "{", "endTime": DAY})).unwrap();
    assert_eq!((column(&faulty["issues"], "code"), faulty.get("stints")), (vec!["syntax".to_owned()], None));
}
