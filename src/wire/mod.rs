//! What each RPC of `ScheduleService` and `WorldService` means, from its request to its reply, with no I/O.
//!
//! The server calls these steps between its commits, and [`Host`] calls them one after the other.

pub mod batches;
pub mod convert;
pub mod defaults;
mod host;
pub mod json;
pub mod paging;
pub mod refusal;
pub mod schedules;
pub mod sizes;
pub mod tickets;
pub mod worlds;

pub use host::Host;
pub use messages::*;
pub use refusal::Refusal;

use crate::town::Town;

#[allow(clippy::all, dead_code, reason = "generated")]
mod messages {
    include!(concat!(env!("OUT_DIR"), "/townclock.v1.rs"));
    #[cfg(feature = "service")]
    include!(concat!(env!("OUT_DIR"), "/townclock.v1.serde.rs"));
}

/// A town, with the number that replies give it as their `content_revision`.
pub trait NumberedTown {
    fn number(&self) -> i64;
    fn town(&self) -> &Town;
}
