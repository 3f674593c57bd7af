//! The compiled resolver against a plain reading of the rules.

mod reading;
mod towns;

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::json;
use townclock::{ActiveBlock, Query, Resolution, Town};

use crate::support::*;
use reading::Reading;
use towns::{LOCATIONS, MINUTES_A_DAY};

const COMPARED: std::ops::Range<i64> = -MINUTES_A_DAY..2 * MINUTES_A_DAY;

fn asking(town: &towns::Town, here: usize, time: i64) -> Query {
    let mut query = query(time, &here.to_string(), &[("rain", &town.is_raining.to_string())]);
    query.explain = false;
    query
}

/// A draw depends on nothing but the block's names, so a town with that block alone shows it.
fn is_lucky(model: &towns::Town, index: usize, day: i64) -> bool {
    let schedule = if model.blocks[index].is_shared { "fair" } else { "day" };
    let block = block(&index.to_string(), "00:00-24:00", json!({"when": {"chance": 0.5}}));
    let lone = json!({"schedules": [{"id": schedule, "blocks": [block]}], "npcs": [{"id": "ada", "schedule": schedule, "home": "0"}]});
    active(&Town::from_json("lone.json", lone.to_string()).unwrap(), day * DAY, &[]) != "-"
}

fn assert_block(reading: &Reading, minute: i64, found: Option<&ActiveBlock>) {
    let expected = reading.active(minute).map(|it| {
        let stint = reading.stint(minute);
        (
            it.block.to_string(),
            it.location.to_string(),
            [it.start, it.end, stint.start, stint.end].map(|minute| minute * MINUTE),
        )
    });
    let found = found.map(|it| {
        (it.id.to_string(), it.location_id.to_string(), [it.start_time, it.end_time, it.active_from, it.active_until])
    });
    assert_eq!(found, expected, "at minute {minute}");
}

/// Asks only when told to, as a game may, and holds each answer against every minute until the next.
fn follow_next_change_time(model: &towns::Town, town: &Town, reading: &Reading, here: usize) {
    let mut time = COMPARED.start * MINUTE;
    while time < COMPARED.end * MINUTE {
        let answer = town.resolve(&asking(model, here, time)).unwrap();
        let (next, first_minute) = (answer.next_change_time, time / MINUTE);
        assert!(time < next && next <= time + DAY && next % MINUTE == 0);
        assert_block(reading, first_minute, answer.block.as_ref());
        let gate = (answer.status, answer.route.as_ref().map(|route| route.travel_seconds / MINUTE));
        for minute in first_minute..next / MINUTE {
            assert_eq!(reading.active(minute), reading.active(first_minute), "at minute {minute}");
            assert_eq!(reading.gate(minute, here), gate, "at minute {minute}");
        }
        for later in [time + 1, (time + next) / 2, next - 1] {
            let mut again: Resolution = town.resolve(&asking(model, here, later)).unwrap();
            again.next_change_time = next;
            assert_eq!(again, answer, "at second {later}");
        }
        if next < time + DAY {
            assert_ne!(
                reading.triggers(next / MINUTE, here),
                reading.triggers(first_minute, here),
                "woken for nothing at {next}"
            );
        }
        time = next;
    }
}

fn compare_timeline(model: &towns::Town, town: &Town, reading: &Reading) {
    let timeline =
        town.timeline(&asking(model, 0, COMPARED.start * MINUTE), COMPARED.end * MINUTE, usize::MAX).unwrap();
    let mut minute = COMPARED.start;
    for stint in timeline.stints {
        let end = reading.stint(minute).end.min(COMPARED.end);
        assert_eq!((stint.start_time, stint.end_time), (minute * MINUTE, end * MINUTE));
        assert_block(reading, minute, stint.block.as_ref());
        minute = end;
    }
    assert_eq!(minute, COMPARED.end);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_resolver_agrees_with_the_rules_and_nothing_changes_before_next_change_time(
        model in towns::town().prop_map(towns::Town::writable),
        here in 0..LOCATIONS,
    ) {
        let town = Town::from_json("random.json", model.json().to_string()).unwrap();
        let is_lucky = |index, day| is_lucky(&model, index, day);
        let reading = Reading::of(&model, &is_lucky);
        follow_next_change_time(&model, &town, &reading, here);
        compare_timeline(&model, &town, &reading);
    }

    /// Every condition of these towns comes round within 30 days.
    #[test]
    fn gaps_and_blocks_that_never_win_are_reported_exactly_when_living_through_every_day_shows_them(
        mut model in towns::town().prop_map(towns::Town::writable),
    ) {
        for block in &mut model.blocks {
            (block.arrive_by, block.is_away, block.period.when.has_a_chance) = Default::default();
        }
        let mut content = model.json();
        for schedule in content["schedules"].as_array_mut().unwrap() {
            schedule["allow"] = json!(["long_wrap", "inside_out"]);
        }
        let town = Town::from_json("random.json", content.to_string()).unwrap();
        let stints = ["true", "false"].into_iter().flat_map(|rain| {
            town.timeline(&query(0, "", &[("rain", rain)]), 30 * DAY, usize::MAX).unwrap().stints
        });
        let winners: BTreeSet<Option<String>> = stints.map(|stint| stint.block.map(|block| block.id.to_string())).collect();
        let says = |code: &str, words: &str| town.warnings().iter().any(|it| it.code.as_str() == code && it.message.starts_with(words));
        prop_assert_eq!(says("gap", ""), winners.contains(&None));
        for (id, block) in model.blocks.iter().enumerate() {
            let (name, wins) = (format!("block `{id}`"), winners.contains(&Some(id.to_string())));
            // A shared block may be meant to hide one of the NPC's own.
            let is_excused = says("special_case_loses", &name) || (model.has_shared_blocks() && !block.is_shared);
            prop_assert!(says("never_active", &name) != wins || (!wins && is_excused), "{}", name);
        }
    }
}
