//! Nothing within the limits takes memory without bound.

use prost::Message;
use tonic::Code;

use super::*;

#[test]
fn a_stream_that_is_not_read_has_only_a_few_messages_made_for_it() {
    let mut command = Project::new(&[]).command(&["serve", "--demo"]);
    command.env("TOWNCLOCK_VERIFY_CONTRACTS", "false").current_dir("/");
    let server = Server::start(command);
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    server.call("Advance", json!({"worldId": "w", "inputs": [{"subscribe": {"everyone": true}}]})).unwrap();
    let watch = open(server.connect_with_a_small_window(), "WatchCommands", json!({"worldId": "w"}));
    let mut stream = server.runtime.block_on(watch).unwrap();
    for day in 1..=20 {
        assert_eq!(server.post(ADVANCE, json!({"worldId": "w", "toTime": day * DAY})).status, 200);
    }
    // Whatever comes after this was made before.
    server.call("DeleteWorld", json!({"worldId": "w"})).unwrap();
    let mut bytes = 0;
    while let Ok(Some(message)) = server.runtime.block_on(stream.message()) {
        bytes += message.encoded_len();
    }
    assert!((SMALL_WINDOW..SMALL_WINDOW + 50_000).contains(&bytes), "{bytes}");
}

/// On `town.db`, with a limit that it is past from the start, and most of its margin of 128 MiB left.
fn full(project: &Project) -> Server {
    let serve = |flags: &[&str]| {
        let mut command = project.command(&[&["serve", "--db", "town.db"], flags].concat());
        command.env("TOWNCLOCK_VERIFY_CONTRACTS", "false");
        Server::start(command)
    };
    let idle_mib = serve(&[]).metric("memory_bytes") >> 20;
    serve(&["--max-memory-mib", &(idle_mib / 2).to_string()])
}

