//! Time that an NPC spent badly, and that no command tells of.

use crate::content::Id;
use crate::time::Time;

#[derive(Clone)]
pub struct Waste {
    pub npc_id: Id,
    /// When work was broken off, or a need reached 0.
    pub time: Time,
    pub seconds: Time,
    pub kind: WasteKind,
}

#[derive(Clone)]
pub enum WasteKind {
    /// Stays that led up to an output were broken off, and will be done again.
    Work {
        chain_or_activity: Id,
        output: Id,
    },
    EmptyNeed(Id),
}
