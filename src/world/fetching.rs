//! In a large town an event would mostly wait for memory. So while one NPC is seen to, the processor is asked for what
//! the next few will need, in stages of which each reads what the last has fetched. This has no other effect.

use super::World;
use super::state::{Holders, Stage};
use crate::content::{ItemId, LocationId, NpcId};

/// How many NPCs ahead each stage runs.
const DISTANCES: [usize; 4] = [11, 7, 4, 2];
const MOST_ITEMS: usize = 32;
const CACHE_LINE: usize = 64;

/// Up to eight cache lines of a value.
#[inline]
fn fetch<T: ?Sized>(value: &T) {
    let lines = size_of_val(value).div_ceil(CACHE_LINE).min(8);
    let bytes = std::ptr::from_ref(value).cast::<u8>();
    (0..=lines).for_each(|line| prefetch(bytes, (line * CACHE_LINE).min(size_of_val(value).saturating_sub(1))));
}

#[inline]
fn prefetch(start: *const u8, offset: usize) {
    let _address = start.wrapping_add(offset).cast::<i8>();
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 has SSE, and a prefetch is only a hint, which may have any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
}

impl World {
    /// `ahead` gives the NPC who comes so many places later.
    #[inline]
    pub(super) fn fetch_ahead(&self, is_waking: bool, ahead: impl Fn(usize) -> Option<NpcId>) {
        let Some(near) = ahead(DISTANCES[3]) else { return };
        ahead(DISTANCES[0]).inspect(|id| self.fetch_records(*id));
        ahead(DISTANCES[1]).inspect(|id| self.fetch_surroundings(*id, is_waking));
        ahead(DISTANCES[2]).inspect(|id| self.fetch_holders(*id, is_waking));
        if !is_waking {
            self.fetch_slots(near);
        }
    }

    pub(super) fn fetch_records(&self, id: NpcId) {
        fetch(self.npc(id));
        fetch(&self.content.npcs[id]);
        let needs = self.content.needs.rows.len();
        if needs > 0 {
            fetch(&self.state.gauges[id.0 as usize * needs..][..needs]);
        }
    }

    fn fetch_surroundings(&self, id: NpcId, is_waking: bool) {
        let npc = self.npc(id);
        npc.rare.as_deref().inspect(|rare| fetch(*rare));
        npc.step_claim.inspect(|claim| self.fetch_item(claim.item));
        if !is_waking {
            return fetch(self.items_searched_by(id));
        }
        npc.journey.as_deref().inspect(|journey| fetch(*journey));
        if npc.review_at <= self.now() {
            self.content.npcs[id].places.locations().for_each(|location| self.fetch_location(location));
        } else if let Some(duty) = npc.duty.filter(|_| npc.journey.is_some()) {
            self.content.locations.get(duty.location).inspect(|row| fetch(*row));
        }
    }

    fn fetch_holders(&self, id: NpcId, is_waking: bool) {
        if let Some(claim) = self.npc(id).step_claim.filter(|_| is_waking) {
            if let Holders::Every(holders) = self.holders(claim.item) {
                fetch(holders);
            }
        } else if !is_waking {
            self.items_searched_by(id).iter().take(MOST_ITEMS).for_each(|item| self.fetch_item(*item));
        }
    }

    fn fetch_slots(&self, id: NpcId) {
        let slots = self.items_searched_by(id).iter().take(MOST_ITEMS).step_by(4);
        for range in slots.filter_map(|item| self.content.indexes().small_slots(*item)) {
            fetch(&self.state.stock.holders.small[range]);
        }
    }

    fn items_searched_by(&self, id: NpcId) -> &[ItemId] {
        let npc = self.npc(id);
        let searched = npc.duty.filter(|_| npc.stage() == Some(Stage::Claim));
        searched.map_or(&[], |duty| self.content.indexes().items.get(duty.location.0))
    }

    fn fetch_item(&self, item: ItemId) {
        self.content.indexes().first_slots.get(item.0 as usize).inspect(|slot| fetch(*slot));
        self.content.items.get(item).inspect(|row| fetch(*row));
    }

    fn fetch_location(&self, location: LocationId) {
        self.content.locations.get(location).inspect(|row| fetch(*row));
        self.content.links.branches().get(location.0 as usize).inspect(|row| fetch(*row));
    }
}
