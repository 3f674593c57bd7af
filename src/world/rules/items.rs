//! Taking an item out of a location, and away from those who hold it or wait for it.

use super::{claims, goods, interrupts, queues, report, stop};
use crate::content::{ItemId, NpcId};
use crate::world::tables::{Aim, BodyChange, Slot, Tables, Target, Whereabouts};

/// Everyone but `spared` who holds the item or is making for it lets go, and chooses again.
pub fn clear(tables: &mut Tables, item: ItemId, spared: Option<NpcId>, reason: &'static str) {
    for (index, holder) in tables.claims.holders(&tables.items, item).held().collect::<Vec<_>>() {
        match holder.npc() {
            Some(npc) if Some(npc) == spared => {}
            Some(npc) => stop::evict(tables, npc, item, reason),
            None => {
                claims::release_for_player(&mut tables.claims, &mut tables.queues, &tables.items, Slot { item, index })
            }
        }
    }
    if let Whereabouts::Carried(npc) = tables.items.whereabouts(item)
        && Some(npc) != spared
    {
        if tables.npcs[npc].aim().item() == Some(item) {
            stop::choose_again(tables, npc, reason);
        }
        report::body(tables, npc, BodyChange::NeedsPlacing);
    }
}

/// For an item that has been cleared, unless it stays in its location.
pub fn relocate(tables: &mut Tables, item: ItemId, to: Whereabouts) {
    let (from, row) = (tables.items.lies_at(item), tables.items.get(item).clone());
    goods::move_item(tables, item, to);
    if let Some(location) = from.filter(|_| tables.items.lies_at(item) != from) {
        queues::dismiss_the_hopeless(tables, location, Some((item, &row)));
    }
}

pub fn take(tables: &mut Tables, id: NpcId, item: ItemId) {
    // Somebody may have taken another of its slots meanwhile.
    clear(tables, item, Some(id), "somebody picked the item up");
    claims::let_go_of(tables, id, item);
    relocate(tables, item, Whereabouts::Carried(id));
}

/// The NPC goes on with its action.
pub fn consume(tables: &mut Tables, id: NpcId, item: ItemId) {
    report::consumption(tables, id, item);
    claims::let_go_of(tables, id, item);
    let (name, was_made) = (tables.items.name(item), tables.items.is_output(item));
    let npc = tables.npcs.edit(id);
    npc.set_beside(npc.beside().filter(|it| *it != Target::Item(item)));
    if npc.aim().item() == Some(item) {
        npc.edit_task(|task| task.aim = Aim { target: None, slot: None, ..task.aim });
    }
    remove_sparing(tables, item, Some(id));
    // A save would otherwise grow with every loaf that was ever eaten.
    if was_made {
        tables.items.forget_the_removal_of(&name);
    }
}

pub fn remove(tables: &mut Tables, item: ItemId) {
    remove_sparing(tables, item, None);
}

fn remove_sparing(tables: &mut Tables, item: ItemId, spared: Option<NpcId>) {
    for name in tables.interrupts.aimed_at(item).cloned().collect::<Vec<_>>() {
        interrupts::end(tables, &name);
    }
    clear(tables, item, spared, "the item was removed");
    relocate(tables, item, Whereabouts::Removed);
}
