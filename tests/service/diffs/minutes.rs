//! Holds `diff` against both towns as `resolve` gives them, minute by minute, under every set of facts.

use std::collections::{BTreeMap, HashMap};

use proptest::prelude::*;
use serde_json::Value;
use townclock::{Query, Status, Subject, Town};

use super::towns::{DAYS, FACTS, NPCS, old_and_new, old_and_new_with_choices};
use crate::support::*;

const MINUTE: i64 = 60;
/// Early enough to know where everyone comes from.
const FIRST: i64 = -(DAYS + 3) * DAY;

/// The activity and location.
type Block = Option<(String, String)>;
/// With the seed.
type Facts = (BTreeMap<String, String>, u64);

/// What an NPC does for some minutes, in the words of `diff`.
#[derive(Clone, Debug, Default, PartialEq)]
struct Doing {
    block: Block,
    hindrance: &'static str,
}

/// A game that asks whenever the answer may have changed, and walks each route in the time that it takes.
struct Life {
    doings: Vec<Doing>,
    /// For each minute, an index into those.
    minutes: Vec<usize>,
}

impl Life {
    fn of(town: &Town, npc: &str, home: &str, facts: &Facts) -> Self {
        let mut life = Self { doings: Vec::new(), minutes: Vec::new() };
        let (mut time, mut here, mut arrival) = (FIRST, home.to_owned(), None);
        while time < (DAYS + 5) * DAY {
            let ask = |here: &str| {
                let mut query = Query::new(Subject::Npc(npc.to_owned()), time);
                query.current_location_id = Some(here.to_owned());
                (query.facts, query.seed) = facts.clone();
                town.resolve(&query).unwrap()
            };
            let block = ask(&here).block.map(|it| (it.activity.to_string(), it.location_id.to_string()));
            if let Some((_, there)) = block.as_ref().filter(|_| time == FIRST) {
                here = there.clone();
            }
            // A timeline takes each block to end at its own location.
            if let Some(before) = life.doings.last().filter(|it| it.block != block).and_then(|it| it.block.as_ref()) {
                here = before.1.clone();
                arrival = None;
            }
            arrival = arrival.or(ask(&here).route.map(|route| time + route.travel_seconds));
            if arrival.take_if(|arrival| *arrival <= time).is_some() {
                here = block.clone().unwrap().1;
            }
            let answer = ask(&here);
            let hindrance = match answer.status {
                _ if arrival.is_some() => "on_the_way",
                Status::NoRoute => "no_route",
                Status::Waiting if time < answer.block.unwrap().start_time => "early",
                Status::Waiting => "closed",
                _ => "",
            };
            time = answer.next_change_time.min(arrival.unwrap_or(i64::MAX));
            life.minutes.resize(((time - FIRST) / MINUTE) as usize, life.doings.len());
            life.doings.push(Doing { block, hindrance });
        }
        life
    }

    fn at(&self, time: i64) -> &Doing {
        &self.doings[self.minutes[((time - FIRST) / MINUTE) as usize]]
    }
}

/// Each fact is left alone, or set. The sets have various seeds.
fn every_set_of_facts() -> Vec<Facts> {
    FACTS.iter().fold(vec![Facts::default()], |sets, (fact, values)| {
        let with = |(set, seed): &Facts, value: &str| {
            (set.clone().into_iter().chain([(fact.to_string(), value.to_owned())]).collect(), seed + value.len() as u64)
        };
        sets.iter().flat_map(|set| values.iter().map(|value| with(set, value)).chain([set.clone()])).collect()
    })
}

struct Reported {
    facts: Facts,
    times: std::ops::Range<i64>,
    blocks: [Block; 2],
    hindrances: [String; 2],
    arrivals: [Option<i64>; 2],
    also_on: Vec<i64>,
}

impl Reported {
    /// What it says of the day and time, if anything. It is on its way until an arrival.
    fn at(&self, time: i64) -> Option<[(Block, &str); 2]> {
        let since = |time: i64| (time - self.times.start).rem_euclid(DAY);
        let of_a_side = |side: usize| {
            let is_walking = self.arrivals[side].is_some_and(|arrival| since(time) < since(arrival));
            (self.blocks[side].clone(), if is_walking { "on_the_way" } else { self.hindrances[side].as_str() })
        };
        (since(time) < self.times.end - self.times.start).then(|| [0, 1].map(of_a_side))
    }
}

fn reported(diff: &Value, npc: &str) -> Vec<Reported> {
    let groups =
        diff["changed"].as_array().unwrap().iter().filter(|it| column(&it["npcs"], "id").contains(&npc.to_owned()));
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let read = |change: &Value| Reported {
        facts: (serde_json::from_value(change["facts"].clone()).unwrap(), change["seed"].as_u64().unwrap()),
        times: change["start_time"].as_i64().unwrap()..change["end_time"].as_i64().unwrap(),
        blocks: ["old", "new"]
            .map(|side| change[side].as_object().map(|it| (text(&it["activity"]), text(&it["locations"][0])))),
        hindrances: ["old", "new"].map(|side| text(&change[side]["hindrance"])),
        arrivals: ["old", "new"].map(|side| change[side]["arrives"].as_i64()),
        also_on: serde_json::from_value(change["also_on_days"].clone()).unwrap(),
    };
    groups.flat_map(|group| group["changes"].as_array().unwrap()).map(read).collect()
}

