//! Saves and snapshots, at random moments of random towns.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::play::{Play, audited, let_everyone_go, script, send};
use super::{Dice, audit, for_each_seed, towns};
use crate::time::{DAY, HOUR};
use crate::town::Town;
use crate::world::{Advance, Fate, InputKind, Loaded, NpcState, Outcome, Saved, World, save};

fn load(bytes: &[u8], seed: u64, edition: u64) -> Loaded {
    let loaded = towns::town(seed, edition).load_world(Saved::of_this_release(bytes)).unwrap();
    audit::at_rest(&loaded.world);
    loaded
}

fn played(seed: u64) -> World {
    Play::under_way(seed).world
}

fn misfit_count(world: &World, seed: u64, edition: u64) -> usize {
    save::misfit_count(&world.tables, &world.link, towns::town(seed, edition).content, world.checks)
}

#[test]
fn saving_and_loading_changes_nothing_about_what_follows() {
    for_each_seed(20, |seed| {
        let (mut straight, mut reloaded, mut dice) = (audited(seed), audited(seed), Dice::new(seed));
        let mut script = script(seed, 2 * DAY);
        // A load ends a hold.
        script.retain(|input| !matches!(input.kind, InputKind::Hold { .. }));
        [&mut straight, &mut reloaded].into_iter().for_each(World::watch_everyone);
        while straight.now() < 2 * DAY {
            let to_time = straight.now() + 1 + dice.below(3 * HOUR);
            let inputs: Vec<_> = script.extract_if(.., |input| input.at <= Some(to_time)).collect();
            for world in [&mut straight, &mut reloaded] {
                world.advance(Advance { inputs: inputs.clone(), ..Advance::to(to_time) }).unwrap();
            }
            assert_eq!(straight.take_commands(), reloaded.take_commands());
            let Loaded { mut world, changes } = load(&reloaded.save(), seed, 0);
            world.take_over(reloaded.handover());
            assert_eq!((changes, world.state_hash().unwrap()), (Vec::new(), straight.state_hash().unwrap()));
            reloaded = world;
        }
    });
}

#[test]
fn a_replay_stops_where_a_budget_stopped_the_first_run() {
    for_each_seed(20, |seed| {
        let Play { world: mut straight, mut dice, .. } = Play::under_way(seed);
        let mut restored = load(&straight.snapshot(), seed, 0).world;
        while straight.now() < 2 * DAY {
            let inputs = Vec::from_iter(dice.chance(10).then(|| towns::input(&mut dice, straight.now()).into()));
            let (to_time, skip) = (straight.now() + dice.below(1800), dice.chance(2));
            let advance = || Advance { inputs: inputs.clone(), skip, ..Advance::to(to_time) };
            let first = straight.advance(Advance { most_events: 1 + dice.below(30) as u64, ..advance() }).unwrap();
            let replayed = restored.advance(Advance { stop_time: Some(first.reached_time), ..advance() }).unwrap();
            assert_eq!((first.outcomes, straight.take_commands()), (replayed.outcomes, restored.take_commands()));
            assert_eq!(straight.state_hash().unwrap(), restored.state_hash().unwrap());
        }
    });
}

#[test]
fn a_save_loads_under_edited_content_and_death_holds() {
    let disturbed = AtomicUsize::new(0);
    for_each_seed(60, |seed| {
        let before = played(seed);
        let Loaded { mut world, changes } = load(&before.save(), seed, 1 + seed % 5);
        for (id, was) in
            world.npc_ids().filter_map(|id| Some((id, before.require_npc(world.tables.npcs.name(id)).ok()?)))
        {
            assert_eq!(world.glance(id).phase == NpcState::Despawned, before.glance(was).phase == NpcState::Despawned);
        }
        disturbed.fetch_add(changes.iter().filter(|it| it.fate == Fate::Edited).count(), Ordering::Relaxed);
        assert!(before.tables.is_edited || changes.iter().all(|it| it.fate != Fate::Placed), "{changes:?}");
        assert!(world.embodied().is_empty());
        world.advance(Advance::to(world.now() + DAY)).unwrap();
        audit::at_rest(&world);
    });
    assert!(disturbed.into_inner() > 10, "the edits touch nobody");
}

#[test]
fn no_edit_makes_a_state_senseless_even_before_day_0() {
    for_each_seed(20, |seed| {
        let mut play = Play::new(seed);
        play.world.jump(-DAY / 2).unwrap();
        for turns in 0..200 {
            play.turn_with_inputs(30);
            assert!(turns % 20 > 0 || misfit_count(&play.world, seed, turns + 1) == 0);
        }
    });
}

