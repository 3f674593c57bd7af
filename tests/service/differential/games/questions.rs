//! Random calls that change nothing.

use serde_json::{Value, json};

use super::super::content::{SECTIONS, kind_of};
use super::dice::{Dice, merged, tidy};
use super::inputs::{Scene, fact_value};
use super::town::{FACTS, SCHEDULES, ids};
use crate::support::{DAY, number};

/// Gives the method and the request. `cursor` is the world's last.
pub fn question(dice: &mut Dice, scene: &Scene, world: &str, cursor: &Value) -> (&'static str, Value) {
    let page_size = dice.maybe(40, |dice| 3 + dice.below(5));
    let section = dice.pick(&SECTIONS);
    match dice.below(16) {
        0..=2 => ("GetNpc", json!({"worldId": world, "npcId": scene.npc(dice), "explain": dice.flag(70)})),
        3 => ("GetWorld", json!({"worldId": if dice.chance(90) { world } else { "nowhere" }})),
        4..=6 => {
            let method = dice.pick(&["ListNpcs", "ListClaims", "ListClaims"]);
            let location = dice.maybe(60, |dice| scene.location(dice));
            (method, json!({"worldId": world, "locationId": location, "pageSize": page_size}))
        }
        7 => {
            let epoch = if dice.chance(85) { cursor["epoch"].clone() } else { json!("987654") };
            let cursor = json!({"epoch": epoch, "sequence": (number(&cursor["sequence"]) - dice.below(12)).max(0)});
            ("ReadCommands", json!({"worldId": world, "cursor": cursor, "pageSize": 5}))
        }
        8 => ("ListWorlds", json!({"pageSize": dice.below(2)})),
        9 | 10 => ("ResolveActivity", resolve(dice, scene)),
        11 => ("BatchResolveActivity", json!({"requests": dice.several(2, 6, |dice| resolve(dice, scene))})),
        12 => {
            let start = scene.now - dice.below(DAY);
            let range = json!({"startTime": start, "endTime": start + dice.below(2 * DAY), "pageSize": page_size});
            ("GetTimeline", merged(subject(dice, scene), range))
        }
        13 => ("Steer", json!({"frames": dice.several(1, 4, |dice| frame(dice, scene))})),
        14 => ("GetEntity", json!({"kind": kind_of(section), "id": dice.pick(&ids(section))})),
        _ => ("ListEntities", json!({"kind": kind_of(section), "pageSize": page_size})),
    }
}

fn subject(dice: &mut Dice, scene: &Scene) -> Value {
    let places = json!({"home": scene.location(dice), "work": "b", "haunt": "c"});
    let whose = match dice.below(6) {
        0 => json!({"scheduleId": dice.pick(&SCHEDULES), "places": places}),
        1 => {
            json!({"scheduleJson": tidy(scene.style.entity(dice, "schedules", "inline")).to_string(), "places": places})
        }
        _ => json!({"npcId": scene.npc(dice), "places": dice.maybe(15, |_| places)}),
    };
    let fact = dice.pick(&FACTS);
    let keys = json!({
        "facts": dice.maybe(40, |dice| json!({fact: fact_value(dice, fact)})), "seed": dice.below(3),
        "speed": dice.maybe(20, |_| scene.style.metres(0.7)),
    });
    merged(whose, keys)
}

fn resolve(dice: &mut Dice, scene: &Scene) -> Value {
    if let Some(npc) = scene.npcs.iter().find(|_| dice.chance(6)) {
        let (id, location) = (&npc["id"], &npc["doing"]["locationId"]);
        return json!({"npcId": id, "time": scene.now, "currentLocationId": location, "explain": true});
    }
    let keys = json!({
        "time": scene.now + dice.below(DAY) / 300 * 300,
        "currentLocationId": dice.maybe(90, |dice| scene.location(dice)),
        "issueCommand": dice.flag(50), "explain": dice.flag(50),
    });
    merged(subject(dice, scene), keys)
}

fn frame(dice: &mut Dice, scene: &Scene) -> Value {
    let steering = if dice.chance(50) {
        let target = dice.maybe(90, |dice| scene.position(dice));
        json!({"seek": {"target": target, "stopRadius": dice.one_of(json!([null, 0, 6])), "follow": dice.flag(40)}})
    } else {
        let waypoints = dice.several(0, 3, |dice| scene.position(dice));
        let (index, radius, loops) = (dice.below(2), dice.pick(&[0, 6]), dice.chance(50));
        json!({"patrol": {"waypoints": waypoints, "waypointIndex": index, "arriveRadius": radius, "loop": loops}})
    };
    let body = json!({
        "position": scene.position(dice), "velocity": dice.maybe(50, |dice| scene.position(dice)),
        "seconds": dice.pick(&[0.016, 0.1, 5.0, -1.0]), "physics": dice.pick(&["", "dynamic"]),
    });
    merged(body, steering)
}
