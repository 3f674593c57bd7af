//! Random inputs. Many aim at what an NPC was last seen using, and some name what does not exist.

use serde_json::{Value, json};

use super::super::protocol::{list, text};
use super::chains::SUMMONS;
use super::dice::{Dice, merged, tidy};
use super::town::{FACTS, LOCATIONS, NEEDS, SCHEDULES, Style, ids, named_npc};
use crate::support::HOUR;

/// What the game knows of its world.
pub struct Scene<'a> {
    pub style: Style,
    pub now: i64,
    /// As `ListNpcs` last gave them.
    pub npcs: &'a [Value],
}

pub fn fact_value(dice: &mut Dice, fact: &str) -> &'static str {
    match fact {
        "rain" => dice.pick(&["true", "false"]),
        "hearts" => dice.pick(&["0", "1.5", "2", "4", "4", "many"]),
        "mood" => dice.pick(&["calm", "sad", "wild"]),
        _ => dice.pick(&["true", "3", "calm"]),
    }
}

impl Scene<'_> {
    pub fn npc(&self, dice: &mut Dice) -> String {
        match dice.below(50) {
            0 => "nobody".to_owned(),
            _ if self.npcs.is_empty() => named_npc(dice).to_owned(),
            _ => text(&self.npcs[dice.below(self.npcs.len() as i64) as usize]["id"]).to_owned(),
        }
    }

    /// Mostly one of whom that was so.
    fn npc_who(&self, dice: &mut Dice, is_so: impl Fn(&Value) -> bool) -> String {
        let fitting: Vec<&Value> = self.npcs.iter().filter(|npc| is_so(npc)).collect();
        if fitting.is_empty() || dice.chance(10) { self.npc(dice) } else { text(&dice.pick(&fitting)["id"]).to_owned() }
    }

    pub fn location(&self, dice: &mut Dice) -> &'static str {
        if dice.chance(4) { "wilds" } else { dice.pick(&[&LOCATIONS[..], &["a", "a", "b"]].concat()) }
    }

    pub fn item(&self, dice: &mut Dice) -> String {
        let in_use = self.npcs.iter().flat_map(|npc| {
            let claimed = list(&npc["claims"]).iter().map(|claim| &claim["itemId"]);
            claimed.chain(list(&npc["placement"]["carriedItemIds"])).chain(npc.get("targetItemId"))
        });
        let in_use: Vec<&str> = in_use.map(text).collect();
        match dice.below(10) {
            0..=5 if !in_use.is_empty() => dice.pick(&in_use).to_owned(),
            _ => dice.pick(&ids("items")),
        }
    }

    /// Removes the added items that NPCs are using.
    pub fn removals(&self) -> Vec<Value> {
        let used = self.npcs.iter().map(|npc| text(&npc["targetItemId"]));
        let added = used.filter(|id| id.starts_with("added") || id.contains('#'));
        added.map(|id| json!({"removeItem": {"itemId": id}})).collect()
    }

    pub fn position(&self, dice: &mut Dice) -> Value {
        let point = self.style.point(dice);
        json!({"x": point[0], "y": point[1], "z": point[2]})
    }

    pub fn subscription(&self, dice: &mut Dice) -> Value {
        let whom = match dice.below(3) {
            0 => json!({"npcIds": dice.several(1, 3, |dice| self.npc(dice))}),
            1 => json!({"locationIds": dice.several(1, 2, |dice| self.location(dice))}),
            _ => json!({"everyone": true}),
        };
        json!({"subscribe": whom})
    }

    pub fn input(&self, dice: &mut Dice) -> Value {
        let npc = self.npc(dice);
        let until = dice.maybe(60, |dice| self.now - 60 + dice.below(4 * HOUR));
        let in_state = |dice: &mut Dice, state: &str| self.npc_who(dice, |npc| npc["doing"]["state"] == state);
        let elsewhere = dice.maybe(50, |dice| self.location(dice));
        let position = dice.maybe(85, |dice| self.position(dice));
        let player = dice.pick(&["p1", "p1", "p2"]);
        match dice.below(43) {
            0..=2 => json!({"embody": {"npcId": self.npc_who(dice, |npc| npc["embodied"] != true)}}),
            3 => json!({"release": {"npcId": self.npc_who(dice, |npc| npc["embodied"] == true)}}),
            4 => json!({"resync": {}}),
            5 => json!({"report": {"npcId": npc, "sequence": dice.below(200), "failed": dice.flag(50)}}),
            6..=9 => {
                let fact = dice.pick(&FACTS);
                let value =
                    if dice.chance(15) { json!({"clear": true}) } else { json!({"value": fact_value(dice, fact)}) };
                let keys = json!({"factId": fact, "npcId": dice.maybe(30, |_| npc), "until": until});
                json!({"setFact": merged(value, keys)})
            }
            10 | 11 => {
                let schedule = dice.maybe(80, |dice| dice.pick(&SCHEDULES));
                json!({"assignSchedule": {"npcId": npc, "scheduleId": schedule, "until": until}})
            }
            12 => json!({"despawn": {"npcId": npc}}),
            13 | 14 => {
                let npc = in_state(dice, "NPC_STATE_DESPAWNED");
                json!({"spawn": {"npcId": npc, "locationId": elsewhere, "position": position}})
            }
            15 => json!({"suspend": {"npcId": npc}}),
            16 | 17 => json!({"resume": {"npcId": in_state(dice, "NPC_STATE_SUSPENDED")}}),
            18 | 19 => self.add_item(dice),
            20 | 21 => json!({"removeItem": {"itemId": self.item(dice)}}),
            22 | 23 => {
                json!({"claimSlot": {"playerId": player, "itemId": self.item(dice), "slot": dice.pick(&[0, 0, 1, 2])}})
            }
            24 | 42 => {
                let item = dice.maybe(25, |dice| self.item(dice));
                json!({"freeSlot": {"playerId": player, "itemId": item, "slot": dice.pick(&[0, 0, 0, 1])}})
            }
            25..=27 => json!({"interrupt": merged(self.interrupt(dice), json!({"deadline": until}))}),
            28 => {
                let running = self.npcs.iter().find_map(|npc| npc["doing"]["interruptId"].as_str());
                let id = running.map_or_else(|| interrupt_id(dice), str::to_owned);
                json!({"endInterrupt": {"interruptId": id, "npcIds": dice.maybe(30, |_| vec![npc])}})
            }
            29..=31 => json!({"moved": {"npcId": npc, "locationId": elsewhere, "position": position}}),
            32 | 33 => json!({"moved": {"itemId": self.item(dice), "locationId": elsewhere, "position": position}}),
            34..=36 => {
                let location = dice.maybe(75, |dice| self.location(dice));
                json!({"moved": {"objectId": "player", "locationId": location, "position": position}})
            }
            37 => json!({"removeObject": {"objectId": "player"}}),
            38 | 39 => {
                let need = dice.pick(&NEEDS[..self.style.needs.max(1)]);
                let level = dice.pick(&[0.0, 5.0, 30.0, 42.5, 100.0, 101.0]);
                json!({"setNeed": {"npcId": npc, "needId": need, "level": level}})
            }
            40 => json!({"resetPatrol": {"npcId": self.npc_who(dice, |npc| npc.get("waypoint").is_some())}}),
            _ => {
                let mut input = self.subscription(dice);
                input["subscribe"]["unsubscribe"] = dice.flag(40);
                input
            }
        }
    }

    pub fn add_item(&self, dice: &mut Dice) -> Value {
        let id = if dice.chance(85) { added_item(dice) } else { self.item(dice) };
        let mut item = tidy(merged(self.style.loose_item(dice), json!({"id": id})));
        if dice.chance(15) {
            item["location"] = self.location(dice).into();
        }
        json!({"addItem": {"itemJson": item.to_string()}})
    }

    fn interrupt(&self, dice: &mut Dice) -> Value {
        let target = match dice.below(3) {
            0 => json!({"locationId": self.location(dice), "markGroupId": "marks"}),
            1 => json!({"itemId": self.item(dice)}),
            _ => json!({}),
        };
        let any_chain = dice.pick(&ids("chains"));
        let keys = json!({
            "interruptId": interrupt_id(dice), "npcIds": dice.several(1, 4, |dice| self.npc(dice)),
            "priority": dice.below(2),
            "chainId": dice.one_of(json!([null, null, SUMMONS, "spare", any_chain, any_chain, any_chain])),
        });
        merged(keys, target)
    }
}

fn added_item(dice: &mut Dice) -> String {
    format!("added{}", dice.below(25))
}

fn interrupt_id(dice: &mut Dice) -> String {
    format!("alarm{}", dice.below(2))
}
