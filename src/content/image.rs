//! The large tables of compiled content as bytes, which load many times faster than they compile.
//!
//! An image is only a cache. Its layout follows the types in memory, so only the build that wrote one may read it.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::compile::Tables;
use super::defs::Point;
use super::document::at_any_depth;
use super::item::PackedOwner;
use super::link::Details;
use super::names::{Arena, Key};
use super::npc::Traits;
use super::schedule::NamedPlaces;
use super::{
    Content, Gate, Interior, Item, ItemKind, Leg, Links, Location, LocationId, Npc, Places, ScheduleId, Table,
};

type Coordinates = Option<[f64; 3]>;
/// An index into a `Pool`, from 1. 0 is none.
type Pooled = u32;

#[derive(Deserialize, Serialize)]
pub struct Image {
    location_names: Arena,
    locations: Vec<(Coordinates, Coordinates, Pooled)>,
    interiors: Pool<Interior>,
    legs: Vec<Leg>,
    gates: AsJson<Vec<Gate>>,
    link_details: AsJson<Details>,
    item_names: Arena,
    items: Vec<(LocationId, Coordinates, PackedOwner, Pooled)>,
    item_kinds: Pool<ItemKind>,
    npc_names: Arena,
    npcs: Vec<NpcRow>,
    named_places: Pool<NamedPlaces>,
    traits: Pool<Traits>,
}

#[derive(Deserialize, Serialize)]
struct NpcRow {
    entry: u32,
    schedule: Option<ScheduleId>,
    home: Option<LocationId>,
    work: Option<LocationId>,
    named_places: Pooled,
    speed: f64,
    is_bare: bool,
    traits: Pooled,
}

/// For a type that only a self-describing format can read back.
pub struct AsJson<T>(pub T);

impl<T: Serialize> Serialize for AsJson<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(&self.0).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for AsJson<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        at_any_depth(<&str>::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

/// Things that rows share, each once.
#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "T: DeserializeOwned"))]
struct Pool<T> {
    things: AsJson<Vec<Arc<T>>>,
    #[serde(skip)]
    by_address: HashMap<usize, Pooled>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { things: AsJson(Vec::new()), by_address: HashMap::new() }
    }
}

impl<T> Pool<T> {
    fn add(&mut self, thing: Option<&Arc<T>>) -> Pooled {
        let Some(thing) = thing else { return 0 };
        *self.by_address.entry(Arc::as_ptr(thing).addr()).or_insert_with(|| {
            self.things.0.push(thing.clone());
            self.things.0.len() as Pooled
        })
    }

    fn get(&self, index: Pooled) -> Option<Arc<T>> {
        self.things.0.get((index as usize).wrapping_sub(1)).cloned()
    }
}

fn coordinates(point: Option<Point>) -> Coordinates {
    point.map(|Point { x, y, z }| [x, y, z])
}

fn point(coordinates: Coordinates) -> Option<Point> {
    coordinates.map(|[x, y, z]| Point { x, y, z })
}

fn table<K: Key, T>(names: Arena, rows: impl Iterator<Item = T>) -> Option<Arc<Table<K, T>>> {
    Some(Arc::new(Table { names: names.into(), rows: rows.collect() }))
}

impl Image {
    pub fn of(content: &Content) -> Self {
        let (mut interiors, mut item_kinds, mut named_places, mut traits) =
            (Pool::default(), Pool::default(), Pool::default(), Pool::default());
        let location = |it: &Location| {
            (coordinates(it.position()), coordinates(it.entrance()), interiors.add(it.interior.as_ref()))
        };
        let item = |it: &Item| (it.location, coordinates(it.position()), it.owner, item_kinds.add(Some(&it.kind)));
        let npc = |it: &Npc| NpcRow {
            entry: it.entry,
            schedule: it.schedule,
            home: it.places.home,
            work: it.places.work,
            named_places: named_places.add(it.places.named.as_ref()),
            speed: it.speed,
            is_bare: it.is_bare,
            traits: traits.add(it.traits.as_ref()),
        };
        Self {
            location_names: content.locations.names.arena().clone(),
            locations: content.locations.rows.iter().map(location).collect(),
            legs: content.links.all().to_vec(),
            gates: AsJson(content.links.gates.clone()),
            link_details: AsJson(content.links.details.clone()),
            item_names: content.items.names.arena().clone(),
            items: content.items.rows.iter().map(item).collect(),
            npc_names: content.npcs.names.arena().clone(),
            npcs: content.npcs.rows.iter().map(npc).collect(),
            interiors,
            item_kinds,
            named_places,
            traits,
        }
    }

    pub fn into_tables(self) -> Tables {
        let location = |(position, entrance, interior)| {
            Location::new(point(position), point(entrance), self.interiors.get(interior))
        };
        let item = |(location, position, owner, kind)| {
            let mut item = Item::new(self.item_kinds.get(kind).unwrap_or_default(), location, point(position), None);
            item.owner = owner;
            item
        };
        let npc = |row: NpcRow| Npc {
            entry: row.entry,
            schedule: row.schedule,
            places: Places { home: row.home, work: row.work, named: self.named_places.get(row.named_places) },
            speed: row.speed,
            is_bare: row.is_bare,
            traits: self.traits.get(row.traits),
        };
        Tables {
            locations: table(self.location_names, self.locations.into_iter().map(location)),
            links: Some(Arc::new(Links::new(self.legs, self.gates.0, self.link_details.0))),
            items: table(self.item_names, self.items.into_iter().map(item)),
            npcs: table(self.npc_names, self.npcs.into_iter().map(npc)),
            outdated: None,
        }
    }
}
