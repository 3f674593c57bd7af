//! What the console's page is told. `console/tests/` has the page itself in a browser.

use serde_json::{Value, json};

use crate::support::*;

fn ask(server: &Server, what: &str, question: Value) -> Value {
    let page = server.post(&format!("/console/api/{what}"), question);
    assert_eq!(page.status, 200, "{}", page.text());
    page.json()
}

fn demo() -> Server {
    Server::start(Project::new(&[]).command(&["serve", "--demo"]))
}

fn advance(server: &Server, time: i64, inputs: Value) {
    let reply = server.call("Advance", json!({"worldId": "w", "toTime": time, "inputs": inputs})).unwrap();
    let mut results = reply["results"].as_array().into_iter().flatten();
    assert!(results.all(|it| it["outcome"] == "INPUT_OUTCOME_APPLIED"), "{reply}");
}

fn bar_at(row: &Value, time: i64) -> &Value {
    row.as_array().unwrap().iter().rfind(|bar| bar["from"].as_i64().unwrap() <= time).unwrap()
}

/// A world is copied for its forecast only so often.
fn live_row(server: &Server, npc: &str, now: i64, is_week: bool) -> Value {
    let question = json!({"world": "w", "npcs": [npc], "is_week": is_week});
    let mut answers = std::iter::repeat_with(|| ask(server, "timeline", question.clone())).take(100_000);
    answers.find(|it| it["forecast_time"] == now && it["is_whole"] == true).unwrap()["rows"][0].take()
}

#[test]
fn a_scratch_moment_is_the_same_however_it_was_reached_and_is_what_a_game_would_see() {
    let project = Project::new(&[]);
    let server = project.serve_demo();
    let scene = |page: &str, time: i64| {
        ask(&server, "scene", json!({"page": page, "time": time, "npc": "tilda", "location": "tavern"}))
    };
    let moment = 2 * DAY + 13 * HOUR;
    let direct = scene("one", moment);
    for time in [HOUR, 2 * DAY + HOUR, 4 * DAY, 30 * DAY, -DAY, moment + 1] {
        assert_eq!(scene("other", time)["time"], time);
        assert_eq!(scene("other", moment), direct);
    }
    assert_eq!(server.call("ListWorlds", json!({})).unwrap(), json!({}));
    assert_eq!(project.sql("SELECT id FROM worlds"), [""; 0]);

    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    server.call("Advance", json!({"worldId": "w", "toTime": moment})).unwrap();
    let before = server.call("GetWorld", json!({"worldId": "w"})).unwrap();
    let mut live = ask(&server, "scene", json!({"world": "w", "time": 9 * DAY, "npc": "tilda", "location": "tavern"}));
    assert_ne!(live["town"]["stamp"], direct["town"]["stamp"]);
    live["town"]["stamp"] = direct["town"]["stamp"].clone();
    live["live"] = Value::Null;
    assert_eq!(live, direct);
    assert_eq!(server.call("GetWorld", json!({"worldId": "w"})).unwrap(), before);
}

#[test]
fn the_timeline_agrees_with_the_map() {
    let (server, facts) = (demo(), json!({"weather": "rain"}));
    let town = ask(&server, "scene", json!({}))["town"].take();
    let npcs = Value::from_iter(town["npcs"].as_array().unwrap().iter().map(|npc| npc["id"].clone()));
    let rows = ask(&server, "timeline", json!({"npcs": npcs, "is_week": true, "facts": facts}))["rows"].take();
    assert_ne!(rows, ask(&server, "timeline", json!({"npcs": npcs, "is_week": true}))["rows"]);
    let named = |pursuit: &Value| pursuit.as_u64().map_or(pursuit, |index| &town["activities"][index as usize]).clone();
    for time in (0..7 * DAY).step_by(2503) {
        let scene = ask(&server, "scene", json!({"time": time, "facts": facts, "stamp": town["stamp"]}));
        let expected = rows.as_array().unwrap().iter().map(|row| bar_at(row, time)["pursuit"].clone());
        assert!(scene["pursuits"].as_array().unwrap().iter().map(named).eq(expected), "at {time}");
        assert_eq!(scene.get("town"), None);
    }
}

