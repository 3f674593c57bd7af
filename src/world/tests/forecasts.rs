//! A forecast against what is then lived.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::fake_game::CLIENTS;
use super::for_each_seed;
use super::play::{Play, send};
use crate::content::Id;
use crate::time::DAY;
use crate::world::{Doing, InputKind, NpcState};

fn gist(doing: &Doing) -> Option<impl PartialEq + std::fmt::Debug + use<>> {
    // A hold is one stint, even if its block or interrupt ends meanwhile.
    let doing = Some(doing).filter(|it| it.state != NpcState::Held)?;
    let block = doing.block.as_ref().map(|block| (block.id.clone(), block.start_time, block.location_id.clone()));
    Some((doing.state, block, doing.interrupt_id.clone(), doing.need_id.clone()))
}

#[test]
fn a_forecast_changes_nothing_and_is_what_is_then_lived() {
    let stint_count = AtomicUsize::new(0);
    for_each_seed(30, |seed| {
        let Play { mut world, .. } = Play::under_way(seed);
        let (before, end_time) = (world.snapshot(), world.now() + DAY);
        let npcs: Vec<Id> = world.npc_ids().map(|npc| world.npc_name(npc).into()).collect();
        let foreseen = world.forecast(world.content().clone()).unwrap().run(&npcs, end_time, u64::MAX, |_| true);
        assert_eq!((foreseen.reached_time, world.snapshot()), (end_time, before));
        stint_count.fetch_add(foreseen.stints.values().map(Vec::len).sum(), Ordering::Relaxed);

        send(&mut world, CLIENTS.map(|client| InputKind::DropClient(client.into())));
        while world.now() < end_time {
            for npc in world.npc_ids() {
                let (view, now) = (world.view(npc), world.now());
                let stint =
                    foreseen.stints[&view.id].iter().find(|it| (it.start_time..it.end_time).contains(&now)).unwrap();
                assert_eq!(gist(&stint.doing), gist(&view.doing), "{} at {now}: {}", view.id, view.doing.why);
            }
            world.live_until(world.next_event_time().min(end_time)).unwrap();
        }
    });
    assert!(stint_count.into_inner() > 2000);
}

#[test]
fn a_forecast_that_runs_out_of_budget_or_room_is_the_start_of_the_whole_one() {
    let cut_short = AtomicUsize::new(0);
    for_each_seed(10, |seed| {
        let (world, npcs) = (Play::under_way(seed).world, [Id::from("n1")]);
        let run = |most_events, mut room: usize| {
            let fits = |_: &Doing| room.checked_sub(1).inspect(|left| room = *left).is_some();
            world.forecast(world.content().clone()).unwrap().run(&npcs, world.now() + 7 * DAY, most_events, fits)
        };
        let whole = run(u64::MAX, usize::MAX).stints.remove("n1").unwrap();
        for mut short in [run(30, usize::MAX), run(u64::MAX, whole.len() / 2)] {
            let mut expected: Vec<_> = whole.iter().filter(|it| it.start_time < short.reached_time).cloned().collect();
            expected.last_mut().into_iter().for_each(|last| last.end_time = short.reached_time);
            cut_short.fetch_add(usize::from(short.reached_time < world.now() + 7 * DAY), Ordering::Relaxed);
            assert_eq!(short.stints.remove("n1").unwrap(), expected);
        }
    });
    assert!(cut_short.into_inner() > 15);
}
