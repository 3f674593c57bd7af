//! `townclock diff`.

mod minutes;
mod towns;

use serde_json::{Value, json};

use crate::support::*;

fn town() -> Value {
    let block = |id, start, end, activity, location| json!({"id": id, "start": start, "end": end, "activity": activity, "location": location, "interaction_tag": "Spot"});
    let mut evening = block("evening", "19:00", "21:00", "social", "inn");
    evening["when"] = json!({"days": ["fri"], "facts": {"weather": "sun"}});
    json!({
        "facts": [{"id": "weather", "values": ["sun", "rain"], "default": "sun"}],
        "locations": [{"id": "hut"}, {"id": "forge"}, {"id": "inn"}],
        "links": [{"from": "hut", "to": "forge", "minutes": 10}, {"from": "hut", "to": "inn", "minutes": 5}],
        "chains": [{"id": "hammer", "actions": [{"action": "locate", "endpoint": {"duration_seconds": 60}}]}],
        "schedules": [
            {"id": "smith", "blocks": [
                block("home", "00:00", "24:00", "idle", "@home"),
                block("work", "08:00", "18:00", "work", "forge"),
                evening,
                block("night", "22:00", "06:00", "sleep", "@home"),
            ]},
            {"id": "idler", "blocks": [block("home", "00:00", "24:00", "idle", "@home")]},
        ],
        "npcs": [
            {"id": "brann", "schedule": "smith", "home": "hut"},
            {"id": "villager", "count": 200, "schedule": "idler", "home": "hut"},
        ],
    })
}

fn work(town: &mut Value) -> &mut Value {
    &mut town["schedules"][0]["blocks"][1]
}

fn project(old: &Value, edit: impl FnOnce(&mut Value)) -> Project {
    let (project, mut new) = (Project::new(&[]), old.clone());
    edit(&mut new);
    project.write("old.json", old.to_string());
    project.write("new.json", format!("{new:#}"));
    project
}

/// What is printed after the first line, up to the warnings.
fn changes(old: &Value, edit: impl FnOnce(&mut Value)) -> Vec<String> {
    let run = project(old, edit).run("diff old.json new.json --exit-code").expect(1, "");
    let lines = run.stdout.lines().skip(1).take_while(|line| !line.contains(" warning")).filter(|it| !it.is_empty());
    lines.map(|line| line.trim().to_owned()).collect()
}

const EVERY_DAY: &str = "on day 0 (mon, 2001-01-01) and all week after";

#[test]
fn a_moved_block_is_a_few_lines_about_its_npc() {
    let later = |town: &mut Value| {
        work(town)["start"] = "09:00".into();
        work(town)["end"] = "19:00".into();
    };
    let lines = [
        "08:00-09:00  was work at forge (arrives 08:10), now idle at hut",
        "09:00-09:10  was work at forge, now work at forge (on the way)",
        "18:00-19:00  was idle at hut (arrives 18:10), now work at forge",
    ];
    let told = changes(&town(), later);
    assert_eq!(told[..5], ["brann", EVERY_DAY, lines[0], lines[1], lines[2]]);
    assert!(told.len() < 10, "{told:?}");

    let project = project(&town(), later);
    project
        .run("diff old.json new.json --format markdown")
        .expect(0, "### brann")
        .expect(0, "| 08:00-09:00 | work at forge (arrives 08:10) | idle at hut |");
    let old = json!({"activity": "work", "locations": ["forge"], "arrives": 8 * HOUR + 600});
    let first = json!({"day": 0, "also_on_days": [1, 2, 3, 4, 5, 6], "facts": {}, "seed": 0, "start_time": 8 * HOUR, "end_time": 9 * HOUR, "old": old, "new": {"activity": "idle", "locations": ["hut"]}});
    let group = &project.run("diff old.json new.json --format json").json()["changed"][0];
    assert_eq!((&group["npcs"], &group["changes"][0]), (&json!([{"id": "brann"}]), &first));
}

#[test]
fn a_change_comes_with_the_day_and_facts_that_show_it() {
    let friday = "on day 4 (fri, 2001-01-05)";
    let whatever_the_weather = |town: &mut Value| town["schedules"][0]["blocks"][2]["when"] = json!({"days": ["fri"]});
    let goes_out = "19:00-21:00  was idle at hut, now social at inn (arrives 19:05)";
    assert_eq!(changes(&town(), whatever_the_weather)[1..3], [&format!("{friday} with weather=rain"), goes_out]);
    let stays_in = [friday, "19:00-21:00  was social at inn (arrives 19:05), now idle at hut"];
    assert_eq!(changes(&town(), |town| town["facts"][0]["default"] = "rain".into())[1..3], stays_in);
    assert_eq!(changes(&town(), |town| town["npcs"][0]["facts"] = json!({"weather": "rain"}))[1..3], stays_in);
    let sleeps_out = changes(&town(), |town| town["schedules"][0]["blocks"][3]["location"] = "inn".into());
    let walks_home = "06:00-06:05  was idle at hut, now idle at hut (on the way)";
    assert_eq!(
        sleeps_out[1..],
        [EVERY_DAY, walks_home, "22:00-06:00  was sleep at hut, now sleep at inn (arrives 22:05)"]
    );
    let calendar = changes(&town(), |town| town["calendar"] = json!({"start_date": "2001-01-05"}));
    assert_eq!(calendar[1..3], ["on day 0 (fri, 2001-01-05), which was day 0 (mon, 2001-01-01)", goes_out]);
}

