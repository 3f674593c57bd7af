//! What an NPC's schedule says, and whether it may begin a block.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::actor::{Actor, block_of, blocks_of};
use crate::activity::binding_hours;
use crate::content::{
    ActivityKind, Hours, LocationId, NpcId, Participants, Place, Schedule, ScheduleId, SharedIds, Situation,
};
use crate::route::Traveller;
use crate::schedule::{Agenda, Dice, Occurrence, OccurrenceName, Stretch, shift_in};
use crate::time::{Time, day_of};
use crate::world::tables::{Duty, Source, Tables};

#[inline(always)]
pub fn schedule_of(actor: Actor) -> Option<ScheduleId> {
    actor
        .tables
        .assignments
        .current(actor.id)
        .copied()
        .or(actor.definition().schedule)
        .filter(|it| !actor.tables.schedules.is_gone(*it))
}

/// Those that are `for` it. It counts as following both its entry's schedule, and the one that the game has assigned.
#[inline]
pub fn shared_schedules(actor: Actor) -> SharedIds {
    let (tables, definition) = (actor.tables, actor.definition());
    if tables.shared_schedules.is_empty() {
        return SharedIds::new();
    }
    let own = schedule_of(actor);
    let lineage = |first| std::iter::successors(first, |it| tables.schedules[*it].parent);
    let lineage = lineage(own).chain(lineage(definition.schedule.filter(|it| Some(*it) != own)));
    tables.shared_schedules.of(Some((actor.id, definition)), own, lineage)
}

/// Those who have the blocks of one of these now. One may come more than once.
pub fn followers(tables: &Tables, schedules: &BTreeSet<ScheduleId>) -> Vec<NpcId> {
    let (content, references, mut npcs) = (&tables.content, &tables.references, Vec::new());
    let mut followed = schedules.clone();
    for participants in schedules.iter().filter_map(|it| tables.shared_schedules.participants(*it)) {
        let Participants { is_everyone: false, named, schedules } = participants else {
            return tables.npcs.ids().collect();
        };
        let members = |crowd| (1..).map_while(move |number| tables.npcs.find(&format!("{crowd}-{number}")));
        npcs.extend(named.npcs.iter().copied().chain(named.crowds.iter().flat_map(members)));
        let (mut fresh, mut seen) = (schedules.clone(), BTreeSet::new());
        while let Some(schedule) = fresh.pop() {
            fresh.extend(seen.insert(schedule).then(|| references.heirs(content, schedule)).into_iter().flatten());
        }
        followed.append(&mut seen);
    }
    npcs.extend(followed.iter().flat_map(|it| references.followers(content, *it)));
    npcs.extend(tables.assignments.range(..).take_while(|_| !schedules.is_empty()).map(|(npc, _)| npc));
    npcs.retain(|npc| {
        let actor = Actor::of(tables, *npc);
        schedule_of(actor).into_iter().chain(shared_schedules(actor)).any(|it| schedules.contains(&it))
    });
    npcs
}

#[inline]
pub fn dice(actor: Actor) -> Dice {
    Dice { seed: actor.tables.settings.seed, npc: Some(actor.name()) }
}

#[inline(always)]
pub fn situation(actor: Actor) -> Situation {
    let facts = &actor.tables.facts;
    let first_facts = actor.definition().facts();
    Situation {
        content: actor.content(),
        own_facts: facts.of(actor.id),
        first_facts,
        facts: facts.of_the_world(),
        dice: actor.tables.has_chances.then(|| dice(actor)),
    }
}

/// Routes are timed by the content's scale. Under another, it is as if everyone had another speed.
#[inline]
fn rescaling(tables: &Tables) -> f64 {
    tables.own_time_scale.map_or(1.0, |scale| tables.content.time_scale / scale)
}

#[inline(always)]
pub fn traveller(actor: Actor) -> Traveller {
    let tables = actor.tables;
    Traveller {
        situation: situation(actor),
        speed: actor.definition().speed * actor.gait().factor() * rescaling(tables),
        cache: tables.map.routes(),
        own_map: tables.is_edited.then(|| tables.map.own()),
    }
}

/// Whether the NPC skips some block of the schedule, having nowhere for it.
#[inline]
pub fn skips_blocks(actor: Actor, schedule: ScheduleId) -> bool {
    let is_gone = |place| actor.places().get(place).is_none_or(|it| actor.tables.map.is_gone(it));
    actor.tables.is_edited && actor.tables.schedules[schedule].stops().any(|(_, place)| is_gone(place))
}

