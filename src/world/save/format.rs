//! Save format 2: a stream of protobuf records, each after its length. These types are the format, and no rule uses them.
//!
//! Add fields and kinds of record freely, since a reader passes over those that it does not know. Never change or reuse
//! a tag, and let a new field's absence mean what saves meant without it.
//!
//! Content is named by id. A location, item, chain, schedule, fact, block or interrupt has one record, which comes before
//! its first use. A `Ref` counts the records of its kind from 1, and 0 is none. `numbers.rs` has the enumerations.

use prost::{Message, Oneof};

use crate::content::defs;

/// The format that is written.
pub const SAVE_FORMAT: u32 = 2;

pub type Ref = u32;

#[derive(Clone, Message)]
pub struct Entry {
    #[prost(oneof = "Record", tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14")]
    pub record: Option<Record>,
}

/// The header is first and the end is last. Items, then interrupts, come before any NPC that is about them.
#[derive(Clone, Oneof)]
#[expect(clippy::large_enum_variant, reason = "one record exists at a time, and most are NPCs")]
pub enum Record {
    #[prost(message, tag = "1")]
    Header(Header),
    #[prost(message, tag = "2")]
    Location(Named),
    #[prost(message, tag = "3")]
    Item(Item),
    #[prost(message, tag = "4")]
    Chain(Named),
    #[prost(message, tag = "5")]
    Schedule(Named),
    #[prost(message, tag = "6")]
    Fact(Named),
    #[prost(message, tag = "7")]
    Block(Block),
    #[prost(message, tag = "8")]
    WorldFact(Setting),
    #[prost(message, tag = "9")]
    Object(Object),
    #[prost(message, tag = "10")]
    PlayerClaim(PlayerClaim),
    #[prost(message, tag = "11")]
    Interrupt(Interrupt),
    #[prost(message, tag = "12")]
    Npc(Npc),
    /// With the number of NPCs.
    #[prost(uint64, tag = "13")]
    End(u64),
    #[prost(message, tag = "14")]
    Removals(Removals),
}

/// Added items that have been removed, the oldest first, each as the 64-bit FNV-1a hash of its id.
#[derive(Clone, Message)]
pub struct Removals {
    #[prost(fixed64, repeated, tag = "1")]
    pub hashes: Vec<u64>,
}

#[derive(Clone, Message)]
pub struct Header {
    /// Of the content that it was saved under.
    #[prost(bytes = "vec", tag = "1")]
    pub content_checksum: Vec<u8>,
    #[prost(sint64, tag = "2")]
    pub now: i64,
    #[prost(uint64, tag = "3")]
    pub seed: u64,
    #[prost(uint32, tag = "4")]
    pub policy: u32,
    #[prost(sint64, tag = "5")]
    pub order_grace_seconds: i64,
    /// The last ticket or interrupt number given out.
    #[prost(uint64, tag = "6")]
    pub last_serial: u64,
    /// How many items were ever added.
    #[prost(uint32, tag = "7")]
    pub items_added: u32,
    /// All of the content's, in the order of each NPC's gauges.
    #[prost(string, repeated, tag = "8")]
    pub needs: Vec<String>,
    /// Only in a snapshot.
    #[prost(message, optional, tag = "9")]
    pub link: Option<Link>,
}

/// The link to the game.
#[derive(Clone, Message)]
pub struct Link {
    #[prost(uint64, tag = "1")]
    pub first_sequence: u64,
    #[prost(uint64, tag = "2")]
    pub last_sequence: u64,
    #[prost(uint64, tag = "3")]
    pub events: u64,
    #[prost(uint64, tag = "4")]
    pub activities_begun: u64,
    #[prost(bool, tag = "5")]
    pub watches_everyone: bool,
    #[prost(string, repeated, tag = "6")]
    pub watched_npcs: Vec<String>,
    #[prost(string, repeated, tag = "7")]
    pub watched_locations: Vec<String>,
}

#[derive(Clone, Message)]
pub struct Named {
    #[prost(string, tag = "1")]
    pub id: String,
    /// Of a chain, or of a location's interior.
    #[prost(fixed32, tag = "2")]
    pub fingerprint: u32,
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
}

/// A block of a schedule, or a way of meeting a need.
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
}

