//! The event loop.

use super::state::{Expiry, Holder, NEVER, Phase, Stage};
use super::timers::Timers;
use super::{Input, Outcome, World};
use crate::content::NpcId;
use crate::time::Time;

pub struct Advance {
    pub to_time: Time,
    pub inputs: Vec<Input>,
    /// Whether embodied NPCs are simulated for the interval, and then placed.
    pub skip: bool,
    /// Past this many events it stops at the end of the second.
    pub most_events: u64,
    /// A replay stops where the first run did, however many events that takes now.
    pub stop_time: Time,
}

pub struct Advanced {
    pub reached_time: Time,
    /// One for each input, in their order.
    pub outcomes: Vec<Outcome>,
}

impl Advance {
    pub fn to(to_time: Time) -> Self {
        Self { to_time, inputs: Vec::new(), skip: false, most_events: u64::MAX, stop_time: NEVER }
    }
}

impl World {
    pub fn advance(&mut self, advance: Advance) -> Advanced {
        let to_time = advance.to_time.max(self.now());
        let last_event = self.counters.events.saturating_add(advance.most_events);
        let until_applied = |input: &Input| match input.at {
            Some(at) if at > to_time => Outcome::Rejected(format!("its time {at} is after the end of this advance")),
            _ => Outcome::NotReached,
        };
        let mut outcomes: Vec<Outcome> = advance.inputs.iter().map(until_applied).collect();
        let timed = advance
            .inputs
            .into_iter()
            .enumerate()
            .map(|(index, input)| (input.at.unwrap_or(to_time).max(self.now()), index, input.kind));
        let mut inputs: Vec<_> = timed.filter(|(time, ..)| *time <= to_time).collect();
        inputs.sort_by_key(|(time, ..)| *time);

        let mut inputs = inputs.into_iter().peekable();
        loop {
            let stop = inputs.peek().map_or(to_time, |(time, ..)| *time);
            let run = |world: &mut Self| {
                world.run_until(stop.min(advance.stop_time), last_event) && stop <= advance.stop_time
            };
            let is_reached =
                if advance.skip && stop > self.now() { self.with_everyone_simulated(run) } else { run(self) };
            // All the inputs of one second apply before anyone acts on them, so that claims still go in NPC order.
            while let Some((_, index, input)) = inputs.next_if(|(time, ..)| is_reached && *time == stop) {
                outcomes[index] = self.apply(input);
            }
            self.settle();
            // A replay goes as far as its first run did, which may have had no budget here.
            let is_spent =
                if advance.stop_time == NEVER { self.has_spent(last_event) } else { stop >= advance.stop_time };
            if !is_reached || stop == to_time || is_spent {
                self.drop_stale_timers();
                return Advanced { reached_time: self.now(), outcomes };
            }
        }
    }

    /// Sets the clock without living through the time. Interrupts and claims end; facts and items stay.
    pub fn jump(&mut self, time: Time) {
        let interrupts: Vec<_> = self.state.interrupts.keys().cloned().collect();
        for id in &interrupts {
            self.end_interrupt(id);
        }
        for npc in self.npc_ids() {
            self.drop_everything(npc, "the clock jumped");
        }
        for slot in std::mem::take(&mut self.state.stock.players).into_keys() {
            self.set_holder(slot, Holder::NOBODY);
        }
        self.carry_levels_to(time);
        self.state.now = time;
        self.expire_due();
        self.timers = Timers::default();
        for npc in self.npc_ids() {
            self.npc_mut(npc).review_at = NEVER;
            if !self.npc(npc).is_absent() {
                self.place_by_schedule(npc);
            }
            self.present_afresh(npc);
        }
        self.settle();
    }

    /// While the clock stands still, inputs would pile them up for ever.
    fn drop_stale_timers(&mut self) {
        if self.timers.count() > 8 * self.state.npcs.len() + 1000 {
            self.rebuild_timers();
            self.settle();
        }
    }

    /// Those of needs, meetings and targets come back when the world next settles.
    pub(super) fn rebuild_timers(&mut self) {
        self.timers = Timers::default();
        for id in self.npc_ids() {
            self.timers.set(self.npc(id).ends_at, id);
            self.timers.set(self.npc(id).review_at, id);
            self.stir(id);
        }
        self.set_deadline_timers();
    }

