//! Whether loaded state can go on under this content, and mending what cannot.

use std::collections::{BTreeMap, BTreeSet};

use crate::content::defs::Point;
use crate::content::{Id, ItemId, LocationId, NpcId};
use crate::time::{TIME_LIMIT, Time};
use crate::world::World;
use crate::world::state::{
    Cursor, InterruptTarget, Journey, Leg, NEVER, Npc, Occasion, Phase, Slot, Stage, State, Whereabouts,
};

/// A journey may end past the last time that the clock can reach.
fn is_a_time(time: Time) -> bool {
    (-TIME_LIMIT * 2..=TIME_LIMIT * 1000).contains(&time)
}

fn is_a_timetable(Journey { stops, halted_at }: &Journey) -> bool {
    stops.len() >= 2
        && stops.iter().all(|(_, time)| is_a_time(*time))
        && stops.is_sorted_by_key(|(_, time)| *time)
        && (*halted_at == NEVER || (stops.len() == 2 && (stops[0].1 + 1..stops[1].1).contains(halted_at)))
}

impl World {
    /// Makes items, players' claims and interrupts agree with the content and with the NPCs.
    pub(super) fn mend_common(&mut self, rearranged: &BTreeSet<LocationId>) {
        self.mend_stock();
        self.state.objects.retain(|_, (_, position)| position.is_none_or(Point::is_sound));
        for (slot, player) in std::mem::take(&mut self.state.stock.players) {
            if self.is_a_slot(slot) {
                self.state.stock.players.insert(slot, player);
            }
        }
        let mut memberships: BTreeMap<NpcId, Vec<Id>> = BTreeMap::new();
        for (name, mut interrupt) in std::mem::take(&mut self.state.interrupts) {
            let has_its_target = match &interrupt.target {
                Some(marks @ InterruptTarget::Marks(at, _)) => !rearranged.contains(at) && self.marks(marks).is_some(),
                Some(InterruptTarget::Item(item)) => self.whereabouts(*item) != Whereabouts::Removed,
                None => true,
            };
            interrupt.members.retain(|npc, _| self.npc(*npc).phase != Phase::Despawned);
            if has_its_target && !interrupt.members.is_empty() && is_a_time(interrupt.deadline) {
                interrupt.members.keys().for_each(|npc| memberships.entry(*npc).or_default().push(name.clone()));
                self.state.interrupts.insert(name, interrupt);
            }
        }
        for (npc, id) in self.state.npcs.iter_mut().zip((0..).map(NpcId)) {
            agree(npc, |rare| &mut rare.interrupts, memberships.remove(&id));
        }
    }

    fn mend_stock(&mut self) {
        let State { stock, npcs, .. } = &mut self.state;
        stock.moved.retain(|_, it| !matches!(it, Whereabouts::At(_, Some(point)) if !point.is_sound()));
        let mut outputs = BTreeMap::new();
        for (id, added) in &stock.added {
            let home = Whereabouts::At(added.item.location, added.item.position);
            let whereabouts = stock.moved.entry(*id).or_insert(home);
            if *whereabouts == Whereabouts::Removed {
                *whereabouts = home;
            }
            if let Some(name) = added.item.def.name.clone().filter(|_| added.is_output) {
                *outputs.entry((added.item.location, name)).or_default() += 1;
            }
        }
        stock.outputs.values_mut().for_each(|count| *count = 0);
        stock.outputs.extend(outputs);

        let mut loads: BTreeMap<NpcId, Vec<ItemId>> = BTreeMap::new();
        for (item, whereabouts) in &stock.moved {
            if let Whereabouts::Carried(npc) = whereabouts {
                loads.entry(*npc).or_default().push(*item);
            }
        }
        for (npc, id) in npcs.iter_mut().zip((0..).map(NpcId)) {
            agree(npc, |rare| &mut rare.carried, loads.remove(&id));
        }
    }

    pub(super) fn mend_trackers(&mut self) {
        let State { npcs, trackers, stranded, .. } = &mut self.state;
        trackers.retain(|(_, npc)| npcs[npc.0 as usize].phase == Phase::Active);
        stranded.retain(|npc| npcs[npc.0 as usize].phase == Phase::NoRoute);
    }

