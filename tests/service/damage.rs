//! Pages of an SQLite file that the disk has lost.

use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::support::*;

const PAGE_BYTES: usize = 4096;
const WORLDS: [&str; 3] = ["a", "b", "c"];

/// Three worlds, each with pages of its own in the journal and the commands. Gives a save.
fn fill(project: &Project) -> Value {
    let server = project.serve();
    for id in WORLDS {
        server.call("CreateWorld", json!({"worldId": id})).unwrap();
        let item = json!({"id": "crate", "location": "forge", "meta": {"padding": "x".repeat(6000)}});
        let inputs = json!([{"subscribe": {"everyone": true}}, {"addItem": {"itemJson": item.to_string()}}]);
        server.call("Advance", json!({"worldId": id, "inputs": inputs})).unwrap();
        server.call("Advance", json!({"worldId": id, "toTime": 3 * DAY})).unwrap();
    }
    let save = server.call("SaveWorld", json!({"worldId": "a"})).unwrap()["data"].take();
    drop(server);
    project.sql("PRAGMA wal_checkpoint(TRUNCATE)");
    save
}

fn zero_a_page(project: &Project, sound: &[u8], page: &str) {
    let mut bytes = sound.to_vec();
    bytes[(page.parse::<usize>().unwrap() - 1) * PAGE_BYTES..][..PAGE_BYTES].fill(0);
    ["town.db-wal", "town.db-shm"].iter().for_each(|name| _ = std::fs::remove_file(project.path(name)));
    project.write("town.db", bytes);
}

#[track_caller]
fn is_damage(reply: Result<Value, Status>) -> bool {
    let Err(status) = reply else { return false };
    assert!(status.code() == Code::DataLoss && !status.message().contains("again"), "{status}");
    true
}

#[test]
fn whichever_page_is_lost_damage_is_called_damage_and_the_world_can_be_deleted() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let (save, sound) = (fill(&project), project.read("town.db"));
    let pages = project.sql(
        "SELECT CAST(pageno AS TEXT) FROM dbstat JOIN sqlite_schema USING (name) \
         WHERE tbl_name IN ('snapshot_parts', 'journal', 'commands', 'receipts', 'last_epoch')",
    );
    let (mut others_spared, mut replaced) = (0, 0);
    for page in &pages {
        zero_a_page(&project, &sound, page);
        let server = Server::start(project.command(&["serve", "--db", "town.db"]));
        let lost = WORLDS.map(|id| is_damage(server.call("GetWorld", json!({"worldId": id}))));
        assert_eq!(column(&server.call("ListWorlds", json!({})).unwrap()["worlds"], "worldId"), WORLDS);
        others_spared += usize::from(lost.contains(&true) && lost.contains(&false));
        for (id, is_lost) in WORLDS.into_iter().zip(lost) {
            is_damage(server.call("Advance", json!({"worldId": id, "inputs": [{"resync": {}}]})));
            is_damage(server.call("Jump", json!({"worldId": id, "requestId": "jump"})));
            if is_lost && !is_damage(server.call("LoadWorld", json!({"worldId": id, "data": save}))) {
                server.call("GetWorld", json!({"worldId": id})).unwrap();
                replaced += 1;
            }
            server.call("DeleteWorld", json!({"worldId": id})).unwrap();
        }
        assert_eq!(server.resolve(json!({"npcId": "brann"}))["block"]["id"], "night");
    }
    assert!(others_spared >= 3 && replaced >= 3, "{others_spared} and {replaced} of {}", pages.len());
}

#[test]
fn with_no_snapshot_left_the_error_gives_the_cure_that_works() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let (save, sound) = (fill(&project), project.read("town.db"));
    let root = project.sql("SELECT CAST(max(rootpage) AS TEXT) FROM sqlite_schema WHERE tbl_name = 'snapshot_parts'");
    zero_a_page(&project, &sound, &root[0]);
    let server = Server::start(project.command(&["serve", "--db", "town.db"]));
    let status = server.call("GetWorld", json!({"worldId": "a"})).unwrap_err();
    assert!(status.message().contains("start a new database"), "{status}");
    assert_eq!(refusal(Err(status)).1, "WORLD_DAMAGED");
    let status = server.call("LoadWorld", json!({"worldId": "a", "data": save})).unwrap_err();
    assert!(status.message().contains("restore a backup or start a new database"), "{status}");
    assert_eq!(refusal(Err(status)), (Code::DataLoss, "STORAGE_DAMAGED".into()));
    project.run("backup --db town.db copy.db").expect(2, "is damaged");
}
