//! Random writes of content, some of which are refused.

use serde_json::{Value, json};

use super::super::content::{Content, SECTIONS, kind_of};
use super::super::protocol::{list, text};
use super::dice::{Dice, tidy};
use super::inputs::Scene;
use super::schedules::allow;
use super::town::ids;

#[derive(Clone, Copy)]
pub enum Edits {
    /// Only `allow` and `meta`.
    Notes,
    /// Only new things that nothing uses.
    Unused,
    Any,
}

/// Gives the method and the request.
pub fn edit(dice: &mut Dice, edits: Edits, content: &Content, scene: &Scene) -> (&'static str, Value) {
    let put = |section, entity: Value| ("PutEntity", json!({"kind": kind_of(section), "json": entity.to_string()}));
    match edits {
        Edits::Notes => {
            let section = dice.pick(&["schedules", "schedules", "chains", "needs"]);
            let section = if list(&content.town[section]).is_empty() { "schedules" } else { section };
            let entity = dice.pick(list(&content.town[section]));
            put(section, with_other_notes(dice, entity))
        }
        Edits::Unused => {
            let section = dice.pick(&["facts", "chains", "schedules", "activities"]);
            let mut entity = scene.style.entity(dice, section, "spare");
            entity["id"] = format!("unused{}", content.revision).into();
            put(section, entity)
        }
        Edits::Any => {
            let (section, id) = subject(dice, scene);
            let has = |section, id: &str| !content.entity(section, id).is_null();
            let (old, new) = (content.entity(section, &id), scene.style.entity(dice, section, &id));
            match dice.below(20) {
                0 | 1 => ("DeleteEntity", json!({"kind": kind_of(section), "id": id})),
                // The later an id is in its list, the less likely other content is to name it.
                2..=5 => {
                    let section = dice.pick(&SECTIONS);
                    let last = ids(section).into_iter().rfind(|id| has(section, id));
                    ("DeleteEntity", json!({"kind": kind_of(section), "id": last.unwrap_or(id)}))
                }
                6 => put(section, broken(dice, new)),
                7 if !old.is_null() => put(section, old),
                8 => {
                    let section = dice.pick(&["npcs", "npcs", "links", "needs", "items"]);
                    let lacking = ids(section).into_iter().find(|id| !has(section, id));
                    put(section, scene.style.entity(dice, section, &lacking.unwrap_or_else(|| ids(section).remove(0))))
                }
                9..=16 if !old.is_null() => put(section, tidy(blend(dice, old, &new))),
                _ => put(section, new),
            }
        }
    }
}

/// A section and an id. Half the time it is something that an NPC was using.
fn subject(dice: &mut Dice, scene: &Scene) -> (&'static str, String) {
    if !scene.npcs.is_empty() && dice.chance(50) {
        let npc = &scene.npcs[dice.below(scene.npcs.len() as i64) as usize];
        let used = [
            ("npcs", &npc["id"]),
            ("schedules", &npc["scheduleId"]),
            ("chains", &npc["chainId"]),
            ("items", &npc["targetItemId"]),
            ("items", &npc["doing"]["itemId"]),
            ("needs", &npc["doing"]["needId"]),
            ("activities", &npc["doing"]["block"]["activity"]),
            ("locations", &npc["doing"]["locationId"]),
        ];
        let road = format!("{}/{}", text(&npc["doing"]["locationId"]), text(&npc["placement"]["road"]["toLocationId"]));
        let mut used = used.map(|(section, id)| (section, text(id).to_owned())).to_vec();
        used.push(("links", road));
        used.retain(|(section, id)| ids(section).contains(id) || id.starts_with("added"));
        if !used.is_empty() {
            return dice.pick(&used);
        }
    }
    let section = dice.pick(&SECTIONS);
    (section, dice.pick(&ids(section)))
}

/// The old entity with one key of the new, which may lie deep inside, as one key of one block does.
fn blend(dice: &mut Dice, mut old: Value, new: &Value) -> Value {
    match (&mut old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let keys = old.keys().chain(new.keys()).filter(|key| *key != "id" && old.get(*key) != new.get(*key));
            let keys: Vec<String> = keys.cloned().collect();
            if !keys.is_empty() {
                let key = dice.pick(&keys);
                let before = old.get(&key).cloned().unwrap_or_default();
                old.insert(key.clone(), blend(dice, before, new.get(&key).unwrap_or(&Value::Null)));
            }
        }
        (Value::Array(old), Value::Array(new)) if old.first().is_some_and(Value::is_object) && !new.is_empty() => {
            let index = dice.below(old.len() as i64) as usize;
            let other = &new[index % new.len()];
            match dice.below(6) {
                0 => _ = old.remove(index),
                1 => old.rotate_left(index),
                // An action cannot have the keys of another kind.
                _ if old[index].get("action") != other.get("action") => old[index] = other.clone(),
                _ => old[index] = blend(dice, old[index].take(), other),
            }
        }
        _ => return new.clone(),
    }
    old
}

fn with_other_notes(dice: &mut Dice, mut entity: Value) -> Value {
    let meta = |dice: &mut Dice| json!({"note": format!("draft {}", dice.below(1000))});
    if entity.get("actions").is_some() {
        entity["meta"] = meta(dice);
    }
    for key in ["blocks", "met_by"] {
        for part in entity.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten() {
            if dice.chance(50) {
                part["allow"] = allow(dice);
            } else {
                part["meta"] = meta(dice);
            }
        }
    }
    entity
}

fn broken(dice: &mut Dice, mut entity: Value) -> Value {
    if !entity.is_object() {
        return json!(-1);
    }
    let keys: Vec<String> = entity.as_object().unwrap().keys().cloned().chain(["colour".to_owned()]).collect();
    entity[dice.pick(&keys)] = dice.one_of(json!(["@nowhere", -5, [], {"npc": "nobody"}]));
    entity
}
