//! What an NPC has been doing, as a world's record of stints has it.

use serde::Serialize;

use super::view::NpcState;
use crate::content::Id;
use crate::time::Time;

/// It lasts until the NPC's next one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordedStint {
    pub start_time: Time,
    /// None for time that the clock jumped over.
    pub occupation: Option<Occupation>,
}

/// What stays the same throughout a stint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occupation {
    pub state: NpcState,
    /// That of its block or its interrupt, wherever the NPC is meanwhile.
    pub location_id: Option<Id>,
    pub motive: Option<Motive>,
}

/// Why an NPC does what it does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Motive {
    pub kind: MotiveKind,
    pub id: Id,
    /// An interrupt has none.
    pub activity: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MotiveKind {
    Block,
    Need,
    Interrupt,
    /// A chain that runs as another's `finally`.
    Finally,
}
