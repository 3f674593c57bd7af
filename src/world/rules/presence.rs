//! Who is at a place, near a point, or depends on a location or schedule. The first question of a kind looks at everyone.
//! A later one looks only at those who have changed since, and at those whom it finds.

use std::collections::BTreeSet;

use smallvec::{SmallVec, smallvec};

use crate::content::defs::Point;
use crate::content::{Ends, LocationId, NpcId, Places};
use crate::world::api::view::Area;
use crate::world::queries::actor::Actor;
use crate::world::queries::outdoors::{joining, map_position};
use crate::world::tables::{Source, Spot, Tables, Tie};
use crate::world::views::placement::last_location;

fn spots(actor: Actor) -> SmallVec<[Spot; 2]> {
    match actor.npc.journey() {
        _ if actor.npc.is_out_of_the_world() => SmallVec::new(),
        Some(journey) => {
            let off_road = journey.off_road().map(|_| Spot::OffRoad(actor.id));
            journey.stops().array_windows().map(|[from, to]| Spot::Road((from.0, to.0))).chain(off_road).collect()
        }
        None => actor.npc.inside().map_or(SmallVec::new(), |location| smallvec![Spot::Inside(location)]),
    }
}

fn ties(actor: Actor) -> SmallVec<[Tie; 2]> {
    let (npc, duty) = (actor.npc, actor.npc.duty());
    let stops = npc.journey().into_iter().flat_map(|journey| journey.stops()).map(|(location, _)| location);
    let ticket = actor.tables.queues.ticket(actor.id).map(|ticket| ticket.location);
    let locations = stops
        .chain(npc.inside())
        .chain(duty.map(|it| it.location))
        .chain(ticket)
        .chain(actor.definition().all_places().flat_map(Places::locations));
    let running =
        duty.and_then(|duty| if let Source::Schedule(schedule) = duty.source { Some(schedule) } else { None });
    let assigned = actor.tables.assignments.layers(actor.id).into_iter().flat_map(|layers| layers.values().copied());
    let schedules = running.into_iter().chain(assigned).chain(actor.definition().schedule);
    let mut all: SmallVec<[Tie; 2]> = locations.map(Tie::Location).chain(schedules.map(Tie::Schedule)).collect();
    all.sort_unstable();
    all.dedup();
    all.shrink_to_fit();
    all
}

fn file_those_who_changed(tables: &mut Tables, is_new: bool) {
    if is_new {
        tables.npcs.unfile_everyone();
    }
    let mut presence = std::mem::take(&mut tables.presence);
    for id in tables.npcs.take_unfiled() {
        let actor = Actor::of(tables, id);
        presence.file(id, || spots(actor), || ties(actor));
    }
    tables.presence = presence;
}

fn at(tables: &mut Tables, first: Spot, last: Spot) -> BTreeSet<NpcId> {
    let is_new = tables.presence.keep_spots();
    file_those_who_changed(tables, is_new);
    tables.presence.at(first, last).collect()
}

pub fn inside(tables: &mut Tables, location: LocationId) -> BTreeSet<NpcId> {
    at(tables, Spot::Inside(location), Spot::Inside(location))
}

/// Those whose journey has that leg, behind them or ahead.
pub fn on_the_road(tables: &mut Tables, ends: Ends) -> BTreeSet<NpcId> {
    at(tables, Spot::Road(ends), Spot::Road(ends))
}

/// Those whose journey has any leg that starts there.
pub fn passing(tables: &mut Tables, location: LocationId) -> BTreeSet<NpcId> {
    at(tables, Spot::Road((location, LocationId(0))), Spot::Road((location, LocationId(u32::MAX))))
}

/// Each with its distance. One who is inside a location is where that is.
pub fn within(tables: &mut Tables, centre: Point, radius: f64) -> Vec<(NpcId, f64)> {
    let is_new = tables.presence.keep_spots();
    file_those_who_changed(tables, is_new);
    let (roads, npcs, now) = (tables.map.roads(), &tables.npcs, tables.now());
    tables.presence.draw(|spot| match spot {
        Spot::Inside(location) => Vec::from_iter(roads.position(location)),
        Spot::Road(ends) => roads.course(ends),
        Spot::OffRoad(id) => {
            let start = npcs[id].journey().and_then(|journey| Some((journey.stops(), journey.off_road()?)));
            start.map(|(stops, point)| joining(roads, (stops[0].0, stops[1].0), point).points).unwrap_or_default()
        }
    });
    let distance = |id: NpcId| Some((id, map_position(roads, &npcs[id], now)?.distance(centre)));
    let candidates = BTreeSet::from_iter(tables.presence.around(centre, radius));
    candidates.into_iter().filter_map(distance).filter(|(_, distance)| *distance <= radius).collect()
}

/// Those who are at the location, bound for it, or have it as a place; or who follow the schedule or are given it.
pub fn tied_to(tables: &mut Tables, tie: Tie) -> BTreeSet<NpcId> {
    let is_new = tables.presence.keep_ties();
    file_those_who_changed(tables, is_new);
    // The index keeps what an NPC has let go of without changing, such as a ticket.
    tables.presence.tied_to(tie).filter(|id| ties(Actor::of(tables, *id)).contains(&tie)).collect()
}

/// In order.
pub fn in_area(tables: &mut Tables, area: Area) -> Vec<NpcId> {
    match area {
        Area::Around(centre, radius) => within(tables, centre, radius).into_iter().map(|(id, _)| id).collect(),
        Area::Location(location) => {
            let candidates = &inside(tables, location) | &passing(tables, location);
            candidates
                .into_iter()
                .filter(|id| last_location(&tables.npcs[*id], tables.now()) == Some(location))
                .collect()
        }
    }
}
