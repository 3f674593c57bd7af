//! Remembers which block each schedule last had active, since its followers ask one after another. It changes no answer.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::content::ScheduleId;
use crate::time::Time;

const MOST_ENTRIES: usize = 1024;

/// What a schedule says under the world's facts, before anybody's jitter.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheduled {
    pub block: u32,
    pub start: Time,
    pub active: Range<Time>,
}

#[derive(Clone)]
pub struct Stretches {
    /// Each at its schedule's index modulo their number, with the version of the facts.
    entries: Vec<Option<(ScheduleId, u64, Scheduled)>>,
    /// For a shared schedule: a day, and whether it has no block on the days around that.
    dormant: FxHashMap<ScheduleId, (i64, bool)>,
}

impl Stretches {
    pub fn new(schedule_count: usize) -> Self {
        Self {
            entries: vec![None; schedule_count.min(MOST_ENTRIES).next_power_of_two()],
            dormant: FxHashMap::default(),
        }
    }

    pub fn is_dormant(&mut self, shared: ScheduleId, day: i64, work_out: impl Fn() -> bool) -> bool {
        let known = self.dormant.entry(shared).or_insert_with(|| (day, work_out()));
        if known.0 != day {
            *known = (day, work_out());
        }
        known.1
    }

    fn index(&self, schedule: ScheduleId) -> usize {
        schedule.0 as usize & (self.entries.len() - 1)
    }

    #[inline]
    pub fn get(&self, schedule: ScheduleId, facts_version: u64, time: Time) -> Option<&Scheduled> {
        let (known, version, scheduled) = self.entries[self.index(schedule)].as_ref()?;
        (*known == schedule && *version == facts_version && scheduled.active.contains(&time)).then_some(scheduled)
    }

    pub fn remember(&mut self, schedule: ScheduleId, facts_version: u64, scheduled: Scheduled) {
        let index = self.index(schedule);
        self.entries[index] = Some((schedule, facts_version, scheduled));
    }
}
