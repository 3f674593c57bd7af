//! What only `check` does: dry runs, reports for CI, and contracts.

use serde_json::{Value, json};

use crate::support::*;

/// Everyone sleeps in the hall, on `beds`.
fn hall(beds: u32, npcs: Value, more_blocks: &[Value]) -> Project {
    let blocks = [
        json!({"id": "day", "start": "08:00", "end": "22:00", "activity": "idle", "location": "yard"}),
        json!({"id": "night", "start": "22:00", "end": "08:00", "activity": "sleep", "location": "hall", "interaction_tag": "Bed"}),
    ];
    let town = json!({
        "facts": [{"id": "storm", "default": false}],
        "items": [{"id": "bunks", "location": "hall", "tags": ["Bed"], "seats": beds}],
        "schedules": [{"id": "day", "jitter_minutes": 4, "blocks": blocks}, {"id": "guest", "blocks": ([&[json!({"start": "00:00", "end": "24:00", "activity": "idle", "location": "yard"})], more_blocks].concat())}],
        "npcs": npcs,
    });
    Project::new(&[("town.json", &serde_json::to_string_pretty(&town).unwrap())])
}

#[test]
fn a_dry_run_finds_a_shortage_once_on_the_day_and_with_the_facts_that_bring_it_about() {
    let crowd = |count| json!([{"id": "v", "count": count, "schedule": "day"}, {"id": "guest", "schedule": "guest"}]);
    assert_eq!(hall(200, crowd(200), &[]).issues("seeds"), [Value::Null; 0]);
    let short = hall(150, crowd(200), &[]);
    assert_eq!(column(&short.issues("seeds").into(), "code"), ["over_capacity"]);
    short.run("check seeds").expect(0, "has 150 places with the tag `Bed`").expect(0, "and 49 more must wait");
    assert_eq!(short.migrate().expect(0, "").stderr, "", "only `check` has a dry run");

    let stay = |keys: Value, times: [&str; 2]| {
        let mut block = json!({"start": times[0], "end": times[1], "priority": 1, "activity": "sleep", "location": "hall", "interaction_tag": "Bed"});
        block.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        hall(3, crowd(3), &[block]).run("check seeds --deny-warnings")
    };
    let rare = json!({"when": {"seasons": ["dec"], "dates": [24], "facts": {"storm": true}}});
    stay(rare.clone(), ["23:00", "06:00"]).expect(1, "on day 357 (mon, 2001-12-24) with `storm` at true");
    stay(json!({"when": rare["when"], "allow": ["over_capacity"]}), ["23:00", "06:00"]).expect(0, "no problems");
    stay(json!({}), ["08:00", "22:00"]).expect(0, "no problems");
}

#[test]
fn ci_formats_place_each_problem_and_warnings_fail_only_when_denied() {
    let project = Project::new(&[("a.csv", "npc,start,end,activity,location\n<a&b>,08:00,20:00,idle,x\n")]);
    project
        .run("check seeds --format github")
        .expect(0, "::warning file=seeds/a.csv,line=2,col=13,title=gap::cell C2: schedule");
    let report = project.run("check seeds --format junit").expect(0, r#"failures="0""#).expect(0, "`&lt;a&amp;b&gt;`");
    assert!(report.stdout.starts_with("<?xml"));
    project.run("check seeds --format junit --deny-warnings").expect(1, r#"failures="1""#).expect(1, r#"type="gap""#);
    Project::new(&[("1_smith.json", SMITH)]).run("check seeds --format junit").expect(0, r#"tests="1""#);
}

#[test]
fn junit_has_only_the_characters_that_xml_allows() {
    let sheet = "npc,start,end,activity,location\nbo,00:00,24:00,a\u{fffe}b\u{ffff}c\u{1}d,inn\n";
    let report =
        Project::new(&[("a\u{fffe}.csv", sheet)]).run("check seeds --format junit").expect(1, "a\u{fffd}b\u{fffd}c");
    let is_allowed = |letter| matches!(letter, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    assert!(report.stdout.chars().all(is_allowed));
}

#[test]
fn recorded_payloads_are_held_to_their_contract() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let mut reply =
        project.run("resolve seeds --npc brann --time 09:00 --location forge --issue-command --format json").json();
    for (name, payload) in [("result", &reply), ("command", &reply["command"]), ("step", &reply["steps"])] {
        project.write("p.json", payload.to_string());
        project.run(&format!("check --contract {name} p.json")).expect(0, "no problems in");
    }
    reply["status"] = "ACTIVITY_STATUS_NAVIGATING".into();
    project.write("p.json", reply.to_string());
    project.run("check --contract result p.json").expect(1, "error[contract]");
    project.write(
        "p.jsonl",
        "{\"npc_id\": \"a\", \"facts\": {\"a_b\": \"1\"}}\n\n{\"npcId\": \"a\", \"issue_command\": 1}\n{\"time\": 5}\n",
    );
    let run = project
        .run("check --contract request p.jsonl")
        .expect(1, "p.jsonl:3:33")
        .expect(1, "2 errors, 0 warnings in 3 payloads");
    run.expect(1, "exactly one of `npcId`, `scheduleId`, `scheduleJson`");
    project.write("p.jsonl", "");
    project.run("check --contract request p.jsonl").expect(1, "no payload");
}
