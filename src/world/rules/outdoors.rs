//! Putting an NPC or one of the game's objects at a point of the map. It then belongs to the nearest road.

use super::{goods, travel};
use crate::content::defs::Point;
use crate::content::{Ends, Id, NpcId, Roads, Situation};
use crate::random::Dice;
use crate::route::Traveller;
use crate::time::Time;
use crate::world::geometry;
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::traveller;
use crate::world::queries::way::first_leg_from;
use crate::world::tables::{Journey, Object, Subject, Tables, delayed};

/// One that is open, or that it is on already, unless all are shut. None if the town has no positions.
fn nearest_road(tables: &mut Tables, point: Point, own: Option<Ends>) -> Option<Ends> {
    let (dice, now) = (Some(Dice { seed: tables.settings.seed, npc: None }), tables.now());
    let situation = Situation { dice, ..Situation::new(&tables.content, tables.facts.of_the_world()) };
    let is_open = |roads: Roads, ends: Ends| {
        let gate = roads.leg(ends).and_then(|leg| roads.gate(&leg));
        own == Some(ends) || gate.is_none_or(|gate| gate.is_open(now, situation))
    };
    let nearest = tables.map.nearest_road(point, is_open).or_else(|| tables.map.nearest_road(point, |_, _| true))?;
    Some(
        own.filter(|(from, to)| (*to, *from) == nearest && tables.map.roads().leg((*from, *to)).is_some())
            .unwrap_or(nearest),
    )
}

fn standing(traveller: Traveller, ends: Ends, point: Point, now: Time) -> Journey {
    // The timetable of one who stands says how far along the road the nearest point is.
    let on_the_road = traveller.roads().leg(ends).and_then(|_| geometry::join(&traveller.roads().course(ends), point));
    let stops = first_leg_from(traveller, ends, on_the_road.map_or(point, |(_, rest)| rest[0]), now);
    Journey::halted([stops[0], stops[1]], now).from(Some(point))
}

pub fn place_for_an_npc(tables: &mut Tables, id: NpcId, point: Point) -> Option<Journey> {
    let own = tables.npcs[id].journey().map(|journey| journey.road(tables.now())).map(|(from, to, _)| (from, to));
    let ends = nearest_road(tables, point, own)?;
    Some(standing(traveller(Actor::of(tables, id)), ends, point, tables.now()))
}

pub fn place_for_an_object(tables: &mut Tables, point: Point) -> Option<Journey> {
    let ends = nearest_road(tables, point, None)?;
    let (situation, speed) = (Situation::new(&tables.content, &[]), tables.content.default_speed());
    let traveller = Traveller { own_map: Some(tables.map.own()), ..Traveller::new(situation, speed, None) };
    Some(standing(traveller, ends, point, tables.now()))
}

/// For a body that is on its way: times the rest of its journey from the nearest of its legs. None if it has none on the map.
pub fn note_progress(tables: &mut Tables, id: NpcId, point: Point) -> Option<()> {
    let (actor, roads) = (Actor::of(tables, id), tables.map.roads());
    let stops = actor.npc.journey_under_way()?.stops();
    let distance = |(index, [from, to]): (usize, &[(_, Time); 2])| {
        let (_, rest) = geometry::join(&roads.course((from.0, to.0)), point)?;
        Some((rest[0].distance(point).to_bits(), index))
    };
    let (_, leg) = stops.array_windows().enumerate().filter_map(distance).min()?;
    let mut rest = first_leg_from(traveller(actor), (stops[leg].0, stops[leg + 1].0), point, actor.now());
    rest.extend(delayed(&stops[leg + 2..], rest[1].1 - stops[leg + 1].1));
    travel::keep_to(tables, id, Journey::under_way(rest, tables.now()).from(Some(point)));
    Some(())
}

/// For those whose road is gone. One that is left without any is nowhere.
pub fn put_objects_on_their_roads(tables: &mut Tables) {
    let roads = tables.map.roads();
    let is_lost = |ends: Ends| {
        if roads.has_links() { roads.leg(ends).is_none() } else { ends.0 != ends.1 || roads.is_gone(ends.0) }
    };
    let point = |object: &Object| match object {
        Object::Outdoors(road) if is_lost((road.origin(), road.destination())) => road.off_road(),
        _ => None,
    };
    let outdoors: Vec<(Id, Point)> =
        tables.map.objects().filter_map(|(name, it)| Some((name.clone(), point(it)?))).collect();
    for (name, point) in outdoors {
        let place = place_for_an_object(tables, point).map(Object::Outdoors);
        tables.map.put_object(name.clone(), place);
        goods::mark_watchers(&mut tables.npcs, &tables.watchers, Subject::Object(name, None));
    }
}
