//! What came of one input. Races are normal, so each input has its own outcome.

use super::error::Error;
use crate::content::Id;
use crate::content::defs::FARTHEST;
use crate::problem::{Problem, quoted};
use crate::time::Time;

/// An input that is not applied changes nothing.
#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Applied,
    Ignored(Ignored),
    Rejected(Rejection),
    /// The advance stopped before its time. Send it again.
    NotReached,
}

/// The input was sound, but came too late or would change nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ignored {
    #[error("it would be over already")]
    OverAlready,
    #[error("the NPC is despawned")]
    Despawned,
    #[error("the NPC has been removed")]
    NpcRemoved,
    #[error("the NPC is not held")]
    NotHeld,
    #[error("another client has the NPC's body")]
    AnothersBody,
    #[error("this client has no such viewer")]
    NoSuchViewer,
    #[error("this world has no such client, or it has been dropped")]
    NoSuchClient,
    #[error("the NPC is not despawned")]
    NotDespawned,
    #[error("the NPC is embodied already")]
    Embodied,
    #[error("the NPC is not embodied")]
    NotEmbodied,
    #[error("the NPC is suspended already")]
    Suspended,
    #[error("the NPC is away")]
    Away,
    #[error("the NPC is not suspended")]
    NotSuspended,
    #[error("that is not the NPC's open order")]
    NotTheOpenOrder,
    #[error("the NPC is on a road; name a location")]
    OnARoad,
    #[error("the NPC is seated; `suspend` it to take it off its seat")]
    Seated,
    #[error("no patrol of the NPC's is past its first waypoint")]
    NoPatrolProgress,
    #[error("the item has been removed")]
    ItemRemoved,
    #[error("an NPC is carrying the item")]
    ItemCarried,
    #[error("the player holds it already")]
    SlotHeld,
    #[error("the player holds no such slot")]
    SlotNotHeld,
    #[error("an interrupt with this id is running")]
    InterruptRunning,
    #[error("no interrupt with this id is running")]
    InterruptNotRunning,
    #[error("all of its NPCs are despawned")]
    AllDespawned,
    #[error("the object is in no location")]
    ObjectNowhere,
    #[error("no action has object {} as its target{}", quoted(.object), did_you_mean(.nearest.as_ref()))]
    ObjectNotSought { object: Id, nearest: Option<Id> },
}

/// The input names something that does not exist, or asks for something that cannot be.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Rejection {
    /// An unknown id, a value of the wrong type, or a faulty item.
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Problems(Vec<Problem>),
    #[error("{0}")]
    Malformed(&'static str),
    #[error(transparent)]
    OutOfRange(Error),
    #[error("its time {0} is after the end of this advance")]
    AfterTheAdvance(Time),
    #[error("the limit is {most} {things}")]
    PastTheLimit { most: usize, things: &'static str },
    #[error("a position's numbers must be within {FARTHEST} of 0")]
    PositionOutOfRange,
    #[error("a level is from 0 to 100, not {0:?}")]
    LevelOutOfRange(f64),
    #[error("a time scale is above 0 and at most {most}, not {scale:?}")]
    TimeScaleOutOfRange { scale: f64, most: f64 },
    #[error("a radius is from 0 to {FARTHEST}, not {0:?}")]
    RadiusOutOfRange(f64),
    #[error("no road or location has a position on the map, so nothing can be outdoors")]
    NoMap,
    #[error("no command has the sequence {0}")]
    UnknownSequence(u64),
    #[error("command {0} is from before the world was loaded")]
    SequenceBeforeTheLoad(u64),
    #[error("there is an item {} already", quoted(.0))]
    ItemExists(Id),
    #[error("the item is being carried; name the location that it was put in")]
    ItemNeedsALocation,
    #[error("the object is in no location yet; name the one that it is in")]
    ObjectNeedsALocation,
    #[error("the item has {count} slots, so there is no slot {number}")]
    UnknownSlot { number: u32, count: u16 },
    #[error("another player holds it")]
    HeldByAnotherPlayer,
    #[error("{} is not among the NPC's `needs`", quoted(.0))]
    NotItsNeed(Id),
    #[error("the schedule uses {}, which the NPC does not have", quoted(.0))]
    UnboundPlace(String),
}

fn did_you_mean(guess: Option<&Id>) -> String {
    guess.map(|guess| format!("; did you mean {}?", quoted(guess))).unwrap_or_default()
}

impl Outcome {
    /// Empty unless the input was ignored or rejected.
    pub fn reason(&self) -> String {
        match self {
            Self::Ignored(why) => why.to_string(),
            Self::Rejected(why) => why.to_string(),
            Self::Applied | Self::NotReached => String::new(),
        }
    }
}

impl From<Ignored> for Outcome {
    fn from(why: Ignored) -> Self {
        Self::Ignored(why)
    }
}

impl From<Rejection> for Outcome {
    fn from(why: Rejection) -> Self {
        Self::Rejected(why)
    }
}

impl From<Box<Problem>> for Outcome {
    fn from(problem: Box<Problem>) -> Self {
        Self::Rejected(Rejection::Problems(vec![*problem]))
    }
}
