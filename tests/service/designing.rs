//! `init`, `timeline`, and the example town.

use serde_json::json;

use crate::support::*;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/salt_quay");

#[test]
fn a_new_project_passes_its_own_workflow_and_nothing_is_written_over() {
    let project = Project::new(&[]);
    project.run("init .").expect(0, "created");
    let workflow = String::from_utf8(project.read(".github/workflows/townclock.yml")).unwrap();
    let commands: Vec<&str> =
        workflow.lines().filter_map(|line| line.split_once("run: townclock ")).map(|it| it.1).collect();
    assert!(commands.len() == 2);
    commands.iter().for_each(|command| _ = project.run(command).expect(0, ""));
    for (file, folder) in [("town.json", "seeds"), ("a_day.json", "scenarios")] {
        let text = String::from_utf8(project.read(&format!("{folder}/{file}"))).unwrap();
        let schema = text.split_once(r#""$schema": ""#).unwrap().1.split('"').next().unwrap();
        assert!(project.path(folder).join(schema).is_file());
    }
    project.seed("town.json", "mine");
    project.run("init .").expect(2, "is there already");
    assert_eq!(project.read("seeds/town.json"), b"mine");
}

#[test]
fn a_timeline_follows_the_date_and_facts_and_is_coloured_only_for_a_terminal() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let week = project
        .run("timeline seeds --npc brann --week --fact weather=rain")
        .expect(0, "WWWW------------zzzzzz  day 6 (sun");
    assert!(week.stdout.lines().count() == 9 && !week.stdout.contains('\u{1b}'));
    let run = project.run("timeline seeds --npc brann --day sun --fact weather=rain --why 19:00");
    run.expect(0, "evening  lost: `stay_in` has a higher priority").expect(0, "19:00 on day 6");
    project
        .run("timeline seeds --location tavern --day 3 --why 09:00")
        .expect(0, "EE")
        .expect(0, "away  brann has work at forge");
    project.run("timeline seeds --location tavren").expect(2, "did you mean `tavern`?");
    let mut coloured = project.command(&["timeline", "seeds", "--npc", "brann"]);
    assert!(coloured.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap().stdout.contains(&0x1b));
}

#[test]
fn why_draws_the_day_that_it_explains() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    for subject in [["--location", "tavern"], ["--npc", "brann"]] {
        let run = project.run_with(&["timeline", "seeds", subject[0], subject[1], "--why", "fri 20:00"]);
        assert!(run.stdout.matches("day 4 (fri").count() >= 2 && !run.stdout.contains("(mon"), "{}", run.stdout);
    }
    project.run_with(&["timeline", "seeds", "--npc", "brann", "--week", "--why", "fri 20:00"]).expect(0, "day 0 (mon");
}

#[test]
fn a_timeline_as_data_has_everyone_and_keeps_names_as_text() {
    let blocks = json!([{"id": "=1+1", "start": "08:00", "end": "20:00", "activity": "idle", "location": "a|b, c"}]);
    let town = json!({
        "links": [{"from": "hut", "to": "a|b, c", "minutes": 5}],
        "schedules": [{"id": "s", "blocks": [blocks[0], {"id": "n", "start": "21:00", "end": "08:00", "activity": "idle", "location": "hut"}]}],
        "npcs": [{"id": "v", "count": 1500, "schedule": "s"}],
    });
    let project = Project::new(&[("town.json", &town.to_string())]);
    let sheet = project.run("timeline seeds --format csv").expect(0, "").stdout;
    let first = [
        "\u{feff}npc,day,weekday,start,end,block,activity,location,from,arrives",
        "v-1,0,mon,00:00,08:00,n,idle,hut,,",
        "v-1,0,mon,08:00,20:00,'=1+1,idle,\"a|b, c\",hut,08:05",
        "v-1,0,mon,20:00,21:00,,,,,",
        "v-1,0,mon,21:00,24:00,n,idle,hut,\"a|b, c\",21:05",
    ];
    assert_eq!((sheet.lines().take(5).collect::<Vec<_>>(), sheet.lines().count()), (first.into(), 1 + 1500 * 4));
    let table =
        project.run("timeline seeds --format markdown --npc v-7 --npc v-2 --days 2").expect(0, r"| a\|b, c | hut |");
    assert_eq!(table.stdout.lines().count(), 2 + 2 * 2 * 4);

    let at_the_hut = project.run("timeline seeds --format json --location hut").json();
    assert_eq!(at_the_hut["npcs"].as_array().unwrap().len(), 1500);
    assert_eq!(column(&at_the_hut["npcs"][0]["stints"], "endTime"), ["28800", "86400"]);
    assert_eq!(breaches("rpc/Stint", &at_the_hut["npcs"][0]["stints"][1]), [""; 0]);
    project.run("timeline seeds").expect(0, "v-60\nand 1440 more");
    assert_eq!(project.run("timeline seeds --format json --fact a=b").expect(2, "no fact `a`").stdout, "");
}

#[test]
fn the_example_is_sound_and_its_two_branches_merge() {
    let project = Project::new(&[]);
    project.run_with(&["check", "--deny-warnings", &format!("{EXAMPLE}/seeds")]).expect(0, "no problems in 209 NPCs");
    project
        .run_with(&["test", &format!("{EXAMPLE}/seeds"), &format!("{EXAMPLE}/scenarios")])
        .expect(0, "5 passed, 0 failed");

    let files = std::fs::read_dir(format!("{EXAMPLE}/seeds")).unwrap().map(|entry| entry.unwrap().path());
    let (of_the_other_branch, ours): (Vec<_>, Vec<_>) =
        files.partition(|path| path.to_string_lossy().contains("market_stalls"));
    let copy = |path: &std::path::PathBuf| {
        _ = std::fs::copy(path, project.path("seeds").join(path.file_name().unwrap())).unwrap()
    };
    ours.iter().for_each(copy);
    project.migrate().expect(0, "revision 1");
    of_the_other_branch.iter().for_each(copy);
    project.migrate().expect(1, "--rebuild");
    project.run("migrate --db town.db --rebuild").expect(0, "revision 2");
    assert_eq!(project.run("export town.db").stdout, project.run_with(&["export", &format!("{EXAMPLE}/seeds")]).stdout);
}
