//! Stopping, starting again, backing up, and what stays in the database.

use serde_json::{Value, json};
use tonic::Code;

use crate::support::*;

fn world(server: &Server) -> Value {
    server.call("GetWorld", json!({"worldId": "w"})).unwrap()
}

fn played(project: &Project, turns: usize) -> (Server, Game) {
    let (server, mut game) = (project.serve_demo(), Game::new("w", false));
    (0..turns).for_each(|_| game.take_a_turn(&|method, request| server.call(method, request).unwrap()));
    (server, game)
}

fn count(project: &Project, sql: &'static str) -> usize {
    project.sql(sql).len()
}

#[test]
fn after_a_restart_at_night_everyone_is_in_their_own_bed_and_nobody_lies_down_again() {
    let project = Project::new(&[]);
    let server = project.serve_demo();
    server.call("CreateWorld", json!({"worldId": "w", "time": 20 * HOUR})).unwrap();
    let inputs = json!([{"embody": {"npcId": "brann"}}, {"subscribe": {"locationIds": ["cottage"]}}]);
    server.call("Advance", json!({"worldId": "w", "toTime": 25 * HOUR, "inputs": inputs})).unwrap();
    let state =
        |server: &Server| ["ListClaims", "ListNpcs"].map(|it| server.call(it, json!({"worldId": "w"})).unwrap());
    let (before, cursor) = (state(&server), world(&server)["world"]["cursor"].take());
    assert!(before[0].to_string().contains("cottage_bed"));

    drop(server);
    let server = project.serve_demo();
    assert_eq!(state(&server), before);
    let later = server.call("Advance", json!({"worldId": "w", "epoch": cursor["epoch"], "toTime": 27 * HOUR})).unwrap();
    assert_eq!((&later["commands"], &later["cursor"]), (&Value::Null, &cursor));
}

#[test]
fn the_last_64_replies_outlive_a_crash_quiet_ones_too() {
    let project = Project::new(&[]);
    let server = project.serve_demo();
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let request = |number: i64| {
        let inputs = Vec::from_iter((number % 10 == 0).then(|| json!({"embody": {"npcId": "brann"}})));
        json!({"worldId": "w", "requestNumber": number, "toTime": number, "inputs": inputs})
    };
    let replies: Vec<Value> = (1..=70).map(|number| server.call("Advance", request(number)).unwrap()).collect();
    drop(server);
    let server = project.serve_demo();
    (7..=70)
        .rev()
        .for_each(|number| assert_eq!(server.call("Advance", request(number)).unwrap(), replies[number as usize - 1]));
    assert_eq!(refusal(server.call("Advance", request(6))).1, "REQUEST_NUMBER_TOO_OLD");

    server.call("Advance", request(71)).unwrap();
    let records = count(&project, "SELECT '' FROM journal");
    eventually(|| count(&project, "SELECT '' FROM journal") > records.min(7));
    drop(server);
    assert_eq!(world(&project.serve_demo())["world"]["time"], "71");
}

