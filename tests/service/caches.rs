//! What makes a start or an edit cheap, and that none of it can change an answer.

use serde_json::{Value, json};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use tonic::Code;

use crate::support::*;

fn npc(index: usize, home: usize) -> Value {
    json!({"id": format!("n{index}"), "schedule": "s", "home": format!("h{home}")})
}

/// Large enough to be stored in parts.
fn large_town() -> Project {
    let block = json!({"start": "00:00", "end": "24:00", "activity": "idle", "location": "@home"});
    let town = json!({
        "locations": Vec::from_iter((0..2000).map(|index| json!({"id": format!("h{index}")}))),
        "schedules": [{"id": "s", "blocks": [block]}],
        "npcs": Vec::from_iter((0..8000).map(|index| npc(index, index / 4))),
    });
    Project::new(&[("1_town.json", &town.to_string())])
}

fn put(server: &Server, npc: Value, is_trial: bool) -> Result<Value, tonic::Status> {
    server.call("PutEntity", json!({"kind": "ENTITY_KIND_NPC", "json": npc.to_string(), "validateOnly": is_trial}))
}

fn home_of_n5(server: &Server) -> Value {
    server.resolve(json!({"npcId": "n5", "time": 0}))["block"]["locationId"].take()
}

const BARE_TOWN: &str = r#"{"locations": [{"id": "h0"}], "schedules": [{"id": "s", "blocks": []}]}"#;
const IMAGE: &str = "SELECT build || hex(bytes) FROM content_images ORDER BY revision, part";

#[test]
fn an_image_that_is_missing_damaged_or_another_builds_is_made_again() {
    let project = large_town();
    project.migrate().expect(0, "revision 1");
    let sound = project.sql(IMAGE);
    assert!(sound.len() > 1);
    for harm in [
        "DELETE FROM content_images",
        "DELETE FROM content_images WHERE part = 0",
        "DELETE FROM content_images WHERE part = 1",
        "UPDATE content_images SET bytes = substr(bytes, 1, length(bytes) - 1) WHERE part = 1",
        "UPDATE content_images SET bytes = unhex(replace(hex(bytes), hex('h1'), hex('h2'))) WHERE part = 1",
        "UPDATE content_images SET build = 'another'",
    ] {
        project.sql(harm);
        assert_ne!(project.sql(IMAGE), sound, "{harm}");
        let mut server = project.serve();
        assert_eq!(home_of_n5(&server), "h1", "{harm}");
        assert_eq!(server.terminate(), Some(0));
        assert!(project.sql(IMAGE) == sound, "{harm}");
    }
}

#[test]
fn a_start_with_nothing_changed_reads_the_image_alone_and_a_migration_mends_damaged_parts() {
    let project = large_town();
    let server = project.serve();
    eventually(|| project.sql(IMAGE).len() > 1);
    drop(server);
    project.sql("UPDATE content_parts SET bytes = zeroblob(length(bytes)) WHERE id = 2");
    assert_eq!(home_of_n5(&Server::start(project.command(&["serve", "--db", "town.db"]))), "h1");

    project.migrate().expect(0, "up to date at revision 1");
    let before = project.sql("SELECT CAST(changes AS TEXT) FROM composition");
    project.migrate().expect(0, "up to date at revision 1");
    assert_eq!(project.sql("SELECT CAST(changes AS TEXT) FROM composition"), before);
    project.sql("DELETE FROM content_images");
    project.run("export town.db").expect(0, "n7999");

    project.sql("DELETE FROM content_images; DELETE FROM content_parts WHERE id = 3");
    project.run("check town.db").expect(2, "content revision 1 does not match its checksum").expect(2, "migrate");
    project.migrate().expect(0, "up to date at revision 1");
    project.sql("DELETE FROM content_images");
    project.run("export town.db").expect(0, "n7999");
}

