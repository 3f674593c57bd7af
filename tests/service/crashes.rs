//! Whatever befalls the server, a game that retries ends where it would have with no trouble at all.

#![cfg(unix)]

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::process::{Signal, kill_process};
use serde_json::{Value, json};
use tonic::Code;

use crate::support::*;

/// Three games play for as long as the trouble lasts. Gives the number of calls that failed and were sent again.
fn play_through(server: &Mutex<Arc<Server>>, trouble: impl FnOnce()) -> usize {
    let (is_over, failures) = (AtomicBool::new(false), AtomicUsize::new(0));
    let call = |method: &str, request: Value| loop {
        let current = server.lock().unwrap().clone();
        match current.call(method, request.clone()) {
            Ok(reply) => break reply,
            Err(status) if is_worth_a_retry(&status) => {
                failures.fetch_add(1, Ordering::Relaxed);
                std::thread::sleep(Duration::from_millis(20));
            }
            Err(status) => panic!("{method}: {status}"),
        }
    };
    let play = |mut game: Game| {
        while !is_over.load(Ordering::Relaxed) || game.turns < 60 {
            game.take_a_turn(&call);
        }
        game.finish(&call);
        game
    };
    let games = std::thread::scope(|scope| {
        let players = [("a", false), ("b", true), ("c", true)]
            .map(|(id, changes)| scope.spawn(move || play(Game::new(id, changes))));
        trouble();
        is_over.store(true, Ordering::Relaxed);
        players.map(|player| player.join().unwrap())
    });
    assert_same_as_an_untroubled_run(games.into());
    failures.into_inner()
}

fn pause_for_a_while(round: u64) {
    std::thread::sleep(Duration::from_millis(round.wrapping_mul(0x9e37_79b9_7f4a_7c15) % 701));
}

/// `KILLS=200` asks for more.
#[test]
fn killed_at_random_moments() {
    let project = Project::new(&[]);
    let server = Mutex::new(Arc::new(project.serve_demo()));
    let failures = play_through(&server, || {
        for round in 1..=std::env::var("KILLS").map_or(6, |kills| kills.parse().unwrap()) {
            pause_for_a_while(round);
            let pid = server.lock().unwrap().pid();
            kill_process(pid, Signal::KILL).unwrap();
            rustix::process::waitid(rustix::process::WaitId::Pid(pid), WAIT_AND_LEAVE).unwrap();
            let next = Arc::new(project.serve_demo());
            *server.lock().unwrap() = next;
        }
    });
    assert!(failures > 0);
    // Snapshots have trimmed the journal on the way.
    assert_ne!(project.sql("SELECT CAST(position AS TEXT) FROM worlds WHERE id = 'a'"), ["0"]);
}

const WAIT_AND_LEAVE: rustix::process::WaitIdOptions =
    rustix::process::WaitIdOptions::EXITED.union(rustix::process::WaitIdOptions::NOWAIT);

#[cfg(target_os = "linux")]
#[test]
fn with_a_disk_that_fills_and_is_freed() {
    let project = Project::new(&[]);
    let server = Arc::new(project.serve_demo());
    let failures = play_through(&Mutex::new(server.clone()), || {
        for round in 1..=12 {
            pause_for_a_while(round);
            server.set_disk_full(round % 2 == 1);
        }
    });
    assert!(failures > 0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_commit_changes_nothing_and_reads_and_saves_go_on() {
    let project = Project::new(&[]);
    let server = project.serve_demo();
    let mut game = Game::new("w", false);
    (0..5).for_each(|_| game.take_a_turn(&|method, request| server.call(method, request).unwrap()));
    server.call("Advance", json!({"worldId": "w", "toTime": 7 * HOUR + 1501})).unwrap();
    let reads = || {
        ["GetWorld", "ListNpcs", "ReadCommands", "SaveWorld"]
            .map(|it| without_epochs(server.call(it, json!({"worldId": "w"})).unwrap()))
    };
    let before = reads();

    server.set_disk_full(true);
    let writes = [
        ("Advance", json!({"worldId": "w", "toTime": DAY, "inputs": [{"despawn": {"npcId": "brann"}}]})),
        ("Jump", json!({"worldId": "w"})),
        ("LoadWorld", json!({"worldId": "w", "data": before[3]["data"]})),
        ("CreateWorld", json!({"worldId": "other"})),
        ("PutEntity", json!({"kind": "ENTITY_KIND_NPC", "json": r#"{"id": "new", "needs": []}"#})),
        ("DeleteWorld", json!({"worldId": "w"})),
    ];
    for (method, request) in writes.clone() {
        assert_eq!(
            refusal(server.call(method, request)),
            (Code::Unavailable, "STORAGE_UNAVAILABLE".into()),
            "{method}"
        );
        assert_eq!(reads(), before, "{method}");
    }
    server.set_disk_full(false);
    writes.into_iter().for_each(|(method, request)| drop(server.call(method, request).unwrap()));
}

#[test]
fn with_every_request_sent_twice_at_once() {
    let project = Project::new(&[]);
    let server = project.serve_demo();
    let twice = |method: &str, request: Value| {
        let send = || server.call(method, request.clone()).unwrap();
        let [first, second] =
            std::thread::scope(|scope| [scope.spawn(send), scope.spawn(send)].map(|it| it.join().unwrap()));
        assert_eq!(first, second, "{method}");
        first
    };
    let mut game = Game::new("w", true);
    (0..45).for_each(|_| game.take_a_turn(&twice));
    game.finish(&twice);
    assert_same_as_an_untroubled_run(vec![game]);

    let npc = json!({"kind": "ENTITY_KIND_NPC", "json": r#"{"id": "new", "needs": []}"#, "createOnly": true, "requestId": "put"});
    twice("PutEntity", npc);
    twice("DeleteEntity", json!({"kind": "ENTITY_KIND_NPC", "id": "new", "requestId": "delete"}));
    twice("DeleteWorld", json!({"worldId": "w", "requestId": "end"}));
    let reused = server.call("CreateWorld", json!({"worldId": "w", "requestId": "end"}));
    assert_eq!(refusal(reused), (Code::FailedPrecondition, "REQUEST_ID_REUSED".into()));
}

#[test]
fn a_stream_dropped_at_any_position_goes_on_from_there_even_after_a_crash() {
    let (project, mut game) = (Project::new(&[]), Game::new("w", false));
    let server = project.serve_demo();
    (0..70).for_each(|_| game.take_a_turn(&|method, request| server.call(method, request).unwrap()));
    drop(server);
    let server = project.serve_demo();
    assert!(game.commands.len() > 50);
    for seen in 0..game.commands.len() {
        let mut next = server.stream("WatchCommands", json!({"worldId": "w", "cursor": {"sequence": seen}})).unwrap();
        let mut rest = Vec::new();
        while seen + rest.len() < game.commands.len() {
            rest.extend(next().unwrap()["commands"].as_array().unwrap().clone());
        }
        assert_eq!(rest, game.commands[seen..]);
    }
}
