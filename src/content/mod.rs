//! What designers write (`defs`), and the indexed form that requests read (`Content`).

mod activity;
pub mod compile;
mod condition;
pub mod defs;
mod fact;
mod graph;
mod id;
mod link;
mod names;
mod schedule;

pub use activity::{Activity, ActivityKind, Chain, StepTemplate, Vocabulary};
pub use condition::{Condition, Failure, Hours, Situation};
pub use fact::{Fact, FactTest, FactValue};
pub use graph::strong_components;
pub use id::{Id, normalised};
pub use link::{Gate, Leg, Length, Links};
pub use names::{ActivityId, Atlas, ChainId, FactId, ItemId, LocationId, Names, NpcId, ScheduleId, Table};
pub use schedule::{Block, Place, Places, Schedule};

use crate::time::Calendar;

/// A whole town with its ids interned. It never changes once compiled.
#[derive(Debug, Default)]
pub struct Content {
    pub calendar: Calendar,
    /// Game seconds for each real second.
    pub time_scale: f64,
    pub units_per_metre: f64,
    pub facts: Table<FactId, Fact>,
    pub locations: Table<LocationId, Location>,
    /// False where the content lists no locations, so that ids are taken as they come.
    pub declares_locations: bool,
    pub links: Links,
    pub item_names: Names<ItemId>,
    pub activities: Vocabulary,
    pub chains: Table<ChainId, Chain>,
    pub schedules: Table<ScheduleId, Schedule>,
    pub npcs: Table<NpcId, Npc>,
}

impl Content {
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
    pub hours: Hours,
}

#[derive(Debug)]
pub struct Npc {
    pub schedule: Option<ScheduleId>,
    pub places: Places,
    pub speed: f64,
}
