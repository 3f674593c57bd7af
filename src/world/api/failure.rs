//! What went wrong.

use strum::IntoStaticStr;

use crate::time::Time;

/// Why an action or order failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    // The first four are in the order of how near a search came.
    /// No item, route or place matches.
    NoMatch,
    /// Every match is outside the zone, or there is no such zone.
    WrongZone,
    /// Every match is somebody else's.
    Ownership,
    /// Every match is taken.
    NoFreeSlot,
    /// There is no route, or the item is out of reach.
    Unreachable,
    /// The game did not report by the deadline, or a `finally` ran out of time.
    TimedOut,
    /// The game reported it as failed.
    Reported,
}

/// An action or order that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The kind of reason.
    pub cause: Cause,
    /// The action's name, a step's, a need's, or `navigate`.
    pub action: String,
    /// The reason, as a sentence.
    pub detail: String,
    /// When it failed.
    pub time: Time,
}
