//! The large tables that need not be compiled again, because an image or the content before an edit has them.

use std::sync::Arc;

use crate::content::defs::NpcDef;
use crate::content::document::{Document, Section, parsed};
use crate::content::{Content, Item, ItemId, Links, Location, LocationId, MOST_NPCS, Npc, NpcId, Table};

/// Each that is none is compiled from the document.
#[derive(Clone, Default)]
pub struct Tables {
    pub locations: Option<Arc<Table<LocationId, Location>>>,
    pub links: Option<Arc<Links>>,
    pub items: Option<Arc<Table<ItemId, Item>>>,
    pub npcs: Option<Arc<Table<NpcId, Npc>>>,
    /// An entity of `items` or `npcs` that its table lacks, or has as it was before.
    pub outdated: Option<(Section, usize)>,
}

impl Tables {
    /// Those that still hold after one section of `before` was edited. Rows refer to other entities by index, so that
    /// takes every index to keep its meaning. `put` is the entity that was replaced or added at the end, if that was all.
    pub fn after_an_edit(before: &Content, after: &Document, section: Section, put: Option<usize>) -> Self {
        let all = Self {
            locations: Some(before.locations.clone()),
            links: Some(before.links.clone()),
            items: Some(before.items.clone()),
            npcs: Some(before.npcs.clone()),
            outdated: None,
        };
        match (section, put) {
            // Such locations are numbered as they are first named, so any edit may renumber them.
            _ if !before.declares_locations => Self::default(),
            (Section::Chains, _) => all,
            (Section::Needs | Section::Schedules, Some(_)) => all,
            (Section::Links, _) => Self { links: None, ..all },
            (Section::Locations, Some(_)) => Self { locations: None, links: None, ..all },
            (Section::Items, Some(index)) => Self { outdated: Some((section, index)), ..all },
            (Section::Items, None) => Self { items: None, ..all },
            (Section::Npcs, Some(index)) if is_one_npc(before, after, index) => {
                Self { outdated: Some((section, index)), ..all }
            }
            (Section::Npcs, _) => Self { items: None, npcs: None, ..all },
            (Section::Needs | Section::Schedules, None) => Self { npcs: None, ..all },
            _ => Self::default(),
        }
    }
}

/// Whether that entry is, and was, no crowd, and there is room for it under its id.
fn is_one_npc(before: &Content, after: &Document, entry: usize) -> bool {
    let Some(def) = after.sections[Section::Npcs].get(entry).map(|json| parsed::<NpcDef>(&json)) else { return false };
    let has_its_row = match before.first_of_entry(entry) {
        Some(old) => before.npcs[old].traits().crowd.is_none(),
        None => before.npcs.names.find(&def.id).is_none() && before.npcs.rows.len() < MOST_NPCS,
    };
    def.count.is_none() && has_its_row
}
