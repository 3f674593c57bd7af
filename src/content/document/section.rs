//! The sections of the content format.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// A setting, or a list of entities. A setting counts as a list of none or one.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, Deserialize, Serialize,
)]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    Edition,
    Calendar,
    UnitsPerMetre,
    Vocabulary,
    Facts,
    Locations,
    Links,
    Items,
    Activities,
    Chains,
    Needs,
    Schedules,
    Npcs,
}

impl Section {
    /// In the order of a document.
    pub const ALL: [Self; 13] = [
        Self::Edition,
        Self::Calendar,
        Self::UnitsPerMetre,
        Self::Vocabulary,
        Self::Facts,
        Self::Locations,
        Self::Links,
        Self::Items,
        Self::Activities,
        Self::Chains,
        Self::Needs,
        Self::Schedules,
        Self::Npcs,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_a_list(self) -> bool {
        self >= Self::Facts
    }

    /// Of one of its entities.
    pub fn pointer(self, index: usize) -> String {
        if self.is_a_list() { format!("/{}/{index}", self.name()) } else { format!("/{}", self.name()) }
    }

    /// The entity that a pointer leads into, and the rest of the pointer.
    pub fn entity_at(pointer: &str) -> Option<(Self, usize, &str)> {
        fn first(pointer: &str) -> Option<(&str, &str)> {
            let pointer = pointer.strip_prefix('/')?;
            Some(pointer.split_at(pointer.find('/').unwrap_or(pointer.len())))
        }
        let (name, rest) = first(pointer)?;
        let section: Self = name.parse().ok()?;
        let (index, rest) = if section.is_a_list() { first(rest)? } else { ("0", rest) };
        Some((section, index.parse().ok()?, rest))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct BySection<T>([T; Section::ALL.len()]);

impl<T> Index<Section> for BySection<T> {
    type Output = T;

    fn index(&self, section: Section) -> &T {
        &self.0[section as usize]
    }
}

impl<T> IndexMut<Section> for BySection<T> {
    fn index_mut(&mut self, section: Section) -> &mut T {
        &mut self.0[section as usize]
    }
}
