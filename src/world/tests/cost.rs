//! Cost follows events. These count events; they never measure time.

use serde_json::{Value, json};

use crate::content::NpcId;
use crate::time::{DAY, HOUR};
use crate::town::Town;
use crate::world::{Advance, InputKind, NpcState, Settings, World};

/// 50 smiths who share one anvil, 50 guards on a wall, and one dancer who minds the rain.
fn world() -> World {
    let all_day = |id: &str, keys: Value| {
        let mut block = json!({"start": "00:00", "end": "24:00", "activity": "idle", "location": "yard"});
        block.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        json!({"id": id, "blocks": [block]})
    };
    let crowd = |schedule: &'static str| {
        (0..50).map(move |index| json!({"id": format!("{schedule}{index}"), "schedule": schedule}))
    };
    let content = json!({
        "facts": [{"id": "rain", "default": false}, {"id": "unread", "default": 0}],
        "locations": [{"id": "yard", "entrance": [0, 0], "routes": [{"points": [[0, 0], [15, 0]]}]}],
        "items": [{"id": "anvil", "location": "yard", "tags": ["Anvil"]}],
        "chains": [{"id": "rounds", "actions": [{"action": "follow_route"}, {"action": "follow_route_reverse", "endpoint": {"duration_seconds": 5}}]}],
        "schedules": [
            all_day("smith", json!({"activity": "work", "interaction_tag": "Anvil"})),
            all_day("guard", json!({"chain": "rounds"})),
            all_day("dancer", json!({"when": {"facts": {"rain": false}}})),
        ],
        "npcs": crowd("smith").chain(crowd("guard")).chain([json!({"id": "dancer", "schedule": "dancer"})]).collect::<Vec<_>>(),
    });
    Town::from_json("cost.json", content.to_string()).unwrap().start_world(Settings::default(), 0).unwrap()
}

fn events_of(world: &mut World, input: Value) -> u64 {
    let (before, input) = (world.counters().events, serde_json::from_value::<InputKind>(input).unwrap());
    world.advance(Advance { inputs: vec![input.into()], ..Advance::to(world.now()) }).unwrap();
    world.counters().events - before
}

#[test]
fn waiting_working_and_walking_a_loop_cost_nothing_however_often_the_game_calls() {
    let mut world = world();
    let before = world.counters().events;
    (1..DAY).step_by(7).for_each(|time| _ = world.advance(Advance::to(time)));
    assert_eq!(world.counters().events, before);
}

#[test]
fn a_loop_that_is_not_stepped_still_has_a_position() {
    let mut world = world();
    // A lap is 10 seconds out, 10 back and 5 at rest.
    for (second, x) in [(4, 6.0), (12, 12.0), (23, 0.0)] {
        world.advance(Advance::to(10 * HOUR + second)).unwrap();
        assert_eq!(world.view(NpcId(60)).placement.position.unwrap().x, x);
    }
}

#[test]
fn a_fact_change_wakes_only_those_who_read_it() {
    let mut world = world();
    assert_eq!(events_of(&mut world, json!({"set_fact": {"fact_id": "unread", "value": "1"}})), 0);
    assert_eq!(events_of(&mut world, json!({"set_fact": {"fact_id": "rain", "value": "true"}})), 1);
    assert_eq!(events_of(&mut world, json!({"set_fact": {"fact_id": "rain", "value": "true"}})), 0);
    assert_eq!(world.view(NpcId(100)).doing.state, NpcState::Idle);
}

#[test]
fn a_count_wakes_only_those_who_stand_by_for_it() {
    let all_day = |id: &str, chain: &str| json!({"id": id, "blocks": [{"start": "00:00", "end": "24:00", "activity": "idle", "location": "yard", "chain": chain}]});
    let job = |id: &str| json!({"id": id, "when": {"facts": {id: {"min": 1}}}, "actions": [{"action": "idle"}]});
    let count = |id: &str| json!({"id": id, "counts": {"location": "yard", "items": {"name": id}}});
    let content = json!({
        "facts": [count("coal"), count("wool"), count("unread")],
        "chains": [job("coal"), job("wool")],
        "schedules": [all_day("smith", "coal"), all_day("weaver", "wool")],
        "npcs": [{"id": "smith", "schedule": "smith"}, {"id": "weaver", "count": 100, "schedule": "weaver"}],
    });
    let mut world =
        Town::from_json("jobs.json", content.to_string()).unwrap().start_world(Settings::default(), 0).unwrap();
    let mut events_after_adding = |name: &str| {
        let before = world.counters().events;
        events_of(
            &mut world,
            json!({"add_item": {"item_json": json!({"id": name, "name": name, "location": "yard"}).to_string()}}),
        );
        world.advance(Advance::to(world.now() + 60)).unwrap();
        world.counters().events - before
    };
    // Showing the new count is one.
    assert_eq!(["unread", "coal", "wool"].map(&mut events_after_adding), [1, 2, 101]);
}

