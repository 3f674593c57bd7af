//! The numbers that saves have for enumerations. They are stored, so they never change, whatever the order in memory.

use super::error::Unreadable;
use crate::motion::Gait;
use crate::world::api::failure::Cause;
use crate::world::api::settings::StuckPolicy;
use crate::world::api::view::NpcState;
use crate::world::game::bodies::OrderKind;
use crate::world::tables::{Pacing, Stage};

pub trait Numbered: Sized {
    fn number(self) -> u32;
    fn numbered(number: u32) -> Result<Self, Unreadable>;
}

macro_rules! numbers {
    ($($type:ident { $($variant:ident = $number:literal),* $(,)? })*) => {$(
        impl Numbered for $type {
            fn number(self) -> u32 {
                match self {
                    $(Self::$variant => $number,)*
                }
            }

            fn numbered(number: u32) -> Result<Self, Unreadable> {
                match number {
                    $($number => Ok(Self::$variant),)*
                    _ => Err(Unreadable::Senseless),
                }
            }
        }
    )*};
}

/// A task's `leg`, whose details have fields of their own. The last two are only read, as kinds of `Numbered`.
#[derive(Clone, Copy)]
pub enum LegKind {
    Only,
    Pursuit,
    Numbered,
    Wander,
    Roam,
}

/// What an `Edit` record is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditKind {
    Location,
    Link,
    Schedule,
    Npc,
    Item,
    /// Those that the game has set for an NPC.
    Places,
    /// One of the content's items, whose owner was removed.
    Owner,
    /// A location that an edit has given an item.
    Furnished,
}

/// The `wander_goal` of the one walk that slows down.
pub const WANDERING_TO_THE_STORE: u32 = 1;

// Format 1 has the same numbers.
numbers! {
    StuckPolicy { Idle = 0, Teleport = 1 }
    NpcState {
        Idle = 0, NoRoute = 1, Travelling = 2, Waiting = 3, Queued = 4, Active = 5, Retrying = 6, GaveUp = 7, Suspended = 8,
        Despawned = 9, Undecided = 10, Held = 11, Away = 12,
    }
    Stage {
        Begin = 1, Travel = 2, Approach = 3, Dwell = 4, Hold = 5, Await = 6, Pause = 7, Meet = 8, Follow = 9,
        Stopped = 10, Recount = 11, Standby = 12,
    }
    LegKind { Only = 0, Pursuit = 1, Numbered = 2, Wander = 3, Roam = 4 }
    Pacing { Normal = 0, Sprint = 1, Slowing = 2, SeekCurve = 3, PatrolCurve = 4 }
    Cause { NoMatch = 0, WrongZone = 1, Ownership = 2, NoFreeSlot = 3, Unreachable = 4, TimedOut = 5, Reported = 6 }
    OrderKind { Stage = 0, Standing = 1, Dismount = 2 }
    Gait { Normal = 0, Sprint = 1, Walk = 2 }
    EditKind { Location = 0, Link = 1, Schedule = 2, Npc = 3, Item = 4, Places = 5, Owner = 6, Furnished = 7 }
}
