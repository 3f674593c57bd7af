//! What the console's page is told. `console/tests/` has the page itself in a browser.

use serde_json::{Value, json};

use crate::support::*;

fn ask(server: &Server, what: &str, question: Value) -> Value {
    let page = server.post(&format!("/console/api/{what}"), question);
    assert_eq!(page.status, 200, "{}", page.text());
    page.json()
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
    assert_eq!(
        ask(&server, "scene", json!({"world": "w", "time": 9 * DAY, "npc": "tilda", "location": "tavern"})),
        direct
    );
    assert_eq!(server.call("GetWorld", json!({"worldId": "w"})).unwrap(), before);
}

#[test]
fn the_timeline_agrees_with_the_map() {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    let (npcs, facts) = (Vec::from_iter(0..21), json!({"weather": "rain"}));
    let rows = ask(&server, "timeline", json!({"npcs": npcs, "is_week": true, "facts": facts}))["rows"].take();
    assert_ne!(rows, ask(&server, "timeline", json!({"npcs": npcs, "is_week": true}))["rows"]);
    for time in (0..7 * DAY).step_by(2503) {
        let at_that_time = |row: &Value| {
            row.as_array().unwrap().iter().rfind(|span| span["from"].as_i64().unwrap() <= time).unwrap()["pursuit"]
                .clone()
        };
        let expected: Value = rows.as_array().unwrap().iter().map(at_that_time).collect();
        assert_eq!(ask(&server, "scene", json!({"time": time, "facts": facts}))["pursuits"], expected, "at {time}");
    }
}

#[test]
fn a_bad_question_is_refused_in_words() {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    for (what, question, status, words) in [
        ("scene", json!({"time": i64::MAX}), 400, "time"),
        ("timeline", json!({"time": -1_000_000_000_000_i64}), 400, "time"),
        ("status", json!({"text": "x".repeat(300_000)}), 400, "may have"),
        ("scene", json!({"facts": {"weather": "rian"}}), 400, "rain"),
        ("scene", json!({"seed": "-1"}), 400, "whole number"),
        ("scene", json!({"world": "none"}), 404, "no world"),
        ("timeline", json!({"npcs": [21]}), 400, "the town's NPCs"),
        ("town", json!({"revision": 9}), 404, "revision 9"),
        ("time", json!({"text": "teatime"}), 400, "teatime"),
    ] {
        let page = server.post(&format!("/console/api/{what}"), question);
        assert!(page.status == status && page.text().contains(words), "{}", page.text());
    }
}
