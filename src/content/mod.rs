//! What designers write (`defs`, kept as a `document`), and the indexed form that requests read (`Content`).

mod activity;
mod chance;
pub mod compile;
mod condition;
mod core_graph;
mod cost;
mod count;
mod days;
pub mod defs;
mod directory;
pub mod document;
mod edition;
pub mod expansion;
mod fact;
mod fingerprint;
mod gate;
mod graph;
mod groups;
mod hours;
mod id;
pub mod image;
mod indexes;
mod item;
mod landmarks;
mod link;
mod location;
mod names;
mod need;
mod npc;
mod own_links;
mod references;
mod roads;
mod routine;
mod rows;
mod schedule;
mod shared;
mod tags;
pub mod timing;

pub use activity::{Activities, Activity, ActivityKind, Chain, StepTemplate};
pub use chance::{Bearer, Chance, HIGHEST_DRAW};
pub use condition::{Atom, Condition, Failure, Part, Situation};
pub use core_graph::{CoreGraph, Hop};
pub use cost::{Cost, onward, seconds_of};
pub use count::{Count, Counted};
pub use days::{Days, Misfit, SeasonDays};
pub use directory::Directory;
pub use edition::Edition;
pub use fact::{Fact, FactTest, FactValue};
pub use fingerprint::{Fingerprints, Fnv, item_shape, json_text};
pub use gate::Gate;
pub use graph::strong_components;
pub use groups::Groups;
pub use hours::Hours;
pub use id::{Id, normalised};
pub use indexes::{CROWDED_FROM, Indexes};
pub use item::{DISPLAY_TABLE, Item, ItemKind, Owner, TRADING_TABLE, matches_tag};
pub use landmarks::Landmarks;
pub use link::{Ends, Leg, Length, Link, Links};
pub use location::{Interior, Location, MaybePoint};
pub use names::{
    ActivityId, ChainId, FactId, ItemId, Key, LocationId, LocationInterner, Names, NeedId, NpcId, ScheduleId, Table,
};
pub use need::{Level, Need};
pub use npc::{MOST_NPCS, Move, Npc};
pub use own_links::OwnLeg;
pub use references::References;
pub use roads::{OwnMap, Roads};
pub use routine::{Routine, Routines};
pub use rows::{Edited, Rows};
pub use schedule::{Block, Place, Places, Schedule};
pub use shared::{NpcSet, Participants, SharedIds, SharedSchedules};
pub use tags::DeclaredTags;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::fetch::fetch;
use crate::time::Calendar;

/// A whole town with its ids interned. It never changes once compiled, and keeps no definitions.
///
/// Each table is in the order of its section. The four large ones are shared with the content before an edit.
#[derive(Debug, Default)]
pub struct Content {
    /// That of its document, so the same wherever the content is.
    pub checksum: Vec<u8>,
    pub edition: Edition,
    pub calendar: Calendar,
    /// Game seconds for each real second.
    pub time_scale: f64,
    pub units_per_metre: f64,
    pub declared_tags: DeclaredTags,
    pub facts: Table<FactId, Fact>,
    pub locations: Arc<Table<LocationId, Location>>,
    /// False where the content lists no locations, so that ids are taken as they come.
    pub declares_locations: bool,
    pub links: Arc<Links>,
    pub items: Arc<Table<ItemId, Item>>,
    pub activities: Activities,
    pub chains: Table<ChainId, Chain>,
    chain_prints_in_format_1: Vec<u32>,
    /// Each chain's `when`.
    requirements: Vec<Option<Condition>>,
    /// Each chain's `otherwise`.
    fallbacks: Vec<Option<ChainId>>,
    /// For each chain that is some other's `finally`: a block with no times that runs it.
    closing_blocks: BTreeMap<ChainId, Schedule>,
    pub needs: Table<NeedId, Need>,
    pub schedules: Arc<Table<ScheduleId, Schedule>>,
    pub shared: Arc<SharedSchedules>,
    pub npcs: Arc<Table<NpcId, Npc>>,
    indexes: OnceLock<Indexes>,
    core_graph: OnceLock<CoreGraph>,
}

impl Content {
    pub fn with_checksum(self, checksum: Vec<u8>) -> Self {
        Self { checksum, ..self }
    }

    pub fn indexes(&self) -> &Indexes {
        self.indexes.get_or_init(|| Indexes::of(self))
    }

    pub fn core_graph(&self) -> &CoreGraph {
        self.core_graph.get_or_init(|| CoreGraph::of(self))
    }

    /// What is inside a location, if the content declares it.
    pub fn interior(&self, location: LocationId) -> Option<&Interior> {
        self.locations.get(location).filter(|_| self.declares_locations).map(Location::interior)
    }

