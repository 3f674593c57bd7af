//! Small, crowded, random towns, and random inputs for them.

use serde_json::{Value, json};

use super::chains::{chain, moving_chain};
use super::{Dice, common_sense, random_edits, stories};
use crate::content::CROWDED_FROM;
use crate::time::{HOUR, Time};
use crate::town::Town;
use crate::world::InputKind;

pub const LOCATIONS: [&str; 5] = ["a", "b", "c", "d", "games"];
const TAGS: [&str; 3] = ["Seat", "Bed", "Anvil"];
pub const NPCS: [&str; 7] = ["n0", "n1", "n2", "n3", "n4", "n5", "n6"];
const NEEDS: [&str; 2] = ["hunger", "rest"];
const ITEMS: i64 = 14;
const CHAINS: i64 = 11;
/// How many of the NPCs the content names as targets and guests.
pub const NAMED: usize = 3;

pub fn without_nulls(mut value: Value) -> Value {
    value.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    value
}

pub fn point(dice: &mut Dice) -> Value {
    json!([dice.below(12), dice.below(12)])
}

pub fn map_point(dice: &mut Dice) -> Value {
    json!([dice.below(90), dice.below(90)])
}

pub fn maybe(dice: &mut Dice, percent: i64, make: impl FnOnce(&mut Dice) -> Value) -> Value {
    if dice.chance(percent) { make(dice) } else { Value::Null }
}

fn when(dice: &mut Dice) -> Value {
    dice.pick(&[json!({"facts": {"rain": true}}), json!({"facts": {"rain": false}}), json!({"every": {"days": 2}})])
}

fn hours(dice: &mut Dice) -> Value {
    if dice.chance(40) {
        return json!([{"start": "00:00", "end": "24:00", "when": {"facts": {"rain": false}}}]);
    }
    json!([without_nulls(
        json!({"start": format!("{}:00", dice.below(9)), "end": format!("{}:00", 12 + dice.below(12)), "when": maybe(dice, 30, when)})
    )])
}

pub fn item(dice: &mut Dice, id: String) -> Value {
    let seats = dice.pick(&[
        Value::Null,
        json!(1),
        json!(2),
        json!(70),
        json!([{"mount_point": [1, 1]}, {"control_point": true, "dismount_point": [2, 2]}]),
    ]);
    without_nulls(json!({
        "id": id, "location": dice.pick(&LOCATIONS[..4]), "name": dice.pick(&["x", "y"]), "tags": [dice.pick(&TAGS)],
        "position": maybe(dice, 85, point), "portable": dice.chance(30), "seats": seats,
        "owner": maybe(dice, 15, |dice| dice.pick(&[json!({"npc": "n0"}), json!({"home": "a"}), json!({"work": "b"})])),
        "points_of_interest": maybe(dice, 20, |dice| json!([{"action": "use", "position": point(dice), "performed_standing": dice.chance(50)}])),
    }))
}

pub fn location(dice: &mut Dice, id: &str) -> Value {
    let inside = |value: Value| if id == "games" { Value::Null } else { value };
    without_nulls(json!({
        "id": id, "position": map_point(dice), "entrance": maybe(dice, 80, point), "hours": maybe(dice, 30, hours),
        "zones": inside(json!([{"rectangle": [[0, 0], [8, 8]]}])), "routes": inside(json!([{"points": [point(dice), point(dice), [20, 20]]}])),
        "waypoints": {"hub": point(dice), "store": point(dice), "w": point(dice), "far_out": [30, 3]},
        "mark_groups": [{"id": "m", "marks": [{"position": point(dice)}, {"position": point(dice)}]}],
    }))
}

pub fn link(dice: &mut Dice, (from, to): (&str, &str)) -> Value {
    let (minutes, is_a_ferry) = (maybe(dice, 50, |dice| dice.pick(&[0, 5, 20]).into()), dice.chance(20));
    let crossings = (0..24)
        .step_by(1 + dice.below(4) as usize)
        .map(|hour| json!({"start": format!("{hour}:15"), "end": format!("{hour}:20")}));
    without_nulls(json!({
        "from": from, "to": to, "minutes": minutes, "when": maybe(dice, 15, when), "wait": is_a_ferry.then_some(true),
        "hours": if is_a_ferry { crossings.collect() } else { maybe(dice, 15, hours) },
        "points": maybe(dice, 30, |dice| json!([map_point(dice), map_point(dice)])),
    }))
}

fn shop_fittings(location: &str) -> [Value; 4] {
    let at = |id: &str, x, key: &str, value| json!({"id": format!("{location}-{id}"), "location": location, "position": [x, 7], key: value});
    [
        at("shelf", 7, "tags", json!(["Table.Display"])),
        at("counter", 1, "tags", json!(["Table.Trade"])),
        at("ware", 7, "portable", true.into()),
        at("other-ware", 6, "portable", true.into()),
    ]
}

