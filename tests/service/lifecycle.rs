//! Starting, being found, and stopping.

use std::io::BufRead;

use serde_json::{Value, json};
use tonic::codegen::tokio_stream;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::*;

const SERVICE: &str = "townclock.v1.ScheduleService";

#[test]
fn the_demo_needs_no_files_and_its_printed_calls_work() {
    let project = Project::new(&[]);
    let mut command = project.command(&["serve"]);
    command.env("TOWNCLOCK_DEMO", "1");
    let mut server = Server::start(command);
    let mut lines = (&mut server.stdout).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.trim() == format!("http://{}/", server.address)));
    let curl = lines.find(|line| line.contains("content-type")).unwrap();
    let grpcurl = lines.find(|line| line.contains("grpcurl")).unwrap();
    let resolve = lines.find(|line| line.contains("townclock resolve")).unwrap();
    let request: Value = serde_json::from_str(grpcurl.split('\'').nth(1).unwrap()).unwrap();
    assert_eq!(server.call("ResolveActivity", request).unwrap()["status"], "ACTIVITY_STATUS_READY");
    let request = serde_json::from_str(curl.split('\'').nth(3).unwrap()).unwrap();
    assert_eq!(server.post(&format!("/{SERVICE}/ResolveActivity"), request).json()["status"], "ACTIVITY_STATUS_READY");
    project.run(resolve.trim().strip_prefix("townclock ").unwrap()).expect(0, "WorkAtStation");
    assert_eq!(project.path("").read_dir().unwrap().count(), 1, "only the empty seeds folder");
}

#[test]
fn both_versions_of_reflection_know_the_service_and_the_error_details() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let server = project.serve();
    macro_rules! assert_reflects {
        ($version:ident) => {{
            use tonic_reflection::pb::$version::server_reflection_request::MessageRequest;
            use tonic_reflection::pb::$version::server_reflection_response::MessageResponse;
            use tonic_reflection::pb::$version::{ServerReflectionRequest, server_reflection_client};
            let mut client = server_reflection_client::ServerReflectionClient::new(server.channel.clone());
            for symbol in [SERVICE, "grpc.health.v1.Health", "google.rpc.ErrorInfo"] {
                let message_request = Some(MessageRequest::FileContainingSymbol(symbol.into()));
                let requests = tokio_stream::once(ServerReflectionRequest { host: String::new(), message_request });
                let reply = client.server_reflection_info(requests).await.unwrap().into_inner().message().await;
                let found = reply.unwrap().unwrap().message_response;
                assert!(matches!(found, Some(MessageResponse::FileDescriptorResponse(_))), "{symbol}");
            }
        }};
    }
    server.runtime.block_on(async {
        assert_reflects!(v1);
        assert_reflects!(v1alpha);
    });
}

#[cfg(unix)]
#[test]
fn sigterm_tells_health_watchers_and_stops_cleanly_although_one_stays_connected() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let mut server = project.serve();
    let mut health = HealthClient::new(server.channel.clone());
    let mut watch = server.runtime.block_on(async {
        let whole = health.check(HealthCheckRequest::default()).await.unwrap();
        assert_eq!(whole.get_ref().status(), ServingStatus::Serving);
        health.watch(HealthCheckRequest { service: SERVICE.into() }).await.unwrap().into_inner()
    });
    assert_eq!(server.runtime.block_on(watch.message()).unwrap().unwrap().status(), ServingStatus::Serving);
    let last_word = server.runtime.spawn(async move { (watch.message().await, watch) });
    assert_eq!(server.terminate(), Some(0));
    assert_eq!(server.runtime.block_on(last_word).unwrap().0.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert!(!project.path("town.db-wal").exists());
}

#[test]
fn a_port_in_use_is_named_and_the_database_is_left_alone() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let server = project.serve();
    let before = project.read("town.db");
    project.seed("2_mill.sql", MILL);
    let run = project.run(&format!("serve --db town.db --seeds seeds --listen {}", server.address));
    run.expect(2, &format!("cannot listen on {}", server.address)).expect(2, "--listen");
    assert_eq!(project.read("town.db"), before);
    assert_eq!(server.resolve(json!({"npcId": "brann"}))["block"]["id"], "night");
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let project = Project::new(&[("1_bad.json", "{")]);
    for (arguments, code, words) in [
        ("--seeds seeds", 1, "1_bad.json:1:"),
        ("--seeds nowhere", 2, "cannot read nowhere"),
        ("--db nowhere.db", 2, "no such file"),
        ("--db :memory:", 2, "nothing to serve"),
        ("--demo --seeds seeds", 2, "leave out --seeds"),
    ] {
        assert_eq!(project.run(&format!("serve --listen 127.0.0.1:0 {arguments}")).expect(code, words).stdout, "");
    }
    project.run("serve --demo --listen 50051").expect(2, "write it like 127.0.0.1:50051");
}

#[test]
fn every_serve_flag_has_a_variable() {
    let help = Project::new(&[]).run("serve --help").expect(0, "--listen").stdout;
    let flags = help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next());
    for flag in flags {
        let variable = format!("TOWNCLOCK_{}", flag.to_uppercase().replace('-', "_"));
        assert!(['=', ']'].iter().any(|end| help.contains(&format!("{variable}{end}"))), "{flag}");
    }
}
