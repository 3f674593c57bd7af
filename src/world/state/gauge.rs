//! One need of one NPC. Its level is a function of time.

use super::NEVER;
use crate::content::Level;
use crate::time::TIME_LIMIT;
use crate::time::Time;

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
    pub fn full(now: Time) -> Self {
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

    pub fn set_level(&mut self, now: Time, level: Level) {
        *self = Self { level, rate: self.rate, gives_up_at: self.gives_up_at, ..Self::full(now) };
    }

    pub fn set_rate(&mut self, now: Time, rate: i32) {
        if rate != self.rate {
            (self.level, self.since, self.rate) = (self.level(now), now, rate);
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
