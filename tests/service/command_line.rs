//! What `check` and `resolve` print, and how they exit.

use serde_json::json;

use crate::support::*;

fn with_file(text: &str) -> Project {
    let project = Project::new(&[]);
    project.write("town.json", text);
    project
}

#[test]
fn check_shows_the_file_line_snippet_and_hint() {
    let project = with_file("{\"npcs\": [\n  {\"id\": \"Zoë\", \"shedule\": \"day\"}\n]}");
    let expected = r#"error[contract]: unknown key `shedule`
 --> town.json:2:17
  |
2 |   {"id": "Zoë", "shedule": "day"}
  |                 ^^^^^^^^^
  |
  = hint: did you mean `schedule`?

town.json: 1 error, 0 warnings
"#;
    assert_eq!(project.run("check town.json").expect(1, "").stdout, expected);
    let issue = json!({
        "code": "contract", "severity": "error", "message": "unknown key `shedule`", "pointer": "/npcs/0/shedule",
        "file": "town.json", "line": 2, "column": 17, "hint": "did you mean `schedule`?",
    });
    assert_eq!(project.run("check town.json --format json").expect(1, "").json(), json!({"issues": [issue]}));
}

#[test]
fn a_snippet_is_drawn_for_any_line() {
    let minified = format!(r#"{{"npcs": [{{"name": "{}", "id": 5}}]}}"#, "鍛".repeat(5000));
    assert!(with_file(&minified).run("check town.json").expect(1, "town.json:1:5030").stdout.len() < 1000);
    for text in ["", "{\n", "{\"a\": \"\n", "\t{\"\u{1b}[2J\": 1}", "{\"npcs\": [{\n}]}"] {
        assert!(!with_file(text).run("check town.json").expect(1, "hint: ").stdout.contains('\u{1b}'));
    }
}

#[test]
fn check_exits_0_when_fine_1_for_content_and_2_for_anything_else() {
    let project = with_file(&SMITH.replace(r#""end": "13:00""#, r#""end": "11:00""#));
    project.run("check town.json").expect(0, "warning[long_wrap]");
    project.run("check town.json --deny-warnings").expect(1, "0 errors, 1 warning");
    project.run("check missing.json town.json").expect(2, "cannot read missing.json").expect(2, "long_wrap");
    project.run("check").expect(2, "PATH");
    project.write("2_mill.sql", MILL);
    project.run("check 2_mill.sql").expect(1, "name its folder");
}

#[test]
fn resolve_reads_times_as_people_write_them() {
    let project = with_file(SMITH);
    for time in ["12:30", "day 3 12:30", "thu 12:30pm", "winter 2 12:30", "45000", "-41400"] {
        assert_eq!(project.active("town.json", "brann", time), "lunch", "{time}");
    }
    project.run("resolve town.json --npc brann --time 200:00").expect(2, "`200:00` is no time");
}

#[test]
fn resolve_prints_the_answer_for_people() {
    let project = with_file(SMITH);
    let expected = "\
time     09:00 on day 0 (mon, spring 1)
status   READY
block    smith/work: work at forge, 08:00-18:00 (this stint 07:50-12:00)
steps    ReserveWorkstation on Workstation.Anvil: locate
         WorkAtStation on Workstation.Anvil for 4 h: locate
until    12:00 on day 0 (mon, spring 1)
";
    assert_eq!(project.run("resolve town.json --npc brann --time 09:00 --location forge").stdout, expected);
    project.run("resolve town.json --npc bran --time 09:00").expect(2, "did you mean `brann`?");
    project
        .run("resolve town.json --schedule smith --time 09:00 --place home=forge")
        .expect(1, "`@work`, which is not bound");
    project.write("own.json", "{\"id\": \"own\",\n \"blocks\": 5}");
    project.run("resolve town.json --schedule-file own.json --time 09:00").expect(1, "own.json:2:12");
}
