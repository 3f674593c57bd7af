//! Several game servers in one world.

use serde_json::{Value, json};

use crate::support::*;

fn advance(server: &Server, client: &str, request_number: u64, to_time: i64, inputs: Value) -> Value {
    let request = json!({"worldId": "w", "clientId": client, "requestNumber": request_number, "toTime": to_time, "inputs": inputs});
    server.call("Advance", request).unwrap()
}

/// Each command's sequence and kind.
fn gist(reply: &Value) -> Vec<String> {
    let commands = reply["commands"].as_array().into_iter().flatten();
    let kind = |it: &Value| it.as_object().unwrap().iter().find(|(_, body)| body.is_object()).unwrap().0.clone();
    commands.map(|it| format!("{} {}", number(&it["sequence"]), kind(it))).collect()
}

#[test]
fn each_client_has_its_own_numbers_and_commands_whatever_befalls_the_server() {
    for befall in [|_: &mut Server| {}, |server: &mut Server| _ = server.terminate()] {
        let project = Project::new(&[]);
        let mut server = project.serve_demo();
        server.call("CreateWorld", json!({"worldId": "w", "time": 11 * HOUR})).unwrap();
        let embody = || json!([{"embody": {"npcId": "brann"}}]);
        let first = advance(&server, "east", 1, 0, embody());
        assert_eq!(gist(&first), ["1 place", "2 beginActivity", "3 perform"]);
        // The same number is another client's own, and its call moves the clock for both.
        let of_west = advance(&server, "west", 1, 12 * HOUR + 60, json!([]));
        assert_eq!((gist(&of_west), number(&of_west["reachedTime"])), (vec![], 12 * HOUR + 60));
        let taken = advance(&server, "west", 2, 0, embody());
        assert_eq!(gist(&taken), ["1 place", "2 navigate"]);

        befall(&mut server);
        drop(server);
        let server = project.serve_demo();
        assert_eq!(advance(&server, "east", 1, 0, embody()), first);
        assert_eq!(advance(&server, "west", 2, 0, embody()), taken);
        let late = advance(&server, "east", 2, 0, json!([{"report": {"npcId": "brann", "sequence": 2}}]));
        assert_eq!(gist(&late), ["4 cancel", "5 navigate", "6 released"]);
        assert_eq!(late["results"][0]["outcome"], "INPUT_OUTCOME_IGNORED");
        assert_eq!(gist(&advance(&server, "east", 3, 0, json!([]))), [""; 0]);

        let cursor = json!({"epoch": first["cursor"]["epoch"], "sequence": 1});
        let read = |client| server.call("ReadCommands", json!({"worldId": "w", "clientId": client, "cursor": cursor}));
        assert_eq!((gist(&read("west").unwrap()), gist(&read("east").unwrap()).len()), (vec!["2 navigate".into()], 5));

        let mut watched =
            server.stream("WatchCommands", json!({"worldId": "w", "clientId": "west", "cursor": cursor})).unwrap();
        assert_eq!(gist(&watched().unwrap()), ["2 navigate"]);
        advance(&server, "", 1, 0, embody());
        assert_eq!(gist(&watched().unwrap()), ["3 released"]);
    }
}

#[test]
fn a_load_ends_every_clients_bodies_and_viewers() {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    server.call("CreateWorld", json!({"worldId": "w", "time": 11 * HOUR})).unwrap();
    let viewer = json!([{"setViewer": {"viewerId": "v", "locationId": "forge"}}]);
    assert_eq!(gist(&advance(&server, "east", 1, 0, viewer))[0], "1 place");
    let brann = || server.call("GetNpc", json!({"worldId": "w", "npcId": "brann"})).unwrap()["npc"].take();
    assert_eq!(brann()["clientId"], "east");
    let save = server.call("SaveWorld", json!({"worldId": "w"})).unwrap();
    server.call("LoadWorld", json!({"worldId": "w", "data": save["data"]})).unwrap();
    assert_eq!(gist(&advance(&server, "east", 2, 11 * HOUR + 60, json!([]))), [""; 0]);
    assert_eq!((brann().get("clientId"), brann().get("embodied")), (None, None));
}

#[test]
fn the_clients_of_a_world_have_a_limit_and_a_dropped_one_makes_room() {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let join = |client: &str| {
        let inputs = json!([{"subscribe": {"npcIds": ["brann"]}}]);
        server.call("Advance", json!({"worldId": "w", "clientId": client, "inputs": inputs}))
    };
    (0..1000).for_each(|number| _ = join(&format!("c{number}")).unwrap());
    assert!(join("another").unwrap_err().message().contains("drop_client"));
    assert!(join(&"x".repeat(201)).unwrap_err().message().contains("200"));
    advance(&server, "c0", 0, 0, json!([{"dropClient": {"clientId": "c1"}}]));
    join("another").unwrap();
}