    /// Nothing happens before this time unless an input comes.
    pub fn next_event_time(&self) -> Time {
        self.timers.next().min(self.state.expiries.first().map_or(NEVER, |(time, _)| *time))
    }

    fn has_spent(&self, last_event: u64) -> bool {
        self.counters.events >= last_event || self.outbox.has_enough()
    }

    /// Whether it got there within the budget. It always gets through at least one second that has events.
    fn run_until(&mut self, time: Time, last_event: u64) -> bool {
        loop {
            let next = self.next_event_time();
            if next > time {
                self.state.now = time;
                return true;
            }
            let (before, events_before) = (self.now(), self.counters.events);
            self.state.now = next.max(before);
            self.settle();
            if self.has_spent(last_event) && self.counters.events > events_before && self.now() < time {
                return false;
            }
        }
    }

    /// Runs all that is due now: first what ends and releases, then the queues, then new claims in NPC order,
    /// and last whatever depends on the outcome.
    pub(super) fn settle(&mut self) {
        self.expire_due();
        loop {
            if let Some(due) = self.timers.take_due(self.now()) {
                for (index, npc) in due.iter().enumerate() {
                    self.fetch_ahead(true, |places| due.get(index + places).copied());
                    self.wake(*npc);
                }
            } else if let Some(item) = self.freed.pop_first() {
                self.offer_freed(item);
            } else if let Some(npc) = self.timers.next_claimant() {
                let ahead = self.timers.claimants_ahead();
                self.fetch_ahead(false, |places| ahead.iter().nth_back(places - 1).copied());
                if matches!(self.npc(npc).stage(), Some(Stage::Claim | Stage::Begin)) && !self.npc(npc).is_coasting {
                    self.act(npc);
                    self.after_event();
                }
            } else if !self.attend_to_the_stirred() {
                break;
            }
        }
        self.sync_bodies();
    }

    fn wake(&mut self, id: NpcId) {
        let now = self.now();
        let mut is_event = false;
        self.stir(id);
        // A journey that ends as its block does has still arrived.
        let npc = self.npc(id);
        if npc.ends_at <= now && npc.is_moving_between_locations() && !npc.is_embodied {
            self.reach_journeys_end(id);
            is_event = true;
        }
        if self.npc(id).review_at <= now {
            self.review(id);
            is_event = true;
        } else if is_event {
            self.go_on_after_journey(id);
        }
        let npc = self.npc(id);
        if npc.is_embodied && self.is_order_overdue(id) {
            self.order_timed_out(id);
            is_event = true;
        } else if npc.ends_at <= now && !(npc.is_embodied && self.is_finished_by_the_game(id)) {
            self.finish_stage(id);
            is_event = true;
        }
        if is_event {
            self.counters.events += 1;
            self.after_event();
        }
    }

    fn expire_due(&mut self) {
        while self.state.expiries.first().is_some_and(|(time, _)| *time <= self.now()) {
            match self.state.expiries.pop_first() {
                Some((_, Expiry::Fact(npc, fact))) => self.edit_fact(npc, fact, |layers| layers.expire()),
                Some((_, Expiry::Assignment(npc))) => self.edit_assignment(npc, |layers| layers.expire()),
                Some((_, Expiry::Interrupt(id))) => self.end_interrupt(&id),
                None => {}
            }
            self.counters.events += 1;
        }
    }

    /// Has the NPC look at its schedule again in this second, once all of the second's inputs are in.
    pub(super) fn review_soon(&mut self, id: NpcId) {
        if self.npc(id).phase != Phase::Despawned {
            self.set_review(id, self.now());
        }
    }

    pub(super) fn set_review(&mut self, id: NpcId, time: Time) {
        if std::mem::replace(&mut self.npc_mut(id).review_at, time) != time {
            self.timers.set(time, id);
        }
    }

    pub(super) fn set_end(&mut self, id: NpcId, time: Time) {
        self.npc_mut(id).ends_at = time;
        self.timers.set(time, id);
    }

    fn after_event(&self) {
        #[cfg(test)]
        self.audit.inspect(|audit| audit(self));
    }
}