#[test]
fn a_live_timeline_is_unknown_then_what_happened_then_the_forecast() {
    let server = demo();
    server.call("CreateWorld", json!({"worldId": "w", "time": 9 * HOUR})).unwrap();
    ask(&server, "scene", json!({"world": "w"}));
    advance(&server, 15 * HOUR, json!([{"setFact": {"factId": "weather", "value": "rain"}}]));
    advance(&server, 15 * HOUR + 60, json!([{"suspend": {"npcId": "brann"}}]));
    let now = 16 * HOUR;
    advance(&server, now, json!([]));

    let brann = live_row(&server, "brann", now, false);
    assert_eq!(bar_at(&brann, 9 * HOUR - 1)["gap"], "unrecorded");
    let states = [10 * HOUR, 15 * HOUR + 60, 23 * HOUR].map(|time| bar_at(&brann, time));
    assert_eq!(
        states.map(|bar| (bar["state"].as_str().unwrap(), bar["is_forecast"] == true)),
        [("active", false), ("suspended", false), ("suspended", true)]
    );
    let farmer = live_row(&server, "hobb", now, true);
    assert_ne!(bar_at(&farmer, 10 * HOUR)["motive"], bar_at(&farmer, DAY + 10 * HOUR)["motive"]);
    let request = json!({"worldId": "w", "npcIds": ["hobb"], "endTime": 7 * DAY});
    let stints = server.call("Forecast", request).unwrap()["npcs"][0]["stints"].take();
    assert!(stints.as_array().unwrap().len() > 20);
    for stint in &stints.as_array().unwrap()[1..] {
        let bar = bar_at(&farmer, number(&stint["startTime"]));
        let state = format!("NPC_STATE_{}", bar["state"].as_str().unwrap().to_uppercase());
        assert_eq!((&stint["doing"]["state"], &bar["is_forecast"]), (&state.into(), &true.into()), "{stint}");
    }
    let far = ask(&server, "timeline", json!({"world": "w", "npcs": ["hobb", "nobody"], "time": 9 * DAY}));
    assert_eq!(far["rows"], json!([[{"from": 9 * DAY, "gap": "unforeseen"}], null]));
}

#[test]
fn no_forecast_from_before_a_jump_goes_on_after_it() {
    let server = demo();
    server.call("CreateWorld", json!({"worldId": "w", "time": 10 * HOUR})).unwrap();
    live_row(&server, "brann", 10 * HOUR, true);
    let now = 10 * HOUR + 60;
    server.call("Jump", json!({"worldId": "w", "time": now})).unwrap();
    let first = ask(&server, "timeline", json!({"world": "w", "npcs": ["brann"], "is_week": true}));
    let is_pending = first["forecast_time"].is_null() && bar_at(&first["rows"][0], DAY)["gap"] == "pending";
    assert!(is_pending || first["forecast_time"] == now, "{first}");
    assert_eq!(bar_at(&live_row(&server, "brann", now, true), DAY)["is_forecast"], true);
}

#[test]
fn a_world_with_no_room_for_its_forecast_says_so() {
    let server = demo();
    let gap = |id: &str| {
        let _ = server.call("CreateWorld", json!({"worldId": id}));
        bar_at(&ask(&server, "timeline", json!({"world": id, "npcs": ["brann"]}))["rows"][0], HOUR)["gap"].clone()
    };
    // On a slow machine, the first may have lost its place by the time that the fifth asks.
    let mut rounds = std::iter::repeat_with(|| ["1", "2", "3", "4", "5"].map(gap)).take(100);
    assert!(rounds.any(|gaps| gaps.iter().filter(|it| **it == "no_room").count() == 1));
}

#[test]
fn a_record_outlives_new_content_but_not_a_load() {
    let server = demo();
    server.call("CreateWorld", json!({"worldId": "w", "time": 9 * HOUR})).unwrap();
    let stamp = || ask(&server, "scene", json!({"world": "w"}))["town"]["stamp"].take();
    let first_stamp = stamp();
    advance(&server, 13 * HOUR, json!([]));
    let before = live_row(&server, "brann", 13 * HOUR, false);

    let npc = json!({"id": "aaron", "schedule": "smith", "home": "forge", "work": "forge"}).to_string();
    server.call("PutEntity", json!({"kind": "ENTITY_KIND_NPC", "json": npc})).unwrap();
    advance(&server, 14 * HOUR, json!([]));
    let after = live_row(&server, "brann", 14 * HOUR, false);
    for time in (8 * HOUR..13 * HOUR).step_by(600) {
        assert_eq!(bar_at(&after, time), bar_at(&before, time));
    }
    assert_eq!(bar_at(&live_row(&server, "aaron", 14 * HOUR, false), 10 * HOUR)["gap"], "unrecorded");
    let second_stamp = stamp();

    let save = server.call("SaveWorld", json!({"worldId": "w"})).unwrap();
    server.call("LoadWorld", json!({"worldId": "w", "data": save["data"]})).unwrap();
    assert_eq!(bar_at(&live_row(&server, "brann", 14 * HOUR, false), 10 * HOUR)["gap"], "unrecorded");
    assert!(first_stamp != second_stamp && second_stamp != stamp());
}

