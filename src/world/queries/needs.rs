//! Whether what an NPC is doing restores a need, when the need will be met, and when it will take the NPC away.

use super::actor::{Actor, block_of};
use super::cursor::{fallback_depth, is_last_step, main_chain};
use super::scene::Scene;
use super::sight::sight;
use crate::content::defs::YieldsToNeeds;
use crate::content::{Level, NeedId};
use crate::time::{NEVER, Time};
use crate::world::api::waste::{Waste, WasteKind};
use crate::world::tables::{Duty, Leg, Source, Stage, State};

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

/// The level at which the need takes the NPC from that duty, or from a gap. None if it never does.
pub fn level_to_leave_at(actor: Actor, need: NeedId, duty: Option<Duty>) -> Option<Level> {
    let (row, block) = (&actor.content().needs[need], duty.map(|duty| block_of(actor.tables, duty)));
    let is_seen_to = || {
        block.is_some_and(|block| row.restored_by(block).is_some()) && !(actor.npc.duty() == duty && is_held_up(actor))
    };
    let yields = match duty.map(|duty| duty.source) {
        Some(Source::Need(other)) if other == need || !actor.content().edition.ranks_needs => YieldsToNeeds::Never,
        // Or the needs could take turns for ever, with none ever satisfied.
        Some(Source::Need(_)) if actor.npc.under_way().needs_broken_off().contains(&need) => YieldsToNeeds::Never,
        Some(Source::Need(_)) => YieldsToNeeds::Critical,
        _ => block.map_or(YieldsToNeeds::Always, |block| block.yields_to_needs),
    };
    match yields {
        YieldsToNeeds::Always if !is_seen_to() => Some(row.threshold),
        YieldsToNeeds::Critical if !is_seen_to() => Some(row.critical),
        _ => None,
    }
}

/// When it does so, as things stand.
pub fn due_at(actor: Actor, need: NeedId, duty: Option<Duty>) -> Time {
    let gauge = actor.tables.needs.gauge(actor.id, need);
    level_to_leave_at(actor, need, duty)
        .map_or(NEVER, |level| gauge.falls_to(actor.now(), level).max(gauge.put_off_until))
}

fn is_held_up(actor: Actor) -> bool {
    match actor.npc.state() {
        State::Queued | State::NoRoute | State::Retrying(_) | State::GaveUp => true,
        State::Waiting => actor.npc.duty().is_some_and(|duty| duty.start <= actor.now()),
        _ => actor.npc.stage() == Some(Stage::Meet) || is_getting_nowhere(actor),
    }
}

/// Since when the need has been at 0 at its present rate, if it is.
pub fn emptiness(actor: Actor, need: NeedId) -> Option<Waste> {
    let gauge = actor.tables.needs.gauge(actor.id, need);
    let time = Some(gauge.falls_to(gauge.since, Level(0))).filter(|time| gauge.rate < 0 && *time < actor.now())?;
    let kind = WasteKind::EmptyNeed(actor.content().needs.names[need].into());
    Some(Waste { npc_id: actor.name().into(), time, seconds: actor.now() - time, kind })
}