fn compare(documents: &[Value; 2], diff: &Value, npc: usize) -> Result<(), TestCaseError> {
    let towns = documents.each_ref().map(|it| Town::from_json("town.json", it.to_string()).unwrap());
    let lives = |facts: &Facts| {
        [0, 1].map(|side| {
            Life::of(&towns[side], NPCS[npc], documents[side]["npcs"][npc]["home"].as_str().unwrap(), facts)
        })
    };
    let reported = reported(diff, NPCS[npc]);
    let mut all: HashMap<Facts, [Life; 2]> =
        every_set_of_facts().into_iter().map(|it| (it.clone(), lives(&it))).collect();

    // All that it says is true.
    for change in &reported {
        let lives = all.entry(change.facts.clone()).or_insert_with(|| lives(&change.facts));
        let at = |time: i64| lives.each_ref().map(|life| (life.at(time).block.clone(), life.at(time).hindrance));
        let day = change.times.start.div_euclid(DAY);
        let has_it = |other: i64| {
            let mut times = change.times.clone().step_by(MINUTE as usize).map(|time| time + (other - day) * DAY);
            times.all(|time| at(time)[0] != at(time)[1] && change.at(time) == Some(at(time)))
        };
        prop_assert!(has_it(day), "{:?} with {:?}", change.times, change.facts);
        prop_assert_eq!(&change.also_on, &Vec::from_iter((day + 1..day + 3).filter(|day| has_it(*day))));
    }
    // On its first example's day, no minute of a walk or a wait is left out either.
    if let Some(first) = reported.first() {
        for time in (0..DAY).step_by(MINUTE as usize).map(|time| time + first.times.start.div_euclid(DAY) * DAY) {
            let now = all[&first.facts].each_ref().map(|life| (life.at(time).block.clone(), life.at(time).hindrance));
            let is_told = now[0] == now[1] || reported.iter().any(|it| it.at(time).as_ref() == Some(&now));
            prop_assert!(is_told, "{now:?} at {time} with {:?}", first.facts);
        }
    }
    // It names whoever differs at all, and shows each other activity or location at its time of day.
    for facts in every_set_of_facts() {
        for time in (0..DAYS * DAY).step_by(MINUTE as usize) {
            let [old, new] = all[&facts].each_ref().map(|life| life.at(time));
            let shows_it = |it: &Reported| {
                (&it.blocks[0], &it.blocks[1]) == (&old.block, &new.block)
                    && (time - it.times.start).rem_euclid(DAY) < it.times.end - it.times.start
            };
            let is_told =
                if old.block == new.block { old == new || !reported.is_empty() } else { reported.iter().any(shows_it) };
            prop_assert!(is_told, "{} at {time} with {facts:?} was {old:?}, and is {new:?}", NPCS[npc]);
        }
    }
    Ok(())
}

/// A change may give all of a block's choices, so this asks less: that each side's location is among those given, and
/// that nobody who differs is left out.
fn compare_choices(documents: &[Value; 2], diff: &Value, npc: usize) -> Result<(), TestCaseError> {
    let towns = documents.each_ref().map(|it| Town::from_json("town.json", it.to_string()).unwrap());
    let location = |side: usize, facts: &Facts, time| {
        let mut query = Query::new(Subject::Npc(NPCS[npc].to_owned()), time);
        (query.facts, query.seed) = facts.clone();
        towns[side].resolve(&query).unwrap().block.map(|it| Value::from(it.location_id.as_str()))
    };
    let groups = diff["changed"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| column(&it["npcs"], "id").contains(&NPCS[npc].to_owned()));
    let changes: Vec<&Value> = groups.flat_map(|group| group["changes"].as_array().unwrap()).collect();
    for (change, told) in changes.iter().zip(reported(diff, NPCS[npc])) {
        for (side, key) in ["old", "new"].into_iter().enumerate() {
            let (found, given) = (location(side, &told.facts, told.times.start), change[key]["locations"].as_array());
            prop_assert!(found.map_or(given.is_none(), |it| given.is_some_and(|all| all.contains(&it))), "{change}");
        }
    }
    for facts in every_set_of_facts().into_iter().filter(|_| changes.is_empty()) {
        for time in (0..DAYS * DAY).step_by(HOUR as usize) {
            prop_assert_eq!(
                location(0, &facts, time),
                location(1, &facts, time),
                "{} at {} with {:?}",
                NPCS[npc],
                time,
                facts
            );
        }
    }
    Ok(())
}

fn config() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(60, |it| it.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 30,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_diff_follows_editions_and_choices(documents in old_and_new_with_choices()) {
        let project = Project::new(&[]);
        project.write("old.json", documents[0].to_string());
        project.write("new.json", documents[1].to_string());
        let diff = project.run("diff old.json new.json --format json").expect(0, "").json();
        for npc in 0..NPCS.len() {
            compare_choices(&documents, &diff, npc).map_err(|fault| TestCaseError::fail(format!("{fault}\n{}\n{}", documents[0], documents[1])))?;
        }
    }

    #[test]
    fn a_diff_is_true_and_leaves_nothing_out(documents in old_and_new()) {
        let project = Project::new(&[]);
        project.write("old.json", documents[0].to_string());
        project.write("new.json", documents[1].to_string());
        let diff = project.run("diff old.json new.json --format json").expect(0, r#""complete": true"#).json();
        for npc in 0..NPCS.len() {
            compare(&documents, &diff, npc).map_err(|fault| TestCaseError::fail(format!("{fault}\n{}\n{}", documents[0], documents[1])))?;
        }
    }
}
