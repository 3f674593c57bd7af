//! `check --write-baseline` and `--baseline`.

use crate::support::*;

const HEADINGS: &str = "npc,id,start,end,activity,location\n";
const ANN: &str = "ann,day,08:00,20:00,idle,a\n";
const BOB: &str = "bob,day,09:00,21:00,idle,a\n";
const DENY: &str = "check seeds --deny-warnings --baseline known.json";

fn with_a_baseline() -> Project {
    let project = Project::new(&[("a.csv", &[HEADINGS, ANN, BOB].concat())]);
    project.run("check seeds --deny-warnings --write-baseline known.json").expect(0, "wrote 2 warnings to known.json");
    project
}

#[test]
fn old_warnings_pass_wherever_they_move_and_new_ones_fail() {
    let project = with_a_baseline();
    let written = project.read("known.json");
    project.run("check seeds --deny-warnings").expect(1, "2 warnings");
    project.seed("a.csv", &[HEADINGS, BOB].concat());
    project.seed("b.csv", &[HEADINGS, "\n", ANN].concat());
    project.run(DENY).expect(0, "no problems in 2 NPCs, 2 schedules, 1 location (and 2 warnings in the baseline)");
    project.run("check seeds --write-baseline known.json").expect(0, "");
    assert!(project.read("known.json") == written);

    project.seed("b.csv", &[HEADINGS, &ANN.replace("20:00", "19:00"), "cyd,day,08:00,20:00,idle,a\n"].concat());
    let new = project.run(&format!("{DENY} --format json")).expect(1, "`cyd`").json();
    assert_eq!(column(&new["issues"], "code"), ["gap"]);
    project.seed("b.csv", &[HEADINGS, "ann,day,00:00,24:00,idle,a\n"].concat());
    project.run(DENY).expect(0, "1 warning in the baseline no longer came up");
}

#[test]
fn an_entry_accepts_one_warning_and_no_error() {
    let project = Project::new(&[("1_a.sql", "DELETE FROM npcs WHERE id = 'a';\n")]);
    project.run("check seeds --write-baseline known.json").expect(0, "wrote 1 warning");
    project.seed("1_a.sql", "UPDATE items SET name = 'b';\nDELETE FROM npcs WHERE id = 'a';\n");
    project.run(DENY).expect(1, "1_a.sql:1:").expect(1, "0 errors, 1 warning");

    project.write("known.json", r#"{"accepted_warnings": [{"code": "syntax", "entity": "1_a.sql"}]}"#);
    project.seed("1_a.sql", "DELEET");
    project.run("check seeds --baseline known.json").expect(1, "error[syntax]");
    project.run("check seeds --write-baseline other.json").expect(1, "other.json is not written");
    assert!(!project.path("other.json").exists());
}

#[test]
fn a_baseline_that_is_not_one_gets_its_place_and_cure_and_is_not_written_over() {
    let project = with_a_baseline();
    for (text, place) in
        [(SMITH, "known.json:"), ("{\n\"accepted_warnings\": [7]}", "known.json:2:23"), ("a,b", "known.json:1:1")]
    {
        project.write("known.json", text);
        project.run(DENY).expect(2, place).expect(2, "is not a baseline").expect(2, "--write-baseline known.json");
    }
    project.run("check seeds --write-baseline known.json").expect(2, "is there already, and is not a baseline");
    assert_eq!(project.read("known.json"), b"a,b");
    project.run("check seeds --write-baseline ./seeds/known.json").expect(2, "would be read as a seed");
    project.run("check seeds --baseline none.json").expect(2, "--write-baseline none.json");
}
