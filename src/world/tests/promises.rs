//! The promises, on random towns.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::fake_game::FakeGame;
use super::{Dice, audit, for_each_seed, towns};
use crate::time::{DAY, HOUR, Time};
use crate::world::state::Stage;
use crate::world::{Advance, Cause, Command, Input, InputKind, Phase, Policy, Settings, World};

pub fn audited(seed: u64) -> World {
    let policy = if seed.is_multiple_of(3) { Policy::Teleport } else { Policy::Idle };
    let mut world = towns::town(seed, 0).start_world(Settings { seed, policy, ..Settings::default() }, 0);
    world.audit = Some(audit::after_every_event);
    world
}

pub fn script(seed: u64, until: Time) -> Vec<Input> {
    let mut dice = Dice::new(!seed);
    let mut times: Vec<Time> = (0..until / HOUR).map(|_| 1 + dice.below(until / 600) * 600).collect();
    times.sort_unstable();
    times.into_iter().map(|time| Input { at: Some(time), kind: towns::input(&mut dice, time) }).collect()
}

/// One turn of the game loop, to the next moment at which anything is due.
pub fn turn(world: &mut World, game: &mut FakeGame, dice: &mut Dice, more: Vec<InputKind>) -> Vec<Command> {
    let mut inputs = game.inputs(world.now(), dice);
    inputs.extend(more.into_iter().map(Input::from));
    let next = world.next_event_time().min(game.next_report().unwrap_or(Time::MAX)).min(world.now() + HOUR);
    let to_time = if inputs.is_empty() { next } else { world.now() };
    let advanced = world.advance(Advance {
        inputs: inputs.clone(),
        skip: !game.is_reliable && dice.chance(1),
        ..Advance::to(to_time)
    });
    inputs.iter().zip(&advanced.outcomes).for_each(|(input, outcome)| game.learn(input, outcome));
    hear(world, game, dice)
}

pub fn hear(world: &mut World, game: &mut FakeGame, dice: &mut Dice) -> Vec<Command> {
    let commands = world.take_commands();
    commands.iter().for_each(|command| game.hear(command.clone(), dice));
    game.forget_all_but(&world.embodied().into_iter().map(|npc| world.npc_name(npc).into()).collect::<Vec<_>>());
    audit::at_rest(world);
    commands
}

/// Two days of faults, inputs, jumps and content edits.
fn play_badly(seed: u64, world: &mut World, game: &mut FakeGame, dice: &mut Dice) -> Vec<Command> {
    let mut commands = Vec::new();
    for turns in 1.. {
        let more = (0..dice.below(40) - 37).map(|_| towns::input(dice, world.now())).collect();
        commands.extend(turn(world, game, dice, more));
        match dice.below(400) {
            0 => world.jump(world.now() + dice.below(12 * HOUR) - 4 * HOUR),
            1 | 2 => world.adopt(towns::town(seed, turns).content).unwrap(),
            _ if world.now() >= 2 * DAY => break,
            _ => continue,
        }
        commands.extend(hear(world, game, dice));
    }
    commands
}

#[test]
fn the_gate_and_slots_hold_under_an_unreliable_game_and_everyone_recovers() {
    let (begun, settled) = (AtomicUsize::new(0), AtomicUsize::new(0));
    for_each_seed(40, |seed| {
        let (mut world, mut game, mut dice) = (audited(seed), FakeGame::default(), Dice::new(seed));
        play_badly(seed, &mut world, &mut game, &mut dice);

        game.is_reliable = true;
        let mend = |npc| {
            ["spawn", "resume", "embody"].map(|kind| serde_json::from_value(json!({kind: {"npc_id": npc}})).unwrap())
        };
        let mut mending: Vec<InputKind> = towns::NPCS.into_iter().flat_map(mend).collect();
        // Long enough for the last fault to time out, and the last block that it spoilt to end.
        let mended_at = world.now() + 14 * HOUR;
        while world.now() < mended_at + DAY {
            turn(&mut world, &mut game, &mut dice, std::mem::take(&mut mending));
            for (id, npc) in world.npc_ids().filter(|_| world.now() > mended_at).map(|id| (id, world.view(id))) {
                let is_the_games_fault = |cause| matches!(cause, Cause::TimedOut | Cause::Reported);
                assert!(
                    npc.last_failure.as_ref().is_none_or(|it| it.time < mended_at || !is_the_games_fault(it.cause)),
                    "{npc:?}"
                );
                assert!(
                    !matches!(npc.doing.phase, Phase::GaveUp | Phase::Suspended | Phase::Despawned)
                        && npc.doing.interrupt_id.is_none(),
                    "{npc:?}"
                );
                if npc.doing.need_id.is_some() {
                    continue;
                }
                let wanted =
                    world.look_up(id).and_then(|(_, duty)| duty).map(|duty| world.location_name(duty.location));
                assert_eq!(npc.doing.block.as_ref().map(|block| block.location_id.as_str()), wanted);
                // Only a chain may lead it elsewhere, and only a shut link may keep it away.
                let Some(duty) = world.npc(id).duty.filter(|duty| world.block_of(*duty).chain.is_none()) else {
                    continue;
                };
                let heading = world.destination(id).or(world.npc(id).location).unwrap();
                let set_out_at = if npc.trip.is_some() { world.npc(id).task.since } else { world.now() };
                let is_shut_out = || {
                    [set_out_at, duty.start]
                        .iter()
                        .any(|time| world.traveller(id).path(heading, duty.location, *time).is_none())
                };
                assert!(heading == duty.location || is_shut_out(), "{npc:?}");
                settled.fetch_add(usize::from(npc.doing.phase == Phase::Active), Ordering::Relaxed);
            }
        }
        begun.fetch_add(game.activities_begun, Ordering::Relaxed);
    });
    assert!(begun.into_inner() > 1000 && settled.into_inner() > 1000, "the towns are too dead to show anything");
}

