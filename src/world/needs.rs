//! When a need takes an NPC from its schedule, which way it tries, and when it goes back.

use super::World;
use super::actions::Miss;
use super::search::Search;
use super::state::{Cause, Duty, Failure, NEVER, Phase, Source, Stage};
use crate::content::defs::YieldsToNeeds;
use crate::content::{NeedId, NpcId};
use crate::problem::quoted;
use crate::time::{HOUR, Time};

/// How long an NPC waits where it came to meet a need, and how long before it looks for a way again.
const PATIENCE: Time = HOUR;

impl World {
    pub(super) fn attend_to_needs(&mut self, id: NpcId) {
        self.update_rates(id);
        let npc = self.npc(id);
        if npc.is_absent() || npc.rare().interrupt.is_some() {
            return;
        }
        let time = match npc.need() {
            Some(need) if self.is_at_its_activity(id) => self.satisfied_at(id, need),
            Some(need) if self.satisfied_at(id, need) == self.now() => self.now(),
            Some(need) => self.gives_up_at(id, need),
            None => self.needs_of(id).map(|need| self.due_at(id, need, npc.duty)).min().unwrap_or(NEVER),
        };
        if time < npc.review_at {
            self.set_review(id, time.max(self.now()));
        }
    }

    /// For the need that it is seeing to, if that were restored from now on.
    pub(super) fn satisfied_at(&self, id: NpcId, need: NeedId) -> Time {
        let rate = self.restoring_rate(self.npc(id), need).unwrap_or(0);
        self.gauge(id, need).rises_to(self.now(), self.content.needs[need].satisfied, rate)
    }

    /// The need that it should see to now, if any. The scheduled block, or the gap, lasts until `until`.
    pub(super) fn choose_need(&mut self, id: NpcId, scheduled: Option<Duty>, until: Time) -> Option<Duty> {
        let (npc, now) = (self.npc(id), self.now());
        if let Some((need, duty)) = npc.need().zip(npc.duty).filter(|(need, _)| self.satisfied_at(id, *need) > now) {
            if self.is_at_its_activity(id) || self.gives_up_at(id, need) > now {
                return Some(duty);
            }
            // A queue may be gone in an hour. What failed would fail again, so that waits for the next block.
            let retry_at = if npc.phase == Phase::Queued || scheduled.is_none() { now } else { until };
            let obstacle = self.obstacle(id);
            match self.take_a_way(id, need, duty.block as usize + 1, until) {
                Ok(duty) => return Some(duty),
                Err(_) => self.put_off(id, need, retry_at, obstacle),
            }
        }
        let mut due: Vec<NeedId> = self.needs_of(id).filter(|need| self.due_at(id, *need, scheduled) <= now).collect();
        due.sort_by_key(|need| self.urgency(id, *need));
        due.into_iter()
            .find_map(|need| self.take_a_way(id, need, 0, until).map_err(|miss| self.put_off(id, need, now, miss)).ok())
    }

    /// Lower goes first: the critical, then the lowest share of its threshold.
    fn urgency(&self, id: NpcId, need: NeedId) -> (bool, i64) {
        let (level, row) = (self.level(id, need), &self.content.needs[need]);
        (level > row.critical, (i64::from(level.0) << 20) / i64::from(row.threshold.0.max(1)))
    }

    /// When the need will take the NPC from that block or gap, as things stand.
    fn due_at(&self, id: NpcId, need: NeedId, scheduled: Option<Duty>) -> Time {
        let (npc, row, block) = (self.npc(id), &self.content.needs[need], scheduled.map(|duty| self.block_of(duty)));
        let is_seen_to = block.is_some_and(|block| row.restored_by(block, &self.content.activities).is_some())
            && !(npc.duty == scheduled && self.is_held_up(id));
        let level = match block.map_or(YieldsToNeeds::Always, |block| block.yields_to_needs) {
            YieldsToNeeds::Always if !is_seen_to => row.threshold,
            YieldsToNeeds::Critical if !is_seen_to => row.critical,
            _ => return NEVER,
        };
        let gauge = self.gauge(id, need);
        gauge.falls_to(self.now(), level).max(gauge.put_off_until)
    }

    fn is_held_up(&self, id: NpcId) -> bool {
        let npc = self.npc(id);
        match npc.phase {
            Phase::Queued | Phase::NoRoute | Phase::Retrying | Phase::GaveUp => true,
            Phase::Waiting => npc.duty.is_some_and(|duty| duty.start <= self.now()),
            _ => npc.stage() == Some(Stage::Meet) || self.is_getting_nowhere(id),
        }
    }

