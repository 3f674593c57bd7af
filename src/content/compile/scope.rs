//! Where the compiler looks up the things that a world can have its own of.

use std::fmt::Display;

use crate::content::defs::Point;
use crate::content::{Content, LocationId, LocationInterner, NpcId, Schedule, ScheduleId};
use crate::problem::Problem;

pub type Found<K> = Result<K, Box<Problem>>;

/// The defaults look in the content.
pub trait Scope {
    fn location(&mut self, name: &str, at: &dyn Display) -> Found<LocationId>;

    /// Whether a location of that name would be refused.
    fn lacks_location(&self, content: &Content, name: &str) -> bool {
        content.declares_locations && content.locations.names.find(name).is_none()
    }

    fn position(&self, content: &Content, location: LocationId) -> Option<Point> {
        content.locations.get(location)?.position()
    }

    fn npc(&mut self, content: &Content, name: &str, at: &dyn Display) -> Found<NpcId> {
        content.npcs.names.require(name, at)
    }

    /// Whether the name is no NPC's, but that of a crowd's entry.
    fn is_a_crowd(&self, content: &Content, name: &str) -> bool {
        content.npcs.names.find(name).is_none() && content.npcs.names.find(&format!("{name}-1")).is_some()
    }

    fn schedule_id(&mut self, content: &Content, name: &str, at: &dyn Display) -> Found<ScheduleId> {
        content.schedules.names.require(name, at)
    }

    fn schedule<'s>(&'s self, content: &'s Content, id: ScheduleId) -> &'s Schedule {
        &content.schedules[id]
    }
}

impl Scope for LocationInterner<'_> {
    fn location(&mut self, name: &str, at: &dyn Display) -> Found<LocationId> {
        self.require(name, at)
    }
}