/// A time that is absent is never.
#[derive(Clone, Message)]
pub struct Npc {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(uint32, tag = "2")]
    pub phase: u32,
    #[prost(uint32, tag = "3")]
    pub location: Ref,
    #[prost(message, optional, tag = "4")]
    pub position: Option<Point>,
    #[prost(message, optional, tag = "5")]
    pub journey: Option<Journey>,
    /// With item 0 on a seat that only the game knows.
    #[prost(message, optional, tag = "6")]
    pub seat: Option<Slot>,
    /// An item, or 0 for one of the game's.
    #[prost(uint32, optional, tag = "7")]
    pub beside: Option<Ref>,
    #[prost(message, optional, tag = "8")]
    pub duty: Option<Duty>,
    #[prost(sint64, optional, tag = "9")]
    pub review_at: Option<i64>,
    #[prost(message, required, tag = "10")]
    pub task: Task,
    #[prost(sint64, optional, tag = "11")]
    pub ends_at: Option<i64>,
    #[prost(message, optional, tag = "12")]
    pub step_claim: Option<Slot>,
    #[prost(message, repeated, tag = "13")]
    pub gauges: Vec<Gauge>,
    /// Where its walk has got to, or the entrance that its journey is at. Under changed content that could not be worked
    /// out.
    #[prost(message, optional, tag = "14")]
    pub walked_to: Option<Point>,
    /// How it would get off its seat, for the same reason. Absent if it would stay where it is, and has no body.
    #[prost(message, optional, tag = "15")]
    pub dismount: Option<Dismount>,
    #[prost(uint32, tag = "16")]
    pub setbacks: u32,
    #[prost(uint32, tag = "17")]
    pub failed_orders: u32,
    #[prost(bool, tag = "18")]
    pub is_being_placed: bool,
    /// It chooses again when the items at its location change.
    #[prost(bool, tag = "19")]
    pub is_tracking: bool,
    #[prost(message, repeated, tag = "20")]
    pub chain_claims: Vec<Slot>,
    #[prost(uint32, repeated, tag = "21")]
    pub carried: Vec<Ref>,
    #[prost(message, repeated, tag = "22")]
    pub facts: Vec<Setting>,
    #[prost(message, optional, tag = "23")]
    pub assignment: Option<Assignment>,
    #[prost(message, repeated, tag = "24")]
    pub memberships: Vec<Membership>,
    /// The interrupt that it follows.
    #[prost(uint32, tag = "25")]
    pub interrupt: Ref,
    #[prost(message, optional, tag = "26")]
    pub wait: Option<Wait>,
    #[prost(message, optional, tag = "27")]
    pub lacking: Option<Cursor>,
    #[prost(message, optional, tag = "28")]
    pub last_failure: Option<Failure>,
    #[prost(message, repeated, tag = "29")]
    pub branches: Vec<Branch>,
    #[prost(message, repeated, tag = "30")]
    pub patrols: Vec<PatrolProgress>,
    #[prost(message, optional, tag = "31")]
    pub last_seen: Option<Point>,
    #[prost(message, optional, tag = "32")]
    pub purchase: Option<Purchase>,
    /// Only in a snapshot.
    #[prost(message, optional, tag = "33")]
    pub body: Option<Body>,
    #[prost(message, optional, tag = "34")]
    pub early_reports: Option<EarlyReports>,
}

#[derive(Clone, PartialEq, Message)]
pub struct EarlyReports {
    #[prost(sint64, tag = "1")]
    pub time: i64,
    #[prost(uint32, tag = "2")]
    pub count: u32,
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
}

#[derive(Clone, Copy, Message)]
pub struct Duty {
    #[prost(uint32, tag = "1")]
    pub block: Ref,
    #[prost(sint64, tag = "2")]
    pub start: i64,
    #[prost(uint32, tag = "3")]
    pub location: Ref,
}

#[derive(Clone, Copy, Message)]
pub struct Cursor {
    #[prost(uint32, tag = "1")]
    pub step: u32,
    #[prost(uint32, tag = "2")]
    pub chain: Ref,
    #[prost(uint32, tag = "3")]
    pub action: u32,
}

#[derive(Clone, Copy, Message)]
pub struct Task {
    #[prost(message, required, tag = "1")]
    pub cursor: Cursor,
    #[prost(uint32, tag = "2")]
    pub stage: u32,
    #[prost(sint64, tag = "3")]
    pub since: i64,
    #[prost(sint64, tag = "4")]
    pub lap_since: i64,
    #[prost(message, optional, tag = "5")]
    pub goal: Option<Point>,
    /// As an NPC's `beside`.
    #[prost(uint32, optional, tag = "6")]
    pub target: Option<Ref>,
    #[prost(uint32, optional, tag = "7")]
    pub slot: Option<u32>,
    #[prost(bool, tag = "8")]
    pub sits: bool,
    /// An index among the location's routes.
    #[prost(uint32, optional, tag = "9")]
    pub route: Option<u32>,
    #[prost(bool, tag = "10")]
    pub is_reversed: bool,
    /// With the fields of its kind below.
    #[prost(uint32, tag = "11")]
    pub leg: u32,
    /// Of a numbered leg: the action's own number for the next, and whether there is always one.
    #[prost(uint32, tag = "12")]
    pub next_waypoint: u32,
    #[prost(bool, tag = "13")]
    pub loops: bool,
    #[prost(uint32, tag = "14")]
    pub wander_goal: u32,
    #[prost(bool, tag = "15")]
    pub is_in_vain: bool,
    /// Without it, the pace follows from `leg`.
    #[prost(uint32, optional, tag = "16")]
    pub pacing: Option<u32>,
}

