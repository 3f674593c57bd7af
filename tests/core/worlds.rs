//! `World`, and `Town::from_files`.

use serde_json::json;
use townclock::game::{CommandKind, Fate, Input, InputResult, NpcState, Settings, Subscription, WorldError};
use townclock::{Town, World};

use crate::support::*;

fn commuter() -> Town {
    let map = json!({
        "locations": [{"id": "home", "position": [0, 0]}, {"id": "mill", "position": [30, 0]}],
        "links": [{"from": "home", "to": "mill"}],
    });
    town(&[block("night", "18:00-08:00", json!({})), block("day", "08:00-18:00", json!({"location": "mill"}))], map)
}

fn location(world: &World) -> String {
    world.npc("ada").unwrap().placement.location_id.unwrap().to_string()
}

#[test]
fn a_body_is_placed_after_a_skip_and_after_a_jump() {
    let mut world = World::new(&commuter(), Settings::default(), 0).unwrap();
    let turn = world.advance(0, ["ada", "ada", "adda"].map(Input::embody)).unwrap();
    assert!(
        matches!(&turn.results[..], [InputResult::Applied, InputResult::Ignored { .. }, InputResult::Rejected { reason: why, .. }] if why.contains("`ada`"))
    );

    let commands = world.skip(12 * HOUR, []).unwrap().commands;
    assert!(matches!(&commands[0].kind, CommandKind::Place(it) if it.location_id.as_deref() == Some("mill")));
    assert!(matches!(world.jump(HOUR).unwrap()[..], [.., ref last] if last.sequence > commands[0].sequence));
    assert_eq!((world.time(), location(&world)), (HOUR, "home".into()));
    assert!(matches!(world.advance(i64::MAX, []), Err(WorldError::OutOfRange { .. })));
    assert_eq!(world.time(), HOUR);
}

#[test]
fn an_advance_with_very_many_commands_still_reaches_its_time_and_its_inputs() {
    let mut world = World::new(&commuter(), Settings::default(), 0).unwrap();
    let mut everyone = Subscription::default();
    everyone.everyone = true;
    let turn = world.advance(9000 * DAY, [Input::subscribe(everyone).at(1), Input::suspend("ada")]).unwrap();
    assert!(turn.commands.len() > 60_000 && turn.commands.iter().zip(1..).all(|(it, place)| it.sequence == place));
    assert_eq!((world.time(), turn.results), (9000 * DAY, vec![InputResult::Applied; 2]));
    assert_eq!(world.npc("ada").unwrap().doing.state, NpcState::Suspended);
}

#[test]
fn a_load_refuses_damage_rejects_old_reports_and_tells_what_a_patch_changed() {
    let mut world = World::new(&commuter(), Settings::default(), 7 * HOUR).unwrap();
    let (save, hash) = (world.save().unwrap(), world.state_hash().unwrap());
    let order = world.advance(8 * HOUR, [Input::embody("ada")]).unwrap().commands.pop().unwrap();
    assert!(matches!(world.load(&save[..save.len() - 1]), Err(WorldError::SaveInvalid { .. })));
    assert!(matches!(world.load([&save[..8], &[99], &save[9..]].concat()), Err(WorldError::SaveTooNew { .. })));
    assert_eq!(world.time(), 8 * HOUR);

    assert_eq!((world.load(&save).unwrap(), world.state_hash().unwrap()), (vec![], hash));
    let late = world.advance(0, [Input::done("ada", order.sequence)]).unwrap();
    assert!(matches!(late.results[..], [InputResult::Rejected { .. }]));

    let (_, changes) = World::from_save(&Town::from_json("town.json", "{}").unwrap(), &save).unwrap();
    assert!(changes.iter().any(|it| (it.kind, it.id.as_str(), it.fate) == ("npc", "ada", Fate::Removed)));
}

#[test]
fn adopting_a_moved_block_sends_a_body_on_its_way() {
    let mut world = World::new(&commuter(), Settings::default(), HOUR).unwrap();
    world.advance(HOUR, [Input::embody("ada")]).unwrap();
    let commands =
        world.adopt(&town(&[block("always", "00:00-24:00", json!({"location": "mill"}))], json!({}))).unwrap();
    let goal =
        |kind: &CommandKind| if let CommandKind::Navigate(it) = kind { it.trip.stops.last().cloned() } else { None };
    assert_eq!(commands.iter().find_map(|it| goal(&it.kind)).unwrap().0, "mill");
}

#[test]
fn files_are_seeds_whatever_their_order_and_folder() {
    let files = [
        ("seeds/2_rename.json", r#"{"npcs": [{"id": "ada", "name": "Ada"}]}"#),
        ("seeds/README.md", "Not a seed."),
        ("seeds\\1_people.json", r#"{"npcs": [{"id": "ada"}, {"id": "bo"}]}"#),
    ];
    let world = World::new(&Town::from_files(files).unwrap(), Settings::default(), 0).unwrap();
    assert_eq!((world.npc_ids().count(), world.npc("ada").unwrap().name), (2, Some("Ada".into())));
    let refusal = Town::from_files([("town.json", "{\n\"npcs\": 1}")]).unwrap_err().to_string();
    assert!(refusal.starts_with("town.json:2:"), "{refusal}");
    assert!(Town::from_files([files[1]]).unwrap_err().to_string().contains("no seeds"));
}

#[test]
fn a_world_may_be_moved_to_another_thread_and_shared() {
    let world = World::new(&commuter(), Settings::default(), 0).unwrap();
    let shared = std::sync::Arc::new(world);
    assert_eq!(std::thread::spawn(move || location(&shared)).join().unwrap(), "home");
}
