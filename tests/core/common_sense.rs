//! Editions, `once` and choices among locations, as a stateless question and `check` see them.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use townclock::Town;

use crate::support::*;

/// A block from these choices, which has no `location`.
fn among(id: &str, times: &str, choices: &[&str], more: Value) -> Value {
    let mut block = block(id, times, merged(json!({"location_choices": choices}), more));
    block.as_object_mut().unwrap().remove("location");
    block
}

fn nearest() -> Value {
    json!({"choose": "nearest"})
}

/// `west` and `twin` are 5 minutes from home, and `east` is 5 from `mill`, which is 40 from home.
fn street(west_hours: &str, edition: u32) -> Value {
    let (start, end) = west_hours.split_once('-').unwrap();
    let link = |from, to, minutes| json!({"from": from, "to": to, "minutes": minutes});
    json!({
        "edition": edition,
        "locations": [{"id": "home"}, {"id": "mill"}, {"id": "east"}, {"id": "twin"}, {"id": "west", "hours": [{"start": start, "end": end}]}],
        "links": [link("home", "west", 5), link("home", "twin", 5), link("home", "mill", 40), link("mill", "east", 5)],
    })
}

fn location(town: &Town, clock: &str, seed: u64) -> String {
    let mut query = query(at(0, clock), "east", &[]);
    query.seed = seed;
    town.resolve(&query).unwrap().block.unwrap().location_id.to_string()
}

fn codes(town: &Town) -> Vec<&'static str> {
    town.warnings().iter().map(|it| it.code.as_str()).collect()
}

fn rest() -> Value {
    block("rest", "00:00-24:00", json!({}))
}

#[test]
fn the_nearest_is_measured_from_the_block_before_and_else_from_home() {
    let inns = ["east", "west", "twin"];
    let blocks = [
        rest(),
        among("breakfast", "07:00-08:00", &inns, nearest()),
        block("grind", "08:00-12:00", json!({"location": "mill"})),
        among("lunch", "12:00-13:00", &inns, nearest()),
        among("pudding", "13:00-14:00", &["home", "mill"], nearest()),
        among("supper", "19:00-20:00", &inns, nearest()),
    ];
    let busy = town(&blocks, street("06:00-18:00", 1));
    // Of `west` and `twin`, the first listed, until that has closed.
    assert_eq!(["07:30", "12:30", "13:30", "19:30"].map(|it| location(&busy, it, 0)), ["west", "east", "mill", "twin"]);
    let alone = town(&[among("always", "00:00-24:00", &inns, nearest())], street("00:00-24:00", 1));
    assert_eq!(location(&alone, "12:00", 0), "west");
}

#[test]
fn a_later_stint_of_a_block_chooses_as_it_begins() {
    let blocks =
        [among("out", "08:00-22:00", &["west", "twin"], nearest()), block("nap", "12:00-19:00", json!({})), rest()];
    let town = town(&blocks, street("06:00-18:00", 1));
    assert_eq!(["09:00", "20:00"].map(|it| location(&town, it, 0)), ["west", "twin"]);
}

#[test]
fn edition_2_draws_again_only_for_those_who_drew_a_closed_location() {
    let blocks = [rest(), among("out", "19:00-21:00", &["west", "twin", "home"], json!({}))];
    let [first, second] = [1, 2].map(|edition| town(&blocks, street("06:00-18:00", edition)));
    let moves =
        BTreeSet::from_iter((0..60).map(|seed| [&first, &second].map(|it| location(it, "20:00", seed)).join(">")));
    assert_eq!(Vec::from_iter(moves), ["home>home", "twin>twin", "west>home", "west>twin"]);
    assert_eq!([codes(&first), codes(&second)], [vec!["closed_destination"], vec![]]);
    let shut = town(&[rest(), among("out", "19:00-21:00", &["west", "west"], json!({}))], street("06:00-18:00", 2));
    assert_eq!((location(&shut, "20:00", 0).as_str(), codes(&shut)), ("west", vec!["closed_destination"]));
}

#[test]
fn a_choice_that_is_never_the_nearest_gets_no_warning() {
    let with = |more| town(&[rest(), among("dash", "12:00-12:30", &["east", "twin"], more)], street("00:00-24:00", 2));
    assert_eq!([codes(&with(json!({}))), codes(&with(nearest()))], [vec!["travel_too_long"], vec![]]);
}