fn need(dice: &mut Dice, id: &str) -> Value {
    let way = |dice: &mut Dice| {
        without_nulls(json!({
            "activity": dice.pick(&["eat", "sleep", "social", "idle"]), "interaction_tag": dice.pick(&TAGS), "restore_per_hour": 40 + dice.below(200),
            "location": dice.pick(&["a", "b", "games", "@home"]), "chain": maybe(dice, 25, |dice| format!("c{}", dice.below(CHAINS)).into()),
        }))
    };
    let ways: Vec<Value> = (0..=dice.below(3)).map(|_| way(dice)).collect();
    json!({"id": id, "drain_per_hour": 2 + dice.below(12), "threshold": 50, "critical": dice.below(50), "satisfied": 60 + dice.below(41), "met_by": ways})
}

pub fn block(dice: &mut Dice, index: i64) -> Value {
    let (start, activity) =
        (index * 4 + dice.below(2), dice.pick(&["work", "eat", "sleep", "social", "idle", "travel", "custom"]));
    let with =
        (["eat", "social"].contains(&activity) && dice.chance(60)).then(|| [(); 2].map(|()| dice.pick(&NPCS[..NAMED])));
    without_nulls(json!({
        "id": format!("b{index}"), "start": format!("{start}:00"), "end": format!("{}:{}0", start + dice.below(7), 1 + dice.below(2) * 2),
        "activity": activity, "with": with, "interaction_tag": dice.pick(&TAGS),
        "location": dice.pick(&["a", "a", "b", "c", "d", "games", "@home", "@work"]), "arrive_by": dice.chance(30),
        "chain": maybe(dice, 45, |dice| format!("c{}", dice.below(CHAINS)).into()), "when": maybe(dice, 20, when),
        "yields_to_needs": dice.pick(&["never", "critical", "always"]), "position": maybe(dice, 20, point), "radius": dice.pick(&[0, 0, 3]),
    }))
}

pub fn town(seed: u64, edit: u64) -> Town {
    Town::from_json("random.json", content(seed, edit).to_string()).unwrap()
}

/// The same town with a chain that nobody runs. It seeks everyone, so nobody is ever deferred.
pub fn stepped_town(seed: u64) -> Town {
    let mut content = content(seed, 0);
    let seeks = NPCS.map(|npc| json!({"action": "seek", "target": {"npc": npc}}));
    content["chains"].as_array_mut().unwrap().push(json!({"id": "unused", "actions": seeks}));
    Town::from_json("stepped.json", content.to_string()).unwrap()
}

