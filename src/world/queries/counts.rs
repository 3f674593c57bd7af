//! Which counts an NPC or an item adds one to.

use super::actor::{Actor, block_of};
use super::cursor::is_last_step;
use super::schedule::look_up;
use crate::content::{Block, Counted, FactId, Groups, ItemId, LocationId};
use crate::world::tables::{CountIds, Npc, State, Tables, Whereabouts};

fn counts_at<'a>(
    tables: &'a Tables,
    index: &'a Groups<FactId>,
    location: Option<LocationId>,
) -> impl Iterator<Item = (FactId, &'a Counted)> {
    let facts = location.map_or(&[][..], |location| index.get(location.0));
    facts.iter().filter_map(|fact| Some((*fact, &tables.content.facts[*fact].count.as_ref()?.of)))
}

pub fn where_it_counts(npc: &Npc) -> Option<LocationId> {
    npc.inside().filter(|_| !npc.is_out_of_the_world())
}

/// The block at whose location and last step it is. One who is being placed counts as at that of its schedule.
fn block_at_its_station(actor: Actor<'_>) -> Option<&Block> {
    let duty = match actor.npc.state() {
        State::Undecided if actor.npc.is_being_placed() && !actor.npc.is_held() => look_up(actor)?.1,
        _ => actor.npc.task().filter(|task| is_last_step(actor, task.cursor.step)).and(actor.npc.duty()),
    };
    duty.filter(|duty| actor.npc.is_at(duty.location)).map(|duty| block_of(actor.tables, duty))
}

pub fn of_an_npc(actor: Actor) -> CountIds {
    let is_in = |counted: &Counted| match counted {
        Counted::Items(_) => false,
        Counted::Workers(tag) => block_at_its_station(actor).is_some_and(|block| block.is_work_at(tag)),
        Counted::Npcs(set) => set.contains(actor.id, actor.definition()),
    };
    let here = counts_at(actor.tables, &actor.content().indexes().counts_of_npcs, where_it_counts(actor.npc));
    here.filter(|(_, it)| is_in(it)).map(|(fact, _)| fact).collect()
}

pub fn of_an_item(tables: &Tables, item: ItemId) -> CountIds {
    let location = match tables.items.whereabouts(item) {
        Whereabouts::At(location, _) => Some(location),
        Whereabouts::Carried(npc) => where_it_counts(&tables.npcs[npc]),
        Whereabouts::Removed => None,
    };
    let is_in = |counted: &Counted| matches!(counted, Counted::Items(it) if tables.items.get(item).kind.passes(it));
    let there = counts_at(tables, &tables.content.indexes().counts_of_items, location);
    there.filter(|(_, it)| is_in(it)).map(|(fact, _)| fact).collect()
}

/// Whether a count will change when the NPC gets to the last step of its block.
#[inline]
pub fn is_counted_at_its_station(actor: Actor) -> bool {
    !actor.tables.counts.is_empty() && is_its_work_counted(actor)
}

#[inline(never)]
fn is_its_work_counted(actor: Actor) -> bool {
    let is_its_work =
        |it: &Counted| matches!(it, Counted::Workers(tag) if actor.block().is_some_and(|it| it.is_work_at(tag)));
    counts_at(actor.tables, &actor.content().indexes().counts_of_npcs, actor.npc.inside())
        .any(|(_, it)| is_its_work(it))
}
