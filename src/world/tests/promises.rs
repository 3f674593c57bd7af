//! The promises, on random towns.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::common_sense::has_common_sense;
use super::play::{Play, audited, script, start};
use super::{Dice, audit, for_each_seed, towns};
use crate::activity::DutyVerdict;
use crate::schedule::PassReason;
use crate::time::{DAY, HOUR, Time};
use crate::world::queries::actor::Actor;
use crate::world::queries::{schedule, walk, way};
use crate::world::tables::{Stage, State};
use crate::world::{Advance, Cause, Failure, Input, InputKind, NpcState, NpcView, Outcome, Settings, World};

/// For a world whose game has been reliable since `mended_at`.
fn has_recovered(actor: Actor, npc: &NpcView, mended_at: Time) {
    let is_the_games_fault =
        |it: &Failure| matches!(it.cause, Cause::TimedOut | Cause::Reported) && !it.detail.contains("`finally`");
    assert!(npc.last_failure.as_ref().is_none_or(|it| it.time < mended_at || !is_the_games_fault(it)), "{npc:?}");
    assert!(
        !matches!(npc.doing.state, NpcState::GaveUp | NpcState::Held | NpcState::Suspended | NpcState::Despawned),
        "{npc:?}"
    );
    assert!(npc.doing.interrupt_id.is_none(), "{npc:?}");
    // Only a chain may lead it elsewhere, and only a shut link may keep it away.
    if let Some(duty) =
        actor.npc.duty().filter(|_| npc.doing.need_id.is_none() && actor.block().unwrap().chain.is_none())
    {
        let heading = actor.npc.destination().or(actor.npc.location()).unwrap();
        let set_out_at = actor.npc.journey().and_then(|journey| journey.set_out_at()).unwrap_or(actor.now());
        let path = |time| schedule::traveller(actor).path(heading, duty.location, time, way::latest_arrival(actor));
        let is_shut = |time| path(time).is_none_or(|path| !path.waits.is_empty());
        let due_at = actor.npc.journey().map_or(actor.now(), |journey| journey.arrival().1);
        let is_gathering = matches!(actor.npc.state(), State::Gathering(_));
        assert!(heading == duty.location || is_gathering || [set_out_at, due_at].into_iter().any(is_shut), "{npc:?}");
    }
}

#[test]
fn the_gate_and_slots_hold_under_an_unreliable_game_and_everyone_recovers() {
    let (begun, settled) = (AtomicUsize::new(0), AtomicUsize::new(0));
    for_each_seed(20, |seed| {
        let mut play = Play::new(seed);
        play.misbehave_until(2 * DAY);
        play.twin = None;
        play.game.is_reliable = true;
        let mend = |npc: &str| {
            let spawn = InputKind::Spawn { npc: npc.into(), location: None, position: None };
            [spawn, InputKind::Resume(npc.into()), InputKind::Embody(npc.into())]
        };
        let mut mending: Vec<InputKind> = play.world.npc_ids().flat_map(|npc| mend(play.world.npc_name(npc))).collect();
        // Long enough for the last fault to time out, and the last block that it spoilt to end.
        let mended_at = play.world.now() + 14 * HOUR;
        while play.world.now() < mended_at + DAY {
            play.turn(std::mem::take(&mut mending));
            for id in play.world.npc_ids().filter(|_| play.world.now() > mended_at) {
                let npc = play.world.view(id);
                has_recovered(Actor::of(&play.world.tables, id), &npc, mended_at);
                settled.fetch_add(usize::from(npc.doing.state == NpcState::Active), Ordering::Relaxed);
            }
        }
        begun.fetch_add(play.game.activities_begun, Ordering::Relaxed);
    });
    assert!(begun.into_inner() > 1000 && settled.into_inner() > 1000, "the towns are too dead to show anything");
}

/// `EVENTS` says how many, and `FIRST_SEED` where to start.
#[test]
#[ignore = "takes minutes"]
#[allow(clippy::print_stdout, reason = "the counts are for whoever runs it")]
fn many_events_of_random_games_are_audited() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (events, next_seed) = (AtomicU64::new(0), AtomicU64::new(number("FIRST_SEED", 0)));
    let play_games = || {
        while events.load(Ordering::Relaxed) < number("EVENTS", 1_000_000) {
            let seed = next_seed.fetch_add(1, Ordering::Relaxed);
            let played = std::panic::catch_unwind(|| {
                let mut play = Play::new(seed);
                play.misbehave_until(2 * DAY);
                // Then long calls, in which nearly every event is the world's own.
                let inputs = script(seed, 30 * DAY).into_iter().filter(|input| input.at > Some(play.world.now()));
                for input in inputs.collect::<Vec<_>>() {
                    play.world
                        .advance(Advance { inputs: vec![input.clone()], ..Advance::to(input.at.unwrap()) })
                        .unwrap();
                    play.world.take_commands();
                    audit::at_rest(&play.world);
                }
                play.world.counters().events
            });
            events.fetch_add(played.unwrap_or_else(|_| panic!("with seed {seed}")), Ordering::Relaxed);
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(play_games))));
    println!("{events:?} events, with the seeds below {next_seed:?}");
}

