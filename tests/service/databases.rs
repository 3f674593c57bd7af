//! Files that are not the database they should be.

use crate::support::*;

fn assert_refused_and_untouched(project: &Project, words: &str) {
    let before = project.read("town.db");
    for command in ["migrate --db town.db --seeds seeds", "serve --db town.db --listen 127.0.0.1:0", "check town.db"] {
        project.run(command).expect(2, "cannot use the database town.db").expect(2, words);
        assert_eq!(project.read("town.db"), before, "{command}");
    }
}

fn project() -> Project {
    Project::new(&[("1_smith.json", SMITH)])
}

#[test]
fn a_file_that_is_no_database() {
    for text in ["x", SMITH] {
        let project = project();
        project.write("town.db", text);
        assert_refused_and_untouched(&project, "not a database");
    }
}

#[test]
fn another_programs_database() {
    let project = project();
    project.sql("CREATE TABLE scores (player, points)");
    assert_refused_and_untouched(&project, "not a townclock database");
}

#[test]
fn a_database_from_a_newer_release() {
    let project = project();
    project.migrate().expect(0, "revision 1");
    project.sql("INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (9999, '', 1, x'', 0)");
    assert_refused_and_untouched(&project, "newer townclock");
}

#[test]
fn a_database_that_was_cut_short() {
    let project = project();
    project.migrate().expect(0, "revision 1");
    project.write("town.db", &project.read("town.db")[..6000]);
    assert_refused_and_untouched(&project, "malformed");
}

#[test]
fn a_path_that_cannot_be_a_database() {
    project().run("migrate --db seeds --seeds seeds").expect(2, "it is a folder");
    project().run("migrate --db no/town.db --seeds seeds").expect(2, "its folder does not exist");
}

#[test]
fn requests_read_the_revision_and_an_edit_by_hand_waits_for_migrate() {
    let project = project();
    project.migrate().expect(0, "revision 1");
    project.sql("DELETE FROM blocks WHERE id = 'lunch'");
    assert_eq!(project.active("town.db", "brann", "12:30"), "lunch");
    project.migrate().expect(0, "revision 2");
    assert_eq!(project.active("town.db", "brann", "12:30"), "work");
}

#[test]
fn migrations_that_race_apply_each_seed_once() {
    let project = Project::new(&[("1_smith.json", SMITH), ("2_mill.sql", MILL)]);
    let runs: Vec<Run> = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| project.migrate())).map(|it| it.join().unwrap()).into()
    });
    let applied = runs.into_iter().map(|run| run.expect(0, "revision 1")).filter(|run| run.stdout.contains("applied"));
    assert_eq!(applied.count(), 1);
}
