//! What a world says to the game. Everything is named by id, so a command outlives its content revision.

use super::failure::Failure;
use super::view::{Company, Doing, Placement, Trip};
use crate::activity::{ActiveBlock, Step};
use crate::content::Id;
use crate::content::defs::{Action, Point};
use crate::motion::{Steering, Stride};
use crate::time::Time;

/// What a world says to the game about one NPC.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Command {
    /// Whom it is for.
    pub(crate) client: Id,
    /// It rises by 1. A report names its order by this.
    pub sequence: u64,
    /// The game time at which it was given.
    pub time: Time,
    /// The NPC.
    pub npc_id: Id,
    /// What is to be done, or has happened.
    pub kind: CommandKind,
}

/// The kinds up to `Traded` are for embodied NPCs, and the rest for a game that has subscribed.
#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum CommandKind {
    /// Put the body here, like this, at once. It replaces any open order.
    Place(Placement),
    /// An order: go to another location, and report.
    Navigate(Box<Navigate>),
    /// The NPC has arrived, and its block begins. It needs no report.
    #[non_exhaustive]
    BeginActivity {
        /// The same as that of a `Resolution`'s command.
        id: String,
        /// The block.
        block: Box<ActiveBlock>,
        /// Its steps, whose orders follow one by one.
        steps: Vec<Step>,
    },
    /// An order: do one part of one action, and report if it has `expected_seconds`.
    Perform(Box<Perform>),
    /// Drop an order.
    #[non_exhaustive]
    Cancel {
        /// The order.
        sequence: u64,
        /// Why, as a sentence.
        reason: &'static str,
    },
    /// Turn the body to its company. Its open order stands.
    Face(Company),
    /// A viewer no longer sees the NPC: remove its body, and forget its order.
    #[non_exhaustive]
    Released {
        /// Why, as a sentence.
        reason: &'static str,
    },
    /// The NPC has put an item on a trading table. Subscribers get it too.
    #[non_exhaustive]
    Traded {
        /// The item.
        item_id: Id,
        /// The table that it now lies on.
        table_id: Id,
    },
    /// The NPC has set out.
    Departed(Trip),
    /// The NPC has reached the end of a journey.
    #[non_exhaustive]
    Arrived {
        /// Where.
        location_id: Id,
        /// How long after the start of an arrive-by block.
        late_seconds: Time,
    },
    /// The NPC's state or block has changed.
    ActivityChanged(Box<Doing>),
    /// An action or order has failed.
    ActionFailed(Failure),
    /// The NPC begins the last step of its block.
    ReachedStation(Box<Station>),
    /// An action has used an item up. Whoever has the NPC's body gets it too.
    #[non_exhaustive]
    Consumed {
        /// The item, which no longer exists.
        item_id: Id,
    },
}

/// An action has a walk, and then a stay. A part with nothing to do is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Walk the points, then sit, pick up or put down as the action says.
    #[default]
    Approach,
    /// Stay and play the animation.
    Endpoint,
}

/// An order to do one part of one action. Positions are inside the location.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Perform {
    /// The action, as in the content.
    pub action: Action,
    /// Which part of it.
    pub part: Part,
    /// The step that it belongs to.
    pub step_id: Option<String>,
    /// The item that it has chosen.
    pub item_id: Option<Id>,
    /// The seat or slot that it has claimed, from 1, or 0.
    pub slot: u32,
    /// Where to walk, in order.
    pub points: Vec<Point>,
    /// Whether to sit down at the end of the walk.
    pub sits: bool,
    /// Where the seat is.
    pub seat_position: Option<Point>,
    /// The mount or dismount animation of an approach; what to play at an endpoint.
    pub animation_tag: Option<String>,
    /// What to face.
    pub look_at: Option<Point>,
    /// Which way to face, from the x axis toward the y axis.
    pub facing_degrees: Option<f64>,
    /// How long a simulated NPC would take. None if the order lasts until it is cancelled, and needs no report.
    pub expected_seconds: Option<Time>,
    /// The order fails if it is not reported by this time.
    pub deadline: Time,
    /// What the NPC carries as the order begins.
    pub carried_item_ids: Vec<Id>,
    /// For the walk of a `seek` or `patrol`.
    pub steering: Option<Steering>,
    /// For any other walk, how fast to go.
    pub strides: Vec<Stride>,
    /// The items that the chain's variables name: `Table` and `Item`.
    pub variables: Vec<(&'static str, Id)>,
}

/// An order to go to another location.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Navigate {
    /// Its last stop is the destination.
    pub trip: Trip,
    /// The order fails if it is not reported by this time.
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
#[non_exhaustive]
pub struct Station {
    /// The block.
    pub block_id: Id,
    /// Its last step.
    pub step_id: String,
    /// Its location.
    pub location_id: Id,
    /// The item that its steps hold.
    pub item_id: Option<Id>,
}
