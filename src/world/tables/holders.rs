//! Who holds each slot, by item. Slots that nobody holds cost nothing, but for those of the content's small items.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Items, Slot};
use crate::content::{Content, ItemId, NpcId};

/// An NPC's index, or one of two values that no NPC has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holder(u32);

impl Holder {
    pub const NOBODY: Self = Self(u32::MAX);
    pub const PLAYER: Self = Self(u32::MAX - 1);

    /// An NPC's own claim counts as free to it.
    pub fn is_free_to(self, npc: NpcId) -> bool {
        self == Self::NOBODY || self == npc.into()
    }

    pub fn npc(self) -> Option<NpcId> {
        (self.0 < Self::PLAYER.0).then_some(NpcId(self.0))
    }
}

impl From<NpcId> for Holder {
    fn from(npc: NpcId) -> Self {
        Self(npc.0)
    }
}

#[derive(Clone)]
pub struct HolderTable {
    content: Arc<Content>,
    /// Every slot of the items that `Indexes::small_slots` has a place for, end to end.
    small: Vec<Holder>,
    /// The held slots of all other items, in order.
    large: FxHashMap<ItemId, Vec<(u16, Holder)>>,
    /// Small items that an edit has replaced, and that count as large.
    resized: FxHashSet<ItemId>,
}

/// Of one item's slots.
#[derive(Clone, Copy)]
pub enum Holders<'a> {
    Every(&'a [Holder]),
    /// With the number of slots.
    Held(&'a [(u16, Holder)], u16),
}

impl HolderTable {
    pub fn new(content: Arc<Content>) -> Self {
        Self {
            small: vec![Holder::NOBODY; content.indexes().small_slot_count()],
            large: FxHashMap::default(),
            resized: FxHashSet::default(),
            content,
        }
    }

    #[inline]
    fn small_slots(&self, item: ItemId) -> Option<Range<usize>> {
        self.content.indexes().small_slots(item).filter(|_| self.resized.is_empty() || !self.is_resized(item))
    }

    #[inline(never)]
    fn is_resized(&self, item: ItemId) -> bool {
        self.resized.contains(&item)
    }

    pub fn allow_resizing(&mut self, item: ItemId) {
        let Some(place) = self.small_slots(item) else { return };
        self.resized.insert(item);
        for (index, holder) in Holders::Every(&self.small[place]).held().collect::<Vec<_>>() {
            self.set_large(item, index, holder);
        }
    }

    /// An added item that is gone has no slots.
    #[inline]
    pub fn of(&self, items: &Items, item: ItemId) -> Holders<'_> {
        match self.small_slots(item) {
            Some(place) => Holders::Every(&self.small[place]),
            None => self.of_a_large(items, item),
        }
    }

    /// Apart, so that `of` is inlined in the search for a free item, which asks it of each item in turn.
    #[inline(never)]
    fn of_a_large(&self, items: &Items, item: ItemId) -> Holders<'_> {
        let slots = items.rows().get(item).map_or(0, |row| row.slots());
        Holders::Held(self.large.get(&item).map_or(&[], Vec::as_slice), slots)
    }

    #[cfg(test)]
    pub fn cell_count(&self) -> usize {
        self.small.len() + self.large.values().map(Vec::len).sum::<usize>()
    }

    #[inline]
    pub fn set(&mut self, Slot { item, index }: Slot, holder: Holder) {
        match self.small_slots(item) {
            Some(place) => self.small[place][usize::from(index)] = holder,
            None => self.set_large(item, index, holder),
        }
    }

    fn set_large(&mut self, item: ItemId, index: u16, holder: Holder) {
        let held = self.large.entry(item).or_default();
        match (held.binary_search_by_key(&index, |(index, _)| *index), holder) {
            (Ok(place), Holder::NOBODY) => _ = held.remove(place),
            (Ok(place), _) => held[place].1 = holder,
            (Err(_), Holder::NOBODY) => {}
            (Err(place), _) => held.insert(place, (index, holder)),
        }
        if held.is_empty() {
            self.large.remove(&item);
        }
    }
}

impl<'a> Holders<'a> {
    pub fn slot_count(self) -> u16 {
        match self {
            Self::Every(holders) => holders.len() as u16,
            Self::Held(_, count) => count,
        }
    }

    pub fn get(self, index: u16) -> Holder {
        match self {
            Self::Every(holders) => holders[usize::from(index)],
            Self::Held(held, _) => {
                held.binary_search_by_key(&index, |(index, _)| *index).map_or(Holder::NOBODY, |place| held[place].1)
            }
        }
    }

    /// The slots that nobody holds, in order.
    pub fn free(self) -> impl Iterator<Item = u16> + use<'a> {
        (self.first_free().unwrap_or(self.slot_count())..self.slot_count())
            .filter(move |index| self.get(*index) == Holder::NOBODY)
    }

    #[inline]
    pub fn first_free(self) -> Option<u16> {
        match self {
            Self::Every(holders) => holders.iter().position(|it| *it == Holder::NOBODY).map(|index| index as u16),
            Self::Held(held, count) => {
                // Up to the first gap, each entry's place in the list is its index.
                let (mut low, mut high) = (0, held.len());
                while low < high {
                    let middle = low.midpoint(high);
                    if usize::from(held[middle].0) == middle { low = middle + 1 } else { high = middle }
                }
                Some(low as u16).filter(|index| *index < count)
            }
        }
    }

    /// In order.
    pub fn held(self) -> impl Iterator<Item = (u16, Holder)> + use<'a> {
        let (every, held): (&[_], &[_]) = match self {
            Self::Every(holders) => (holders, &[]),
            Self::Held(held, _) => (&[], held),
        };
        (0..).zip(every.iter().copied()).filter(|(_, holder)| *holder != Holder::NOBODY).chain(held.iter().copied())
    }

    pub fn npcs(self) -> impl Iterator<Item = NpcId> + use<'a> {
        self.held().filter_map(|(_, holder)| holder.npc())
    }

    #[inline]
    pub fn free_count(self) -> usize {
        match self {
            Self::Every(holders) => holders.iter().filter(|holder| **holder == Holder::NOBODY).count(),
            Self::Held(held, count) => usize::from(count).saturating_sub(held.len()),
        }
    }
}