#[test]
fn the_same_content_seed_and_inputs_give_the_same_commands() {
    for_each_seed(8, |seed| {
        let [first, second] = [(); 2].map(|()| {
            let mut world = audited(seed);
            world.watch_everyone();
            (play_badly(seed, &mut world, &mut FakeGame::default(), &mut Dice::new(seed)), world.state_hash().unwrap())
        });
        assert!(first == second && first.0.len() > 100);
    });
}

/// Applies the script in advances of the given lengths, with a small budget and a look at everyone after each.
pub fn tick(world: &mut World, script: &[Input], until: Time, mut length: impl FnMut() -> Time) {
    let mut script = script.to_vec();
    while world.now() < until {
        let to_time = (world.now() + length()).min(until);
        let count = script.partition_point(|input| input.at <= Some(to_time));
        let advanced =
            world.advance(Advance { inputs: script[..count].to_vec(), most_events: 5, ..Advance::to(to_time) });
        script
            .drain(..advanced.outcomes.iter().filter(|outcome| **outcome != crate::world::Outcome::NotReached).count());
    }
}

#[test]
fn skipping_equals_ticking() {
    for_each_seed(40, |seed| {
        let (week, mut dice) = (7 * DAY, Dice::new(seed));
        let script = script(seed, week);
        let [mut skipped, mut ticked] =
            [(); 2].map(|()| towns::town(seed, 0).start_world(Settings { seed, ..Settings::default() }, 0));
        skipped.advance(Advance { inputs: script.clone(), ..Advance::to(week) });
        // The first towns go through all 604,800 seconds one by one.
        tick(&mut ticked, &script, week, || if seed < 2 { 1 } else { 1 + dice.below(2 * HOUR) });
        assert_eq!(skipped.state_hash().unwrap(), ticked.state_hash().unwrap());
        assert!(skipped.npc_ids().all(|npc| skipped.view(npc) == ticked.view(npc)));
        ticked.advance(Advance::to(week + 1));
        assert_ne!(skipped.state_hash().unwrap(), ticked.state_hash().unwrap());
    });
}

/// Embodying stops an NPC from coasting, so this also holds worked-out laps against stepped ones.
#[test]
fn with_skip_embodied_npcs_end_as_simulated_ones_do() {
    for_each_seed(40, |seed| {
        let (mut simulated, mut embodied, mut dice) = (audited(seed), audited(seed), Dice::new(seed));
        embodied.npc_ids().for_each(|npc| embodied.embody(npc));
        while simulated.now() < DAY {
            let to_time = simulated.now() + 1 + dice.below(HOUR);
            simulated.advance(Advance::to(to_time));
            embodied.advance(Advance { skip: true, ..Advance::to(to_time) });
            assert_eq!(simulated.state_hash().unwrap(), embodied.state_hash().unwrap());
        }
    });
}

#[test]
fn adopting_the_same_content_changes_nothing_and_sends_nothing() {
    for_each_seed(20, |seed| {
        let (mut world, mut game, mut dice) = (audited(seed), FakeGame::default(), Dice::new(seed));
        world.watch_everyone();
        for _ in 0..300 {
            let more = dice.chance(10).then(|| towns::input(&mut dice, world.now())).into_iter().collect();
            turn(&mut world, &mut game, &mut dice, more);
            if dice.chance(5) {
                let before: Vec<_> = world.npc_ids().map(|npc| world.view(npc)).collect();
                // Under another checksum, the engine cannot tell that nothing has changed.
                let mut content = towns::town(seed, 0).content;
                std::sync::Arc::get_mut(&mut content).unwrap().checksum.truncate(dice.pick(&[0, 1, 32]));
                world.adopt(content).unwrap();
                assert_eq!(world.take_commands(), []);
                world.npc_ids().zip(before).for_each(|(npc, before)| assert_eq!(world.view(npc), before));
            }
        }
    });
}

#[test]
fn the_random_towns_do_all_that_the_promises_are_about() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..40 {
        let (mut world, script) = (audited(seed), script(seed, 2 * DAY));
        for time in (60..2 * DAY).step_by(60) {
            let inputs =
                script.iter().filter(|input| (time - 59..=time).contains(&input.at.unwrap())).cloned().collect();
            world.advance(Advance { inputs, ..Advance::to(time) });
            audit::at_rest(&world);
            for id in world.npc_ids() {
                let npc = world.npc(id);
                let happenings = [
                    ("a need", npc.need().is_some()),
                    ("a partner", world.company(id).faces_id.is_some()),
                    ("a kept place", npc.stage() == Some(Stage::Meet) && !npc.rare().chain_claims.is_empty()),
                    ("a switch", npc.rare().checks.iter().any(|check| check.switched_at.is_some())),
                    ("a coasting patrol", npc.is_coasting && world.view(id).waypoint.is_some()),
                    ("a coasting branch", npc.is_coasting && !npc.rare().checks.is_empty()),
                    ("a chase", npc.stage() == Some(Stage::Follow) && world.is_walking(npc)),
                    ("a missing target", npc.stage() == Some(Stage::Stopped)),
                    ("a trade", npc.rare().purchase.as_ref().is_some_and(|it| it.trading_table.is_some())),
                ];
                seen.extend(happenings.into_iter().filter(|(_, is_so)| *is_so).map(|(name, _)| name));
            }
        }
    }
    assert_eq!(seen.len(), 9, "only {seen:?}");
}