/// `edit` changes about one entity in eight, and may leave out an NPC or an item.
pub fn content(seed: u64, edit: u64) -> Value {
    let mut editor = Dice::new(seed ^ edit << 32);
    let mut entities = 0;
    let mut dice = || {
        entities += 1;
        Dice::new(seed * 1000 + entities + if edit > 0 && editor.chance(12) { edit << 40 } else { 0 })
    };
    let npc = |mut dice: Dice, id: &str| json!({"id": id, "schedule": format!("s{}", dice.below(3)), "home": dice.pick(&LOCATIONS), "work": dice.pick(&LOCATIONS), "speed": 1 + dice.below(2)});
    let schedule = |dice: &mut dyn FnMut() -> Dice, index| json!({"id": format!("s{index}"), "jitter_minutes": if index == 2 { 20 } else { 0 }, "blocks": (0..6).map(|it| block(&mut dice(), it)).collect::<Vec<_>>()});
    let mut content = json!({
        "calendar": {"time_scale": 20},
        "facts": [{"id": "rain", "default": false}],
        "locations": LOCATIONS.map(|id| location(&mut dice(), id)),
        "links": ([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"), ("d", "games")].map(|ends| link(&mut dice(), ends))),
        "items": LOCATIONS[..4].iter().flat_map(|it| shop_fittings(it)).chain((0..ITEMS).map(|index| item(&mut dice(), format!("i{index}")))).collect::<Vec<_>>(),
        "needs": NEEDS[..seed as usize % 3].iter().map(|id| need(&mut dice(), id)).collect::<Vec<_>>(),
        "chains": (0..CHAINS).map(|index| if index < 5 { chain(&mut dice(), index, seed) } else { moving_chain(&mut dice(), index) }).collect::<Vec<_>>(),
        "schedules": (0..3).map(|index| schedule(&mut dice, index)).collect::<Vec<_>>(),
        "npcs": NPCS.map(|id| npc(dice(), id)),
    });
    // One town in four has a location that is searched by its index.
    for index in 0..if seed % 4 == 1 { CROWDED_FROM } else { 0 } {
        let mut more = item(&mut dice(), format!("more{index}"));
        more["location"] = "a".into();
        more["tags"] = if index % 3 == 0 { more["tags"].take() } else { json!(["Crate"]) };
        content["items"].as_array_mut().unwrap().push(more);
    }
    if stories::has_stories(seed) {
        stories::add(&mut content, &mut dice);
    }
    if common_sense::has_common_sense(seed) {
        common_sense::add(&mut content, &mut dice);
    }
    for (section, spared) in
        [("npcs", NAMED), ("items", 17), ("locations", 5), ("chains", CHAINS as usize), ("schedules", 3), ("needs", 0)]
            .into_iter()
            .filter(|_| edit > 0)
    {
        let list = content[section].as_array_mut().unwrap();
        if spared < list.len() && editor.chance(50) {
            list.remove(spared + editor.below((list.len() - spared) as i64) as usize);
        }
        let turn = editor.below(list.len().min(3) as i64);
        list.rotate_left(turn as usize);
    }
    content
}

/// Any input that does not concern bodies.
pub fn input(dice: &mut Dice, now: Time) -> InputKind {
    let (npc, item_id, location) = (
        dice.pick(&NPCS),
        format!("i{}", dice.pick(&[0, 0, ITEMS - 2]) + dice.below(ITEMS + 2) % 4 * dice.pick(&[1, 3])),
        dice.pick(&LOCATIONS),
    );
    let item_id = if dice.chance(20) {
        format!("{}-{}", dice.pick(&["a", "b"]), dice.pick(&["shelf", "counter", "ware"]))
    } else {
        item_id
    };
    let (until, interrupt) = (dice.chance(60).then(|| now + 1 + dice.below(5 * HOUR)), format!("x{}", dice.below(3)));
    let (mark_location, group, target_item) =
        dice.pick(&[("", "", ""), (location, "m", ""), ("", "", item_id.as_str())]);
    let input = match dice.below(40) {
        25 | 26 => json!({"hold": {"npc_id": npc, "face_object_id": dice.pick(&["", "player"]), "deadline": until}}),
        27 => json!({"unhold": {"npc_id": npc}}),
        28 => json!({"interrupt": {
            "interrupt_id": interrupt, "location_ids": [location], "deadline": until, "gait": dice.pick(&["", "walk", "sprint"]),
            "chain_id": dice.pick(&["", "c0", "c5"]), "location_id": mark_location, "mark_group_id": group,
        }}),
        29 => json!({"moved": {"npc_id": npc, "map_position": map_point(dice)}}),
        30 => json!({"moved": {"object_id": "player", "map_position": map_point(dice)}}),
        31 => json!({"set_time_scale": {"time_scale": dice.pick(&[0.0, 7.5, 40.0])}}),
        32 => json!({"set_places": {"npc_id": npc, "places": {dice.pick(&["home", "work"]): location}}}),
        33..=36 => json!({"edit_world": random_edits::edit(dice)}),
        0 | 1 | 37.. => {
            json!({"set_fact": {"fact_id": "rain", "value": dice.chance(50).to_string(), "npc_id": dice.pick(&["", "", npc]), "until": until}})
        }
        2 => json!({"assign_schedule": {"npc_id": npc, "schedule_id": dice.pick(&["", "s0", "s1"]), "until": until}}),
        3 => json!({"despawn": {"npc_id": npc}}),
        4 | 5 => json!({"spawn": {"npc_id": npc, "location_id": dice.pick(&["", location])}}),
        6 => json!({"suspend": {"npc_id": npc}}),
        7 | 8 => json!({"resume": {"npc_id": npc}}),
        9 => json!({"add_item": {"item_json": item(dice, item_id.clone()).to_string()}}),
        10 => json!({"remove_item": {"item_id": item_id}}),
        11 => json!({"claim_slot": {"player_id": "p", "item_id": item_id, "slot": dice.below(3)}}),
        12 => json!({"free_slot": {"player_id": "p"}}),
        13 | 14 => json!({"interrupt": {
            "interrupt_id": interrupt, "npc_ids": [npc, dice.pick(&NPCS), dice.pick(&NPCS)], "priority": dice.below(2), "deadline": until,
            "chain_id": dice.pick(&["", "", "c0", "c3", "c4", "c5", "c6", "c10"]), "location_id": mark_location, "mark_group_id": group, "item_id": target_item,
        }}),
        15 => json!({"end_interrupt": {"interrupt_id": interrupt, "npc_ids": dice.pick(&[&[][..], &[npc]])}}),
        16 => json!({"moved": {"npc_id": npc, "location_id": dice.pick(&["", location]), "position": point(dice)}}),
        17..=20 => {
            json!({"moved": {"object_id": "player", "location_id": dice.pick(&["", "a", location]), "position": point(dice)}})
        }
        21 => json!({"remove_object": {"object_id": "player"}}),
        22 => json!({"set_need": {"npc_id": npc, "need_id": dice.pick(&NEEDS), "level": dice.pick(&[0, 40, 100])}}),
        23 => json!({"reset_patrol": {"npc_id": npc}}),
        _ => json!({"moved": {"item_id": item_id, "location_id": dice.pick(&["", location]), "position": point(dice)}}),
    };
    serde_json::from_value(input).unwrap()
}
