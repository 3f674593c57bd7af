//! Rewrites a world's indexes from one content's to another's, matching things by id.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::World;
use super::state::{
    Added, Cursor, Duty, Expiry, FactBook, Holder, InterruptTarget, Npc, Posture, Slot, State, Stock, Target,
    Whereabouts,
};
use super::timers::Timers;
use crate::content::{ChainId, Content, Id, Item, ItemId, LocationId, NpcId, Owner, ScheduleId};
use crate::route::RouteCache;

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
        let schedule = self.schedule(duty.schedule)?;
        let before = &self.old.schedules[duty.schedule].blocks[duty.block as usize];
        let after = self.new.schedules[schedule].blocks.iter().find(|block| block.id == before.id)?;
        let written = |content: &'a Content, schedule: ScheduleId, listed: usize| {
            &content.defs.schedules[schedule.0 as usize].blocks[listed]
        };
        let is_same = written(self.old, duty.schedule, before.listed) == written(self.new, schedule, after.listed)
            && self.old.activities[before.activity] == self.new.activities[after.activity];
        is_same.then_some(Duty {
            schedule,
            block: after.listed as u32,
            location: self.location(duty.location)?,
            ..duty
        })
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
            content.interior(location).map(|it| (&it.entrance, &it.zones, &it.routes, &it.mark_groups))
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

impl World {
    /// Gives the NPCs that the old content did not have.
    pub(super) fn translate(&mut self, translation: &Translation, content: Arc<Content>) -> Vec<NpcId> {
        let blank = State::new(&content, self.state.settings, self.now());
        let old = std::mem::replace(&mut self.state, blank);
        (self.content, self.timers, self.routes) = (content, Timers::default(), RouteCache::default());
        self.freed.clear();
        let state = &mut self.state;
        (state.last_serial, state.met_locations) = (old.last_serial, translation.met_locations.clone());
        (state.facts, state.stock) = (translation.facts(&old.facts), translation.stock(old.stock));
        let mut is_known = vec![false; state.npcs.len()];
        for (npc, id) in old.npcs.into_iter().zip((0..).map(NpcId)) {
            if let Some(NpcId(index)) = translation.npc(id) {
                (state.npcs[index as usize], is_known[index as usize]) = (translation.npc_state(npc), true);
            }
        }
        state.trackers = old
            .trackers
            .into_iter()
            .filter_map(|(at, npc)| translation.location(at).zip(translation.npc(npc)))
            .collect();
        state.stranded = old.stranded.into_iter().filter_map(|npc| translation.npc(npc)).collect();
        for (name, mut interrupt) in old.interrupts {
            interrupt.chain = interrupt.chain.and_then(|chain| translation.chain(chain));
            interrupt.members =
                interrupt.members.into_iter().filter_map(|(npc, mark)| Some((translation.npc(npc)?, mark))).collect();
            interrupt.target = interrupt.target.and_then(|target| match target {
                InterruptTarget::Marks(location, group) => {
                    Some(InterruptTarget::Marks(translation.location(location)?, group))
                }
                InterruptTarget::Item(item) => translation.item(item).map(InterruptTarget::Item),
            });
            state.expiries.insert((interrupt.deadline, Expiry::Interrupt(name.clone())));
            state.interrupts.insert(name, interrupt);
        }
        self.subscriptions.npcs = self.subscriptions.npcs.iter().filter_map(|npc| translation.npc(*npc)).collect();
        self.translate_bodies(|npc| translation.npc(npc));
        self.rebuild_indexes();
        self.npc_ids().filter(|npc| !is_known[npc.0 as usize]).collect()
    }

    /// The parts of the state that only repeat what the NPCs and fact books say.
    fn rebuild_indexes(&mut self) {
        let expiries_of = |npc, book: &FactBook| -> Vec<_> {
            book.layers().filter_map(|(fact, layers)| Some((layers.until()?, Expiry::Fact(npc, fact)))).collect()
        };
        self.state.expiries.extend(expiries_of(None, &self.state.facts));
        for slot in self.state.stock.players.keys().copied().collect::<Vec<_>>() {
            self.set_holder(slot, Holder::PLAYER);
        }
        for id in self.npc_ids() {
            for slot in self.npc(id).claims().collect::<Vec<_>>() {
                self.set_holder(slot, id.into());
            }
            let State { npcs, queues, expiries, reassigned, .. } = &mut self.state;
            let rare = npcs[id.0 as usize].rare();
            queues.extend(rare.wait.map(|wait| ((wait.location, wait.ticket), id)));
            expiries.extend(expiries_of(Some(id), &rare.facts));
            expiries.extend(rare.assignment.until().map(|until| (until, Expiry::Assignment(id))));
            reassigned.extend(rare.assignment.current().map(|_| id));
        }
    }
}
