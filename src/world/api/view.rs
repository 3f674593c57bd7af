//! What can be read of a world.

use strum::IntoStaticStr;

use super::failure::Failure;
use crate::activity::{ActiveBlock, DutyEvidence};
use crate::content::defs::{Action, Meta, Point};
use crate::content::{ActivityId, Block, ChainId, Id, LocationId, NpcId, Schedule};
use crate::motion::Gait;
use crate::time::Time;

/// An NPC's state, as a game sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum NpcState {
    /// No block is active.
    Idle,
    /// It waits for a link to open.
    NoRoute,
    /// It is on its way to the block's location.
    Travelling,
    /// At the block's location, but early, or it is closed.
    Waiting,
    /// Every matching slot is taken.
    Queued,
    /// It is running the steps of its block, or an interrupt.
    Active,
    /// An action or order failed, and it will try again.
    Retrying,
    /// Its orders kept failing. It idles until the next block.
    GaveUp,
    /// The game has it, until it is resumed.
    Suspended,
    /// It is gone, until it is spawned.
    Despawned,
    /// The game has stopped it for a talk.
    Held,
    /// Between two of the others, within one second. A game never sees it.
    #[doc(hidden)]
    Undecided,
    /// It is out of the world until its next block, by the activity `away`.
    Away,
}

/// An NPC's state and its cause.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Doing {
    /// What it is up to.
    pub state: NpcState,
    /// None in a gap or an interrupt, or while it is suspended or despawned.
    pub block: Option<ActiveBlock>,
    /// The interrupt that it is following.
    pub interrupt_id: Option<Id>,
    /// If set, `block` is the way in which that need is being met.
    pub need_id: Option<Id>,
    /// The chain that it has chosen, if that of its block or interrupt has a requirement.
    pub duty_id: Option<Id>,
    /// Those whom it waits to meet, or to set out with.
    pub awaited_ids: Vec<Id>,
    /// On a road, the last location that it passed.
    pub location_id: Option<Id>,
    /// The item of the step's claim.
    pub item_id: Option<Id>,
    /// The reason, as a sentence.
    pub why: String,
}

/// One NPC at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NpcView {
    /// Its id in the content.
    pub id: Id,
    /// Its name for people to read.
    pub name: Option<String>,
    /// The designer's own strings.
    pub meta: Meta,
    /// The schedule that it follows now.
    pub schedule_id: Option<Id>,
    /// Whether the game carries out its orders.
    pub is_embodied: bool,
    /// Who has its body.
    pub(crate) client_id: Option<Id>,
    /// Its `home`, `work` and other places, each with its location.
    pub places: Vec<(Id, Id)>,
    /// Its state, block and reason.
    pub doing: Doing,
    /// Where and how it is.
    pub placement: Placement,
    /// The rest of its journey.
    pub trip: Option<Trip>,
    /// The step that it is at.
    pub step_id: Option<String>,
    /// The chain that it is running.
    pub chain_id: Option<Id>,
    /// The chain of its block or interrupt and the `otherwise` chains of that, if any of them has a requirement.
    pub duties: Vec<DutyEvidence>,
    /// The action that it is at.
    pub action: Option<Action>,
    /// The item that the action has chosen.
    pub target_item_id: Option<Id>,
    /// Every slot that it holds.
    pub claims: Vec<SlotName>,
    /// Its own facts.
    pub facts: Vec<(Id, String)>,
    /// The sequence of the order that it waits to hear of.
    pub open_order: Option<u64>,
    /// The last action or order that failed, however long ago.
    pub last_failure: Option<Failure>,
    /// The level of each of its needs, from 0 to 100.
    pub needs: Vec<(Id, f64)>,
    /// Whom it is with.
    pub company: Company,
    /// None unless it is walking inside a location.
    pub gait: Option<Gait>,
    /// The items that its chain's variables name: `Table` and `Item`.
    pub variables: Vec<(&'static str, Id)>,
    /// In a patrol, the waypoint ahead, from 1.
    pub waypoint: Option<u32>,
}

/// Where a location is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocationView {
    /// Its id in the content.
    pub id: Id,
    /// None if the content gives it no `position`.
    pub map_position: Option<Point>,
    /// Inside the location, where an NPC arrives.
    pub entrance: Option<Point>,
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
#[non_exhaustive]
pub struct Company {
    /// Those whom it meets, or who socialise at the same item.
    pub partner_ids: Vec<Id>,
    /// The one of them to face.
    pub faces_id: Option<Id>,
    /// Where that one is.
    pub look_at: Option<Point>,
}

/// Where and how an NPC is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// On a road, the last location that it passed.
    pub location_id: Option<Id>,
    /// Inside the location. None on a road, or where the content has no positions.
    pub position: Option<Point>,
    /// Set while it is between two locations.
    pub road: Option<Road>,
    /// Whether it sits or lies on something.
    pub is_seated: bool,
    /// None on a seat that only the game knows.
    pub seat: Option<SlotName>,
    /// The last is the one in hand.
    pub carried_item_ids: Vec<Id>,
    /// It is out of the world, so its body is hidden until it is placed again.
    pub is_away: bool,
    /// The `facing` of the seat or item that it uses.
    pub facing_degrees: Option<f64>,
}

/// A point between two locations.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Road {
    /// The location ahead.
    pub to_location_id: Id,
    /// From 0 to 1.
    pub progress: f64,
    /// None if the road has no positions.
    pub map_position: Option<Point>,
}

/// One seat or use slot of an item.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlotName {
    /// The item.
    pub item_id: Id,
    /// From 1.
    pub number: u32,
}

/// The rest of a journey.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trip {
    /// Each location from the last one passed, with the time at which it is due.
    pub stops: Vec<(Id, Time)>,
}

/// A cheap look at an NPC, for drawing many at once.
pub struct Glance {
    pub phase: NpcState,
    /// On a road, the last location that it passed. None for the despawned.
    pub location: Option<LocationId>,
    /// The location ahead, and the share of the way there.
    pub road: Option<(LocationId, f64)>,
    /// The game put it down beside the roads, so only its `Position` says where it is.
    pub is_off_road: bool,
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
    /// In degrees from the x axis toward the y axis. None unless it is going somewhere, or uses something with a `facing`.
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
