//! The link to the game: bodies, their orders, and the commands that go out. It is no part of the game's state.
//!
//! Rules never call it. It reads what they have written to `Changes`.

pub mod bodies;
pub mod link;
pub mod orders;
pub mod outbox;
pub mod reports;
pub mod sync;
pub mod viewers;