#[test]
fn a_change_says_on_which_days_of_the_week_it_comes_and_what_is_odd_about_its_facts() {
    let short_week = |town: &mut Value| work(town)["when"] = json!({"days": ["mon", "tue", "wed", "sat"]});
    assert_eq!(changes(&town(), short_week)[1], "on day 3 (thu, 2001-01-04) and the next fri, sun");
    let mut damp = town();
    damp["npcs"][0]["facts"] = json!({"weather": "rain"});
    let later = |town: &mut Value| town["schedules"][0]["blocks"][2]["start"] = "20:00".into();
    assert!(changes(&damp, later)[1].ends_with("with its own weather=sun"));
    let dry = changes(&town(), |town| town["facts"][0]["values"] = json!(["sun"]));
    assert!(dry[1].ends_with("with weather=rain (which the new town does not take)"));

    // A game sends every value as text.
    let typed = |town: &mut Value, [no, yes]: [Value; 2]| {
        town["facts"] = json!([{"id": "open", "default": no}]);
        town["schedules"][0]["blocks"][2]["when"] = json!({"facts": {"open": yes}});
    };
    let mut old = town();
    typed(&mut old, ["false".into(), "true".into()]);
    project(&old, |town| typed(town, [false.into(), true.into()]))
        .run("diff old.json new.json --exit-code")
        .expect(0, "");
}

#[test]
fn a_road_with_many_gates_is_searched_to_the_end() {
    let mut old = town();
    let stop =
        |index: usize| ["hut".to_owned(), format!("gate {index}"), "forge".to_owned()][index.div_ceil(39)].clone();
    for index in 0..40 {
        let when = json!({"facts": {format!("open {index}"): true}});
        old["facts"].as_array_mut().unwrap().push(json!({"id": format!("open {index}"), "default": true}));
        old["links"].as_array_mut().unwrap().push(json!({"from": stop(index), "to": stop(index + 1), "when": when}));
    }
    old["locations"] = json!([]);
    old["links"].as_array_mut().unwrap().remove(0);
    let unrelated =
        project(&old, |town| town["links"].as_array_mut().unwrap().push(json!({"from": "inn", "to": "cave"})));
    assert_eq!(unrelated.run("diff old.json new.json").stdout, "Nobody's day changes.\n");
}

#[test]
fn an_edit_to_the_map_or_to_what_a_block_does_changes_a_day_too() {
    let first = |edit: fn(&mut Value)| changes(&town(), edit)[2].clone();
    assert_eq!(
        first(|town| town["links"][0]["minutes"] = 25.into()),
        "08:10-08:25  was work at forge, now work at forge (on the way)"
    );
    let floods = |town: &mut Value| town["links"][0]["when"] = json!({"facts": {"weather": "sun"}});
    assert!(
        changes(&town(), floods).contains(&"08:10-18:00  was work at forge, now work at forge (no route)".to_owned())
    );
    let shuts = |town: &mut Value| town["locations"][2]["hours"] = json!([{"start": "12:00", "end": "20:00"}]);
    assert_eq!(first(shuts), "20:00-21:00  was social at inn, now social at inn (closed)");
    assert_eq!(
        first(|town| work(town)["arrive_by"] = true.into()),
        "07:50-08:00  was idle at hut, now work at forge (on the way)"
    );
    assert_eq!(
        first(|town| work(town)["chain"] = "hammer".into()),
        "08:00-18:00  was work at forge (arrives 08:10; no chain), now work at forge (arrives 08:10; chain hammer)"
    );
    let mut hammering = town();
    work(&mut hammering)["chain"] = "hammer".into();
    let slower =
        changes(&hammering, |town| town["chains"][0]["actions"][0]["endpoint"]["duration_seconds"] = 90.into());
    assert_eq!(
        slower[2],
        "08:00-18:00  was work at forge (arrives 08:10), now work at forge (arrives 08:10; actions edited)"
    );
    assert_eq!(
        changes(&town(), |town| town["schedules"][0]["jitter_minutes"] = 5.into()),
        ["brann", "was on time, now up to 5 min early or late"]
    );

    let mut choosing = town();
    choosing["schedules"][0]["blocks"][2] = json!({"start": "19:00", "end": "21:00", "activity": "idle", "location_choices": ["hut", "hut", "hut", "hut", "inn"]});
    assert_eq!(
        changes(&choosing, |town| town["links"][1]["minutes"] = 6.into())[2],
        "19:05-19:06  was idle at inn, now idle at inn (on the way)"
    );
}

