//! Random edits of one world. Many name what an earlier one has removed, and are rejected.

use serde_json::{Value, json};

use super::towns::{block, item, link, location, maybe, without_nulls};
use super::{Dice, common_sense, stories};

/// The towns' own, and some more.
const LOCATIONS: [&str; 8] = ["a", "b", "c", "d", "games", "e", "f", "g"];
const NPCS: [&str; 6] = ["n0", "n3", "n5", "n6", "n7", "n8"];
const SCHEDULES: [&str; 4] = ["s0", "s1", "s2", "s3"];

/// Entries that add to a town, or replace what it has.
pub fn entries(dice: &mut Dice) -> Value {
    let (mut entries, dice) = (plain_entries(dice), &mut dice.aside());
    if let Some(npc) = entries.pointer_mut("/npcs/0").filter(|_| dice.chance(25)) {
        npc["moves"] = stories::moves(dice);
    }
    if let Some(schedule) = entries.pointer_mut("/schedules/0").filter(|_| dice.chance(40)) {
        schedule["blocks"].as_array_mut().unwrap().iter_mut().for_each(|block| stories::vary_a_block(block, dice));
        if dice.chance(50) {
            schedule["for"] = stories::participants(dice);
        }
    }
    let blocks = entries.pointer_mut("/schedules/0/blocks").filter(|_| dice.chance(50)).and_then(Value::as_array_mut);
    blocks.into_iter().flatten().for_each(|block| common_sense::vary_a_block(block, dice));
    entries.pointer_mut("/items/0").into_iter().for_each(|item| common_sense::vary_an_item(item, dice));
    entries
}

fn plain_entries(dice: &mut Dice) -> Value {
    let (place, other) = (dice.pick(&LOCATIONS), dice.pick(&LOCATIONS[..6]));
    let an_item = |dice: &mut Dice| {
        let id = format!("i{}", dice.below(18));
        item(dice, id)
    };
    match dice.below(10) {
        0..=2 => json!({"npcs": [{
            "id": dice.pick(&NPCS), "schedule": dice.pick(&SCHEDULES), "home": place, "work": other, "speed": 1 + dice.below(2),
        }]}),
        3..=5 => {
            let mut furniture = an_item(dice);
            furniture["location"] = place.into();
            json!({"locations": [location(dice, place)], "links": [link(dice, (place, other))], "items": [furniture]})
        }
        6 => {
            let mut road = link(dice, (place, other));
            road["one_way"] = dice.chance(20).into();
            json!({"links": [road]})
        }
        7 | 8 => {
            let first = dice.below(5);
            let blocks: Vec<Value> = (first..6).map(|index| block(dice, index)).collect();
            let parent = maybe(dice, 50, |dice| dice.pick(&SCHEDULES).into());
            json!({"schedules": [without_nulls(json!({"id": dice.pick(&SCHEDULES), "extend": parent, "blocks": blocks}))]})
        }
        _ => json!({"items": [an_item(dice)]}),
    }
}

pub fn edit(dice: &mut Dice) -> Value {
    let removal = |dice: &mut Dice| match dice.below(10) {
        0 => json!({"kind": "npc", "id": "n0", "heir_id": "n1"}),
        1 | 2 => json!({"kind": "npc", "id": dice.pick(&NPCS)}),
        3..=5 => json!({"kind": "location", "id": dice.pick(&LOCATIONS[2..])}),
        6 | 7 => json!({"kind": "link", "id": format!("{}/{}", dice.pick(&LOCATIONS[..3]), dice.pick(&LOCATIONS))}),
        8 => json!({"kind": "schedule", "id": dice.pick(&SCHEDULES[2..])}),
        _ => json!({"kind": "item", "id": format!("i{}", dice.below(18))}),
    };
    match dice.below(10) {
        0 | 1 => json!({"remove": [removal(dice)]}),
        2 => json!({"remove": [removal(dice), removal(dice)], "content_json": entries(dice).to_string()}),
        _ => json!({"content_json": entries(dice).to_string()}),
    }
}
