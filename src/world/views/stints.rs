//! One NPC's stints: the present one, and those in the record.

use std::ops::Range;

use super::doing::phase;
use crate::content::{Id, LocationId, NpcId};
use crate::time::Time;
use crate::world::api::stint::{Motive, MotiveKind, Occupation, RecordedStint};
use crate::world::queries::actor::{Actor, block_of};
use crate::world::tables::{Duty, InterruptTarget, Source, StintEntry, Tables};

pub fn motive_of_a_duty(tables: &Tables, duty: Duty) -> Motive {
    let (content, block) = (&tables.content, block_of(tables, duty));
    let (kind, id) = match duty.source {
        Source::Schedule(_) => (MotiveKind::Block, block.id.clone()),
        Source::Need(need) => (MotiveKind::Need, content.needs.names[need].into()),
        Source::Finally(chain) => (MotiveKind::Finally, content.chains.names[chain].into()),
    };
    Motive { kind, id, activity: Some(content.activities.names[block.activity].into()) }
}

pub fn motive_of_an_interrupt(id: &Id) -> Motive {
    Motive { kind: MotiveKind::Interrupt, id: id.clone(), activity: None }
}

#[inline]
pub fn location(actor: Actor) -> Option<LocationId> {
    actor.npc.duty().map(|duty| duty.location).or_else(|| match actor.interrupt()?.target {
        Some(InterruptTarget::Marks(location, _)) => Some(location),
        // An item may be carried off, which begins no stint.
        Some(InterruptTarget::Item(_)) | None => None,
    })
}

pub fn occupation(actor: Actor) -> Occupation {
    let of_its_duty = actor.npc.duty().map(|duty| motive_of_a_duty(actor.tables, duty));
    Occupation {
        state: phase(actor.npc),
        location_id: location(actor).map(|it| actor.tables.map.name(it).into()),
        motive: of_its_duty.or_else(|| actor.npc.interrupt().map(motive_of_an_interrupt)),
    }
}

/// Those that touch the times, in order. Before the first, nothing is known.
pub fn recorded(tables: &Tables, npc: NpcId, times: Range<Time>) -> Vec<RecordedStint> {
    let Some(log) = &*tables.stints else { return Vec::new() };
    let named = |StintEntry { time, state, location, motive, .. }| {
        let location_id = location.map(|it| tables.map.name(it).into());
        let motive = motive.map(|id| log.motive(id).clone());
        RecordedStint { start_time: time, occupation: state.map(|state| Occupation { state, location_id, motive }) }
    };
    let mut stints: Vec<RecordedStint> = Vec::new();
    for entry in log.entries_of(npc).skip_while(|entry| entry.time >= times.end) {
        // Of several states in one second, only the last is lived.
        if stints.last().is_none_or(|later| later.start_time != entry.time) {
            stints.push(named(entry));
        }
        if entry.time <= times.start {
            break;
        }
    }
    // It has not changed for as long as the record reaches back.
    if log.entries_of(npc).next().is_none() {
        let start_time = log.oldest_time().filter(|time| *time < times.end);
        let occupation = Some(occupation(Actor::of(tables, npc)));
        stints.extend(start_time.map(|start_time| RecordedStint { start_time, occupation }));
    }
    stints.reverse();
    stints.dedup_by(|later, earlier| later.occupation == earlier.occupation);
    stints
}
