//! Where items are and who holds their slots.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{HolderTable, Slot};
use crate::content::Owner;
use crate::content::defs::Point;
use crate::content::{Content, Id, Item, ItemId, LocationId, NpcId};

#[derive(Deserialize, Serialize)]
pub struct Stock {
    #[serde(skip)]
    pub holders: HolderTable,
    pub players: BTreeMap<Slot, Id>,
    /// Items that are not where the content has them, and all added ones.
    pub moved: BTreeMap<ItemId, Whereabouts>,
    /// The moved items that lie at each location.
    #[serde(skip)]
    pub lying: BTreeSet<(LocationId, ItemId)>,
    /// Their ids follow the content's, and are never used again.
    pub added: BTreeMap<ItemId, Added>,
    #[serde(skip)]
    pub added_by_name: BTreeMap<Id, ItemId>,
    pub next_id: u32,
    /// How many outputs of each name exist, by the location that made them.
    pub outputs: BTreeMap<(LocationId, Id), u32>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "SavedItem", into = "SavedItem")]
pub struct Added {
    pub item: Item,
    pub is_output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Whereabouts {
    At(LocationId, Option<Point>),
    Carried(NpcId),
    Removed,
}

/// The definition is JSON, so that the content format may grow.
#[derive(Deserialize, Serialize)]
struct SavedItem {
    def: String,
    location: LocationId,
    owner: Option<Owner>,
    tags: Vec<Id>,
    is_output: bool,
}

impl From<Added> for SavedItem {
    fn from(Added { item, is_output, .. }: Added) -> Self {
        let def = serde_json::to_string(&item.def).unwrap_or_default();
        Self { def, location: item.location, owner: item.owner, tags: item.tags.to_vec(), is_output }
    }
}

impl TryFrom<SavedItem> for Added {
    type Error = serde_json::Error;

    fn try_from(SavedItem { def, location, owner, tags, is_output }: SavedItem) -> Result<Self, Self::Error> {
        let item = Item::new(serde_json::from_str(&def)?, location, owner, tags.into());
        Ok(Self { item, is_output })
    }
}

impl Stock {
    pub fn new(content: &Content) -> Self {
        Self {
            holders: HolderTable::new(content.indexes()),
            players: BTreeMap::new(),
            moved: BTreeMap::new(),
            lying: BTreeSet::new(),
            added: BTreeMap::new(),
            added_by_name: BTreeMap::new(),
            next_id: content.items.rows.len() as u32,
            outputs: BTreeMap::new(),
        }
    }
}
