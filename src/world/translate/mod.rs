//! From one content's indexes to another's, matching things by id.

mod rewrite;

use std::collections::BTreeMap;

use super::state::{
    Added, Cursor, Duty, FactBook, Holder, Npc, Posture, Slot, Source, State, Stock, Target, Whereabouts,
};
use crate::content::{ChainId, Content, Id, Item, ItemId, LocationId, NeedId, NpcId, Owner, ScheduleId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemEdit {
    /// Nothing that its holders would notice, such as a new name or more seats.
    Harmless,
    /// Its holders keep their claims, but must go to it again.
    Rearranged,
    Evicting,
}

/// Each method gives none for what the new content lacks.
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
        for (id, Added { item, .. }) in &state.stock.added {
            let owner = item.owner.and_then(|owner| match owner {
                Owner::Npc(npc) => translation.npc(npc).map(Owner::Npc),
                Owner::Home(home) => translation.location(home).map(Owner::Home),
                Owner::Work(work) => translation.location(work).map(Owner::Work),
            });
            // An authored item of the same id takes the place of an added one.
            if let Some(location) =
                translation.location(item.location).filter(|_| translation.is_not_authored_anew(&item.def.id))
            {
                let moved = ItemId(id.0 - old.items.rows.len() as u32 + new.items.rows.len() as u32);
                translation
                    .added_items
                    .insert(*id, (moved, Item::new(item.def.clone(), location, owner, item.tags.clone())));
            }
        }
        translation
    }

    fn is_not_authored_anew(&self, item: &str) -> bool {
        self.new.items.names.find(item).is_none() || self.old.items.names.find(item).is_some()
    }

    pub fn npc(&self, npc: NpcId) -> Option<NpcId> {
        self.new.npcs.names.find(&self.old.npcs.names[npc])
    }

    pub fn location(&self, location: LocationId) -> Option<LocationId> {
        self.locations[location.0 as usize]
    }

    pub fn chain(&self, chain: ChainId) -> Option<ChainId> {
        self.new.chains.names.find(&self.old.chains.names[chain])
    }

    fn schedule(&self, schedule: ScheduleId) -> Option<ScheduleId> {
        self.new.schedules.names.find(&self.old.schedules.names[schedule])
    }

    pub fn item(&self, item: ItemId) -> Option<ItemId> {
        match self.old.items.get(item) {
            Some(authored) => self.new.items.names.find(&authored.def.id),
            None => self.added_items.get(&item).map(|(id, _)| *id),
        }
    }

    fn slot(&self, slot: Slot) -> Option<Slot> {
        Some(Slot { item: self.item(slot.item)?, ..slot })
    }

    fn target(&self, target: Option<Target>) -> Option<Target> {
        match target? {
            Target::Item(item) => self.item(item).map(Target::Item),
            Target::GamesOwn => Some(Target::GamesOwn),
        }
    }

    /// None also if the block, or the steps of its activity, were edited.
    pub fn duty(&self, duty: Duty) -> Option<Duty> {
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

    pub fn keeps_need(&self, npc: NpcId, need: NeedId) -> bool {
        self.npc(npc).zip(self.need(need)).is_some_and(|(npc, need)| self.new.npcs[npc].has_need(need))
    }

    pub fn is_same_chain(&self, chain: ChainId) -> bool {
        self.chain(chain).is_some_and(|after| self.old.chains[chain] == self.new.chains[after])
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

    fn facts(&self, book: &FactBook) -> FactBook {
        let mut translated = FactBook::default();
        for (fact, layers) in book.layers() {
            let Some(fact) = self.new.facts.names.find(&self.old.facts.names[fact]) else { continue };
            let admitted =
                layers.clone().translated(|value| self.new.facts[fact].admit(&value, "").ok().map(|()| value));
            translated.edit(fact, |layers| *layers = admitted);
        }
        translated
    }

    fn cursor(&self, cursor: Cursor) -> Cursor {
        Cursor { chain: cursor.chain.and_then(|chain| self.chain(chain)), ..cursor }
    }

    /// For an NPC who has already been stopped if it depended on anything that is gone.
    fn npc_state(&self, mut npc: Npc) -> Npc {
        npc.is_stirred = false;
        npc.location = npc.location.and_then(|location| self.location(location));
        for (location, _) in npc.journey.iter_mut().flat_map(|journey| &mut journey.stops) {
            *location = self.location(*location).unwrap_or(*location);
        }
        if let Posture::Seated(Some(seat)) = npc.posture {
            npc.posture = Posture::Seated(self.slot(seat));
        }
        (npc.beside, npc.task.aim.target) = (self.target(npc.beside), self.target(npc.task.aim.target));
        npc.duty = npc.duty.and_then(|duty| self.duty(duty));
        npc.task.cursor = self.cursor(npc.task.cursor);
        npc.step_claim = npc.step_claim.and_then(|claim| self.slot(claim));
        if let Some(rare) = &mut npc.rare {
            rare.chain_claims = rare.chain_claims.iter().filter_map(|claim| self.slot(*claim)).collect();
            rare.carried = rare.carried.iter().filter_map(|item| self.item(*item)).collect();
            rare.facts = self.facts(&rare.facts);
            rare.assignment = rare.assignment.clone().translated(|schedule| self.schedule(schedule));
            rare.lacking = rare.lacking.map(|cursor| self.cursor(cursor));
            rare.checks.iter_mut().for_each(|check| check.cursor = self.cursor(check.cursor));
            rare.bookmarks.retain(|it| it.cursor.chain.is_none_or(|chain| self.is_same_chain(chain)));
            rare.bookmarks.iter_mut().for_each(|it| it.cursor = self.cursor(it.cursor));
            if let Some(wait) = &mut rare.wait {
                wait.location = self.location(wait.location).unwrap_or(wait.location);
            }
        }
        npc
    }

    /// Without its holders, which follow from the NPCs' claims.
    fn stock(&self, old: Stock) -> Stock {
        let mut stock = Stock::new(self.new);
        stock.next_id += old.next_id - self.old.items.rows.len() as u32;
        stock.players = old.players.into_iter().filter_map(|(slot, player)| Some((self.slot(slot)?, player))).collect();
        stock.outputs = old
            .outputs
            .into_iter()
            .filter_map(|((location, name), count)| Some(((self.location(location)?, name), count)))
            .collect();
        for (id, added) in old.added {
            if let Some((id, item)) = self.added_items.get(&id).cloned() {
                stock.added_by_name.insert(item.def.id.clone(), id);
                stock.added.insert(
                    id,
                    Added { holders: vec![Holder::NOBODY; item.slots.into()], item, is_output: added.is_output },
                );
            }
        }
        for (item, whereabouts) in old.moved {
            let whereabouts = match whereabouts {
                Whereabouts::At(location, position) => {
                    self.location(location).map(|location| Whereabouts::At(location, position))
                }
                Whereabouts::Carried(npc) => self.npc(npc).map(Whereabouts::Carried),
                Whereabouts::Removed => Some(Whereabouts::Removed),
            };
            let Some((item, whereabouts)) = self.item(item).zip(whereabouts) else { continue };
            stock.moved.insert(item, whereabouts);
            if let Whereabouts::At(location, _) = whereabouts {
                stock.lying.insert((location, item));
            }
        }
        stock
    }
}
