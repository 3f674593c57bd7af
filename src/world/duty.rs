//! Following the schedule: noticing that the block has changed, getting there, and passing the gate.

use super::World;
use super::state::{Duty, NEVER, Phase, Posture, Source, Stage, Target, Task};
use crate::activity::Gate;
use crate::content::{Block, LocationId, NpcId};
use crate::schedule::{Occurrence, Stretch};
use crate::time::{DAY, Time};

impl World {
    pub(super) fn block_of(&self, duty: Duty) -> &Block {
        &self.blocks_from(duty.source).blocks[duty.block as usize]
    }

    /// What the schedule says now.
    pub(super) fn look_up(&self, id: NpcId) -> Option<(Stretch<'_>, Option<Duty>)> {
        let source = Source::Schedule(self.schedule_of(id)?);
        let agenda = self.agenda_for(id, source);
        let stretch = agenda.stretch_at(self.now());
        let duty = stretch.occurrence.and_then(|it| {
            Some(Duty { source, block: it.block.listed as u32, start: it.start, location: agenda.location(it)? })
        });
        Some((stretch, duty))
    }

    /// Leaves a running activity alone unless its block has given way or its location has closed.
    pub(super) fn review(&mut self, id: NpcId) {
        self.npc_mut(id).review_at = NEVER;
        if self.npc(id).is_absent() || self.follow_top_interrupt(id) {
            return;
        }
        let (scheduled, until) = self.look_up(id).map_or((None, NEVER), |(stretch, duty)| (duty, stretch.until));
        let urge = if self.content.needs.rows.is_empty() { None } else { self.choose_need(id, scheduled, until) };
        // A need outlasts the block, and has its own end.
        let (duty, until) = if urge.is_some() { (urge, self.now() + DAY) } else { (scheduled, until) };
        let next_review = duty.map_or(until, |duty| {
            self.agenda_for(id, duty.source).next_gate_change(&Gate::Open, self.occurrence_of(duty), self.now(), until)
        });
        self.set_review(id, next_review);

        let npc = self.npc(id);
        if npc.duty != duty {
            self.change_duty(id, duty);
            return self.pursue(id);
        }
        match npc.phase {
            Phase::Undecided | Phase::Idle | Phase::NoRoute | Phase::Waiting => self.pursue(id),
            Phase::Active | Phase::Queued if duty.is_some_and(|duty| !self.is_gate_open_at(id, duty, self.now())) => {
                self.drop_everything(id, "the location closed");
                self.pursue(id);
            }
            // A journey ended in this same second.
            Phase::Travelling | Phase::Active if npc.journey.is_none() => self.go_on_after_journey(id),
            _ => {}
        }
    }

    fn change_duty(&mut self, id: NpcId, duty: Option<Duty>) {
        let goes_on = self.npc(id).phase == Phase::Travelling
            && duty.is_none_or(|duty| self.destination(id) == Some(duty.location));
        if !goes_on {
            self.stop_task(id, "the block changed");
        }
        let npc = self.npc_mut(id);
        (npc.duty, npc.phase, npc.setbacks, npc.failed_orders) = (duty, Phase::Undecided, 0, 0);
        npc.shed_rare();
        if npc.posture == Posture::Seated(None) {
            self.stand_up(id);
        }
        self.npc_mut(id).beside.take_if(|target| *target == Target::GamesOwn);
        self.forget_announcement(id);

        // A step's claim, and the seat with it, carries over only to a block that wants the same item.
        let stays = duty.is_some_and(|duty| self.npc(id).is_at(duty.location));
        let claim = self.npc(id).step_claim;
        let is_kept = stays && claim.is_some_and(|claim| self.suits_step(id, claim.item));
        if !stays || (!is_kept && claim.is_some() && claim == self.npc(id).seat()) {
            self.stand_up(id);
        }
        if !is_kept {
            self.release_step_claim(id);
        }
    }

