//! The arrival gate, and the steps behind it.

mod block;
mod duties;
mod gate;
mod steps;

pub use block::ActiveBlock;
pub use duties::{DutyEvidence, DutyVerdict, duties};
pub use gate::{Gate, Status, binding_hours};
pub use steps::{Circumstances, Step, steps, timeless_steps};
