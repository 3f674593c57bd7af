//! Small, crowded, random towns. Ids come from fixed lists, so that edits and inputs can name them.
//!
//! The last id of each list is a spare: no other content names it, so it can be deleted while a world uses it.

use serde_json::{Value, json};

use super::super::content::{SECTIONS, is_a_setting};
use super::chains::SHOPPING_CHAIN;
use super::dice::{Dice, merged, tidy};

/// `games` has no items, so the game owns its objects. No link leads to `island`.
pub const LOCATIONS: [&str; 6] = ["a", "b", "c", "d", "games", "island"];
/// Those up to `games` are enough to get everywhere and back.
const LINKS: [&str; 8] = ["a/b", "b/c", "c/a", "c/d", "d/games", "a/d", "games/b", "b/d"];
pub const TAGS: [&str; 3] = ["Seat", "Bed", "Anvil"];
pub const FACTS: [&str; 4] = ["rain", "hearts", "mood", "spare"];
pub const NEEDS: [&str; 3] = ["hunger", "rest", "fun"];
pub const SCHEDULES: [&str; 5] = ["s0", "s1", "s2", "s3", "spare"];
const ACTIVITIES: [&str; 4] = ["forge", "feast", "idle", "spare"];
/// Content names the first three as guests, targets and owners.
const NPCS: [&str; 7] = ["n0", "n1", "n2", "n3", "n4", "n5", "crowd"];
/// What a location with items has, so that most actions find what they need.
const FITTINGS: [&str; 10] =
    ["Seat", "Bed", "Anvil", "shelf", "counter", "ware", "goods", "stock1", "stock2", "stock3"];
pub const CHAINS: i64 = 9;
const LOOSE_ITEMS: i64 = 7;

/// What holds for a whole town. Towns that lack a thing reach rules that would be rare in towns with everything.
#[derive(Clone, Copy)]
pub struct Style {
    pub has_locations: bool,
    pub has_links: bool,
    /// Links that are sometimes shut. The corrections hide much in a town that has them.
    pub has_gates: bool,
    pub has_own_calendar: bool,
    /// Rare in a Gregorian calendar, where it makes each check of the content scan 28 years.
    pub reads_dates: bool,
    pub units_per_metre: f64,
    /// In percent: how many things have a position, and how many blocks a chain.
    pub positions: i64,
    pub chains: i64,
    pub needs: usize,
    /// The number of a chain that many blocks run, so that NPCs get to its end and compete in it.
    pub favourite_chain: i64,
}

impl Style {
    pub fn new(dice: &mut Dice) -> Self {
        let has_own_calendar = dice.chance(60);
        Self {
            has_locations: dice.chance(92),
            has_links: dice.chance(85),
            has_gates: dice.chance(40),
            has_own_calendar,
            reads_dates: dice.chance(if has_own_calendar { 60 } else { 4 }),
            units_per_metre: dice.pick(&[1.0, 1.0, 1.0, 1.0, 100.0]),
            positions: dice.pick(&[100, 100, 85, 85, 40]),
            chains: dice.pick(&[15, 50, 70, 100]),
            needs: dice.pick(&[0, 0, 1, 2, 3]),
            favourite_chain: if dice.chance(25) { SHOPPING_CHAIN } else { dice.below(CHAINS) },
        }
    }

    pub fn town(self, dice: &mut Dice) -> Value {
        let mut town = json!({});
        for section in SECTIONS {
            let mut ids = ids(section);
            ids.retain(|id| self.starts_with(dice, section, id));
            let mut entities: Vec<Value> = ids.iter().map(|id| self.entity(dice, section, id)).collect();
            if !entities.is_empty() {
                town[section] = if is_a_setting(section) { entities.remove(0) } else { entities.into() };
            }
        }
        town
    }

    fn starts_with(self, dice: &mut Dice, section: &str, id: &str) -> bool {
        match section {
            "locations" => self.has_locations,
            "links" => self.has_links && (LINKS[..5].contains(&id) || dice.chance(40)),
            "needs" => NEEDS[..self.needs].contains(&id),
            "units_per_metre" => self.units_per_metre != 1.0 || dice.chance(30),
            "items" if TAGS.iter().any(|tag| id.ends_with(tag)) => dice.chance(80),
            "items" if id.contains("stock") => self.favourite_chain == SHOPPING_CHAIN,
            "activities" if id == "idle" => dice.chance(15),
            "npcs" if !NPCS[..3].contains(&id) => dice.chance(60),
            _ => id != "spare" || dice.chance(60),
        }
    }

    pub fn entity(self, dice: &mut Dice, section: &str, id: &str) -> Value {
        let keys = match section {
            "calendar" => return tidy(self.calendar(dice)),
            "units_per_metre" => return json!(self.units_per_metre * dice.pick(&[1.0, 1.0, 1.5])),
            "links" => return tidy(self.link(dice, id)),
            "facts" => fact(dice, id),
            "locations" => self.location(dice, id),
            "items" => self.item(dice, id),
            "activities" => self.activity(dice, id),
            "chains" => self.chain(dice, id),
            "needs" => self.need(dice),
            "schedules" => self.schedule(dice, id),
            "npcs" => self.npc(dice, id),
            _ => panic!("there is no generator for {section}"),
        };
        tidy(merged(json!({"id": id, "meta": meta(dice)}), keys))
    }