    fn is_a_slot(&self, slot: Slot) -> bool {
        slot.index < self.holders(slot.item).slot_count() && self.lies_at(slot.item).is_some()
    }

    /// The NPCs before it have taken their slots.
    pub(super) fn fits(&self, id: NpcId, rearranged: &BTreeSet<LocationId>) -> bool {
        let (npc, rare) = (self.npc(id), self.npc(id).rare());
        let is_its_own = |slot: Slot| self.is_a_slot(slot) && self.holder(slot).is_free_to(id);
        let uses_the_interior = npc.task.cursor.chain.is_some() || npc.is_following_the_interior();
        self.has_sound_numbers(npc)
            && npc.claims().all(is_its_own)
            && npc.task.aim.item().is_none_or(|item| self.whereabouts(item) != Whereabouts::Removed)
            && npc.task.aim.claim().is_none_or(|slot| slot.index < self.holders(slot.item).slot_count())
            && rare.interrupt.as_ref().is_none_or(|name| rare.interrupts.contains(name) && npc.duty.is_none())
            && npc.need().is_none_or(|need| self.content.npcs[id].has_need(need))
            && !(uses_the_interior && npc.location.is_some_and(|it| rearranged.contains(&it)))
            && rare.wait.is_none_or(|wait| !self.state.queues.contains_key(&(wait.location, wait.ticket)))
            && self.has_sound_task(npc)
    }

    fn has_sound_numbers(&self, npc: &Npc) -> bool {
        let rare = npc.rare();
        let points = [npc.position, npc.task.aim.goal, rare.last_seen, rare.purchase.as_ref().and_then(|it| it.spot)];
        let past = [npc.task.since, npc.task.lap_since].into_iter().filter(|_| npc.phase == Phase::Active);
        let times =
            [npc.duty.map(|it| it.start), rare.wait.map(|it| it.since), rare.last_failure.as_ref().map(|it| it.time)];
        let starts = rare
            .bookmarks
            .iter()
            .filter_map(|it| if let Occasion::Block(start) = it.occasion { Some(start) } else { None });
        points.into_iter().flatten().all(Point::is_sound)
            && past.into_iter().all(|time| time <= self.now())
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
                has_a_purpose && is_an_action(npc.task.cursor) && !matches!(npc.task.stage, Stage::Claim | Stage::Begin)
            }
            Phase::Queued => is_at_rest && npc.duty.is_some() && rare.wait.is_some(),
            Phase::Suspended | Phase::Despawned => is_at_rest && !has_a_purpose && npc.claims().next().is_none(),
            Phase::Waiting | Phase::NoRoute => is_at_rest && npc.duty.is_some(),
            Phase::Travelling => is_at_rest && npc.journey.is_some(),
            Phase::Idle | Phase::Retrying | Phase::GaveUp => is_at_rest,
            Phase::Undecided => false,
        };
        let is_timed = npc.is_moving_between_locations()
            || npc.phase == Phase::Retrying
            || matches!(npc.stage(), Some(Stage::Approach | Stage::Dwell | Stage::Pause));
        suits_its_phase
            && !(is_timed && npc.ends_at == NEVER)
            && (npc.task.cursor.step as usize) < steps
            && rare.lacking.into_iter().chain(rare.checks.iter().map(|it| it.cursor)).all(is_an_action)
            && rare.checks.iter().all(|it| it.outer_claims <= rare.chain_claims.len())
    }

    /// What the game has set and what it carries stay, and so do suspension and death.
    pub(super) fn keep_only_what_lasts(&mut self, id: NpcId) {
        let old = std::mem::take(self.npc_mut(id));
        let npc = self.npc_mut(id);
        npc.location = old.location;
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

/// Makes one of an NPC's lists hold exactly these, in its own order if it already does.
fn agree<T: Ord + Clone>(
    npc: &mut Npc,
    list: impl Fn(&mut crate::world::state::Rare) -> &mut Vec<T>,
    sorted: Option<Vec<T>>,
) {
    let Some(sorted) = sorted else { return npc.edit_rare(|rare| list(rare).clear()) };
    let own = list(npc.rare_mut());
    let mut in_order = own.clone();
    in_order.sort();
    if in_order != sorted {
        *own = sorted;
    }
}
