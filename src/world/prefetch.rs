//! In a large town an event would mostly wait for memory. So while one NPC is seen to, the processor is asked for what
//! the next few will need, in stages of which each reads what the last has fetched. This has no other effect.

use crate::content::{LocationId, NpcId};
use crate::world::tables::{Holders, State, Tables, fetch};

/// `ahead` gives the NPC who is woken so many places later.
#[inline]
pub fn for_waking(tables: &Tables, ahead: impl Fn(usize) -> Option<NpcId>) {
    if let Some(id) = ahead(12) {
        rows(tables, id);
    }
    if let Some(id) = ahead(8) {
        what_the_rows_name(tables, id);
    }
    if let Some(id) = ahead(4) {
        slots_held(tables, id);
    }
}

/// The same for those who take their turn.
#[inline]
pub fn for_turns(tables: &Tables, ahead: impl Fn(usize) -> Option<NpcId>) {
    let indexes = tables.content.indexes();
    let searched = |places| {
        let npc = &tables.npcs[ahead(places)?];
        let duty = npc.duty().filter(|_| matches!(npc.state(), State::Claiming))?;
        Some(indexes.items_from_the_entrance.get(duty.location.0))
    };
    if let Some(items) = searched(9) {
        fetch(items);
    }
    if let Some([first, ..]) = searched(6) {
        fetch(&indexes.first_slots[first.0 as usize]);
    }
    for item in searched(3).into_iter().flatten() {
        if let Holders::Every(holders) = tables.claims.holders(&tables.items, *item) {
            fetch(holders);
        }
        fetch(tables.items.get(*item));
    }
}

#[inline]
pub fn rows(tables: &Tables, id: NpcId) {
    fetch(&tables.npcs[id]);
    fetch(tables.npcs.definition(id));
    fetch(tables.needs.gauges(id));
    tables.clock.prefetch(id);
    tables.claims.prefetch(id);
}

#[inline]
fn what_the_rows_name(tables: &Tables, id: NpcId) {
    let npc = &tables.npcs[id];
    if let Some(task) = npc.task() {
        fetch(task);
    }
    if let Some(claim) = tables.claims.step_claim(id) {
        tables.content.indexes().first_slots.get(claim.item.0 as usize).into_iter().for_each(fetch);
    }
    if tables.clock.review_at(id) <= tables.now() {
        tables.npcs.definition(id).places.locations().for_each(|location| branch(tables, location));
    } else if let Some(duty) = npc.duty().filter(|_| npc.journey().is_some()) {
        tables.map.location(duty.location).into_iter().for_each(fetch);
    }
}

#[inline]
fn slots_held(tables: &Tables, id: NpcId) {
    if let Some(claim) = tables.claims.step_claim(id)
        && let Holders::Every(holders) = tables.claims.holders(&tables.items, claim.item)
    {
        fetch(holders);
    }
}

#[inline]
fn branch(tables: &Tables, location: LocationId) {
    tables.content.links.branches().get(location.0 as usize).into_iter().for_each(fetch);
}
