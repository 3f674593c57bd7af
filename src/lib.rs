//! Daily schedules for a game's NPCs.
//!
//! Load content into a [`Town`], then ask it what an NPC should do:
//!
//! ```
//! use townclock::{Query, Status, Subject, Town};
//!
//! let town = Town::from_json("town.json", r#"{
//!     "schedules": [{"id": "smith", "blocks": [{"start": "08:00", "end": "18:00", "activity": "work",
//!                                               "location": "forge", "interaction_tag": "Anvil"}]}],
//!     "npcs": [{"id": "brann", "schedule": "smith"}]
//! }"#)?;
//!
//! let mut query = Query::new(Subject::Npc("brann".into()), 9 * 3600);
//! query.current_location_id = Some("forge".into());
//! let answer = town.resolve(&query)?;
//! assert_eq!(answer.status, Status::Ready);
//! assert_eq!(answer.steps[1].action_type, "WorkAtStation");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`World`] keeps each NPC's state for the game, and tells it what to do next.
//!
//! With default features off there is no database, server or command line, and no I/O. The feature `host` adds `Host`, which
//! answers the server's RPCs in the game's own process.

// Parts of the core exist only for the service to call.
#![cfg_attr(not(feature = "service"), allow(dead_code, unused_imports))]

mod activity;
mod check;
#[cfg(feature = "service")]
mod cli;
mod content;
mod diff;
mod fetch;
mod motion;
mod problem;
mod project;
mod random;
mod route;
mod scenario;
mod schedule;
#[cfg(feature = "service")]
mod server;
mod source;
#[cfg(feature = "service")]
mod store;
mod time;
mod town;
#[cfg(feature = "service")]
mod traffic;
mod uncopied;
#[cfg(feature = "host")]
mod wire;
mod work;
mod world;

pub use activity::{ActiveBlock, DutyEvidence, DutyVerdict, Status, Step};
#[cfg(feature = "service")]
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use content::defs::YieldsToNeeds;
pub use content::{ActivityKind, Id};
pub use problem::{Code, InvalidContent, Problem, Severity};
pub use route::{Route, RouteWait};
pub use schedule::{BlockEvidence, Verdict};
pub use town::living::World;
#[doc(hidden)]
pub use town::{BenchWorld, fuzz};
pub use town::{Command, Evidence, Journey, Query, QueryError, Reason, Resolution, Stint, Subject, Timeline, Town};
#[cfg(feature = "host")]
pub use wire::{Host, Refusal};

/// What a game tells a [`World`], and what it hears and sees of one.
pub mod game {
    pub use crate::content::compile::edit::Removal;
    pub use crate::content::defs::Point;
    pub use crate::motion::{Gait, Patrol, Seek, Steering, Stride};
    pub use crate::town::living::{InputResult, SaveChange, Turn, WorldError};
    pub use crate::world::{
        Cause, Command, CommandKind, Company, Doing, Failure, Fate, Input, Interrupt, InterruptTarget, LocationView,
        Movable, Navigate, NpcState, NpcView, Part, Perform, Placement, Road, SetFact, Settings, SlotName, Station,
        StuckPolicy, Subscription, Trip,
    };
}

/// The actions underneath a [`Step`].
pub mod action {
    pub use crate::content::Chain;
    pub use crate::content::defs::{
        Action, ActionKind, Endpoint, ItemFilter, Look, MountMode, Output, Ownership, Physics, Point, Selector, Target,
        Waypoint,
    };
}
