//! Gives a random town jobs, counts, shared schedules, moves, and the other keys that tell stories.

use serde_json::{Value, json};

use super::Dice;
use super::towns::{LOCATIONS, NAMED, NPCS, block};

pub fn has_stories(seed: u64) -> bool {
    seed % 7 < 4
}

fn when(dice: &mut Dice) -> Value {
    let count = |dice: &mut Dice| {
        let test = dice.pick(&[json!({"min": 1}), json!({"min": 1}), json!({"max": 0}), json!({"max": 1})]);
        json!({"facts": {dice.pick(&["things", "made", "workers", "friends"]): test}})
    };
    match dice.below(8) {
        0 => json!({"chance": 0.5}),
        1 => json!({"any": [count(dice), {"facts": {"rain": true}}, {"dates": [-30]}]}),
        2 => json!({"not": {"any": [{"chance": 0.3}, {"facts": {"rain": true}}]}}),
        _ => count(dice),
    }
}

pub fn entries<'a>(owner: &'a mut Value, key: &str) -> &'a mut Vec<Value> {
    owner[key].as_array_mut().unwrap()
}

/// Only keys that need nothing of the town, so that an edit of any town may have them.
pub fn vary_a_block(block: &mut Value, dice: &mut Dice) {
    match dice.below(12) {
        0 => block["activity"] = "away".into(),
        1..=3 => (block["activity"], block["location"]) = ("travel".into(), "b".into()),
        4 => (block["priority"], _) = (dice.pick(&[0, 1]).into(), block.as_object_mut().unwrap().shift_remove("end")),
        5 => block["when"] = json!({"chance": 0.5}),
        _ => {}
    }
    if block["activity"] == "travel" {
        block["with"] = json!([dice.pick(&NPCS[..NAMED]), dice.pick(&NPCS[..NAMED])]);
    } else if block["activity"] == "away" {
        block.as_object_mut().unwrap().shift_remove("with");
    }
}

pub fn moves(dice: &mut Dice) -> Value {
    let when = dice.pick(&[json!({"facts": {"rain": true}}), json!({"every": {"days": 2}}), json!({"chance": 0.5})]);
    json!([{"when": when, dice.pick(&["home", "work"]): dice.pick(&LOCATIONS)}])
}

pub fn participants(dice: &mut Dice) -> Value {
    dice.pick(&[json!("everyone"), json!({"npcs": ["n0", "n1"]}), json!({"schedules": ["s1"], "npcs": ["n2"]})])
}

fn vary_a_chain(chain: &mut Value, dice: &mut Dice) {
    if dice.chance(45) {
        chain["when"] = when(dice);
    }
    for action in entries(chain, "actions") {
        let has_a_destination = action.get("target").is_some()
            || action.get("ownership").is_some()
            || action["action"] == "go_to_interrupt_target";
        match dice.below(12) {
            0 | 1 if !has_a_destination => action["location"] = dice.pick(&["a", "b", "@home", "@work"]).into(),
            2 => {
                action["consumes"] =
                    dice.pick(&[json!({"name": "made"}), json!({"name": "made"}), json!({"name": "x"})])
            }
            3 | 4 => action["output"] = json!({"name": "made", "cap": 2}),
            _ => {}
        }
    }
}

/// `dice` gives those for each entity, so that an edit of the town changes some of this too.
pub fn add(content: &mut Value, dice: &mut dyn FnMut() -> Dice) {
    content["calendar"]["times"] = json!({"dawn": {"jan": "01:00", "default": "02:00"}});
    let counts = [
        ("things", json!({"items": {"name": "x"}})),
        ("made", json!({"items": {"name": "made"}})),
        ("workers", json!({"working_at": dice().pick(&["Anvil", "Seat"])})),
        ("friends", json!({"npcs": &NPCS[..NAMED]})),
    ];
    for (id, mut counts) in counts {
        counts["location"] = dice().pick(&["a", "a", "b"]).into();
        entries(content, "facts").push(json!({"id": id, "counts": counts}));
    }
    let blocks = [1, 3].map(|index| block(&mut dice(), index));
    let fair = json!({"id": "fair", "for": participants(&mut dice()), "jitter_minutes": dice().pick(&[0, 5]), "blocks": blocks});
    entries(content, "schedules").push(fair);
    for block in entries(content, "schedules").iter_mut().flat_map(|it| entries(it, "blocks")) {
        let dice = &mut dice();
        vary_a_block(block, dice);
        match dice.below(12) {
            0 | 1 => block["when"] = when(dice),
            2 => block["start"] = format!("dawn+{}:05", dice.below(20)).into(),
            3 | 4 if block.get("with").is_none() => {
                (block["activity"], block["location"]) = ("work".into(), "a".into())
            }
            _ => {}
        }
    }
    entries(content, "chains").iter_mut().for_each(|chain| vary_a_chain(chain, &mut dice()));
    for (section, percent) in [("npcs", 35), ("items", 30), ("locations", 20), ("links", 12)] {
        for entity in entries(content, section) {
            let dice = &mut dice();
            match section {
                _ if !dice.chance(percent) => {}
                "npcs" => entity["moves"] = moves(dice),
                "items" => entity["facing"] = dice.below(360).into(),
                "locations" => entity["hours"] = json!([{"start": "dawn", "end": "23:00", "when": when(dice)}]),
                _ => entity["when"] = when(dice),
            }
        }
    }
}
