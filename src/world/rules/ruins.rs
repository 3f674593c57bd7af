//! Emptying a location or road that an edit removes. A location's items go with it, and those inside walk out.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::upsets::{EDITED, leave_the_edited_block};
use super::{claims, goods, interrupts, items, presence, report, stop, travel};
use crate::content::defs::Point;
use crate::content::{Ends, Id, ItemId, LocationId, NpcId};
use crate::time::Time;
use crate::world::api::view::NpcState;
use crate::world::queries::actor::Actor;
use crate::world::queries::outdoors::map_position;
use crate::world::queries::schedule::{look_up, traveller};
use crate::world::tables::{BodyChange, InterruptTarget, Journey, Object, Subject, Tables, Tie};

/// One who was in a removed location, or on a road of it.
pub struct Evacuee {
    id: NpcId,
    point: Option<Point>,
    /// The nearest location that stays, and how long it takes to get there.
    refuge: Option<(LocationId, Time)>,
}

/// While the locations are still there.
pub fn evacuate(tables: &mut Tables, doomed: &BTreeSet<LocationId>) -> Vec<Evacuee> {
    let people: BTreeSet<NpcId> = doomed.iter().flat_map(|it| presence::tied_to(tables, Tie::Location(*it))).collect();
    let evacuees = people.into_iter().filter_map(|id| stop_for_the_ruins(tables, id, doomed)).collect();
    for &location in doomed {
        end_interrupts_at_its_marks(tables, location);
        for name in tables.interrupts.at(location).cloned().collect::<Vec<_>>() {
            let others = tables.interrupts.locations(&name).filter(|other| *other != location).collect();
            tables.interrupts.set_locations(&name, others);
            tables.interrupts.end_if_empty(&name);
        }
        tables.items.originating_in(location).into_iter().for_each(|item| items::remove(tables, item));
        tables.items.set_furnished(location, false);
    }
    doomed.iter().for_each(|location| _ = clear_away_items(tables, *location));
    let is_lost = |object: &Object| object.inside().is_some_and(|location| doomed.contains(&location));
    for name in tables.map.objects().filter(|(_, it)| is_lost(it)).map(|(name, _)| name.clone()).collect::<Vec<_>>() {
        tables.map.put_object(name.clone(), None);
        goods::mark_watchers(&mut tables.npcs, &tables.watchers, Subject::Object(name, None));
    }
    evacuees
}

pub fn end_interrupts_at_its_marks(tables: &mut Tables, location: LocationId) {
    let is_there = |target: &InterruptTarget| matches!(target, InterruptTarget::Marks(there, _) if *there == location);
    let names = tables
        .interrupts
        .all()
        .filter(|(_, it)| it.target.as_ref().is_some_and(is_there))
        .map(|(name, _)| name.clone());
    names.collect::<Vec<_>>().iter().for_each(|name| interrupts::end(tables, name));
}

/// Of those that were put there, an added item goes with the location, and the content's goes back to its own.
/// Gives the names of those that went.
pub fn clear_away_items(tables: &mut Tables, location: LocationId) -> Vec<Id> {
    let mut removed = Vec::new();
    for item in tables.items.put_in(location).collect::<Vec<ItemId>>() {
        if tables.items.rows().number_among_added(item).is_some() && !tables.items.is_edited(item) {
            removed.push(tables.items.name(item));
            items::remove(tables, item);
        } else {
            items::clear(tables, item, None, EDITED);
            goods::mark_watchers(&mut tables.npcs, &tables.watchers, Subject::Item(tables.items.name(item)));
            tables.items.move_back(item);
            tables.claims.note_item_change(&tables.items, item, Some(location));
            tables.queues.note_freed(item);
        }
    }
    removed
}

