//! The arrival gate, and the steps behind it.

mod block;
mod gate;
mod steps;

pub use block::ActiveBlock;
pub use gate::{Gate, Status, binding_hours};
pub use steps::{Step, steps, timeless_steps};
