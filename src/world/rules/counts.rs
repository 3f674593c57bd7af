//! Keeps the tallies true. It looks only at the NPCs and items that have changed since it last did.

use crate::world::queries::actor::Actor;
use crate::world::queries::counts::{of_an_item, of_an_npc, where_it_counts};
use crate::world::tables::{Countable, Tables};

#[inline]
pub fn tally(tables: &mut Tables) {
    if tables.counts.is_empty() {
        return;
    }
    let (now, mut items) = (tables.now(), tables.items.take_uncounted());
    for npc in tables.npcs.take_uncounted() {
        tables.counts.enter(Countable::Npc(npc), of_an_npc(Actor::of(tables, npc)), now);
        if tables.counts.note_carrier(npc, where_it_counts(&tables.npcs[npc])) {
            items.extend(tables.items.carried_by(npc));
        }
    }
    for item in items {
        tables.counts.enter(Countable::Item(item), of_an_item(tables, item), now);
    }
}
