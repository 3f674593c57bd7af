//! Edits that no schedule shows, though a living world may.

use std::collections::HashSet;

use super::Both;
use crate::content::defs::{ChainDef, LocationDef, ScheduleDef};
use crate::content::{Content, Id, Item, NpcId};

/// `kept` are the NPCs of both towns, and `followed_chains` those that their schedules run.
pub fn edits(contents: Both<&Content>, kept: &[Both<NpcId>], followed_chains: &HashSet<Id>) -> Vec<&'static str> {
    let [old, new] = contents;
    let needs = |side: usize, npcs: &Both<NpcId>| {
        &contents[side].defs.npcs[contents[side].npcs[npcs[side]].entry as usize].needs
    };
    let is_kept = |item: &Item| new.items.names.find(&item.def.id).is_some_and(|id| new.items[id].def == item.def);
    let is_another_chain = |was: &ChainDef| {
        let is = new.chains.names.find(&was.id).map(|id| &new.defs.chains[id.0 as usize]);
        !followed_chains.contains(&was.id)
            && is.is_some_and(|is| (&was.actions, &was.otherwise) != (&is.actions, &is.otherwise))
    };
    let extended: HashSet<&Id> = new.defs.schedules.iter().filter_map(|it| it.extend.as_ref()).collect();
    let is_another_schedule = |was: &ScheduleDef| {
        let unfollowed = new.schedules.names.find(&was.id).filter(|id| new.indexes().followers.get(id.0).is_empty());
        !extended.contains(&was.id) && unfollowed.is_some_and(|id| new.defs.schedules[id.0 as usize] != *was)
    };
    let parts = [
        ("items", old.items.rows.len() != new.items.rows.len() || !old.items.rows.iter().all(is_kept)),
        ("needs", old.defs.needs != new.defs.needs || kept.iter().any(|npcs| needs(0, npcs) != needs(1, npcs))),
        ("interiors", !old.defs.locations.iter().all(|it| has_the_same_inside(it, new))),
        ("unscheduled_chains", old.defs.chains.iter().any(is_another_chain)),
        ("unassigned_schedules", old.defs.schedules.iter().any(is_another_schedule)),
    ];
    parts.into_iter().filter_map(|(part, is_edited)| is_edited.then_some(part)).collect()
}

fn has_the_same_inside(old: &LocationDef, new: &Content) -> bool {
    new.locations.names.find(&old.id).and_then(|id| new.interior(id)).is_none_or(|new| {
        (&old.entrance, &old.zones, &old.routes, &old.waypoints, &old.mark_groups)
            == (&new.entrance, &new.zones, &new.routes, &new.waypoints, &new.mark_groups)
    })
}
