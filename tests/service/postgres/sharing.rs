//! Any replica answers for any world, and worlds pass between them.

use serde_json::{Value, json};
use tonic::Code;
use tonic::transport::{Certificate, Channel, ClientTlsConfig};

use super::*;

fn hash(server: &Server) -> Value {
    server.call("GetWorld", json!({"worldId": "w"})).unwrap()["stateHash"].take()
}

#[test]
fn every_call_for_a_world_has_its_id_where_a_replica_looks() {
    let service = descriptors().get_service_by_name("townclock.v1.WorldService").unwrap();
    for rpc in service.methods().filter(|rpc| rpc.name() != "ListWorlds") {
        assert_eq!(rpc.input().get_field(1).unwrap().name(), "world_id", "{}", rpc.name());
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn calls_streams_json_and_the_console_reach_the_owner() {
    let postgres = Postgres::new();
    let [owner, other] = replicas(&postgres, &[]);
    owner.call("CreateWorld", json!({"worldId": " w ", "time": 9 * HOUR})).unwrap();
    let mut next = other.stream("WatchCommands", json!({"worldId": "w"})).unwrap();
    let embody = json!({"worldId": "w", "toTime": 10 * HOUR, "inputs": [{"embody": {"npcId": "brann"}}]});
    assert_eq!(
        other.post("/townclock.v1.WorldService/Advance", embody).json()["commands"],
        next().unwrap()["commands"]
    );
    assert_eq!(other.post("/console/api/scene", json!({"world": "w"})).json()["time"], 10 * HOUR);
    assert_eq!(other.post("/console/api/status", json!({})).json()["worlds"], json!(["w"]));
    assert_eq!(
        other.call("ListWorlds", json!({})).unwrap()["worlds"][0],
        owner.call("GetWorld", json!({"worldId": "w"})).unwrap()["world"]
    );
    assert_eq!(owner_of(&postgres, "w"), owner.address);

    assert_eq!(refusal(other.call("CreateWorld", json!({"worldId": "w", "requestId": "\0"}))).1, "WORLD_EXISTS");
    for id in ["none", "", "\0", &"x".repeat(5000)] {
        assert_eq!(refusal(other.call("GetWorld", json!({"worldId": id}))).1, "WORLD_NOT_FOUND");
        assert_eq!(other.post("/console/api/scene", json!({"world": id})).status, 404);
        other.call("ListWorlds", json!({"pageToken": id})).unwrap();
    }
    eventually(|| postgres.sql("SELECT world FROM leases") == "w");

    drop(owner);
    assert_eq!(next().unwrap_err().code(), Code::Unavailable);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_call_is_passed_on_over_tls_with_its_own_role_and_only_once() {
    let postgres = Postgres::new();
    let start = |name: &str, tokens: &str| {
        let identity = rcgen::generate_simple_self_signed([name.to_owned()]).unwrap();
        std::fs::write(postgres.path(name), identity.cert.pem() + &identity.signing_key.serialize_pem()).unwrap();
        let mut command = command(&postgres, &["--tls-cert", name, "--tls-key", name]);
        command.env("TOWNCLOCK_TOKENS", tokens);
        let mut server = Server::start(command);
        let tls = ClientTlsConfig::new().domain_name(name).ca_certificate(Certificate::from_pem(identity.cert.pem()));
        let endpoint = Channel::from_shared(format!("https://{}", server.address)).unwrap().tls_config(tls).unwrap();
        (server.channel, server.token) =
            (server.runtime.block_on(endpoint.connect()).unwrap(), Some("play-0123456789abc".to_owned()));
        server
    };
    let owner = start("one", "play play-0123456789abc; read demoted-0123456789");
    let mut other = start("two", "play play-0123456789abc; play demoted-0123456789");
    for id in ["w", "looped", "impostor"] {
        owner.call("CreateWorld", json!({"worldId": id})).unwrap();
    }
    other.call("Advance", json!({"worldId": "w"})).unwrap();
    other.token = Some("demoted-0123456789".to_owned());
    assert_eq!(hash(&other), hash(&owner));
    assert_eq!(refusal(other.call("Advance", json!({"worldId": "w"}))).1, "ROLE_MISSING");

    other.token = owner.token.clone();
    other.call("CreateWorld", json!({"worldId": "own"})).unwrap();
    postgres.sql(
        "UPDATE leases SET owner = 1, expires_at = 'infinity', (address, certificate) = (SELECT address, certificate FROM leases WHERE world = 'own') WHERE world = 'looped';
         UPDATE leases SET certificate = 'another' WHERE world = 'impostor'",
    );
    for id in ["looped", "impostor"] {
        assert_eq!(refusal(other.call("GetWorld", json!({"worldId": id}))).0, Code::Unavailable, "{id}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_that_is_told_to_stop_hands_its_worlds_over() {
    let postgres = Postgres::new();
    let [mut owner, other] = replicas(&postgres, &["--lease-seconds", "3600"]);
    let mut game = Game::new("w", false);
    game.take_a_turn(&|method, request| owner.call(method, request).unwrap());
    let call = |method: &str, request| other.call(method, request).unwrap();
    std::thread::scope(|scope| {
        let stopping = scope.spawn(|| owner.terminate());
        while !stopping.is_finished() {
            game.take_a_turn(&call);
        }
        assert_eq!(stopping.join().unwrap(), Some(0));
    });
    game.finish(&call);
    assert_eq!(owner_of(&postgres, "w"), other.address);
    assert_same_as_an_untroubled_run(vec![game]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_idle_world_is_unloaded_unless_it_is_watched_and_comes_back_on_demand() {
    let postgres = Postgres::new();
    let [first, second] = replicas(&postgres, &["--idle-seconds", "1"]);
    first.call("CreateWorld", json!({"worldId": "watched"})).unwrap();
    let _stream = first.stream("WatchCommands", json!({"worldId": "watched"})).unwrap();
    first.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let quiet = json!({"worldId": "w", "requestNumber": 1, "toTime": 600});
    let (reply, before) = (first.call("Advance", quiet.clone()).unwrap(), hash(&first));
    eventually(|| postgres.sql("SELECT world FROM leases") == "watched");
    assert!(first.get("/metrics").text().contains("townclock_worlds 1\n"));
    assert_eq!(second.call("ListWorlds", json!({"pageSize": 1})).unwrap()["worlds"][0]["time"], "600");
    assert_eq!(postgres.sql("SELECT count(*) FROM journal"), "0");
    assert_eq!((hash(&second), second.call("Advance", quiet).unwrap()), (before, reply));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_save_goes_from_sqlite_to_postgres_and_back() {
    let (postgres, project) = (Postgres::new(), Project::new(&[]));
    let ([replica], alone) = (replicas(&postgres, &[]), project.serve_demo());
    alone.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    for (from, to, time) in [(&alone, &replica, 13 * HOUR), (&replica, &alone, 44 * HOUR)] {
        from.call("Advance", json!({"worldId": "w", "toTime": time})).unwrap();
        let data = from.call("SaveWorld", json!({"worldId": "w"})).unwrap()["data"].take();
        assert_eq!(to.call("LoadWorld", json!({"worldId": "w", "data": data})).unwrap().get("changes"), None);
        assert_eq!(hash(to), hash(from));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn streams_that_nobody_reads_hold_up_no_other_call() {
    let postgres = Postgres::new();
    let [owner, other] = replicas(&postgres, &[]);
    owner.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let deaf: Vec<_> = (0..8).map(|_| other.stream("WatchCommands", json!({"worldId": "w"})).unwrap()).collect();
    let everyone = json!({"worldId": "w", "toTime": 40 * DAY, "inputs": [{"at": 1, "subscribe": {"everyone": true}}]});
    assert_eq!(owner.post("/townclock.v1.WorldService/Advance", everyone).status, 200);
    std::thread::sleep(std::time::Duration::from_secs(8));
    assert_eq!(
        other.post("/townclock.v1.WorldService/GetWorld", json!({"worldId": "w"})).json()["stateHash"],
        hash(&owner)
    );
    drop(deaf);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_full_replica_takes_no_more_worlds() {
    let postgres = Postgres::new();
    let ([mut roomy], [small]) = (replicas(&postgres, &[]), replicas(&postgres, &["--max-npcs", "25"]));
    ["a", "b"].iter().for_each(|id| drop(roomy.call("CreateWorld", json!({"worldId": id})).unwrap()));
    roomy.terminate();
    small.call("GetWorld", json!({"worldId": "a"})).unwrap();
    let calls = [("GetWorld", "b"), ("GetWorld", "c"), ("CreateWorld", "c")];
    assert_eq!(
        calls.map(|(method, id)| refusal(small.call(method, json!({"worldId": id}))).1),
        ["REPLICA_FULL", "WORLD_NOT_FOUND", "LIMIT_REACHED"]
    );
    assert_eq!(owner_of(&postgres, "b"), "");
}
