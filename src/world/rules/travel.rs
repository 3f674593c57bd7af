//! Setting out, stopping and arriving.

use smallvec::smallvec;

use super::report;
use crate::content::{LocationId, NpcId};
use crate::route::Traveller;
use crate::time::{NEVER, Time};
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::traveller;
use crate::world::tables::{BodyChange, Journey, Stops, Tables, delayed};

/// At the entrance.
#[inline]
pub fn put_at(tables: &mut Tables, id: NpcId, location: LocationId) {
    tables.npcs.edit(id).put_inside(Some(location), tables.map.entrance(location));
    tables.clock.set_end(id, NEVER);
}

/// The quickest way there from where the NPC stands, in a location or in the middle of a road.
pub fn timetable(actor: Actor, there: LocationId) -> Option<Stops> {
    let (traveller, now) = (traveller(actor), actor.now());
    let Some(road) = actor.npc.journey() else {
        return onward(traveller, smallvec![(actor.npc.location()?, now)], there, now).filter(|stops| stops.len() > 1);
    };
    // From the middle of a road it goes on or turns back, whichever gets it there sooner.
    let ((behind, left_at), (ahead, due_at)) = (road.stops()[0], road.arrival());
    let (gone, whole) = (road.halted_at()? - left_at, due_at - left_at);
    // The road may have been edited since it was entered, and its two directions may differ.
    let along = |from, to, gone: Time, seconds: Time| {
        let seconds = seconds.max(2);
        let gone = ((i128::from(gone) * i128::from(seconds) / i128::from(whole)) as Time).clamp(1, seconds - 1);
        onward(traveller, smallvec![(from, now - gone), (to, now - gone + seconds)], there, now)
    };
    let (seconds_ahead, seconds_back) =
        (traveller.seconds_between(behind, ahead), traveller.seconds_between(ahead, behind));
    let forward = along(behind, ahead, gone, seconds_ahead.unwrap_or(whole));
    let seconds_back = seconds_back.or(seconds_ahead.is_none().then_some(whole));
    let back = seconds_back.and_then(|seconds| along(ahead, behind, whole - gone, seconds));
    forward.into_iter().chain(back).min_by_key(|stops| stops.last().map(|(_, time)| *time))
}

#[inline]
fn onward(traveller: Traveller, mut stops: Stops, there: LocationId, now: Time) -> Option<Stops> {
    /// Enough for most long routes, so that they grow only once.
    const ROOM_FOR_STOPS: usize = 32;
    let (from, mut time) = *stops.last()?;
    traveller.follow(from, there, now, |leg| {
        if stops.len() == stops.inline_size() {
            stops.reserve(ROOM_FOR_STOPS - stops.len());
        }
        time += traveller.seconds(leg);
        stops.push((leg.to, time));
    })?;
    Some(stops)
}

/// Stops the NPC where it is, and finds the way from there.
pub fn plan_journey(tables: &mut Tables, id: NpcId, there: LocationId) -> Option<Stops> {
    halt(tables, id, tables.now());
    timetable(Actor::of(tables, id), there)
}

/// A simulated NPC's journey of no time is over when this returns.
#[inline]
pub fn set_out(tables: &mut Tables, id: NpcId, stops: Stops) {
    depart(tables, id, stops);
    if tables.clock.ends_at(id) <= tables.now() && !tables.npcs[id].is_embodied() {
        arrive(tables, id);
    }
}

/// Goes on to the end of the road that it stands in, if it has stopped.
pub fn walk_on(tables: &mut Tables, id: NpcId) {
    if let Some(road) = tables.npcs[id].journey()
        && let Some(halted_at) = road.halted_at()
    {
        depart(tables, id, delayed(&road.stops(), tables.now() - halted_at));
    }
}

#[inline]
fn depart(tables: &mut Tables, id: NpcId, stops: Stops) {
    let journey = Journey::under_way(stops, tables.now());
    tables.clock.set_end(id, journey.arrival().1);
    tables.npcs.edit(id).put_on_road(journey);
    report::body(tables, id, BodyChange::OrderInvalid("it is going elsewhere"));
    report::departure(tables, id);
}

/// Stops it where its timetable has it at `time`: at a location, or in the road between two.
#[inline]
pub fn halt(tables: &mut Tables, id: NpcId, time: Time) {
    let npc = &tables.npcs[id];
    let Some(journey) = npc.journey_under_way() else { return };
    let (behind, road) = journey.stopped(time, npc.is_embodied());
    put_at(tables, id, behind);
    if let Some(road) = road {
        tables.npcs.edit(id).put_on_road(road);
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
