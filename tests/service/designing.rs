//! `init`, `timeline`, and the example town.

use crate::support::*;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/salt_quay");

#[test]
fn a_new_project_passes_its_own_workflow_and_nothing_is_written_over() {
    let project = Project::new(&[]);
    project.run("init .").expect(0, "created");
    let workflow = String::from_utf8(project.read(".github/workflows/townclock.yml")).unwrap();
    let commands: Vec<&str> =
        workflow.lines().filter_map(|line| line.split_once("run: townclock ")).map(|it| it.1).collect();
    assert!(commands.len() == 2 && workflow.contains(env!("CARGO_PKG_VERSION")));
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
