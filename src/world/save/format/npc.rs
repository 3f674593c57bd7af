//! The record of one NPC.

use prost::Message;

use super::link::{Body, Dismount};
use super::things::{Journey, Point, Ref, Setting, Slot};
use super::under_way::{KeptStay, UnderWay};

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
    #[prost(message, optional, tag = "35")]
    pub hold: Option<Hold>,
    /// Only in the second in which an edit added it.
    #[prost(bool, tag = "36")]
    pub is_a_newcomer: bool,
    /// The location that an action is taking it to, if its journey ends sooner.
    #[prost(string, optional, tag = "37")]
    pub bound_for: Option<String>,
    #[prost(message, optional, tag = "38")]
    pub choice: Option<Choice>,
    #[prost(message, optional, tag = "39")]
    pub gathering: Option<Gathering>,
    /// An index among its `moves`.
    #[prost(uint32, optional, tag = "40")]
    pub move_in_force: Option<u32>,
    /// Absent if it has nothing but `patrols`.
    #[prost(message, optional, boxed, tag = "41")]
    pub under_way: Option<Box<UnderWay>>,
    /// Where its route or stay would go on, if a load had to stop it.
    #[prost(message, optional, tag = "42")]
    pub route_if_stopped: Option<PatrolProgress>,
    #[prost(message, optional, boxed, tag = "43")]
    pub stay_if_stopped: Option<Box<KeptStay>>,
}

/// What came of testing a chain's requirement.
#[derive(Clone, Copy, Message)]
pub struct Choice {
    #[prost(uint32, tag = "1")]
    pub duty: Ref,
    #[prost(sint64, tag = "2")]
    pub made_at: i64,
    #[prost(bool, tag = "3")]
    pub is_current: bool,
    #[prost(uint32, tag = "4")]
    pub failed: Ref,
}

/// It waits to set out with these NPCs.
#[derive(Clone, Message)]
pub struct Gathering {
    #[prost(sint64, tag = "1")]
    pub until: i64,
    #[prost(string, repeated, tag = "2")]
    pub partners: Vec<String>,
}

/// Loading a save ends it, and loading a snapshot does not.
#[derive(Clone, Message)]
pub struct Hold {
    #[prost(sint64, tag = "1")]
    pub since: i64,
    #[prost(sint64, tag = "2")]
    pub deadline: i64,
    #[prost(string, optional, tag = "3")]
    pub faces: Option<String>,
    #[prost(sint64, optional, tag = "4")]
    pub stage_ends_at: Option<i64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct EarlyReports {
    #[prost(sint64, tag = "1")]
    pub time: i64,
    #[prost(uint32, tag = "2")]
    pub count: u32,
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
    /// Of its route, before this walk began.
    #[prost(uint32, tag = "17")]
    pub points_done: u32,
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
