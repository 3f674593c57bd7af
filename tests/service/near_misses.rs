//! Mistakes that show only with travel, jitter, owners, several facts or several files, and their harmless twins.

use serde_json::{Value, json};

use crate::support::*;

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// A day at `home`, but for one block at the inn.
fn day(id: &str, times: &str, keys: Value) -> Value {
    let (start, end) = times.split_once('-').unwrap();
    let meal = json!({"id": "out", "start": start, "end": end, "activity": "eat", "location": "inn", "interaction_tag": "Seat"});
    let rest = json!({"id": "rest", "start": "00:00", "end": "24:00", "activity": "idle", "location": "home"});
    json!({"id": id, "blocks": [rest, merged(meal, keys)]})
}

fn codes(project: &Project) -> Vec<String> {
    column(&project.issues("seeds").into(), "code")
}

/// The NPCs `a` and `b` follow the schedules of those names.
fn codes_of(schedules: &[Value], inn: Value, more: Value) -> Vec<String> {
    let town = json!({
        "facts": [{"id": "p", "default": false}, {"id": "q", "default": false}],
        "locations": [{"id": "home"}, merged(json!({"id": "inn"}), inn)], "schedules": schedules,
        "npcs": schedules.iter().map(|it| json!({"id": it["id"], "schedule": it["id"]})).collect::<Value>(),
    });
    codes(&Project::new(&[("town.json", &merged(town, more).to_string())]))
}

#[test]
fn shortages_behind_an_allowance_an_owner_or_two_facts() {
    let stool = json!({"id": "stool", "location": "inn", "tags": ["Seat"]});
    let pairs = json!({"items": [stool], "npcs": [{"id": "a", "schedule": "a", "count": 2}, {"id": "b", "schedule": "b", "count": 2}]});
    let (meant, on) = (json!({"allow": ["over_capacity"]}), |when: Value| json!({"when": when}));
    let days = [day("a", "08:00-09:00", meant), day("b", "18:00-19:00", on(json!({"dates": [15]})))];
    assert_eq!(codes_of(&days, json!({}), pairs.clone()), ["over_capacity"]);
    let throne = json!({"id": "throne", "location": "inn", "tags": ["Seat"], "seats": 5, "owner": {"home": "home"}});
    assert_eq!(codes_of(&days, json!({}), merged(pairs, json!({"items": [stool, throne]}))), ["over_capacity"]);
    let days = [("a", "p"), ("b", "q")].map(|(id, fact)| day(id, "18:00-19:00", on(json!({"facts": {fact: true}}))));
    assert_eq!(codes_of(&days, json!({}), json!({"items": [stool]})), ["over_capacity"]);
}

#[test]
fn jitter_counts_only_where_it_spoils_the_block() {
    let hours = json!({"hours": [{"start": "12:00", "end": "20:00"}]});
    for (minutes, is_spoilt) in [(10, false), (90, true)] {
        let jittery = |id, keys| merged(day(id, "12:00-13:00", keys), json!({"jitter_minutes": minutes}));
        let expected = |code| Vec::from_iter(is_spoilt.then_some(code));
        assert_eq!(codes_of(&[jittery("a", json!({}))], hours.clone(), json!({})), expected("closed_destination"));
        let couple = [jittery("a", json!({"with": ["b"]})), jittery("b", json!({}))];
        assert_eq!(codes_of(&couple, json!({}), json!({})), expected("one_sided_meeting"));
    }
}

#[test]
fn staff_and_guests_are_there_once_they_have_walked() {
    let (bar, road) = (json!({"staffed_by": "Bar"}), json!({"links": [{"from": "home", "to": "inn", "minutes": 30}]}));
    let keeper = |is_early| {
        day("a", "12:00-18:00", json!({"activity": "work", "interaction_tag": "Bar", "arrive_by": is_early}))
    };
    let guest = day("b", "11:30-13:00", json!({}));
    assert_eq!(codes_of(&[keeper(true), guest.clone()], bar.clone(), road.clone()), [""; 0]);
    assert_eq!(codes_of(&[keeper(false), guest], bar, road), ["unstaffed"]);
}