#[test]
fn a_change_by_hand_is_noticed_even_without_the_triggers_or_the_note() {
    let project = Project::new(&[("1_town.json", r#"{"npcs": [{"id": "a"}]}"#)]);
    project.migrate().expect(0, "revision 1");
    for (change, words) in [
        ("INSERT INTO npcs (id) VALUES ('b')", "revision 2: 2 NPCs"),
        ("UPDATE npcs SET count = 3 WHERE id = 'b'", "revision 3: 4 NPCs"),
        ("DROP TRIGGER counts_npcs_delete; DELETE FROM npcs WHERE id = 'b'", "revision 4: 1 NPC"),
        ("DELETE FROM npcs", "revision 5: 0 NPCs"),
        ("UPDATE composition SET bytes = x'0102030405'", "up to date at revision 5"),
        ("DELETE FROM composition", "up to date at revision 5"),
        ("DELETE FROM content_changes; INSERT INTO npcs (id) VALUES ('c')", "revision 6: 1 NPC"),
        ("DELETE FROM npcs", "revision 7: 0 NPCs"),
    ] {
        project.sql(change);
        project.migrate().expect(0, words);
    }
}

#[test]
fn a_second_migration_gives_the_warnings_of_the_first_at_their_lines() {
    let gappy = |id: &str| {
        format!(
            "{:#}",
            json!({"schedules": [{"id": id, "blocks": [
        {"start": "08:00", "end": "09:00", "activity": "idle", "location": "inn"}]}], "npcs": [{"id": id, "schedule": id}]})
        )
    };
    let sql = "INSERT INTO schedules (id) VALUES ('c');\nINSERT INTO blocks (schedule_id, start_time, end_time, activity, \
        location_id) VALUES ('c', '08:00', '09:00', 'idle', 'inn');";
    let project = Project::new(&[("1_a.json", &gappy("a")), ("2_c.sql", sql), ("b.json", &gappy("b"))]);
    let sheet = "schedule,start,end,activity,location\nd,08:00,09:00,idle,café\n";
    project.write("seeds/d.csv", sheet.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    let first =
        project.migrate().expect(0, "1_a.json:").expect(0, "2_c.sql:2").expect(0, "b.json:").expect(0, "d.csv:");
    assert_eq!(project.migrate().stderr, first.stderr);
    project.seed("d.csv", sheet);
    assert_eq!(project.migrate().expect(0, "up to date").stderr, {
        project.sql("DELETE FROM composition");
        project.migrate().stderr
    });
}

/// So no world's commit can wait for them.
#[test]
fn the_checks_of_an_edit_or_a_migration_need_no_lock() {
    let project = Project::new(&[("1_town.json", BARE_TOWN)]);
    let (server, runtime) = (project.serve(), tokio::runtime::Runtime::new().unwrap());
    eventually(|| project.sql(IMAGE).len() > 1);
    let mut writer = runtime.block_on(SqliteConnectOptions::new().filename(project.path("town.db")).connect()).unwrap();
    runtime.block_on(sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut writer)).unwrap();

    put(&server, npc(0, 0), true).unwrap();
    assert_eq!(refusal(put(&server, npc(0, 1), false)), (Code::InvalidArgument, "CONTENT_INVALID".into()));
    project.seed("2_more.json", &json!({"npcs": [npc(0, 1)]}).to_string());
    project.migrate().expect(1, "there is no location `h1`");

    // One that has passed waits for the lock, and is checked again if the tables have changed by then.
    std::thread::scope(|scope| {
        let edit = scope.spawn(|| put(&server, npc(0, 0), false));
        runtime.block_on(sqlx::raw_sql("INSERT INTO npcs (id) VALUES ('by hand')").execute(&mut writer)).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(300));
        runtime.block_on(sqlx::raw_sql("COMMIT").execute(&mut writer)).unwrap();
        edit.join().unwrap().unwrap();
    });
    let listed = server.call("ListEntities", json!({"kind": "ENTITY_KIND_NPC"})).unwrap();
    assert_eq!(column(&listed["entities"], "id"), ["by hand", "n0"]);
}

#[test]
fn an_old_revision_is_read_while_a_write_is_under_way() {
    let project = Project::new(&[("1_town.json", BARE_TOWN)]);
    let (server, runtime) = (project.serve(), tokio::runtime::Runtime::new().unwrap());
    for index in [5, 6] {
        put(&server, npc(index, 0), false).unwrap();
    }
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let save = server.call("SaveWorld", json!({"worldId": "w"})).unwrap()["data"].take();
    let mut writer = runtime.block_on(SqliteConnectOptions::new().filename(project.path("town.db")).connect()).unwrap();
    runtime.block_on(sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut writer)).unwrap();
    std::thread::scope(|scope| {
        let edit = scope.spawn(|| put(&server, npc(7, 0), false));
        std::thread::sleep(std::time::Duration::from_millis(200));
        // Had it waited for the write, that would have given up on the lock by now.
        let trial = json!({"worldId": "old", "data": save, "pinnedRevision": 2, "validateOnly": true});
        assert_eq!(server.call("LoadWorld", trial).unwrap()["world"]["npcCount"], 1);
        runtime.block_on(sqlx::raw_sql("COMMIT").execute(&mut writer)).unwrap();
        edit.join().unwrap().unwrap();
    });
}

#[test]
fn an_edit_stores_only_the_part_that_it_changed_and_old_revisions_stay_whole() {
    let project = large_town();
    let mut server = project.serve();
    let parts = || project.sql("SELECT '' FROM content_parts").len();
    let first = parts();
    assert!(first > 15);
    server.call("CreateWorld", json!({"worldId": "w", "pinnedRevision": 1})).unwrap();
    for home in 2..=30 {
        assert_eq!(number(&put(&server, npc(5, home), false).unwrap()["contentRevision"]), home as i64);
    }
    assert!(parts() <= first + 29);
    assert_eq!(server.terminate(), Some(0));

    project.sql("DELETE FROM content_images");
    let server = project.serve();
    eventually(|| parts() == first + 20);
    for revision in [1, 11, 30] {
        let home = format!("h{revision}");
        server.call("CreateWorld", json!({"worldId": home, "pinnedRevision": revision})).unwrap();
        let npc = server.call("GetNpc", json!({"worldId": home, "npcId": "n5"})).unwrap();
        assert_eq!(npc["npc"]["placement"]["locationId"], home);
    }
}

#[test]
fn an_edit_shares_parts_even_if_each_row_had_a_statement_of_its_own() {
    let sql: String =
        (0..3000).map(|index| format!("INSERT INTO npcs (id, name) VALUES ('n{index}', '{index:0100}');\n")).collect();
    let project = Project::new(&[("1_npcs.sql", &sql)]);
    let (server, parts) = (project.serve(), || project.sql("SELECT '' FROM content_parts").len());
    assert_eq!(parts(), 6);
    server.call("DeleteEntity", json!({"kind": "ENTITY_KIND_NPC", "id": "n5"})).unwrap();
    assert_eq!(parts(), 7);
}

#[test]
fn a_cell_nested_as_deeply_as_a_file_may_be_is_refused_in_words() {
    let meta = format!(r#"{{"deep":{}{}}}"#, "[".repeat(400), "]".repeat(400));
    let project = Project::new(&[("1_a.sql", &format!("INSERT INTO npcs (id, meta) VALUES ('a', '{meta}');"))]);
    project.migrate().expect(1, "1_a.sql:1");
}

#[test]
fn an_edit_of_something_else_keeps_the_warnings_of_an_item() {
    let seats = vec![json!({}); 65_536];
    let town = json!({"locations": [{"id": "hall"}], "items": [{"id": "pew", "location": "hall", "seats": seats}]});
    let project = Project::new(&[("1_town.json", &town.to_string())]);
    let mut server = project.serve();
    put(&server, json!({"id": "a"}), false).unwrap();
    assert_eq!(server.terminate(), Some(0));
    project.run("check town.db").expect(0, "only the first 65535");
}