#[test]
fn the_same_content_seed_and_inputs_give_the_same_commands() {
    for_each_seed(8, |seed| {
        let [first, second] = [(); 2].map(|()| {
            let mut play = Play::new(seed);
            play.world.watch_everyone();
            (play.misbehave_until(2 * DAY), play.world.state_hash().unwrap())
        });
        assert!(first == second && first.0.len() > 100);
    });
}

/// Applies the script in advances of the given lengths, each with a small budget.
fn tick(world: &mut World, script: &[Input], until: Time, mut length: impl FnMut() -> Time) {
    let mut script = script.to_vec();
    while world.now() < until {
        let to_time = (world.now() + length()).min(until);
        let inputs = script[..script.partition_point(|input| input.at <= Some(to_time))].to_vec();
        let advanced = world.advance(Advance { inputs, most_events: 5, ..Advance::to(to_time) }).unwrap();
        script.drain(..advanced.outcomes.iter().filter(|outcome| **outcome != Outcome::NotReached).count());
    }
}

#[test]
fn skipping_equals_ticking() {
    for_each_seed(40, |seed| {
        let (week, mut dice) = (7 * DAY, Dice::new(seed));
        let script = script(seed, week);
        let [mut skipped, mut ticked] =
            [(); 2].map(|()| towns::town(seed, 0).start_world(Settings { seed, ..Settings::default() }, 0).unwrap());
        skipped.advance(Advance { inputs: script.clone(), ..Advance::to(week) }).unwrap();
        // The first towns go through all 604,800 seconds one by one.
        tick(&mut ticked, &script, week, || if seed < 2 { 1 } else { 1 + dice.below(2 * HOUR) });
        assert_eq!(skipped.state_hash().unwrap(), ticked.state_hash().unwrap());
        assert!(skipped.npc_ids().all(|npc| skipped.view(npc) == ticked.view(npc)));
        ticked.live_until(week + 1).unwrap();
        assert_ne!(skipped.state_hash().unwrap(), ticked.state_hash().unwrap());
    });
}

#[test]
fn deferred_npcs_do_exactly_what_stepped_ones_do() {
    let events_saved = AtomicU64::new(0);
    for_each_seed(48, |index| {
        // Nobody is deferred in work that is kept or closed, so half the towns have none.
        let is_wanted = |seed: &u64| has_common_sense(*seed) == (index % 2 == 0);
        let seed = (0..).filter(is_wanted).nth(index as usize / 2).unwrap();
        let mut play = Play::new(seed);
        play.twin = Some(start(&towns::stepped_town(seed), seed));
        play.twin.iter_mut().chain([&mut play.world]).for_each(World::watch_everyone);
        while play.world.now() < DAY {
            play.turn_with_inputs(7);
            if play.dice.chance(10) {
                play.compare_states();
            }
        }
        let stepped = play.twin.unwrap().counters().events;
        events_saved.fetch_add(stepped.saturating_sub(play.world.counters().events), Ordering::Relaxed);
    });
    assert!(events_saved.load(Ordering::Relaxed) > 500, "hardly anybody was deferred: {events_saved:?}");
}

#[test]
fn with_skip_embodied_npcs_end_as_simulated_ones_do() {
    for_each_seed(40, |seed| {
        let (mut simulated, mut embodied, mut dice) = (audited(seed), audited(seed), Dice::new(seed));
        let inputs = towns::NPCS.map(|npc| InputKind::Embody(npc.into()).into()).into();
        embodied.advance(Advance { inputs, ..Advance::to(0) }).unwrap();
        while simulated.now() < DAY {
            let to_time = simulated.now() + 1 + dice.below(HOUR);
            simulated.advance(Advance::to(to_time)).unwrap();
            embodied.advance(Advance { skip: true, ..Advance::to(to_time) }).unwrap();

            assert_eq!(simulated.state_hash().unwrap(), embodied.state_hash().unwrap());
        }
    });
}

#[test]
fn adopting_the_same_content_changes_nothing_and_sends_nothing() {
    for_each_seed(20, |seed| {
        let mut play = Play::new(seed);
        play.world.watch_everyone();
        for _ in 0..300 {
            play.turn_with_inputs(10);
            if play.dice.chance(5) {
                let world = &mut play.world;
                let before: Vec<_> = world.npc_ids().map(|npc| world.view(npc)).collect();
                // Under another checksum, the engine cannot tell that nothing has changed.
                let mut content = towns::town(seed, 0).content;
                std::sync::Arc::get_mut(&mut content).unwrap().checksum.truncate(play.dice.pick(&[0, 1, 32]));
                world.adopt(content).unwrap();
                assert_eq!(world.take_commands(), []);
                world.npc_ids().zip(before).for_each(|(npc, before)| assert_eq!(world.view(npc), before));
            }
        }
    });
}

