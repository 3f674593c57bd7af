//! The `vocabulary` section, and near-twin tags without one.

use serde_json::{Value, json};

use crate::support::*;

const HEADINGS: &str = "npc,start,end,activity,location,tag,animation\n";

fn sheet(rows: [(&str, &str); 2], town: Value) -> Project {
    let row = |(times, (tag, animation))| format!("ann,{times},work,a,{tag},{animation}\n");
    let rows: String = ["00:00,12:00", "12:00,24:00"].into_iter().zip(rows).map(row).collect();
    Project::new(&[("s.csv", &format!("{HEADINGS}{rows}")), ("t.json", &town.to_string())])
}

fn codes(project: &Project) -> Vec<String> {
    column(&project.issues("seeds").into(), "code")
}

#[test]
fn every_place_that_names_a_tag_is_held_to_the_vocabulary() {
    let mut town: Value = serde_json::from_str(EVERY_KEY).unwrap();
    town["vocabulary"] = json!({"animation_tags": [], "interaction_tags": []});
    fn count_tags(value: &Value, key: &str) -> usize {
        match value {
            Value::Object(keys) => keys.iter().map(|(key, value)| count_tags(value, key)).sum(),
            Value::Array(list) => list.iter().map(|value| count_tags(value, key)).sum(),
            _ => usize::from(
                key.contains("tag") || key.contains("animation") || ["staffed_by", "working_at"].contains(&key),
            ),
        }
    }
    let project = Project::new(&[("town.json", &town.to_string())]);
    let issues = project.issues("seeds");
    assert_eq!(column(&issues.clone().into(), "code"), vec!["unknown_reference"; count_tags(&town, "")]);
    for issue in issues {
        let tag = town.pointer(issue["pointer"].as_str().unwrap()).unwrap().as_str().unwrap();
        assert!(issue["message"].as_str().unwrap().ends_with(&format!("tag `{tag}` in the vocabulary")), "{issue}");
    }
}

#[test]
fn a_declared_list_takes_its_own_tags_their_families_and_the_built_in_ones() {
    let animations = json!({"vocabulary": {"animation_tags": ["Animation.Hammer", "Animation.Hamer"]}});
    assert_eq!(codes(&sheet([("Any", "Animation.Hammer"), ("Other", "Animation.Hamer")], animations.clone())), [""; 0]);
    assert_eq!(codes(&sheet([("Any", "Animation.Schedule.Eat"), ("Any", "")], animations.clone())), [""; 0]);
    let wrong = sheet([("Any", "Animation.Hammer"), ("Any", "Animation.Hammerr")], animations);
    wrong.run("check seeds").expect(1, "cell G3").expect(1, "did you mean `Animation.Hammer`?");

    let with_item = |tag: &str| json!({"vocabulary": {"interaction_tags": ["Anvil.Big"]}, "items": [{"id": "i", "location": "a", "tags": [tag]}]});
    assert_eq!(codes(&sheet([("Anvil", "x"), ("Anvil.Big", "x")], with_item("Anvil.Big"))), [""; 0]);
    assert_eq!(codes(&sheet([("Anvil", "x"), ("Anvil", "x")], with_item("Anvil"))), ["unknown_reference"]);
}

#[test]
fn without_a_vocabulary_near_twins_get_a_warning() {
    let animated = |one, other| sheet([("Anvil", one), ("Anvil", other)], json!({}));
    let run = animated("Animation.Hammer", "Animation.Hamer").run("check seeds").expect(0, "warning[similar_ids]");
    run.expect(0, "cell G3: animation tag `Animation.Hamer` is very like `Animation.Hammer`");
    assert_eq!(codes(&animated("Animation.Schedule.WorkLop", "")), ["similar_ids"]);
    assert_eq!(codes(&animated("Animation.Saw", "Animation.Sew")), [""; 0]);
    let swapped = animated("Animation.Hamer", "Animation.Hammer");
    let project = animated("Animation.Hammer", "Animation.Hamer");
    project.run("check seeds --write-baseline known.json").expect(0, "wrote 1 warning");
    project.write("seeds/s.csv", swapped.read("seeds/s.csv"));
    project.run("check seeds --baseline known.json --deny-warnings").expect(0, "no problems");

    let furniture =
        json!({"items": [{"id": "i", "location": "a", "tags": ["Tool.Saw", "Tool.Paw", "Seat.Bench", "Seat.Bunch"]}]});
    assert_eq!(codes(&sheet([("Tool.Saw", ""); 2], furniture)), [""; 0]);
    let items = ["Anvil", "Anvli"].map(|tag| json!({"id": tag, "location": "a", "tags": [tag]}));
    sheet([("Anvil", ""); 2], json!({"items": items})).run("check seeds").expect(0, "tag `Anvli` is very like `Anvil`");
}

#[test]
fn a_database_of_the_first_release_gains_a_vocabulary_by_sql_or_rpc_and_keeps_its_settings() {
    let project = Project::new(&[]);
    project.write("town.db", include_bytes!("../fixtures/stored/1/town.db"));
    let settings = || project.sql("SELECT seq || id || value FROM settings WHERE id <> 'vocabulary' ORDER BY seq");
    let before = settings();
    let server = Server::start(project.command(&["serve", "--db", "town.db"]));
    let put =
        |json: Value| server.call("PutEntity", json!({"kind": "ENTITY_KIND_VOCABULARY", "json": json.to_string()}));
    assert_eq!(refusal(put(json!({"interaction_tags": []}))).1, "CONTENT_INVALID");
    assert_eq!(put(json!({"meta": {"by": "the engine"}})).unwrap()["entity"]["id"], "vocabulary");
    assert!(!before.is_empty() && settings() == before);

    let sql = r#"INSERT INTO settings (id, value) VALUES ('vocabulary', '{"animation_tags": ["Wave"]}');"#;
    let server = Project::new(&[("1_tags.sql", sql)]);
    let server = server.serve();
    let status = |animation: &str| {
        let block = json!({"start": "00:00", "activity": "idle", "location": "a", "animation_tag": animation});
        server.resolve(json!({"scheduleJson": json!({"id": "s", "blocks": [block]}).to_string()}))["status"].clone()
    };
    assert_eq!(
        [status("Wave"), status("Wave "), status("Bow")],
        ["NAVIGATING", "INVALID", "INVALID"].map(|it| format!("ACTIVITY_STATUS_{it}"))
    );
}
