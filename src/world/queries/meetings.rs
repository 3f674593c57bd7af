//! Who is to meet whom. A host runs a block with `with`, and its guests are those whom the block names.

use super::actor::Actor;
use super::cursor::is_last_step;
use crate::content::{ActivityKind, Block, LocationId, NpcId};
use crate::world::api::view::NpcState;
use crate::world::tables::{Attendance, MeetingId, Stage, State};

/// Those whom its block names, while it is running that. A couple can share a schedule that names both.
#[inline]
fn named(actor: Actor<'_>) -> &[NpcId] {
    actor.block().filter(|_| actor.npc.phase() == NpcState::Active).map_or(&[], Block::guests)
}

#[inline]
pub fn guests(actor: Actor<'_>) -> impl Iterator<Item = NpcId> {
    named(actor).iter().copied().filter(move |guest| *guest != actor.id)
}

#[inline]
pub fn is_host(actor: Actor) -> bool {
    guests(actor).next().is_some()
}

/// The meeting that it hosts now, which the table may not have heard of yet.
pub fn meeting_of(actor: Actor) -> Option<MeetingId> {
    let duty = actor.npc.duty().filter(|_| is_host(actor))?;
    Some(MeetingId { source: duty.source, block: duty.block, location: actor.npc.inside() })
}

pub fn is_host_of(host: Actor, guest: NpcId) -> bool {
    let meetings = &host.tables.meetings;
    match meeting_of(host).filter(|id| meetings.hosted_by(host.id) == Some(*id)) {
        Some(id) => guest != host.id && meetings.names(id, guest),
        None => guests(host).any(|named| named == guest),
    }
}

/// Where it is running a social or eat block.
pub fn venue(actor: Actor) -> Option<LocationId> {
    let duty =
        actor.npc.duty().filter(|duty| actor.npc.phase() == NpcState::Active && actor.npc.is_at(duty.location))?;
    matches!(actor.activity()?.kind, ActivityKind::Social | ActivityKind::Eat).then_some(duty.location)
}

/// How far the guest is from joining a meeting at the location.
pub fn attendance(guest: Actor, location: Option<LocationId>) -> Attendance {
    match guest.npc.state() {
        State::Suspended | State::Despawned | State::Away => Attendance::Absent,
        State::Queued if guest.npc.location() == location => Attendance::Queued,
        _ if location.is_none() || venue(guest) != location => Attendance::Elsewhere,
        State::Claiming => Attendance::Claiming,
        _ if is_last_step(guest, guest.npc.cursor().step) => Attendance::Ready,
        _ => Attendance::Preparing,
    }
}

pub fn awaited(host: Actor<'_>) -> impl Iterator<Item = NpcId> {
    guests(host).filter(move |guest| attendance(host.other(*guest), host.npc.inside()).is_awaited())
}

/// Those at the same venue whom it names, or who name it, in order.
pub fn companions(actor: Actor<'_>) -> impl Iterator<Item = NpcId> {
    let (meetings, here) = (&actor.tables.meetings, venue(actor));
    let first_from = move |first: NpcId| {
        let own = meetings.hosted_by(actor.id).filter(|_| here.is_some());
        let guest = own.and_then(|id| meetings.present(id, first).find(|guest| *guest != actor.id));
        let is_a_host = |host: &NpcId| venue(actor.other(*host)) == here && is_host_of(actor.other(*host), actor.id);
        let others = meetings.naming(actor.id).filter(|id| here.is_some() && id.location == here);
        others.filter_map(|id| meetings.hosts(id, first).find(is_a_host)).chain(guest).min()
    };
    std::iter::successors(first_from(NpcId(0)), move |last| first_from(NpcId(last.0 + 1)))
}

pub fn are_companions(one: Actor, other: Actor) -> bool {
    venue(one).is_some() && venue(one) == venue(other) && (is_host_of(one, other.id) || is_host_of(other, one.id))
}

/// How many places it keeps for its guests. Until the meeting begins, those are its first chain claims.
pub fn kept_places(host: Actor) -> usize {
    let is_early = host.npc.stage() == Some(Stage::Meet) || !is_last_step(host, host.npc.cursor().step);
    let item = host.step_claim().map(|claim| claim.item).filter(|_| is_early && is_host(host));
    host.tables.claims.for_chain(host.id).partition_point(|(slot, _)| Some(slot.item) == item)
}

/// The table may still list one whose block ended in this second.
pub fn companions_who_keep_places(actor: Actor<'_>) -> impl Iterator<Item = Actor<'_>> {
    let listed = actor.tables.meetings.keepers(actor.npc.inside()).map(move |keeper| actor.other(keeper));
    listed.filter(move |keeper| are_companions(actor, *keeper) && kept_places(*keeper) > 0)
}
