//! The levels of needs. They are never ticked: each has a rate, and its level is a function of time.

use super::growth::grow;
use crate::content::{Level, NeedId, NpcId};
use crate::time::{NEVER, TIME_LIMIT, Time};

#[derive(Clone)]
pub struct Needs {
    /// For each NPC, one for each need of the content.
    gauges: Vec<Gauge>,
    need_count: usize,
}

impl Needs {
    pub fn full(now: Time, npc_count: usize, need_count: usize) -> Self {
        Self { gauges: vec![Gauge::full(now); npc_count * need_count], need_count }
    }

    pub fn grow_to(&mut self, now: Time, npc_count: usize) {
        grow(&mut self.gauges, npc_count * self.need_count, Gauge::full(now));
    }

    pub fn fill(&mut self, npc: NpcId, now: Time) {
        self.gauges[npc.0 as usize * self.need_count..][..self.need_count].fill(Gauge::full(now));
    }

    #[inline]
    pub fn gauges(&self, npc: NpcId) -> &[Gauge] {
        &self.gauges[npc.0 as usize * self.need_count..][..self.need_count]
    }

    #[inline]
    pub fn gauge(&self, npc: NpcId, need: NeedId) -> &Gauge {
        &self.gauges(npc)[need.0 as usize]
    }

    fn gauge_mut(&mut self, npc: NpcId, need: NeedId) -> &mut Gauge {
        &mut self.gauges[npc.0 as usize * self.need_count + need.0 as usize]
    }

    /// The need is no longer put off.
    pub fn set_level(&mut self, npc: NpcId, need: NeedId, now: Time, level: Level) {
        self.gauge_mut(npc, need).set_level(now, level);
    }

    pub fn set_rate(&mut self, npc: NpcId, need: NeedId, now: Time, rate: i32) {
        self.gauge_mut(npc, need).set_rate(now, rate);
    }

    pub fn put_off(&mut self, npc: NpcId, need: NeedId, until: Time) {
        self.gauge_mut(npc, need).put_off_until = until;
    }

    pub fn give_up_at(&mut self, npc: NpcId, need: NeedId, time: Time) {
        self.gauge_mut(npc, need).gives_up_at = time;
    }

    pub fn restore(&mut self, npc: NpcId, need: NeedId, saved: Gauge) {
        *self.gauge_mut(npc, need) = saved;
    }

    /// For a jump, in which no time is lived.
    pub fn carry_levels(&mut self, from: Time, to: Time) {
        self.gauges.iter_mut().for_each(|gauge| gauge.set_level(to, gauge.level(from)));
    }
}

/// One need of one NPC.
#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    pub since: Time,
    /// As of `since`.
    pub level: Level,
    /// The change in a second.
    pub rate: i32,
    /// It could not be met, and is not tried again before this time.
    pub put_off_until: Time,
    /// While the NPC is seeing to it: from when it will wait no longer.
    pub gives_up_at: Time,
}

impl Gauge {
    fn full(now: Time) -> Self {
        Self { since: now, level: Level::FULL, rate: 0, put_off_until: Time::MIN, gives_up_at: Time::MIN }
    }

    pub fn is_sound(&self, now: Time) -> bool {
        (-TIME_LIMIT..=now).contains(&self.since)
            && (0..=Level::FULL.0).contains(&self.level.0)
            && self.rate != i32::MIN
    }

    pub fn level(&self, now: Time) -> Level {
        let change = (now - self.since).saturating_mul(self.rate.into());
        Level(change.saturating_add(self.level.0.into()).clamp(0, Level::FULL.0.into()) as i32)
    }

    fn set_level(&mut self, now: Time, level: Level) {
        *self = Self { level, rate: self.rate, gives_up_at: self.gives_up_at, ..Self::full(now) };
    }

    fn set_rate(&mut self, now: Time, rate: i32) {
        if rate != self.rate {
            *self = Self { level: self.level(now), since: now, rate, ..*self };
        }
    }

    /// The first second from `now` at which the level is this or less.
    pub fn falls_to(&self, now: Time, level: Level) -> Time {
        after(now, self.level(now).0 - level.0, -self.rate)
    }

    /// The same for this level or more, at a given rate.
    pub fn rises_to(&self, now: Time, level: Level, rate: i32) -> Time {
        after(now, level.0 - self.level(now).0, rate)
    }
}

fn after(now: Time, distance: i32, rate: i32) -> Time {
    match (distance, rate) {
        (..=0, _) => now,
        (_, ..=0) => NEVER,
        _ => now + Time::from(distance.unsigned_abs().div_ceil(rate.unsigned_abs())),
    }
}
