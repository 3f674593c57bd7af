//! What SQL may do, and what it is told when it may not.

use crate::support::*;

fn after_the_smith(sql: &str) -> Project {
    Project::new(&[("1_smith.json", SMITH), ("2_change.sql", sql)])
}

#[test]
fn sql_that_reaches_past_the_content_tables_changes_nothing() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    project.migrate().expect(0, "revision 1");
    let before = project.read("town.db");
    for (sql, words) in [
        ("DROP TABLE blocks", "DROP is not allowed"),
        ("/* hidden */ drop table blocks", "DROP is not allowed"),
        ("CREATE TRIGGER t AFTER INSERT ON npcs BEGIN DELETE FROM blocks; END", "CREATE is not allowed"),
        ("ALTER TABLE npcs ADD age", "ALTER is not allowed"),
        ("ATTACH 'other.db' AS other", "ATTACH is not allowed"),
        ("PRAGMA writable_schema = ON", "PRAGMA is not allowed"),
        ("COMMIT", "COMMIT is not allowed"),
        ("VACUUM INTO 'other.db'", "VACUUM is not allowed"),
        ("DELETE FROM applied_seeds", "`applied_seeds` is not a content table"),
        ("WITH x AS (SELECT 1) DELETE FROM content_revisions", "not a content table"),
        ("UPDATE npcs SET name = (SELECT max(name) FROM applied_seeds)", "not a content table"),
        ("UPDATE npcs SET speed = (SELECT count(*) FROM content_revisions)", "not a content table"),
        ("UPDATE npcs SET name = (SELECT name FROM pragma_table_list)", "error[contract]"),
        ("UPDATE npcs SET speed = abs(random() % 3) + 1", "`random` is not allowed"),
        ("UPDATE npcs SET name = datetime('now')", "`datetime` is not allowed"),
        ("UPDATE npcs SET name = strftime('%H:%M', 'now')", "is not allowed"),
        ("UPDATE npcs SET name = strftime( '%H:%M' )", "is not allowed"),
        ("UPDATE npcs SET name = strftime(('%s'))", "is not allowed"),
        ("UPDATE npcs SET name = STRFTIME('%s', 'n' || 'OW')", "`strftime('now')` is not allowed"),
        ("UPDATE npcs SET name = strftime('%s', x'6e6f77')", "is not allowed"),
        ("UPDATE npcs SET name = strftime('%s', lower('SubSec'))", "is not allowed"),
        ("UPDATE npcs SET name = strftime('%H', '12:00', 'local' || 'time')", "`strftime('localtime')` is not allowed"),
        (r#"DELETE FROM blocks WHERE "activty" <> 'work'"#, "did you mean `activity`?"),
        ("INSERT OR ROLLBACK INTO npcs (id) VALUES ('brann')", "repeats an id"),
    ] {
        project.seed(
            "2_change.sql",
            &format!("INSERT INTO npcs (id) VALUES ('before');\n{sql};\nINSERT INTO npcs (id) VALUES ('after');"),
        );
        project.migrate().expect(1, words).expect(1, "2_change.sql:2:");
        assert_eq!(project.read("town.db"), before, "{sql}");
        assert!(!project.path("other.db").exists());
    }
}

