//! Who holds which slot, by item and by holder.
//!
//! An NPC can hold a slot in three ways at once: for its block's steps, for a lap of its chain, and by sitting on it.
//! The slot comes free when the last of those ends.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::free_items::{FreeItems, Shelves};
use super::growth::grow;
use super::holders::{Holder, HolderTable, Holders};
use super::item_query::ItemQuery;
use super::items::{Items, Slot};
use crate::content::defs::ZoneDef;
use crate::content::{Content, Id, ItemId, LocationId, NpcId};
use crate::fetch::fetch;
use crate::uncopied::Uncopied;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posture {
    Standing,
    /// Without a slot, on a seat that only the game knows.
    Seated(Option<Slot>),
}

impl Posture {
    pub fn seat(self) -> Option<Slot> {
        if let Self::Seated(seat) = self { seat } else { None }
    }
}

#[derive(Clone)]
pub struct Claims {
    holders: HolderTable,
    by_npc: Vec<Held>,
    /// The seats that are not their NPC's step claim.
    other_seats: FxHashMap<NpcId, Slot>,
    /// In the order that they were taken, each with the number of branches that were running.
    for_chains: FxHashMap<NpcId, VecDeque<(Slot, usize)>>,
    players: BTreeMap<Slot, Id>,
    by_player: BTreeSet<(Id, Slot)>,
    free_items: Uncopied<FreeItems>,
}

/// What nearly every NPC has, in eight bytes.
#[derive(Clone, Copy)]
struct Held {
    step_item: ItemId,
    step_index: u16,
    has_step_claim: bool,
    seat: Seat,
}

const NOTHING: Held = Held { step_item: ItemId(0), step_index: 0, has_step_claim: false, seat: Seat::None };

#[derive(Clone, Copy)]
enum Seat {
    None,
    TheGames,
    TheStepClaim,
    Another,
}

impl Claims {
    pub fn new(content: Arc<Content>) -> Self {
        Self {
            by_npc: vec![NOTHING; content.npcs.rows.len()],
            holders: HolderTable::new(content),
            other_seats: FxHashMap::default(),
            for_chains: FxHashMap::default(),
            players: BTreeMap::new(),
            by_player: BTreeSet::new(),
            free_items: Uncopied::default(),
        }
    }

    pub fn grow_to(&mut self, npc_count: usize) {
        grow(&mut self.by_npc, npc_count, NOTHING);
    }

    /// Before an edit gives an authored item another number of slots.
    pub fn allow_resizing(&mut self, item: ItemId) {
        self.holders.allow_resizing(item);
    }

