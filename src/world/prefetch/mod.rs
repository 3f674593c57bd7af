//! In a large town an event would mostly wait for memory. So while one NPC is seen to, the processor is asked for what
//! the next few will need, in stages of which each reads what the last has fetched. This has no other effect.

mod jobs;
mod stages;

use crate::content::{ItemId, NpcId};
use crate::fetch::fetch;
use crate::world::tables::{Holders, State, Tables};
use stages::{location, rows, stage};

/// With more NPCs than this in one second, the rows of those who were woken first have left the cache again.
const MANY: usize = 128;

/// Before the NPC with this index is woken.
#[inline]
pub fn for_waking(tables: &Tables, due: &[NpcId], index: usize) {
    let ahead = |places| due.get(index + places).copied();
    stage(3, index == 0, ahead, |id| rows(tables, id));
    stage(2, index == 0, ahead, |id| what_the_rows_name(tables, id));
    stage(1, index == 0, ahead, |id| what_those_name(tables, id));
    let has_many_chains = tables.content.chains.rows.len() > MANY;
    // So that it meets every state of the random towns, which have few.
    #[cfg(test)]
    let has_many_chains = has_many_chains || crate::world::tests::audit::is_on();
    if has_many_chains {
        jobs::for_waking(tables, due, index);
    }
}

/// Before `id` takes its turn.
#[inline]
pub fn for_a_turn(tables: &Tables, id: NpcId, is_first: bool) {
    let others = tables.clock.turns_ahead();
    let ahead = |places: usize| if places == 0 { Some(id) } else { others.iter().nth_back(places - 1).copied() };
    let first_slots = &tables.content.indexes().first_slots;
    if others.len() > MANY {
        stage(5, is_first, ahead, |id| rows(tables, id));
        stage(4, is_first, ahead, |id| {
            tables.npcs[id].task().into_iter().for_each(fetch);
            tables.npcs[id].inside().into_iter().for_each(|it| location(tables, it));
        });
    }
    stage(3, is_first, ahead, |id| {
        searched(tables, id).iter().take(1).for_each(|it| fetch(&first_slots[it.0 as usize]))
    });
    stage(2, is_first, ahead, |id| searched(tables, id).iter().step_by(8).for_each(|item| slots(tables, *item)));
    stage(1, is_first, ahead, |id| {
        let is_free = |item: &&ItemId| tables.claims.holders(&tables.items, **item).first_free().is_some();
        searched(tables, id).iter().filter(is_free).take(1).for_each(|item| fetch(tables.items.get(*item)));
    });
}

/// Before the NPC with this index reacts.
#[inline]
pub fn for_reacting(tables: &Tables, due: &[NpcId], index: usize) {
    if due.len() > MANY {
        let ahead = |places| due.get(index + places).copied();
        stage(2, index == 0, ahead, |id| rows(tables, id));
        stage(1, index == 0, ahead, |id| tables.npcs[id].task().into_iter().for_each(fetch));
    }
}

#[inline]
fn searched(tables: &Tables, id: NpcId) -> &[ItemId] {
    let npc = &tables.npcs[id];
    let duty = npc.duty().filter(|_| matches!(npc.state(), State::Claiming));
    duty.map_or(&[], |duty| tables.content.indexes().items_from_the_entrance.get(duty.location.0))
}

#[inline]
fn what_the_rows_name(tables: &Tables, id: NpcId) {
    let (npc, indexes) = (&tables.npcs[id], tables.content.indexes());
    npc.task().into_iter().for_each(fetch);
    if let Some(log) = &*tables.stints {
        log.prefetch(id, npc.duty());
    }
    if let Some(claim) = tables.claims.step_claim(id) {
        indexes.first_slots.get(claim.item.0 as usize).into_iter().for_each(fetch);
        npc.task().and_then(|_| tables.items.rows().get(claim.item)).into_iter().for_each(fetch);
    }
    if let Some(destination) = npc.destination() {
        location(tables, destination);
    } else {
        tables.npcs.definition(id).places.named().first().into_iter().for_each(fetch);
    }
}

#[inline]
fn what_those_name(tables: &Tables, id: NpcId) {
    if let Some(claim) = tables.claims.step_claim(id) {
        slots(tables, claim.item);
    }
    if let Some(destination) = tables.npcs[id].destination() {
        fetch(tables.content.indexes().items_from_the_entrance.get(destination.0));
    } else if tables.clock.review_at(id) <= tables.now() {
        let branches = tables.content.links.branches();
        tables.npcs.definition(id).places.locations().filter_map(|it| branches.get(it.0 as usize)).for_each(fetch);
    }
}

#[inline]
fn slots(tables: &Tables, item: ItemId) {
    if let Holders::Every(holders) = tables.claims.holders(&tables.items, item) {
        fetch(holders);
    }
}
