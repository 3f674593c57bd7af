//! Items, compiled: what a search looks at is here, and the rest stays in the definition.

use std::sync::Arc;

use super::defs::{ItemDef, Point, PointOfInterestDef, SeatDef, SeatsDef, entries};
use super::{Id, LocationId, NpcId};

/// The tags by which shoppers know their tables, where an action names none.
pub const DISPLAY_TABLE: &str = "Table.Display";
pub const TRADING_TABLE: &str = "Table.Trade";

#[derive(Clone, Debug)]
pub struct Item {
    pub location: LocationId,
    pub position: Option<Point>,
    pub owner: Option<Owner>,
    /// Shared by all the items that have the same ones.
    pub tags: Arc<[Id]>,
    /// How many can use it at once: its seats, if it has any.
    pub slots: u16,
    pub has_seats: bool,
    /// Whether it lists its seats or points of interest.
    has_detail: bool,
    pub def: Arc<ItemDef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Npc(NpcId),
    Home(LocationId),
    Work(LocationId),
}

/// Tags match by whole leading segments.
pub fn matches_tag(tag: &str, wanted: &str) -> bool {
    matches!(tag.as_bytes().get(wanted.len()), None | Some(b'.')) && tag.starts_with(wanted)
}

impl Item {
    pub fn new(def: Arc<ItemDef>, location: LocationId, owner: Option<Owner>, tags: Arc<[Id]>) -> Self {
        let slots = match &def.seats {
            Some(SeatsDef::Count(count)) => *count,
            Some(SeatsDef::Listed(seats)) => seats.len().try_into().unwrap_or(u16::MAX),
            None => def.slots.unwrap_or(1),
        };
        let has_detail = matches!(def.seats, Some(SeatsDef::Listed(_))) || def.points_of_interest.is_some();
        Self { location, position: def.position, owner, tags, slots, has_seats: def.seats.is_some(), has_detail, def }
    }

    pub fn has_tag(&self, wanted: &str) -> bool {
        self.tags.iter().any(|tag| matches_tag(tag, wanted))
    }

    /// None where the seats are only counted.
    pub fn seat(&self, index: u16) -> Option<&SeatDef> {
        match self.has_detail.then(|| self.def.seats.as_ref())?? {
            SeatsDef::Listed(seats) => seats.get(usize::from(index)),
            SeatsDef::Count(_) => None,
        }
    }

    pub fn point_of_interest(&self, action: &Id) -> Option<&PointOfInterestDef> {
        let points = self.has_detail.then(|| &self.def.points_of_interest)?;
        entries(points).map(|(_, point)| point).find(|point| point.action == *action)
    }
}
