//! How far an NPC has got with its activity.

use super::{Slot, Target};
use crate::content::defs::Point;
use crate::content::{ChainId, Id, ItemId};
use crate::time::Time;

#[derive(Clone, Copy, Debug, Default)]
pub struct Task {
    pub cursor: Cursor,
    pub stage: Stage,
    pub aim: Aim,
    /// When the stage began.
    pub since: Time,
    pub lap_since: Time,
}

/// One action in shared content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub step: u32,
    /// Without one, the step's own actions, or what an interrupt does by default.
    pub chain: Option<ChainId>,
    pub action: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// About to take the step's claim, in this second.
    #[default]
    Claim,
    /// About to begin the action, in this second.
    Begin,
    /// On a journey that the action needs.
    Travel,
    Approach,
    /// At the target for a set time.
    Dwell,
    /// At the target until the block or interrupt gives way.
    Hold,
    /// Until the mount is full.
    Await,
    /// After a lap that took no time.
    Pause,
    /// Before the last step, until those that it is to meet have come.
    Meet,
    /// Keeping up with a target, or at rest beside it.
    Follow,
    /// With nowhere to go, until its target moves or appears.
    Stopped,
}

/// What an action has chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aim {
    pub goal: Option<Point>,
    pub target: Option<Target>,
    pub slot: Option<u16>,
    /// A route of the location by index, and whether against its order.
    pub via: Option<(u16, bool)>,
    pub sits: bool,
    pub leg: Leg,
}

/// Which walk this is, of an action that makes many or has a pace of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Leg {
    #[default]
    Only,
    Chase,
    /// Of a patrol, with the index that follows this waypoint.
    Waypoint {
        next: u16,
        loops: bool,
    },
    /// `is_in_vain` from a visit to the store at which nothing was for sale.
    Wander {
        to: Haunt,
        is_in_vain: bool,
    },
    /// About a block's spot.
    Roam,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Haunt {
    Hub,
    Store,
    Other,
}

/// A `distance_check` whose branch is running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Check {
    pub cursor: Cursor,
    pub is_near: bool,
    pub switched_at: Option<Time>,
    /// How many of the NPC's chain claims were taken before it, and outlast its branches.
    pub outer_claims: usize,
}

/// How far one `patrol` action has got, if past its first waypoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bookmark {
    pub cursor: Cursor,
    pub next: u16,
    pub occasion: Occasion,
}

/// What a bookmark holds for. A patrol with an end starts over on another occasion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Any,
    /// By its start.
    Block(Time),
    Interrupt,
}

/// The chain variables of a shopper. Any of these items may be removed meanwhile, so they go by name.
#[derive(Clone, Debug, PartialEq)]
pub struct Purchase {
    pub table: Id,
    pub item: Id,
    /// Where the item lay.
    pub spot: Option<Point>,
    pub trading_table: Option<Id>,
    /// How many checks deep the chain is.
    pub depth: usize,
}

impl Leg {
    /// Whether the action has another leg after this one.
    pub fn is_followed(self) -> bool {
        !matches!(self, Self::Only | Self::Chase | Self::Waypoint { next: 0, loops: false })
    }
}

impl Cursor {
    /// A chain's action is the same one whichever step runs it.
    pub fn identity(self) -> Self {
        Self { step: if self.chain.is_some() { 0 } else { self.step }, ..self }
    }
}

impl Aim {
    pub const NOTHING: Self = Self { goal: None, target: None, slot: None, via: None, sits: false, leg: Leg::Only };

    pub fn item(&self) -> Option<ItemId> {
        match self.target? {
            Target::Item(item) => Some(item),
            Target::GamesOwn => None,
        }
    }

    pub fn claim(&self) -> Option<Slot> {
        Some(Slot { item: self.item()?, index: self.slot? })
    }
}
