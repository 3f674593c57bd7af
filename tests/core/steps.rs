//! Steps, and the actions underneath.

use serde_json::{Value, json};
use townclock::Step;
use townclock::action::ActionKind::{self, *};

use crate::support::*;

fn steps_of(block_keys: Value, content: Value) -> Vec<Step> {
    ask(&town(&[block("b", "08:00-12:00", block_keys)], content), at(0, "09:00"), "home").steps
}

fn kinds(step: &Step) -> Vec<ActionKind> {
    step.actions.iter().map(|action| action.action).collect()
}

#[test]
fn each_activity_has_its_steps_and_actions() {
    type Steps = &'static [(&'static str, &'static [ActionKind])];
    let table: [(&str, &str, Steps); 7] = [
        ("work", "WorkLoop", &[("ReserveWorkstation", &[Locate]), ("WorkAtStation", &[Locate])]),
        ("eat", "Eat", &[("ReserveSeat", &[Locate]), ("Sit", &[Mount]), ("Eat", &[Mount])]),
        ("sleep", "SleepLoop", &[("MoveToBed", &[Locate]), ("SleepInBed", &[Mount])]),
        ("social", "Social", &[("ReserveSpot", &[Locate]), ("Socialize", &[Locate])]),
        ("idle", "Idle", &[("Idle", &[Idle])]),
        ("travel", "Idle", &[("Arrive", &[LocationEntrance, Idle])]),
        ("custom", "Custom", &[("Custom", &[Locate])]),
    ];
    for (activity, animation, expected) in table {
        let uses_object = !["idle", "travel"].contains(&activity);
        let tag = if uses_object { json!({"interaction_tag": "Thing"}) } else { json!({}) };
        let steps = steps_of(merged(json!({"activity": activity}), tag), json!({}));
        assert_eq!(steps.len(), expected.len());
        for (index, (step, (name, actions))) in steps.iter().zip(expected).enumerate() {
            let is_last = index + 1 == steps.len();
            assert_eq!((step.id.clone(), kinds(step)), (format!("day/b/{name}"), actions.to_vec()));
            assert_eq!((step.blocking, step.duration_seconds), (!is_last, if is_last { 4 * HOUR } else { 0 }));
            assert_eq!(step.requires_reservation, uses_object);
            assert_eq!(
                step.actions[0].item.as_ref().and_then(|item| item.tag.as_deref()),
                uses_object.then_some("Thing")
            );
        }
        assert_eq!(steps.last().unwrap().animation_tag, Some(format!("Animation.Schedule.{animation}")));
    }
}

#[test]
fn a_blocks_animation_reaches_the_last_step_and_its_endpoint() {
    let steps = steps_of(json!({"activity": "work", "interaction_tag": "Anvil", "animation_tag": "Hammer"}), json!({}));
    assert_eq!((steps[0].animation_tag.as_deref(), steps[1].animation_tag.as_deref()), (None, Some("Hammer")));
    assert_eq!(steps[1].actions[0].endpoint.as_ref().unwrap().animation_tag.as_deref(), Some("Hammer"));
}

#[test]
fn a_chain_replaces_the_last_steps_actions_and_brings_the_chains_it_leads_to() {
    let chains = json!([
        {"id": "unused", "actions": [{"action": "idle"}]},
        {"id": "rest", "actions": [{"action": "mount"}]},
        {"id": "chase", "otherwise": "rest", "actions": [{"action": "seek", "target": {"object": "player"}}]},
        {"id": "guard", "otherwise": "rest", "actions": [
            {"action": "distance_check", "target": {"npc": "ada"}, "threshold": 10, "near": "chase", "far": "rest"},
        ]},
    ]);
    let keys = json!({"activity": "work", "interaction_tag": "Post", "chain": "guard"});
    let steps = steps_of(keys, json!({"chains": chains, "units_per_metre": 100}));
    assert_eq!((kinds(&steps[0]), kinds(&steps[1])), (vec![Locate], vec![DistanceCheck]));
    let chains = &steps[1].chains;
    assert_eq!(chains.iter().map(|chain| chain.id.as_str()).collect::<Vec<_>>(), ["guard", "chase", "rest"]);
    let seek = &chains[1].actions[0];
    assert_eq!((seek.speed, seek.stop_radius, seek.vel_lerp), (Some(300.0), Some(100.0), Some(0.2)));
    assert_eq!(chains[2].actions[0].item.as_ref().unwrap().tag.as_deref(), Some("Post"));
}

#[test]
fn content_can_change_the_table_and_add_words_that_inherit_the_change() {
    let activities = json!([
        {"id": "forge", "like": "work", "interaction_tag": "Workstation.Anvil"},
        {"id": "work", "steps": [{"action_type": "Toil", "actions": [{"action": "locate_random"}]}]},
    ]);
    let steps = steps_of(json!({"activity": "forge"}), json!({"activities": activities}));
    assert_eq!((steps.len(), steps[0].id.as_str(), kinds(&steps[0])), (1, "day/b/Toil", vec![LocateRandom]));
    assert_eq!(steps[0].interaction_tag.as_deref(), Some("Workstation.Anvil"));
}
