//! What a route search compares: time first, and then the number of legs.

use crate::time::{TIME_LIMIT, Time};

/// Seconds in the high bits, and the number of legs in the low ones.
pub type Cost = i64;

const LEG_BITS: u32 = 20;

/// After one more leg.
#[inline]
pub fn onward(cost: Cost, seconds: Time) -> Cost {
    (cost + (seconds << LEG_BITS) + 1).min(TIME_LIMIT << LEG_BITS)
}

/// With no legs.
#[inline]
pub fn cost_of_seconds(seconds: Time) -> Cost {
    seconds.min(TIME_LIMIT) << LEG_BITS
}

pub fn seconds_of(cost: Cost) -> Time {
    cost >> LEG_BITS
}
