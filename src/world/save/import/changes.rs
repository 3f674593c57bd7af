//! What a load reports: the things that a save depends on, and that are no longer as they were.

use strum::IntoStaticStr;

use crate::content::Id;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub kind: Kind,
    pub id: Id,
    pub fate: Fate,
}

/// In the order of a report, whose causes come before the NPCs that they touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Location,
    Link,
    Item,
    Chain,
    Schedule,
    Fact,
    Need,
    Block,
    Interrupt,
    Npc,
}

/// What became of something that a save depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fate {
    /// The content no longer has it.
    Removed,
    /// It was edited. For an NPC: what it was doing was, so it stops where it is and chooses again.
    Edited,
    /// An NPC that the save never knew.
    Added,
    /// An NPC whose location is gone, or whose state makes no sense. It is placed by its schedule.
    Placed,
}
