//! Going on under changed content. Only those whose own block, chain, item or road was edited are disturbed.

use std::collections::BTreeSet;

use super::changes::{Fate, Kind};
use super::npc::Upset;
use super::{Imported, Loaded};
use crate::content::{Fnv, Id, ItemId, LocationId, NpcId};
use crate::time::Time;
use crate::world::World;
use crate::world::state::{NEVER, Phase, Stage, Target};

pub const EDITED: &str = "the content changed";

impl Imported {
    pub fn resume(mut self) -> Loaded {
        let mut to_place = self.newcomers_and_misfits();
        for id in &self.misfits {
            self.world.undo_purchase(*id);
        }
        to_place.retain(|id| !self.world.npc(*id).is_absent());
        if !self.has_a_link {
            self.world.npc_ids().for_each(|id| self.world.release_body(id));
        }
        if self.is_under_the_same_content && self.matches.changes.is_empty() {
            self.world.rebuild_timers();
            self.world.settle();
        } else {
            self.stop_those_upset();
            self.world.go_on_under_new_content(to_place);
        }
        let mut changes = self.matches.changes;
        changes.sort();
        changes.dedup_by(|later, earlier| (later.kind, &later.id) == (earlier.kind, &earlier.id));
        Loaded { world: self.world, changes }
    }

    fn note_npc(&mut self, id: NpcId, fate: Fate) {
        self.matches.note(Kind::Npc, self.world.npc_name(id), fate);
    }

    fn newcomers_and_misfits(&mut self) -> Vec<NpcId> {
        let mut all: Vec<NpcId> = self.world.npc_ids().filter(|id| !self.is_known[id.0 as usize]).collect();
        all.extend(&self.misfits);
        for &id in &all {
            self.note_npc(id, if self.is_known[id.0 as usize] { Fate::Placed } else { Fate::Added });
        }
        all
    }

    /// Of several reasons, an NPC's order is cancelled with the first: its item, its interrupt, its block, its road.
    fn stop_those_upset(&mut self) {
        let upsets = std::mem::take(&mut self.upsets);
        for &(id, upset) in &upsets {
            self.world.react_to_edited_items(id, upset);
        }
        for interrupt in self.matches.interrupts.all().iter().filter(|it| it.is_over) {
            self.world.end_interrupt(&interrupt.id);
        }
        for departed in std::mem::take(&mut self.departed) {
            departed.take_leave(&mut self.world);
        }
        for (id, upset) in upsets.into_iter().filter(|(_, upset)| upset.ends_the_task()) {
            let had_a_location = self.world.npc(id).location.is_some();
            if upset.leaves_its_block {
                self.world.leave_the_edited_block(id);
            }
            let has_lost_it = had_a_location && self.world.npc(id).location.is_none();
            self.note_npc(id, if has_lost_it { Fate::Placed } else { Fate::Edited });
        }
        for (id, position) in std::mem::take(&mut self.halts) {
            let npc = self.world.npc_mut(id);
            if npc.location.is_some() && npc.journey.is_none() {
                npc.position = position;
            }
        }
        for item in self.world.clear_away_gone_locations() {
            self.matches.note(Kind::Item, &item, Fate::Removed);
        }
        for (id, fingerprint) in std::mem::take(&mut self.roads) {
            let is_edited = match fingerprint {
                Some(saved) => self.world.fingerprint_of_roads_ahead(id).is_some_and(|now| now != saved),
                None => self.world.has_lost_a_road_ahead(id),
            };
            if is_edited {
                self.world.stop_task(id, EDITED);
                self.note_npc(id, Fate::Edited);
            }
        }
        let ended = self.matches.interrupts.all().iter().filter(|it| !self.world.state.interrupts.contains_key(&it.id));
        for id in ended.map(|it| it.id.clone()).collect::<Vec<_>>() {
            self.matches.note(Kind::Interrupt, &id, Fate::Removed);
        }
    }
}

impl World {
    fn react_to_edited_items(&mut self, id: NpcId, upset: Upset) {
        if let Some(reason) = upset.stops_for_an_item {
            self.stop_task(id, reason);
        }
        if upset.stands_up {
            self.stand_up(id);
        }
        if upset.has_another_load {
            self.present_afresh(id);
        }
    }

    pub(super) fn is_gone(&self, location: LocationId) -> bool {
        self.content.declares_locations && self.content.locations.get(location).is_none()
    }

    /// The step's claim and the seat stay, for the edited block to keep if it still wants them.
    fn leave_the_edited_block(&mut self, id: NpcId) {
        self.stop_task(id, EDITED);
        self.forget_announcement(id);
        let npc = self.npc(id);
        let ends = npc.journey.iter().flat_map(|journey| &journey.stops).map(|(location, _)| *location);
        if ends.chain(npc.location).any(|location| self.is_gone(location)) {
            self.release_everything(id);
            let npc = self.npc_mut(id);
            npc.location = None;
            npc.position = None;
            npc.journey = None;
        }
        self.npc_mut(id).duty = None;
    }