#[test]
fn a_freed_slot_wakes_one_waiter() {
    let mut world = world();
    world.watch_everyone();
    let tickets = |world: &World| Vec::from_iter(world.npc_ids().filter_map(|npc| world.tables.queues.ticket(npc)));
    let before = tickets(&world);
    events_of(&mut world, json!({"despawn": {"npc_id": "smith0"}}));
    assert_eq!(tickets(&world), before[1..], "the other 48 have not stirred");
    let heard_of: Vec<String> = world.take_commands().iter().map(|command| command.npc_id.to_string()).collect();
    assert_eq!(heard_of, ["smith0", "smith1"]);
}

#[test]
fn ten_thousand_patrolling_guards_cost_no_events_between_block_changes_and_each_has_a_position() {
    let shift =
        |start, end, chain| json!({"start": start, "end": end, "activity": "idle", "location": "wall", "chain": chain});
    let content = json!({
        "locations": [{"id": "wall", "entrance": [-30, 0]}, {"id": "inn"}],
        "chains": [
            {"id": "rounds", "actions": [{"action": "patrol", "waypoints": [[0, 0], [20, 0]]}]},
            {"id": "halt", "actions": [{"action": "seek", "target": {"object": "player"}}]},
            {"id": "sentry", "actions": [{"action": "distance_check", "target": {"object": "player"}, "threshold": 5, "near": "halt", "far": "rounds"}]},
        ],
        "schedules": [{"id": "guard", "blocks": [shift("00:00", "12:00", "rounds"), shift("12:00", "24:00", "sentry")]}],
        "npcs": (0..10_000).map(|index| json!({"id": format!("guard{index}"), "schedule": "guard"})).collect::<Vec<_>>(),
    });
    let mut world =
        Town::from_json("wall.json", content.to_string()).unwrap().start_world(Settings::default(), 0).unwrap();
    let events_until = |world: &mut World, time| {
        let before = world.counters().events;
        world.advance(Advance::to(time)).unwrap();
        world.counters().events - before
    };
    // 30 m to the first waypoint take 20 s, and each 18.95 m after that 14 s. Leg 1,001 leads east, from 1.05.
    assert_eq!(events_until(&mut world, 20 + 15 + 999 * 14), 0);
    assert!(world.npc_ids().all(|npc| (world.view(npc).placement.position.unwrap().x - 1.05).abs() < 1e-9));
    assert_eq!(events_until(&mut world, 12 * HOUR - 1), 0);
    assert_eq!(events_until(&mut world, 12 * HOUR), 10_000);
    assert_eq!(events_of(&mut world, json!({"moved": {"object_id": "player", "location_id": "inn"}})), 0);
    assert_eq!(events_until(&mut world, DAY - 1), 0);
}

#[test]
fn slots_that_nobody_holds_take_no_room() {
    let hall = |id: String| json!({"id": id, "location": "hall", "slots": 10_000});
    let content = json!({"items": Value::from_iter((0..2000).map(|index| hall(format!("i{index}"))))});
    let mut world =
        Town::from_json("halls.json", content.to_string()).unwrap().start_world(Settings::default(), 0).unwrap();
    events_of(&mut world, json!({"add_item": {"item_json": hall("added".into()).to_string()}}));
    for item in ["i7", "added"] {
        events_of(&mut world, json!({"claim_slot": {"item_id": item, "player_id": "p", "slot": 10_000}}));
    }
    let claims = world.claims((0, 0), None).map(|(_, claim)| claim.slot.number);
    assert_eq!((claims.collect::<Vec<_>>(), world.tables.claims.cell_count()), (vec![10_000, 10_000], 2));
    events_of(&mut world, json!({"free_slot": {"player_id": "p"}}));
    assert_eq!(world.tables.claims.cell_count(), 0);
}