#[test]
fn an_npcs_own_facts_are_its_routine() {
    let people = r#"{"facts": [{"id": "shift", "default": "none"}], "npcs": [{"id": "a", "schedule": "s", "facts": {"shift": "late"}}]}"#;
    let sheet =
        "schedule,start,end,activity,location,fact:shift\ns,00:00,24:00,idle,mill,late\ns,12:00,13:00,idle,inn,\n";
    assert_eq!(codes(&Project::new(&[("a.json", people), ("b.csv", sheet)])), [""; 0]);
}

#[test]
fn a_file_added_to_a_sound_project_gets_one_problem_that_says_why() {
    let sheet = |rows: &str| format!("npc,start,end,activity,location\n{rows}\n");
    let second_baker = "schedule,extend,start,end,activity,location\nbaker,,17:00,18:00,idle,inn\n";
    let block =
        "INSERT INTO blocks (schedule_id, start_time, activity, location_id) VALUES ('baker', '17:00', 'idle', 'inn');";
    for (name, text, code, words) in [
        ("q.csv", sheet("ada,00:00,24:00,idle,cottage"), "no_effect", "`baker` of its entry"),
        ("q.csv", sheet("Ada,00:00,24:00,idle,cottage"), "similar_ids", "very like `ada`"),
        ("q.csv", sheet("#bob,00:00,24:00,idle,cottage"), "contract", "a remark or a name"),
        ("q.csv", sheet("bob,00:00,24:00,idle,#NAME?"), "contract", "a spreadsheet's error"),
        ("q.csv", sheet("bob,00:00,24:00,idle,inn|cottage"), "unknown_reference", "`location_choices`"),
        ("q.csv", sheet("<<<<<<< HEAD\n=======\n>>>>>>> fair"), "syntax", "a merge left a conflict"),
        ("q.csv", "npc,start,activity,location,Every (weeks)\n".to_owned(), "contract", "cycles in days"),
        ("q.csv", "npc,start,activity,location,every\nbob,00:00,idle,inn,10-12".to_owned(), "contract", "10+2"),
        ("q.csv", second_baker.to_owned(), "duplicate_id", "keep one"),
        ("q.txt", sheet("bob,00:00,24:00,idle,cottage"), "no_effect", "this sheet is not read"),
        ("1_q.sql", "DELETE FROM items WHERE id = 'bench';".to_owned(), "no_effect", "repeatable file"),
        ("1_q.sql", block.to_owned(), "unknown_reference", "add the block there"),
    ] {
        let project = Project::new(&[(name, &text)]);
        project.run("init .").expect(0, "");
        let issues = project.issues("seeds");
        let said = format!("{}; {}", issues[0]["message"], issues[0]["hint"]);
        assert!(issues.len() == 1 && issues[0]["code"] == code && said.contains(words), "{text}: {issues:#?}");
    }
}

#[test]
fn a_schedule_in_two_sheets_may_extend_another() {
    let sheet = "schedule,extend,start,end,activity,location\nrex,base,08:00,09:00,idle,inn\n";
    let base = "schedule,start,end,activity,location\nbase,00:00,24:00,idle,inn\nrex,18:00,19:00,idle,inn\n";
    assert_eq!(codes(&Project::new(&[("a.csv", base), ("b.csv", sheet)])), ["duplicate_id"]);
}

#[test]
fn spaces_before_quotes_remarks_and_text_that_looks_like_a_range() {
    let sheet = "npc, start, activity, location, days, fact:act\n# a, 08:00, idle, inn\nb, 8.00.00, idle, \"old, mill\", not sun, 1-2\n";
    let project = Project::new(&[("a.csv", sheet), ("b.json", r#"{"facts": [{"id": "act", "default": "1-2"}]}"#)]);
    let when = json!({"days": ["mon", "tue", "wed", "thu", "fri", "sat"], "facts": {"act": "1-2"}});
    let block = json!({"id": "idle-0800", "start": "08:00", "activity": "idle", "location": "old, mill", "when": when});
    assert_eq!(project.run("export seeds").json()["schedules"], json!([{"id": "b", "blocks": [block]}]));
}
