//! The layout of save format 1, as postcard has it: fields by position, with no tags. It never changes.
//!
//! A save is a catalogue, then a `Common`, then an optional `Link`, then each `Npc` of the catalogue. Things go by their
//! index in the content that the save was made under, and the catalogue has the id of each one that is used.
//! Enumerations without fields are read as their numbers.

use serde::Deserialize;

pub type Index = u32;
pub type Time = i64;
/// Two or three numbers.
pub type Point = Vec<f64>;
/// An item and the index of its slot.
pub type Slot = (Index, u16);

#[derive(Deserialize)]
pub struct Entry<'a> {
    pub index: Index,
    pub id: &'a str,
    pub fingerprint: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Source {
    Schedule(Index),
    Need(Index),
}

#[derive(Deserialize)]
pub struct Common<'a> {
    pub seed: u64,
    pub policy: u32,
    pub order_grace_seconds: Time,
    pub now: Time,
    /// For each NPC, one for each need.
    pub gauges: Vec<Gauge>,
    #[serde(borrow)]
    pub facts: Facts<'a>,
    pub objects: Vec<(&'a str, Index, Option<Point>)>,
    pub players: Vec<(Slot, &'a str)>,
    pub moved: Vec<(Index, Whereabouts)>,
    pub added: Vec<(Index, AddedItem<'a>)>,
    pub next_item: Index,
    pub _outputs: Vec<(Index, &'a str, u32)>,
    /// Each a location and an NPC.
    pub trackers: Vec<(Index, Index)>,
    pub _stranded: Vec<Index>,
    pub interrupts: Vec<(&'a str, Interrupt<'a>)>,
    pub _met_locations: Vec<&'a str>,
    pub last_serial: u64,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Gauge {
    pub since: Time,
    pub level: i32,
    pub rate: i32,
    pub put_off_until: Time,
    pub gives_up_at: Time,
}

/// Each value is JSON.
pub type Facts<'a> = Vec<(Index, Layered<&'a str>)>;

#[derive(Deserialize)]
pub struct Layered<T> {
    pub lasting: Option<T>,
    pub temporary: Option<(T, Time)>,
}

#[derive(Deserialize)]
pub enum Whereabouts {
    At(Index, Option<Point>),
    Carried(#[expect(dead_code, reason = "the NPC lists what it carries")] Index),
    Removed,
}

#[derive(Deserialize)]
pub struct AddedItem<'a> {
    pub json: &'a str,
    pub location: Index,
    pub owner: Option<Owner>,
    pub tags: Vec<&'a str>,
    pub is_output: bool,
}

#[derive(Deserialize)]
pub enum Owner {
    Npc(Index),
    Home(Index),
    Work(Index),
}

#[derive(Deserialize)]
pub struct Interrupt<'a> {
    pub priority: i32,
    pub serial: u64,
    pub chain: Option<Index>,
    #[serde(borrow)]
    pub target: Option<InterruptTarget<'a>>,
    pub deadline: Time,
    /// Each NPC with its mark.
    pub members: Vec<(Index, Option<u64>)>,
}

#[derive(Deserialize)]
pub enum InterruptTarget<'a> {
    Marks(Index, &'a str),
    Item(Index),
}

#[derive(Deserialize)]
pub struct Link {
    pub bodies: Vec<(Index, Body)>,
    pub last_sequence: u64,
    pub watches_everyone: bool,
    pub watched_npcs: Vec<String>,
    pub watched_locations: Vec<String>,
    pub first_sequence: u64,
    pub events: u64,
    pub activities_reached: u64,
}

#[derive(Deserialize)]
pub struct Body {
    pub order: Option<Order>,
    pub needs_placing: bool,
    pub is_activity_announced: bool,
    pub owed_dismount: Option<Dismount>,
    pub partner_ids: Vec<String>,
    pub faces_id: Option<String>,
    pub look_at: Option<Point>,
}

#[derive(Deserialize)]
pub struct Order {
    pub sequence: u64,
    pub sent_at: Time,
    pub kind: u32,
    pub deadline: Time,
}

#[derive(Deserialize)]
pub struct Dismount {
    pub item_id: Option<String>,
    pub slot: u32,
    pub point: Option<Point>,
    pub seat_position: Option<Point>,
    pub animation_tag: Option<String>,
    pub carried_item_ids: Vec<String>,
}

#[derive(Deserialize)]
pub struct Npc<'a> {
    pub phase: u32,
    pub location: Option<Index>,
    pub position: Option<Point>,
    pub journey: Option<Journey>,
    pub posture: Posture,
    pub beside: Option<Target>,
    pub duty: Option<Duty>,
    pub review_at: Time,
    pub task: Task,
    pub ends_at: Time,
    pub step_claim: Option<Slot>,
    pub setbacks: u8,
    pub failed_orders: u8,
    pub is_being_placed: bool,
    #[serde(borrow)]
    pub rare: Option<Rare<'a>>,
}

#[derive(Deserialize)]
pub struct Journey {
    pub stops: Vec<(Index, Time)>,
    pub halted_at: Time,
}

#[derive(Deserialize)]
pub enum Posture {
    Standing,
    Seated(Option<Slot>),
}

#[derive(Clone, Copy, Deserialize)]
pub enum Target {
    Item(Index),
    GamesOwn,
}

#[derive(Deserialize)]
pub struct Duty {
    pub source: Source,
    pub block: u32,
    pub start: Time,
    pub location: Index,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Cursor {
    pub step: u32,
    pub chain: Option<Index>,
    pub action: u32,
}

#[derive(Deserialize)]
pub struct Task {
    pub cursor: Cursor,
    pub stage: u32,
    pub goal: Option<Point>,
    pub target: Option<Target>,
    pub slot: Option<u16>,
    /// A route, and whether against its order.
    pub via: Option<(u16, bool)>,
    pub sits: bool,
    pub leg: Leg,
    pub since: Time,
    pub lap_since: Time,
}

#[derive(Deserialize)]
pub enum Leg {
    Only,
    Chase,
    Waypoint { next: u16, loops: bool },
    Wander { to: u32, is_in_vain: bool },
    Roam,
}

#[derive(Deserialize)]
pub struct Rare<'a> {
    pub chain_claims: Vec<Slot>,
    pub carried: Vec<Index>,
    #[serde(borrow)]
    pub facts: Facts<'a>,
    pub assignment: Layered<Index>,
    pub interrupts: Vec<&'a str>,
    pub interrupt: Option<&'a str>,
    /// A location, a ticket, and since when.
    pub wait: Option<(Index, u64, Time)>,
    pub lacking: Option<Cursor>,
    pub last_failure: Option<Failure>,
    pub checks: Vec<Check>,
    pub bookmarks: Vec<(Cursor, u16, Occasion)>,
    pub last_seen: Option<Point>,
    pub purchase: Option<Purchase>,
}

#[derive(Deserialize)]
pub struct Failure {
    pub cause: u32,
    pub action: String,
    pub detail: String,
    pub time: Time,
}

#[derive(Deserialize)]
pub struct Check {
    pub cursor: Cursor,
    pub is_near: bool,
    pub switched_at: Option<Time>,
    pub outer_claims: u64,
}

#[derive(Deserialize)]
pub enum Occasion {
    Any,
    Block(Time),
    Interrupt,
}

#[derive(Deserialize)]
pub struct Purchase {
    pub table: String,
    pub item: String,
    pub spot: Option<Point>,
    pub trading_table: Option<String>,
    pub depth: u64,
}
