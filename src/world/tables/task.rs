//! How far an NPC has got with its activity.

use super::items::Slot;
use crate::content::defs::Point;
use crate::content::{ChainId, Id, ItemId};
use crate::motion::Gait;
use crate::time::Time;

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub cursor: Cursor,
    pub stage: Stage,
    pub aim: Aim,
    /// When the stage began.
    pub since: Time,
    /// When this pass through the chain began.
    pub lap_since: Time,
    pub variables: Option<Box<Variables>>,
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
    /// About to begin the action, in this second.
    #[default]
    Begin,
    /// On a journey that the action needs.
    Travel,
    /// Walking to the target.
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
    /// Before a lap, for a second: its requirement reads a count that has just changed.
    Recount,
    /// Before a lap, until the requirement of the chain or of an `otherwise` holds.
    Standby,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Item(ItemId),
    /// Whatever has the block's tag, in a location whose objects the game owns.
    GamesOwn,
}

/// What an action has chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aim {
    pub goal: Option<Point>,
    pub target: Option<Target>,
    pub slot: Option<u16>,
    pub via: Option<Via>,
    pub sits: bool,
    pub leg: Leg,
    pub pacing: Pacing,
}

/// A walk along one of the location's routes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Via {
    pub route: u16,
    pub is_reversed: bool,
    /// How many of its points are left out, having been walked before.
    pub points_done: u16,
}

/// Which of an action's walks this is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Leg {
    #[default]
    Only,
    /// Its only one, which is aimed again whenever the target moves.
    Pursuit,
    /// One of many. The action plans the next walk from `next`, a number of its own; 0 ends one that is not endless.
    /// While `is_in_vain`, the action restores no need.
    Numbered { next: u16, is_endless: bool, is_in_vain: bool },
}

/// Which of the paces in `motion` a walk has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pacing {
    #[default]
    Normal,
    Sprint,
    Slowing,
    /// These two brake along a curve, which the action's own keys give.
    SeekCurve,
    PatrolCurve,
}

/// What the actions of a chain leave for each other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables {
    /// The outermost first.
    pub branches: Vec<BranchFrame>,
    /// The first action of this lap that failed for want of an item.
    pub lacking: Option<Cursor>,
    /// Where the target of a pursuit was when the NPC last took aim.
    pub last_seen: Option<Point>,
    pub purchase: Option<Purchase>,
    /// Where an action is taking the NPC, if the journey ends sooner to wait for a link. It may be removed, so it goes by name.
    pub bound_for: Option<Id>,
    /// None until a requirement has been tested.
    pub choice: Option<Choice>,
}

/// What came of testing the requirements of a chain and its alternatives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// The outermost chain that runs. None while no requirement holds.
    pub duty: Option<ChainId>,
    pub made_at: Time,
    /// False from the start of a lap or branch until its requirement has been tested.
    pub is_current: bool,
    /// The last duty that failed in this lap.
    pub failed: Option<ChainId>,
}

/// An action whose `near` or `far` chain is running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BranchFrame {
    pub cursor: Cursor,
    pub is_near: bool,
    pub switched_at: Option<Time>,
}

/// What a shopper has chosen. Any of these items may be removed meanwhile, so they go by name.
#[derive(Clone, Debug, PartialEq)]
pub struct Purchase {
    pub table: Id,
    pub item: Id,
    /// Where the item lay.
    pub spot: Option<Point>,
    pub trading_table: Option<Id>,
    /// How many branches were running.
    pub depth: usize,
}

impl Task {
    pub fn beginning(cursor: Cursor, now: Time) -> Self {
        Self { cursor, since: now, lap_since: now, ..Self::default() }
    }

    pub fn enter(&mut self, stage: Stage, now: Time) {
        self.stage = stage;
        self.since = now;
    }
}

impl Cursor {
    /// A chain's action is the same one whichever step runs it.
    pub fn identity(self) -> Self {
        Self { step: if self.chain.is_some() { 0 } else { self.step }, ..self }
    }
}

impl Leg {
    /// Whether the action has another walk after this one.
    pub fn is_followed(self) -> bool {
        matches!(self, Self::Numbered { next, is_endless, .. } if is_endless || next > 0)
    }
}

impl Pacing {
    pub fn steady_gait(self) -> Gait {
        if self == Self::Sprint { Gait::Sprint } else { Gait::Normal }
    }
}

impl Aim {
    pub const NOTHING: Self =
        Self { goal: None, target: None, slot: None, via: None, sits: false, leg: Leg::Only, pacing: Pacing::Normal };

    pub fn at(item: ItemId, slot: Option<u16>) -> Self {
        Self { target: Some(Target::Item(item)), slot, ..Self::NOTHING }
    }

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

impl Purchase {
    /// As the game is told of it.
    pub fn named_items(&self) -> Vec<(&'static str, Id)> {
        vec![("Item", self.item.clone()), ("Table", self.table.clone())]
    }
}
