//! Edits that no schedule shows, though a living world may.

use std::collections::HashSet;

use super::Both;
use crate::content::defs::{ChainDef, ItemDef, ScheduleDef};
use crate::content::document::{Document, Section, parsed};
use crate::content::{Content, Id, Location, NpcId};

/// `kept` are the NPCs of both towns, and `followed_chains` those that their schedules run.
pub fn edits(
    contents: Both<&Content>,
    documents: Both<&Document>,
    kept: &[Both<NpcId>],
    followed_chains: &HashSet<Id>,
) -> Vec<&'static str> {
    let ([old, new], [old_rules, new_rules]) = (contents, documents.map(Document::rules));
    let needs = |side: usize, npcs: &Both<NpcId>| {
        let (content, listed) = (contents[side], contents[side].npcs[npcs[side]].traits().needs.as_ref());
        listed.map(|needs| needs.iter().map(|need| &content.needs.names[*need]).collect::<Vec<_>>())
    };
    let [old_items, new_items] = documents.map(|it| &it.sections[Section::Items]);
    let mut new_items = new_items.reader();
    let is_kept = |was: ItemDef| {
        new.items.names.find(&was.id).and_then(|id| new_items.get(id.0 as usize)).is_some_and(|is| was == parsed(is))
    };
    let is_another_chain = |was: &ChainDef| {
        let is = new.chains.names.find(&was.id).map(|id| &new_rules.chains[id.0 as usize]);
        !followed_chains.contains(&was.id)
            && is.is_some_and(|is| ChainDef { meta: is.meta.clone(), ..was.clone() } != *is)
    };
    let extended: HashSet<&Id> = new_rules.schedules.iter().filter_map(|it| it.extend.as_ref()).collect();
    let is_another_schedule = |was: &ScheduleDef| {
        let unfollowed = new.schedules.names.find(&was.id).filter(|id| new.indexes().followers.get(id.0).is_empty());
        !extended.contains(&was.id)
            && was.r#for.is_none()
            && unfollowed.is_some_and(|id| new_rules.schedules[id.0 as usize] != *was)
    };
    let parts = [
        ("edition", old.edition != new.edition),
        ("items", old.items.rows.len() != new.items.rows.len() || !old_items.parsed().all(is_kept)),
        ("needs", old_rules.needs != new_rules.needs || kept.iter().any(|npcs| needs(0, npcs) != needs(1, npcs))),
        (
            "interiors",
            old.declares_locations
                && !old.locations.iter().all(|(id, it)| has_the_same_inside(&old.locations.names[id], it, new)),
        ),
        (
            "counts",
            old_rules.facts.iter().any(|was| {
                new.facts.names.find(&was.id).is_some_and(|id| new_rules.facts[id.0 as usize].counts != was.counts)
            }),
        ),
        ("unscheduled_chains", old_rules.chains.iter().any(is_another_chain)),
        ("unassigned_schedules", old_rules.schedules.iter().any(is_another_schedule)),
    ];
    parts.into_iter().filter_map(|(part, is_edited)| is_edited.then_some(part)).collect()
}

fn has_the_same_inside(name: &str, old: &Location, content: &Content) -> bool {
    let twin = content.locations.names.find(name).filter(|_| content.declares_locations);
    twin.map(|id| &content.locations[id]).is_none_or(|new| {
        let (was, is) = (old.interior(), new.interior());
        (old.entrance(), &was.zones, &was.routes, &was.waypoints, &was.mark_groups)
            == (new.entrance(), &is.zones, &is.routes, &is.waypoints, &is.mark_groups)
    })
}
