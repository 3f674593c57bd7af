//! Items, and the kinds that alike ones share.

use std::collections::HashMap;
use std::sync::Arc;

use super::Compiler;
use crate::content::defs::{ItemDef, OwnerDef, SeatsDef, entries};
use crate::content::document::{Entities, Section, parsed};
use crate::content::{Item, ItemId, ItemKind, NpcId, Owner, Table, json_text};
use crate::problem::{At, Code, Problem};

#[derive(Default)]
pub(super) struct Kinds {
    by_json: HashMap<String, Arc<ItemKind>>,
    /// Alike items are nearly always listed together.
    last: Arc<ItemKind>,
}

impl Kinds {
    fn shared(&mut self, kind: ItemKind) -> Arc<ItemKind> {
        if *self.last != kind {
            self.last = self.by_json.entry(json_text(&kind)).or_insert_with(|| Arc::new(kind)).clone();
        }
        self.last.clone()
    }
}

impl Compiler<'_> {
    pub(super) fn items(&mut self, defs: &Entities) -> Table<ItemId, Item> {
        let (mut items, mut kinds) = (Table::with_capacity(defs.count()), Kinds::default());
        defs.each(|index, json| self.put_item(&mut items, index, json, &mut kinds));
        items.names.shrink_to_fit();
        items
    }

    /// In place of the item with that index, or after the last.
    pub(super) fn put_item(&mut self, items: &mut Table<ItemId, Item>, index: usize, json: &str, kinds: &mut Kinds) {
        let def: ItemDef = parsed(json);
        let id = def.id.clone();
        items.put(index, &id, self.item(def, kinds, At::ROOT.key(Section::Items.name()).index(index)));
    }

    pub(super) fn item(&mut self, def: ItemDef, kinds: &mut Kinds, at: At) -> Item {
        let location = self.find_location(&def.location, at.key("location"));
        let at = at.key("owner");
        let owner = match &def.owner {
            Some(OwnerDef { npc: Some(npc), .. }) => self.find_npc(npc, at.key("npc")).map(Owner::Npc),
            Some(OwnerDef { home: Some(home), .. }) => self.find_location(home, at.key("home")).map(Owner::Home),
            Some(OwnerDef { work: Some(work), .. }) => self.find_location(work, at.key("work")).map(Owner::Work),
            _ => None,
        };
        let (list, names) = (at.key("npcs"), def.owner.iter().flat_map(|owner| entries(&owner.npcs)));
        let npcs: Vec<NpcId> = names.filter_map(|(index, npc)| self.find_npc(npc, list.index(index))).collect();
        let position = def.position;
        let item = Item::new(kinds.shared(def.into()), location.unwrap_or(Item::NOWHERE), position, owner);
        if npcs.is_empty() { item } else { item.with_owners(npcs) }
    }
}

pub(super) fn unused_seats(item: &Item, at: At) -> Option<Problem> {
    matches!(&item.kind.seats, Some(SeatsDef::Listed(seats)) if seats.len() > u16::MAX.into()).then(|| {
        let message = format!("only the first {} of these seats are used", u16::MAX);
        Problem::new(Code::NoEffect, at.key("seats"), message, "spread them over several items")
    })
}

/// Every world holds four bytes for each.
pub(super) fn too_many_slots(items: &[Item]) -> Option<Problem> {
    const MOST_SLOTS: u64 = 100_000_000;
    let slots: u64 = items.iter().map(|item| u64::from(item.slots())).sum();
    let message = format!("the items have {slots} slots and seats in all, and the limit is {MOST_SLOTS}");
    (slots > MOST_SLOTS)
        .then(|| Problem::new(Code::Contract, "/items/0", message, "lower the `slots` or `seats` of some"))
}
