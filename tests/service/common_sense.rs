//! Editions and the keys for work that is broken off, in sheets, SQL, saves and the commands.

use serde_json::{Value, json};

use crate::support::*;

/// Pell is too far from work for his hunger, and his work is too long for his block.
fn quarry(edition: u32) -> Value {
    let meal = json!({"activity": "eat", "interaction_tag": "Seat", "restore_per_hour": 200});
    let cut = json!({"action": "idle", "endpoint": {"duration_seconds": 86_400}, "output": {"name": "statue"}});
    json!({
        "edition": edition,
        "locations": [{"id": "home"}, {"id": "quarry"}, {"id": "inn", "hours": [{"start": "06:00", "end": "12:00"}]}],
        "links": [{"from": "home", "to": "quarry", "minutes": 90}, {"from": "home", "to": "inn", "minutes": 5}],
        "needs": [{"id": "hunger", "drain_per_hour": 10, "met_by": [meal]}],
        "chains": [{"id": "cut", "actions": [cut]}],
        "schedules": [{"id": "s", "blocks": [
            {"id": "rest", "start": "00:00", "end": "24:00", "activity": "idle", "location": "home"},
            {"id": "dig", "start": "08:00", "end": "16:00", "activity": "idle", "location": "quarry", "chain": "cut"},
            {"id": "out", "start": "19:00", "end": "21:00", "activity": "idle", "location_choices": ["inn", "home"]},
        ]}],
        "npcs": [{"id": "pell", "schedule": "s", "home": "home"}],
    })
}

fn simulate(town: &Value, flags: &str) -> Run {
    Project::new(&[("town.json", &town.to_string())]).run(&format!("simulate seeds --quiet {flags}"))
}

#[test]
fn the_summary_points_at_journeys_turned_back_and_work_thrown_away() {
    let run = simulate(&quarry(1), "--deny-failures").expect(0, "1 journey turned back\n");
    let run = run.expect(0, "  s/dig, for need hunger (1 time, 1 h in all; worst pell, on day 0 at 09:00)\n");
    run.expect(
        0,
        "1 piece of work thrown away\n  statue, in cut (1 time, 4 h in all; worst pell, on day 0 at 16:00)\n",
    );

    let mut mended = quarry(2);
    mended["chains"][0]["actions"][0]["endpoint"]["keeps_progress"] = true.into();
    simulate(&mended, "--days 1").expect(0, "0 journeys turned back\n0 pieces of work thrown away\n");
}

#[test]
fn the_summary_points_at_the_npc_whose_need_was_longest_at_zero() {
    let mut town = quarry(2);
    let shift = |id, end| json!({"id": id, "blocks": [{"start": "00:00", "end": end, "activity": "idle", "location": "home", "yields_to_needs": "never"}]});
    town["schedules"] = json!([shift("short", "12:00"), shift("long", "24:00")]);
    town["npcs"] =
        json!([{"id": "ada", "schedule": "short", "home": "home"}, {"id": "bo", "schedule": "long", "home": "home"}]);
    let last_line = simulate(&town, "--format jsonl").json();
    let row = json!({
        "kind": "need_at_zero", "detail": "hunger", "count": 2, "total_seconds": 16 * HOUR - 1, "worst_npc_id": "bo", "worst_time": 10 * HOUR,
    });
    assert_eq!(last_line["oddities"], json!([row]));
}

#[test]
fn the_summary_points_at_going_to_and_fro_but_not_at_errands_or_real_stays() {
    let mut town = quarry(1);
    // A meal does not last the way to work.
    town["needs"][0]["satisfied"] = 20.into();
    town["needs"][0]["threshold"] = 15.into();
    simulate(&town, "--days 1").expect(0, "1 bout of going to and fro\n  need hunger and s/dig (1 time");

    let errand = |there| json!({"action": "location_entrance", "location": there});
    town["chains"][0]["actions"] = json!([errand("home"), errand("quarry")]);
    town["needs"][0] = quarry(1)["needs"][0].take();
    town["needs"][0]["drain_per_hour"] = 0.into();
    simulate(&town, "--days 3").expect(0, "0 bouts of going to and fro\n");
}