#[test]
fn a_crowd_and_those_who_change_alike_are_given_once() {
    let mut old = town();
    old["npcs"]
        .as_array_mut()
        .unwrap()
        .extend(["eli", "gone"].map(|id| json!({"id": id, "schedule": "idler", "home": "hut"})));
    let run = project(&old, |town| {
        town["schedules"][1]["blocks"][0]["location"] = "inn".into();
        town["npcs"][1]["count"] = 250.into();
        town["npcs"][3]["id"] = "come".into();
    });
    let lines = [
        "The day of 201 NPCs changes. Each change is shown once, on a day that has it.",
        "New in town: villager (50 of a crowd), come.",
        "Gone from town: gone.",
        "",
        "villager (200 of a crowd), eli",
        "  on day 0 (mon, 2001-01-01) and all week after",
        "    00:00-24:00  was idle at hut, now idle at inn\n",
    ];
    assert_eq!(run.run("diff old.json new.json").expect(0, "").stdout, lines.join("\n"));
}

#[test]
fn an_edit_that_changes_no_day_says_so() {
    let tidied = project(&town(), |town| {
        let mut afternoon = work(town).clone();
        work(town)["end"] = "08:05".into();
        work(town)["meta"] = json!({"line": "Morning!"});
        afternoon["id"] = "afternoon".into();
        afternoon["start"] = "08:05".into();
        afternoon["animation_tag"] = "Animation.Schedule.WorkLoop".into();
        town["schedules"][0]["blocks"].as_array_mut().unwrap().insert(0, afternoon);
        town["schedules"][0]["allow"] = json!(["travel_too_long"]);
        town["schedules"][1]["blocks"][0]["location"] = "hut".into();
        town["facts"].as_array_mut().unwrap().insert(0, json!({"id": "unused", "default": 0}));
        town["locations"].as_array_mut().unwrap().insert(0, json!({"id": "cave"}));
        town["links"].as_array_mut().unwrap().push(json!({"from": "cave", "to": "inn", "minutes": 1}));
        town["npcs"].as_array_mut().unwrap().reverse();
    });
    assert_eq!(tidied.run("diff old.json new.json --exit-code").expect(0, "").stdout, "Nobody's day changes.\n");
    let hungry =
        json!([{"id": "hunger", "drain_per_hour": 1, "met_by": [{"activity": "idle", "restore_per_hour": 50}]}]);
    project(&town(), |town| town["needs"] = hungry).run("diff old.json new.json").expect(0, "Also edited: needs.");
    let mut with_a_quest = town();
    with_a_quest["npcs"][1]["schedule"] = "smith".into();
    let unused = project(&with_a_quest, |town| {
        town["chains"][0]["actions"][0]["action"] = "idle".into();
        town["schedules"][1]["blocks"][0]["location"] = "inn".into();
    });
    unused.run("diff old.json new.json").expect(0, "Also edited: unscheduled chains, unassigned schedules.");
}

#[test]
fn warnings_that_came_and_went_are_listed_and_those_that_only_moved_are_not() {
    let mut old = town();
    old["schedules"][1]["blocks"][0]["end"] = "23:00".into();
    old["schedules"][0]["blocks"][2]["priority"] = (-1).into();
    let project = project(&old, |town| {
        town["schedules"][0]["blocks"][2]["priority"] = 0.into();
        work(town)["end"] = "08:05".into();
        town["schedules"].as_array_mut().unwrap().reverse();
    });
    let diff = project.run("diff old.json new.json --format json").expect(0, "").json();
    assert_eq!(column(&diff["new_warnings"], "code"), ["travel_too_long"]);
    assert_eq!(column(&diff["gone_warnings"], "code"), ["never_active"]);
    project.run("diff old.json new.json --format markdown").expect(0, "| never_active | block `evening`");
    project.run("diff old.json new.json").expect(0, "1 warning gone\n  old.json:1 [never_active]");
}

#[test]
fn a_side_with_errors_is_named_with_its_place_and_cure() {
    let project = project(&town(), |town| work(town)["location"] = "froge".into());
    for (arguments, side) in
        [("old.json new.json", "NEW, new.json, has 1 error"), ("new.json old.json", "OLD, new.json,")]
    {
        let run =
            project.run(&format!("diff {arguments} --exit-code")).expect(2, side).expect(2, "did you mean `forge`?");
        assert_eq!(run.expect(2, "--> new.json:").stdout, "");
    }
    project.run("diff old.json nothing.json").expect(2, "NEW: ");
}

#[test]
fn markdown_keeps_names_as_text_and_fits_a_comment() {
    let mut old = town();
    old["locations"] = json!([]);
    old["links"] = json!([]);
    let cast = (0..900).map(
        |number| json!({"id": format!("<b>|*{number}*_@x#1"), "schedule": "idler", "home": format!("house {number}")}),
    );
    old["npcs"] = cast.collect();
    let project = project(&old, |town| town["schedules"][1]["blocks"][0]["location"] = "inn".into());
    let run =
        project.run("diff old.json new.json --format markdown").expect(0, r"### \<b\>\|\*0\*\_\@<!-- -->x\#<!-- -->1");
    assert!(run.expect(0, "more, which the text and JSON formats list").stdout.len() < 65_536);
    assert_eq!(project.run("diff old.json new.json --format json").json()["changed"].as_array().unwrap().len(), 900);
}
