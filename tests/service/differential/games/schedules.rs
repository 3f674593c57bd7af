//! Random schedules, needs and activities.

use serde_json::{Value, json};

use super::dice::{Dice, merged};
use super::town::{CHAINS, Style, TAGS, clock, location, meta, named_npc};

fn place(dice: &mut Dice) -> &'static str {
    if dice.chance(30) { dice.pick(&["@home", "@work", "@haunt"]) } else { location(dice) }
}

pub fn allow(dice: &mut Dice) -> Value {
    dice.one_of(json!([["gap"], ["overlap", "gap"], ["no_matching_item"], ["travel_too_long"]]))
}

impl Style {
    fn chain_id(self, dice: &mut Dice) -> String {
        format!("c{}", if dice.chance(40) { self.favourite_chain } else { dice.below(CHAINS) })
    }

    pub fn schedule(self, dice: &mut Dice, id: &str) -> Value {
        let extends = id != "s0" && dice.chance(if id == "s3" { 80 } else { 10 });
        let mut blocks = Vec::new();
        for index in 0..6 {
            if dice.chance(if extends { 25 } else { 95 }) {
                blocks.push(self.block(dice, index));
            }
        }
        if dice.chance(60) {
            let all_day = json!({"start": "00:00", "end": "24:00", "priority": null, "when": null});
            blocks.push(merged(self.block(dice, 6), all_day));
        }
        json!({
            "extend": extends.then_some("s0"), "blocks": blocks, "allow": dice.maybe(10, allow),
            "jitter_minutes": dice.maybe(30, |dice| dice.pick(&[0.5, 10.0, 90.0])),
        })
    }

    /// The blocks start about four hours apart, and leave gaps and overlaps.
    fn block(self, dice: &mut Dice, index: i64) -> Value {
        let start = index * 240 + dice.pick(&[0, 0, 0, 30, 60, 107]) + if dice.chance(4) { 1200 } else { 0 };
        let end = start + dice.pick(&[5, 120, 240, 240, 240, 240, 300, 480]);
        let priority = dice.one_of(json!([null, null, null, null, null, 1, -1]));
        let has_end = !priority.is_null() || dice.chance(85);
        let activity = dice.pick(&[
            "work", "work", "eat", "sleep", "social", "visit", "idle", "idle", "travel", "custom", "forge", "feast",
        ]);
        let is_sociable = ["eat", "social", "visit", "feast"].contains(&activity);
        let needs_a_tag = !["idle", "forge"].contains(&activity);
        let has_choices = dice.chance(12);
        json!({
            "id": format!("b{index}"), "start": clock(start), "priority": priority, "activity": activity,
            "end": has_end.then(|| clock(if start < 1440 && dice.chance(60) { end % 1440 } else { end.min(2880) })),
            "location": (!has_choices).then(|| if is_sociable && dice.chance(50) { "a" } else { place(dice) }),
            "location_choices": has_choices.then(|| dice.several(1, 3, place)),
            "interaction_tag": dice.maybe(if needs_a_tag { 100 } else { 40 }, |dice| dice.pick(&TAGS)),
            "with": dice.maybe(if is_sociable { 60 } else { 0 }, |dice| dice.several(1, 2, named_npc)),
            "chain": dice.maybe(if is_sociable { self.chains / 3 } else { self.chains }, |dice| self.chain_id(dice)),
            "when": dice.maybe(20, |dice| self.when(dice)), "arrive_by": dice.flag(30),
            "animation_tag": dice.maybe(15, |_| "Whistle"),
            "yields_to_needs": dice.one_of(json!([null, "never", "critical", "always", "always"])),
            "position": dice.maybe(20, |dice| self.point(dice)), "radius": dice.maybe(25, |_| self.metres(3.0)),
            "allow": dice.maybe(10, allow), "meta": meta(dice),
        })
    }

    pub fn need(self, dice: &mut Dice) -> Value {
        let way = |dice: &mut Dice| {
            let chain = dice.maybe(25, |dice| self.chain_id(dice));
            let activities = ["eat", "eat", "sleep", "social", "idle", "feast"];
            json!({
                "activity": dice.maybe(if chain.is_null() { 100 } else { 50 }, |dice| dice.pick(&activities)),
                "chain": chain, "location": dice.maybe(80, place), "interaction_tag": dice.pick(&TAGS),
                "restore_per_hour": 40 + dice.below(300),
                "animation_tag": dice.maybe(15, |_| "Sigh"), "allow": dice.maybe(10, allow), "meta": meta(dice),
            })
        };
        json!({
            "drain_per_hour": dice.pick(&[0.0, 2.0, 4.375, 7.0, 12.0, 25.0]), "met_by": dice.several(1, 3, way),
            "threshold": dice.one_of(json!([null, 50, 55.5])), "critical": dice.maybe(70, |dice| dice.below(31)),
            "satisfied": dice.maybe(70, |dice| 60 + dice.below(41)),
        })
    }

    pub fn activity(self, dice: &mut Dice, id: &str) -> Value {
        let step = |dice: &mut Dice, name: &str| {
            let actions = dice.several(1, 2, |dice| self.plain_action(dice));
            json!({"action_type": name, "animation_tag": dice.maybe(40, |_| "Busy"), "actions": actions})
        };
        let steps = |dice: &mut Dice| {
            let names = &["Prepare", "Begin", "Go on"][dice.below(3) as usize..];
            names.iter().map(|name| step(dice, name)).collect::<Value>()
        };
        let keys = match id {
            "idle" => return json!({"steps": steps(dice)}),
            "feast" => json!({"like": dice.pick(&["eat", "social"])}),
            _ => json!({"like": dice.pick(&["work", "custom", "sleep"]), "interaction_tag": dice.pick(&TAGS)}),
        };
        let rest = json!({
            "steps": dice.maybe(50, steps), "animation_tag": dice.maybe(30, |_| "Toil"),
            "requires_reservation": dice.maybe(25, |dice| dice.chance(40)),
        });
        merged(keys, rest)
    }
}
