//! Blocks that one NPC of a world passes over, although they apply. The block beneath is active instead.

use super::{Agenda, Layer};
use crate::content::{Block, Id};
use crate::time::Time;

/// One day's occurrence of a block. It goes by name, since schedules may be edited.
#[derive(Clone, Debug, PartialEq)]
pub struct OccurrenceName {
    pub schedule: Id,
    pub block: Id,
    /// The one that it is written for.
    pub day: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Passed {
    pub occurrence: OccurrenceName,
    pub reason: PassReason,
    pub since: Time,
    /// From then on this means nothing.
    pub until: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassReason {
    /// It has `once`, and its chain has done its lap.
    Done,
    /// Its stint, which lasts until `until`, would be over before the NPC got there.
    TooLate,
}

impl OccurrenceName {
    pub fn is(&self, schedule: &Id, block: &Block, day: i64) -> bool {
        self.day == day && self.block == block.id && self.schedule == *schedule
    }
}

impl<'a> Agenda<'a> {
    /// For a world, whose time is `now`.
    pub fn set_passed(&mut self, passed: &'a [Passed], now: Time) {
        self.passed = Some((passed, now));
    }

    #[inline]
    fn all_passed(&self) -> impl Iterator<Item = &'a Passed> + use<'a> {
        let (all, now) = self.passed.unwrap_or_default();
        all.iter().filter(move |it| now < it.until)
    }

    #[inline]
    pub(super) fn passed(&self, layer: &Layer, block: &Block, day: i64) -> Option<&'a Passed> {
        let holds = |it: &Passed| block.is_once || it.reason != PassReason::Done;
        self.all_passed().find(|it| it.occurrence.is(&layer.schedule.id, block, day) && holds(it))
    }

    /// A stretch around `time` begins when a block is passed over, and ends when that no longer holds.
    #[inline]
    pub(super) fn between_passes(&self, time: Time, mut from: Time, mut until: Time) -> (Time, Time) {
        for passed in self.all_passed() {
            if passed.since <= time {
                from = from.max(passed.since);
            }
            if passed.reason == PassReason::TooLate && time < passed.until {
                until = until.min(passed.until);
            }
        }
        (from, until)
    }
}
