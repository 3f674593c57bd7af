//! Alder Ford does what its seeds say.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn market_day_rain_flood_and_the_night_watch() {
    let project = Project::new(&[]);
    let server = Server::start(project.command(&["serve", "--demo"]));
    let ask = |npc: &str, time: i64, facts: Value| {
        server.resolve(json!({"npcId": npc, "time": time, "facts": facts, "currentLocationId": "square"}))
    };
    let saturday = 5 * DAY + 9 * HOUR;
    assert_eq!(ask("hobb", saturday, json!({}))["block"]["id"], "market");
    assert_eq!(ask("hobb", saturday, json!({"weather": "rain"}))["block"]["id"], "mend_in_the_rain");
    assert_eq!(ask("runa", 2 * HOUR, json!({}))["block"]["locationId"], "wall");
    assert_eq!(ask("ansel", 2 * HOUR, json!({"alarm": "2"}))["block"]["id"], "stand_to");
    assert_eq!(ask("wren", 23 * HOUR, json!({}))["status"], "ACTIVITY_STATUS_NO_ROUTE");
    let by_the_bridge = json!(["square", "forge", "cottage", "bridge", "mill"]);
    assert_eq!(ask("oda", 9 * HOUR, json!({"river_high": "true"}))["route"]["locationIds"], by_the_bridge);
}

#[test]
fn everyone_always_has_a_block_gets_there_in_time_and_finds_it_open() {
    let project = Project::new(&[]);
    let server = Server::start(project.command(&["serve", "--demo", "--db", "town.db"]));
    let npcs = project.sql("SELECT id FROM npcs");
    assert!(npcs.len() >= 12);
    let mut activities = BTreeSet::new();
    for (npc, weather) in npcs.iter().flat_map(|npc| [(npc, "sun"), (npc, "rain")]) {
        // The week that ends autumn, and the first days of winter.
        let request = json!({"npcId": npc, "startTime": 79 * DAY, "endTime": 86 * DAY, "facts": {"weather": weather}});
        let week = server.call("GetTimeline", request).unwrap();
        let arrivals = week["stints"].as_array().unwrap().iter().map(|stint| {
            let block = &stint["block"];
            let time = [&stint["journey"]["arriveTime"], &block["startTime"], &block["activeFrom"]]
                .map(number)
                .into_iter()
                .max();
            assert!(time < Some(number(&block["activeUntil"])), "{npc}: {stint}");
            activities.insert(block["baseActivity"].to_string());
            json!({"npcId": npc, "time": time, "currentLocationId": block["locationId"], "facts": {"weather": weather}})
        });
        let answers = server.call("BatchResolveActivity", json!({"requests": arrivals.collect::<Vec<_>>()})).unwrap();
        assert!(
            column(&answers["responses"], "status").iter().all(|status| status == "ACTIVITY_STATUS_READY"),
            "{npc}"
        );
    }
    assert_eq!(activities.len(), 7);
}

#[test]
fn every_action_is_used() {
    let project = Project::new(&[]);
    drop(Server::start(project.command(&["serve", "--demo", "--db", "town.db"])));
    let used =
        project.sql("SELECT DISTINCT action.value ->> 'action' FROM chains, json_each(chains.actions) AS action");
    let all = &schema("content")["$defs"]["action"]["properties"]["action"]["enum"];
    assert_eq!(BTreeSet::from_iter(used), serde_json::from_value(all.clone()).unwrap());
}