#[test]
fn diff_shows_what_a_new_edition_does_to_the_schedules() {
    let project = Project::new(&[]);
    project.write("old.json", quarry(1).to_string());
    project.write("new.json", quarry(2).to_string());
    let diff = project.run("diff old.json new.json --format json").expect(0, "").json();
    let changes = diff["changed"][0]["changes"].as_array().unwrap();
    let closed = changes.iter().find(|it| it["old"]["hindrance"] == "closed").unwrap();
    assert_eq!([&closed["old"]["locations"], &closed["new"]["locations"]], [&json!(["inn"]), &json!(["home"])]);
    assert_eq!(
        (&diff["unfollowed"], &diff["gone_warnings"][0]["code"]),
        (&json!(["edition"]), &json!("closed_destination"))
    );

    let mut edited = quarry(2);
    edited["schedules"][0]["blocks"][1]["once"] = true.into();
    edited["schedules"][0]["blocks"][2]["choose"] = "nearest".into();
    project.write("old.json", edited.to_string());
    project.run("diff new.json old.json").expect(0, "once").expect(0, "nearest");
}

#[test]
fn sheets_and_sql_give_the_same_keys() {
    let sheets = Project::new(&[
        ("settings.csv", "setting,value\nEdition,2\n"),
        (
            "day.csv",
            "npc,start,end,activity,location_choices,Choose,chain,Once\nuna,00:00,24:00,idle,a|b,Nearest,fell,yes\n",
        ),
        ("chains.csv", "chain,Finally,action,seconds,Keeps progress\nfell,tidy,idle,60,yes\ntidy,,drop_off,,\n"),
        ("items.csv", "id,location,Owners\nbed,a,una\n"),
        (
            "needs.csv",
            "need,drain_per_hour,activity,location_choices,choose,restore_per_hour\nfun,1,idle,a|b,nearest,50\n",
        ),
    ]);
    let sql = r#"
        INSERT INTO settings (id, value) VALUES ('edition', 2);
        INSERT INTO chains (id, finally_id, actions) VALUES
            ('fell', 'tidy', '[{"action": "idle", "endpoint": {"duration_seconds": 60, "keeps_progress": true}}]'),
            ('tidy', NULL, '[{"action": "drop_off"}]');
        INSERT INTO schedules (id) VALUES ('una');
        INSERT INTO blocks (schedule_id, start_time, end_time, activity, location_choices, choose, chain_id, once)
            VALUES ('una', '00:00', '24:00', 'idle', '["a", "b"]', 'nearest', 'fell', 1);
        INSERT INTO npcs (id, schedule_id) VALUES ('una', 'una');
        INSERT INTO items (id, location_id, owner) VALUES ('bed', 'a', '{"npcs": ["una"]}');
        INSERT INTO needs (id, drain_per_hour, met_by) VALUES
            ('fun', 1, '[{"activity": "idle", "location_choices": ["a", "b"], "choose": "nearest", "restore_per_hour": 50}]');
    "#;
    let [of_sheets, of_sql] =
        [sheets, Project::new(&[("0001_town.sql", sql)])].map(|it| it.run("export seeds").expect(0, "").json());
    for key in ["edition", "chains", "schedules", "items", "needs"] {
        assert_eq!(of_sheets[key], of_sql[key], "{key}");
    }
    assert_eq!((&of_sql["edition"], &of_sql["schedules"][0]["blocks"][0]["once"]), (&json!(2), &json!(true)));
}

#[test]
fn an_insert_that_names_no_columns_still_means_those_of_the_first_release() {
    let nulls = |count| vec!["NULL"; count].join(", ");
    let sql = format!(
        "INSERT INTO schedules (id) VALUES ('s'); INSERT INTO blocks VALUES ('s', 'b', '00:00', '24:00', 'idle', 'a', {});",
        nulls(16)
    );
    assert_eq!(
        Project::new(&[("0001_town.sql", &sql)]).run("export seeds").expect(0, "").json()["schedules"][0]["blocks"][0]
            ["id"],
        "b"
    );
}

#[test]
fn a_later_edition_is_refused_with_a_word_to_upgrade_wherever_it_is_written() {
    for (file, text) in [
        ("town.json", r#"{"edition": 3}"#),
        ("settings.csv", "setting,value\nedition,3\n"),
        ("0001_edition.sql", "INSERT INTO settings (id, value) VALUES ('edition', 3);"),
    ] {
        Project::new(&[(file, text)]).run("check seeds").expect(1, "upgrade townclock").expect(1, file);
    }
}
