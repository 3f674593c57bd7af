//! `Steer`, and the orders that feed it.

use serde_json::{Value, json};
use tonic::Code;

use crate::support::*;

fn steer(server: &Server, frames: Value) -> Vec<Value> {
    server.call("Steer", json!({"frames": frames})).unwrap()["results"].as_array().cloned().unwrap_or_default()
}

fn axis(point: &Value, name: &str) -> f64 {
    point[name].as_f64().unwrap_or(0.0)
}

#[test]
fn defaults_are_in_the_contents_units_and_a_bad_frame_fails_alone() {
    let project = Project::new(&[("1_unreal.json", r#"{"units_per_metre": 100}"#)]);
    let server = Server::start(project.command(&["serve", "--seeds", "seeds", "--db", ":memory:"]));
    let results = steer(
        &server,
        json!([
            {"seconds": 0.1, "seek": {"target": {"x": 250, "z": 900}}},
            {"seconds": 0.1, "seek": {"target": {"x": 25}, "stopRadius": 0, "velLerp": 1}},
            {"seconds": 0.1, "physics": "dynamic", "velocity": {"z": -980}, "patrol": {"waypoints": [{"x": 250}, {"y": 100}], "waypointIndex": 1}},
            {"seconds": 0.1, "patrol": {"waypoints": [{"x": 100}], "loop": false}},
            {"seconds": 0.1, "velocity": {"x": 5}, "seek": {}},
        ]),
    );
    // 300 x (150 / 300) x 0.2; 300 x (25 / 100); the loop wraps, and 200 x (150 / 300).
    assert_eq!(results[0], json!({"velocity": {"x": 30.0}, "displacement": {"x": 3.0}}));
    assert_eq!(results[1]["velocity"], json!({"x": 75.0}));
    assert_eq!(results[2], json!({"velocity": {"x": 100.0, "z": -980.0}, "arrived": true}));
    assert_eq!(results[3]["done"], true);
    assert_eq!(results[4], json!({"velocity": {}, "displacement": {}, "why": "the target is missing"}));

    for (frame, words) in [
        (json!({}), "a `seek` or a `patrol`"),
        (json!({"seek": {"speed": 0.001}}), "`speed` must be from 0.01"),
        (json!({"seek": {"velLerp": 1.5}}), "`vel_lerp` must be from 0.01 to 1, not 1.5"),
        (json!({"seek": {"stopRadius": -1}}), "`stop_radius`"),
        (json!({"seek": {"target": {"x": "NaN"}}}), "`target`"),
        (json!({"patrol": {"arriveRadius": 0.05}}), "`arrive_radius` must be from 0.1"),
        (json!({"patrol": {"waypoints": [{}], "waypointIndex": 2}}), "`waypoint_index`"),
        (json!({"patrol": {}, "seconds": "Infinity"}), "`seconds`"),
        (json!({"patrol": {}, "physics": "rigid"}), "not `rigid`"),
    ] {
        let results = steer(&server, json!([frame, {"seek": {}}]));
        assert!(results[0]["error"].as_str().unwrap().contains(words) && results[1]["error"].is_null(), "{results:?}");
    }
    assert_eq!(
        server.call("Steer", json!({"frames": vec![json!({}); 10_001]})).unwrap_err().code(),
        Code::InvalidArgument
    );
}

#[test]
fn a_game_with_no_movement_code_steers_the_sentry_with_his_orders() {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    server.call("CreateWorld", json!({"worldId": "w", "time": 7 * HOUR})).unwrap();
    let order_after = |inputs: Value| {
        let reply = server.call("Advance", json!({"worldId": "w", "inputs": inputs})).unwrap();
        reply["commands"].as_array().unwrap().last().unwrap().clone()
    };
    let mut position = json!({});
    // Gives the game seconds until it arrives.
    let mut walk = |kind: &str, order: &Value| {
        let mut velocity = json!({});
        let frames = (0..).take_while(|_| {
            let frame =
                json!({"position": position, "velocity": velocity, "seconds": 0.05, kind: order["perform"][kind]});
            let mut result = steer(&server, json!([frame])).remove(0);
            let moved = |name| axis(&position, name) + axis(&result["displacement"], name);
            (position, velocity) = (json!({"x": moved("x"), "y": moved("y")}), result["velocity"].take());
            result["arrived"] != true
        });
        frames.count() as f64 * 0.05 * 20.0
    };
    let order = order_after(json!([{"embody": {"npcId": "hale"}}]));
    let ratio = walk("patrol", &order) / number(&order["perform"]["expectedSeconds"]) as f64;
    assert!((ratio - 1.0).abs() < 0.05, "{ratio}");
    let next = order_after(json!([{"report": {"npcId": "hale", "sequence": order["sequence"]}}]));
    assert_eq!(next["perform"]["patrol"]["waypointIndex"], 1);

    let order = order_after(
        json!([{"moved": {"objectId": "player", "locationId": "barbican", "position": {"x": -6, "y": 3}}}]),
    );
    assert_eq!(order["perform"]["lookAt"], json!({"x": -6.0, "y": 3.0}));
    walk("seek", &order);
    assert!((-5.0..=-4.95).contains(&axis(&position, "x")), "{position}");
}

#[test]
fn needs_company_and_gaits_reach_the_wire() {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    server.call("CreateWorld", json!({"worldId": "w", "time": 11 * HOUR})).unwrap();
    let advance = |time: i64, inputs: Value| {
        server.call("Advance", json!({"worldId": "w", "toTime": time, "inputs": inputs})).unwrap()["commands"]
            .as_array()
            .unwrap()
            .clone()
    };
    let npc = |id: &str| server.call("GetNpc", json!({"worldId": "w", "npcId": id})).unwrap()["npc"].take();
    let orders = advance(0, json!([{"embody": {"npcId": "edda"}}]));
    assert_eq!(orders[2]["perform"]["strides"], json!([{"gait": "sprint", "speed": 3.0}]));

    let orders = advance(
        0,
        json!([{"release": {"npcId": "edda"}}, {"embody": {"npcId": "ida"}}, {"setNeed": {"npcId": "nell", "needId": "hunger", "level": 7.5}}]),
    );
    assert_eq!(
        (npc("nell")["needs"]["hunger"].as_f64(), &npc("nell")["doing"]["needId"]),
        (Some(7.5), &json!("hunger")),
        "{orders:?}"
    );

    let notices = advance(
        20 * HOUR,
        json!([{"at": 11 * HOUR, "subscribe": {"locationIds": ["shop"]}}, {"at": 11 * HOUR, "release": {"npcId": "ida"}}]),
    );
    let trades: Vec<&Value> = notices.iter().filter_map(|notice| notice.get("traded")).collect();
    assert_eq!((trades.len(), &trades[0]["tableItemId"]), (3, &json!("shop_counter")));
    assert_eq!(npc("tam")["company"]["facesNpcId"], "edda");

    let orders =
        advance(0, json!([{"embody": {"npcId": "tilda"}}, {"setNeed": {"npcId": "tilda", "needId": "hunger"}}]));
    assert_eq!(orders[1]["beginActivity"]["block"]["scheduleId"], "@hunger");
}