    /// Takes the next step toward the activity of its block or interrupt, from wherever it is.
    pub(super) fn pursue(&mut self, id: NpcId) {
        let npc = self.npc(id);
        if npc.rare().interrupt.is_some() {
            return self.start_activity(id);
        }
        match npc.duty {
            None if npc.journey.is_some() => {
                self.walk_on(id);
                self.set_phase(id, Phase::Travelling);
            }
            None => self.set_phase(id, Phase::Idle),
            Some(duty) if npc.is_at(duty.location) && self.is_gate_open_at(id, duty, self.now()) => {
                return self.start_activity(id);
            }
            Some(duty) if npc.is_at(duty.location) => self.set_phase(id, Phase::Waiting),
            Some(duty) => self.head_for(id, duty.location),
        }
        self.npc_mut(id).is_being_placed = false;
    }

    fn head_for(&mut self, id: NpcId, there: LocationId) {
        self.release_everything(id);
        if self.npc(id).location.is_none() {
            self.put_at(id, there);
            self.present_afresh(id);
            return self.pursue(id);
        }
        let has_route = (self.npc(id).is_moving_between_locations() && self.destination(id) == Some(there))
            || self.set_out(id, there);
        if has_route && self.npc(id).journey.is_none() {
            self.pursue(id);
        } else if has_route {
            self.set_phase(id, Phase::Travelling);
        } else if self.npc(id).journey.is_some() {
            // Nobody is left standing in the road.
            self.walk_on(id);
            self.set_phase(id, Phase::Travelling);
        } else {
            self.set_review(id, self.traveller(id).next_link_change(self.now(), self.npc(id).review_at));
            self.state.stranded.insert(id);
            self.set_phase(id, Phase::NoRoute);
        }
    }

    fn start_activity(&mut self, id: NpcId) {
        let now = self.now();
        let cursor = self.first_cursor(id, 0);
        let npc = self.npc_mut(id);
        npc.task = Task { cursor, stage: Stage::Claim, since: now, lap_since: now, ..Task::default() };
        npc.edit_rare(|rare| rare.checks.clear());
        self.set_phase(id, Phase::Active);
        self.timers.add_claimant(id);
    }

    /// For an NPC who is at the block's location.
    pub(super) fn is_gate_open_at(&self, id: NpcId, duty: Duty, time: Time) -> bool {
        let agenda = self.agenda_for(id, duty.source);
        matches!(agenda.gate(self.occurrence_of(duty), Some(duty.location), duty.location, time), Gate::Open)
    }

    pub(super) fn occurrence_of(&self, duty: Duty) -> Occurrence<'_> {
        Occurrence { block: self.block_of(duty), start: duty.start, end: NEVER }
    }

    /// Puts it where its schedule has it: at the active block, else where the last one was.
    pub(super) fn place_by_schedule(&mut self, id: NpcId) {
        let location = match self.look_up(id) {
            Some((_, Some(duty))) => Some(duty.location),
            _ => self.agenda(id).and_then(|agenda| agenda.location_before(self.now())),
        };
        if let Some(location) = location.or(self.content.npcs[id].places.home).or(self.npc(id).location) {
            self.put_at(id, location);
        }
        let npc = self.npc_mut(id);
        (npc.phase, npc.duty, npc.review_at, npc.is_being_placed) = (Phase::Undecided, None, NEVER, true);
        npc.edit_rare(|rare| rare.bookmarks.clear());
        self.review_soon(id);
    }

    pub(super) fn set_phase(&mut self, id: NpcId, phase: Phase) {
        let before = std::mem::replace(&mut self.npc_mut(id).phase, phase);
        if before == Phase::NoRoute && phase != before {
            self.state.stranded.remove(&id);
        }
        self.sync_soon(id);
        // An activity is announced once its claim is settled.
        if phase != before && !matches!(phase, Phase::Undecided | Phase::Active) {
            self.notify_activity(id);
        }
    }

    /// Stops what it is doing and gives up every claim. The caller says what happens next.
    pub(super) fn drop_everything(&mut self, id: NpcId, reason: &'static str) {
        self.stop_task(id, reason);
        self.release_everything(id);
        self.forget_announcement(id);
    }

    /// Stops what it is doing, and chooses again in this second.
    pub(super) fn choose_again(&mut self, id: NpcId, reason: &'static str) {
        self.stop_task(id, reason);
        self.review_soon(id);
    }
}
