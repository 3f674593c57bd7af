//! Fills in the parts of an imported state that only repeat others, and takes out what would break the rules.
//!
//! A checksum stops accidents, but a player can work one out. No world that the rules have made is changed here.

use std::collections::BTreeMap;

use super::Imported;
use crate::content::NpcId;
use crate::content::defs::Point;
use crate::time::{TIME_LIMIT, Time};
use crate::world::World;
use crate::world::state::{
    Cursor, Expiry, FactBook, Holder, Journey, Leg, NEVER, Npc, Occasion, Phase, Slot, Stage, State, Whereabouts,
};

/// A journey may end past the last time that the clock can reach.
pub fn is_a_time(time: Time) -> bool {
    (-TIME_LIMIT * 2..=TIME_LIMIT * 1000).contains(&time)
}

pub fn is_a_timetable(Journey { stops, halted_at }: &Journey) -> bool {
    // A late dismount delays the stops of a halted journey too, so the halt may come before the first.
    let is_in_a_road = || stops.len() == 2 && is_a_time(*halted_at) && stops[0].1.max(*halted_at) < stops[1].1;
    stops.len() >= 2
        && stops.iter().all(|(_, time)| is_a_time(*time))
        && stops.is_sorted_by_key(|(_, time)| *time)
        && (*halted_at == NEVER || is_in_a_road())
}

fn expiries_of(npc: Option<NpcId>, book: &FactBook) -> impl Iterator<Item = (Time, Expiry)> {
    book.layers().filter_map(move |(fact, layers)| Some((layers.until()?, Expiry::Fact(npc, fact))))
}

impl Imported {
    pub(super) fn index(&mut self) {
        let world = &mut self.world;
        world.state.met_locations = self.matches.other_locations.ids().map(Into::into).collect();
        world.index_common();
        let mut upsets: BTreeMap<NpcId, _> = self.upsets.drain(..).collect();
        for id in world.npc_ids().filter(|id| self.is_known[id.0 as usize]) {
            if !world.is_sound(id, upsets.get(&id).is_some_and(|upset| upset.ends_the_task())) {
                world.keep_only_what_lasts(id);
                upsets.remove(&id);
                self.misfits.push(id);
            }
            world.index_npc(id);
        }
        self.upsets.extend(upsets);
    }
}

impl World {
    fn index_common(&mut self) {
        let State { expiries, facts, interrupts, stock, .. } = &mut self.state;
        interrupts.retain(|_, interrupt| !interrupt.members.is_empty());
        expiries.extend(expiries_of(None, facts));
        expiries.extend(interrupts.iter().map(|(name, it)| (it.deadline, Expiry::Interrupt(name.clone()))));
        for (item, whereabouts) in &stock.moved {
            if let Whereabouts::At(location, _) = whereabouts {
                stock.lying.insert((*location, *item));
            }
        }
        for (slot, player) in std::mem::take(&mut self.state.stock.players) {
            if self.is_a_slot(slot) {
                self.state.stock.players.insert(slot, player);
                self.set_holder(slot, Holder::PLAYER);
            }
        }
    }

    fn index_npc(&mut self, id: NpcId) {
        let State { npcs, queues, expiries, reassigned, stranded, stock, .. } = &mut self.state;
        let (npc, rare) = (&npcs[id.0 as usize], npcs[id.0 as usize].rare());
        for slot in npc.claims() {
            stock.holders.set(slot, id.into(), self.content.indexes());
        }
        queues.extend(rare.wait.map(|wait| ((wait.location, wait.ticket), id)));
        expiries.extend(expiries_of(Some(id), &rare.facts));
        expiries.extend(rare.assignment.until().map(|until| (until, Expiry::Assignment(id))));
        reassigned.extend(rare.assignment.current().map(|_| id));
        stranded.extend((npc.phase == Phase::NoRoute).then_some(id));
    }

    fn is_a_slot(&self, slot: Slot) -> bool {
        slot.index < self.holders(slot.item).slot_count() && self.lies_at(slot.item).is_some()
    }

