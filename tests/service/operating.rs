//! Metrics, logs, a server as a child process, and completions.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn metrics_count_calls_by_method_protocol_and_code() {
    let project = Project::new(&[]);
    let server = project.serve_demo();
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    server.call("Advance", json!({"worldId": "w", "toTime": DAY})).unwrap();
    (0..2).for_each(|_| drop(server.post("/townclock.v1.WorldService/GetWorld", json!({"worldId": "other"}))));
    server.post("/made/up", json!({}));
    let _stream = server.stream("WatchCommands", json!({"worldId": "w"})).unwrap();
    let events = number(&server.call("GetWorld", json!({"worldId": "w"})).unwrap()["world"]["eventCount"]);

    for (series, expected) in [
        (r#"calls_total{method="Advance",protocol="grpc",code="OK"}"#, 1),
        (r#"calls_total{method="GetWorld",protocol="json",code="NOT_FOUND"}"#, 2),
        (r#"calls_total{method="other",protocol="json",code="NOT_FOUND"}"#, 1),
        (r#"call_seconds_count{method="GetWorld"}"#, 3),
        ("worlds", 1),
        ("streams", 1),
        ("commits_total", 2),
        ("commit_failures_total", 0),
    ] {
        assert_eq!(server.metric(series), expected, "{series}");
    }
    assert!((1..=events).contains(&server.metric("events_total")));
    assert!(server.get("/metrics").text().ends_with("# EOF\n"));
}

#[test]
fn while_its_content_loads_it_is_alive_but_not_ready_and_can_be_stopped() {
    let endless = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT max(n) FROM up";
    let project = Project::new(&[("1_slow.sql", endless)]);
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut server =
        project.command(&["serve", "--seeds", "seeds", "--listen", &address, "--log", "off"]).spawn().unwrap();
    let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent();
    let status = |path: &str| agent.get(format!("http://{address}{path}")).call().ok().map(|it| it.status().as_u16());
    eventually(|| status("/livez").is_some());
    let statuses = ["/livez", "/readyz"].map(status);
    // Only a handler gives a code, and the first process of a container stops for nothing else.
    #[cfg(unix)]
    {
        rustix::process::kill_process(rustix::process::Pid::from_child(&server), rustix::process::Signal::TERM)
            .unwrap();
        assert_eq!(server.wait().unwrap().code(), Some(0));
    }
    _ = server.kill().and_then(|()| server.wait());
    assert_eq!(statuses, [Some(200), Some(503)]);
}

#[test]
fn with_json_logs_every_line_is_json_and_so_are_the_last_words() {
    let project = Project::new(&[("1_bad.json", r#"{"npcs": [{"id": "a", "schedule": "no\nne"}]}"#)]);
    for (seeds, code, words) in [("seeds", 1, "1_bad.json:1"), ("missing", 2, "cannot read missing")] {
        let run =
            project.run(&format!("serve --seeds {seeds} --listen 127.0.0.1:0 --log-format json")).expect(code, words);
        let lines: Vec<Value> = run.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(lines.iter().any(|line| line["level"] == "ERROR"
            && line["timestamp"].is_string()
            && line["message"].as_str().unwrap().contains(words)));
    }
}

#[test]
fn with_no_logs_the_last_words_are_still_said() {
    Project::new(&[]).run("serve --listen 127.0.0.1:0 --log-format json --log off").expect(2, "nothing to serve");
}

#[test]
fn a_server_stops_cleanly_with_the_process_that_it_was_given() {
    let project = Project::new(&[]);
    let game = Server::start(project.command(&["serve", "--demo"]));
    let pid = game.id().to_string();
    let mut child = Server::start(project.command(&["serve", "--demo", "--db", "town.db", "--exit-with-pid", &pid]));
    child.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    child.call("Advance", json!({"worldId": "w", "toTime": DAY})).unwrap();
    drop(game);
    assert_eq!(child.wait(), Some(0));
    assert_eq!(project.sql("SELECT CAST(count(*) AS TEXT) FROM journal"), ["0"]);
    project
        .run(&format!("serve --demo --listen 127.0.0.1:0 --exit-with-pid {pid}"))
        .expect(2, "cannot watch that process");
}

#[test]
fn a_new_child_waits_for_the_last_to_let_go_of_its_file_and_port() {
    let project = Project::new(&[]);
    let pid = std::process::id().to_string();
    for shares_the_port in [false, true] {
        let last = project.serve_demo();
        let address = if shares_the_port { last.address.clone() } else { "127.0.0.1:0".to_owned() };
        let next =
            project.command(&["serve", "--demo", "--db", "town.db", "--listen", &address, "--exit-with-pid", &pid]);
        let next = std::thread::spawn(|| Server::start(next));
        std::thread::sleep(std::time::Duration::from_secs(1));
        drop(last);
        next.join().unwrap().call("ListWorlds", json!({})).unwrap();
    }
}

#[test]
fn it_has_completions_and_a_version() {
    let project = Project::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        project.run(&format!("completions {shell}")).expect(0, "exit-with-pid");
    }
    project.run("--version").expect(0, env!("CARGO_PKG_VERSION"));
}
