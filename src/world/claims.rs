//! Who holds which slot. A slot is held for as long as its NPC names it as a step's claim, a chain's claim or its seat.

use super::World;
use super::state::{Holder, Holders, Posture, Slot, Stage};
use crate::content::defs::Point;
use crate::content::{ItemId, NpcId};

impl World {
    /// An added item that is gone has no slots.
    #[inline]
    pub(super) fn holders(&self, item: ItemId) -> Holders<'_> {
        let stock = &self.state.stock;
        let def = || self.content.items.get(item).or_else(|| Some(&stock.added.get(&item)?.item));
        stock.holders.of(item, self.content.indexes(), || def().map_or(0, |def| def.slots()))
    }

    pub(super) fn holder(&self, slot: Slot) -> Holder {
        self.holders(slot.item).get(slot.index)
    }

    pub(super) fn set_holder(&mut self, slot: Slot, holder: Holder) {
        self.state.stock.holders.set(slot, holder, self.content.indexes());
        if holder == Holder::NOBODY {
            self.note_freed(slot.item);
        }
    }

    pub(super) fn is_held_by_another(&self, item: ItemId, id: NpcId) -> bool {
        self.holders(item).held().any(|(_, holder)| !holder.is_free_to(id))
    }

    pub(super) fn take_step_claim(&mut self, id: NpcId, slot: Slot) {
        let before = self.npc_mut(id).step_claim.replace(slot);
        self.set_holder(slot, id.into());
        self.free_unless_named(id, before);
    }

    pub(super) fn take_chain_claim(&mut self, id: NpcId, slot: Slot) {
        let npc = self.npc_mut(id);
        if npc.step_claim != Some(slot) && !npc.rare().chain_claims.contains(&slot) {
            npc.rare_mut().chain_claims.push(slot);
            self.set_holder(slot, id.into());
        }
    }

    pub(super) fn release_step_claim(&mut self, id: NpcId) {
        let claim = self.npc_mut(id).step_claim.take();
        self.free_unless_named(id, claim);
    }

    /// Releases the chain's claims on one item, or on all.
    pub(super) fn release_chain_claims(&mut self, id: NpcId, item: Option<ItemId>) {
        if self.npc(id).rare.is_none() {
            return;
        }
        let claims = self.npc(id).rare().chain_claims.iter().copied();
        let released: Vec<Slot> = claims.filter(|slot| item.is_none_or(|item| item == slot.item)).collect();
        released.into_iter().for_each(|slot| self.release_chain_claim(id, slot));
    }

    /// Inside a branch, only those that the branch took.
    pub(super) fn release_claims_of_this_lap(&mut self, id: NpcId) {
        let npc = self.npc(id);
        let released: Vec<Slot> = npc.rare().chain_claims.iter().copied().skip(npc.outer_claims()).collect();
        released.into_iter().for_each(|slot| self.release_chain_claim(id, slot));
    }

    pub(super) fn release_chain_claim(&mut self, id: NpcId, slot: Slot) {
        let rare = self.npc_mut(id).rare_mut();
        let Some(place) = rare.chain_claims.iter().position(|claim| *claim == slot) else { return };
        rare.chain_claims.remove(place);
        rare.checks.iter_mut().for_each(|check| check.outer_claims -= usize::from(place < check.outer_claims));
        self.free_unless_named(id, Some(slot));
    }

    pub(super) fn release_everything(&mut self, id: NpcId) {
        self.stand_up(id);
        self.release_step_claim(id);
        self.release_chain_claims(id, None);
    }

    /// Takes an item away from an NPC, which then chooses again.
    pub(super) fn evict(&mut self, id: NpcId, item: ItemId, reason: &'static str) {
        self.choose_again(id, reason);
        self.let_go_of(id, item);
    }

    fn free_unless_named(&mut self, id: NpcId, slot: Option<Slot>) {
        if let Some(slot) = slot.filter(|slot| !self.npc(id).claims().any(|claim| claim == *slot)) {
            self.set_holder(slot, Holder::NOBODY);
        }
    }

    pub(super) fn sit_down(&mut self, id: NpcId, seat: Option<Slot>) {
        self.npc_mut(id).posture = Posture::Seated(seat);
        if let Some(seat) = seat {
            self.npc_mut(id).position = self.seat_position(seat).or(self.npc(id).position);
            self.release_those_awaiting(seat.item);
        }
    }

    /// It stands at the seat's dismount point, else where it mounted from, else at the seat.
    pub(super) fn stand_up(&mut self, id: NpcId) {
        let Posture::Seated(seat) = std::mem::replace(&mut self.npc_mut(id).posture, Posture::Standing) else { return };
        if let Some(seat) = seat {
            self.npc_mut(id).position = self.dismount_position(seat).or(self.npc(id).position);
        }
        self.owe_dismount(id, seat);
        self.free_unless_named(id, seat);
    }

    pub(super) fn seat_position(&self, seat: Slot) -> Option<Point> {
        self.point_of(seat.item, self.item(seat.item).seat(seat.index).and_then(|it| it.position))
    }

    pub(super) fn mount_position(&self, seat: Slot) -> Option<Point> {
        self.point_of(seat.item, self.item(seat.item).seat(seat.index).and_then(|it| it.mount_point.or(it.position)))
    }

    pub(super) fn dismount_position(&self, seat: Slot) -> Option<Point> {
        match self.item(seat.item).seat(seat.index).and_then(|it| it.dismount_point) {
            Some(point) => self.point_of(seat.item, Some(point)),
            None => self.mount_position(seat),
        }
    }

    /// Whether somebody sits in every seat. A player's claim counts as sitting.
    pub(super) fn is_mount_filled(&self, item: ItemId) -> bool {
        self.holders(item).iter().all(|(index, holder)| match holder.npc() {
            Some(npc) => self.npc(npc).seat() == Some(Slot { item, index }),
            None => holder == Holder::PLAYER,
        })
    }

    pub(super) fn release_those_awaiting(&mut self, item: ItemId) {
        if !self.content.indexes().has_awaiters {
            return;
        }
        let is_awaiting = |npc: &NpcId| self.npc(*npc).stage() == Some(Stage::Await);
        if self.holders(item).slot_count() > 1 && self.is_mount_filled(item) {
            let awaiting: Vec<NpcId> = self.holders(item).npcs().filter(is_awaiting).collect();
            awaiting.into_iter().for_each(|npc| self.set_end(npc, self.now()));
        }
    }
}