#[test]
fn check_knows_which_is_the_nearest_for_staff_and_guests() {
    let codes_with = |more: Value| {
        let go = |activity, times, keys| {
            among("b", times, &["west", "twin"], merged(merged(json!({"activity": activity}), keys), more.clone()))
        };
        let mut town = street("00:00-24:00", 2);
        town["locations"][4] = json!({"id": "west", "staffed_by": "Bar"});
        town["items"] =
            json!(["west", "twin"].map(|it| json!({"id": it, "location": it, "tags": ["Bar"], "seats": 9})));
        let days = [
            ("keeper", go("work", "17:00-23:00", json!({"interaction_tag": "Bar"}))),
            ("una", go("social", "19:00-21:00", json!({"interaction_tag": "Bar", "with": ["vic"]}))),
            ("vic", go("social", "19:00-21:00", json!({"interaction_tag": "Bar"}))),
        ];
        town["schedules"] = days.iter().map(|(id, block)| json!({"id": id, "blocks": [rest(), block]})).collect();
        town["npcs"] = days.iter().map(|(id, _)| json!({"id": id, "schedule": id, "home": "home"})).collect();
        BTreeSet::from_iter(codes(&Town::from_json("street.json", town.to_string()).unwrap()))
    };
    assert_eq!(codes_with(json!({})), BTreeSet::from(["one_sided_meeting", "unstaffed"]));
    assert_eq!(codes_with(nearest()), BTreeSet::new());
}

#[test]
fn an_answer_says_that_it_cannot_know_whether_a_block_has_been_done() {
    let chains =
        json!({"chains": [{"id": "pray", "actions": [{"action": "idle", "endpoint": {"duration_seconds": 60}}]}]});
    let town = town(&[rest(), block("pray", "08:00-12:00", json!({"chain": "pray", "once": true}))], chains);
    let answer = ask(&town, at(0, "11:00"), "home");
    assert!(answer.block.unwrap().is_once && !ask(&town, 0, "home").block.unwrap().is_once);
    assert!(answer.evidence.unwrap().blocks[1].reason.contains("only a world knows whether it has"));
}

#[test]
fn a_block_beneath_one_with_once_is_no_mistake() {
    let codes_with = |once: bool| {
        let chains = json!({"chains": [{"id": "pray", "actions": [{"action": "idle"}]}]});
        let pray = block("pray", "08:00-12:00", json!({"chain": "pray", "once": once, "priority": 5}));
        codes(&town(&[rest(), pray, block("after", "08:00-12:00", json!({}))], chains))
    };
    assert_eq!([false, true].map(codes_with), [vec!["never_active"], vec![]]);
}

#[test]
fn keys_that_do_nothing_where_they_are_get_a_warning() {
    let said = |block_keys, action| {
        let town = town(
            &[rest(), block("b", "08:00-12:00", block_keys)],
            json!({"chains": [{"id": "c", "actions": [action]}]}),
        );
        town.warnings().iter().map(ToString::to_string).collect::<String>()
    };
    let patrol = json!({"action": "patrol", "waypoints": [[0, 0], [9, 9]]});
    assert!(said(json!({"once": true}), patrol.clone()).contains("because it has no chain"));
    assert!(said(json!({"once": true, "chain": "c"}), patrol.clone()).contains("the `patrol` of chain `c` has no end"));
    assert_eq!(said(json!({"once": true, "chain": "c"}), merged(patrol, json!({"loop": false}))), "");
    assert!(
        said(json!({"chain": "c"}), json!({"action": "idle", "endpoint": {"keeps_progress": true}}))
            .contains("no length")
    );
}

#[test]
fn work_that_keeps_its_progress_may_be_longer_than_its_block() {
    let codes_with = |keeps: [bool; 2]| {
        let stay =
            |keeps| json!({"action": "idle", "endpoint": {"duration_seconds": 6 * HOUR, "keeps_progress": keeps}});
        let actions = [stay(keeps[0]), merged(stay(keeps[1]), json!({"output": {"name": "coat"}}))];
        codes(&town(
            &[rest(), block("b", "08:00-13:00", json!({"chain": "c"}))],
            json!({"chains": [{"id": "c", "actions": actions}]}),
        ))
    };
    assert_eq!([[true, true], [false, true]].map(codes_with), [vec![], vec!["never_finishes"]]);
}

