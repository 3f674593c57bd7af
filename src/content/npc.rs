//! NPCs, compiled. Most have only a schedule, places and a speed, so the rest is kept apart.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::defs::Meta;
use super::{FactId, FactValue, Id, NeedId, Places, ScheduleId};

/// In all of the content, crowds included.
pub const MOST_NPCS: usize = 5_000_000;

#[derive(Clone, Debug, Default)]
pub struct Npc {
    /// Its index in `npcs`, which a crowd shares.
    pub entry: u32,
    pub schedule: Option<ScheduleId>,
    pub places: Places,
    pub speed: f64,
    /// Its entry has nothing but an id and a schedule, as when only a sheet declares it.
    pub is_bare: bool,
    pub(super) traits: Option<Arc<Traits>>,
}

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Traits {
    pub name: Option<String>,
    /// The id and the size of the crowd that it is one of.
    pub crowd: Option<(Id, u32)>,
    /// None for all that the content has.
    pub needs: Option<Vec<NeedId>>,
    /// Those that it starts with, sorted.
    pub facts: Vec<(FactId, FactValue)>,
    pub meta: Option<Meta>,
}

static NO_TRAITS: Traits = Traits { name: None, crowd: None, needs: None, facts: Vec::new(), meta: None };

impl Npc {
    /// One who has no places, such as whoever is later given a schedule that nobody follows.
    pub fn with_speed(speed: f64) -> Self {
        Self { speed, ..Self::default() }
    }

    #[inline]
    pub fn traits(&self) -> &Traits {
        self.traits.as_deref().unwrap_or(&NO_TRAITS)
    }

    pub fn facts(&self) -> &[(FactId, FactValue)] {
        &self.traits().facts
    }

    pub fn has_need(&self, need: NeedId) -> bool {
        self.traits().needs.as_ref().is_none_or(|needs| needs.contains(&need))
    }

    /// 1 for an NPC that is no crowd's.
    pub fn size_of_its_entry(&self) -> usize {
        self.traits().crowd.as_ref().map_or(1, |(_, count)| *count as usize)
    }
}
