//! From one content's indexes to another's, matching things by id.

mod renumbering;
mod rewrite;

use std::collections::BTreeMap;

use super::state::{Duty, Source, State};
use crate::content::{ChainId, Content, FactId, Id, Item, ItemId, LocationId, NeedId, NpcId, ScheduleId};
pub use renumbering::{OldCounts, Renumbering};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemEdit {
    /// Nothing that its holders would notice, such as a new name or more seats.
    Harmless,
    /// Its holders keep their claims, but must go to it again.
    Rearranged,
    Evicting,
}

pub struct Translation<'a> {
    old: &'a Content,
    new: &'a Content,
    locations: Vec<Option<LocationId>>,
    met_locations: Vec<Id>,
    added_items: BTreeMap<ItemId, (ItemId, Item)>,
}

impl<'a> Translation<'a> {
    pub fn new(old: &'a Content, new: &'a Content, state: &State) -> Self {
        let mut atlas = new.atlas();
        let names = old.locations.names.ids().iter().chain(&state.met_locations);
        let locations = names.map(|name| {
            if new.declares_locations { new.locations.names.find(name) } else { atlas.require(name, "").ok() }
        });
        let locations = locations.collect();
        let mut translation =
            Self { old, new, locations, met_locations: atlas.into_added(), added_items: BTreeMap::new() };
        translation.added_items = translation.added(&state.stock, |item| old.items.names.find(item).is_some());
        translation
    }

    pub fn keeps_need(&self, npc: NpcId, need: NeedId) -> bool {
        self.npc(npc).zip(self.need(need)).is_some_and(|(npc, need)| self.new.npcs[npc].has_need(need))
    }

    pub fn item_edit(&self, item: ItemId) -> ItemEdit {
        let (Some(before), Some(after)) =
            (self.old.items.get(item), self.item(item).and_then(|it| self.new.items.get(it)))
        else {
            return ItemEdit::Harmless;
        };
        let (old, new) = (&before.def, &after.def);
        if after.slots < before.slots
            || (&old.location, &old.owner, &old.tags, old.portable)
                != (&new.location, &new.owner, &new.tags, new.portable)
        {
            return ItemEdit::Evicting;
        }
        let has_same_seats =
            before.has_seats == after.has_seats && (0..before.slots).all(|seat| before.seat(seat) == after.seat(seat));
        let is_same =
            has_same_seats && (old.position, &old.points_of_interest) == (new.position, &new.points_of_interest);
        if is_same { ItemEdit::Harmless } else { ItemEdit::Rearranged }
    }

    pub fn has_same_interior(&self, location: LocationId) -> bool {
        let inside = |content: &'a Content, location| {
            content.interior(location).map(|it| (&it.entrance, &it.zones, &it.routes, &it.waypoints, &it.mark_groups))
        };
        self.location(location).is_some_and(|after| inside(self.old, location) == inside(self.new, after))
    }
}

impl Renumbering for Translation<'_> {
    fn content(&self) -> &Content {
        self.new
    }

    fn old_counts(&self) -> OldCounts {
        OldCounts { items: self.old.items.rows.len() as u32, needs: self.old.needs.rows.len() }
    }

    fn met_locations(&self) -> Vec<Id> {
        self.met_locations.clone()
    }

    fn added_item(&self, item: ItemId) -> Option<&(ItemId, Item)> {
        self.added_items.get(&item)
    }

    fn fact(&self, fact: FactId) -> Option<FactId> {
        self.new.facts.names.find(&self.old.facts.names[fact])
    }

    fn npc(&self, npc: NpcId) -> Option<NpcId> {
        self.new.npcs.names.find(&self.old.npcs.names[npc])
    }

    fn location(&self, location: LocationId) -> Option<LocationId> {
        self.locations[location.0 as usize]
    }

    fn chain(&self, chain: ChainId) -> Option<ChainId> {
        self.new.chains.names.find(&self.old.chains.names[chain])
    }

    fn schedule(&self, schedule: ScheduleId) -> Option<ScheduleId> {
        self.new.schedules.names.find(&self.old.schedules.names[schedule])
    }

    fn item(&self, item: ItemId) -> Option<ItemId> {
        match self.old.items.get(item) {
            Some(authored) => self.new.items.names.find(&authored.def.id),
            None => self.added_items.get(&item).map(|(id, _)| *id),
        }
    }

    fn duty(&self, duty: Duty) -> Option<Duty> {
        let (old, new, listed) = (self.old, self.new, duty.block as usize);
        let (source, before, after) = match duty.source {
            Source::Schedule(was) => {
                let (is, before) = (self.schedule(was)?, &old.schedules[was].blocks[listed]);
                let after = new.schedules[is].blocks.iter().find(|block| block.id == before.id)?;
                (old.definition_of(before) == new.definition_of(after)).then_some((
                    Source::Schedule(is),
                    before,
                    after,
                ))?
            }
            Source::Need(was) => {
                let (is, way) = (self.need(was)?, &old.defs.needs[was.0 as usize].met_by[listed]);
                let after = new.defs.needs[is.0 as usize].met_by.iter().position(|it| it == way)?;
                (Source::Need(is), &old.needs[was].ways.blocks[listed], &new.needs[is].ways.blocks[after])
            }
        };
        let duty = Duty { source, block: after.listed as u32, location: self.location(duty.location)?, ..duty };
        (old.activities[before.activity] == new.activities[after.activity]).then_some(duty)
    }

    fn need(&self, need: NeedId) -> Option<NeedId> {
        self.new.needs.names.find(&self.old.needs.names[need])
    }

    fn is_same_chain(&self, chain: ChainId) -> bool {
        self.chain(chain).is_some_and(|after| self.old.chains[chain] == self.new.chains[after])
    }
}
