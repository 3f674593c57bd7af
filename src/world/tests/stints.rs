//! The record of stints against what is lived.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::for_each_seed;
use super::play::Play;
use crate::content::{Id, NpcId};
use crate::time::{DAY, HOUR, Time};
use crate::world::queries::actor::Actor;
use crate::world::views::stints::occupation;
use crate::world::{NpcState, Occupation, World};

/// A hold is one stint, whatever ends meanwhile.
fn gist(occupation: Occupation) -> Option<Occupation> {
    Some(occupation).filter(|it| it.state != NpcState::Held)
}

fn recorded_at(world: &World, npc: NpcId, time: Time) -> Option<Occupation> {
    world.recorded_stints(npc, time..time + 1).pop()?.occupation
}

/// By each NPC's name and the start of its record. Locations are left out, since new content may lack one.
fn first_hour(world: &World) -> BTreeMap<(Id, Time), Vec<impl PartialEq + std::fmt::Debug + use<>>> {
    let of = |npc| {
        let all = world.recorded_stints(npc, Time::MIN..Time::MAX);
        let start = all[0].start_time;
        let early = all.into_iter().take_while(|it| it.start_time < start + HOUR);
        let mut changes: Vec<_> =
            early.map(|it| (it.start_time, it.occupation.map(|it| (it.state, it.motive)))).collect();
        changes.dedup_by(|later, earlier| later.1 == earlier.1);
        ((world.npc_name(npc).into(), start), changes)
    };
    world.npc_ids().map(of).collect()
}

/// The game's twin worlds keep no record, and must do exactly the same.
#[test]
fn the_record_has_what_was_lived_through_inputs_edits_and_jumps_and_changes_nothing() {
    let compared = AtomicUsize::new(0);
    for_each_seed(8, |seed| {
        let mut play = Play::under_way(seed);
        play.world.start_recording_stints(1 << 20);
        let end_time = play.world.now() + DAY;
        while play.world.now() < end_time {
            let (time, before) = (play.world.now(), first_hour(&play.world));
            for npc in play.world.npc_ids() {
                let (recorded, actor) = (recorded_at(&play.world, npc, time), Actor::of(&play.world.tables, npc));
                assert_eq!(gist(recorded.unwrap()), gist(occupation(actor)), "{} at {time}", actor.name());
            }
            play.misbehave_until(time + 1);
            let after = first_hour(&play.world);
            // A jump back begins another record.
            for (key, past) in before.iter().filter(|((_, start), _)| start + HOUR < time) {
                if let Some(still) = after.get(key) {
                    assert_eq!(past, still, "{key:?}");
                    compared.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
    });
    assert!(compared.into_inner() > 2000);
}

#[test]
fn a_full_record_forgets_the_oldest_changes_and_invents_none() {
    for_each_seed(10, |seed| {
        let [whole, short] = [1 << 20, 40].map(|most_changes| {
            let mut world = Play::under_way(seed).world;
            world.start_recording_stints(most_changes);
            world.live_until(3 * DAY).unwrap();
            world
        });
        for npc in whole.npc_ids() {
            let known = short.recorded_stints(npc, 0..4 * DAY);
            assert!(known[0].start_time > DAY);
            for time in (known[0].start_time..3 * DAY).step_by(600) {
                assert_eq!(recorded_at(&short, npc, time).map(gist), recorded_at(&whole, npc, time).map(gist));
            }
        }
    });
}

#[test]
fn a_jump_ahead_leaves_a_gap_and_a_jump_back_starts_afresh() {
    let (mut world, npc) = (Play::new(1).world, NpcId(0));
    world.start_recording_stints(1 << 20);
    world.live_until(10 * HOUR).unwrap();
    world.jump(20 * HOUR).unwrap();
    let known = |world: &World| [5, 15, 20].map(|hour| recorded_at(world, npc, hour * HOUR).is_some());
    assert_eq!(known(&world), [true, false, true]);
    world.jump(15 * HOUR).unwrap();
    assert_eq!(world.recorded_stints(npc, 0..DAY).iter().map(|it| it.start_time).collect::<Vec<_>>(), [15 * HOUR]);
}
