//! Whether what an NPC is doing restores a need, and when the need will be met.

use super::actor::Actor;
use super::cursor::{fallback_depth, is_last_step, main_chain};
use super::scene::Scene;
use super::sight::sight;
use crate::content::NeedId;
use crate::time::Time;
use crate::world::tables::{Leg, Source, Stage};

#[inline]
pub fn needs_of(actor: Actor<'_>) -> impl Iterator<Item = NeedId> {
    (0..actor.content().needs.rows.len() as u32).map(NeedId).filter(move |need| actor.definition().has_need(*need))
}

/// Whether it is doing what its block is for, as against getting ready, waiting or falling back.
pub fn is_at_its_activity(actor: Actor) -> bool {
    let Some(task) = actor.npc.task().filter(|task| task.stage != Stage::Meet && !actor.npc.is_held()) else {
        return actor.npc.is_away();
    };
    let is_lasting = task.stage == Stage::Hold
        || main_chain(actor).is_some()
        || task.aim.leg != Leg::Only
        || !actor.npc.variables().branches.is_empty();
    is_lasting && is_last_step(actor, task.cursor.step) && !is_getting_nowhere(actor)
}

/// Whether it runs a fallback, stands by, has lost its target, or has found the store empty.
pub fn is_getting_nowhere(actor: Actor) -> bool {
    let is_lost = || Scene::current(actor).is_some_and(|scene| sight(&scene).is_err());
    actor.npc.task().is_some_and(|task| {
        fallback_depth(actor).is_some()
            || task.stage == Stage::Standby
            || matches!(task.aim.leg, Leg::Numbered { is_in_vain: true, .. })
            || (task.stage == Stage::Stopped && is_lost())
    })
}

/// What the NPC's block or way would restore of the need in a second.
#[inline]
pub fn restoring_rate(actor: Actor, need: NeedId) -> Option<i32> {
    let (duty, row) = (actor.npc.duty()?, &actor.content().needs[need]);
    if duty.source == Source::Need(need) {
        Some(row.restores[duty.block as usize])
    } else {
        row.restored_by(actor.block()?)
    }
}

/// For the need that it is seeing to, if that were restored from now on.
pub fn satisfied_at(actor: Actor, need: NeedId) -> Time {
    let rate = restoring_rate(actor, need).unwrap_or(0);
    actor.tables.needs.gauge(actor.id, need).rises_to(actor.now(), actor.content().needs[need].satisfied, rate)
}
