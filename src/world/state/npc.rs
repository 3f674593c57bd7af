//! One NPC's state.

use serde::{Deserialize, Serialize, Serializer};
use smallvec::SmallVec;
use strum::IntoStaticStr;

use super::{FactBook, Layered, NEVER};
use crate::content::defs::Point;
use crate::content::{ChainId, Id, ItemId, LocationId, ScheduleId};
use crate::time::Time;

#[derive(Clone, Debug, Serialize)]
pub struct Npc {
    pub phase: Phase,
    /// On a journey, where that began. None only for one who has never been anywhere.
    pub location: Option<LocationId>,
    /// Inside the location. While walking, where the walk began.
    pub position: Option<Point>,
    pub journey: Option<Journey>,
    pub posture: Posture,
    /// What it last walked up to, while it is still there.
    pub beside: Option<Target>,
    pub duty: Option<Duty>,
    /// When its schedule may next say something else.
    pub review_at: Time,
    /// Means something while the phase is `Active`.
    pub task: Task,
    /// When the walk, pause or journey is over for a simulated NPC.
    pub ends_at: Time,
    pub step_claim: Option<Slot>,
    /// Failures and empty laps in a row, for the back-off.
    pub setbacks: u8,
    /// Orders that the game failed or never answered, since the NPC last got somewhere.
    pub failed_orders: u8,
    /// While it is being placed, the walks of its steps take no time.
    pub is_being_placed: bool,
    #[serde(serialize_with = "rare_or_none")]
    pub rare: Option<Box<Rare>>,
    #[serde(skip)]
    pub is_embodied: bool,
    /// Its task stands at the start of a lap that repeats, and is worked out when asked for.
    #[serde(skip)]
    pub is_coasting: bool,
}

/// What most NPCs never have.
#[derive(Clone, Debug, Serialize)]
pub struct Rare {
    pub chain_claims: Vec<Slot>,
    /// The last is the one in hand.
    pub carried: Vec<ItemId>,
    pub facts: FactBook,
    pub assignment: Layered<ScheduleId>,
    /// Every interrupt that it is part of.
    pub interrupts: Vec<Id>,
    /// The one that it is following.
    pub interrupt: Option<Id>,
    pub wait: Option<Wait>,
    /// The first action of this lap that failed for want of an item.
    pub lacking: Option<Cursor>,
    pub last_failure: Option<Failure>,
}

static NOTHING_RARE: Rare = Rare {
    chain_claims: Vec::new(),
    carried: Vec::new(),
    facts: FactBook::EMPTY,
    assignment: Layered::UNSET,
    interrupts: Vec::new(),
    interrupt: None,
    wait: None,
    lacking: None,
    last_failure: None,
};

fn rare_or_none<S: Serializer>(rare: &Option<Box<Rare>>, serializer: S) -> Result<S::Ok, S::Error> {
    rare.as_deref().unwrap_or(&NOTHING_RARE).serialize(serializer)
}

/// What an NPC is up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    /// Between two of the others, within one second.
    #[default]
    #[serde(skip_deserializing)]
    Undecided,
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
}

/// One day's occurrence of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Duty {
    pub schedule: ScheduleId,
    pub block: u32,
    pub start: Time,
    pub location: LocationId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Slot {
    pub item: ItemId,
    pub index: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Posture {
    Standing,
    /// Without a slot, on a seat that only the game knows.
    Seated(Option<Slot>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Target {
    Item(ItemId),
    /// Whatever has the block's tag, in a place whose objects the game owns.
    GamesOwn,
}

/// Most journeys are from a house, over a square, to another.
pub type Stops = SmallVec<[(LocationId, Time); 3]>;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Journey {
    /// At least two, each with the time it is reached.
    pub stops: Stops,
    /// The moment of the timetable at which it stands still, or `NEVER`.
    pub halted_at: Time,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Task {
    pub cursor: Cursor,
    pub stage: Stage,
    pub aim: Aim,
    /// When the stage began.
    pub since: Time,
    pub lap_since: Time,
}

/// One action in shared content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cursor {
    pub step: u32,
    /// Without one, the step's own actions, or what an interrupt does by default.
    pub chain: Option<ChainId>,
    pub action: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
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
}

/// What an action has chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Aim {
    pub goal: Option<Point>,
    pub target: Option<Target>,
    pub slot: Option<u16>,
    /// A route of the location by index, and whether against its order.
    pub via: Option<(u16, bool)>,
    pub sits: bool,
}

/// A place in a location's queue.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Wait {
    pub location: LocationId,
    pub ticket: u64,
    pub since: Time,
}

/// Why an action or order failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    // The first four are in the order of how near a search came.
    NoMatch,
    WrongZone,
    Ownership,
    NoFreeSlot,
    Unreachable,
    TimedOut,
    /// The game reported it as failed.
    Reported,
    /// A world cannot run this action.
    Unsupported,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub cause: Cause,
    /// The action's name, a step's, or `navigate`.
    pub action: String,
    pub detail: String,
    pub time: Time,
}

impl Default for Npc {
    fn default() -> Self {
        Self {
            phase: Phase::Undecided,
            location: None,
            position: None,
            journey: None,
            posture: Posture::Standing,
            beside: None,
            duty: None,
            review_at: NEVER,
            task: Task::default(),
            ends_at: NEVER,
            step_claim: None,
            setbacks: 0,
            failed_orders: 0,
            is_being_placed: false,
            rare: None,
            is_embodied: false,
            is_coasting: false,
        }
    }
}

impl Npc {
    pub fn rare(&self) -> &Rare {
        self.rare.as_deref().unwrap_or(&NOTHING_RARE)
    }

    pub fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_with(|| Box::new(NOTHING_RARE.clone()))
    }

    pub fn is_at(&self, location: LocationId) -> bool {
        self.location == Some(location) && self.journey.is_none()
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.phase, Phase::Suspended | Phase::Despawned)
    }

    pub fn is_moving_between_locations(&self) -> bool {
        self.journey.as_ref().is_some_and(|journey| journey.halted_at == NEVER)
    }

    pub fn stage(&self) -> Option<Stage> {
        (self.phase == Phase::Active).then_some(self.task.stage)
    }

    pub fn seat(&self) -> Option<Slot> {
        match self.posture {
            Posture::Seated(seat) => seat,
            Posture::Standing => None,
        }
    }

    /// A slot may come more than once.
    pub fn claims(&self) -> impl Iterator<Item = Slot> {
        self.step_claim.into_iter().chain(self.seat()).chain(self.rare().chain_claims.iter().copied())
    }
}

impl Aim {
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
