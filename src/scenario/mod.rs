//! Scenarios: a designer sets facts, advances time, sends inputs and says what must then be true.

mod expect;
mod format;
mod game;
mod log;
mod oddities;
mod questions;
mod run;
mod summary;

pub use log::describe;
pub use oddities::Oddities;
pub use run::{Verdict, run};
pub use summary::Summary;