#[test]
fn under_the_same_content_a_load_changes_nothing_and_has_the_same_hash_whoever_is_embodied() {
    let released = AtomicUsize::new(0);
    for_each_seed(20, |seed| {
        let mut play = Play::new(seed);
        for _ in 0..200 {
            play.turn_with_inputs(30);
            let world = &play.world;
            // A state that the reader takes for senseless may last only a moment.
            assert_eq!(save::misfit_count(&world.tables, &world.link, world.content().clone(), world.checks), 0);
            if play.dice.chance(10) {
                let Loaded { world: twin, changes } = load(&world.save(), seed, 0);
                assert_eq!((changes, twin.state_hash()), (Vec::new(), world.state_hash()));
                assert_eq!(load(&world.snapshot(), seed, 0).world.snapshot(), world.snapshot());
                released.fetch_add(usize::from(twin.save() != world.save()), Ordering::Relaxed);
            }
        }
    });
    assert!(released.into_inner() > 20, "releasing a body never changes anything");
}

#[test]
fn a_world_that_adopts_content_is_the_world_that_its_save_loads_as() {
    for_each_seed(40, |seed| {
        let (mut adopter, edition) = (played(seed), 1 + seed % 5);
        let_everyone_go(&mut adopter);
        let mut loaded = load(&adopter.save(), seed, edition).world;
        adopter.adopt(towns::town(seed, edition).content).unwrap();
        assert_eq!(adopter.save(), loaded.save());
        let later = adopter.now() + 6 * HOUR;
        [&mut adopter, &mut loaded].into_iter().for_each(|world| world.live_until(later).unwrap());
        assert_eq!(adopter.save(), loaded.save());
    });
}

#[test]
fn fields_and_records_of_a_later_release_are_passed_over() {
    let world = played(1);
    let (whole, mut grown) = (world.save(), Vec::new());
    let mut rest = &whole[..];
    // Field 100, which is the number 7.
    let unknown = [0xa0, 0x06, 7];
    while let Ok(length) = prost::decode_length_delimiter(&mut rest) {
        for record in [&unknown[..], &[rest.split_off(..length).unwrap(), &unknown].concat()] {
            prost::encode_length_delimiter(record.len(), &mut grown).unwrap();
            grown.extend(record);
        }
    }
    assert_eq!(load(&grown, 1, 0).world.state_hash(), world.state_hash());
}

#[test]
fn a_save_that_is_cut_short_anywhere_is_refused() {
    let (town, whole) = (towns::town(2, 0), played(2).save());
    assert!((0..whole.len()).all(|end| town.load_world(Saved::of_this_release(&whole[..end])).is_err()));
}

/// A checksum stops accidents, but a player can work one out.
#[test]
fn a_save_with_any_bytes_changed_is_refused_or_runs() {
    let runs = AtomicUsize::new(0);
    for_each_seed(20, |seed| {
        let (mut dice, town) = (Dice::new(seed), towns::town(seed, 0));
        // It is played on another thread, since the audit need not hold of what a player has changed.
        let whole = std::thread::spawn(move || played(seed).save()).join().unwrap();
        for _ in 0..100 {
            let mut bytes = whole.clone();
            for _ in 0..=dice.below(2) {
                let at = dice.below(bytes.len() as i64) as usize;
                bytes[at] = [dice.below(256) as u8, dice.below(12) as u8, bytes[at] ^ 1][dice.below(3) as usize];
            }
            let Ok(Loaded { mut world, .. }) = town.load_world(Saved::of_this_release(&bytes)) else { continue };
            world.npc_ids().for_each(|npc| drop(world.view(npc)));
            send(&mut world, towns::NPCS.into_iter().step_by(2).map(|npc| InputKind::Embody(npc.into())));
            world.live_until(world.now() + 6 * HOUR).unwrap();
            runs.fetch_add(1, Ordering::Relaxed);
        }
    });
    assert!(runs.into_inner() > 200);
}

#[test]
fn a_paused_game_that_keeps_talking_piles_up_no_timers() {
    let (mut world, mut dice) = (audited(1), Dice::new(1));
    let mut applied = 0;
    for _ in 0..5000 {
        let inputs = vec![towns::input(&mut dice, 0).into()];
        applied +=
            usize::from(world.advance(Advance { inputs, ..Advance::to(0) }).unwrap().outcomes == [Outcome::Applied]);
        assert!(world.tables.clock.timer_count() < 1200);
    }
    assert!(applied > 1000);
    audit::at_rest(&world);
}

#[test]
fn a_save_loads_across_a_change_of_edition_with_nothing_lost() {
    for_each_seed(12, |seed| {
        let mut play = Play::under_way(seed);
        let mut content = towns::content(seed, 0);
        content["edition"] = if content["edition"] == 2 { 1 } else { 2 }.into();
        let town = Town::from_json("other.json", content.to_string()).unwrap();
        let_everyone_go(&mut play.world);
        let mut loaded = town.load_world(Saved::of_this_release(&play.world.save())).unwrap();
        assert_eq!(loaded.changes, []);
        for npc in play.world.npc_ids() {
            let [was, is] = [&play.world, &loaded.world].map(|world| world.view(npc));
            assert_eq!((was.needs, was.doing.location_id), (is.needs, is.doing.location_id));
        }
        loaded.world.live_until(play.world.now() + DAY).unwrap();
        audit::at_rest(&loaded.world);
    });
}
