//! The items of a world's edit, and those that a removed NPC leaves behind.

use super::upsets::EDITED;
use super::{claims, deferral, goods, items, queues, stop};
use crate::content::{Fingerprints, Id, Item, ItemId, NpcId};
use crate::world::queries::prints::{ItemChange, ItemPrints};
use crate::world::tables::{Tables, Whereabouts};

/// In place of the item with that name, if there is one. Its holders are treated as a patch of the content would.
pub fn put(tables: &mut Tables, name: Id, row: Item) {
    let (old, mut to) = (tables.items.find(&name), Whereabouts::At(row.location, row.position()));
    if let Some(item) = old {
        deferral::catch_up_holders(tables, item);
        let before = tables.items.get(item);
        // Where the game or an NPC has put it counts, unless the edit moves it.
        if Whereabouts::At(before.location, before.position()) == to {
            to = tables.items.whereabouts(item);
        }
        let is_taken_away =
            !matches!((to, tables.items.lies_at(item)), (Whereabouts::At(to, _), Some(from)) if to == from);
        match ItemPrints::of(tables, before).change_to(tables, Fingerprints::Current, &row) {
            ItemChange::Harmless => {}
            ItemChange::Rearranging if !is_taken_away => send_holders_to_it_again(tables, item),
            ItemChange::Rearranging | ItemChange::Evicting => items::clear(tables, item, None, EDITED),
        }
    }
    let from = old.and_then(|item| tables.items.lies_at(item));
    let item = define(tables, name, row, None);
    if !matches!(to, Whereabouts::Carried(_)) {
        goods::move_item(tables, item, to);
        tables.claims.note_item_change(&tables.items, item, from);
    }
    from.into_iter().for_each(|location| queues::dismiss_the_hopeless(tables, location, None));
}

/// The item must then be moved. A load gives the `number` that it had among the added.
pub fn define(tables: &mut Tables, name: Id, row: Item, number: Option<u32>) -> ItemId {
    let known = tables.items.rows().find(&name).filter(|_| number.is_none());
    let item = known.unwrap_or_else(|| tables.items.add(name, row.clone(), false, number));
    tables.claims.allow_resizing(item);
    tables.items.define(item, row);
    item
}

fn send_holders_to_it_again(tables: &mut Tables, item: ItemId) {
    for npc in tables.claims.holders(&tables.items, item).npcs().collect::<Vec<_>>() {
        stop::choose_again(tables, npc, EDITED);
        claims::stand_up(tables, npc);
    }
}

/// What the NPC owned becomes the heir's, or else that of its other owners, or anybody's.
pub fn pass_on(tables: &mut Tables, owner: NpcId, heir: Option<NpcId>) {
    for item in tables.items.owned_by(owner) {
        let others = tables.items.get(item).owning_npcs().filter(|npc| *npc != owner);
        let owners = others.chain(heir).collect();
        tables.items.set_owners(item, owners);
        tables.claims.note_item_change(&tables.items, item, None);
        tables.queues.note_freed(item);
    }
}
