//! Finds the few days and sets of facts that stand for all of them.

pub mod cases;
pub mod contest;
pub mod days;
pub mod possibility;
pub mod requirement;
pub mod solver;
