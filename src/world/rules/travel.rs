//! Setting out, stopping and arriving.

use super::{report, state};
use crate::content::{LocationId, NpcId};
use crate::time::{NEVER, Time};
use crate::world::queries::actor::Actor;
use crate::world::queries::outdoors;
use crate::world::queries::schedule::traveller;
use crate::world::queries::way::{self, Way};
use crate::world::tables::{BodyChange, Journey, Stops, Tables, delayed};

/// At the entrance.
#[inline]
pub fn put_at(tables: &mut Tables, id: NpcId, location: LocationId) {
    tables.npcs.edit(id).put_inside(Some(location), tables.map.entrance(location));
    tables.clock.set_end(id, NEVER);
    if tables.interrupts.has_locations() && tables.interrupts.awaiting(id, location).next().is_some() {
        state::review_soon(&mut tables.clock, &tables.npcs, id);
    }
}

/// For a journey that is halted.
pub fn put_outdoors(tables: &mut Tables, id: NpcId, road: Journey) {
    tables.npcs.edit(id).put_on_road(road);
    tables.clock.set_end(id, NEVER);
}

/// Stops the NPC where it is, and finds the way from there.
pub fn plan_journey(tables: &mut Tables, id: NpcId, there: LocationId) -> Option<Way> {
    halt(tables, id, tables.now());
    way::to(Actor::of(tables, id), there)
}

/// A simulated NPC's journey of no time is over when this returns.
#[inline]
pub fn set_out(tables: &mut Tables, id: NpcId, stops: Stops) {
    match tables.npcs[id].journey() {
        None => depart(tables, id, Journey::under_way(stops, tables.now())),
        Some(_) => depart_from_outdoors(tables, id, stops),
    }
    if tables.clock.ends_at(id) <= tables.now() && !tables.npcs[id].is_embodied() {
        arrive(tables, id);
    }
}

fn depart_from_outdoors(tables: &mut Tables, id: NpcId, stops: Stops) {
    let point = tables.npcs[id].journey().and_then(Journey::off_road);
    depart(tables, id, Journey::under_way(stops, tables.now()).from(point));
}

/// Goes on to the end of the road that it stands in, if it has stopped.
pub fn walk_on(tables: &mut Tables, id: NpcId) {
    let (actor, now) = (Actor::of(tables, id), tables.now());
    if let Some(road) = actor.npc.journey()
        && let Some(halted_at) = road.halted_at()
    {
        let stops = match road.off_road() {
            Some(point) => way::first_leg_from(traveller(actor), (road.origin(), road.destination()), point, now),
            None => delayed(&road.stops(), now - halted_at),
        };
        depart_from_outdoors(tables, id, stops);
    }
}

#[inline(always)]
pub fn depart(tables: &mut Tables, id: NpcId, journey: Journey) {
    keep_to(tables, id, journey);
    report::body(tables, id, BodyChange::OrderInvalid("it is going elsewhere"));
    report::departure(tables, id);
}

/// Gives the NPC another timetable, and says nothing. It is woken for whatever that brings it to.
#[inline(always)]
pub fn keep_to(tables: &mut Tables, id: NpcId, journey: Journey) {
    tables.clock.set_end(id, journey.arrival().1);
    tables.npcs.edit(id).put_on_road(journey);
    if tables.map.roads().has_gates() || tables.interrupts.has_locations() {
        watch_the_way(tables, id);
    }
}

/// Wakes a traveller if a link ahead will be shut, and when it will pass where an interrupt is.
pub fn watch_the_way(tables: &mut Tables, id: NpcId) {
    let actor = Actor::of(tables, id);
    let Some(journey) = actor.npc.journey_under_way() else { return };
    let has_a_gate = way::has_a_gate(actor, journey);
    let time =
        if has_a_gate && way::is_shut_ahead(actor, journey) { actor.now() } else { next_interrupt_on_the_way(actor) };
    if has_a_gate {
        tables.npcs.note_bound_for_a_gate(id);
    }
    if time < tables.clock.review_at(id) {
        tables.clock.set_review(id, time);
    }
}

/// When it next passes a location whose interrupt it will join. That at its destination it joins as it arrives.
pub fn next_interrupt_on_the_way(Actor { tables, id, npc, .. }: Actor) -> Time {
    let Some(journey) = npc.journey_under_way() else { return NEVER };
    let stops = journey.stops();
    let mut ahead = stops[..stops.len() - 1].iter().filter(|(_, time)| *time >= tables.now());
    ahead
        .find(|(location, _)| tables.interrupts.awaiting(id, *location).next().is_some())
        .map_or(NEVER, |(_, time)| *time)
}

/// Stops it where its timetable has it at `time`: at a location, or in the road between two.
#[inline]
pub fn halt(tables: &mut Tables, id: NpcId, time: Time) {
    let npc = &tables.npcs[id];
    let Some(journey) = npc.journey_under_way() else { return };
    match outdoors::stopped(tables.map.roads(), journey, time, npc.is_embodied()) {
        (_, Some(road)) => put_outdoors(tables, id, road),
        (behind, None) => put_at(tables, id, behind),
    }
}

#[inline]
pub fn arrive(tables: &mut Tables, id: NpcId) {
    if let Some(destination) = tables.npcs[id].destination() {
        put_at(tables, id, destination);
        tables.npcs.edit(id).set_failed_orders(0);
        report::body(tables, id, BodyChange::OrderInvalid("it has arrived"));
        report::arrival(tables, id);
    }
}