#[cfg(unix)]
#[test]
fn a_clean_stop_leaves_nothing_to_replay_and_ends_streams() {
    let project = Project::new(&[]);
    let (mut server, _) = played(&project, 5);
    let before = world(&server);
    let mut next =
        server.stream("WatchCommands", json!({"worldId": "w", "cursor": before["world"]["cursor"]})).unwrap();
    rustix::process::kill_process(server.pid(), rustix::process::Signal::TERM).unwrap();
    assert_eq!(refusal(next()), (Code::Unavailable, "SERVER_STOPPING".into()));
    drop(next);
    assert_eq!(server.terminate(), Some(0));
    assert_eq!(count(&project, "SELECT '' FROM journal"), 0);
    let server = project.serve_demo();
    assert_eq!(world(&server), before);

    // So too for a world that nobody has used since a crash.
    server.call("Advance", json!({"worldId": "w", "inputs": [{"resync": {}}]})).unwrap();
    drop(server);
    assert_eq!(project.serve_demo().terminate(), Some(0));
    assert_eq!(count(&project, "SELECT '' FROM journal"), 0);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_new_database_is_no_way_round_its_lock() {
    let project = Project::new(&[]);
    std::os::unix::fs::symlink("real.db", project.path("town.db")).unwrap();
    let _server = project.serve_demo();
    project.run("serve --db real.db --listen 127.0.0.1:0").expect(2, "another server is using it");
}

#[test]
fn a_journal_of_another_release_starts_a_new_epoch() {
    let project = Project::new(&[]);
    let before = world(&played(&project, 5).0);
    // A record starts with the tag, length and text of its release.
    project.sql("UPDATE journal SET record = unhex(substr(hex(record), 1, 4) || '39' || substr(hex(record), 7))");
    let after = world(&project.serve_demo());
    assert!(number(&after["world"]["epoch"]) > number(&before["world"]["epoch"]));
    assert_eq!(after["stateHash"], before["stateHash"]);
}

#[test]
fn a_damaged_world_is_named_and_a_save_mends_it() {
    let project = Project::new(&[]);
    let (server, _) = played(&project, 2);
    let save = server.call("SaveWorld", json!({"worldId": "w"})).unwrap();
    server.call("CreateWorld", json!({"worldId": "whole"})).unwrap();
    drop(server);
    project.sql("UPDATE snapshot_parts SET bytes = substr(bytes, 1, 99) WHERE snapshot = (SELECT snapshot FROM worlds WHERE id = 'w')");
    let server = project.serve_demo();
    assert_eq!(refusal(server.call("GetWorld", json!({"worldId": "w"}))), (Code::DataLoss, "WORLD_DAMAGED".into()));
    assert_eq!(column(&server.call("ListWorlds", json!({})).unwrap()["worlds"], "contentRevision"), ["", "1"]);
    assert_eq!(
        refusal(server.call("LoadWorld", json!({"worldId": "w", "data": save["data"], "epoch": 5}))).1,
        "STALE_EPOCH"
    );
    let loaded = server.call("LoadWorld", json!({"worldId": "w", "data": save["data"]})).unwrap();
    assert!(number(&loaded["world"]["cursor"]["sequence"]) > 0);
    assert_eq!(world(&server)["world"]["time"], save["time"]);
}

#[test]
fn one_server_has_a_database_while_migrate_and_backup_work_beside_it() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let server = project.serve();
    let first_epoch = server.call("CreateWorld", json!({"worldId": "w"})).unwrap()["world"]["epoch"].take();
    project.seed("2_mill.sql", MILL);
    project.run("serve --db ./town.db --seeds seeds --listen 127.0.0.1:0").expect(2, "another server is using it");
    project.migrate().expect(0, "applied 2_mill.sql");
    eventually(|| server.call("Advance", json!({"worldId": "w", "toTime": DAY})).unwrap()["contentRevision"] == "2");
    let backed_up = world(&server);
    project.run("backup --db town.db copy.db").expect(0, "1 world");
    project.run("backup --db town.db copy.db").expect(2, "is there already");
    project.run("backup --db town.db nowhere/copy.db").expect(2, "was not written");

    server.call("DeleteWorld", json!({"worldId": "w"})).unwrap();
    let second_epoch = server.call("CreateWorld", json!({"worldId": "w"})).unwrap()["world"]["epoch"].take();
    let server = Server::start(project.command(&["serve", "--db", "copy.db"]));
    #[cfg(target_os = "linux")]
    server.set_disk_full(true);
    let restored = world(&server);
    #[cfg(target_os = "linux")]
    server.set_disk_full(false);
    server.call("Advance", json!({"worldId": "w", "epoch": restored["world"]["epoch"]})).unwrap();
    drop(server);
    assert_eq!(world(&Server::start(project.command(&["serve", "--db", "copy.db"]))), restored);
    assert_eq!(restored["stateHash"], backed_up["stateHash"]);
    assert!([&first_epoch, &second_epoch, &restored["world"]["epoch"]].map(number).is_sorted_by(|a, b| a < b));
}

#[test]
fn storage_stays_bounded_and_keeps_the_revisions_that_worlds_name() {
    let project = Project::new(&[]);
    let server = Server::start(project.command(&["serve", "--demo", "--db", "town.db", "--keep-commands", "10"]));
    server.call("CreateWorld", json!({"worldId": "pinned", "pinnedRevision": 1})).unwrap();
    let mut game = Game::new("w", false);
    (0..150).for_each(|_| game.take_a_turn(&|method, request| server.call(method, request).unwrap()));
    assert_eq!(refusal(server.call("ReadCommands", json!({"worldId": "w"}))).1, "RESYNC_REQUIRED");
    for count in 1..=24 {
        let json = json!({"id": "extra", "count": count, "needs": []}).to_string();
        server.call("PutEntity", json!({"kind": "ENTITY_KIND_NPC", "json": json})).unwrap();
    }
    server.call("Advance", json!({"worldId": "w"})).unwrap();
    eventually(|| {
        count(&project, "SELECT '' FROM content_revisions") == 21
            && count(&project, "SELECT '' FROM snapshot_parts") == 2
    });
    assert_eq!([count(&project, "SELECT '' FROM journal"), count(&project, "SELECT '' FROM commands")], [0, 64]);
    drop(server);
    let server = Server::start(project.command(&["serve", "--db", "town.db"]));
    assert_eq!(column(&server.call("ListWorlds", json!({})).unwrap()["worlds"], "contentRevision"), ["1", "25"]);
}

#[test]
fn an_npc_tries_again_though_an_order_times_out_in_that_second_and_a_restart_changes_nothing() {
    let meal =
        json!({"start": "00:00", "end": "24:00", "activity": "eat", "location": "inn", "interaction_tag": "Seat"});
    let town = json!({
        "items": [{"id": "chair", "location": "inn", "tags": ["Seat"], "seats": 1}],
        "schedules": [{"id": "s", "blocks": [meal]}],
        "npcs": [{"id": "ada", "schedule": "s"}],
    });
    let project = Project::new(&[("town.json", &town.to_string())]);
    let server = project.serve();
    let advance = |time: i64, inputs: Value| {
        server.call("Advance", json!({"worldId": "w", "toTime": time, "inputs": inputs})).unwrap()["commands"].take()
    };
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let order = advance(0, json!([{"embody": {"npcId": "ada"}}])).as_array().unwrap().last().unwrap().clone();
    // The first back-off and the grace of the dismount that follows are both a minute.
    advance(10, json!([{"report": {"npcId": "ada", "sequence": order["sequence"], "failed": true}}]));
    let commands = advance(70, json!([]));
    assert!(commands[0]["cancel"].is_object() && commands.as_array().unwrap().last().unwrap()["perform"].is_object());

    let identity = |world: Value| [world["world"]["epoch"].clone(), world["stateHash"].clone()];
    let before = identity(world(&server));
    drop(server);
    assert_eq!(identity(world(&project.serve())), before);
}
