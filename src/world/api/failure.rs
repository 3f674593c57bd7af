//! What went wrong.

use strum::IntoStaticStr;

use crate::time::Time;

/// Why an action or order failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    // The first four are in the order of how near a search came.
    NoMatch,
    WrongZone,
    Ownership,
    NoFreeSlot,
    Unreachable,
    TimedOut,
    /// The game reported it as failed.
    Reported,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub cause: Cause,
    /// The action's name, a step's, a need's, or `navigate`.
    pub action: String,
    pub detail: String,
    pub time: Time,
}
