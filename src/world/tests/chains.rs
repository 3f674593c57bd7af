//! Random chains, of every action.

use serde_json::{Value, json};

use super::Dice;
use super::towns::{NAMED, NPCS, maybe, point, without_nulls};
use crate::town::Town;

fn action(dice: &mut Dice, kinds: &[&str]) -> Value {
    let kind = dice.pick(kinds);
    without_nulls(json!({
        "action": kind,
        "zone": kind.ends_with("zone").then(|| 1 + dice.below(10) / 9),
        "ownership": (kind == "location_entrance").then(|| dice.pick(&["all", "all", "home", "work"])),
        "item": maybe(dice, 60, |dice| dice.pick(&[json!({"name": "x"}), json!({"tag": "Seat"}), json!({}), json!({"name": "made"}), json!({"in_use": false})])),
        "mount": dice.pick(&["auto", "auto", "auto", "keep", "unmounted"]),
        "update_each_loop": dice.chance(15),
        "endpoint": maybe(dice, 40, |dice| json!({"action": "use", "duration_seconds": 300 * dice.below(5)})),
        "output": maybe(dice, 6, |_| json!({"name": "made", "cap": 2})),
    }))
}

/// In half of the towns no action watches an item's holders, since one that does keeps them from being deferred.
pub fn chain(dice: &mut Dice, index: i64, seed: u64) -> Value {
    #[rustfmt::skip]
    let all = [
        "idle", "locate", "locate", "locate_random", "locate_in_zone", "random_location_in_zone", "pick_up", "drop_off", "mount",
        "mount", "dismount", "await_mount_filled", "follow_route", "follow_route_reverse", "location_entrance", "go_to_interrupt_target",
    ];
    let kinds =
        if index == 0 { &["follow_route", "idle", "follow_route_reverse", "location_entrance"][..] } else { &all };
    let mut actions: Vec<Value> = (0..=dice.below(4)).map(|_| action(dice, kinds)).collect();
    if index == 1 && dice.chance(50) {
        let stay = |kind| json!({"action": kind, "endpoint": {"duration_seconds": 100 * dice.below(9)}});
        actions = ["locate", "mount", "location_entrance"].map(stay).into();
    }
    for action in actions.iter_mut().filter(|_| seed % 8 < 4) {
        if action["action"] == "await_mount_filled" || action["item"].get("in_use").is_some() {
            *action = json!({"action": "locate"});
        }
    }
    let otherwise = (index > 0 && dice.chance(50)).then(|| format!("c{}", dice.below(index)));
    without_nulls(json!({"id": format!("c{index}"), "actions": actions, "otherwise": otherwise}))
}

fn target(dice: &mut Dice) -> Value {
    let choices = [
        json!({"point": point(dice)}),
        json!({"item": "i0"}),
        json!({"npc": dice.pick(&NPCS[..NAMED])}),
        json!({"object": "player"}),
    ];
    dice.pick(&choices)
}

/// Chains 5 and on. Each may branch to, or fall back on, any before it.
pub fn moving_chain(dice: &mut Dice, index: i64) -> Value {
    let earlier =
        |dice: &mut Dice| format!("c{}", dice.pick(&[0, 3, index - 1, index - 1, (index - 2).max(5).min(index - 1)]));
    let waypoint = |dice: &mut Dice| {
        let choices = [point(dice), point(dice), json!("w"), Value::Null];
        dice.pick(&choices)
    };
    let mut actions: Vec<Value> = Vec::new();
    for _ in 0..=dice.below(3) / 2 {
        let kind = dice.pick(match index {
            5 => &["patrol"][..],
            6 => &["shop"],
            7 => &["escort"],
            _ => &["seek", "seek", "patrol", "wander", "shop", "distance_check", "distance_check", "other"],
        });
        let mut first = match kind {
            "seek" => {
                json!({"action": kind, "target": target(dice), "follow": dice.chance(40), "stop_radius": dice.below(3)})
            }
            "escort" => json!({"action": "seek", "target": {"npc": dice.pick(&NPCS[..NAMED])}, "follow": true}),
            "patrol" => {
                json!({"action": kind, "waypoints": (0..dice.below(6)).map(|_| waypoint(dice)).collect::<Vec<_>>(), "loop": dice.chance(60)})
            }
            "wander" => json!({"action": kind, "hub": "hub"}),
            "shop" => json!({"action": "wander", "hub": "hub", "store": "store"}),
            "other" => json!({"action": dice.pick(&["mount", "idle", "location_entrance"])}),
            _ => {
                json!({"action": kind, "target": target(dice), "threshold": 2 + dice.below(8), "near": earlier(dice), "far": earlier(dice)})
            }
        };
        first["mount"] = dice.pick(&["auto", "auto", "auto", "auto", "keep", "unmounted"]).into();
        first["endpoint"] = maybe(dice, 40, |dice| json!({"duration_seconds": 200 * dice.below(3)}));
        actions.push(without_nulls(first));
        let errands =
            ["go_to_store", "look_at", "grab_item", "go_to_trade", "trade_item"].map(|it| json!({"action": it}));
        actions.extend(errands.into_iter().take(if kind == "shop" { dice.pick(&[3, 5, 5, 5]) } else { 0 }));
    }
    without_nulls(
        json!({"id": format!("c{index}"), "actions": actions, "otherwise": dice.chance(30).then(|| earlier(dice))}),
    )
}

#[test]
fn the_notes_of_a_steps_action_are_no_part_of_its_print() {
    let print = |action: serde_json::Value| {
        let town = json!({"activities": [{"id": "idle", "steps": [{"action_type": "Loaf", "actions": [action]}]}]});
        let content = Town::from_json("town.json", town.to_string()).unwrap().content;
        crate::world::queries::prints::step(&content, content.activities.names.find("idle").unwrap(), 0)
    };
    let plain = print(json!({"action": "idle"}));
    assert_eq!(print(json!({"action": "idle", "meta": {"mood": "glum"}})), plain);
    assert_ne!(print(json!({"action": "dismount"})), plain);
}
