//! What is chosen once, when a world is made.

use super::error::Error;
use crate::time::{DAY, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub seed: u64,
    pub policy: Policy,
    /// Game seconds that an order may run past twice its expected time. 0 is one real minute.
    pub order_grace_seconds: Time,
}

/// What becomes of an embodied NPC whose orders keep failing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    #[default]
    Idle,
    Teleport,
}

impl Settings {
    pub fn validate(self) -> Result<(), Error> {
        let grace = self.order_grace_seconds;
        if (0..=DAY).contains(&grace) { Ok(()) } else { Err(Error::GraceOutOfRange(grace)) }
    }
}