    pub fn metres(self, metres: f64) -> f64 {
        metres * self.units_per_metre
    }

    fn at(self, x: i64, y: i64) -> Value {
        json!([self.metres(x as f64), self.metres(y as f64)])
    }

    /// Mostly on a small grid, so that distances tie.
    pub fn point(self, dice: &mut Dice) -> Value {
        let (x, y) = (dice.below(12), dice.below(12));
        if dice.chance(85) { self.at(x, y) } else { json!([self.metres(x as f64 + 0.37), self.metres(-y as f64), 2]) }
    }

    fn maybe_point(self, dice: &mut Dice, percent: i64) -> Value {
        dice.maybe(percent, |dice| self.point(dice))
    }

    pub fn when(self, dice: &mut Dice) -> Value {
        let part = |dice: &mut Dice| match dice.below(10) {
            0..=5 => json!({"facts": dice.one_of(json!([
                {"rain": true}, {"rain": false}, {"hearts": {"min": 2}}, {"hearts": {"min": 1, "max": 3}, "rain": false},
                {"hearts": [0, 4]}, {"mood": "calm"}, {"mood": {"not": ["calm"]}},
            ]))}),
            6 if self.reads_dates => dice.one_of(json!([{"seasons": ["jan"]}, {"dates": [1, 2]}])),
            _ => dice.one_of(json!([{"every": {"days": 2, "offset": 1}}, {"days": ["mon", "wed"]}, {"days": ["tue"]}])),
        };
        let (first, second) = (part(dice), part(dice));
        if dice.chance(20) { merged(first, second) } else { first }
    }

    fn hours(self, dice: &mut Dice) -> Value {
        dice.several(1, 2, |dice| {
            let (start, length) = (dice.below(24) * 60, (4 + dice.below(18)) * 60);
            let when = dice.maybe(25, |dice| self.when(dice));
            json!({"start": clock(start), "end": clock((start + length) % 1440), "when": when})
        })
    }

    fn calendar(self, dice: &mut Dice) -> Value {
        let days = if self.has_own_calendar {
            json!({"weekdays": ["mon", "tue", "wed"], "seasons": [{"id": "jan", "days": 1 + dice.below(3)}, {"id": "feb", "days": 2}]})
        } else {
            json!({"start_date": dice.one_of(json!([null, "2024-01-30", "1999-12-31"]))})
        };
        merged(days, json!({"time_scale": dice.one_of(json!([null, 7.5, 20, 20, 20, 60]))}))
    }

    fn location(self, dice: &mut Dice, id: &str) -> Value {
        let route = |dice: &mut Dice| dice.several(1, 4, |dice| self.point(dice));
        let mark =
            |dice: &mut Dice| json!({"position": self.point(dice), "facing": dice.maybe(50, |it| it.below(360))});
        let yard = json!({"id": "yard", "rectangle": [self.at(0, 0), self.at(5 + dice.below(7), 8)]});
        let pen = json!({"id": "pen", "polygon": [self.at(4, 4), self.at(14, 5), self.at(9, 8), self.at(6, 14)]});
        let furnished = if id == "games" { 20 } else { 90 };
        json!({
            "name": dice.maybe(20, |_| "Somewhere"),
            "position": dice.maybe(self.positions, |dice| self.at(dice.below(90), dice.below(90))),
            "entrance": self.maybe_point(dice, self.positions - 10),
            "hours": dice.maybe(20, |dice| self.hours(dice)),
            "staffed_by": dice.maybe(10, |_| "Anvil"),
            "zones": dice.maybe(furnished, |dice| dice.one_of(json!([[yard], [yard, pen], [pen, yard]]))),
            "routes": dice.maybe(furnished, |dice| json!([{"id": "round", "points": route(dice)}, {"points": route(dice)}])),
            "waypoints": {"hub": self.point(dice), "store": self.point(dice), "well": self.point(dice), "far": self.at(30, 3)},
            "mark_groups": [{"id": "marks", "marks": dice.several(1, 3, mark)}],
        })
    }

    fn link(self, dice: &mut Dice, id: &str) -> Value {
        let ((from, to), gates) = (id.split_once('/').unwrap(), if self.has_gates { 20 } else { 0 });
        json!({
            "from": from, "to": to, "minutes": dice.one_of(json!([null, null, null, 0, 2.5, 10, 10, 45])),
            "one_way": dice.flag(if ["c/d", "d/games"].contains(&id) { 0 } else if LINKS[..3].contains(&id) { 15 } else { 60 }),
            "when": dice.maybe(gates, |dice| self.when(dice)), "hours": dice.maybe(gates, |dice| self.hours(dice)),
        })
    }

