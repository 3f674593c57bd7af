//! Fingerprints of what an NPC depends on, as this world has it. By them a load or an edit tells what has changed.

use std::collections::BTreeSet;

use super::actor::Actor;
use super::schedule::traveller;
use crate::content::defs::OwnerDef;
use crate::content::{ActivityId, Content, Fingerprints, Fnv, Id, Item, LocationId, Owner, item_shape};
use crate::time::{NEVER, Time};
use crate::world::tables::Tables;

/// Of how long each leg ahead takes, and whether it is open. None unless a journey is under way.
pub fn roads(actor: Actor) -> Option<u32> {
    let (journey, traveller, now) = (actor.npc.journey_under_way()?, traveller(actor), actor.now());
    let add = |hash: Fnv, &[(from, time), (to, _)]: &[(LocationId, Time); 2]| {
        let is_open = time < now || traveller.may_start(from, to, time);
        hash.number(traveller.seconds_between(from, to).unwrap_or(NEVER) as u64).number(is_open.into())
    };
    Some(journey.stops_ahead(now).array_windows().fold(Fnv::START, add).short())
}

/// Of a journey that was saved without a fingerprint, as in format 1, only a road that is gone can be told.
pub fn have_roads_changed(actor: Actor, before: Option<u32>) -> bool {
    let Some(journey) = actor.npc.journey_under_way() else { return false };
    let is_gone =
        |[(from, _), (to, _)]: &[(LocationId, Time); 2]| traveller(actor).seconds_between(*from, *to).is_none();
    if before.is_some() {
        roads(actor) != before
    } else {
        journey.stops_ahead(actor.now()).array_windows().any(is_gone)
    }
}

/// Of the actions of a step of an activity.
pub fn step(content: &Content, activity: ActivityId, step: u32) -> u32 {
    Fnv::START.definition(&content.activities[activity].steps.get(step as usize).map(|it| &*it.actions)).short()
}

/// In the order of their names, which no edit of the content changes.
pub fn owning_npcs<'a>(tables: &'a Tables, item: &Item) -> impl Iterator<Item = &'a str> + use<'a> {
    BTreeSet::from_iter(item.owning_npcs().map(|npc| tables.npcs.name(npc))).into_iter()
}

pub fn owner_by_name(tables: &Tables, item: &Item) -> Option<OwnerDef> {
    item.owner().map(|owner| match owner {
        Owner::Npc(_) if item.owners().count() > 1 => {
            OwnerDef { npcs: Some(owning_npcs(tables, item).map(Id::from).collect()), ..OwnerDef::default() }
        }
        Owner::Npc(npc) => OwnerDef { npc: Some(tables.npcs.name(npc).into()), ..OwnerDef::default() },
        Owner::Home(home) => OwnerDef { home: Some(tables.map.name(home).into()), ..OwnerDef::default() },
        Owner::Work(work) => OwnerDef { work: Some(tables.map.name(work).into()), ..OwnerDef::default() },
    })
}

#[derive(Clone, Copy)]
pub struct ItemPrints {
    pub terms: u32,
    pub shape: u32,
    pub slots: u32,
}

/// What a change to an item means to those who hold it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemChange {
    /// Nothing that they would notice, such as a new name or more seats.
    Harmless,
    /// They keep their claims, but must go to it again.
    Rearranging,
    /// They lose it.
    Evicting,
}

impl ItemPrints {
    pub fn of(tables: &Tables, item: &Item) -> Self {
        let terms = terms(tables, Fingerprints::Current, item);
        Self { terms, shape: item_shape(item, item.slots()), slots: item.slots().into() }
    }

    /// From the item that these are of to that one.
    pub fn change_to(self, tables: &Tables, format: Fingerprints, item: &Item) -> ItemChange {
        let slots = u16::try_from(self.slots).ok().filter(|slots| *slots <= item.slots());
        match slots.filter(|_| terms(tables, format, item) == self.terms) {
            None => ItemChange::Evicting,
            Some(slots) if format == Fingerprints::Format1 || item_shape(item, slots) == self.shape => {
                ItemChange::Harmless
            }
            Some(_) => ItemChange::Rearranging,
        }
    }
}

fn terms(tables: &Tables, format: Fingerprints, item: &Item) -> u32 {
    format.item_terms(item, tables.map.name(item.location), owner_by_name(tables, item))
}
