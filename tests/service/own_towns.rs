//! A world's own edits over the wire, and the calls that look at many NPCs.

use serde_json::{Value, json};
use tonic::Code;

use crate::support::*;

fn demo(project: &Project, flags: &[&str]) -> Server {
    let server = Server::start(project.command(&[&["serve", "--demo", "--db", "town.db"], flags].concat()));
    _ = server.call("CreateWorld", json!({"worldId": "w", "time": 9 * HOUR}));
    server
}

fn edit(content: Value) -> Value {
    json!({"editWorld": {"contentJson": content.to_string()}})
}

fn send(server: &Server, input: Value) -> Value {
    server.call("Advance", json!({"worldId": "w", "inputs": [input]})).unwrap()["results"][0].take()
}

fn settlers(count: usize) -> Value {
    json!({"npcs": [{"id": "kit", "count": count, "schedule": "smith", "home": "cottage", "work": "forge"}]})
}

fn world(server: &Server, id: &str) -> Value {
    server.call("GetWorld", json!({"worldId": id})).unwrap()
}

#[test]
fn an_edit_is_of_one_world_and_outlasts_a_crash_and_a_clean_stop() {
    let project = Project::new(&[]);
    let server = demo(&project, &[]);
    server.call("CreateWorld", json!({"worldId": "other"})).unwrap();
    assert_eq!(send(&server, edit(settlers(2)))["outcome"], "INPUT_OUTCOME_APPLIED");
    send(&server, json!({"setPlaces": {"npcId": "kit-2", "places": {"home": "lodge"}}}));
    send(&server, json!({"editWorld": {"remove": [{"kind": "npc", "id": "brann", "heirId": "kit-1"}]}}));
    let get = |server: &Server, world, npc| server.call("GetNpc", json!({"worldId": world, "npcId": npc}));
    assert_eq!(refusal(get(&server, "other", "kit-1")).1, "NPC_NOT_FOUND");
    get(&server, "other", "brann").unwrap();

    let before = world(&server, "w");
    drop(server);
    let mut server = demo(&project, &[]);
    assert_eq!(world(&server, "w"), before);
    server.terminate();
    let server = demo(&project, &[]);
    assert_eq!(world(&server, "w"), before);
    assert_eq!(get(&server, "w", "kit-2").unwrap()["npc"]["places"], json!({"home": "lodge", "work": "forge"}));
    assert_eq!(refusal(get(&server, "w", "brann")).1, "NPC_NOT_FOUND");
}

#[test]
fn a_faulty_edit_gets_the_words_of_check_and_changes_nothing() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let server = project.serve();
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let before = world(&server, "w")["stateHash"].take();
    for faulty in [
        json!({"npcs": [{"id": "kit", "schedule": "smith", "home": "cotage", "work": "forge"}]}),
        json!({"npcs": [{"id": "kit", "schedule": "smith", "home": "cottage"}]}),
        json!({"locations": [{"id": "hut"}], "npcs": [{"id": "kit", "schedule": "smith", "home": "hut", "work": "forge"}]}),
        json!({"items": [{"id": "stool", "location": "forge", "seat": 1}]}),
    ] {
        project.seed("2_more.json", &faulty.to_string());
        let error = project.issues("seeds").into_iter().find(|it| it["severity"] == "error").unwrap();
        let result = send(&server, edit(faulty));
        assert_eq!(result["outcome"], "INPUT_OUTCOME_REJECTED");
        assert!(result["reason"].as_str().unwrap().contains(error["message"].as_str().unwrap()), "{result} {error}");
    }
    assert_eq!(world(&server, "w")["stateHash"], before);
}

#[test]
fn added_npcs_count_towards_the_servers_limit_and_a_replay_rejects_the_same() {
    let project = Project::new(&[]);
    let server = demo(&project, &["--max-npcs", "50"]);
    let rejected = send(&server, edit(settlers(30)));
    assert!(rejected["reason"].as_str().unwrap().contains("--max-npcs"), "{rejected}");
    assert_eq!(send(&server, edit(settlers(20)))["outcome"], "INPUT_OUTCOME_APPLIED");
    assert_eq!(refusal(server.call("CreateWorld", json!({"worldId": "other"}))).0, Code::ResourceExhausted);
    let before = world(&server, "w");
    drop(server);
    assert_eq!(world(&demo(&project, &[]), "w"), before);
}