    fn item(self, dice: &mut Dice, id: &str) -> Value {
        let Some((location, fitting)) = id.split_once('-') else { return self.loose_item(dice) };
        let keys = match fitting {
            "Seat" | "Bed" | "Anvil" => {
                return merged(
                    self.loose_item(dice),
                    json!({"location": location, "tags": [fitting], "portable": null}),
                );
            }
            "shelf" => json!({"tags": ["Table.Display"], "position": self.at(7, 7)}),
            "counter" => json!({"tags": ["Table.Trade"], "position": self.point(dice)}),
            _ => json!({"portable": true, "name": dice.pick(&["x", "y"]), "position": self.at(6 + dice.below(3), 7)}),
        };
        merged(json!({"location": location}), keys)
    }

    pub fn loose_item(self, dice: &mut Dice) -> Value {
        let seat = |dice: &mut Dice| {
            json!({
                "position": self.maybe_point(dice, 60), "mount_point": self.maybe_point(dice, 40),
                "dismount_point": self.maybe_point(dice, 40), "control_point": dice.flag(25),
                "mount_animation": dice.maybe(30, |_| "Climb"), "dismount_animation": dice.maybe(30, |_| "Hop"),
            })
        };
        let use_point = |dice: &mut Dice| {
            json!({
                "action": dice.pick(&["use", "work", "eat", "socialize"]), "position": self.maybe_point(dice, 70),
                "animation_tag": dice.maybe(40, |_| "Tinker"), "performed_standing": dice.flag(40),
            })
        };
        let room = match dice.below(8) {
            0 => json!({}),
            1 | 2 => json!({"slots": 1 + dice.below(4)}),
            3..=5 => json!({"seats": dice.pick(&[1, 1, 2, 3, 4, 70])}),
            _ => json!({"seats": dice.several(1, 3, seat)}),
        };
        let keys = json!({
            "location": dice.pick(&["a", "a", "a", "b", "b", "c", "d"]), "name": dice.one_of(json!(["x", "y", null])),
            "type": dice.one_of(json!(["tool", null])), "position": self.maybe_point(dice, self.positions),
            "tags": dice.one_of(json!([["Seat"], ["Seat.Bench"], ["Bed"], ["Anvil"], ["Bed", "Seat"], ["Anvil", "Seat"]])),
            "portable": dice.flag(30), "points_of_interest": dice.maybe(25, |dice| dice.several(1, 2, use_point)),
            "owner": dice.maybe(15, |dice| dice.one_of(json!([{"npc": "n0"}, {"npc": "n1"}, {"home": "a"}, {"work": "b"}]))),
        });
        merged(keys, room)
    }

    fn npc(self, dice: &mut Dice, id: &str) -> Value {
        json!({
            "name": dice.maybe(30, |_| "Somebody"), "count": (id == "crowd").then(|| 1 + dice.below(3)),
            "schedule": dice.maybe(96, |dice| dice.pick(&SCHEDULES[..4])),
            "home": location(dice), "work": location(dice), "places": {"haunt": location(dice)},
            "speed": dice.maybe(60, |dice| self.metres(dice.pick(&[0.4, 1.0, 2.0, 3.3]))),
            "needs": dice.maybe(20, |dice| NEEDS[..self.needs.min(dice.below(2) as usize)].to_vec()),
            "facts": dice.maybe(20, |dice| dice.one_of(json!([{"rain": true}, {"hearts": 4}, {"mood": "sad", "hearts": 1}]))),
        })
    }
}

/// Every id that a town may have in a section.
pub fn ids(section: &str) -> Vec<String> {
    let fixed: &[&str] = match section {
        "items" => {
            let fittings = LOCATIONS[..4].iter().flat_map(|at| FITTINGS.map(|fitting| format!("{at}-{fitting}")));
            return (0..LOOSE_ITEMS).map(|index| format!("i{index}")).chain(fittings).collect();
        }
        "chains" => return (0..CHAINS).map(|index| format!("c{index}")).chain(["spare".to_owned()]).collect(),
        "facts" => &FACTS,
        "locations" => &LOCATIONS,
        "links" => &LINKS,
        "activities" => &ACTIVITIES,
        "needs" => &NEEDS,
        "schedules" => &SCHEDULES,
        "npcs" => &NPCS,
        setting => &[setting],
    };
    fixed.iter().map(|id| (*id).to_owned()).collect()
}

/// One that can be reached. Most are the same few, so that NPCs meet and compete.
pub fn location(dice: &mut Dice) -> &'static str {
    dice.pick(&["a", "a", "a", "b", "b", "c", "d", "games"])
}

pub fn named_npc(dice: &mut Dice) -> &'static str {
    dice.pick(&NPCS[..3])
}

pub fn meta(dice: &mut Dice) -> Value {
    dice.maybe(12, |dice| json!({"note": dice.below(100).to_string()}))
}

fn fact(dice: &mut Dice, id: &str) -> Value {
    match id {
        "rain" => json!({"default": dice.chance(25)}),
        "hearts" => json!({"default": dice.below(4)}),
        "mood" => {
            let values = dice.one_of(json!([null, ["calm", "sad"], ["calm", "sad", "wild"]]));
            json!({"default": dice.pick(&["calm", "sad"]), "values": values})
        }
        _ => json!({"default": dice.one_of(json!([true, 2.5, "calm"]))}),
    }
}

pub fn clock(minutes: i64) -> String {
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}