#[test]
fn at_its_memory_limit_a_server_refuses_what_adds_and_goes_on_with_the_rest() {
    let project = Project::new(&[]);
    let (roomy, put) = (
        demo(&project, &["--db", "town.db"]),
        json!({"kind": "ENTITY_KIND_FACT", "json": r#"{"id": "f", "default": 0}"#, "requestId": "put"}),
    );
    let save = roomy.call("SaveWorld", json!({"worldId": "w"})).unwrap()["data"].take();
    let first_reply = roomy.call("PutEntity", put.clone()).unwrap();
    drop(roomy);
    let server = full(&project);
    assert_eq!(server.call("PutEntity", put).unwrap(), first_reply);
    let with = |input: Value| json!({"worldId": "w", "inputs": [input]});
    for (method, request) in [
        ("CreateWorld", json!({"worldId": "other"})),
        ("LoadWorld", json!({"worldId": "other", "data": save})),
        ("PutEntity", json!({"kind": "ENTITY_KIND_NPC", "json": r#"{"id": "new"}"#})),
        ("Advance", with(json!({"addItem": {"itemJson": r#"{"id": "a", "location": "square"}"#}}))),
        ("Advance", with(json!({"interrupt": {"interruptId": "chat", "npcIds": ["ida"]}}))),
        ("Advance", with(json!({"subscribe": {"locationIds": ["square"]}}))),
    ] {
        let status = server.call(method, request).unwrap_err();
        assert!(status.code() == Code::ResourceExhausted && status.message().contains("--max-memory-mib"), "{status}");
    }

    server.call("Advance", with(json!({"subscribe": {"everyone": true}}))).unwrap();
    let day =
        |day: i64| server.call("Advance", json!({"worldId": "w", "toTime": day * DAY, "requestNumber": day})).unwrap();
    let replies: Vec<_> = (1..=4).map(day).collect();
    assert_eq!(day(4), replies[3]);
    let read_on = |reply: &Value| server.call("ReadCommands", json!({"worldId": "w", "cursor": reply["cursor"]}));
    assert_eq!(read_on(&replies[2]).unwrap()["commands"], replies[3]["commands"]);
    server.call("SaveWorld", json!({"worldId": "w"})).unwrap();
    server.call("DeleteWorld", json!({"worldId": "w"})).unwrap();
}

#[test]
fn a_world_that_would_not_fit_is_refused_before_it_is_made() {
    let need = |index| json!({"id": format!("need{index}"), "drain_per_hour": 1, "met_by": [{"activity": "idle", "location": "yard", "restore_per_hour": 9}]});
    let town = json!({"needs": Value::from_iter((0..64).map(need)), "npcs": [{"id": "n", "count": 100_000}]});
    let project = Project::new(&[("town.json", &town.to_string())]);
    let server = Server::start(project.command(&["serve", "--seeds", "seeds", "--max-memory-mib", "400"]));
    assert_eq!(refusal(server.call("CreateWorld", json!({"worldId": "w"}))).1, "LIMIT_REACHED");
    let crowd = json!({"id": "n".repeat(10_000), "count": 100_000}).to_string();
    assert_eq!(refusal(server.call("PutEntity", json!({"kind": "ENTITY_KIND_NPC", "json": crowd}))).1, "LIMIT_REACHED");
    assert_eq!(server.metric("memory_limit_bytes"), 400 << 20);
    assert!(server.metric("memory_bytes") < 400 << 20, "it was the world's size that did not fit");
}

/// A crowd whose block of the afternoon has that much `meta`.
fn wordy_town(count: usize, meta_bytes: usize) -> String {
    let block =
        |start, meta| json!({"id": start, "start": start, "activity": "idle", "location": "yard", "meta": meta});
    let blocks = [block("00:00", json!({})), block("12:00", json!({"lines": "x".repeat(meta_bytes)}))];
    json!({"schedules": [{"id": "s", "blocks": blocks}], "npcs": [{"id": "n", "schedule": "s", "count": count}]})
        .to_string()
}

/// With a world `w` at that time, in which the game hears of everyone.
fn listening(project: &Project, time: i64) -> Server {
    let server =
        Server::start(project.command(&["serve", "--seeds", "seeds", "--db", "town.db", "--max-memory-mib", "200"]));
    server.call("CreateWorld", json!({"worldId": "w", "time": time})).unwrap();
    server.call("Advance", json!({"worldId": "w", "inputs": [{"subscribe": {"everyone": true}}]})).unwrap();
    server
}

#[test]
fn a_call_with_many_seconds_of_large_commands_stops_early_and_replays_as_it_ran() {
    let project = Project::new(&[("1_town.json", &wordy_town(2, 1 << 20))]);
    let server = listening(&project, 0);
    let reached = number(&server.call("Advance", json!({"worldId": "w", "toTime": 100 * DAY})).unwrap()["reachedTime"]);
    assert!((DAY..20 * DAY).contains(&reached), "{reached}");
    let before = world(&server);
    drop(server);
    assert_eq!(world(&project.serve()), before);
}

#[test]
fn a_game_can_stop_listening_before_new_content_whose_commands_would_not_fit() {
    let project = Project::new(&[("1_town.json", &wordy_town(2000, 1))]);
    let server = listening(&project, 13 * HOUR);
    project.seed("2_town.json", &wordy_town(2000, 1 << 20).replace(r#""idle""#, r#""idle","animation_tag":"yawn""#));
    project.migrate().expect(0, "revision 2");
    eventually(|| server.metric("content_revision") == 2);
    let go_on = || server.call("Advance", json!({"worldId": "w", "toTime": 14 * HOUR}));
    assert_eq!(refusal(go_on()).1, "LIMIT_REACHED");
    for inputs in [json!([]), json!([{"subscribe": {"everyone": true, "unsubscribe": true}}])] {
        assert_eq!(server.call("Advance", json!({"worldId": "w", "inputs": inputs})).unwrap()["contentRevision"], "1");
    }
    assert_eq!(go_on().unwrap()["contentRevision"], "2");
}

#[test]
fn on_a_full_server_one_worlds_commands_push_out_anothers_even_those_that_were_read_back() {
    let project = Project::new(&[("1_town.json", &wordy_town(1, 1 << 20))]);
    let roomy = listening(&project, 0);
    roomy.call("CreateWorld", json!({"worldId": "old", "time": 13 * HOUR})).unwrap();
    let embody = json!({"worldId": "old", "requestNumber": 1, "inputs": [{"embody": {"npcId": "n-1"}}]});
    let first_reply = roomy.call("Advance", embody.clone()).unwrap();
    drop(roomy);

    let server = full(&project);
    assert_eq!(server.call("Advance", embody.clone()).unwrap(), first_reply);
    // A MiB a day, and the allowance is 32.
    for day in 1..=34 {
        eventually(|| server.call("Advance", json!({"worldId": "w", "toTime": day * DAY})).is_ok());
    }
    let repeat = server.call("Advance", embody).unwrap();
    assert_eq!((&repeat["results"], &repeat["hasMore"]), (&first_reply["results"], &json!(true)));
    let read_on = server.call("ReadCommands", json!({"worldId": "old", "cursor": repeat["cursor"]}));
    assert_eq!(refusal(read_on).1, "RESYNC_REQUIRED");
}

#[test]
fn a_call_whose_commands_would_not_fit_is_refused_and_changes_nothing() {
    let project = Project::new(&[("1_town.json", &wordy_town(2000, 1 << 20))]);
    let server = listening(&project, 0);
    let hear = |inputs: Value| server.call("Advance", json!({"worldId": "w", "inputs": inputs})).unwrap();
    server.call("Advance", json!({"worldId": "w", "toTime": 60})).unwrap();
    let (before, afternoon) = (server.call("GetWorld", json!({"worldId": "w"})).unwrap(), 13 * HOUR);
    for (method, key) in [("Advance", "toTime"), ("Jump", "time")] {
        let status = server.call(method, json!({"worldId": "w", key: afternoon})).unwrap_err();
        assert!(status.code() == Code::ResourceExhausted && status.message().contains("unsubscribe"), "{status}");
        assert_eq!(server.call("GetWorld", json!({"worldId": "w"})).unwrap(), before);
    }
    hear(json!([{"subscribe": {"everyone": true, "unsubscribe": true}}, {"subscribe": {"npcIds": ["n-1"]}}]));
    let reply = server.call("Advance", json!({"worldId": "w", "toTime": afternoon})).unwrap();
    assert_eq!(number(&reply["reachedTime"]), afternoon);
    assert_eq!(column(&reply["commands"], "npcId")[0], "n-1");
}

#[test]
fn past_its_margin_a_server_runs_no_world_and_reads_no_other_but_lets_them_be_saved_and_deleted() {
    let project = Project::new(&[("1_town.json", r#"{"npcs": [{"id": "n"}]}"#)]);
    let roomy = project.serve();
    for world in ["read", "unread"] {
        roomy.call("CreateWorld", json!({"worldId": world, "pinnedRevision": 1})).unwrap();
    }
    drop(roomy);

    let server = full(&project);
    server.call("Advance", json!({"worldId": "read", "inputs": [{"resync": {}}]})).unwrap();
    // 150 MB of ids, which is more than the margin of a low limit.
    project.seed("2_crowd.json", &json!({"npcs": [{"id": "n".repeat(100_000), "count": 1500}]}).to_string());
    project.migrate();
    eventually(|| server.metric("content_revision") == 2);
    for (method, request) in [
        ("Advance", json!({"worldId": "read", "inputs": [{"resync": {}}]})),
        ("Jump", json!({"worldId": "read"})),
        ("GetWorld", json!({"worldId": "unread"})),
    ] {
        let status = server.call(method, request).unwrap_err();
        assert!(status.code() == Code::Unavailable && status.message().contains("--max-memory-mib"), "{status}");
    }
    server.call("Advance", json!({"worldId": "read", "toTime": 1})).unwrap();
    assert_eq!(column(&server.call("ListWorlds", json!({})).unwrap()["worlds"], "worldId"), ["read", "unread"]);
    server.call("SaveWorld", json!({"worldId": "read"})).unwrap();
    for world in ["read", "unread"] {
        server.call("DeleteWorld", json!({"worldId": world})).unwrap();
    }
}
