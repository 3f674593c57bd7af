//! Random chains, of every action.

use serde_json::{Value, json};

use super::dice::{Dice, merged};
use super::town::{CHAINS, Style, meta, named_npc};

/// Those that need no target, waypoint or other chain.
const PLAIN: &str = "idle locate locate locate_random locate_in_zone random_location_in_zone pick_up drop_off \
    mount mount dismount await_mount_filled follow_route follow_route_reverse location_entrance \
    go_to_interrupt_target";
/// Actions that a random order would seldom let succeed.
const ERRANDS: [&str; 4] = [
    "locate pick_up location_entrance drop_off",
    "locate_in_zone pick_up random_location_in_zone drop_off",
    "mount await_mount_filled dismount",
    "mount idle locate",
];
/// A loop of these costs a simulated NPC no events.
const ROUNDS: [&str; 5] = ["follow_route", "follow_route_reverse", "location_entrance", "idle", "patrol"];
const SHOPPING: [&str; 5] = ["go_to_store", "look_at", "grab_item", "go_to_trade", "trade_item"];
pub const SHOPPING_CHAIN: i64 = 3;
/// For interrupts with a target.
pub const SUMMONS: &str = "c2";

impl Style {
    /// A chain leads only to those with a lower number, so there are no cycles.
    pub fn chain(self, dice: &mut Dice, id: &str) -> Value {
        let number = id[1..].parse().unwrap_or(CHAINS);
        let earlier = |dice: &mut Dice| format!("c{}", dice.below(number));
        let mut actions = Vec::new();
        if id == SUMMONS {
            actions.push(self.action(dice, "go_to_interrupt_target"));
        }
        for part in 0..dice.pick(&[1, 1, 2, 2, 3]) {
            // An action may fail or never end, so each kind of part comes first in one chain.
            match if number == 0 || part == 0 { number } else { dice.below(12) } {
                0 => {
                    let kind = dice.pick(&ROUNDS);
                    actions.push(self.action(dice, kind));
                }
                1 => actions.extend(self.errand(dice)),
                SHOPPING_CHAIN => actions.extend(self.shopping(dice)),
                4 => actions.push(self.action(dice, "seek")),
                5 | 8 => {
                    let branches = json!({"near": earlier(dice), "far": earlier(dice)});
                    actions.push(merged(self.action(dice, "distance_check"), branches));
                }
                6 => {
                    let kind = dice.pick(&["wander", "patrol", "patrol"]);
                    actions.push(self.action(dice, kind));
                }
                _ => actions.extend([self.plain_action(dice), self.plain_action(dice)]),
            }
        }
        json!({"actions": actions, "otherwise": dice.maybe(if number > 0 { 40 } else { 0 }, earlier)})
    }

    pub fn plain_action(self, dice: &mut Dice) -> Value {
        let kind = dice.pick(&PLAIN.split(' ').collect::<Vec<_>>());
        self.action(dice, kind)
    }

    fn errand(self, dice: &mut Dice) -> Vec<Value> {
        let errand = dice.pick(&ERRANDS);
        let item =
            if errand.contains("pick_up") { json!({"name": dice.pick(&["x", "y"])}) } else { json!({"tag": "Seat"}) };
        errand.split(' ').map(|kind| merged(self.action(dice, kind), json!({"item": item, "mount": null}))).collect()
    }

    fn shopping(self, dice: &mut Dice) -> Vec<Value> {
        let search = json!({"store": "store", "item": dice.maybe(20, |_| json!({"name": "x"})), "endpoint": null});
        let mut actions = vec![merged(self.action(dice, "wander"), search)];
        for kind in &SHOPPING[..dice.pick(&[3, 5, 5, 5])] {
            actions.push(if dice.chance(40) { self.action(dice, kind) } else { json!({"action": kind}) });
        }
        actions
    }

    fn action(self, dice: &mut Dice, kind: &str) -> Value {
        let endpoint = |dice: &mut Dice| {
            json!({
                "action": dice.maybe(60, |_| "use"), "animation_tag": dice.maybe(30, |_| "Wave"),
                "duration_seconds": dice.one_of(json!([null, 0, 45, 300, 600, 1200])),
            })
        };
        let output = |dice: &mut Dice| {
            json!({
                "name": dice.pick(&["made", "x"]), "type": dice.maybe(30, |_| "tool"),
                "tags": dice.maybe(30, |_| vec!["Seat"]), "cap": dice.one_of(json!([null, 1, 2])),
            })
        };
        let looks = ["unchanged", "along_travel", "at_target", "face_interrupt_target"];
        let common = json!({
            "action": kind, "item": dice.maybe(45, filter), "update_each_loop": dice.flag(15), "meta": meta(dice),
            "look": dice.maybe(30, |dice| dice.pick(&looks)),
            "mount": dice.maybe(25, |dice| dice.pick(&["auto", "keep", "unmounted"])),
            "endpoint": dice.maybe(40, endpoint), "output": dice.maybe(6, output),
        });
        merged(common, self.own_keys(dice, kind))
    }

    fn own_keys(self, dice: &mut Dice, kind: &str) -> Value {
        let length = |dice: &mut Dice, choices: &[f64]| dice.maybe(50, |dice| self.metres(dice.pick(choices)));
        let physics = dice.one_of(json!([null, null, "character", "dynamic"]));
        match kind {
            "locate_in_zone" | "random_location_in_zone" => {
                json!({"zone": dice.one_of(json!([1, 1, "yard", "pen", 2]))})
            }
            "follow_route" | "follow_route_reverse" => {
                json!({"route": dice.one_of(json!([null, null, "round", 2, 2, 3]))})
            }
            "location_entrance" => json!({"ownership": dice.one_of(json!([null, null, "all", "home", "work"]))}),
            "distance_check" => {
                json!({"target": self.target(dice), "threshold": self.metres(2.0 + dice.below(8) as f64)})
            }
            "wander" => json!({"hub": "hub"}),
            "seek" => json!({
                "target": self.target(dice), "follow": dice.flag(40), "physics": physics,
                "speed": length(dice, &[0.5, 4.0]),
                "stop_radius": length(dice, &[0.0, 0.5, 2.0]), "vel_lerp": dice.maybe(20, |_| 0.6),
            }),
            "patrol" => {
                let waypoint = |dice: &mut Dice| {
                    let point = self.point(dice);
                    dice.one_of(json!([point, point, point, "well", "far", null]))
                };
                json!({
                    "waypoints": dice.several(0, 5, waypoint), "loop": dice.maybe(60, |dice| dice.chance(30)),
                    "physics": physics, "speed": length(dice, &[0.5, 3.0]), "arrive_radius": length(dice, &[0.2, 2.0]),
                })
            }
            _ => json!({}),
        }
    }

    fn target(self, dice: &mut Dice) -> Value {
        let (npc, player) = (json!({"npc": named_npc(dice)}), json!({"object": "player"}));
        let point = self.point(dice);
        dice.one_of(json!([{"point": point}, {"item": "i0"}, npc, npc, player, player]))
    }
}

fn filter(dice: &mut Dice) -> Value {
    dice.one_of(json!([
        {}, {"name": "x"}, {"name": "y"}, {"name": "made"}, {"type": "tool"}, {"tag": "Seat"}, {"tag": "Seat.Bench"},
        {"tag": "Seat", "needs_slot": true}, {"in_use": false}, {"in_use": true}, {"reserved": false},
        {"reserved": true}, {"ownership": "home"}, {"ownership": "work"}, {"ownership": "personal"},
        {"point_of_interest": "use"},
    ]))
}
