//! Among too many festivals to judge them all with everyone, what the checks say is still true.

use serde_json::{Value, json};
use townclock::Town;

use crate::support::*;

fn on(date: usize) -> Value {
    json!({"dates": [date]})
}

/// 500 NPCs with a schedule each, and festivals on the first 40 days. The last NPC has the blocks, and `more` keys.
/// `occasion` is the block of one more schedule for everyone, which is listed last.
fn warnings(blocks: &[Value], more: Value, occasion: Value) -> Vec<String> {
    let all_day = [block("home", "00:00-24:00", json!({}))];
    let own = (0..500).map(|id| json!({"id": id.to_string(), "blocks": if id == 499 { blocks } else { &all_day }}));
    let fairs = (1..=40).map(|date| block("fair", "19:00-20:00", json!({"priority": 3, "when": on(date)})));
    let shared = fairs.chain([occasion]).enumerate();
    let shared = shared.map(|(id, block)| json!({"id": format!("fair{id}"), "for": "everyone", "blocks": [block]}));
    let npc = |id: usize| json!({"id": id.to_string(), "schedule": id.to_string(), "home": "home", "work": "home"});
    let content = json!({
        "calendar": {"seasons": [{"id": "year", "days": 50}]},
        "facts": [{"id": "guard", "default": false}],
        "chains": [{"id": "bake", "actions": [{"action": "idle", "endpoint": {"duration_seconds": 21_600}, "output": {"name": "pie"}}]}],
        "locations": [{"id": "home"}, {"id": "stall", "staffed_by": "Till"}],
        "schedules": Value::from_iter(own.chain(shared)),
        "npcs": Value::from_iter((0..499).map(npc).chain([merged(npc(499), more)])),
    });
    let town = Town::from_json("t", content.to_string()).unwrap();
    town.warnings().iter().map(|it| format!("{}: {}", it.code.as_str(), it.message)).collect()
}

/// Beside that the stall has no staff.
#[track_caller]
fn check(blocks: &[Value], more: Value, occasion: Value, expected: &[&str]) {
    let found = warnings(blocks, more, occasion);
    let expected = [&["unstaffed: nobody ever"], expected].concat();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(it, words)| it.contains(words)),
        "{found:#?}"
    );
}

fn night() -> Value {
    block("night", "16:00-08:00", json!({}))
}

fn feast(times: &str) -> Value {
    block("feast", times, json!({"priority": 1, "when": on(45)}))
}

#[test]
fn an_everyday_gap_is_found() {
    let day = block("day", "08:00-15:00", json!({}));
    check(&[night(), day], json!({}), feast("08:00-16:00"), &["no block from 15:00 to 16:00"]);
}

#[test]
fn a_gap_that_an_occasion_fills_or_shortens_is_not_told_as_if_it_did_not() {
    let blocks = [night(), block("day", "08:00-16:00", json!({"when": {"not": on(45)}}))];
    check(&blocks, json!({}), feast("08:00-16:00"), &[]);
    let found = warnings(&blocks, json!({}), feast("10:00-16:00"));
    assert!(!found.iter().any(|it| it.contains("08:00 to 16:00")), "{found:#?}");
    let watch = block("watch", "08:00-16:00", json!({"priority": 1, "when": {"facts": {"guard": true}}}));
    check(&[night()], json!({"facts": {"guard": true}}), watch, &[]);
}

#[test]
fn a_festival_that_loses_to_one_npcs_work_is_found() {
    let work = block("day", "08:00-16:00", json!({"activity": "work", "interaction_tag": "Anvil", "priority": 2}));
    check(&[night(), work], json!({}), feast("08:00-16:00"), &["special_case_loses: block `feast`"]);
}

#[test]
fn work_that_is_done_only_on_a_festivals_day_counts() {
    let lunch = block("lunch", "12:00-13:00", json!({"when": {"not": on(45)}}));
    let baking = [night(), block("day", "08:00-16:00", json!({"chain": "bake"})), lunch];
    check(&baking, json!({}), feast("17:00-18:00"), &[]);

    let market =
        merged(feast("08:00-16:00"), json!({"activity": "work", "interaction_tag": "Till", "location": "@work"}));
    assert_eq!(warnings(&[block("home", "00:00-24:00", json!({}))], json!({"work": "stall"}), market), [""; 0]);
}
