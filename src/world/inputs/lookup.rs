//! Turns an input's names into rows, and holds its values to their limits.

use crate::content::compile::edit::{Editor, Request, Room};
use crate::content::defs::Point;
use crate::content::{Id, Item, ItemId, LocationId, NpcId};
use crate::problem::Problem;
use crate::time::{HOUR, Time};
use crate::world::api::error::require_time;
use crate::world::api::outcome::{Ignored, Outcome, Rejection};
use crate::world::api::view::NpcState;
use crate::world::game::link::Link;
use crate::world::tables::{Map, Tables};

pub const LONGEST_TEXT: usize = 1024;
/// A game that forgets to end an interrupt or a hold must not freeze its NPCs for ever.
pub const DEFAULT_LENGTH: Time = HOUR;
const MOST_ADDED_LOCATIONS: usize = 10_000;

/// Reads and checks the text of one `items` entry.
pub type ReadItem = fn(&str, &mut Editor) -> Result<(Id, Item), Vec<Problem>>;

/// Reads and checks the text of an edit, and compiles it. Gives its errors.
pub type ReadEdit = fn(&str, &mut Editor, &Request) -> Vec<Problem>;

/// The checks come after the world, so they are handed in.
#[derive(Clone, Copy)]
pub struct Checks {
    pub read_item: ReadItem,
    pub read_edit: ReadEdit,
}

/// What the inputs of one call share.
pub struct Call {
    pub client: Id,
    pub checks: Checks,
    /// What its edits may still add.
    pub room: Room,
    /// By its edits, rejected ones too, and its changes of the time scale.
    pub rows_touched: usize,
}

impl Call {
    /// The inputs of one second are not broken off for the work budget, so those that may be large have a budget of their own.
    pub fn require_time_for_more(&self) -> Applied {
        const MOST_ROWS_TOUCHED: usize = 1_000_000;
        require_at_most(MOST_ROWS_TOUCHED, self.rows_touched, "entries touched by the earlier inputs of one call")
    }
}

pub type Applied = Result<(), Outcome>;

pub fn require(is_so: bool, otherwise: impl Into<Outcome>) -> Applied {
    if is_so { Ok(()) } else { Err(otherwise.into()) }
}

pub fn require_at_most(most: usize, count: usize, things: &'static str) -> Applied {
    require(count <= most, Rejection::PastTheLimit { most, things })
}

pub fn require_sound(position: Option<Point>) -> Applied {
    require(position.is_none_or(Point::is_sound), Rejection::PositionOutOfRange)
}

pub fn require_future(now: Time, time: Option<Time>) -> Applied {
    let Some(time) = time else { return Ok(()) };
    require_time(time).map_err(Rejection::OutOfRange)?;
    require(time > now, Ignored::OverAlready)
}

pub fn npc(tables: &Tables, name: &str) -> Result<NpcId, Outcome> {
    let id = npc_even_if_removed(tables, name)?;
    require(!tables.npcs.is_removed(id), Ignored::NpcRemoved).map(|()| id)
}

fn npc_even_if_removed(tables: &Tables, name: &str) -> Result<NpcId, Outcome> {
    Ok(tables.npcs.find(name).map_or_else(|| tables.npcs.require(name), Ok)?)
}

/// One that was removed counts as despawned.
pub fn npcs(tables: &Tables, names: &[Id]) -> Result<Vec<NpcId>, Outcome> {
    names.iter().map(|name| npc_even_if_removed(tables, name)).collect()
}

pub fn living_npc(tables: &Tables, name: &str) -> Result<NpcId, Outcome> {
    let id = npc(tables, name)?;
    require(tables.npcs[id].phase() != NpcState::Despawned, Ignored::Despawned).map(|()| id)
}

pub fn item(tables: &Tables, name: &str) -> Result<ItemId, Outcome> {
    match tables.items.find(name) {
        Some(item) => Ok(item),
        None if tables.items.was_removed(name) => Err(Ignored::ItemRemoved.into()),
        None => Ok(tables.items.rows().require(name, "/item_id")?),
    }
}

/// Adds the location, if it is new to content that takes locations as they come.
pub fn location(map: &mut Map, name: &str) -> Result<LocationId, Outcome> {
    if let Some(known) = map.require(name)? {
        return Ok(known);
    }
    require_at_most(LONGEST_TEXT, name.len(), "bytes of `location_id`")?;
    require_at_most(
        MOST_ADDED_LOCATIONS,
        (map.added().len() + 1).saturating_sub(map.locations().edit_count()),
        "locations that only the game names",
    )?;
    Ok(map.add(name))
}

pub fn optional_location(map: &mut Map, name: Option<Id>) -> Result<Option<LocationId>, Outcome> {
    name.map(|name| location(map, &name)).transpose()
}

pub fn require_no_other_owner(link: &Link, client: &Id, npc: NpcId) -> Applied {
    require(link.bodies.get(npc).is_none_or(|body| body.client == *client), Ignored::AnothersBody)
}