/// None for one who has neither blocks nor moves.
pub fn agenda(actor: Actor) -> Option<Agenda> {
    static NO_BLOCKS: LazyLock<Schedule> = LazyLock::new(Schedule::default);
    let (tables, own, shared) = (actor.tables, schedule_of(actor), shared_schedules(actor));
    if own.is_none() && shared.is_empty() && actor.definition().moves().is_empty() {
        return None;
    }
    let blocks = own.map_or_else(|| &*NO_BLOCKS, |own| &tables.schedules[own]);
    let mut agenda = Agenda::of(actor.definition(), blocks, traveller(actor), dice(actor));
    agenda.set_company(tables.npcs.definitions(), rescaling(tables));
    agenda.set_passed(actor.npc.under_way().passed(), actor.now());
    shared.into_iter().for_each(|id| agenda.add_shared(id, &tables.schedules[id]));
    Some(agenda)
}

/// What the schedule says now.
pub fn look_up(actor: Actor) -> Option<(Stretch, Option<Duty>)> {
    let agenda = agenda(actor)?;
    let stretch = agenda.stretch_at(actor.now());
    let duty = stretch.occurrence.and_then(|it| {
        let (source, block) = (Source::Schedule(it.shared_id.or_else(|| schedule_of(actor))?), it.block.listed as u32);
        Some(Duty { source, block, start: it.start, location: location_of(actor, &agenda, it)? })
    });
    Some((stretch, duty))
}

/// For the occurrence that is active. A choice stands once it is made, and the nearest is that from where the NPC is.
pub fn location_of(actor: Actor, agenda: &Agenda, occurrence: Occurrence) -> Option<LocationId> {
    let Occurrence { block, day, .. } = occurrence;
    if !block.weighs_its_choices(actor.content().edition) {
        return agenda.location(occurrence);
    }
    let schedule = &agenda.schedule_of(occurrence).id;
    let chosen = actor.npc.under_way().chosen().filter(|it| it.occurrence.is(schedule, block, day));
    let chosen = chosen.and_then(|it| actor.tables.map.find(&it.location));
    let here = actor.npc.journey().map(|journey| journey.road(actor.now()).0).or(actor.npc.inside());
    match chosen {
        Some(chosen) if agenda.choices(occurrence).any(|it| it == chosen) => Some(chosen),
        _ if occurrence.block.is_at_the_nearest() && here.is_some() => agenda.nearest(occurrence, here),
        _ => agenda.location(occurrence),
    }
}

/// The day that its block is written for, or on which its need or `finally` began.
pub fn day_of_a_duty(actor: Actor, duty: Duty) -> i64 {
    let Source::Schedule(schedule) = duty.source else { return day_of(duty.start) };
    let shift = shift_in(&actor.tables.schedules[schedule], dice(actor));
    day_of(duty.start - shift - block_of(actor.tables, duty).span.start)
}

pub fn name_of_a_duty(actor: Actor, duty: Duty) -> OccurrenceName {
    OccurrenceName {
        schedule: blocks_of(actor.tables, duty.source).id.clone(),
        block: block_of(actor.tables, duty).id.clone(),
        day: day_of_a_duty(actor, duty),
    }
}

/// Whether the NPC is where an `away` block has it: the scheduled one, or in a gap, the last.
#[inline(never)]
pub fn is_where_it_goes_away(actor: Actor, scheduled: Option<Duty>) -> bool {
    if let Some(duty) = scheduled {
        return block_of(actor.tables, duty).kind == ActivityKind::Away && actor.npc.is_at(duty.location);
    }
    let mut schedules = schedule_of(actor).into_iter().chain(shared_schedules(actor));
    let agenda = schedules.any(|it| actor.tables.schedules[it].has_an_away_block).then(|| agenda(actor)).flatten();
    agenda.is_some_and(|agenda| {
        let last = agenda.occurrence_before(actor.now()).filter(|it| it.block.kind == ActivityKind::Away);
        last.and_then(|it| location_of(actor, &agenda, it)).is_some_and(|location| actor.npc.is_at(location))
    })
}

/// A place that the schedule uses, and the NPC does not have.
pub fn unbound_place(actor: Actor<'_>, schedule: ScheduleId) -> Option<&Place> {
    let mut places = actor.tables.schedules[schedule].stops().map(|(_, place)| place);
    places.find(|place| actor.definition().places.get(place).is_none())
}

#[inline(always)]
fn hours(actor: Actor<'_>, duty: Duty) -> Option<&Hours> {
    if !actor.content().indexes().has_opening_hours && !actor.tables.is_edited {
        return None;
    }
    hours_that_bind(actor, duty)
}

#[inline(never)]
fn hours_that_bind(actor: Actor<'_>, duty: Duty) -> Option<&Hours> {
    // Closing time is when things are put away.
    binding_hours(actor.tables.map.roads(), actor.places(), block_of(actor.tables, duty), duty.location)
        .filter(|_| !matches!(duty.source, Source::Finally(_)))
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
