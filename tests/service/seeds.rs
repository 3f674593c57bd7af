//! Seed folders: order, history, and JSON laid over what came before.

use serde_json::{Value, json};

use crate::support::*;

fn places(issues: &[Value]) -> Vec<String> {
    let place = |it: &Value| {
        format!("{} {}:{}", it["code"].as_str().unwrap(), it["file"].as_str().unwrap().replace('\\', "/"), it["line"])
    };
    issues.iter().map(place).collect()
}

fn migrated(seeds: &[(&str, &str)]) -> Project {
    let project = Project::new(seeds);
    project.migrate().expect(0, "revision 1");
    project
}

#[test]
fn seeds_run_once_in_number_order_and_each_change_is_a_revision() {
    let project =
        Project::new(&[("10_mill.sql", MILL), ("9_smith.json", SMITH), ("README.md", "notes"), ("9_smith.json~", "")]);
    project.migrate().expect(0, "applied 9_smith.json\napplied 10_mill.sql\ntown.db is now at revision 1: 2 NPCs");
    assert_eq!(project.migrate().stdout, "town.db is up to date at revision 1: 2 NPCs, 2 schedules, 4 locations\n");
    project.seed("20260101120000_later.SQL", "UPDATE blocks SET start_time = '05:00' WHERE id = 'grind'");
    project.migrate().expect(0, "revision 2");
    assert_eq!(project.active("town.db", "oda", "05:30"), "grind");
    assert_eq!(project.sql("SELECT instr(document, '05:00') > 0 FROM content_revisions ORDER BY id"), ["0", "1"]);
}

#[test]
fn line_endings_and_a_bom_are_no_edit() {
    let project = migrated(&[("1_smith.json", SMITH), ("2_mill.sql", MILL)]);
    project.seed("1_smith.json", &format!("\u{feff}{SMITH}"));
    project.seed("2_mill.sql", &MILL.replace('\n', "\r\n"));
    project.migrate().expect(0, "up to date");
}

#[test]
fn a_folder_that_disagrees_with_the_database_is_refused_with_the_cure() {
    type Edit = fn(&Project);
    let edits: [(Edit, &str); 4] = [
        (|project| project.seed("5_mill.sql", &MILL.replace("06:00", "07:00")), "edited after it was applied"),
        (
            |project| std::fs::remove_file(project.path("seeds/5_mill.sql")).unwrap(),
            "`5_mill.sql`, which is not in this folder",
        ),
        (|project| project.seed("3_late.json", "{}"), "a number above 5"),
        (|project| project.seed("0005_twin.json", "{}"), "has the number 5"),
    ];
    for (index, (edit, words)) in edits.into_iter().enumerate() {
        let project = migrated(&[("1_smith.json", SMITH), ("5_mill.sql", MILL)]);
        let before = project.read("town.db");
        edit(&project);
        project.migrate().expect(1, words);
        assert_eq!(project.read("town.db"), before);
        assert_eq!(project.run("migrate --db town.db --seeds seeds --rebuild").code, i32::from(index == 3));
    }
}

#[test]
fn a_rebuild_gives_what_a_fresh_database_would() {
    let project = migrated(&[("1_smith.json", SMITH), ("2_mill.sql", MILL)]);
    project.seed("2_mill.sql", &MILL.replace("06:00", "07:00"));
    project.run("migrate --db town.db --seeds seeds --rebuild").expect(0, "revision 2");
    let fresh = migrated(&[("1_smith.json", SMITH), ("2_mill.sql", &MILL.replace("06:00", "07:00"))]);
    let newest = "SELECT document FROM content_revisions ORDER BY id DESC LIMIT 1";
    assert_eq!(project.sql(newest), fresh.sql(newest));
}

#[test]
fn a_misnamed_seed_is_never_skipped_in_silence() {
    for name in ["town.sql", "2-town.sql", "2_town.sql.txt", "2_town", "2024 days.csv", "99999999999999999999_town.sql"]
    {
        let project = Project::new(&[("1_smith.json", SMITH), (name, "{}")]);
        assert_eq!(places(&project.issues("seeds")), [format!("seed_name seeds/{name}:0")]);
    }
    Project::new(&[]).run("check seeds").expect(1, "no seeds");
}