#[test]
fn positions_agree_with_the_npcs_and_take_under_40_bytes_each() {
    let server = demo(&Project::new(&[]), &[]);
    send(&server, edit(settlers(1000)));
    server.call("Advance", json!({"worldId": "w", "toTime": 12 * HOUR + 120})).unwrap();
    let all = server.call("ListPositions", json!({"worldId": "w"})).unwrap();
    let count = all["npcIds"].as_array().unwrap().len();
    assert_eq!(count, 1021);
    let request = [0, 0, 0, 0, 3, 0x0a, 1, b'w'];
    let path = "/townclock.v1.WorldService/ListPositions";
    let bytes = server.http("POST", path, &[("content-type", "application/grpc-web")], request).body.len();
    assert!((15 * count..40 * count).contains(&bytes), "{bytes}");

    let npcs = server.call("ListNpcs", json!({"worldId": "w", "pageSize": 30})).unwrap();
    for (index, npc) in npcs["npcs"].as_array().unwrap().iter().enumerate() {
        let named = |list: &str, names: &str| &all[names][all[list][index].as_u64().unwrap() as usize];
        assert_eq!((&all["npcIds"][index], &all["states"][index]), (&npc["id"], &npc["doing"]["state"]));
        assert_eq!(named("locations", "locationIds"), &npc["placement"]["locationId"], "{npc}");
        assert_eq!(named("activities", "activityIds"), &npc["doing"]["block"]["activity"]);
        let point = npc["placement"].pointer("/road/mapPosition").unwrap_or(&npc["placement"]["position"]);
        assert!((all["x"][index].as_f64().unwrap() - point["x"].as_f64().unwrap_or(0.0)).abs() < 0.001, "{npc}");
    }
    assert!(all["kinds"].to_string().contains("POSITION_KIND_ON_THE_MAP"));

    let near = |more: Value| server.call("ListPositions", more);
    let at_the_mill = near(json!({"worldId": "w", "mapPosition": {"x": 72, "y": -40}, "radius": 1})).unwrap();
    assert_eq!(at_the_mill["npcIds"], json!(["oda"]));
    let first = near(json!({"worldId": "w", "pageSize": 1000})).unwrap();
    let rest = near(json!({"worldId": "w", "pageToken": first["nextPageToken"]})).unwrap();
    assert_eq!(rest["npcIds"].as_array().unwrap()[..], all["npcIds"].as_array().unwrap()[1000..]);
    assert_eq!(refusal(near(json!({"worldId": "w", "radius": 5}))).0, Code::InvalidArgument);
}

#[test]
fn a_forecast_is_what_a_subscriber_then_hears_and_keeps_to_its_limits() {
    let server = demo(&Project::new(&[]), &[]);
    let forecast = |npc: &str, end_time: i64, most: u64| {
        server.call("Forecast", json!({"worldId": "w", "npcIds": [npc], "endTime": end_time, "maxEvents": most}))
    };
    let before = world(&server, "w");
    let foreseen = forecast("yeva", 3 * DAY, 0).unwrap();
    assert_eq!((world(&server, "w"), number(&foreseen["reachedTime"])), (before, 3 * DAY));
    assert!(number(&forecast("yeva", 3 * DAY, 20).unwrap()["reachedTime"]) < DAY);
    assert_eq!(refusal(forecast("yeva", 8 * DAY, 0)).0, Code::InvalidArgument);
    assert_eq!(refusal(forecast("yeve", DAY, 0)).1, "NPC_NOT_FOUND");

    send(&server, json!({"subscribe": {"npcIds": ["yeva"]}}));
    let lived = server.call("Advance", json!({"worldId": "w", "toTime": 3 * DAY})).unwrap();
    let (commands, stints) = (lived["commands"].as_array().unwrap(), foreseen["npcs"][0]["stints"].as_array().unwrap());
    assert!(stints.len() > 20);
    for stint in &stints[1..] {
        let is_it = |it: &Value| it["time"] == stint["startTime"] && it["activityChanged"] == stint["doing"];
        assert!(commands.iter().any(is_it), "{stint}");
    }
}

