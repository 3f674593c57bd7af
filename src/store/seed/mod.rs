//! Seed files: finding them, keeping their history, and running the SQL ones.

mod budget;
mod folder;
pub mod history;
mod positional;
pub mod repeatables;
mod sandbox;
mod sql;
mod strftime;
mod unread;

pub(super) use budget::{Budget, Watchdog};
pub use folder::{Stamp, read_file};
pub(super) use sql::{SqlOutcome, run_sql};
