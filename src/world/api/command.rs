//! What a world says to the game. Everything is named by id, so a command outlives its content revision.

use super::failure::Failure;
use super::view::{Company, Doing, Placement, Trip};
use crate::activity::{ActiveBlock, Step};
use crate::content::Id;
use crate::content::defs::{Action, Point};
use crate::motion::{Steering, Stride};
use crate::time::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Whom it is for.
    pub client: Id,
    /// For each client, it rises by 1.
    pub sequence: u64,
    pub time: Time,
    pub npc_id: Id,
    pub kind: CommandKind,
}

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum CommandKind {
    // For embodied NPCs. `Navigate` and `Perform` are the orders, which the game reports on.
    Place(Placement),
    Navigate(Box<Navigate>),
    BeginActivity { id: String, block: Box<ActiveBlock>, steps: Vec<Step> },
    Perform(Box<Perform>),
    Cancel { sequence: u64, reason: &'static str },
    Face(Company),
    Released { reason: &'static str },
    // For embodied NPCs and subscribers alike.
    Traded { item_id: Id, table_id: Id },
    // For subscribers.
    Departed(Trip),
    Arrived { location_id: Id, late_seconds: Time },
    ActivityChanged(Box<Doing>),
    ActionFailed(Failure),
    ReachedStation(Box<Station>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    /// Walk the points, then sit, pick up or put down as the action says.
    #[default]
    Approach,
    /// Stay and play the animation.
    Endpoint,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Perform {
    pub action: Action,
    pub part: Part,
    pub step_id: Option<String>,
    pub item_id: Option<Id>,
    /// From 1; 0 if it holds none.
    pub slot: u32,
    pub points: Vec<Point>,
    pub sits: bool,
    pub seat_position: Option<Point>,
    pub animation_tag: Option<String>,
    pub look_at: Option<Point>,
    pub facing_degrees: Option<f64>,
    /// None for an order that lasts until it is cancelled, and needs no report.
    pub expected_seconds: Option<Time>,
    pub deadline: Time,
    pub carried_item_ids: Vec<Id>,
    /// For the walk of a `seek` or `patrol`.
    pub steering: Option<Steering>,
    /// For any other walk.
    pub strides: Vec<Stride>,
    pub variables: Vec<(&'static str, Id)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Navigate {
    pub trip: Trip,
    pub deadline: Time,
    /// The rest of the way on the map, from where the NPC is. Empty if some of it has no positions.
    pub points: Vec<Point>,
    /// In units for each real second, over the whole way.
    pub speed: f64,
    /// From each point to the next.
    pub speeds: Vec<f64>,
}

/// The last step of a block.
#[derive(Clone, Debug, PartialEq)]
pub struct Station {
    pub block_id: Id,
    pub step_id: String,
    pub location_id: Id,
    pub item_id: Option<Id>,
}