#[test]
fn a_navigate_has_the_speed_of_each_stretch() {
    let server = demo(&Project::new(&[]), &[]);
    let reply = server.call("Advance", json!({"worldId": "w", "toTime": 9 * HOUR + 300, "inputs": [{"moved": {"npcId": "yeva", "locationId": "eyot"}}, {"embody": {"npcId": "yeva"}}]}));
    let order = reply.unwrap()["commands"][1]["navigate"].take();
    let speeds: Vec<f64> = serde_json::from_value(order["speeds"].clone()).unwrap();
    assert_eq!((order["points"].as_array().unwrap().len(), &order["points"][1]), (5, &json!({"x": 40.0, "y": -60.0})));
    // The ferry takes its 15 minutes over three stretches, and then she walks.
    assert_eq!(speeds.iter().map(|it| format!("{it:.2}")).collect::<Vec<_>>(), ["1.12", "1.12", "1.12", "1.50"]);
}

#[test]
fn crowds_are_replaced_and_removed_by_their_entry_and_nobody_is_blamed_for_an_old_ruin() {
    let server = demo(&Project::new(&[]), &[]);
    let is_applied = |input| send(&server, input)["outcome"] == "INPUT_OUTCOME_APPLIED";
    let remove = |kind, id| json!({"editWorld": {"remove": [{"kind": kind, "id": id}]}});
    let count = || world(&server, "w")["world"]["npcCount"].take();
    assert!(
        is_applied(edit(json!({"npcs": [{"id": "kit", "needs": []}, {"id": "z-1", "needs": []}]}))) && count() == 23
    );
    assert!(is_applied(edit(settlers(3))) && count() == 25);
    assert!(is_applied(remove("npc", "kit")) && !is_applied(remove("npc", "z")) && count() == 22);

    assert!(!is_applied(edit(
        json!({"locations": [{"id": "rock"}], "npcs": [{"id": "kit", "schedule": "smith", "home": "rock", "work": "forge"}]})
    )));
    assert!(is_applied(remove("link", "riverbank/eyot")));
    assert!(is_applied(json!({"setPlaces": {"npcId": "yeva", "places": {"work": "green"}}})));
    let blocks = [("08:00", "@work"), ("20:00", "@home")]
        .map(|(start, at)| json!({"start": start, "activity": "idle", "location": at}));
    assert!(is_applied(edit(json!({"schedules": [{"id": "basket_maker", "blocks": blocks}]}))));
}

#[test]
fn a_load_lists_an_edits_link_whose_end_a_patch_has_removed() {
    let town =
        |lane: &str| json!({"locations": [{"id": "square"}, {"id": lane}], "links": [{"from": "square", "to": lane}]});
    let [old, new] = ["lane", "alley"].map(|lane| Project::new(&[("town.json", &town(lane).to_string())]));
    let server = old.serve();
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    send(&server, edit(json!({"locations": [{"id": "hut"}], "links": [{"from": "hut", "to": "lane"}]})));
    let save = server.call("SaveWorld", json!({"worldId": "w"})).unwrap();
    let loaded = new.serve().call("LoadWorld", json!({"worldId": "w", "data": save["data"]})).unwrap();
    assert!(column(&loaded["changes"], "id").contains(&"hut/lane".to_owned()), "{loaded}");
}

#[test]
fn the_large_inputs_of_one_call_have_a_budget() {
    let server = demo(&Project::new(&[]), &[]);
    send(&server, edit(json!({"npcs": [{"id": "kit", "count": 1979, "needs": []}]})));
    let inputs = Value::from_iter((0..502).map(|number| json!({"setTimeScale": {"timeScale": 1 + number}})));
    let results = server.call("Advance", json!({"worldId": "w", "inputs": inputs})).unwrap()["results"].take();
    assert_eq!(column(&results, "outcome")[500..], ["INPUT_OUTCOME_APPLIED", "INPUT_OUTCOME_REJECTED"]);
}
