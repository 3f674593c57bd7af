//! A world's game state. All of it is plain data: cursors into shared content, never closures.
//!
//! Saves have types of their own, so a new field needs a place in `save/format.rs`, `export/` and `import/`.

mod facts;
mod failure;
mod gauge;
mod holders;
mod npc;
mod stock;
mod task;

use std::collections::{BTreeMap, BTreeSet};

pub use facts::{FactBook, Layered};
pub use failure::{Cause, Failure};
pub use gauge::Gauge;
pub use holders::{Holder, HolderTable, Holders};
pub use npc::*;
pub use stock::{Added, Stock, Whereabouts};
pub use task::*;

use crate::content::defs::Point;
use crate::content::{ChainId, Content, FactId, Id, ItemId, LocationId, NpcId};
use crate::time::Time;

/// A timer that is not set.
pub const NEVER: Time = Time::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub seed: u64,
    pub policy: Policy,
    /// Game seconds that an order may run past twice its expected time. 0 is one real minute.
    pub order_grace_seconds: Time,
}

/// What becomes of an embodied NPC whose orders keep failing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    #[default]
    Idle,
    Teleport,
}

pub struct State {
    pub settings: Settings,
    pub now: Time,
    pub npcs: Vec<Npc>,
    /// For each NPC, one for each need of the content.
    pub gauges: Vec<Gauge>,
    pub facts: FactBook,
    /// Where the game last said that its own objects are.
    pub objects: BTreeMap<Id, (LocationId, Option<Point>)>,
    pub stock: Stock,
    /// Who waits for something at each location, by ticket.
    pub queues: BTreeMap<(LocationId, u64), NpcId>,
    /// NPCs on their way to an item who choose again when the items there change.
    pub trackers: BTreeSet<(LocationId, NpcId)>,
    /// NPCs with no route.
    pub stranded: BTreeSet<NpcId>,
    /// NPCs that follow, or have followed, another schedule than the content's.
    pub reassigned: BTreeSet<NpcId>,
    pub interrupts: BTreeMap<Id, Interrupt>,
    pub expiries: BTreeSet<(Time, Expiry)>,
    /// Locations that only the game has named, in content that takes them as they come.
    pub met_locations: Vec<Id>,
    /// The last ticket or interrupt number given out.
    pub last_serial: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expiry {
    Fact(Option<NpcId>, FactId),
    Assignment(NpcId),
    Interrupt(Id),
}

#[derive(Clone, Debug)]
pub struct Interrupt {
    /// Of two, the greater goes first: the priority, then the later one.
    pub rank: (i32, u64),
    pub chain: Option<ChainId>,
    pub target: Option<InterruptTarget>,
    pub deadline: Time,
    /// Each with its mark, if it got one.
    pub members: BTreeMap<NpcId, Option<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InterruptTarget {
    Marks(LocationId, Id),
    Item(ItemId),
}

impl State {
    pub fn new(content: &Content, settings: Settings, now: Time) -> Self {
        let npcs = vec![Npc::default(); content.npcs.rows.len()];
        Self {
            settings,
            now,
            gauges: vec![Gauge::full(now); npcs.len() * content.needs.rows.len()],
            npcs,
            facts: FactBook::default(),
            objects: BTreeMap::new(),
            stock: Stock::new(content),
            queues: BTreeMap::new(),
            trackers: BTreeSet::new(),
            stranded: BTreeSet::new(),
            reassigned: BTreeSet::new(),
            interrupts: BTreeMap::new(),
            expiries: BTreeSet::new(),
            met_locations: Vec::new(),
            last_serial: 0,
        }
    }

    pub fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }
}
