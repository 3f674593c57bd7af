//! Running a stage, and the stages that every town needs.

use crate::content::{LocationId, NpcId};
use crate::fetch::fetch;
use crate::world::tables::Tables;

/// How many NPCs lie between two stages.
pub const GAP: usize = 4;

/// A second has only a few dozen NPCs, so its first ones are fetched for all together.
#[inline]
pub fn stage(number: usize, is_first: bool, ahead: impl Fn(usize) -> Option<NpcId>, fetch_for: impl Fn(NpcId)) {
    if is_first {
        (0..number * GAP).map_while(&ahead).for_each(&fetch_for);
    }
    ahead(number * GAP).into_iter().for_each(fetch_for);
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
pub fn location(tables: &Tables, id: LocationId) {
    tables.map.location(id).into_iter().for_each(fetch);
    tables.content.indexes().items_from_the_entrance.start_of(id.0).into_iter().for_each(fetch);
}
