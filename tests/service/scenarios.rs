//! `townclock test` and `townclock simulate`.

use serde_json::{Value, json};

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn with_scenario(scenario: &str) -> Project {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    project.write("story.json", scenario);
    project
}

#[test]
fn our_own_scenarios_pass() {
    let run =
        Project::new(&[]).run_with(&["test", &format!("{ROOT}/migrations/seeds"), &format!("{ROOT}/tests/scenarios")]);
    assert!(run.expect(0, " passed, 0 failed").stdout.lines().count() > 40);
}

#[test]
fn check_warns_of_a_ferry_that_will_have_gone() {
    let story = std::fs::read_to_string(format!("{ROOT}/tests/scenarios/roads/ferry_gone.json")).unwrap();
    let town = serde_json::from_str::<Value>(&story).unwrap()["content"].to_string();
    Project::new(&[("town.json", &town)]).run("check seeds").expect(0, "warning[travel_too_long]").expect(0, "`isle`");
}

#[test]
fn a_failure_shows_its_place_and_the_npcs_real_day_in_every_format() {
    let project = with_scenario(
        "{\"name\": \"A <b> & c\", \"steps\": [{\"at\": \"12:30\",\n\"expect\": [{\"npc\": \"brann\", \"location\": \"forge\"}]}]}",
    );
    let text = project
        .run("test seeds story.json")
        .expect(1, "story.json:2:41")
        .expect(1, r#"has location "tavern", not "forge""#);
    text.expect(1, "day 0 07:50     sets out from cottage for forge (10 min)").expect(1, "0 passed, 1 failed");
    let github = project
        .run("test seeds story.json --format github")
        .expect(1, "::error file=story.json,line=2,col=41,title=expectation_failed::");
    assert_eq!(github.stdout.lines().count(), 2);
    project
        .run("test seeds story.json --format junit")
        .expect(1, r#"name="A &lt;b&gt; &amp; c""#)
        .expect(1, "<failure");
}

#[test]
fn every_key_of_an_expectation_can_fail() {
    let wrong = json!({
        "state": "idle", "location": "forge", "destination": "forge", "block": "work", "activity": "work", "step": "Sit", "chain": "c",
        "action": "idle", "target": "anvil", "interrupt": "x", "posture": "standing", "seat": "cot/2", "position": [1, 1],
        "claims": [], "carrying": ["x"], "failure": "timed_out", "why": "closed", "commands": ["place"],
        "need": "x", "needs": {"x": {"min": 0}}, "partners": ["x"], "faces": "x", "gait": "walk", "waypoint": 1,
        "map_position": [1, 1], "places": {}, "client": "x", "exists": false,
        "duty": "x", "facing": 90, "facts": {"weather": "rain"},
    });
    assert_eq!(
        wrong.as_object().unwrap().len() + 1,
        schema("scenario")["$defs"]["expectation"]["properties"].as_object().unwrap().len()
    );
    let expectations: Vec<Value> =
        wrong.as_object().unwrap().iter().map(|(key, value)| json!({"npc": "brann", key: value})).collect();
    let run = with_scenario(&json!({"steps": [{"expect": expectations}]}).to_string()).run("test seeds story.json");
    assert_eq!(run.expect(1, "").stdout.matches("error[expectation_failed]").count(), expectations.len());
}

#[test]
fn a_faulty_scenario_gets_a_message_with_its_place() {
    let expect = json!([{"npc": "brann", "state": "active"}]);
    for (scenario, words) in [
        (json!({"steps": [{"at": "09:00"}]}), "expects nothing"),
        (json!({"steps": [{"expect": [{"npc": "brann", "locaton": "forge"}]}]}), "did you mean `location`?"),
        (json!({"steps": [{"expect": [{"npc": "bran", "state": "idle"}]}]}), "did you mean `brann`?"),
        (json!({"steps": [{"at": "200:00", "expect": expect}]}), "is no time"),
        (json!({"start": "day 2", "steps": [{"at": "day 1", "expect": expect}]}), "use `jump`"),
        (json!({"steps": [{"facts": {"weather": "rian"}, "expect": expect}]}), "did you mean `rain`?"),
        (json!({"steps": [{"send": [{"resume": {"npc_id": "brann"}}], "expect": expect}]}), "ignored, not applied"),
        (
            json!({"content": {"npcs": [{"id": "bo", "home": "cotage"}]}, "steps": [{"expect": expect}]}),
            "did you mean `cottage`?",
        ),
    ] {
        with_scenario(&scenario.to_string()).run("test seeds story.json").expect(1, words).expect(1, "story.json:1:");
    }
    with_scenario("").run("test seeds nowhere.json").expect(2, "cannot read nowhere.json");
    Project::new(&[]).run("test seeds seeds").expect(2, "no .json scenarios");
}

#[test]
fn simulate_logs_a_day_and_sums_up_lateness_waits_and_failures() {
    let troubles = json!({
        "npcs": [{"id": "bo", "schedule": "smith", "home": "cottage", "work": "forge"}, {"id": "cy", "schedule": "late", "home": "cottage"}],
        "schedules": [{"id": "late", "blocks": [
            {"id": "duty", "start": "00:00", "end": "08:00", "activity": "idle", "location": "cottage", "priority": 1},
            {"id": "fish", "start": "08:00", "end": "09:00", "activity": "work", "location": "forge", "interaction_tag": "Rod", "arrive_by": true},
            {"id": "dash", "start": "09:00", "end": "09:05", "activity": "idle", "location": "tavern"},
        ]}],
    });
    let project = Project::new(&[("1_smith.json", SMITH), ("2_troubles.json", &troubles.to_string())]);
    let run = project
        .run("simulate seeds --npc brann")
        .expect(0, "  08:00     brann  begins work (work) at forge, using anvil");
    assert!(!run.stdout.contains(" bo  "));
    let run = run.expect(0, "late/fish: at forge (1 time, 10 min in all").expect(0, "late/dash: never reached tavern");
    run.expect(0, "smith/work: queued at forge (2 times")
        .expect(0, "late/fish: ReserveWorkstation: there is no item with tag `Rod`");

    let lines = project.run("simulate seeds --days 2 --fact weather=rain --format jsonl").expect(0, "").stdout;
    let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[0]["activityChanged"]["block"]["id"], "night");
    assert_eq!(lines.last().unwrap()["summary"][0]["count"], 2);
    project.run("simulate seeds --fact wether=rain").expect(2, "did you mean `weather`?");
}

#[test]
fn the_sample_town_lives_a_year_without_trouble() {
    // The smith's last errand of the day is under way when the rain sends him home, until the shop has its stock.
    for (weather, turned_back) in [("sun", "0"), ("rain", "2")] {
        let run = Project::new(&[]).run(&format!("simulate --demo --days 112 --quiet --fact weather={weather}"));
        let counts: Vec<&str> =
            run.stdout.lines().filter_map(|line| line.split(' ').next()).filter(|it| !it.is_empty()).collect();
        assert_eq!(counts, ["0", "0", "0", "0", turned_back, "0", "0", "0"], "{}", run.stdout);
    }
}

#[test]
fn a_block_is_missed_once_if_it_was_never_worked_and_that_can_fail_a_build() {
    let simulate = |dig_end: &str, more: &[Value], is_hungry: bool| {
        let rest = json!({"id": "rest", "start": "00:00", "end": "24:00", "activity": "idle", "location": "home"});
        let dig = json!({"id": "dig", "start": "08:00", "end": dig_end, "activity": "work", "location": "quarry",
                         "interaction_tag": "Rock", "yields_to_needs": "always"});
        let meal = json!({"activity": "eat", "interaction_tag": "Seat", "restore_per_hour": 200});
        let town = json!({
            "links": [{"from": "home", "to": "quarry", "minutes": 90}],
            "needs": [{"id": "hunger", "drain_per_hour": if is_hungry { 5 } else { 0 }, "met_by": [meal]}],
            "schedules": [{"id": "s", "blocks": ([&[rest, dig], more].concat())}],
            "npcs": [{"id": "pell", "schedule": "s", "home": "home"}],
        });
        Project::new(&[("town.json", &town.to_string())]).run("simulate seeds --days 2 --deny-failures")
    };
    let errand = |start: &str, end: &str| json!({"start": start, "end": end, "activity": "idle", "location": "home", "priority": 1});
    // He digs until he is hungry, and is on his way back when the block ends.
    simulate("16:00", &[], true).expect(0, "0 missed blocks");
    simulate("16:00", &[errand("08:01", "08:30")], false).expect(0, "0 missed blocks");
    simulate("09:00", &[], false).expect(1, "s/dig: never reached quarry (2 times; first pell on day 0 at 09:00)");
    simulate("09:00", &[errand("08:01", "08:30")], false).expect(1, "s/dig: never reached quarry (2 times;");

    let block =
        json!({"start": "00:00", "end": "24:00", "activity": "work", "location": "a", "interaction_tag": "Oven"});
    let town = |tag: &str| {
        let items = json!([{"id": "i", "location": "a", "tags": [tag]}]);
        let town = json!({"items": items, "schedules": [{"id": "s", "blocks": [block]}], "npcs": [{"id": "v", "count": 2, "schedule": "s"}]});
        Project::new(&[("town.json", &town.to_string())])
    };
    town("Oven").run("simulate seeds --quiet --deny-failures").expect(1, "never got a place at a (1 time;");
    town("Bed").run("simulate seeds --quiet --deny-failures").expect(1, "there is no item with tag `Oven`");
    town("Bed").run("simulate seeds --quiet").expect(0, "there is no item with tag `Oven`");
}
