//! Small random towns in whole minutes, and edits to them. Their calendar repeats every six days.

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

pub const DAYS: i64 = 6;
pub const NPCS: [&str; 2] = ["ada", "bo"];
/// What a game might set each fact to.
pub const FACTS: [(&str, &[&str]); 2] = [("rain", &["false", "true"]), ("hearts", &["0", "2", "4"])];

fn without_nulls(mut value: Value) -> Value {
    value.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    value
}

fn clock(minutes: i64) -> String {
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

fn location() -> impl Strategy<Value = Value> {
    select(vec!["a", "b", "c", "d"]).prop_map(Value::from)
}

fn when() -> impl Strategy<Value = Value> {
    let inner = || {
        let choices = [
            json!({"days": ["x"]}),
            json!({"dates": [-1]}),
            json!({"facts": {"rain": true}}),
            json!({"facts": {"hearts": {"min": 2}}}),
            json!({"seasons": ["dark"], "facts": {"rain": false}}),
            json!({"chance": 0.3}),
            json!({"not": {"chance": 0.6}}),
        ];
        select(choices.to_vec())
    };
    (plain_when(), weighted(0.12, vec(inner(), 2)), weighted(0.08, inner()), weighted(0.08, select(vec![0.3, 0.6])))
        .prop_map(|(mut when, any, not, chance)| {
            (when["any"], when["not"], when["chance"]) = (json!(any), json!(not), json!(chance));
            without_nulls(when)
        })
        .boxed()
}

fn plain_when() -> impl Strategy<Value = Value> {
    let hearts = select(vec![json!({"min": 2}), json!({"max": 3}), json!({"min": 4})]);
    let parts = (
        weighted(0.2, select(vec!["x", "y", "z"])),
        weighted(0.1, 0..2),
        weighted(0.2, any::<bool>()),
        weighted(0.2, hearts),
    );
    parts.prop_map(|(day, offset, rain, hearts)| {
        let (days, every) = (day.map(|day| [day]), offset.map(|offset| json!({"days": 2, "offset": offset})));
        without_nulls(
            json!({"days": days, "every": every, "facts": without_nulls(json!({"rain": rain, "hearts": hearts}))}),
        )
    })
}

fn period() -> impl Strategy<Value = Value> {
    let start = prop_oneof![6 => (0..12_i64).prop_map(|n| n * 120), 1 => 0..1440_i64];
    let length = prop_oneof![4 => (1..7_i64).prop_map(|n| n * 120), 1 => Just(1440), 1 => 1..1440_i64];
    (start, length, when(), prop::bool::weighted(0.15)).prop_map(|(start, length, when, is_from_dawn)| {
    let name = if is_from_dawn && start + length < 2800 { "dawn+" } else { "" };
    json!({"start": format!("{name}{}", clock(start)), "end": format!("{name}{}", clock(start + length)), "when": when})
})
}

fn block() -> impl Strategy<Value = Value> {
    let place = prop_oneof![3 => location(), 1 => Just("@home".into())];
    let keys = (
        select(vec!["idle", "idle", "travel", "travel", "away"]),
        place,
        select(vec![0, 0, 0, 1, 1, -1]),
        prop::bool::weighted(0.3),
        prop::bool::weighted(0.15),
    );
    (period(), keys)
        .prop_map(|(mut block, (activity, location, priority, is_open, arrive_by))| {
            if is_open {
                block["end"].take();
            }
            let keys =
                json!({"activity": activity, "location": location, "priority": priority, "arrive_by": arrive_by});
            block.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
            without_nulls(block)
        })
        .boxed()
}

fn link((from, to): (&'static str, &'static str)) -> impl Strategy<Value = Value> {
    (0..90, weighted(0.25, when()), weighted(0.15, vec(period(), 1))).prop_map(move |(minutes, when, hours)| {
        without_nulls(json!({"from": from, "to": to, "minutes": minutes, "when": when, "hours": hours}))
    })
}

fn town() -> impl Strategy<Value = Value> {
    let links = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a")].map(link);
    let hours = ["a", "b", "c", "d"]
        .map(|id| weighted(0.3, vec(period(), 1..3)).prop_map(move |it| without_nulls(json!({"id": id, "hours": it}))));
    let own_facts = select(vec![json!({}), json!({}), json!({"hearts": 4})]);
    let moves = vec((when(), location()).prop_map(|(when, home)| json!({"when": when, "home": home})), 0..2);
    let participants = select(vec![json!("everyone"), json!({"npcs": ["ada"]}), json!({"schedules": ["bo"]})]);
    let stories = (moves, participants, select(vec!["00:30", "01:00"]));
    let parts = (
        [vec(block(), 5), vec(block(), 5), vec(block(), 2)],
        stories,
        links,
        hours,
        [location(), location()],
        any::<bool>(),
        own_facts,
        any::<bool>(),
    );
    parts.prop_map(|(mut blocks, (moves, participants, dawn), links, locations, homes, rain, own_facts, is_shifted)| {
        blocks
            .iter_mut()
            .for_each(|list| list.iter_mut().zip(0..).for_each(|(block, id)| block["id"] = format!("b{id}").into()));
        json!({
            "calendar": {
                "weekdays": if is_shifted { ["x", "y", "z"] } else { ["z", "x", "y"] },
                "seasons": [{"id": "light", "days": 4}, {"id": "dark", "days": 2}], "times": {"dawn": {"light": "00:00", "dark": dawn}},
            },
            "facts": [{"id": "rain", "default": rain}, {"id": "hearts", "default": 0}],
            "locations": locations,
            "links": links,
            "schedules": [{"id": "ada", "blocks": blocks[0]}, {"id": "bo", "blocks": blocks[1]}, {"id": "fair", "for": participants, "blocks": blocks[2]}],
            "npcs": [
                {"id": "ada", "schedule": "ada", "home": homes[0], "facts": own_facts},
                {"id": "bo", "schedule": "bo", "home": homes[1], "moves": moves},
            ],
        })
    })
}

/// The new town is the old one with one to three parts of another.
pub fn old_and_new() -> impl Strategy<Value = [Value; 2]> {
    let of_a_block = (0..3, 0..5, select(vec!["", "", "/when", "/location", "/activity", "/arrive_by"]));
    let part = prop_oneof![
        6 => of_a_block.prop_map(|(schedule, block, key)| format!("/schedules/{schedule}/blocks/{}{key}", if schedule == 2 { block % 2 } else { block })),
        2 => select(vec!["/calendar/times", "/schedules/2/for", "/npcs/1/moves"]).prop_map(str::to_owned),
        2 => (select(vec!["links", "locations"]), 0..4).prop_map(|(section, index)| format!("/{section}/{index}")),
        1 => select(vec!["/calendar", "/facts/0", "/npcs/0/facts", "/npcs/1/home"]).prop_map(str::to_owned),
    ];
    (town().boxed(), town().boxed(), vec(part, 1..4)).prop_map(|(old, other, parts)| {
        let mut new = old.clone();
        parts.iter().for_each(|part| *new.pointer_mut(part).unwrap() = other.pointer(part).unwrap().clone());
        [old, new]
    })
}

/// The same, with some blocks at one of several locations, and with an edition for each town.
pub fn old_and_new_with_choices() -> impl Strategy<Value = [Value; 2]> {
    let choices = (0..2_usize, 0..5_usize, vec(location(), 2..4), select(vec!["random", "nearest"]));
    (old_and_new(), vec(choices, 1..5), [1..3_u32, 1..3_u32], any::<bool>()).prop_map(
        |(mut towns, choices, editions, is_edited)| {
            if !is_edited {
                towns[1] = towns[0].clone();
            }
            for (town, edition) in towns.iter_mut().zip(editions) {
                town["edition"] = edition.into();
                for (schedule, index, locations, choose) in &choices {
                    let block = &mut town["schedules"][schedule]["blocks"][index];
                    block.as_object_mut().unwrap().remove("location");
                    (block["location_choices"], block["choose"]) = (json!(locations), json!(choose));
                }
            }
            towns
        },
    )
}