#[test]
fn a_mistake_names_its_statement_row_and_column() {
    let block = |columns: &str, values: &str| {
        format!("INSERT INTO blocks (id, activity, location_id, {columns})\nVALUES ('nap', 'idle', 'forge', {values})")
    };
    for (sql, code, words) in [
        ("INSERT INTO npc (id) VALUES ('a')".to_owned(), "contract", "did you mean `npcs`?"),
        ("INSERT INTO npcs (id, home) VALUES ('a', 'forge')".to_owned(), "contract", "did you mean `home_id`?"),
        ("UPDATE npcs SET home_id = forge".to_owned(), "contract", "single quotes"),
        ("UPDATE npcs SET name = ‘Bo’".to_owned(), "contract", "curly"),
        ("UPDATE npcs SET name = 'Bo' WHERE id = 'bran'".to_owned(), "no_effect", "matches no row"),
        ("UPDATE blocks SET location_id = @home".to_owned(), "syntax", "`@home` is not in quotes"),
        ("INSERT INTO npcs (id) VALEUS ('a')".to_owned(), "syntax", "VALEUS"),
        ("UPDATE npcs SET name = 'O'Dell'".to_owned(), "syntax", "written twice"),
        ("/* left open\nDELETE FROM npcs".to_owned(), "syntax", "`*/`"),
        ("INSERT INTO npcs (id) VALUES ('a'), ('brann')".to_owned(), "duplicate_id", "row 2 of this statement"),
        ("INSERT INTO npcs (id) VALUES (' brann')".to_owned(), "duplicate_id", "two NPCs called `brann`"),
        ("INSERT INTO links (from_id, to_id) VALUES ('forge', 'cottage')".to_owned(), "duplicate_id", "two links"),
        ("UPDATE items SET tags = 'Bed' WHERE id = 'cot'".to_owned(), "syntax", "row `cot`, column `tags`"),
        ("UPDATE npcs SET name = x'ff'".to_owned(), "contract", "column `name`"),
        ("UPDATE npcs SET speed = 1e999".to_owned(), "contract", "column `speed`"),
        ("UPDATE locations SET y = NULL WHERE id = 'forge'".to_owned(), "contract", "entry 2 of `position`"),
        ("INSERT INTO settings (id, value) VALUES ('units_per_metre', '-1')".to_owned(), "contract", "more than 0"),
        (block("schedule_id, start_time", "'smith', '200:00'"), "contract", "row `smith`, `nap`, column `start_time`"),
        (block("schedule_id, start_time", "'smyth', '10:00'"), "unknown_reference", "did you mean `smith`?"),
        (block("schedule_id, start_time, arrive_by", "'smith', '10:00', 2"), "contract", "true or false"),
        (
            block("schedule_id, start_time, conditions", r#"'smith', '10:00', '{"days": ["mno"]}'"#),
            "unknown_reference",
            "`mon`",
        ),
    ] {
        let issues = after_the_smith(&format!("-- a note; and more\n\n{sql};")).issues("seeds");
        assert_eq!(column(&issues.clone().into(), "code"), [code], "{sql}: {issues:#?}");
        assert!(issues[0]["line"] == 3 && issues[0].to_string().contains(words), "{sql}: {}", issues[0]);
    }
}

#[test]
fn every_faulty_statement_is_reported() {
    let issues = after_the_smith("DROP TABLE a;\nSELEC 1;\nUPDATE blocks SET end_time = '99:00' WHERE id = 'lunch';")
        .issues("seeds");
    assert_eq!(issues.iter().map(|issue| issue["line"].as_i64().unwrap()).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn sql_forgives_the_case_of_fixed_words_and_keeps_the_designers_own() {
    let project = after_the_smith(
        r#"INSERT INTO facts (id, default_value) VALUES ('mood', 'Calm'), ('met', 'FALSE');
        INSERT INTO chains (id, actions) VALUES ('c', '[{"action": "IDLE", "look": "At_Target", "endpoint": {"action": "Doze"}}]');
        insert into Blocks (schedule_id, id, start_time, end_time, activity, location_id, arrive_by, chain_id, conditions, meta)
        values ('smith', 'nap', '10:00', '11:00', 'Idle', 'forge', 'True', 'c',
                '{"days": ["Mon"], "seasons": ["SPRING"], "facts": {"mood": "Calm", "met": false}}', '{"look": "Up"}');"#,
    );
    let answer =
        project.run("resolve seeds --npc brann --time 10:00 --location forge --format json").expect(0, "nap").json();
    assert_eq!(
        [&answer["block"]["meta"]["look"], &answer["steps"][0]["actions"][0]["endpoint"]["action"]],
        ["Up", "Doze"]
    );
}

#[test]
fn of_two_equal_blocks_the_one_inserted_first_wins() {
    let project = after_the_smith(
        "INSERT INTO blocks (schedule_id, id, start_time, end_time, activity, location_id)
         VALUES ('smith', 'z', '10:00', '11:00', 'idle', 'forge'), ('smith', 'a', '10:00', '11:00', 'idle', 'forge');",
    );
    assert_eq!(project.active("seeds", "brann", "10:30"), "z");
}

#[test]
fn blocks_follow_their_schedule_and_sql_can_generate_rows() {
    let project = after_the_smith(&format!(
        r#"{MILL}
        UPDATE schedules SET id = 'blacksmith' WHERE id = 'smith';
        UPDATE npcs SET schedule_id = 'blacksmith';
        DELETE FROM schedules WHERE id = 'miller';
        INSERT OR REPLACE INTO schedules (id, meta) VALUES ('blacksmith', json_object('k', 'v'));
        INSERT INTO npcs (id) SELECT value FROM json_each('["a;", "b"]');
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6000)
        INSERT INTO npcs (id, speed) SELECT 'villager-' || i, (SELECT count(*) FROM n) FROM n;"#
    ));
    project.migrate().expect(0, "6004 NPCs, 1 schedule,");
    assert_eq!(project.active("town.db", "oda", "12:30"), "lunch");
}

#[test]
fn a_failed_statement_hides_only_the_references_to_what_it_would_declare() {
    let sql = "INSERT INTO locations (id) VALUES ('mill'), ('forge');\nINSERT INTO npcs (id, home_id, work_id) VALUES ('bo', 'cotage', 'mill');";
    let issues = after_the_smith(sql).issues("seeds");
    assert_eq!(column(&issues.into(), "hint")[1..], ["did you mean `cottage`?"]);
}

#[test]
fn a_block_can_be_named_by_its_default_id_and_shifted() {
    let project = after_the_smith(
        "INSERT INTO blocks (schedule_id, start_time, end_time, activity, location_id, interaction_tag)
         VALUES ('smith', '9:00', '10:00', 'Visit', 'forge', 'Workstation');
         UPDATE blocks SET end_time = strftime('%H:%M', end_time, '+30 minutes') WHERE id = 'social-0900' OR id = 'now';
         -- allow: no_effect
         UPDATE blocks SET priority = 1 WHERE id = 'gone';",
    );
    project.run("check seeds --deny-warnings").expect(0, "no problems");
    assert_eq!(project.active("seeds", "brann", "10:15"), "social-0900");
}

#[test]
fn a_json_schedule_replaces_blocks_that_came_before_it_and_any_spelling_of_its_id() {
    let early = "INSERT INTO blocks (schedule_id, start_time, end_time, activity, location_id) VALUES ('smith', '09:00', '09:30', 'idle', 'forge');
                 INSERT INTO npcs (id) VALUES (' brann');";
    assert_eq!(
        Project::new(&[("1_early.sql", early), ("2_smith.json", SMITH)]).active("seeds", "brann", "09:10"),
        "work"
    );
}
