//! Turns an input's names into rows, and holds its values to their limits.

use crate::content::defs::Point;
use crate::content::{Content, Id, Item, ItemId, LocationId, LocationInterner, NpcId};
use crate::problem::Problem;
use crate::time::Time;
use crate::world::api::error::require_time;
use crate::world::api::outcome::{Ignored, Outcome, Rejection};
use crate::world::api::view::Phase;
use crate::world::tables::{Map, Tables};

pub const LONGEST_TEXT: usize = 1024;
const MOST_ADDED_LOCATIONS: usize = 10_000;

/// Reads and checks the text of one `items` entry. The checks come after the world, so they are handed in.
pub type ReadItem = for<'c> fn(&str, &'c Content, &mut LocationInterner<'c>) -> Result<(Id, Item), Vec<Problem>>;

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
    Ok(tables.npcs.require(name)?)
}

pub fn npcs(tables: &Tables, names: &[Id]) -> Result<Vec<NpcId>, Outcome> {
    names.iter().map(|name| npc(tables, name)).collect()
}

pub fn living_npc(tables: &Tables, name: &str) -> Result<NpcId, Outcome> {
    let id = npc(tables, name)?;
    require(tables.npcs[id].phase() != Phase::Despawned, Ignored::Despawned).map(|()| id)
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
    require_at_most(MOST_ADDED_LOCATIONS, map.added().len() + 1, "locations that only the game names")?;
    Ok(map.add(name))
}

pub fn optional_location(map: &mut Map, name: Option<Id>) -> Result<Option<LocationId>, Outcome> {
    name.map(|name| location(map, &name)).transpose()
}
