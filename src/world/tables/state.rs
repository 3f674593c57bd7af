//! What an NPC is doing. `Npcs::set_state` alone changes it.
//!
//! ```text
//!                 a block, need or interrupt begins, or whatever it was doing is stopped
//!                                              |
//!   Suspended, Despawned <--- the game ---> Undecided ---> Idle (no block)
//!                                              |
//!           NoRoute, AtACrossing <-------------+-------------> Travelling --- its order fails ---+
//!                                              |                   |                             |
//!                        Waiting <--- early, or closed <------- arrives                          |
//!                           |                  |                                                 |
//!                           +------------> Claiming <----------> Queued                          |
//!                                              |                                                 v
//!                  DeferredSteps <-------------+------ no such item -----------------------> Retrying
//!                        |                     v                                              ^  |
//!                        +---------------> Running ----------- an action fails ---------------+  +--> sets out again
//!                                            ^  |  \
//!                             DeferredLoop <-+--+   +--- three orders fail in a row ---> GaveUp
//! ```
//!
//! Before a journey in company it is Gathering. For the activity `away`, Away takes the place of Claiming.

use super::task::{Task, Variables};
use crate::content::NpcId;
use crate::time::Time;
use crate::world::api::view::NpcState;

#[derive(Clone, Debug, Default)]
pub enum State {
    /// Between two of the others, within one second.
    #[default]
    Undecided,
    /// No block is active.
    Idle,
    NoRoute,
    /// About to set out, as soon as its company is ready.
    Gathering(Box<Gathering>),
    /// On the way to its block's location, or to the end of the road that it was in.
    Travelling,
    /// On the way there, where a link with `wait` starts.
    AtACrossing,
    /// At the block's location, but early, or it is closed.
    Waiting,
    /// Past the gate, and about to claim a slot for its steps in this second.
    Claiming,
    /// Every slot that its steps could use is taken.
    Queued,
    Running(Box<Task>),
    /// It began steps that affect nobody else. `fast_forward` works out how far it has got, when that is needed.
    DeferredSteps {
        since: Time,
    },
    /// The same for a chain that repeats. The task is as it was when the NPC entered the loop.
    DeferredLoop(Box<Task>),
    /// An action or order failed, and it will try again. The variables say what it lacked and which targets it watches.
    Retrying(Option<Box<Variables>>),
    /// Its orders kept failing. It idles until the next block.
    GaveUp,
    /// Out of the world, by an `away` block.
    Away,
    Suspended,
    Despawned,
}

#[derive(Clone, Debug)]
pub struct Gathering {
    /// It waits no longer than this.
    pub until: Time,
    /// Those whom it names, and those who are about to name it.
    pub partners: Vec<NpcId>,
}

impl State {
    #[inline]
    pub fn waits_for_a_link(&self) -> bool {
        matches!(self, Self::NoRoute | Self::AtACrossing)
    }

    #[inline]
    pub fn phase(&self) -> NpcState {
        match self {
            Self::Undecided => NpcState::Undecided,
            Self::Idle => NpcState::Idle,
            Self::NoRoute => NpcState::NoRoute,
            Self::Travelling => NpcState::Travelling,
            Self::Away => NpcState::Away,
            Self::AtACrossing | Self::Gathering(_) | Self::Waiting => NpcState::Waiting,
            Self::Queued => NpcState::Queued,
            Self::Claiming | Self::Running(_) | Self::DeferredSteps { .. } | Self::DeferredLoop(_) => NpcState::Active,
            Self::Retrying(_) => NpcState::Retrying,
            Self::GaveUp => NpcState::GaveUp,
            Self::Suspended => NpcState::Suspended,
            Self::Despawned => NpcState::Despawned,
        }
    }
}
