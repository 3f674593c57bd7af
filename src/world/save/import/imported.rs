//! A world that is being read, with what must still be done about the content's changes.

use std::collections::BTreeMap;

use super::departed::Departed;
use super::matches::Matches;
use super::reader::Upset;
use crate::content::defs::Point;
use crate::content::{Id, LocationId, NpcId};
use crate::world::game::link::Link;
use crate::world::tables::{Clients, Purchase, Tables, Ticket};

pub struct Imported {
    pub tables: Tables,
    pub link: Link,
    pub matches: Matches,
    pub is_under_the_same_content: bool,
    /// Whether it is a snapshot.
    pub has_a_link: bool,
    /// For each of the content's NPCs, whether the save has it.
    pub is_known: Vec<bool>,
    /// The NPCs that the content no longer has, with the clients that have subscribed to each.
    pub watched_and_gone: BTreeMap<Id, Clients>,
    /// From this one on, the locations are those that only the save's state names.
    pub first_location_met: LocationId,
    pub pending: Pending,
}

#[derive(Default)]
pub struct Pending {
    pub upsets: BTreeMap<NpcId, Upset>,
    pub tickets: BTreeMap<(LocationId, u64), (NpcId, Ticket)>,
    /// Each traveller, with the fingerprint of its roads.
    pub roads: Vec<(NpcId, Option<u32>)>,
    /// Each traveller whose journey is cut short, with the entrance that it is at if it is in no road.
    pub halts: Vec<(NpcId, Option<Point>)>,
    pub departed: Vec<Departed>,
    /// Those whose state makes no sense, with what they were buying.
    pub misfits: Vec<(NpcId, Option<Purchase>)>,
}