#[derive(Clone, Copy, Message)]
pub struct Gauge {
    #[prost(sint64, tag = "1")]
    pub since: i64,
    #[prost(sint32, tag = "2")]
    pub level: i32,
    #[prost(sint32, tag = "3")]
    pub rate: i32,
    /// These two are absent until they have been set.
    #[prost(sint64, optional, tag = "4")]
    pub put_off_until: Option<i64>,
    #[prost(sint64, optional, tag = "5")]
    pub gives_up_at: Option<i64>,
}

/// A schedule that the game has assigned: for good, until a time, or both.
#[derive(Clone, Message)]
pub struct Assignment {
    #[prost(uint32, tag = "1")]
    pub lasting: Ref,
    #[prost(uint32, tag = "2")]
    pub temporary: Ref,
    #[prost(sint64, tag = "3")]
    pub until: i64,
    /// The temporary schedules under that one, the lowest first.
    #[prost(message, repeated, tag = "4")]
    pub covered: Vec<CoveredSchedule>,
}

#[derive(Clone, Copy, Message)]
pub struct CoveredSchedule {
    #[prost(uint32, tag = "1")]
    pub schedule: Ref,
    #[prost(sint64, tag = "2")]
    pub until: i64,
}

#[derive(Clone, Copy, Message)]
pub struct Membership {
    #[prost(uint32, tag = "1")]
    pub interrupt: Ref,
    #[prost(uint64, optional, tag = "2")]
    pub mark: Option<u64>,
}

#[derive(Clone, Copy, Message)]
pub struct Wait {
    #[prost(uint32, tag = "1")]
    pub location: Ref,
    #[prost(uint64, tag = "2")]
    pub ticket: u64,
    #[prost(sint64, tag = "3")]
    pub since: i64,
}

#[derive(Clone, Message)]
pub struct Failure {
    #[prost(uint32, tag = "1")]
    pub cause: u32,
    #[prost(string, tag = "2")]
    pub action: String,
    #[prost(string, tag = "3")]
    pub detail: String,
    #[prost(sint64, tag = "4")]
    pub time: i64,
}

/// A `distance_check` whose branch is running.
#[derive(Clone, Copy, Message)]
pub struct Branch {
    #[prost(message, required, tag = "1")]
    pub cursor: Cursor,
    #[prost(bool, tag = "2")]
    pub is_near: bool,
    #[prost(sint64, optional, tag = "3")]
    pub switched_at: Option<i64>,
    #[prost(uint64, tag = "4")]
    pub outer_claims: u64,
}

#[derive(Clone, Copy, Message)]
pub struct PatrolProgress {
    #[prost(message, required, tag = "1")]
    pub cursor: Cursor,
    #[prost(uint32, tag = "2")]
    pub next_waypoint: u32,
    /// It holds only for the block with this start, or only for an interrupt. With neither, it always does.
    #[prost(sint64, optional, tag = "3")]
    pub block_start: Option<i64>,
    #[prost(bool, tag = "4")]
    pub is_for_an_interrupt: bool,
}

/// Its items may be gone, so they go by id.
#[derive(Clone, Message)]
pub struct Purchase {
    #[prost(string, tag = "1")]
    pub table: String,
    #[prost(string, tag = "2")]
    pub item: String,
    #[prost(message, optional, tag = "3")]
    pub spot: Option<Point>,
    #[prost(string, optional, tag = "4")]
    pub trading_table: Option<String>,
    #[prost(uint64, tag = "5")]
    pub depth: u64,
}

#[derive(Clone, Message)]
pub struct Body {
    #[prost(message, optional, tag = "1")]
    pub order: Option<Order>,
    #[prost(bool, tag = "2")]
    pub needs_placing: bool,
    #[prost(bool, tag = "3")]
    pub is_activity_announced: bool,
    #[prost(message, optional, tag = "4")]
    pub owed_dismount: Option<Dismount>,
    /// Its company, as the game was last told.
    #[prost(string, repeated, tag = "5")]
    pub partner_ids: Vec<String>,
    #[prost(string, optional, tag = "6")]
    pub faces_id: Option<String>,
    #[prost(message, optional, tag = "7")]
    pub look_at: Option<Point>,
}

#[derive(Clone, Copy, Message)]
pub struct Order {
    #[prost(uint64, tag = "1")]
    pub sequence: u64,
    #[prost(sint64, tag = "2")]
    pub sent_at: i64,
    #[prost(uint32, tag = "3")]
    pub kind: u32,
    #[prost(sint64, optional, tag = "4")]
    pub deadline: Option<i64>,
}

/// Without a body, only `point` is set.
#[derive(Clone, Message)]
pub struct Dismount {
    /// Where it then stands.
    #[prost(message, optional, tag = "1")]
    pub point: Option<Point>,
    #[prost(string, optional, tag = "2")]
    pub item_id: Option<String>,
    #[prost(uint32, tag = "3")]
    pub slot: u32,
    #[prost(message, optional, tag = "4")]
    pub seat_position: Option<Point>,
    #[prost(string, optional, tag = "5")]
    pub animation_tag: Option<String>,
    #[prost(string, repeated, tag = "6")]
    pub carried_item_ids: Vec<String>,
}
