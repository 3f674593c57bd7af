//! Deadlines, stalls, and too many calls at once.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use futures_util::future::join_all;
use rustix::process::{Signal, kill_process};
use sqlx::{ConnectOptions, Connection};
use tokio::time::timeout;

use super::*;

#[test]
fn a_call_whose_caller_is_gone_before_its_turn_does_not_run() {
    let project = Project::new(&[]);
    let server = demo(&project, &["--db", "town.db"]);
    let advance = |time: i64| json!({"worldId": "w", "toTime": time, "inputs": [{"resync": {}}]});
    let hurried =
        |path, request: Value| server.http("POST", path, &[JSON, ("grpc-timeout", "30m")], request.to_string());
    let database = sqlx::sqlite::SqliteConnectOptions::new().filename(project.path("town.db"));
    let mut database = server.runtime.block_on(database.connect()).unwrap();

    // The first call holds the world for as long as its commit has to wait.
    let writing = server.runtime.block_on(database.begin_with("BEGIN IMMEDIATE")).unwrap();
    let first = server.runtime.spawn(unary(server.channel.clone(), "Advance", advance(100)));
    eventually(|| hurried("/townclock.v1.WorldService/GetWorld", json!({"worldId": "w"})).status == 504);
    assert_eq!(hurried(ADVANCE, advance(200)).refusal(), "504 DEADLINE_PASSED");
    let hung_up = unary(server.channel.clone(), "Advance", advance(300));
    assert!(server.runtime.block_on(async { timeout(Duration::from_millis(100), hung_up).await }).is_err());
    // It follows the hang-up on the same connection.
    server.resolve(json!({"npcId": "brann"}));
    server.runtime.block_on(writing.rollback()).unwrap();

    assert_eq!(server.runtime.block_on(first).unwrap().unwrap()["reachedTime"], "100");
    assert_eq!(world(&server)["time"], "100");
}

#[test]
fn calls_that_time_out_during_a_stall_leave_their_connection_open() {
    let server = demo(&Project::new(&[]), &[]);
    let mut next = server.stream("WatchCommands", json!({"worldId": "w"})).unwrap();
    kill_process(server.pid(), Signal::STOP).unwrap();
    let call = || unary(server.channel.clone(), "GetWorld", json!({"worldId": "w"}));
    let outcomes =
        server.runtime.block_on(join_all((0..3000).map(|_| async { timeout(Duration::from_secs(2), call()).await })));
    std::thread::sleep(Duration::from_millis(500));
    kill_process(server.pid(), Signal::CONT).unwrap();
    assert!(outcomes.iter().all(Result::is_err));
    server.call("Advance", json!({"worldId": "w", "inputs": [{"embody": {"npcId": "ida"}}]})).unwrap();
    assert_eq!(next().unwrap()["commands"][0]["npcId"], "ida");
}

#[test]
fn uploads_that_fill_the_memory_for_calls_shed_the_next_and_spare_the_probes() {
    let server = demo(&Project::new(&[]), &[]);
    let head = format!(
        "POST {ADVANCE} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: 16000001\r\n\r\n"
    );
    let (mut uploads, all_but_a_byte) = (Vec::new(), [head.as_bytes(), &vec![b' '; 16_000_000]].concat());
    let refused = loop {
        assert!(uploads.len() < 40);
        let mut upload = TcpStream::connect(&server.address).unwrap();
        _ = upload.write_all(&all_but_a_byte);
        uploads.push(upload);
        match server.post(ADVANCE, json!({"worldId": "w"})) {
            page if page.status == 200 => {}
            page => break page,
        }
    };
    assert!(uploads.len() > 16);
    assert_eq!(refused.refusal(), "503 SERVER_BUSY");
    assert!(refused.text().contains("256 MiB"));
    assert_eq!(server.get("/livez").status, 200);
    let mut health = tonic_health::pb::health_client::HealthClient::new(server.channel.clone());
    server.runtime.block_on(health.check(tonic_health::pb::HealthCheckRequest::default())).unwrap();
    drop(uploads);
    eventually(|| server.post(ADVANCE, json!({"worldId": "w"})).status == 200);
}

#[test]
fn a_client_that_reads_no_replies_is_refused_while_others_are_served() {
    let block = json!({"start": "00:00", "end": "24:00", "activity": "idle", "location": "yard"});
    let town = json!({"schedules": [{"id": "s", "blocks": [block], "meta": {"story": "x".repeat(3 << 20)}}]});
    let project = Project::new(&[("town.json", &town.to_string())]);
    let mut command = project.command(&["serve", "--seeds", "seeds"]);
    command.env("TOWNCLOCK_VERIFY_CONTRACTS", "false");
    let server = Server::start(command);
    let (deaf, request) = (server.connect_with_a_small_window(), json!({"kind": "ENTITY_KIND_SCHEDULE", "id": "s"}));
    let mut unread = Vec::new();
    let refused = loop {
        assert!(unread.len() < 100);
        match server.runtime.block_on(open(deaf.clone(), "GetEntity", request.clone())) {
            Ok(reply) => unread.push(reply),
            Err(status) => break status,
        }
    };
    assert_eq!(unread.len(), 43, "128 MiB in replies of 3");
    assert_eq!(refusal(Err(refused)).1, "SERVER_BUSY");
    server.call("GetEntity", request.clone()).unwrap();
    drop(unread);
    eventually(|| server.runtime.block_on(unary(deaf.clone(), "GetEntity", request.clone())).is_ok());
}

#[test]
fn a_call_that_is_told_to_wait_has_changed_nothing() {
    let block = json!({"start": "00:00", "end": "24:00", "activity": "idle", "location": "yard", "meta": {"story": "x".repeat(3 << 20)}});
    let town = json!({"schedules": [{"id": "s", "blocks": [block]}], "npcs": [{"id": "n", "schedule": "s"}]});
    let project = Project::new(&[("town.json", &town.to_string())]);
    let mut command = project.command(&["serve", "--seeds", "seeds"]);
    command.env("TOWNCLOCK_VERIFY_CONTRACTS", "false");
    let server = Server::start(command);
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let embodied = server.call("Advance", json!({"worldId": "w", "inputs": [{"embody": {"npcId": "n"}}]})).unwrap();

    // All are let in at once, and their replies of 3 MiB are never read.
    let (deaf, resync) = (server.connect_with_a_small_window(), json!({"worldId": "w", "inputs": [{"resync": {}}]}));
    let calls = server.runtime.block_on(join_all((0..60).map(|_| open(deaf.clone(), "Advance", resync.clone()))));
    let answered = calls.iter().filter(|call| call.is_ok()).count() as i64;
    assert!((43..50).contains(&answered), "{answered}");
    assert_eq!(number(&world(&server)["cursor"]["sequence"]), (1 + answered) * number(&embodied["cursor"]["sequence"]));
}

#[test]
fn health_watchers_have_a_limit_of_their_own() {
    let server = demo(&Project::new(&[]), &["--max-connections", "2"]);
    let mut health = tonic_health::pb::health_client::HealthClient::new(server.channel.clone());
    let watches =
        [(); 5].map(|()| server.runtime.block_on(health.watch(tonic_health::pb::HealthCheckRequest::default())));
    assert_eq!(watches.each_ref().map(Result::is_ok), [true, true, true, true, false]);
    assert_eq!(world(&server)["worldId"], "w");
}
