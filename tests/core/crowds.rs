//! `count`, `extend`, `jitter_minutes`, `location_choices` and an NPC's own `facts`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use townclock::{ActiveBlock, Query, Subject, Town};

use crate::support::*;

fn load(content: Value) -> Town {
    Town::from_json("town.json", content.to_string()).unwrap()
}

fn errors(content: Value) -> String {
    Town::from_json("town.json", content.to_string()).unwrap_err().to_string()
}

fn block_of(town: &Town, npc: &str, time: i64, seed: u64) -> ActiveBlock {
    let mut query = Query::new(Subject::Npc(npc.into()), time);
    query.seed = seed;
    town.resolve(&query).unwrap().block.unwrap()
}

fn village(others: &[Value]) -> Town {
    let evening =
        json!({"id": "out", "start": "18:00", "activity": "idle", "location_choices": ["inn", "green", "@home"]});
    let blocks =
        [block("day", "08:00-", json!({})), evening, block("night", "23:50-", json!({"when": {"days": ["mon"]}}))];
    let npcs = [others, &[json!({"id": "villager", "count": 200, "schedule": "day", "home": "hut"})]].concat();
    load(json!({"schedules": [{"id": "day", "jitter_minutes": 30, "blocks": blocks}], "npcs": npcs}))
}

#[test]
fn jitter_shifts_each_npcs_whole_day_by_one_amount() {
    let town = village(&[]);
    assert_eq!([town.npc_ids().next(), town.npc_ids().last()], [Some("villager-1"), Some("villager-200")]);
    let shift_of = |npc: &str| {
        let shift = block_of(&town, npc, at(0, "12:00"), 0).start_time - at(0, "08:00");
        let later = block_of(&town, npc, at(400, "12:00"), 0);
        assert_eq!((later.start_time, later.end_time), (at(400, "08:00") + shift, at(400, "18:00") + shift));
        // Monday's block is Monday's even where jitter takes it past midnight.
        let around = [-1, 0].map(|second| block_of(&town, npc, at(0, "23:50") + shift + second, 0).id.to_string());
        assert_eq!(around, ["out", "night"]);
        shift
    };
    let shifts: BTreeSet<i64> = town.npc_ids().map(shift_of).collect();
    assert!(
        shifts.len() > 180
            && (-1800..-1500).contains(shifts.first().unwrap())
            && (1500..=1800).contains(shifts.last().unwrap())
    );
}

#[test]
fn draws_depend_on_the_seed_the_npc_and_the_day_alone() {
    let (town, grown) = (village(&[]), village(&[json!({"id": "newcomer"})]));
    let month = |town, npc, clock, seed| {
        (0..30).map(|day| block_of(town, npc, at(day, clock), seed).location_id.to_string()).collect::<Vec<_>>()
    };
    let evenings = month(&town, "villager-7", "19:00", 0);
    assert_eq!(BTreeSet::from_iter(evenings.iter().map(String::as_str)), BTreeSet::from(["green", "hut", "inn"]));
    assert_eq!(evenings, month(&grown, "villager-7", "23:00", 0));
    assert_eq!(
        evenings[1],
        block_of(&town, "villager-7", at(2, "03:00"), 0).location_id.as_str(),
        "the pick lasts past midnight"
    );
    assert_ne!(evenings, month(&town, "villager-7", "19:00", 1));
    assert_ne!(evenings, month(&town, "villager-8", "19:00", 0));
}

#[test]
fn a_schedule_replaces_the_blocks_of_the_one_it_extends_by_id() {
    let base =
        json!({"id": "base", "blocks": [block("am", "00:00-12:00", json!({})), block("pm", "12:00-24:00", json!({}))]});
    let mid =
        json!({"id": "mid", "extend": "base", "blocks": [block("pm", "12:00-24:00", json!({"location": "mill"}))]});
    let top = json!({"id": "top", "extend": "mid", "blocks": [block("nap", "14:00-15:00", json!({}))]});
    let town = load(json!({"schedules": [top, mid, base], "npcs": [{"id": "ada", "schedule": "top", "home": "hut"}]}));
    let day = ["09:00", "13:00", "14:30"].map(|clock| block_of(&town, "ada", at(0, clock), 0));
    assert_eq!(
        day.map(|it| format!("{}/{} {}", it.schedule_id, it.id, it.location_id)),
        ["top/am hut", "top/pm mill", "top/nap hut"]
    );
    let inline = Query::new(Subject::ScheduleJson(r#"{"id": "own", "extend": "mid"}"#.into()), at(0, "13:00"));
    assert!(town.resolve(&inline).unwrap().issues[0].message.contains("`@home`"));
}

#[test]
fn an_npcs_own_fact_hides_the_default_and_a_requests_hides_that() {
    let shift = |id: &str| block(id, "00:00-24:00", json!({"when": {"facts": {"shift": id}}}));
    let more = json!({"facts": [{"id": "shift", "default": "day"}], "npcs": [{"id": "ada", "schedule": "day", "home": "hut", "facts": {"shift": "night"}}]});
    let town = town(&[shift("day"), shift("night")], more);
    assert_eq!([active(&town, 0, &[]), active(&town, 0, &[("shift", "day")])], ["night", "day"]);
}

#[test]
fn mistakes_in_the_crowd_keys() {
    let one_block = |keys| json!({"schedules": [{"id": "s", "blocks": [merged(json!({"start": "08:00", "activity": "idle"}), keys)]}]});
    for (content, words) in [
        (json!({"npcs": [{"id": "v", "count": 3}, {"id": "v-2"}]}), "two NPCs called `v-2`"),
        (json!({"npcs": [{"id": "v", "count": 0}]}), "at least 1"),
        (json!({"npcs": [{"id": "v"}, {"id": "w", "count": 5_000_000}]}), "more than 5000000 NPCs"),
        (
            json!({"facts": [{"id": "age", "default": 0}], "npcs": [{"id": "v", "facts": {"age": "old"}}]}),
            "never the text `old`",
        ),
        (json!({"schedules": [{"id": "a", "extend": "b"}, {"id": "b", "extend": "a"}]}), "extends itself"),
        (json!({"schedules": [{"id": "a"}]}), "has no `blocks`"),
        (one_block(json!({"location": "a", "location_choices": ["b"]})), "not both"),
        (one_block(json!({})), "has no `location`"),
        (
            merged(
                one_block(json!({"location_choices": ["a", "@den"]})),
                json!({"npcs": [{"id": "v", "schedule": "s"}]}),
            ),
            "no place `@den`",
        ),
    ] {
        let found = errors(content);
        assert!(found.contains(words) && found.lines().count() == 1, "{found}");
    }
}
