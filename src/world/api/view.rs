//! What can be read of a world.

use strum::IntoStaticStr;

use super::failure::Failure;
use crate::activity::ActiveBlock;
use crate::content::defs::{Action, Meta, Point};
use crate::content::{ActivityId, Block, ChainId, Id, LocationId, NpcId, Schedule};
use crate::motion::Gait;
use crate::time::Time;

/// An NPC's state, as a game sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    /// No block is active.
    Idle,
    NoRoute,
    Travelling,
    /// At the block's location, but early, or it is closed.
    Waiting,
    /// Every matching slot is taken.
    Queued,
    Active,
    /// An action or order failed, and it will try again.
    Retrying,
    /// Its orders kept failing. It idles until the next block.
    GaveUp,
    Suspended,
    Despawned,
    /// The game has stopped it for a talk.
    Held,
    /// Between two of the others, within one second.
    Undecided,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Doing {
    pub phase: Phase,
    pub block: Option<ActiveBlock>,
    pub interrupt_id: Option<Id>,
    /// If set, `block` is the way in which that need is being met.
    pub need_id: Option<Id>,
    /// Those whom it waits to meet.
    pub awaited_ids: Vec<Id>,
    pub location_id: Option<Id>,
    /// The item of the step's claim.
    pub item_id: Option<Id>,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NpcView {
    pub id: Id,
    pub name: Option<String>,
    pub meta: Meta,
    pub schedule_id: Option<Id>,
    pub is_embodied: bool,
    /// Who has its body.
    pub client_id: Option<Id>,
    /// Without the `@`.
    pub places: Vec<(Id, Id)>,
    pub doing: Doing,
    pub placement: Placement,
    pub trip: Option<Trip>,
    pub step_id: Option<String>,
    pub chain_id: Option<Id>,
    pub action: Option<Action>,
    pub target_item_id: Option<Id>,
    pub claims: Vec<SlotName>,
    pub facts: Vec<(Id, String)>,
    pub open_order: Option<u64>,
    pub last_failure: Option<Failure>,
    /// Each from 0 to 100.
    pub needs: Vec<(Id, f64)>,
    pub company: Company,
    pub gait: Option<Gait>,
    pub variables: Vec<(&'static str, Id)>,
    /// In a patrol, the waypoint ahead, from 1.
    pub waypoint: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub slot: SlotName,
    pub location_id: Option<Id>,
    pub holder_id: Id,
    pub is_player: bool,
}

/// Whom an NPC is with. Empty if it is alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Company {
    pub partner_ids: Vec<Id>,
    pub faces_id: Option<Id>,
    /// Where that one is.
    pub look_at: Option<Point>,
}

/// Where and how an NPC is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    /// On a road, the last location that it passed.
    pub location_id: Option<Id>,
    /// Inside the location. None on a road, or where the content has no positions.
    pub position: Option<Point>,
    pub road: Option<Road>,
    pub is_seated: bool,
    /// None on a seat that only the game knows.
    pub seat: Option<SlotName>,
    /// The last is the one in hand.
    pub carried_item_ids: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Road {
    pub to_location_id: Id,
    /// From 0 to 1.
    pub progress: f64,
    pub map_position: Option<Point>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotName {
    pub item_id: Id,
    /// From 1.
    pub number: u32,
}

/// The rest of a journey: each location from the last one passed, with the time it is due.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trip(pub Vec<(Id, Time)>);

/// A cheap look at an NPC, for drawing many at once.
pub struct Glance {
    pub phase: Phase,
    /// On a road, the last location that it passed. None for the despawned.
    pub location: Option<LocationId>,
    /// The location ahead, and the share of the way there.
    pub road: Option<(LocationId, f64)>,
    pub activity: Option<ActivityId>,
    pub is_interrupted: bool,
}

/// An item where it lies now.
pub struct Furnishing {
    pub id: Id,
    pub position: Option<Point>,
    pub tags: Vec<Id>,
    pub has_seats: bool,
    pub slots: Vec<Option<Occupant>>,
}

pub enum Occupant {
    Npc(NpcId),
    Player(Id),
}

/// An NPC who has waited long for a slot that others hold.
pub struct LongWait<'a> {
    pub npc: NpcId,
    pub schedule: &'a Schedule,
    pub block: &'a Block,
    pub location: LocationId,
    pub since: Time,
    /// The chain that wants the slot, unless a step does.
    pub chain: Option<ChainId>,
}

/// Where an NPC is and which way it goes, for drawing many at once.
pub struct Position {
    pub glance: Glance,
    /// Inside its location, or on a road, on the map.
    pub point: Option<Point>,
    /// In degrees from the x axis toward the y axis. None unless it is going somewhere.
    pub heading: Option<f64>,
}

/// Whom to list.
#[derive(Clone, Copy)]
pub enum Area {
    /// With those on a road that they entered there.
    Location(LocationId),
    Around(Point, f64),
}

/// A time in which an NPC's state and its cause stay the same.
#[derive(Clone, Debug, PartialEq)]
pub struct LivedStint {
    pub start_time: Time,
    pub end_time: Time,
    /// As it begins.
    pub doing: Doing,
}
