//! One instant of a world: where everyone is, and a closer look at one NPC and one location.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::pursuit::Pursuit;
use super::town::{Places, Town};
use crate::content::defs::Point;
use crate::content::{Id, Location, LocationId, NpcId};
use crate::store::Revision;
use crate::time::{Time, day_of};
use crate::wire::convert;
use crate::world::{Furnishing, NpcState, Occupant, World};

const MOST_ITEMS: usize = 500;
const MOST_SLOTS_AN_ITEM: usize = 1000;
const MOST_VIEWERS: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Focus {
    npc: Option<String>,
    location: Option<String>,
    /// That of the town that the page has.
    stamp: String,
}

#[derive(Serialize)]
pub struct Scene {
    /// Unless the page has it. It comes with the scene, since a world may be edited between two questions.
    #[serde(skip_serializing_if = "Option::is_none")]
    town: Option<Town>,
    time: Time,
    date: String,
    time_scale: f64,
    seed: String,
    facts: BTreeMap<Id, String>,
    #[serde(flatten)]
    everyone: Everyone,
    viewers: Vec<Value>,
    embodied_count: usize,
    person: Option<Value>,
    inside: Option<Value>,
}

/// Lists with an entry for each NPC. A location of -1 is none.
#[derive(Default, Serialize)]
struct Everyone {
    locations: Vec<i32>,
    aheads: Vec<i32>,
    thousandths: Vec<u16>,
    pursuits: Vec<Pursuit<u32>>,
    /// Only for those who are beside the roads.
    off_road: BTreeMap<usize, Point>,
}

impl Everyone {
    fn of(world: &World, npcs: &[NpcId], places: &Places) -> Self {
        let index = |location: Option<LocationId>| location.and_then(|it| places.index(it)).map_or(-1, |it| it as i32);
        let mut all = Self::default();
        for (number, npc) in npcs.iter().enumerate() {
            let glance = world.glance(*npc);
            all.locations.push(index(glance.location.filter(|_| glance.phase != NpcState::Away)));
            all.aheads.push(index(glance.road.map(|(ahead, _)| ahead)));
            all.thousandths.push(glance.road.map_or(0, |(_, share)| (share * 1000.0) as u16));
            all.pursuits.push(Pursuit::of(glance.phase, glance.activity.map(|it| it.0), glance.is_interrupted));
            if glance.is_off_road {
                all.off_road.extend(world.position(*npc).point.map(|point| (number, point)));
            }
        }
        all
    }

    fn inside(&self, place: u32) -> impl Iterator<Item = usize> {
        (0..self.locations.len()).filter(move |it| self.locations[*it] == place as i32 && self.aheads[*it] < 0)
    }
}

impl Scene {
    /// It does only what needs the world. `stamp` changes whenever the world's town does.
    pub fn of(world: &World, revision: &Revision, stamp: String, focus: &Focus) -> Self {
        let (npcs, places): (Vec<NpcId>, _) = (world.npc_ids().collect(), Places::of(world));
        let everyone = Everyone::of(world, &npcs, &places);
        let location = focus.location.as_ref().and_then(|name| world.location_named(name));
        let viewer = |((client, id), viewer): (&(Id, Id), &crate::world::Viewer)| json!({"client": client, "id": id, "location": viewer.location, "centre": viewer.centre, "radius": viewer.radius});
        Self {
            town: (focus.stamp != stamp).then(|| Town::of(world, &places, revision.number, stamp)),
            time: world.now(),
            date: world.content().calendar.describe_day(day_of(world.now())),
            time_scale: world.time_scale(),
            seed: world.settings().seed.to_string(),
            facts: world.facts().into_iter().collect(),
            viewers: world.viewers().take(MOST_VIEWERS).map(viewer).collect(),
            embodied_count: world.embodied().len(),
            person: focus.npc.as_ref().and_then(|name| world.npc_named(name)).map(|npc| person(world, npc)),
            inside: location.and_then(|it| Some(inside(world, it, &npcs, everyone.inside(places.index(it)?)))),
            everyone,
        }
    }

    /// The rest of the work, once the world is free again.
    pub fn finished(mut self, revision: &Revision) -> Self {
        self.town.iter_mut().for_each(|town| town.name_the_places(revision));
        self
    }
}

fn person(world: &World, npc: NpcId) -> Value {
    json!({
        "npc": convert::npc(world.view(npc)),
        "steps": Vec::from_iter(world.steps_of(npc).into_iter().map(convert::step)),
        "evidence": Vec::from_iter(world.evidence(npc).into_iter().map(convert::block_evidence)),
    })
}

fn inside(world: &World, location: LocationId, npcs: &[NpcId], present: impl Iterator<Item = usize>) -> Value {
    let mut items = world.furnishings(location);
    json!({
        "id": world.location_name(location),
        "plan": world.roads().declared(location).map(Location::interior),
        "entrance": world.roads().location(location).and_then(Location::entrance),
        "people": Value::from_iter(present.map(|it| json!({"npc": it, "position": world.position_of(npcs[it])}))),
        "items": Value::from_iter(items.by_ref().take(MOST_ITEMS).map(|it| item(it, npcs))),
        "more_items": items.count(),
    })
}

fn item(Furnishing { id, position, tags, has_seats, slots }: Furnishing, npcs: &[NpcId]) -> Value {
    let holder = |slot: &Option<Occupant>| match slot {
        Some(Occupant::Npc(npc)) => json!(npcs.binary_search(npc).ok()),
        Some(Occupant::Player(player)) => json!(player),
        None => Value::Null,
    };
    json!({
        "id": id,
        "position": position,
        "tags": tags,
        "has_seats": has_seats,
        "slot_count": slots.len(),
        "held_count": slots.iter().flatten().count(),
        "holders": Value::from_iter(slots.iter().take(MOST_SLOTS_AN_ITEM).map(holder)),
    })
}
