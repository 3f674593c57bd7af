//! Gives a random town an edition, and the keys for work that is broken off, near places and shared things.

use serde_json::{Value, json};

use super::Dice;
use super::stories::entries;

pub fn has_common_sense(seed: u64) -> bool {
    seed % 11 % 3 != 2
}

pub fn vary_a_block(block: &mut Value, dice: &mut Dice) {
    if block.get("chain").is_some() && dice.chance(25) {
        block["once"] = true.into();
    }
    vary_a_place(block, dice);
}

/// Of a block or a need's way.
fn vary_a_place(owner: &mut Value, dice: &mut Dice) {
    if dice.chance(25) {
        let first = owner.as_object_mut().unwrap().shift_remove("location");
        owner["location_choices"] = json!([first, dice.pick(&["b", "c", "d"]), dice.pick(&["a", "@home", "@work"])]);
        owner["choose"] = dice.pick(&["random", "nearest"]).into();
    }
}

pub fn vary_an_item(item: &mut Value, dice: &mut Dice) {
    if dice.chance(12) {
        item["owner"] = json!({"npcs": dice.pick(&[&["n0", "n1"][..], &["n2", "n1", "n0"]])});
    }
}

/// A `finally` is an earlier chain, as an `otherwise` is, so that none leads back to itself.
fn vary_a_chain(chain: &mut Value, index: usize, dice: &mut Dice) {
    if index > 0 && dice.chance(35) {
        chain["finally"] = format!("c{}", dice.below(index as i64)).into();
    }
    for endpoint in entries(chain, "actions").iter_mut().filter_map(|action| action.get_mut("endpoint")) {
        endpoint["keeps_progress"] = dice.chance(35).into();
    }
}

/// `dice` gives those for each entity, so that an edit of the town changes some of this too.
pub fn add(content: &mut Value, dice: &mut dyn FnMut() -> Dice) {
    content["edition"] = dice().pick(&[1, 2, 2, 2]).into();
    for block in entries(content, "schedules").iter_mut().flat_map(|it| entries(it, "blocks")) {
        vary_a_block(block, &mut dice());
    }
    for way in entries(content, "needs").iter_mut().flat_map(|it| entries(it, "met_by")) {
        vary_a_place(way, &mut dice());
    }
    for (index, chain) in entries(content, "chains").iter_mut().enumerate() {
        vary_a_chain(chain, index, &mut dice());
    }
    entries(content, "items").iter_mut().for_each(|item| vary_an_item(item, &mut dice()));
}
