//! Who holds each slot. Slots that nobody holds cost nothing, but for those of the content's small items.

use std::collections::BTreeMap;

use super::Slot;
use crate::content::{Indexes, ItemId, NpcId};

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

#[derive(Default)]
pub struct HolderTable {
    /// Every slot of the items that `Indexes::small_slots` has a place for, end to end.
    pub small: Vec<Holder>,
    /// The held slots of all other items, in order.
    large: BTreeMap<ItemId, Vec<(u16, Holder)>>,
}

/// Of one item's slots.
#[derive(Clone, Copy)]
pub enum Holders<'a> {
    Every(&'a [Holder]),
    /// With the number of slots.
    Held(&'a [(u16, Holder)], u16),
}

impl HolderTable {
    pub fn new(indexes: &Indexes) -> Self {
        Self { small: vec![Holder::NOBODY; indexes.small_slot_count()], large: BTreeMap::new() }
    }

    #[inline]
    pub fn of(&self, item: ItemId, indexes: &Indexes, slots: impl FnOnce() -> u16) -> Holders<'_> {
        match indexes.small_slots(item) {
            Some(place) => Holders::Every(&self.small[place]),
            None => Holders::Held(self.large.get(&item).map_or(&[], Vec::as_slice), slots()),
        }
    }

    #[cfg(test)]
    pub fn cell_count(&self) -> usize {
        self.small.len() + self.large.values().map(Vec::len).sum::<usize>()
    }

    pub fn set(&mut self, Slot { item, index }: Slot, holder: Holder, indexes: &Indexes) {
        if let Some(place) = indexes.small_slots(item) {
            self.small[place][usize::from(index)] = holder;
            return;
        }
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

    /// Each slot in order, held or not.
    pub fn iter(self) -> impl Iterator<Item = (u16, Holder)> + Clone + use<'a> {
        let mut rest = if let Self::Held(held, _) = self { held } else { &[] };
        (0..self.slot_count()).map(move |index| match (self, rest) {
            (Self::Every(holders), _) => (index, holders[usize::from(index)]),
            (_, [next, later @ ..]) if next.0 == index => {
                rest = later;
                *next
            }
            _ => (index, Holder::NOBODY),
        })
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

    /// The first, if it holds several.
    #[inline]
    pub fn slot_of(self, npc: NpcId) -> Option<u16> {
        match self {
            Self::Every(holders) => holders.iter().position(|holder| *holder == npc.into()).map(|index| index as u16),
            Self::Held(held, _) => held.iter().find(|(_, holder)| *holder == npc.into()).map(|(index, _)| *index),
        }
    }

    #[inline]
    pub fn free_count(self) -> usize {
        match self {
            Self::Every(holders) => holders.iter().filter(|holder| **holder == Holder::NOBODY).count(),
            Self::Held(held, count) => usize::from(count).saturating_sub(held.len()),
        }
    }
}