#[test]
fn all_pending_seeds_stand_or_fall_together() {
    let project = migrated(&[("1_smith.json", SMITH)]);
    let before = project.read("town.db");
    project.seed("2_mill.sql", MILL);
    project.seed("3_bad.json", r#"{"npcs": [{"id": "bo", "schedule": "miler"}]}"#);
    project.migrate().expect(1, "did you mean `miller`?");
    assert_eq!(project.read("town.db"), before);
    project.run("migrate --db new.db --seeds seeds").expect(1, "1 error");
    project.write("town.db", "");
    project.migrate().expect(1, "1 error");
    assert_eq!(project.read("town.db"), b"");
    assert_eq!(project.path("").read_dir().unwrap().count(), 2, "no new database is left behind");
}

#[test]
fn only_the_end_result_must_be_whole() {
    migrated(&[
        ("1_people.json", r#"{"npcs": [{"id": "bo", "schedule": "smith", "home": "forge", "work": "forge"}]}"#),
        ("2_smith.json", SMITH),
    ]);
}

#[test]
fn json_replaces_entities_by_id_and_links_by_their_ends() {
    let patch = json!({
        "links": [{"from": "forge", "to": "cottage", "minutes": 3}],
        "schedules": [{"id": " smith ", "blocks": [{"start": "00:00", "activity": "idle", "location": "forge"}]}],
        "npcs": [{"id": "bo"}, {"id": "brann", "schedule": "smith"}],
    });
    let rename = "UPDATE blocks SET id = 'loaf' WHERE id = 'idle-0000'";
    let project = migrated(&[
        ("1_smith.json", SMITH),
        ("2_mill.sql", MILL),
        ("3_patch.json", &patch.to_string()),
        ("4_rename.sql", rename),
    ]);
    assert_eq!(project.sql("SELECT id FROM blocks ORDER BY id"), ["grind", "loaf"]);
    assert_eq!(
        project.sql("SELECT id || ' ' || ifnull(home_id, '-') FROM npcs ORDER BY seq"),
        ["brann -", "oda mill", "bo -"]
    );
    project.run("resolve town.db --npc brann --time 09:00 --location cottage").expect(0, "cottage > forge (3 min)");
}

#[test]
fn every_key_survives_the_tables() {
    /// The stored form writes defaults out, and whole numbers as floats.
    fn assert_within(authored: &Value, stored: &Value) {
        match authored {
            Value::Object(keys) => keys.iter().for_each(|(key, value)| assert_within(value, &stored[key])),
            Value::Array(list) => {
                list.iter().enumerate().for_each(|(index, value)| assert_within(value, &stored[index]))
            }
            Value::Number(number) => assert_eq!(number.as_f64(), stored.as_f64()),
            _ => assert_eq!(authored, stored),
        }
    }
    let project = migrated(&[("1_all.json", EVERY_KEY)]);
    let stored = serde_json::from_str(&project.sql("SELECT document FROM content_revisions")[0]).unwrap();
    assert_within(&serde_json::from_str(EVERY_KEY).unwrap(), &stored);
    project.run("check town.db").expect(0, "0 errors");
}

#[test]
fn a_json_seed_has_the_same_problems_as_the_file_alone() {
    for (right, wrong) in [
        (r#""end": "13:00""#, r#""end": "200:00""#),
        (r#""id": "lunch""#, r#""id": "work""#),
        (r#""id": "lunch""#, r#""id": "a/b", "id": "c/d""#),
        (r#""activity": "eat""#, r#""activity": "Eat""#),
        (r#""location": "@work""#, r#""locaton": "@work""#),
        (r#""interaction_tag": "Bed""#, r#""interaction_tag": 5"#),
        (r#""stay_in", "start": "18:00", "end": "22:00""#, r#""stay_in", "start": "18:00", "end": "x""#),
        (r#"{"max": 3}"#, r#"{"mx": 3}"#),
        (r#""id": "winter""#, r#""id": "spring""#),
        (r#""days": 28"#, r#""days": 0"#),
        (r#", {"from": "forge", "to": "tavern"}"#, ""),
        (r#""format": 1"#, r#""chains": [{"id": "c", "actions": [{"action": "sek", "speed": 1}, 5]}]"#),
        (r#""home": "cottage""#, r#""home": null"#),
    ] {
        let project = Project::new(&[("1_smith.json", &SMITH.replacen(right, wrong, 1))]);
        let alone = project.issues(&std::path::Path::new("seeds").join("1_smith.json").display().to_string());
        assert!(!alone.is_empty(), "{wrong}");
        assert_eq!(project.issues("seeds"), alone, "{wrong}");
    }
}

#[test]
fn a_problem_is_traced_to_the_seed_that_last_wrote_its_row_even_one_applied_long_ago() {
    let project = migrated(&[("1_smith.json", SMITH), ("2_mill.sql", MILL)]);
    project.seed(
        "3_burn.sql",
        "DELETE FROM locations WHERE id = 'forge';\n\nUPDATE items SET x = 1, y = 1 WHERE id = 'anvil';",
    );
    let run = project.migrate().expect(1, "5 errors, 1 warning").expect(1, "look for the cause in the new seeds");
    let expected =
        ["1_smith.json:17", "1_smith.json:17", "1_smith.json:35", "2_mill.sql:2", "2_mill.sql:3", "3_burn.sql:3"];
    let found: Vec<&str> = run
        .stderr
        .lines()
        .filter_map(|line| line.trim().strip_prefix("--> seeds")?[1..].rsplit_once(':'))
        .map(|it| it.0)
        .collect();
    assert_eq!(found, expected);
}
