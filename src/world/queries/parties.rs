//! Who travels with whom. A *party* is those who are gathering at one location for a journey to another, and who are
//! each other's partners, directly or through others.

use std::collections::BTreeSet;

use super::actor::{Actor, block_of};
use super::schedule::{agenda, followers};
use crate::content::{ActivityKind, LocationId, NpcId};
use crate::time::{MINUTE, Time};
use crate::world::tables::{Duty, Gathering, State, Subject};

pub const LONGEST_WAIT_FOR_COMPANY: Time = 10 * MINUTE;

/// Whether it may have partners on the way to that block.
#[inline]
pub fn may_have_company(actor: Actor, duty: Duty) -> bool {
    actor.tables.npcs.has_guests() && {
        let block = block_of(actor.tables, duty);
        block.kind == ActivityKind::Travel && (actor.npc.is_guest() || !block.with.is_empty())
    }
}

/// Those whom its block names, and those nearby whose own block names it for that journey by `until`. In order.
pub fn partners(actor: Actor, duty: Duty, until: Time) -> Vec<NpcId> {
    let tables = actor.tables;
    let names_it = |other: &NpcId| {
        agenda(actor.other(*other)).is_some_and(|agenda| {
            let mut soon = agenda.stretches(actor.now(), until + 1).filter_map(|stretch| stretch.occurrence);
            soon.any(|it| {
                it.block.fellow_travellers().contains(&actor.id) && agenda.location(it) == Some(duty.location)
            })
        })
    };
    let schedules = tables.references.schedules_travelling_with(&tables.content, actor.id);
    let nearby = followers(tables, &schedules).into_iter().filter(|other| is_here_or_coming(actor, *other));
    let named = block_of(tables, duty).fellow_travellers().iter().copied();
    BTreeSet::from_iter(nearby.filter(names_it).chain(named).filter(|other| *other != actor.id)).into_iter().collect()
}

pub fn is_here_or_coming(actor: Actor, other: NpcId) -> bool {
    let other = actor.other(other).npc;
    !other.is_absent() && !other.is_away() && other.destination().or(other.inside()) == actor.npc.inside()
}

pub fn gathering(actor: Actor<'_>) -> Option<&Gathering> {
    if let State::Gathering(gathering) = actor.npc.state() { Some(gathering) } else { None }
}

/// From where to where it is gathering.
fn journey(actor: Actor) -> Option<(LocationId, LocationId)> {
    gathering(actor).and(actor.npc.inside().zip(actor.npc.duty().map(|duty| duty.location)))
}

/// Its partners who are here or on their way, and are not ready to go.
pub fn awaited(actor: Actor<'_>) -> impl Iterator<Item = NpcId> {
    let partners = gathering(actor).into_iter().flat_map(|it| &it.partners).copied();
    partners.filter(move |other| is_here_or_coming(actor, *other) && journey(actor.other(*other)) != journey(actor))
}

/// Its party, the nearest first.
pub fn members(actor: Actor<'_>) -> impl Iterator<Item = Actor<'_>> {
    let (mut seen, mut waiting) = (BTreeSet::from([actor.id]), std::collections::VecDeque::from([actor.id]));
    let mut last: Option<Actor> = None;
    std::iter::from_fn(move || {
        // The last one's partners are looked at only now, since whoever asks often stops at one who has thousands.
        if let Some(last) = last {
            let own = gathering(last).into_iter().flat_map(|it| &it.partners).copied();
            let partners = own.chain(actor.tables.parties.of(Subject::Npc(last.id)));
            waiting.extend(partners.filter(|it| journey(actor.other(*it)) == journey(actor) && seen.insert(*it)));
        }
        last = waiting.pop_front().map(|id| actor.other(id));
        last
    })
}
