//! What an NPC does next, when no interrupt says: a `finally`, a way of meeting a need, or its scheduled block.

use super::{failure, foresight, laps, needs, scheduled};
use crate::content::NpcId;
use crate::time::{DAY, Time};
use crate::world::api::failure::Cause;
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::PlanError;
use crate::world::queries::way::LONGEST_WAIT_FOR_A_NEED;
use crate::world::tables::{Duty, Source, Tables, UnderWay};

/// With the time until which that holds. None is a gap.
#[inline]
pub fn next_duty(tables: &mut Tables, id: NpcId) -> (Option<Duty>, Time) {
    let npc = &tables.npcs[id];
    if npc.is_closing_a_lap() && npc.under_way().closing().is_some_and(|(_, until)| until <= tables.now()) {
        let error = PlanError::new(Cause::TimedOut, "a `finally` has only ten minutes");
        failure::record(tables, id, failure::failure_of(Actor::of(tables, id), error));
    }
    if let Some((closing, until)) = laps::go_on_closing(tables, id) {
        return (Some(closing), until);
    }
    let (duty, until) = need_or_block(tables, id);
    let is_for_a_need = duty.is_some_and(|duty| matches!(duty.source, Source::Need(_)));
    if !is_for_a_need && !tables.npcs[id].under_way().needs_broken_off().is_empty() {
        tables.npcs.edit(id).forget(UnderWay::forget_needs_broken_off);
    }
    let Some((closing, until)) = laps::close_before(tables, id, duty) else {
        scheduled::keep_to_its_choice(tables, id, duty);
        return (duty, until);
    };
    // Why it was leaving for a need may no longer be seen afterwards.
    if let Some(Source::Need(need)) = duty.map(|duty| duty.source) {
        tables.npcs.edit(id).under_way_mut().set_next_need(Some(need));
    }
    (Some(closing), until)
}

#[inline]
fn need_or_block(tables: &mut Tables, id: NpcId) -> (Option<Duty>, Time) {
    let (mut block, mut until) = scheduled::duty(tables, id);
    let mut way = needs::go_on(tables, id, block, until);
    if way.is_none() {
        while scheduled::pass_if_too_late(tables, id, block, until).is_some() {
            (block, until) = scheduled::duty(tables, id);
        }
        way = needs::take_one_that_is_due(tables, id, block, until);
    }
    let actor = Actor::of(tables, id);
    let looks_ahead = tables.content.edition.meets_needs_before_journeys;
    let latest = |_: Actor| way.map_or(until, |way| way.start + LONGEST_WAIT_FOR_A_NEED);
    if let Some(next) = way.or(block).filter(|next| looks_ahead && actor.npc.duty() != Some(*next))
        && let Some(outing) = foresight::before_a_journey(actor, next, next.location, latest)
    {
        way = Some(needs::take(tables, id, outing, until));
    }
    // A need outlasts the block, and has its own end.
    way.map_or((block, until), |way| (Some(way), tables.now() + DAY))
}
