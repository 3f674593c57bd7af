//! The records of what is no NPC, and the values that records share.

use prost::Message;

use crate::content::defs;

pub type Ref = u32;

#[derive(Clone, Message)]
pub struct Named {
    #[prost(string, tag = "1")]
    pub id: String,
    /// Of a chain, or of a location's interior.
    #[prost(fixed32, tag = "2")]
    pub fingerprint: u32,
    /// A location that was gone already, and that some item still names as its owner.
    #[prost(bool, tag = "3")]
    pub is_gone: bool,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Point {
    #[prost(double, tag = "1")]
    pub x: f64,
    #[prost(double, tag = "2")]
    pub y: f64,
    #[prost(double, tag = "3")]
    pub z: f64,
}

impl From<defs::Point> for Point {
    fn from(defs::Point { x, y, z }: defs::Point) -> Self {
        Self { x, y, z }
    }
}

impl From<Point> for defs::Point {
    fn from(Point { x, y, z }: Point) -> Self {
        Self { x, y, z }
    }
}

/// How much of a walk lies behind, for a save that does not say: it is taken to have a steady pace.
pub fn steady_share(since: i64, ends_at: i64, now: i64) -> f64 {
    (now.saturating_sub(since) as f64 / ends_at.saturating_sub(since).max(1) as f64).clamp(0.0, 1.0)
}

#[derive(Clone, Message)]
pub struct Item {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(fixed32, tag = "2")]
    pub terms_fingerprint: u32,
    #[prost(fixed32, tag = "3")]
    pub shape_fingerprint: u32,
    #[prost(uint32, tag = "4")]
    pub slots: u32,
    /// The location that it has been put in. One that is carried is in its NPC's list.
    #[prost(uint32, tag = "5")]
    pub moved_to: Ref,
    #[prost(message, optional, tag = "6")]
    pub position: Option<Point>,
    #[prost(bool, tag = "7")]
    pub is_removed: bool,
    #[prost(message, optional, tag = "8")]
    pub added: Option<AddedItem>,
    /// An `Edit` defines it.
    #[prost(bool, tag = "9")]
    pub is_edited: bool,
}

/// An item that the game or an action's `output` added.
#[derive(Clone, Message)]
pub struct AddedItem {
    /// How many were added before it.
    #[prost(uint32, tag = "1")]
    pub number: u32,
    /// As an entry of the content's `items`. Its id, location and owner are those of the other fields.
    #[prost(string, tag = "2")]
    pub json: String,
    #[prost(uint32, tag = "3")]
    pub location: Ref,
    #[prost(string, tag = "4")]
    pub owner_npc: String,
    #[prost(uint32, tag = "5")]
    pub owner_home: Ref,
    #[prost(uint32, tag = "6")]
    pub owner_work: Ref,
    #[prost(bool, tag = "7")]
    pub is_output: bool,
    /// The content had an item with its id, which the game removed.
    #[prost(bool, tag = "8")]
    pub replaces_an_authored_item: bool,
    /// Beside `owner_npc`, if it has several.
    #[prost(string, repeated, tag = "9")]
    pub co_owners: Vec<String>,
}

/// A block of a schedule, or a way of meeting a need. With neither of those, the block that runs the chain `id` as a `finally`.
#[derive(Clone, Message)]
pub struct Block {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(fixed32, tag = "2")]
    pub fingerprint: u32,
    #[prost(uint32, tag = "3")]
    pub schedule: Ref,
    /// Among the header's.
    #[prost(uint32, tag = "4")]
    pub need: Ref,
    /// Its index in its list, which tells two equal ways apart.
    #[prost(uint32, tag = "5")]
    pub index: u32,
    #[prost(uint32, tag = "6")]
    pub chain: Ref,
}

/// A fact that the game has set: for good, until a time, or both. Values are JSON.
#[derive(Clone, Message)]
pub struct Setting {
    #[prost(uint32, tag = "1")]
    pub fact: Ref,
    #[prost(string, optional, tag = "2")]
    pub lasting: Option<String>,
    #[prost(string, optional, tag = "3")]
    pub temporary: Option<String>,
    #[prost(sint64, tag = "4")]
    pub until: i64,
    /// The temporary values under that one, the lowest first.
    #[prost(message, repeated, tag = "5")]
    pub covered: Vec<CoveredValue>,
}

#[derive(Clone, Message)]
pub struct CoveredValue {
    #[prost(string, tag = "1")]
    pub value: String,
    #[prost(sint64, tag = "2")]
    pub until: i64,
}

#[derive(Clone, Message)]
pub struct Object {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(uint32, tag = "2")]
    pub location: Ref,
    #[prost(message, optional, tag = "3")]
    pub position: Option<Point>,
    /// Outdoors, it is halted on a road.
    #[prost(message, optional, tag = "4")]
    pub road: Option<Journey>,
}

#[derive(Clone, Copy, Message)]
pub struct Slot {
    #[prost(uint32, tag = "1")]
    pub item: Ref,
    #[prost(uint32, tag = "2")]
    pub index: u32,
}

#[derive(Clone, Message)]
pub struct PlayerClaim {
    #[prost(string, tag = "1")]
    pub player: String,
    #[prost(message, required, tag = "2")]
    pub slot: Slot,
}

#[derive(Clone, Message)]
pub struct Interrupt {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(sint32, tag = "2")]
    pub priority: i32,
    #[prost(uint64, tag = "3")]
    pub serial: u64,
    #[prost(sint64, tag = "4")]
    pub deadline: i64,
    #[prost(uint32, tag = "5")]
    pub chain: Ref,
    #[prost(uint32, tag = "6")]
    pub item: Ref,
    /// Of its marks.
    #[prost(uint32, tag = "7")]
    pub location: Ref,
    #[prost(string, tag = "8")]
    pub mark_group: String,
    #[prost(uint32, tag = "9")]
    pub gait: u32,
    /// Whoever comes to one of these joins it.
    #[prost(uint32, repeated, tag = "10")]
    pub locations: Vec<Ref>,
    /// But for these NPCs, who have left it.
    #[prost(string, repeated, tag = "11")]
    pub excused: Vec<String>,
}

#[derive(Clone, Message)]
pub struct Journey {
    #[prost(uint32, repeated, tag = "1")]
    pub stops: Vec<Ref>,
    /// When each stop is reached.
    #[prost(sint64, repeated, tag = "2")]
    pub times: Vec<i64>,
    #[prost(sint64, optional, tag = "3")]
    pub halted_at: Option<i64>,
    /// Of the links that lie ahead.
    #[prost(fixed32, optional, tag = "4")]
    pub fingerprint: Option<u32>,
    /// The point of the map that it stands at, or set out from.
    #[prost(message, optional, tag = "5")]
    pub off_road: Option<Point>,
}