fn woodcutters(edit: impl FnOnce(&mut Value)) -> Vec<String> {
    let (axe, shift) = (
        json!({"name": "axe"}),
        |id, times| json!({"id": id, "blocks": [rest(), block("cut", times, json!({"location": "wood", "chain": "fell"}))]}),
    );
    let put_back = json!({"action": "drop_off", "item": axe});
    let actions = json!([
        {"action": "locate", "item": axe}, {"action": "pick_up", "item": axe},
        {"action": "idle", "endpoint": {"duration_seconds": 1500}}, put_back,
    ]);
    let mut town = json!({
        "locations": [{"id": "home"}, {"id": "wood"}], "links": [{"from": "home", "to": "wood", "minutes": 10}],
        "items": [{"id": "the_axe", "location": "wood", "name": "axe", "portable": true}],
        "chains": [{"id": "fell", "actions": actions}, {"id": "put_back", "actions": [put_back]}],
        "schedules": [shift("early", "06:00-12:00"), shift("late", "13:00-19:00")],
        "npcs": [{"id": "ivo", "schedule": "early", "home": "home"}, {"id": "lene", "schedule": "late", "home": "home"}],
    });
    edit(&mut town);
    Town::from_json("wood.json", town.to_string()).unwrap().warnings().iter().map(ToString::to_string).collect()
}

#[test]
fn one_who_would_carry_off_what_another_needs_is_warned_of_once() {
    let said = woodcutters(|_| ());
    assert!(
        matches!(&said[..], [it] if it.contains("`ivo` carries off `the_axe`, which `lene` needs") && it.contains("`finally`")),
        "{said:?}"
    );
    let crowd = woodcutters(|town| {
        town["schedules"].as_array_mut().unwrap().pop();
        town["npcs"] = json!([{"id": "hand", "count": 2, "schedule": "early", "home": "home"}]);
    });
    assert!(crowd[0].contains("`hand-1` carries off `the_axe`, which `hand-2` needs"), "{crowd:?}");
    let in_vain = woodcutters(|town| {
        town["chains"][0]["finally"] = "put_back".into();
        town["chains"][1]["actions"][0] = json!({"action": "idle", "endpoint": {"duration_seconds": 60}});
    });
    assert_eq!(in_vain.len(), 1);
    assert!(in_vain[0].contains("carries off"), "{in_vain:?}");
    let cures: [fn(&mut Value); 5] = [
        |town| (0..2).for_each(|index| town["schedules"][index]["blocks"][1]["once"] = true.into()),
        |town| town["chains"][0]["finally"] = "put_back".into(),
        |town| town["items"] = json!(["a", "b"].map(|id| merged(town["items"][0].clone(), json!({"id": id})))),
        |town| town["schedules"][1]["blocks"] = json!([rest()]),
        |town| (0..2).for_each(|index| town["schedules"][index]["allow"] = json!(["carried_off"])),
    ];
    cures.into_iter().for_each(|cure| assert_eq!(woodcutters(cure), [""; 0]));
}

#[test]
fn faulty_keys_get_a_message() {
    let chain = |id, finally| json!({"id": id, "finally": finally, "actions": [{"action": "idle"}]});
    let with_a_block = |more| json!({"schedules": [{"id": "s", "blocks": [block("b", "00:00-24:00", more)]}]});
    let way = json!({"activity": "idle", "location": "a", "location_choices": ["b"], "restore_per_hour": 9});
    for (content, words) in [
        (json!({"edition": 3}), "upgrade townclock"),
        (json!({"edition": 0}), "1 or 2"),
        (json!({"edition": "2"}), "without quotes"),
        (json!({"chains": [chain("fell", "fel")]}), "did you mean `fell`?"),
        (json!({"chains": [chain("a", "b"), chain("b", "a")]}), "leads back to itself"),
        (with_a_block(nearest()), "location_choices"),
        (json!({"needs": [{"id": "n", "drain_per_hour": 1, "met_by": [way]}]}), "not both"),
        (
            json!({"npcs": [{"id": "una"}], "items": [{"id": "i", "location": "a", "owner": {"npcs": ["una", "unna"]}}]}),
            "did you mean `una`?",
        ),
    ] {
        let said = Town::from_json("town.json", content.to_string()).map(drop).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
}