    /// For one who is seeing to a need that is not being restored. Journeys and steps have deadlines of their own.
    fn gives_up_at(&self, id: NpcId, need: NeedId) -> Time {
        let npc = self.npc(id);
        let has_another_way =
            npc.duty.is_some_and(|duty| duty.block as usize + 1 < self.content.needs[need].restores.len());
        let is_in_a_step = npc.task.cursor.chain.is_none() && !npc.task.aim.leg.is_followed();
        match (npc.phase, npc.task.stage) {
            (Phase::Undecided | Phase::Travelling, _) | (Phase::Active, Stage::Claim) => NEVER,
            (Phase::Active, Stage::Begin | Stage::Approach | Stage::Dwell) if is_in_a_step => NEVER,
            (Phase::NoRoute | Phase::Waiting | Phase::GaveUp, _) => self.now(),
            // An order that the game failed is worth another try.
            (Phase::Queued | Phase::Retrying, _) if has_another_way && npc.failed_orders == 0 => self.now(),
            _ if has_another_way && npc.failed_orders == 0 && self.is_getting_nowhere(id) => self.now(),
            _ => self.gauge(id, need).gives_up_at,
        }
    }

    fn obstacle(&self, id: NpcId) -> Miss {
        let npc = self.npc(id);
        let has_failed = matches!(npc.phase, Phase::Retrying | Phase::GaveUp)
            || (npc.phase == Phase::Active && self.fallback_depth(npc).is_some());
        match (npc.phase, &npc.rare().last_failure) {
            (_, Some(failure)) if has_failed => {
                Miss::new(failure.cause, format!("{} failed: {}", failure.action, failure.detail))
            }
            (Phase::Queued, _) => Miss::new(Cause::NoFreeSlot, self.why(id)),
            (Phase::NoRoute | Phase::Waiting, _) => Miss::new(Cause::Unreachable, self.why(id)),
            _ => Miss::new(Cause::NoMatch, self.why(id)),
        }
    }

    fn put_off(&mut self, id: NpcId, need: NeedId, until: Time, Miss { cause, detail, .. }: Miss) {
        let time = self.now();
        self.gauge_mut(id, need).put_off_until = until.max(time + PATIENCE);
        self.note_failure(id, Failure { cause, action: self.content.needs.names[need].to_string(), detail, time });
    }

    /// The first way from `first` on that is open to the NPC, or what is wrong with the first that it has a place for.
    fn take_a_way(&mut self, id: NpcId, need: NeedId, first: usize, until: Time) -> Result<Duty, Miss> {
        let mut first_miss = None;
        for way in self.content.needs[need].ways.blocks.iter().skip(first) {
            let Some(location) = self.content.npcs[id].places.get(&way.places[0]) else { continue };
            let duty = Duty { source: Source::Need(need), block: way.listed as u32, start: self.now(), location };
            match self.arrival_for(id, duty) {
                Ok(arrival) => {
                    self.gauge_mut(id, need).gives_up_at = until.min(arrival + PATIENCE);
                    return Ok(duty);
                }
                Err(miss) => _ = first_miss.get_or_insert(miss),
            }
        }
        Err(first_miss.unwrap_or_else(|| Miss::new(Cause::NoMatch, "the NPC has no place for it")))
    }

    /// Nobody leaves their block for a place that they cannot reach, that is closed, or that is full.
    fn arrival_for(&self, id: NpcId, duty: Duty) -> Result<Time, Miss> {
        let (traveller, now) = (self.traveller(id), self.now());
        let unreachable =
            |fault| Miss::new(Cause::Unreachable, format!("{} {fault}", quoted(self.location_name(duty.location))));
        let from = self.location_of(id).unwrap_or(duty.location);
        let path = traveller.path(from, duty.location, now).ok_or_else(|| unreachable("cannot be reached now"))?;
        let arrival = now + path.legs.iter().map(|leg| traveller.seconds(leg)).sum::<Time>();
        if !self.is_gate_open_at(id, duty, arrival) {
            return Err(unreachable("is closed"));
        }
        match Search::for_duty(self, id, duty).map(|search| (search.best(), search)) {
            Some((Err(cause), search)) if cause != Cause::NoMatch || !self.is_the_games(duty.location) => {
                Err(Miss::new(cause, search.describe(cause)))
            }
            _ => Ok(arrival),
        }
    }
}
