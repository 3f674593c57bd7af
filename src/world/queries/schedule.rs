//! What an NPC's schedule says, and whether it may begin a block.

use super::actor::{Actor, block_of, blocks_of};
use crate::activity::binding_hours;
use crate::content::{Hours, Place, ScheduleId, Situation};
use crate::route::Traveller;
use crate::schedule::{Agenda, Dice, Stretch};
use crate::time::Time;
use crate::world::tables::{Duty, Source};

#[inline]
pub fn schedule_of(actor: Actor) -> Option<ScheduleId> {
    actor
        .tables
        .assignments
        .current(actor.id)
        .copied()
        .or(actor.definition().schedule)
        .filter(|it| !actor.tables.schedules.is_gone(*it))
}

#[inline]
pub fn situation(actor: Actor) -> Situation {
    let facts = &actor.tables.facts;
    let first_facts = actor.definition().facts();
    Situation { content: actor.content(), own_facts: facts.of(actor.id), first_facts, facts: facts.of_the_world() }
}

#[inline]
pub fn traveller(actor: Actor) -> Traveller {
    let tables = actor.tables;
    // Routes are timed by the content's scale. Under another, it is as if everyone had another speed.
    let rescaling = tables.own_time_scale.map_or(1.0, |scale| tables.content.time_scale / scale);
    Traveller {
        situation: situation(actor),
        speed: actor.definition().speed * actor.gait().factor() * rescaling,
        cache: tables.map.routes(),
        own_map: tables.is_edited.then(|| tables.map.own()),
    }
}

/// Whether the NPC skips some block of the schedule, having nowhere for it.
#[inline]
pub fn skips_blocks(actor: Actor, schedule: ScheduleId) -> bool {
    let is_gone = |place| actor.definition().places.get(place).is_none_or(|it| actor.tables.map.is_gone(it));
    actor.tables.is_edited && actor.tables.schedules[schedule].stops().any(|(_, place)| is_gone(place))
}

pub fn agenda(actor: Actor, schedule: ScheduleId) -> Agenda {
    let dice = Dice { seed: actor.tables.settings.seed, npc: Some(actor.name()) };
    let blocks = blocks_of(actor.tables, Source::Schedule(schedule));
    Agenda::new(blocks, &actor.definition().places, traveller(actor), dice)
}

/// What the schedule says now.
pub fn look_up(actor: Actor) -> Option<(Stretch, Option<Duty>)> {
    let schedule = schedule_of(actor)?;
    let agenda = agenda(actor, schedule);
    let stretch = agenda.stretch_at(actor.now());
    let duty = stretch.occurrence.and_then(|it| {
        let (source, block) = (Source::Schedule(schedule), it.block.listed as u32);
        Some(Duty { source, block, start: it.start, location: agenda.location(it)? })
    });
    Some((stretch, duty))
}

/// A place that the schedule uses, and the NPC does not have.
pub fn unbound_place(actor: Actor<'_>, schedule: ScheduleId) -> Option<&Place> {
    let mut places = actor.tables.schedules[schedule].stops().map(|(_, place)| place);
    places.find(|place| actor.definition().places.get(place).is_none())
}

#[inline]
fn hours(actor: Actor<'_>, duty: Duty) -> Option<&Hours> {
    if !actor.content().indexes().has_opening_hours && !actor.tables.is_edited {
        return None;
    }
    binding_hours(actor.tables.map.roads(), &actor.definition().places, block_of(actor.tables, duty), duty.location)
}

/// For an NPC who is at the block's location: whether the block has begun, and the location is open.
#[inline]
pub fn is_gate_open(actor: Actor, duty: Duty, time: Time) -> bool {
    time >= duty.start && hours(actor, duty).is_none_or(|hours| hours.is_open(time, situation(actor)))
}

/// When the gate may next open or shut by itself, or `until` if not before.
#[inline]
pub fn next_gate_change(actor: Actor, duty: Duty, until: Time) -> Time {
    let until = if actor.now() < duty.start { until.min(duty.start) } else { until };
    hours(actor, duty).map_or(until, |hours| hours.next_change(actor.now(), until, situation(actor)))
}
