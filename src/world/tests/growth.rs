//! Ten times the job is about ten times the work, counted in rows that are looked at.

#[allow(dead_code, reason = "only its plain town is needed")]
#[path = "../../../benches/scale/town.rs"]
mod bench_town;

use serde_json::{Value, json};

use super::growth_cases::{CASES, CROWD, Call, GRID, Game, LOCAL_CASES, LocalCase, festive_town};
use crate::town::{BenchWorld, Town};
use crate::work::rows_counted;

fn rows_for<T>(work: impl FnOnce() -> T) -> u64 {
    let before = rows_counted();
    work();
    rows_counted() - before
}

fn rows_of_the_measured_calls(game: Game) -> u64 {
    let mut world = BenchWorld::new(&Town::from_json("growth.json", game.town.to_string()).unwrap(), 0);
    let play = |world: &mut BenchWorld, calls: &[Call]| calls.iter().for_each(|it| world.advance(it.0, &it.1));
    play(&mut world, &game.setting_up);
    let begun_before = world.activities_begun();
    let rows = rows_for(|| play(&mut world, &game.measured));
    assert!(world.activities_begun() - begun_before >= game.activities as u64);
    rows
}

#[test]
fn ten_times_the_size_is_at_most_fifteen_times_the_work() {
    for case in CASES {
        // The smaller has to be crowded too, or the larger would get off lightly.
        let (size, most) = if case.name == GRID { (400, 45) } else { (case.size.min(100), 15) };
        let size = if case.name == CROWD { 350 } else { size };
        let [small, large] = [size, 10 * size].map(|size| rows_of_the_measured_calls((case.make)(size)));
        assert!(small > 0 && large <= most * small, "{}: {small} rows, then {large}", case.name);
    }
}

#[test]
fn checking_a_crowd_grows_no_faster_than_its_day() {
    let make = CASES.iter().find(|case| case.name == CROWD).unwrap().make;
    let [small, large] = [40, 400].map(|size| rows_for(|| BenchWorld::check(&make(size).town.to_string())));
    assert!(small > 0 && large <= 15 * small, "{small} rows, then {large}");
}

#[test]
fn checking_festivals_for_everyone_grows_no_faster_than_the_content() {
    let [small, large] =
        [36, 360].map(|size| rows_for(|| assert_eq!(Town::from_json("t", festive_town(size)).unwrap().warnings(), [])));
    assert!(small > 0 && large <= 15 * small, "{small} rows, then {large}");
}

#[test]
fn checking_the_counts_of_many_workshops_grows_no_faster_than_their_number() {
    let load = |n: usize| {
        let count =
            |index| json!({"id": format!("coal{index}"), "counts": {"location": "shop", "items": {"name": "coal"}}});
        let make = json!([{"action": "idle", "output": {"name": "coal", "cap": 9}}]);
        let maker = |index| json!({"id": format!("dig{index}"), "when": {"facts": {format!("coal{index}"): 0}}, "actions": make});
        let town = json!({"facts": Value::from_iter((0..n).map(count)), "chains": Value::from_iter((0..n).map(maker))});
        Town::from_json("t", town.to_string()).unwrap()
    };
    let [small, large] = [20, 200].map(|size| rows_for(|| load(size)));
    assert!(small > 0 && large <= 15 * small, "{small} rows, then {large}");
}

#[test]
fn an_edit_and_a_viewer_are_as_much_work_in_a_town_of_ten_times_the_size() {
    // With leads, anybody's day could depend on any road.
    let text = |npcs| {
        bench_town::text(npcs, bench_town::Kind::Plain)
            .replace(r#""activity":"sleep""#, r#""activity":"sleep","arrive_by":true"#)
    };
    let town = |npcs| Town::from_json("plain.json", text(npcs)).unwrap();
    let towns = [500, 5000].map(town);
    for LocalCase { name, start, call } in LOCAL_CASES {
        let [small, large] = towns.each_ref().map(|town| {
            let mut world = BenchWorld::new(town, start - 3600);
            let mut play = |calls: std::ops::Range<usize>| calls.map(call).for_each(|it| world.advance(it.0, &it.1));
            play(0..1);
            rows_for(|| play(1..30))
        });
        assert!(small > 0 && large.abs_diff(small) <= small / 10, "{name}: {small} rows, then {large}");
    }
}
