//! A few chains stay in the cache. Those of a town with a job for each workshop do not, nor do its schedules, counts and goods.

use smallvec::SmallVec;

use super::stages::{GAP, location, rows, stage};
use crate::content::{Condition, NpcId};
use crate::fetch::{fetch, fetch_all};
use crate::world::queries::actor::{Actor, blocks_of};
use crate::world::queries::cursor::{action_at, main_chain};
use crate::world::tables::{Stage, Tables};

#[inline(never)]
pub fn for_waking(tables: &Tables, due: &[NpcId], index: usize) {
    let (ahead, is_first) = (|places| due.get(index + places).copied(), index == 0);
    stage(7, is_first, ahead, |id| rows(tables, id));
    stage(6, is_first, ahead, |id| its_task(Actor::of(tables, id)));
    stage(5, is_first, ahead, |id| its_block_and_chain(Actor::of(tables, id)));
    stage(4, is_first, ahead, |id| its_action(Actor::of(tables, id)));
    stage(3, is_first, ahead, |id| what_may_follow(Actor::of(tables, id)));
    stage(2, is_first, ahead, |id| what_that_reads(Actor::of(tables, id)));
    if index.is_multiple_of(8 * GAP) {
        their_loads(tables, &due[index..due.len().min(index + 8 * GAP)]);
    }
}

fn its_task(Actor { tables, id, npc, .. }: Actor) {
    npc.task().into_iter().for_each(fetch);
    npc.duty().into_iter().for_each(|duty| fetch(blocks_of(tables, duty.source)));
    npc.prefetch_memory();
    tables.content.npcs.names.prefetch(id);
    tables.counts.prefetch(id);
}

fn its_block_and_chain(actor @ Actor { tables, id, npc, .. }: Actor) {
    fetch(npc.variables());
    tables.content.npcs.names.prefetch_text(id);
    npc.cursor().chain.into_iter().for_each(|chain| tables.content.prefetch_chain(chain));
    match npc.duty() {
        Some(duty) if tables.clock.review_at(id) <= tables.now() => blocks_of(tables, duty.source).prefetch(),
        _ => actor.block().into_iter().for_each(fetch_all),
    }
}

fn its_action(actor @ Actor { tables, npc, .. }: Actor) {
    action_at(actor, npc.cursor()).into_iter().for_each(fetch_all);
    main_chain(actor).into_iter().for_each(|chain| tables.content.prefetch_chain(chain));
    if let Some(site) = npc.duty().map(|duty| duty.location) {
        let indexes = tables.content.indexes();
        location(tables, site);
        indexes.counts_of_items.start_of(site.0).into_iter().chain(indexes.items.start_of(site.0)).for_each(fetch);
        tables.content.links.branches().get(site.0 as usize).into_iter().for_each(fetch);
    }
}

/// The next action, or the first of a new lap.
fn what_may_follow(actor @ Actor { tables, npc, .. }: Actor) {
    let (content, cursor) = (actor.content(), npc.cursor());
    let Some((chain, first)) = cursor.chain.zip(main_chain(actor)) else { return };
    if matches!(npc.stage(), Some(Stage::Dwell | Stage::Recount)) {
        let next = content.chains[chain].actions.get(cursor.action as usize + 1);
        next.or(content.chains[first].actions.first()).into_iter().for_each(fetch_all);
        content.otherwise(first).into_iter().for_each(|chain| content.prefetch_chain(chain));
    }
    content.requirement(first).into_iter().for_each(|when| fetch(&when.facts[..]));
    npc.inside().into_iter().for_each(|here| fetch(tables.content.indexes().items.get(here.0)));
}

/// The counts of its requirement, and the items among which it may look for one to use up.
fn what_that_reads(actor @ Actor { npc, .. }: Actor) {
    let content = actor.content();
    let requirement = main_chain(actor).and_then(|chain| content.requirement(chain));
    let tests = requirement.map_or(&[][..], |Condition { facts, .. }| facts);
    tests.iter().take(2).for_each(|(fact, _)| fetch(&content.facts[*fact]));
    let consumes =
        npc.stage() == Some(Stage::Approach) && action_at(actor, npc.cursor()).is_some_and(|it| it.consumes.is_some());
    let lying = npc.inside().filter(|_| consumes).map_or(&[][..], |here| content.indexes().items.get(here.0));
    lying.iter().take(32).for_each(|item| fetch(&content.items[*item]));
}

/// A hash table cannot be asked ahead, only read. Readings that come in a row at least wait together.
fn their_loads(tables: &Tables, npcs: &[NpcId]) {
    let in_hand: SmallVec<[_; 8 * GAP]> =
        npcs.iter().filter_map(|id| tables.items.carried_by(*id).last().copied()).collect();
    in_hand.iter().for_each(|item| tables.items.prefetch(*item));
    in_hand.iter().filter_map(|item| tables.items.rows().get(*item)).for_each(fetch);
    in_hand.iter().for_each(|item| tables.counts.prefetch_item(*item));
}
