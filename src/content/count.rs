//! A fact's `counts`, compiled.

use super::defs::ItemFilter;
use super::{ActivityKind, Block, Id, LocationId, NpcSet, matches_tag};

/// A number that a world keeps.
#[derive(Debug)]
pub struct Count {
    pub location: LocationId,
    pub of: Counted,
}

#[derive(Debug)]
pub enum Counted {
    /// Those lying there, or carried by an NPC there.
    Items(ItemFilter),
    /// The NPCs at the last step of a work block with this tag.
    Workers(Id),
    Npcs(NpcSet),
}

impl Block {
    /// Whether it is work at that tag. Either tag may have more segments than the other.
    pub fn is_work_at(&self, tag: &str) -> bool {
        self.kind == ActivityKind::Work
            && self.interaction_tag.as_ref().is_some_and(|own| matches_tag(own, tag) || matches_tag(tag, own))
    }
}
