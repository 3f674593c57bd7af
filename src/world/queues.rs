//! Waiting for a slot, first come first served. A freed slot wakes one waiter.

use super::World;
use super::search::Search;
use super::state::{Cause, Phase, Stage, Wait, Whereabouts};
use crate::content::{Block, ChainId, ItemId, LocationId, NpcId, Schedule};
use crate::time::Time;

impl World {
    pub(super) fn join_queue(&mut self, id: NpcId, location: LocationId) {
        let wait = Wait { location, ticket: self.state.next_serial(), since: self.now() };
        self.state.queues.insert((location, wait.ticket), id);
        self.npc_mut(id).rare_mut().wait = Some(wait);
    }

    pub(super) fn leave_queue(&mut self, id: NpcId) {
        if let Some(wait) = self.npc_mut(id).rare.as_mut().and_then(|rare| rare.wait.take()) {
            self.state.queues.remove(&(wait.location, wait.ticket));
        }
    }

    pub(super) fn queue_at(&self, location: LocationId) -> impl Iterator<Item = NpcId> {
        self.state.queues.range((location, 0)..=(location, u64::MAX)).map(|(_, npc)| *npc)
    }

    fn waiters(&self, location: LocationId, are_queued: bool) -> impl Iterator<Item = NpcId> {
        self.queue_at(location).filter(move |npc| (self.npc(*npc).phase == Phase::Queued) == are_queued)
    }

    pub(super) fn note_freed(&mut self, item: ItemId) {
        if !(self.state.queues.is_empty() && self.state.trackers.is_empty()) {
            self.freed.insert(item);
        }
    }

    pub(super) fn offer_freed(&mut self, item: ItemId) {
        if let Whereabouts::At(location, _) = self.whereabouts(item) {
            self.serve_queue(location, item);
            self.alert_trackers(location);
        }
    }

    pub(super) fn serve_queue(&mut self, location: LocationId, item: ItemId) {
        let free_slots = self.holders(item).free_count();
        // A step takes its slot now, while a chain only starts over and may never come for it. So steps go first.
        let takers: Vec<NpcId> = self
            .waiters(location, true)
            .chain(self.waiters(location, false))
            .filter(|npc| self.would_take(*npc, item))
            .take(free_slots)
            .collect();
        for id in takers {
            let since = self.npc(id).rare().wait.map(|wait| wait.since);
            self.leave_queue(id);
            if self.npc(id).phase == Phase::Queued {
                if let Some(slot) = Search::for_step(self, id).and_then(|search| search.try_item(item).ok()) {
                    self.take_step_claim(id, slot);
                }
                self.set_phase(id, Phase::Active);
                self.npc_mut(id).task.stage = Stage::Claim;
                self.timers.add_claimant(id);
            } else {
                // A chain that frees what it lacks could otherwise wake itself for ever within one second.
                self.set_end(id, self.now() + i64::from(since == Some(self.now())));
            }
        }
    }

    /// Those who queue for something that is no longer there choose again.
    pub(super) fn dismiss_hopeless_waiters(&mut self, location: LocationId) {
        let is_hopeless = |id: &NpcId| {
            let search = || Search::for_step(self, *id).map(|search| search.best());
            self.npc(*id).phase == Phase::Queued && !matches!(search(), Some(Ok(_) | Err(Cause::NoFreeSlot)))
        };
        for id in self.queue_at(location).filter(is_hopeless).collect::<Vec<_>>() {
            self.choose_again(id, "what it waited for is gone");
        }
    }

    fn would_take(&self, id: NpcId, item: ItemId) -> bool {
        let search = match self.npc(id).rare().lacking.filter(|_| self.npc(id).phase != Phase::Queued) {
            Some(cursor) => self.scene(id, self.npc(id), cursor).and_then(|scene| scene.search().ok()),
            None => Search::for_step(self, id),
        };
        search.is_some_and(|search| search.try_item(item).is_ok())
    }

    /// Those whose action has `update_each_loop` choose again, and start over if the choice differs.
    pub(super) fn alert_trackers(&mut self, location: LocationId) {
        let here = self.state.trackers.range((location, NpcId(0))..=(location, NpcId(u32::MAX)));
        let changed: Vec<NpcId> = here.map(|(_, npc)| *npc).filter(|npc| self.would_aim_elsewhere(*npc)).collect();
        for id in changed {
            self.cancel_action(id, "it chose another target");
            self.begin_soon(id);
        }
    }
}

/// An NPC who has waited long for a slot that others hold.
pub struct LongWait<'a> {
    pub npc: NpcId,
    pub schedule: &'a Schedule,
    pub block: &'a Block,
    pub location: LocationId,
    pub since: Time,
    /// The chain that wants the slot, unless a step does.
    pub chain: Option<ChainId>,
}

impl World {
    pub fn waits_longer_than(&self, seconds: Time) -> impl Iterator<Item = LongWait<'_>> {
        self.state.queues.values().filter_map(move |&id| {
            let npc = self.npc(id);
            let (duty, Wait { location, since, .. }) = (npc.duty?, npc.rare().wait?);
            let has_failed =
                npc.phase == Phase::Retrying && npc.rare().last_failure.as_ref()?.cause == Cause::NoFreeSlot;
            let chain = npc.rare().lacking.and_then(|cursor| cursor.chain);
            let (schedule, block) = (self.blocks_from(duty.source), self.block_of(duty));
            let is_long = (npc.phase == Phase::Queued || has_failed) && self.now() - since >= seconds;
            is_long.then_some(LongWait { npc: id, schedule, block, location, since, chain })
        })
    }
}