#[test]
fn a_bar_names_no_place_that_its_npc_has_left_and_a_reused_id_has_no_past() {
    let server = demo();
    server.call("CreateWorld", json!({"worldId": "w", "time": 10 * HOUR})).unwrap();
    ask(&server, "scene", json!({"world": "w"}));
    let fire = json!({"interruptId": "fire", "npcIds": ["brann"], "locationId": "square", "markGroupId": "audience"});
    let removal = json!({"remove": [{"kind": "npc", "id": "ida"}]});
    advance(&server, 11 * HOUR, json!([{"interrupt": fire}, {"suspend": {"npcId": "oda"}}, {"editWorld": removal}]));
    let birth = json!({"npcs": [{"id": "ida", "schedule": "smith", "home": "cottage", "work": "forge"}]}).to_string();
    let now = 11 * HOUR + 600;
    advance(
        &server,
        now,
        json!([{"moved": {"npcId": "oda", "locationId": "tavern"}}, {"editWorld": {"contentJson": birth}}]),
    );
    let [brann, oda, ida] = ["brann", "oda", "ida"].map(|npc| live_row(&server, npc, now, false));
    assert_eq!([&bar_at(&brann, now)["location"], &bar_at(&oda, now)["location"]], [&json!("square"), &Value::Null]);
    assert_eq!(bar_at(&ida, now - 1), &json!({"from": 0, "gap": "unrecorded"}));
    assert_eq!(bar_at(&ida, now)["motive"]["id"], "work");
}

#[test]
fn only_the_worlds_that_were_looked_at_last_are_recorded() {
    let server = demo();
    for id in ["w", "1", "2", "3", "4", "5", "6", "7", "8"] {
        server.call("CreateWorld", json!({"worldId": id})).unwrap();
        ask(&server, "scene", json!({"world": id}));
    }
    // The first one's record ends in its turn, which may come after this call's.
    let is_forgotten = |hour: i64| {
        advance(&server, hour * HOUR, json!([]));
        let row = &ask(&server, "timeline", json!({"world": "w", "npcs": ["brann"], "time": 0}))["rows"][0];
        bar_at(row, 0)["gap"] == "unrecorded"
    };
    assert!((1..1000).any(is_forgotten));
}

#[test]
fn a_large_scratch_week_comes_in_parts_and_is_lived_once_for_all_rows() {
    let block = |hour: usize| json!({"start": format!("{hour:02}:00"), "activity": "idle", "location": "yard"});
    let content = json!({
        "schedules": [{"id": "day", "blocks": Value::from_iter((0..24).map(block))}],
        "npcs": [{"id": "hand", "count": 2000, "schedule": "day"}],
    });
    let project = Project::new(&[("town.json", &content.to_string())]);
    let server = Server::start(project.command(&["serve", "--seeds", "seeds"]));
    let week = |npc: &str| ask(&server, "timeline", json!({"npcs": [npc], "is_week": true}));
    let first = week("hand-1");
    assert_eq!((&first["is_whole"], &bar_at(&first["rows"][0], 6 * DAY)["gap"]), (&false.into(), &"pending".into()));
    assert_eq!([(); 2].map(|()| week("hand-1")["is_whole"].take()), [false, true]);
    let sunday = ask(&server, "timeline", json!({"npcs": ["hand-7"], "time": 6 * DAY}));
    assert_eq!((&sunday["is_whole"], sunday["rows"][0].as_array().unwrap().len()), (&true.into(), 24));
    let last = week("hand-2000");
    assert_eq!((&last["is_whole"], last["rows"][0].as_array().unwrap().len()), (&true.into(), 7 * 24));
}

#[test]
fn a_bad_question_is_refused_in_words() {
    let server = demo();
    for (what, question, status, words) in [
        ("scene", json!({"time": i64::MAX}), 400, "time"),
        ("timeline", json!({"time": -1_000_000_000_000_i64}), 400, "time"),
        ("status", json!({"text": "x".repeat(300_000)}), 400, "may have"),
        ("scene", json!({"facts": {"weather": "rian"}}), 200, "did you mean `rain`"),
        ("scene", json!({"seed": "-1"}), 400, "whole number"),
        ("scene", json!({"world": "none"}), 404, "no world"),
        ("timeline", json!({"npcs": vec!["brann"; 201]}), 400, "200 NPCs at most"),
        ("changes", json!({}), 400, "--watch"),
        ("time", json!({"text": "at ".repeat(50_000)}), 400, "200 bytes at most"),
        ("time", json!({"text": "teatime"}), 400, "teatime"),
    ] {
        let page = server.post(&format!("/console/api/{what}"), question);
        assert!(page.status == status && page.text().contains(words), "{}", page.text());
    }
}