#[test]
fn the_random_towns_do_all_that_the_promises_are_about() {
    let (mut seen, mut all) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..200 {
        if seed > 0 && seen == all {
            break;
        }
        let (mut world, script) = (audited(seed), script(seed, 2 * DAY));
        for time in (300..2 * DAY).step_by(300) {
            let inputs = script.iter().filter(|it| (time - 299..=time).contains(&it.at.unwrap())).cloned().collect();
            world.advance(Advance { inputs, ..Advance::to(time) }).unwrap();
            audit::at_rest(&world);
            for actor @ Actor { id, npc, tables, .. } in world.npc_ids().map(|id| Actor::of(&world.tables, id)) {
                let (is_in_a_loop, branches) =
                    (matches!(npc.state(), State::DeferredLoop(_)), &npc.variables().branches);
                let has_passed = |reason| npc.under_way().passed().iter().any(|it| it.reason == reason);
                let happenings = [
                    ("a need", npc.need().is_some()),
                    ("a second duty", world.view(id).duties.iter().skip(1).any(|it| it.verdict == DutyVerdict::Chosen)),
                    ("standing by", npc.stage() == Some(Stage::Standby)),
                    ("a count of 2", tables.content.counts().any(|(fact, _)| tables.counts.tally(fact) > 1)),
                    (
                        "an errand",
                        world.view(id).action.is_some_and(|it| it.location.is_some()) && npc.journey().is_some(),
                    ),
                    ("a failure to consume", npc.last_failure().is_some_and(|it| it.detail.contains("use up"))),
                    ("a shared block", world.view(id).doing.block.is_some_and(|it| it.schedule_id == "fair")),
                    ("a move", npc.move_in_force().is_some()),
                    ("being away", npc.is_away()),
                    ("a gathering", matches!(npc.state(), State::Gathering(_))),
                    ("a facing", world.view(id).placement.facing_degrees.is_some()),
                    ("a `finally`", npc.is_closing_a_lap() && npc.task().is_some()),
                    ("a way back for a `finally`", npc.is_closing_a_lap() && npc.task().is_none()),
                    ("a kept stay", npc.under_way().stays().iter().any(|it| it.seconds > 0)),
                    ("a kept stay that is done", npc.under_way().stays().iter().any(|it| it.is_done)),
                    ("a resumed route", npc.aim().via.is_some_and(|via| via.points_done > 0)),
                    ("a block done once", has_passed(PassReason::Done)),
                    ("a lost block", has_passed(PassReason::TooLate)),
                    ("a nearest location", actor.block().is_some_and(|it| it.is_at_the_nearest())),
                    ("a need after a `finally`", npc.under_way().next_need().is_some()),
                    ("a shared item", tables.claims.of(id).any(|it| tables.items.get(it.item).owners().count() > 1)),
                    ("a partner", world.view(id).company.faces_id.is_some()),
                    ("a kept place", npc.stage() == Some(Stage::Meet) && !tables.claims.for_chain(id).is_empty()),
                    ("a switch", branches.iter().any(|frame| frame.switched_at.is_some())),
                    (
                        "deferred steps",
                        matches!(npc.state(), State::DeferredSteps { .. }) && actor.step_claim().is_some(),
                    ),
                    ("a deferred patrol", is_in_a_loop && world.view(id).waypoint.is_some()),
                    ("a deferred branch", is_in_a_loop && !branches.is_empty()),
                    ("a deferred loop at a claim", is_in_a_loop && world.view(id).target_item_id.is_some()),
                    ("a chase", npc.stage() == Some(Stage::Follow) && walk::is_walking(actor)),
                    ("a missing target", npc.stage() == Some(Stage::Stopped)),
                    ("a trade", npc.variables().purchase.as_ref().is_some_and(|it| it.trading_table.is_some())),
                    ("a nested `until`", tables.facts.layers(None).any(|(_, layers)| layers.temporary.len() > 1)),
                    ("a removed added item", tables.items.removals().next().is_some()),
                    ("a crossing", matches!(npc.state(), State::AtACrossing)),
                    ("an action at a crossing", npc.stage() == Some(Stage::Travel) && npc.journey().is_none()),
                    ("a held walk", npc.is_held() && npc.stage() == Some(Stage::Approach)),
                    ("a way from off the road", npc.journey_under_way().is_some_and(|it| it.off_road().is_some())),
                    ("a follower on a road", world.view(id).doing.why.contains("keeps beside")),
                    (
                        "an interrupt by location",
                        npc.interrupt().is_some_and(|it| tables.interrupts.locations(it).count() > 0),
                    ),
                    ("a newcomer", tables.npcs.definitions().number_among_added(id).is_some()),
                    ("a skipped block", world.view(id).doing.why.contains("is skipped")),
                    ("an heir", tables.items.passed_on().next().is_some()),
                    ("new streets", tables.map.own().links.streets(&tables.content).is_some()),
                ];
                all.extend(happenings.map(|(name, _)| name));
                seen.extend(happenings.into_iter().filter(|(_, is_so)| *is_so).map(|(name, _)| name));
            }
        }
    }
    assert_eq!(seen, all);
}
