//! Idle connections and open files.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::{Resource, Rlimit, prlimit};

use super::*;

/// Started by a shell that sets limits first.
fn under(project: &Project, ulimit: &str) -> Server {
    let mut command = std::process::Command::new("sh");
    let script = format!("{ulimit}; exec \"$0\" serve --demo --log warn 2> log");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_townclock")]).current_dir(project.path(""));
    let server = Server::start(command);
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    server
}

fn silent(server: &Server, count: usize) -> Vec<TcpStream> {
    (0..count).map(|_| TcpStream::connect(&server.address).unwrap()).collect()
}

fn log(project: &Project) -> String {
    String::from_utf8(project.read("log")).unwrap()
}

#[test]
fn the_soft_limit_on_open_files_is_raised() {
    let project = Project::new(&[]);
    let server = under(&project, "ulimit -Sn 100");
    let _silent = silent(&server, 150);
    eventually(|| server.metric("connections") > 150);
    assert_eq!(log(&project), "");
}

#[test]
fn at_the_hard_limit_silent_connections_make_way_and_the_log_says_so() {
    let project = Project::new(&[]);
    let server = under(&project, "ulimit -n 100");
    let mut next = server.stream("WatchCommands", json!({"worldId": "w"})).unwrap();
    let _silent = silent(&server, 150);
    assert_eq!(server.get("/livez").status, 200);
    assert!(server.metric("connections") <= 50);
    assert_eq!(log(&project).matches("50 connections are open").count(), 1);
    server.call("Advance", json!({"worldId": "w", "inputs": [{"embody": {"npcId": "ida"}}]})).unwrap();
    assert_eq!(next().unwrap()["commands"][0]["npcId"], "ida");
}

#[test]
fn running_out_of_files_is_logged_and_frees_one() {
    let project = Project::new(&[]);
    let server = under(&project, "true");
    let open = std::fs::read_dir(format!("/proc/{}/fd", server.id())).unwrap().count() as u64;
    let few = Some(open + 10);
    prlimit(Some(server.pid()), Resource::Nofile, Rlimit { current: few, maximum: few }).unwrap();
    let _silent = silent(&server, 30);
    assert_eq!(server.get("/livez").status, 200);
    assert!(log(&project).contains("a connection cannot be accepted: Too many open files"));
}

#[test]
fn with_every_connection_in_use_probes_are_answered_and_calls_are_told_to_wait() {
    let project = Project::new(&[]);
    let server = demo(&project, &["--max-connections", "1"]);
    let stream = server.stream("WatchCommands", json!({"worldId": "w"})).unwrap();
    let mut slow_probe = silent(&server, 1).remove(0);
    assert_eq!(server.get("/livez").status, 200);
    slow_probe.write_all(b"GET /readyz HTTP/1.0\r\n\r\n").unwrap();
    assert!(std::io::read_to_string(slow_probe).unwrap().contains("200 OK"));
    let refused = server.post(ADVANCE, json!({"worldId": "w"}));
    assert_eq!(refused.refusal(), "503 SERVER_BUSY");
    assert!(refused.text().contains("--max-connections"));
    drop(stream);
    eventually(|| server.post(ADVANCE, json!({"worldId": "w"})).status == 200);
}

#[test]
fn a_connection_that_never_speaks_is_closed() {
    let server = demo(&Project::new(&[]), &[]);
    let mut silent = silent(&server, 1).remove(0);
    silent.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}
