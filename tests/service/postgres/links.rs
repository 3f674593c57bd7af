//! What lies between a replica and its database: a slow link, a pooler, a lock.

use serde_json::{Value, json};
use tonic::Code;

use super::*;

fn serve(url: &str) -> Server {
    let mut command = Project::new(&[]).command(&["serve", "--demo", "--db", url]);
    command.current_dir("/");
    Server::start(command)
}

/// 3.6 MB, which is three seconds of the slow link.
fn a_large_advance() -> Value {
    let item = |index| json!({"id": format!("book{index}"), "location": "forge", "meta": {"text": "x".repeat(60_000)}});
    let inputs = Value::from_iter((0..60).map(|index| json!({"addItem": {"itemJson": item(index).to_string()}})));
    json!({"worldId": "w", "inputs": inputs})
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_commit_that_stalls_on_its_way_is_ended_by_whoever_takes_the_world() {
    let postgres = Postgres::new();
    let ([heir], owner) = (replicas(&postgres, &[]), serve(&postgres.url_at(slow_link_to(postgres.port))));
    owner.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let holds_the_fence = "SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND state_change < now() - interval '0.5 s'";
    owner.runtime.spawn(unary(owner.channel.clone(), "Advance", a_large_advance()));
    eventually(|| postgres.sql(holds_the_fence) == "1");
    rustix::process::kill_process(owner.pid(), rustix::process::Signal::STOP).unwrap();
    eventually(|| heir.call("Jump", json!({"worldId": "w"})).is_ok());
    assert!(
        std::fs::read_to_string(postgres.path("log")).unwrap().contains("terminating connection due to administrator")
    );
}

/// `MEGABYTES=50` tries a larger town.
#[test]
#[ignore = "needs PostgreSQL"]
fn content_and_large_commits_cross_a_slow_link() {
    let megabytes: usize = std::env::var("MEGABYTES").map_or(4, |it| it.parse().unwrap());
    let story = json!({"locations": [{"id": "library", "meta": {"story": "x".repeat(megabytes * 1_000_000)}}]});
    let project = Project::new(&[("1_smith.json", SMITH), ("story.json", &story.to_string())]);
    let postgres = Postgres::new();
    let url = postgres.url_at(slow_link_to(postgres.port));
    project.run(&format!("publish seeds --to {url}")).expect(0, "is now at revision 1");

    let replica = Server::start(project.command(&["serve", "--db", &url]));
    let put = json!({"kind": "ENTITY_KIND_NPC", "json": r#"{"id": "new"}"#, "requestId": "put"});
    assert_eq!(replica.call("PutEntity", put).unwrap()["contentRevision"], "2");
    replica.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    replica.call("Advance", a_large_advance()).unwrap();
    assert_eq!(replica.metric("commit_failures_total"), 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_run_behind_pgbouncer_in_session_mode() {
    let postgres = Postgres::new();
    let pooler = postgres.pgbouncer("session");
    let url = pooler.url();
    let mut replicas =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| serve(&url))).map(|it| it.join().unwrap()));
    let mut game = Game::new("w", true);
    for turn in 0..30 {
        if turn == 20 {
            assert_eq!(replicas[0].terminate(), Some(0));
        }
        let replica = &replicas[if turn < 20 { turn % 2 } else { 1 }];
        game.take_a_turn(&|method, request| replica.call(method, request).unwrap());
    }
    game.finish(&|method, request| replicas[1].call(method, request).unwrap());
    assert_same_as_an_untroubled_run(vec![game]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_pooler_that_loses_prepared_statements_is_named() {
    let (postgres, project) = (Postgres::new(), Project::new(&[("1_smith.json", SMITH)]));
    project.run(&format!("publish seeds --to {}", postgres.url())).expect(0, "revision 1");
    let pooler = postgres.pgbouncer("transaction");
    project.run(&format!("check {}", pooler.url())).expect(2, "max_prepared_statements");
    let pooler = postgres.pgbouncer("statement");
    project.run(&format!("serve --listen 127.0.0.1:0 --db {}", pooler.url())).expect(2, "cannot use the database");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn time_outs_leave_no_backends_behind() {
    let postgres = Postgres::new();
    let [replica] = replicas(&postgres, &["--lease-seconds", "3"]);
    replica.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let backends = "SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'townclock%'";
    // Each call gives up while its statement waits, and the next one connects anew.
    let most_while_calls_time_out = |first: usize| {
        let counts = (first..first + 25).map(|index| {
            let request = json!({"worldId": format!("w{index}")}).to_string();
            let page = replica.http(
                "POST",
                "/townclock.v1.WorldService/CreateWorld",
                &[JSON, ("grpc-timeout", "200m")],
                request,
            );
            assert!([503, 504].contains(&page.status), "{}", page.text());
            postgres.sql(backends).parse::<usize>().unwrap()
        });
        counts.max().unwrap()
    };
    let lock = postgres.lock("leases");
    assert!(most_while_calls_time_out(0) <= 8);
    drop(lock);
    eventually(|| replica.call("Jump", json!({"worldId": "w"})).is_ok());

    // No time-out of the server's own ends the wait for a standby.
    postgres.sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'");
    postgres.sql("SELECT pg_reload_conf()");
    eventually(|| postgres.sql("SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == "t");
    assert!(most_while_calls_time_out(100) <= 8);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_deadline_and_gzip_reach_the_owner() {
    let postgres = Postgres::new();
    let [owner, other] = replicas(&postgres, &[]);
    owner.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    assert_eq!(other.call_with_gzip("GetWorld", json!({"worldId": "w"})).unwrap()["world"]["worldId"], "w");

    let _lock = postgres.lock("journal");
    let request = json!({"worldId": "w", "inputs": [{"resync": {}}]}).to_string();
    std::thread::scope(|scope| {
        let call = scope.spawn(|| {
            other.http("POST", "/townclock.v1.WorldService/Advance", &[JSON, ("grpc-timeout", "3S")], &request)
        });
        // Frozen, the replica in between cannot hang up, so the owner has only the deadline to go by.
        eventually(|| postgres.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") != "0");
        rustix::process::kill_process(other.pid(), rustix::process::Signal::STOP).unwrap();
        eventually(|| {
            owner.get("/metrics").text().contains(r#"method="Advance",protocol="grpc",code="DEADLINE_EXCEEDED""#)
        });
        rustix::process::kill_process(other.pid(), rustix::process::Signal::CONT).unwrap();
        assert_eq!(call.join().unwrap().refusal(), "504 DEADLINE_PASSED");
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_without_the_memory_leaves_a_world_to_the_others() {
    let postgres = Postgres::new();
    let ([mut first, roomy], [small]) = (replicas(&postgres, &[]), replicas(&postgres, &["--max-memory-mib", "1"]));
    first.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    first.terminate();
    assert_eq!(refusal(small.call("GetWorld", json!({"worldId": "w"}))), (Code::Unavailable, "REPLICA_FULL".into()));
    roomy.call("GetWorld", json!({"worldId": "w"})).unwrap();
    small.call("GetWorld", json!({"worldId": "w"})).unwrap();
}