fn stop_for_the_ruins(tables: &mut Tables, id: NpcId, doomed: &BTreeSet<LocationId>) -> Option<Evacuee> {
    let npc = &tables.npcs[id];
    let ahead = npc.journey().map(|journey| journey.stops_ahead(tables.now())).unwrap_or_default();
    let wanted = npc.duty().map(|duty| duty.location).into_iter().chain(tables.queues.ticket(id).map(|it| it.location));
    if wanted.chain(npc.inside()).chain(ahead.iter().map(|(it, _)| *it)).any(|it| doomed.contains(&it)) {
        leave_the_edited_block(tables, id);
    } else {
        tables.npcs.forget_stops_passed(id, tables.clock.now());
        return None;
    }
    let (actor, now) = (Actor::of(tables, id), tables.now());
    let starts: Vec<(LocationId, Time)> = match actor.npc.journey() {
        Some(road) => road
            .stops()
            .into_iter()
            .map(|(location, time)| (location, (time - road.halted_at().unwrap_or(now)).abs()))
            .collect(),
        None => actor.npc.inside().map(|location| (location, 0)).into_iter().collect(),
    };
    if !starts.iter().any(|(location, _)| doomed.contains(location)) {
        return None;
    }
    let evacuee =
        Evacuee { id, point: map_position(tables.map.roads(), actor.npc, now), refuge: refuge(actor, &starts, doomed) };
    claims::release_everything(tables, id);
    Some(evacuee)
}

/// While the road is still there. Without its bends, one who is on it would be taken to be on the straight line.
pub fn step_off_a_winding_road(tables: &mut Tables, id: NpcId, ends: Ends) {
    let (roads, npc, now) = (tables.map.roads(), &tables.npcs[id], tables.now());
    let is_on_it = npc.journey().map(|journey| journey.road(now)).is_some_and(|(from, to, _)| (from, to) == ends);
    if !is_on_it || roads.link(ends).is_none_or(|link| link.bends.is_empty()) {
        return;
    }
    let point = map_position(roads, npc, now);
    stop::stop_task(tables, id, EDITED);
    if let Some(road) = tables.npcs[id].journey().filter(|road| road.off_road().is_none()) {
        travel::put_outdoors(tables, id, road.clone().from(point));
    }
}

/// By links, open or not: nobody is locked into what is no longer there.
fn refuge(actor: Actor, starts: &[(LocationId, Time)], doomed: &BTreeSet<LocationId>) -> Option<(LocationId, Time)> {
    let (roads, traveller, mut seen) = (actor.tables.map.roads(), traveller(actor), BTreeSet::new());
    let mut frontier: BinaryHeap<_> = starts.iter().map(|(location, seconds)| Reverse((*seconds, *location))).collect();
    while let Some(Reverse((seconds, here))) = frontier.pop() {
        if !doomed.contains(&here) {
            return Some((here, seconds));
        } else if seen.insert(here) {
            let legs = roads.legs_at(here).into_iter().filter_map(|ends| roads.leg(ends));
            frontier.extend(legs.map(|leg| {
                Reverse((seconds + traveller.seconds(&leg), if leg.from == here { leg.to } else { leg.from }))
            }));
        }
    }
    None
}

/// Once the location is gone. With no link to leave by, it makes for its block, or its home. With neither it is nowhere
/// until it has a block.
pub fn walk_out(tables: &mut Tables, Evacuee { id, point, refuge }: Evacuee) {
    let (actor, now) = (Actor::of(tables, id), tables.now());
    let home = actor.places().home.filter(|home| !tables.map.is_gone(*home));
    let by_its_day = || Some((look_up(actor).and_then(|(_, duty)| Some(duty?.location)).or(home)?, 0));
    match refuge.or_else(by_its_day).filter(|_| actor.npc.phase() != NpcState::Despawned) {
        Some((location, seconds)) => {
            let road = Journey::halted([(location, now - 1), (location, now + seconds.max(1))], now);
            let point = point.filter(|_| tables.map.roads().position(location).is_some());
            travel::put_outdoors(tables, id, road.from(point));
        }
        None => {
            tables.npcs.edit(id).put_inside(None, None);
            report::body(tables, id, BodyChange::NeedsPlacing);
        }
    }
}
