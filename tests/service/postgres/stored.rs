//! What earlier versions stored in PostgreSQL, and the image that is kept beside it.

use serde_json::json;

use super::*;

fn replica_of(postgres: &Postgres) -> Server {
    Server::start(Project::new(&[]).command(&["serve", "--db", &postgres.url()]))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_tables_of_every_release_still_open() {
    for folder in stored_formats() {
        let postgres = Postgres::new();
        postgres.sql(&std::fs::read_to_string(folder.join("postgres.sql")).unwrap());
        let replica = replica_of(&postgres);
        let listed = replica.call("ListWorlds", json!({})).unwrap();
        let world = replica.call("GetWorld", json!({"worldId": "old"})).unwrap();
        assert_eq!(
            [&listed["worlds"][0]["time"], &world["world"]["time"], &world["facts"]["weather"]],
            ["50000", "50000", "rain"]
        );
        let brann = replica.call("GetNpc", json!({"worldId": "old", "npcId": "brann"})).unwrap();
        assert_eq!(brann["npc"]["embodied"], true);
    }
}

/// A snapshot, and a record after it.
pub fn dump_of_a_killed_replica() -> String {
    let (postgres, project) = (Postgres::new(), Project::new(&[("1_smith.json", SMITH)]));
    let replica = Server::start(project.command(&["serve", "--db", &postgres.url(), "--seeds", "seeds"]));
    replica.call("CreateWorld", json!({"worldId": "old", "requestId": "a"})).unwrap();
    let inputs = json!([{"setFact": {"factId": "weather", "value": "rain"}}, {"embody": {"npcId": "brann"}}]);
    replica.call("Advance", json!({"worldId": "old", "toTime": 50_000, "inputs": inputs})).unwrap();
    drop(replica);
    postgres.sql("DELETE FROM leases");
    postgres.dump()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_keeps_an_image_and_makes_a_damaged_one_again() {
    let postgres = Postgres::new();
    let image = || postgres.sql("SELECT part, md5(bytes) FROM content_images ORDER BY part");
    let first = Server::start(command(&postgres, &[]));
    eventually(|| image().lines().count() == 2);
    let (sound, question) = (image(), json!({"npcId": "brann", "time": 9 * HOUR}));
    let answer = first.resolve(question.clone());
    drop(first);

    postgres.sql("UPDATE content_images SET bytes = substr(bytes, 2) WHERE part = 1");
    let second = replica_of(&postgres);
    assert_eq!(second.resolve(question.clone()), answer);
    eventually(|| image() == sound);
    drop(second);

    postgres.sql("UPDATE content_revisions SET document = 'unreadable'");
    assert_eq!(replica_of(&postgres).resolve(question), answer);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_cannot_take_a_world_that_a_newer_one_has_stored() {
    let postgres = Postgres::new();
    postgres.sql(&dump_of_a_killed_replica());
    let as_the_first_release = "INSERT INTO leases VALUES ('old', 99, 1, '', '', now())";
    let refused = postgres.psql(&postgres.url()).args(["--command", as_the_first_release]).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("a newer townclock"));

    let (replica, world) = (replica_of(&postgres), json!({"worldId": "old"}));
    let add_to_the_format = |step: i32| {
        postgres.sql(&format!("UPDATE snapshot_parts SET bytes = set_byte(bytes, 8, get_byte(bytes, 8) + {step})"))
    };
    add_to_the_format(1);
    assert_eq!(refusal(replica.call("GetWorld", world.clone())).1, "STORAGE_UNAVAILABLE");
    add_to_the_format(-1);
    replica.call("GetWorld", world).unwrap();
}
