//! Seed files: finding them, running the SQL ones, and tracing problems back into them.

mod budget;
mod folder;
pub mod history;
mod origins;
mod report;
mod sandbox;
mod sql;
mod strftime;

pub(super) use budget::{Budget, Watchdog};
pub use folder::{Seed, Seeds, Stamp, is_sheet, read_file};
pub use origins::{Origin, Origins};
pub use report::Report;
pub(super) use sql::{SqlOutcome, run_sql};
