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
        let named = |list: &str, names: &str| &all[names][number(&all[list][index]) as usize];
        assert_eq!((&all["npcIds"][index], &all["states"][index]), (&npc["id"], &npc["doing"]["state"]));
        assert_eq!(named("locations", "locationIds"), &npc["placement"]["locationId"]);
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
