//! One NPC's state.

use smallvec::SmallVec;
use strum::IntoStaticStr;

use super::{Bookmark, Check, Cursor, FactBook, Failure, Layered, Leg, NEVER, Occasion, Purchase, Stage, Task};
use crate::content::defs::Point;
use crate::content::{Id, ItemId, LocationId, NeedId, ScheduleId};
use crate::time::Time;

#[derive(Clone, Debug)]
pub struct Npc {
    pub phase: Phase,
    /// On a journey, where that began. None only for one who has never been anywhere.
    pub location: Option<LocationId>,
    /// Inside the location. While walking, where the walk began.
    pub position: Option<Point>,
    /// Few are on a road at once.
    pub journey: Option<Box<Journey>>,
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
    pub rare: Option<Box<Rare>>,
    pub is_embodied: bool,
    /// Its task stands where it entered a loop, and is worked out when asked for.
    pub is_coasting: bool,
    /// It is on the world's list of those who have changed in this second.
    pub is_stirred: bool,
}

/// What most NPCs never have.
#[derive(Clone, Debug, PartialEq)]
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
    /// The outermost first.
    pub checks: Vec<Check>,
    pub bookmarks: Vec<Bookmark>,
    /// Where the target of its `seek` was when it last took aim.
    pub last_seen: Option<Point>,
    pub purchase: Option<Box<Purchase>>,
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
    checks: Vec::new(),
    bookmarks: Vec::new(),
    last_seen: None,
    purchase: None,
};

impl Default for Rare {
    fn default() -> Self {
        NOTHING_RARE.clone()
    }
}

impl Rare {
    pub fn is_empty(&self) -> bool {
        *self == NOTHING_RARE
    }
}

/// What an NPC is up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr)]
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
    /// Between two of the others, within one second.
    #[default]
    Undecided,
}

/// One day's occurrence of a block, or one go at a way of meeting a need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Duty {
    pub source: Source,
    pub block: u32,
    pub start: Time,
    pub location: LocationId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Schedule(ScheduleId),
    Need(NeedId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub item: ItemId,
    pub index: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posture {
    Standing,
    /// Without a slot, on a seat that only the game knows.
    Seated(Option<Slot>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Item(ItemId),
    /// Whatever has the block's tag, in a place whose objects the game owns.
    GamesOwn,
}

/// Most journeys are from a house, over a square, to another.
pub type Stops = SmallVec<[(LocationId, Time); 3]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Journey {
    /// At least two, each with the time it is reached.
    pub stops: Stops,
    /// The moment of the timetable at which it stands still, or `NEVER`.
    pub halted_at: Time,
}

/// A place in a location's queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wait {
    pub location: LocationId,
    pub ticket: u64,
    pub since: Time,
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
            is_stirred: false,
        }
    }
}

impl Npc {
    pub fn rare(&self) -> &Rare {
        self.rare.as_deref().unwrap_or(&NOTHING_RARE)
    }

    pub fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    pub fn is_at(&self, location: LocationId) -> bool {
        self.location == Some(location) && self.journey.is_none()
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.phase, Phase::Suspended | Phase::Despawned)
    }

    pub fn is_moving_between_locations(&self) -> bool {
        self.journey.as_ref().is_some_and(|journey| journey.is_under_way())
    }

    pub fn stage(&self) -> Option<Stage> {
        (self.phase == Phase::Active).then_some(self.task.stage)
    }

    /// Whether its step depends on the location's routes, zones or waypoints.
    pub fn is_following_the_interior(&self) -> bool {
        self.task.aim.via.is_some() || self.task.aim.leg != Leg::Only || self.stage() == Some(Stage::Stopped)
    }

    pub fn seat(&self) -> Option<Slot> {
        match self.posture {
            Posture::Seated(seat) => seat,
            Posture::Standing => None,
        }
    }

    /// The need that has taken it from its schedule.
    pub fn need(&self) -> Option<NeedId> {
        if let Source::Need(need) = self.duty?.source { Some(need) } else { None }
    }

    /// Changes the rare state, if there is any.
    pub fn edit_rare(&mut self, edit: impl FnOnce(&mut Rare)) {
        if let Some(rare) = &mut self.rare {
            edit(rare);
        }
    }

    /// Gives back the memory of rare state that it no longer has.
    pub fn shed_rare(&mut self) {
        self.rare.take_if(|rare| rare.is_empty());
    }

    pub fn occasion(&self) -> Occasion {
        self.duty.map_or(Occasion::Interrupt, |duty| Occasion::Block(duty.start))
    }

    pub fn outer_claims(&self) -> usize {
        self.rare().checks.last().map_or(0, |check| check.outer_claims)
    }

    /// If its walk is a patrol's, notes that the waypoint has been reached.
    pub fn pass_waypoint(&mut self) {
        let (Leg::Waypoint { next, loops }, cursor) = (self.task.aim.leg, self.task.cursor.identity()) else { return };
        let occasion = if loops { Occasion::Any } else { self.occasion() };
        let bookmarks = &mut self.rare_mut().bookmarks;
        bookmarks.retain(|it| it.cursor != cursor);
        bookmarks.extend((next > 0).then_some(Bookmark { cursor, next, occasion }));
    }

    /// A slot may come more than once.
    pub fn claims(&self) -> impl Iterator<Item = Slot> {
        self.step_claim.into_iter().chain(self.seat()).chain(self.rare().chain_claims.iter().copied())
    }
}