    pub fn waypoints(&self, location: LocationId) -> &BTreeMap<Id, defs::Point> {
        static NONE: BTreeMap<Id, defs::Point> = BTreeMap::new();
        self.interior(location).and_then(|it| it.waypoints.as_ref()).unwrap_or(&NONE)
    }

    /// One NPC of each entry: those of a crowd differ only in their draws.
    pub fn one_of_each(&self, npcs: &[NpcId]) -> impl Iterator<Item = NpcId> {
        npcs.chunk_by(|one, other| self.npcs[*one].entry == self.npcs[*other].entry).map(|crowd| crowd[0])
    }

    /// The first NPC of each entry of `npcs`.
    pub fn npc_entries(&self) -> impl Iterator<Item = (NpcId, &Npc)> {
        let mut last = None;
        self.npcs.iter().filter(move |(_, npc)| last.replace(npc.entry) != Some(npc.entry))
    }

    /// The first NPC that this entry of `npcs` declares.
    pub fn first_of_entry(&self, entry: usize) -> Option<NpcId> {
        let first = self.npcs.rows.partition_point(|npc| (npc.entry as usize) < entry);
        (first < self.npcs.rows.len()).then_some(NpcId(first as u32))
    }

    /// The id of the NPC's entry: its own, or its crowd's.
    pub fn id_of_entry(&self, npc: NpcId) -> &str {
        self.npcs[npc].traits().crowd.as_ref().map_or(&self.npcs.names[npc], |(id, _)| id)
    }

    /// Those of every chain and step.
    pub fn actions(&self) -> impl Iterator<Item = &defs::Action> + Clone {
        let steps = self.activities.rows.iter().flat_map(|it| &it.steps).map(|step| &*step.actions);
        self.chains.rows.iter().map(|chain| &chain.actions).chain(steps).flatten()
    }

    pub fn prefetch_chain(&self, chain: ChainId) {
        fetch(&self.chains[chain]);
        fetch(&self.requirements[chain.index()]);
        fetch(&self.fallbacks[chain.index()]);
    }

    #[inline]
    pub fn requirement(&self, chain: ChainId) -> Option<&Condition> {
        self.requirements[chain.index()].as_ref()
    }

    #[inline]
    pub fn otherwise(&self, chain: ChainId) -> Option<ChainId> {
        self.fallbacks[chain.index()]
    }

    #[inline]
    pub fn finally(&self, chain: ChainId) -> Option<ChainId> {
        self.chains.names.find(self.chains[chain].finally.as_ref()?)
    }

    /// The one block that runs this chain as a `finally`. None for a chain that is no other's `finally`.
    pub fn closing_block(&self, chain: ChainId) -> Option<&Schedule> {
        self.closing_blocks.get(&chain)
    }

    /// The chain, its `otherwise`, that one's, and so on. In content with errors they may form a circle.
    pub fn alternatives(&self, first: ChainId) -> impl Iterator<Item = ChainId> {
        std::iter::successors(Some(first), |chain| self.otherwise(*chain)).take(self.chains.rows.len())
    }

    /// The first of the chain's alternatives whose requirement holds.
    pub fn first_possible(&self, first: ChainId, day: i64, situation: Situation) -> Option<ChainId> {
        self.alternatives(first).find(|chain| self.requirement(*chain).is_none_or(|it| it.holds(day, situation)))
    }

    /// Every `when` that it has.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let of_blocks = self.schedules.rows.iter().flat_map(|schedule| &schedule.blocks).map(|block| &block.when);
        let of_hours = self.locations.rows.iter().flat_map(|location| location.hours().conditions());
        let of_moves = self.npc_entries().flat_map(|(_, npc)| npc.moves()).map(|it| &it.when);
        let of_links = self.links.gates.iter().flat_map(Gate::conditions);
        of_blocks.chain(of_hours).chain(of_links).chain(of_moves).chain(self.requirements.iter().flatten())
    }

    /// What an action's `location` means. None for a location that the content lacks.
    pub fn place_named(&self, name: &str) -> Option<Place> {
        name.strip_prefix('@').map(Place::named).or_else(|| self.locations.names.find(name).map(Place::At))
    }

    pub fn counts(&self) -> impl Iterator<Item = (FactId, &Count)> {
        self.facts.iter().filter_map(|(id, fact)| Some((id, fact.count.as_ref()?)))
    }

    pub fn default_speed(&self) -> f64 {
        1.5 * self.units_per_metre
    }

    pub fn location_interner(&self) -> LocationInterner<'_> {
        LocationInterner::new(&self.locations.names, !self.declares_locations)
    }
}

/// The schedule that the game sees a `finally` as a block of. No schedule's id can start with `@`.
pub const FINALLY_SCHEDULE: &str = "@finally";

pub const MOST_NEEDS: usize = 64;
