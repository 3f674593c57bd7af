//! What designers write (`defs`), and the indexed form that requests read (`Content`).

mod activity;
pub mod compile;
mod condition;
mod crossroads;
pub mod defs;
pub mod expansion;
mod fact;
mod fingerprint;
mod graph;
mod groups;
mod id;
mod indexes;
mod item;
mod link;
mod names;
mod need;
mod schedule;
mod tags;

pub use activity::{Activities, Activity, ActivityKind, Chain, StepTemplate};
pub use condition::{Condition, Failure, Hours, Situation};
pub use crossroads::{Cost, Crossroads, onward};
pub use fact::{Fact, FactTest, FactValue};
pub use fingerprint::{Fingerprints, Fnv, item_shape, json_text};
pub use graph::strong_components;
pub use groups::Groups;
pub use id::{Id, normalised};
pub use indexes::{Indexes, Spot};
pub use item::{DISPLAY_TABLE, Item, Owner, TRADING_TABLE, matches_tag};
pub use link::{Gate, Leg, Length, Links};
pub use names::{ActivityId, Atlas, ChainId, FactId, ItemId, LocationId, Names, NeedId, NpcId, ScheduleId, Table};
pub use need::{Level, Need};
pub use schedule::{Block, Place, Places, Schedule};
pub use tags::DeclaredTags;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::time::Calendar;

/// A whole town with its ids interned. It never changes once compiled.
#[derive(Debug, Default)]
pub struct Content {
    /// The SHA-256 of what it was compiled from, so the same wherever the content is.
    pub checksum: Vec<u8>,
    pub calendar: Calendar,
    /// Game seconds for each real second.
    pub time_scale: f64,
    pub units_per_metre: f64,
    pub declared_tags: DeclaredTags,
    pub facts: Table<FactId, Fact>,
    pub locations: Table<LocationId, Location>,
    /// False where the content lists no locations, so that ids are taken as they come.
    pub declares_locations: bool,
    pub links: Links,
    pub items: Table<ItemId, Item>,
    pub activities: Activities,
    pub chains: Table<ChainId, Chain>,
    chain_prints_in_format_1: Vec<u32>,
    pub needs: Table<NeedId, Need>,
    pub schedules: Table<ScheduleId, Schedule>,
    pub npcs: Table<NpcId, Npc>,
    /// What it was compiled from. Each section is in the order of its table, but a crowd is one entry.
    pub defs: defs::Definitions,
    indexes: OnceLock<Indexes>,
    crossroads: OnceLock<Crossroads>,
}

impl Content {
    pub fn indexes(&self) -> &Indexes {
        self.indexes.get_or_init(|| Indexes::of(self))
    }

    pub fn crossroads(&self) -> &Crossroads {
        self.crossroads.get_or_init(|| Crossroads::of(self))
    }

    /// What is inside a location, if the content declares it.
    pub fn interior(&self, location: LocationId) -> Option<&defs::LocationDef> {
        self.defs.locations.get(location.0 as usize)
    }

    pub fn waypoints(&self, location: LocationId) -> &BTreeMap<Id, defs::Point> {
        static NONE: BTreeMap<Id, defs::Point> = BTreeMap::new();
        self.interior(location).and_then(|it| it.waypoints.as_ref()).unwrap_or(&NONE)
    }

    /// One NPC of each entry: those of a crowd differ only in their draws.
    pub fn one_of_each(&self, npcs: &[NpcId]) -> impl Iterator<Item = NpcId> {
        npcs.chunk_by(|one, other| self.npcs[*one].entry == self.npcs[*other].entry).map(|crowd| crowd[0])
    }

    /// As it is written, in whichever schedule that is.
    pub fn definition_of(&self, block: &Block) -> Option<&defs::BlockDef> {
        let (schedule, index) = block.pointer.strip_prefix("/schedules/")?.split_once("/blocks/")?;
        self.defs.schedules.get(schedule.parse::<usize>().ok()?)?.blocks.get(index.parse::<usize>().ok()?)
    }

    pub fn default_speed(&self) -> f64 {
        1.5 * self.units_per_metre
    }

    pub fn atlas(&self) -> Atlas<'_> {
        Atlas::new(&self.locations.names, !self.declares_locations)
    }
}

#[derive(Debug, Default)]
pub struct Location {
    pub position: Option<defs::Point>,
    pub entrance: Option<defs::Point>,
    pub hours: Hours,
}

#[derive(Clone, Debug, Default)]
pub struct Npc {
    /// Its index among the definitions, which a crowd shares.
    pub entry: u32,
    pub schedule: Option<ScheduleId>,
    pub places: Places,
    pub speed: f64,
    /// None for all that the content has.
    pub needs: Option<Arc<[NeedId]>>,
    pub facts: Option<Arc<[(FactId, FactValue)]>>,
}

impl Npc {
    /// Those that it starts with, sorted.
    pub fn facts(&self) -> &[(FactId, FactValue)] {
        self.facts.as_deref().unwrap_or_default()
    }

    pub fn has_need(&self, need: NeedId) -> bool {
        self.needs.as_ref().is_none_or(|needs| needs.contains(&need))
    }
}

/// In all of the content, crowds included.
pub const MOST_NPCS: usize = 5_000_000;
/// The contract is what enforces it for content.
pub const MOST_NEEDS: usize = 64;
