//! The one loop. It calls the rules, and after each NPC lets the game link read what they have written down.
//!
//! A second is settled in this order. After each step the loop starts again from 2, so whatever ends or releases
//! something comes before whatever could use that.
//!
//! 1. Readers see the last second's counts. Facts, assigned schedules, interrupts and holds expire.
//! 2. NPCs whose timers are due are woken, in NPC order: they arrive, review their schedule, and finish their stage.
//! 3. A freed item is offered to its queue.
//! 4. An NPC takes its turn, in NPC order: it claims a slot, and begins its actions.
//! 5. Those who have changed, and those who watch them, react: to meetings, targets and needs.
//! 6. When nothing is left to do, the counts are tallied, and each body is sent its commands.

use crate::content::NpcId;
use crate::time::{NEVER, Time};
use crate::world::game::link::Link;
use crate::world::game::{reports, sync};
use crate::world::prefetch;
use crate::world::rules::{counts, facts, orders, queues, reactions, runner, schedule, travel};
use crate::world::tables::Tables;

/// Nothing happens before this time unless an input comes.
#[inline]
pub fn next_event_time(tables: &Tables) -> Time {
    tables.clock.next_timer().min(facts::next_expiry(tables))
}

/// Runs all that is due now. `due` is only room to work in.
pub fn settle(tables: &mut Tables, link: &mut Link, due: &mut Vec<NpcId>) {
    facts::expire_due(tables);
    link.read_changes(tables);
    let mut is_first_turn = true;
    loop {
        if tables.clock.next_timer() <= tables.now() {
            tables.clock.take_next_timers(due);
            for (index, &id) in due.iter().enumerate() {
                prefetch::for_waking(tables, due, index);
                wake(tables, link, id);
                after_event(tables, link);
            }
            continue;
        }
        tables.clock.finish_second();
        if let Some(item) = tables.queues.next_freed() {
            queues::offer_freed(tables, item);
        } else if let Some(id) = tables.clock.next_turn() {
            prefetch::for_a_turn(tables, id, std::mem::take(&mut is_first_turn));
            if tables.npcs[id].is_about_to_act() && !tables.npcs[id].is_held() {
                runner::take_turn(tables, id);
            }
        } else if tables.npcs.is_anyone_dirty() {
            reactions::take_round(tables, due);
            for (index, &id) in due.iter().enumerate() {
                prefetch::for_reacting(tables, due, index);
                reactions::react(tables, id);
                link.read_changes(tables);
            }
        } else {
            counts::tally(tables);
            return sync::sync_bodies(tables, link);
        }
        after_event(tables, link);
    }
}

#[inline]
fn after_event(tables: &mut Tables, link: &mut Link) {
    link.read_changes(tables);
    #[cfg(test)]
    crate::world::tests::audit::if_wanted(tables);
}

/// A timer may be stale, so each thing that could be due is checked. Several may be due at once.
#[inline]
fn wake(tables: &mut Tables, link: &mut Link, id: NpcId) {
    let (now, is_embodied) = (tables.now(), tables.npcs[id].is_embodied());
    tables.npcs.mark_dirty(id);
    if tables.npcs[id].is_held() {
        return wake_one_who_is_held(tables, link, id);
    }
    // A journey that ends as its block does has still arrived.
    let arrives = tables.clock.ends_at(id) <= now && !is_embodied && tables.npcs[id].journey_under_way().is_some();
    if arrives {
        travel::arrive(tables, id);
    }
    let reviews = tables.clock.review_at(id) <= now;
    if reviews {
        schedule::review(tables, id);
    } else if arrives {
        schedule::go_on_after_journey(tables, id);
    }
    let times_out = is_embodied && {
        link.read_changes(tables);
        reports::is_overdue(tables, link, id)
    };
    if times_out {
        reports::time_out(tables, link, id);
    }
    let finishes =
        tables.clock.ends_at(id) <= now && !(is_embodied && orders::is_finished_by_the_game(&tables.npcs[id]));
    if finishes {
        schedule::finish_stage(tables, id);
    }
    tables.counters.events += u64::from(arrives || reviews || times_out || finishes);
}

/// All that is due for it waits until the hold is over, but for a dismount that the game has not answered.
fn wake_one_who_is_held(tables: &mut Tables, link: &mut Link, id: NpcId) {
    link.read_changes(tables);
    if reports::is_overdue(tables, link, id) {
        reports::time_out(tables, link, id);
    }
}

/// Sets every timer afresh. Those for targets come back as everyone reacts.
pub fn rebuild_timers(tables: &mut Tables, link: &Link) {
    tables.clock.drop_stale_timers();
    tables.npcs.ids().for_each(|id| tables.npcs.mark_dirty(id));
    for (id, body) in link.bodies.all() {
        tables.clock.wake_at(id, body.order.map_or(NEVER, |order| order.deadline));
    }
}
