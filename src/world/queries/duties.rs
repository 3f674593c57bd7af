//! Which of a chain and its alternatives an NPC may run now.

use super::actor::Actor;
use super::cursor::{has_a_requirement, main_chain};
use super::schedule::{day_of_a_duty, situation};
use crate::activity::{self, DutyEvidence};
use crate::content::{ChainId, Condition, Content};
use crate::time::day_of;

/// The day that requirements are tested on: that which its block is written for, on which its need took it, or today.
pub fn day(actor: Actor) -> i64 {
    actor.npc.duty().map_or(day_of(actor.now()), |duty| day_of_a_duty(actor, duty))
}

pub fn first_possible(actor: Actor, first: ChainId) -> Option<ChainId> {
    match actor.content().requirement(first) {
        None => Some(first),
        Some(_) => actor.content().first_possible(first, day(actor), situation(actor)),
    }
}

/// Those that are tested to choose among the chain's alternatives: up to the first that has none.
pub fn requirements(content: &Content, first: ChainId) -> impl Iterator<Item = &Condition> {
    content.alternatives(first).map_while(|chain| content.requirement(chain))
}

/// Whether it is at the start of a chain whose requirement has yet to be tested for this lap.
#[inline]
pub fn must_choose(actor: Actor) -> bool {
    let cursor = actor.npc.cursor();
    cursor.action == 0
        && has_a_requirement(actor, cursor.chain)
        && !actor.npc.variables().choice.is_some_and(|choice| choice.is_current)
}

/// Before its first lap, it is the one that would be chosen now.
pub fn evidence(actor: Actor) -> Vec<DutyEvidence> {
    let Some(first) = main_chain(actor) else { return Vec::new() };
    let choice = actor.npc.variables().choice;
    let chosen = choice.map_or_else(|| first_possible(actor, first), |choice| choice.duty);
    let failed = choice.and_then(|it| it.failed).zip(actor.npc.last_failure().map(|it| it.detail.as_str()));
    activity::duties(first, chosen, failed, day(actor), situation(actor))
}
