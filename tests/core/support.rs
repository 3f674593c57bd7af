use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use townclock::{Query, Resolution, Subject, Town};

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 3600;
pub const DAY: i64 = 86_400;
pub const SMITH: &str = include_str!("../fixtures/smith.json");

pub fn at(day: i64, clock: &str) -> i64 {
    let (hours, minutes) = clock.split_once(':').unwrap();
    day * DAY + hours.parse::<i64>().unwrap() * HOUR + minutes.parse::<i64>().unwrap() * MINUTE
}

pub fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// An idle block at home, from `"08:00-12:00"` or the open-ended `"08:00-"`.
pub fn block(id: &str, times: &str, more: Value) -> Value {
    let (start, end) = times.split_once('-').unwrap();
    let end = if end.is_empty() { json!({}) } else { json!({"end": end}) };
    merged(merged(json!({"id": id, "start": start, "activity": "idle", "location": "@home"}), end), more)
}

/// A town where Ada, who lives at `home`, follows the blocks.
pub fn town(blocks: &[Value], more: Value) -> Town {
    let base = json!({
        "schedules": [{"id": "day", "blocks": blocks}],
        "npcs": [{"id": "ada", "schedule": "day", "home": "home"}],
    });
    Town::from_json("town.json", merged(base, more).to_string()).unwrap_or_else(|problems| panic!("{problems}"))
}

pub fn query(time: i64, location: &str, facts: &[(&str, &str)]) -> Query {
    let mut query = Query::new(Subject::Npc("ada".into()), time);
    query.current_location_id = Some(location.into());
    query.facts = facts.iter().map(|&(fact, value)| (fact.into(), value.into())).collect();
    (query.issue_command, query.explain) = (true, true);
    query
}

pub fn ask(town: &Town, time: i64, location: &str) -> Resolution {
    town.resolve(&query(time, location, &[])).unwrap()
}

/// The id of the active block, or `-`.
pub fn active(town: &Town, time: i64, facts: &[(&str, &str)]) -> String {
    town.resolve(&query(time, "", facts)).unwrap().block.map_or("-".into(), |block| block.id.to_string())
}

pub fn stint(town: &Town, time: i64) -> (String, i64, i64) {
    let block = ask(town, time, "").block.unwrap();
    (block.id.to_string(), block.active_from, block.active_until)
}

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |more| more.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(2001), failure_persistence: None, ..Config::default() }
}
