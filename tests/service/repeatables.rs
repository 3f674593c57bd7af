//! Repeatable files, `migrate new`, `migrate status` and `serve --watch`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::support::*;

fn sheet(owner: &str, location: &str, days: &str) -> String {
    format!("npc,start,end,activity,location,days\n{owner},00:00,24:00,idle,{location},{days}\n")
}

#[test]
fn an_id_in_two_places_is_a_duplicate_and_sql_does_not_see_a_repeatable_file() {
    let project = Project::new(&[("1_smith.json", SMITH), ("more.json", r#"{"locations": [{"id": "forge"}]}"#)]);
    project.run("check seeds").expect(1, "duplicate_id").expect(1, "more.json:1:23").expect(1, "in a numbered seed");
    Project::new(&[("a.csv", &sheet("bo", "x", "")), ("b.csv", &sheet("bo", "x", ""))])
        .run("check seeds")
        .expect(1, "the other is in `a.csv`")
        .expect(1, "1 error");
    Project::new(&[("1_smith.json", SMITH), ("a.json", r#"{"calendar": {}}"#)])
        .run("check seeds")
        .expect(1, "`calendar` is given twice");
    let project =
        Project::new(&[("a.csv", &sheet("bo", "x", "")), ("1_try.sql", "UPDATE npcs SET speed = 9 WHERE id = 'bo'")]);
    project.run("check seeds").expect(0, "matches no row");
}

#[test]
fn status_tells_each_files_state_and_a_new_seed_waits_for_its_first_edit() {
    let project = Project::new(&[("1_smith.json", SMITH), ("a.csv", &sheet("bo", "forge", "")), ("b.json", "{}")]);
    let status = || project.run("migrate status --db town.db");
    assert_eq!(status().stdout, "pending   1_smith.json\nnew       a.csv\nnew       b.json\n");
    assert!(!project.path("town.db").exists());
    let created = project.run_with(&["migrate", "new", "harvest fair"]).expect(0, "_harvest_fair.sql").stdout;
    let name = created.trim().strip_prefix("created seeds/").unwrap();
    assert_eq!(name.find('_'), Some(14));
    project.migrate().expect(0, "applied a.csv");

    project.seed(name, "UPDATE npcs SET speed = 2;");
    project.seed("a.csv", &sheet("bo", "tavern", ""));
    std::fs::remove_file(project.path("seeds/b.json")).unwrap();
    assert_eq!(
        status().expect(0, "").stdout,
        format!("applied   1_smith.json\npending   {name}\nchanged   a.csv\nremoved   b.json\n")
    );
    project.migrate().expect(0, "revision 2");
    project.seed("1_smith.json", &format!("{SMITH} "));
    project.seed("2_late.sql", "SELECT 1");
    status().expect(1, "edited    1_smith.json\ntoo late  2_late.sql").expect(1, "current   a.csv");
}

#[test]
fn a_saved_edit_reaches_a_running_world_and_a_broken_one_does_not() {
    for database in ["town.db", ":memory:"] {
        let project = Project::new(&[("days.csv", &sheet("bo", "mill", ""))]);
        let mut command = project.command(&["serve", "--seeds", "seeds", "--watch", "--db", database, "--log", "info"]);
        command.stderr(std::fs::File::create(project.path("log")).unwrap());
        let server = Server::start(command);
        server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
        let location = || {
            server.call("Advance", json!({"worldId": "w"})).unwrap();
            server.call("GetNpc", json!({"worldId": "w", "npcId": "bo"})).unwrap()["npc"]["doing"]["locationId"].clone()
        };
        project.seed("days.csv", &sheet("bo", "inn", ""));
        eventually(|| location() == "inn");
        project.seed("days.csv", &sheet("bo", "barn", "mno"));
        eventually(|| String::from_utf8_lossy(&project.read("log")).contains("still serving revision 2"));
        assert!(String::from_utf8_lossy(&project.read("log")).contains("days.csv:2:"));
        assert_eq!(location(), "inn");
        project.seed("days.csv", &sheet("bo", "barn", "mon"));
        eventually(|| location() == "barn");
    }
    Project::new(&[]).run("serve --demo --watch --listen 127.0.0.1:0").expect(2, "give --seeds");
}

#[test]
fn a_server_whose_watched_seeds_are_broken_shows_why_and_starts_once_they_are_mended() {
    let faults = [("days.csv", sheet("bo", "mill", "mno")), ("1.txt", String::new())];
    for ((name, text), database) in faults.iter().flat_map(|fault| [(fault, "town.db"), (fault, ":memory:")]) {
        let project = Project::new(&[(name, text)]);
        let serve = || Server::start(project.command(&["serve", "--seeds", "seeds", "--watch", "--db", database]));
        let has_the_problem = |server: &Server| server.post("/console/api/status", json!({})).text().contains(name);
        let server = serve();
        assert!(has_the_problem(&server));
        assert_eq!(["/", "/livez", "/readyz"].map(|path| server.get(path).status), [200, 200, 503]);
        assert_eq!(refusal(server.call("CreateWorld", json!({"worldId": "w"}))).1, "CONTENT_MISSING");

        std::fs::remove_file(project.path(&format!("seeds/{name}"))).unwrap();
        project.seed("days.csv", &sheet("bo", "inn", ""));
        eventually(|| server.get("/readyz").status == 200);
        assert_eq!(server.call("CreateWorld", json!({"worldId": "w"})).unwrap()["world"]["contentRevision"], "1");

        drop(server);
        project.seed(name, text);
        let server = serve();
        assert!(has_the_problem(&server));
        assert_eq!(server.call("GetWorld", json!({"worldId": "w"})).is_ok(), database == "town.db");
    }
}

#[test]
fn what_engines_put_beside_seeds_is_ignored() {
    let project = Project::new(&[("0001_smith.json", SMITH)]);
    for name in [
        "0001_smith.json.meta",
        "0001_smith.json.uid",
        "0002_a.csv.import",
        "0002_a.start.translation",
        "0002_a.uasset",
    ] {
        project.seed(name, "\0");
    }
    project.run("check seeds --deny-warnings").expect(0, "no problems");
}

/// One thing that a designer does to the folder. `a` and `b` choose among few names, so that files often collide.
fn act(project: &Project, number: usize, (kind, a, b): (u8, usize, usize)) {
    let (npc, place) = (["ann", "ben", "cy"][a], ["mill", "inn", "barn"][b]);
    let calendar =
        json!({"weekdays": (["mon", "tue", "wed", "thu"].iter().cycle().skip(b).take(4).collect::<Vec<_>>())});
    match kind {
        0 => project.seed(&format!("{number}_s.csv"), &sheet(npc, place, "Mon-Wed")),
        1 => project.seed(&format!("{number}_j.json"), &json!({"npcs": [{"id": npc, "home": place}]}).to_string()),
        2 => project.seed(
            &format!("{number}_u.sql"),
            &format!("UPDATE blocks SET location_id = '{place}' WHERE schedule_id = '{npc}'"),
        ),
        3 => project.seed(
            &format!("{number}_d.sql"),
            &format!("DELETE FROM npcs WHERE id = '{npc}'; DELETE FROM schedules WHERE id = '{npc}'"),
        ),
        4 => project.seed(&format!("sheet{}.csv", b % 2), &sheet(npc, place, "tuesday")),
        5 => {
            project.seed("town.json", &json!({"calendar": calendar, "npcs": [{"id": npc, "work": place}]}).to_string())
        }
        6 => _ = std::fs::remove_file(project.path(["seeds/sheet0.csv", "seeds/sheet1.csv", "seeds/town.json"][a])),
        _ => _ = project.run("migrate --db town.db --rebuild"),
    }
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(16, |more| more.parse().unwrap()),
        rng_seed: RngSeed::Fixed(2001), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn any_order_of_edits_and_migrations_gives_what_a_fresh_database_would(
        steps in proptest::collection::vec(((0..8_u8, 0..3_usize, 0..3_usize), any::<bool>()), 4..12),
    ) {
        let project = Project::new(&[("0_start.json", "{}")]);
        for (index, (step, migrates)) in steps.iter().enumerate() {
            act(&project, index + 1, *step);
            if *migrates || index + 1 == steps.len() {
                let (migrated, fresh) = (project.migrate(), project.run("export seeds"));
                prop_assert_eq!(migrated.code, fresh.code, "{}{}", migrated.stderr, fresh.stderr);
                if fresh.code == 0 {
                    prop_assert_eq!(project.run("export town.db").stdout, fresh.stdout);
                }
            }
        }
    }
}
