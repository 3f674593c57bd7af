//! Where items are and who holds their slots.

use std::collections::{BTreeMap, BTreeSet};

use super::{HolderTable, Slot};
use crate::content::defs::Point;
use crate::content::{Content, Id, Item, ItemId, LocationId, NpcId};

pub struct Stock {
    pub holders: HolderTable,
    pub players: BTreeMap<Slot, Id>,
    /// Items that are not where the content has them, and all added ones.
    pub moved: BTreeMap<ItemId, Whereabouts>,
    /// The moved items that lie at each location.
    pub lying: BTreeSet<(LocationId, ItemId)>,
    /// Their ids follow the content's, and are never used again.
    pub added: BTreeMap<ItemId, Added>,
    pub added_by_name: BTreeMap<Id, ItemId>,
    pub next_id: u32,
    /// How many outputs of each name exist, by the location that made them.
    pub outputs: BTreeMap<(LocationId, Id), u32>,
}

#[derive(Clone, Debug)]
pub struct Added {
    pub id: Id,
    pub item: Item,
    pub is_output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    At(LocationId, Option<Point>),
    Carried(NpcId),
    Removed,
}

impl Stock {
    /// The caller says where it is.
    pub fn insert_added(&mut self, id: ItemId, added: Added) {
        self.added_by_name.insert(added.id.clone(), id);
        if let Some(name) = added.item.kind.name.clone().filter(|_| added.is_output) {
            *self.outputs.entry((added.item.location, name)).or_default() += 1;
        }
        self.added.insert(id, added);
    }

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