    #[inline]
    pub fn holders(&self, items: &Items, item: ItemId) -> Holders<'_> {
        self.holders.of(items, item)
    }

    pub fn is_held_by_another(&self, items: &Items, item: ItemId, npc: NpcId) -> bool {
        self.holders(items, item).held().any(|(_, holder)| !holder.is_free_to(npc))
    }

    /// Whether somebody sits in every seat. A player's claim counts as sitting.
    pub fn is_filled(&self, items: &Items, item: ItemId) -> bool {
        let holders = self.holders(items, item);
        let sits = |(index, holder): (u16, Holder)| {
            holder.npc().is_none_or(|npc| self.posture(npc).seat() == Some(Slot { item, index }))
        };
        holders.free_count() == 0 && holders.held().all(sits)
    }

    #[inline]
    pub fn step_claim(&self, npc: NpcId) -> Option<Slot> {
        let held = self.by_npc[npc.0 as usize];
        held.has_step_claim.then_some(Slot { item: held.step_item, index: held.step_index })
    }

    #[inline]
    pub fn posture(&self, npc: NpcId) -> Posture {
        match self.by_npc[npc.0 as usize].seat {
            Seat::None => Posture::Standing,
            Seat::TheGames => Posture::Seated(None),
            Seat::TheStepClaim => Posture::Seated(self.step_claim(npc)),
            Seat::Another => Posture::Seated(self.other_seats.get(&npc).copied()),
        }
    }

    /// In the order that they were taken, each with the number of branches that were running.
    #[inline]
    pub fn for_chain(&self, npc: NpcId) -> &VecDeque<(Slot, usize)> {
        static NONE: VecDeque<(Slot, usize)> = VecDeque::new();
        self.for_chains.get(&npc).unwrap_or(&NONE)
    }

    /// A slot may come more than once.
    pub fn of(&self, npc: NpcId) -> impl Iterator<Item = Slot> {
        let for_chain = self.for_chain(npc).iter().map(|(slot, _)| *slot);
        self.step_claim(npc).into_iter().chain(self.posture(npc).seat()).chain(for_chain)
    }

    #[inline]
    pub fn holds_nothing(&self, npc: NpcId) -> bool {
        self.step_claim(npc).is_none() && self.posture(npc).seat().is_none() && self.for_chain(npc).is_empty()
    }

    pub fn prefetch(&self, npc: NpcId) {
        fetch(&self.by_npc[npc.0 as usize]);
    }

    /// Gives the slot that came free, as each method that ends a claim does.
    #[inline]
    pub fn set_step_claim(&mut self, items: &Items, npc: NpcId, slot: Option<Slot>) -> Option<Slot> {
        let (before, posture) = (self.step_claim(npc), self.posture(npc));
        let held = &mut self.by_npc[npc.0 as usize];
        held.has_step_claim = slot.is_some();
        if let Some(slot) = slot {
            held.step_item = slot.item;
            held.step_index = slot.index;
            self.set_holder(items, slot, npc.into());
        }
        self.note_posture(npc, posture);
        self.free_unless_held(items, npc, before?)
    }

    /// An NPC sits only on a slot that it holds, or that nobody does.
    #[inline]
    pub fn set_posture(&mut self, items: &Items, npc: NpcId, posture: Posture) -> Option<Slot> {
        let before = self.posture(npc);
        self.note_posture(npc, posture);
        if let Some(seat) = posture.seat() {
            self.set_holder(items, seat, npc.into());
        }
        self.free_unless_held(items, npc, before.seat()?)
    }

    #[inline]
    fn note_posture(&mut self, npc: NpcId, posture: Posture) {
        if matches!(self.by_npc[npc.0 as usize].seat, Seat::Another) {
            self.other_seats.remove(&npc);
        }
        self.by_npc[npc.0 as usize].seat = match posture {
            Posture::Standing => Seat::None,
            Posture::Seated(None) => Seat::TheGames,
            Posture::Seated(seat) if seat == self.step_claim(npc) => Seat::TheStepClaim,
            Posture::Seated(Some(seat)) => {
                self.other_seats.insert(npc, seat);
                Seat::Another
            }
        };
    }

    /// The step's claim outlasts a chain's, so it is not taken again.
    pub fn take_for_chain(&mut self, items: &Items, npc: NpcId, slot: Slot, depth: usize) {
        if self.step_claim(npc) == Some(slot) {
            return;
        }
        let is_its_own = self.holders(items, slot.item).get(slot.index) == npc.into();
        if !(is_its_own && self.for_chain(npc).iter().any(|(held, _)| *held == slot)) {
            self.for_chains.entry(npc).or_default().push_back((slot, depth));
            self.set_holder(items, slot, npc.into());
        }
    }

    /// Ends the chain's claim with this place in `for_chain`.
    pub fn release_for_chain(&mut self, items: &Items, npc: NpcId, place: usize) -> Option<Slot> {
        let held = self.for_chains.get_mut(&npc)?;
        let (slot, _) = held.remove(place)?;
        if held.is_empty() {
            self.for_chains.remove(&npc);
        }
        let is_still_held = [self.step_claim(npc), self.posture(npc).seat()].contains(&Some(slot));
        (!is_still_held).then(|| self.free(items, slot))
    }

    /// A new branch begins at this depth, so what branches before it took now belongs to the chain around it.
    pub fn keep_outside_branches(&mut self, npc: NpcId, depth: usize) {
        self.for_chains.get_mut(&npc).into_iter().flatten().for_each(|(_, taken_at)| *taken_at = depth.min(*taken_at));
    }

    #[inline]
    fn free_unless_held(&mut self, items: &Items, npc: NpcId, slot: Slot) -> Option<Slot> {
        let is_still_held = self.of(npc).any(|held| held == slot);
        (!is_still_held).then(|| self.free(items, slot))
    }

    #[inline]
    fn free(&mut self, items: &Items, slot: Slot) -> Slot {
        self.set_holder(items, slot, Holder::NOBODY);
        slot
    }

    #[inline]
    fn set_holder(&mut self, items: &Items, slot: Slot, holder: Holder) {
        self.holders.set(slot, holder);
        if self.free_items.is_in_use() {
            self.note_item_change(items, slot.item, None);
        }
    }

    pub fn player_at(&self, slot: Slot) -> Option<&Id> {
        self.players.get(&slot)
    }

    pub fn players(&self) -> impl Iterator<Item = (Slot, &Id)> {
        self.players.iter().map(|(slot, player)| (*slot, player))
    }

    /// At one item, or at any.
    pub fn of_player(&self, player: &Id, item: Option<ItemId>) -> impl Iterator<Item = Slot> {
        let first = Slot { item: item.unwrap_or(ItemId(0)), index: 0 };
        let last = Slot { item: item.unwrap_or(ItemId(u32::MAX)), index: u16::MAX };
        self.by_player.range((player.clone(), first)..=(player.clone(), last)).map(|(_, slot)| *slot)
    }

    /// For a slot that nobody holds.
    pub fn take_for_player(&mut self, items: &Items, player: Id, slot: Slot) {
        self.players.insert(slot, player.clone());
        self.by_player.insert((player, slot));
        self.set_holder(items, slot, Holder::PLAYER);
    }

    pub fn release_for_player(&mut self, items: &Items, slot: Slot) -> Option<Slot> {
        let player = self.players.remove(&slot)?;
        self.by_player.remove(&(player, slot));
        Some(self.free(items, slot))
    }

    /// Keeps the index true after an item has moved. It lay in `from` before.
    pub fn note_item_change(&mut self, items: &Items, item: ItemId, from: Option<LocationId>) {
        for location in from.into_iter().chain(items.lies_at(item)) {
            self.free_items.update(items, &self.holders, location, item);
        }
    }

    pub fn read_shelves<T>(
        &self,
        items: &Items,
        wanted: (LocationId, ItemQuery, Option<&ZoneDef>),
        read: impl FnOnce(&Shelves) -> T,
    ) -> T {
        self.free_items.read((items, &self.holders), wanted, read)
    }

    #[cfg(test)]
    pub fn cell_count(&self) -> usize {
        self.holders.cell_count()
    }
}
