//! Blocks with `with`. Whoever comes first keeps places for the others at one item, and waits before the last step.

use super::World;
use super::attention::Subject;
use super::search::Search;
use super::state::{Cause, Holder, NEVER, Phase, Slot, Stage};
use crate::content::{ActivityKind, LocationId, NpcId};

impl World {
    /// Those whom the block that it is running names. A couple can share a schedule that names both.
    pub(super) fn guests(&self, id: NpcId) -> impl Iterator<Item = NpcId> {
        let npc = self.npc(id);
        let named = npc.duty.filter(|_| npc.phase == Phase::Active).map_or(&[][..], |duty| &self.block_of(duty).with);
        named.iter().copied().filter(move |guest| *guest != id)
    }

    /// Where it is running a social or eat block.
    pub(super) fn venue(&self, id: NpcId) -> Option<LocationId> {
        let npc = self.npc(id);
        let duty = npc.duty.filter(|duty| npc.phase == Phase::Active && npc.is_at(duty.location))?;
        let kind = self.content.activities[self.block_of(duty).activity].kind;
        matches!(kind, ActivityKind::Social | ActivityKind::Eat).then_some(duty.location)
    }

    /// Those at the same venue whom it names, or who name it.
    pub(super) fn companions(&self, id: NpcId) -> Vec<NpcId> {
        let hosts = self.watchers_of(Subject::Npc(id)).filter(|host| self.guests(*host).any(|guest| guest == id));
        let is_here = |other: &NpcId| self.venue(*other).is_some_and(|venue| self.venue(id) == Some(venue));
        let mut companions: Vec<NpcId> = self.guests(id).chain(hosts).filter(is_here).collect();
        companions.sort_unstable();
        companions.dedup();
        companions
    }

    fn guests_who_are_not(&self, id: NpcId, is_ready: impl Fn(NpcId) -> bool) -> Vec<NpcId> {
        let has_come = |guest: NpcId| {
            self.venue(guest).is_some_and(|venue| self.npc(id).is_at(venue))
                && self.npc(guest).task.stage != Stage::Claim
                && is_ready(guest)
        };
        self.guests(id).filter(|guest| !self.npc(*guest).is_absent() && !has_come(*guest)).collect()
    }

    /// One who queues there has come, and may be waiting for the very place that its host holds.
    pub(super) fn awaited(&self, id: NpcId) -> Vec<NpcId> {
        let mut awaited =
            self.guests_who_are_not(id, |guest| self.is_last_step(self.npc(guest), self.npc(guest).task.cursor.step));
        awaited.retain(|guest| {
            !(self.npc(*guest).phase == Phase::Queued && self.npc(*guest).location == self.npc(id).location)
        });
        awaited
    }

    fn places_wanted(&self, id: NpcId) -> usize {
        self.guests_who_are_not(id, |_| true).len()
    }

    /// Until the meeting begins, a chain's claims on the step's item are the places that it keeps.
    fn kept_places(&self, id: NpcId) -> Vec<Slot> {
        let npc = self.npc(id);
        let is_early =
            npc.stage().is_some_and(|stage| stage == Stage::Meet || !self.is_last_step(npc, npc.task.cursor.step));
        let item = npc.step_claim.map(|claim| claim.item).filter(|_| is_early && self.guests(id).next().is_some());
        npc.rare().chain_claims.iter().copied().filter(|slot| Some(slot.item) == item).collect()
    }

    /// Takes a place at a companion's item, or at one with room for all. Failing both, the usual claim follows.
    pub(super) fn claim_with_company(&mut self, id: NpcId) {
        self.refresh_subjects(id);
        let companions = self.companions(id);
        let larger = self.larger_item(id, &companions);
        let Some(slot) = larger.or_else(|| companions.iter().find_map(|companion| self.place_beside(id, *companion)))
        else {
            return;
        };
        self.take_step_claim(id, slot);
        let is_elsewhere = |guest: &&NpcId| self.npc(**guest).step_claim.is_some_and(|claim| claim.item != slot.item);
        let movers: Vec<NpcId> = companions
            .iter()
            .filter(|it| larger.is_some() && self.can_be_led(**it, slot))
            .filter(is_elsewhere)
            .copied()
            .collect();
        movers.into_iter().for_each(|guest| self.choose_again(guest, "its host has taken a place for all"));
        let wanted = self.places_wanted(id);
        let kept_by_others: usize = companions.iter().map(|companion| self.kept_places(*companion).len()).sum();
        let free = self.holders(slot.item).iter().filter(|(_, holder)| *holder == Holder::NOBODY);
        let free: Vec<u16> = free.map(|(index, _)| index).take(wanted.saturating_sub(kept_by_others)).collect();
        free.into_iter().for_each(|index| self.take_chain_claim(id, Slot { index, ..slot }));
    }

    /// A place at an item with room for the whole party, unless a companion's has that, or is another host's choice.
    fn larger_item(&self, id: NpcId, companions: &[NpcId]) -> Option<Slot> {
        let search = Search::for_step(self, id)?;
        let party = 1 + self.guests(id).filter(|guest| !self.npc(*guest).is_absent()).count();
        let will_do = |companion: &NpcId| {
            let (npc, is_host) = (self.npc(*companion), self.guests(*companion).next().is_some());
            npc.step_claim.is_some_and(|claim| {
                let has_room = || Search { room: 1 + self.places_wanted(id), ..search }.try_item(claim.item).is_ok();
                if is_host { npc.task.stage != Stage::Claim } else { has_room() }
            })
        };
        (party > 1 && !companions.iter().any(will_do)).then(|| Search { room: party, ..search }.best().ok())?
    }

    /// Only one who names nobody follows its host, so that no two hosts can move each other for ever.
    fn can_be_led(&self, guest: NpcId, to: Slot) -> bool {
        self.guests(guest).next().is_none() && self.suits_step(guest, to.item)
    }

    fn place_beside(&mut self, id: NpcId, companion: NpcId) -> Option<Slot> {
        let item = self.npc(companion).step_claim?.item;
        let found = Search::for_step(self, id)?.try_item(item);
        let kept =
            self.kept_places(companion).first().copied().filter(|_| self.guests(companion).any(|guest| guest == id));
        match (found, kept) {
            (Ok(slot), _) if self.npc(id).step_claim == Some(slot) => Some(slot),
            (Ok(_) | Err(Cause::NoFreeSlot), Some(slot)) => {
                self.release_chain_claim(companion, slot);
                Some(slot)
            }
            _ => found.ok(),
        }
    }

    /// At the start of the last step. True if it must wait.
    pub(super) fn wait_for_guests(&mut self, id: NpcId) -> bool {
        if self.guests(id).next().is_none() {
            return false;
        }
        self.set_stage(id, Stage::Meet, NEVER);
        let must_wait = !self.awaited(id).is_empty();
        if must_wait {
            self.notify_activity(id)
        } else {
            self.keep_places(id, 0)
        }
        must_wait
    }

    fn keep_places(&mut self, id: NpcId, count: usize) {
        self.kept_places(id).into_iter().skip(count).for_each(|slot| self.release_chain_claim(id, slot));
    }

    pub(super) fn attend_to_meeting(&mut self, id: NpcId) {
        if self.guests(id).next().is_none() {
            return;
        }
        self.sync_soon(id);
        self.keep_places(id, self.places_wanted(id));
        if self.npc(id).stage() == Some(Stage::Meet) && self.awaited(id).is_empty() {
            self.npc_mut(id).task.lap_since = self.now();
            self.begin_soon(id);
            self.notify_activity(id);
            self.counters.events += 1;
        }
    }
}
