//! Moving an item, putting one down and making one. None of these takes an item from anybody.

use super::{claims, report};
use crate::content::defs::Output;
use crate::content::{Item, ItemId, NpcId};
use crate::world::queries::shop;
use crate::world::tables::{BodyChange, Items, Map, Npc, Npcs, Purchase, Subject, Tables, Watchers, Whereabouts};

pub fn mark_watchers(npcs: &mut Npcs, watchers: &Watchers, subject: Subject) {
    watchers.of(subject).for_each(|npc| npcs.mark_dirty(npc));
}

pub fn move_item(tables: &mut Tables, item: ItemId, to: Whereabouts) {
    mark_watchers(&mut tables.npcs, &tables.watchers, Subject::Item(tables.items.name(item)));
    let from = tables.items.lies_at(item);
    tables.items.move_to(item, to);
    tables.claims.note_item_change(&tables.items, item, from);
    if matches!(to, Whereabouts::At(..)) {
        tables.queues.note_freed(item);
    }
}

/// Where the NPC stands, or at the entrance of the last location that it passed.
pub fn at_its_feet(map: &Map, items: &Items, npc: &Npc, item: ItemId) -> Whereabouts {
    let location = npc.location().unwrap_or(items.get(item).location);
    Whereabouts::At(location, npc.position().or(map.entrance(location)))
}

pub fn put_down(tables: &mut Tables, id: NpcId, item: ItemId) {
    move_item(tables, item, at_its_feet(&tables.map, &tables.items, &tables.npcs[id], item));
}

/// Puts a new portable item in the NPC's hands, unless its location has made its fill of them.
pub fn make(tables: &mut Tables, id: NpcId, output: Output) {
    let (items, Output { name, cap, .. }) = (&mut tables.items, &output);
    let has_room = |location: &_| items.output_count(*location, name) < cap.unwrap_or(0);
    let Some(location) = tables.npcs[id].location().filter(has_room) else { return };
    let mut ids = (items.rows().ever_added() + 1..).map(|number| format!("{name}#{number}"));
    let item_id = ids.find(|id| items.find(id).is_none()).unwrap_or_default().into();
    let row = Item::new(items.kind_made_by(&output), location, None, None);
    let item = items.add(item_id, row, true, None);
    move_item(tables, item, Whereabouts::Carried(id));
}

/// Ends the NPC's purchase, if it was made with this many branches running or more.
#[inline]
pub fn take_purchase(npcs: &mut Npcs, id: NpcId, depth: usize) -> Option<Purchase> {
    let mut taken = None;
    if npcs[id].variables().purchase.as_ref().is_some_and(|purchase| purchase.depth >= depth) {
        npcs.edit(id).edit_variables(|variables| taken = variables.purchase.take());
    }
    taken
}

/// The same, and its item is freed, or put back where it lay.
#[inline]
pub fn undo_purchase(tables: &mut Tables, id: NpcId, depth: usize) {
    if let Some(purchase) = take_purchase(&mut tables.npcs, id, depth) {
        return_goods(tables, id, &purchase);
    }
}

pub fn return_goods(tables: &mut Tables, id: NpcId, purchase: &Purchase) {
    if let Some(item) = shop::carried_goods(&tables.items, id, purchase) {
        match shop::shelf(&tables.items, purchase) {
            Some(shelf) => move_item(tables, item, shelf),
            None => put_down(tables, id, item),
        }
        report::body(tables, id, BodyChange::NeedsPlacing);
    } else if let Some(item) = tables.items.find(&purchase.item) {
        claims::release_chain_claims_on(tables, id, item);
    }
}