    /// An added item goes with the location that it lies in. An authored one goes back to where the content has it.
    /// Gives those that went.
    fn clear_away_gone_locations(&mut self) -> Vec<Id> {
        let mut removed = Vec::new();
        if !self.content.declares_locations {
            return removed;
        }
        let first_gone = LocationId(self.content.locations.names.count() as u32);
        let stranded: Vec<_> = self.state.stock.lying.range((first_gone, ItemId(0))..).copied().collect();
        for (location, item) in stranded {
            if self.state.stock.added.contains_key(&item) {
                removed.push(self.item_name(item));
                self.remove_item(item);
            } else {
                self.clear_item(item, None, EDITED);
                self.state.stock.lying.remove(&(location, item));
                self.state.stock.moved.remove(&item);
            }
        }
        self.state.met_locations.clear();
        removed
    }

    /// Everyone looks at their schedule, claims and queue again.
    fn go_on_under_new_content(&mut self, to_place: Vec<NpcId>) {
        // The queues are served in their own order below.
        self.freed.clear();
        for id in self.npc_ids() {
            self.look_again(id);
        }
        self.rebuild_timers();
        to_place.into_iter().for_each(|npc| self.place_by_schedule(npc));
        let waited_at: BTreeSet<LocationId> = self.state.queues.keys().map(|(location, _)| *location).collect();
        for location in waited_at {
            self.dismiss_hopeless_waiters(location);
            for item in self.items_at(location).collect::<Vec<_>>() {
                self.serve_queue(location, item);
            }
        }
        self.settle();
    }

    fn look_again(&mut self, id: NpcId) {
        self.npc_mut(id).review_at = NEVER;
        self.refresh_subjects(id);
        // A partner whose task was cut short on import has not told it so.
        let partners = self.bodies.get(&id).map(|body| &body.company.partner_ids).filter(|it| !it.is_empty());
        if partners.is_some_and(|told| *told != self.company(id).partner_ids) {
            self.sync_soon(id);
        }
        if self.npc(id).is_absent() {
            return;
        }
        if self.npc(id).rare().assignment.current().is_some_and(|schedule| self.unbound_place(id, *schedule).is_some())
        {
            self.edit_assignment(id, |layers| layers.set(None, None));
        }
        let npc = self.npc(id);
        let holds_an_unwanted_claim =
            npc.duty.is_some() && npc.step_claim.is_some_and(|claim| !self.suits_step(id, claim.item));
        let has_nothing_to_do = npc.phase == Phase::Undecided
            && npc.need().is_none()
            && self.look_up(id).is_none_or(|(_, duty)| duty.is_none());
        // The location's objects were the game's, and are now the content's.
        let has_items_to_claim = npc.stage() == Some(Stage::Hold)
            && npc.step_claim.is_none()
            && npc.task.aim.target == Some(Target::GamesOwn)
            && npc.location.is_some_and(|it| !self.is_the_games(it));
        if holds_an_unwanted_claim || has_nothing_to_do || has_items_to_claim {
            self.drop_everything(id, EDITED);
        }
        self.review_soon(id);
    }

    /// All that can be told of a journey that has no fingerprint, as in format 1.
    fn has_lost_a_road_ahead(&self, id: NpcId) -> bool {
        let Some(journey) = self.npc(id).journey.as_ref().filter(|journey| journey.is_under_way()) else {
            return false;
        };
        let mut legs = journey.stops[journey.leg(self.now())..].array_windows();
        legs.any(|[(from, _), (to, _)]| self.traveller(id).seconds_between(*from, *to).is_none())
    }

    /// Of how long each leg ahead of a traveller takes, and whether it was open at departure.
    pub(in crate::world::save) fn fingerprint_of_roads_ahead(&self, id: NpcId) -> Option<u32> {
        let npc = self.npc(id);
        let journey = npc.journey.as_ref().filter(|journey| journey.is_under_way())?;
        let (links, traveller) = (&self.content.links, self.traveller(id));
        let add = |hash: Fnv, [(from, _), (to, _)]: &[(LocationId, Time); 2]| {
            let gate = links.leg(*from, *to).and_then(|leg| links.gate(leg));
            let is_open = gate.is_none_or(|gate| gate.is_open(npc.task.since, traveller.situation));
            hash.number(traveller.seconds_between(*from, *to).unwrap_or(NEVER) as u64).number(is_open.into())
        };
        Some(journey.stops[journey.leg(self.now())..].array_windows().fold(Fnv::START, add).short())
    }
}