    /// The NPCs before it have taken their slots.
    fn is_sound(&self, id: NpcId, is_about_to_stop: bool) -> bool {
        let (npc, rare) = (self.npc(id), self.npc(id).rare());
        let is_its_own = |slot: Slot| self.is_a_slot(slot) && self.holder(slot).is_free_to(id);
        let is_tracking = npc.location.is_some_and(|location| self.state.trackers.contains(&(location, id)));
        self.has_sound_numbers(npc)
            && npc.claims().all(is_its_own)
            && npc.task.aim.item().is_none_or(|item| self.whereabouts(item) != Whereabouts::Removed)
            && npc.task.aim.claim().is_none_or(|slot| slot.index < self.holders(slot.item).slot_count())
            && rare.interrupt.as_ref().is_none_or(|name| rare.interrupts.contains(name) && npc.duty.is_none())
            && rare.wait.is_none_or(|wait| !self.state.queues.contains_key(&(wait.location, wait.ticket)))
            && (!is_tracking || npc.phase == Phase::Active)
            && ((is_about_to_stop && !npc.is_absent()) || self.has_sound_task(npc))
    }

    fn has_sound_numbers(&self, npc: &Npc) -> bool {
        let rare = npc.rare();
        let points = [npc.position, npc.task.aim.goal, rare.last_seen, rare.purchase.as_ref().and_then(|it| it.spot)];
        let times =
            [npc.duty.map(|it| it.start), rare.wait.map(|it| it.since), rare.last_failure.as_ref().map(|it| it.time)];
        let starts = rare
            .bookmarks
            .iter()
            .filter_map(|it| if let Occasion::Block(start) = it.occasion { Some(start) } else { None });
        points.into_iter().flatten().all(Point::is_sound)
            && times.into_iter().flatten().chain(starts).chain([npc.task.since, npc.task.lap_since]).all(is_a_time)
            && [npc.review_at, npc.ends_at].into_iter().all(|time| time == NEVER || is_a_time(time))
            && npc.journey.as_deref().is_none_or(is_a_timetable)
    }

    fn has_sound_task(&self, npc: &Npc) -> bool {
        let rare = npc.rare();
        let steps = npc.duty.map_or(1, |duty| self.content.activities[self.block_of(duty).activity].steps.len());
        let is_an_action =
            |it: Cursor| (it.step as usize) < steps && (it.action as usize) < self.actions_at(npc, it).len();
        let has_a_purpose = npc.duty.is_some() || rare.interrupt.is_some();
        let is_at_rest = npc.task.aim.leg == Leg::Only && rare.purchase.is_none();
        let suits_its_phase = match npc.phase {
            Phase::Active => {
                has_a_purpose
                    && npc.task.since.max(npc.task.lap_since) <= self.now()
                    && is_an_action(npc.task.cursor)
                    && !matches!(npc.task.stage, Stage::Claim | Stage::Begin)
            }
            Phase::Queued => {
                is_at_rest && npc.duty.is_some() && rare.wait.is_some() && (npc.task.cursor.step as usize) < steps
            }
            Phase::Suspended | Phase::Despawned => is_at_rest && !has_a_purpose && npc.claims().next().is_none(),
            Phase::Waiting | Phase::NoRoute => is_at_rest && npc.duty.is_some(),
            Phase::Travelling => is_at_rest && npc.journey.is_some(),
            Phase::Idle | Phase::Retrying | Phase::GaveUp => is_at_rest,
            Phase::Undecided => false,
        };
        let is_timed = npc.is_moving_between_locations()
            || matches!(npc.stage(), Some(Stage::Approach | Stage::Dwell | Stage::Pause));
        suits_its_phase
            && !(is_timed && npc.ends_at == NEVER)
            && rare.lacking.into_iter().chain(rare.checks.iter().map(|it| it.cursor)).all(is_an_action)
            && rare.checks.iter().all(|it| it.outer_claims <= rare.chain_claims.len())
    }

    /// What the game has set and what it carries stay, and so do suspension and death.
    fn keep_only_what_lasts(&mut self, id: NpcId) {
        let old = std::mem::take(self.npc_mut(id));
        let location = old.location.filter(|it| !self.is_gone(*it));
        if let Some(location) = old.location {
            self.state.trackers.remove(&(location, id));
        }
        let npc = self.npc_mut(id);
        npc.location = location;
        npc.is_embodied = old.is_embodied;
        if old.is_absent() {
            (npc.phase, npc.position) = (old.phase, old.position.filter(|it| it.is_sound()));
        }
        if let Some(old) = old.rare {
            let rare = npc.rare_mut();
            (rare.carried, rare.facts, rare.assignment) = (old.carried, old.facts, old.assignment);
            (rare.interrupts, rare.purchase) =
                (old.interrupts, old.purchase.filter(|it| it.spot.is_none_or(Point::is_sound)));
        }
    }
}
