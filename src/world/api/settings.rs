//! What is chosen once, when a world is made.

use super::error::Error;
use crate::time::{DAY, Time};

/// What is chosen once, when a world is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The source of all its randomness.
    pub seed: u64,
    /// What becomes of an NPC after three failed orders.
    pub policy: StuckPolicy,
    /// Game seconds that an order may run past twice its expected time. 0 is one real minute.
    pub order_grace_seconds: Time,
}

/// What becomes of an embodied NPC whose orders keep failing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StuckPolicy {
    /// It idles until its next block.
    #[default]
    Idle,
    /// It is placed where the order would have taken it.
    Teleport,
}

impl Settings {
    pub(crate) fn validate(self) -> Result<(), Error> {
        let grace = self.order_grace_seconds;
        if (0..=DAY).contains(&grace) { Ok(()) } else { Err(Error::GraceOutOfRange(grace)) }
    }
}
