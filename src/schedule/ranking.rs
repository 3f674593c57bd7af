//! The winner at a time, before `arrive_by` shifts anything.

use std::cmp::Reverse;

use super::{Agenda, GAP_HORIZON, Occurrence, Stretch};
use crate::content::Block;
use crate::time::{DAY, Time};

impl Occurrence<'_> {
    /// Priority, then the shortest, then the last to start, then the first listed.
    pub fn outranks(&self, other: &Self) -> bool {
        let rank = |it: &Self| (it.block.strength(), it.start, Reverse(it.block.listed));
        rank(self) > rank(other)
    }
}

impl<'a> Agenda<'a> {
    /// A stretch ends exactly where its occurrence does or a stronger one begins, so nothing is swept.
    pub fn unshifted_at(&self, time: Time) -> Stretch<'a> {
        let winner = self.winner_at(time);
        let (mut from, mut until) = winner.map_or((time - GAP_HORIZON, time + GAP_HORIZON), |it| (it.start, it.end));
        for tier in self.schedule.tiers().take_while(|tier| self.can_outrank(tier, winner)) {
            if let Some(rival) =
                self.latest(tier, time, from).filter(|rival| winner.is_none_or(|it| rival.outranks(&it)))
            {
                from = from.max(rival.end);
            }
            until = self.next_start(tier, time, until);
        }
        Stretch { occurrence: winner, from, until }
    }

    fn winner_at(&self, time: Time) -> Option<Occurrence<'a>> {
        let mut winner = None;
        for tier in self.schedule.tiers() {
            if !self.can_outrank(tier, winner) {
                break;
            }
            let rival = self.latest(tier, time, time).filter(|rival| time < rival.end);
            winner = rival.filter(|rival| winner.is_none_or(|it| rival.outranks(&it))).or(winner);
        }
        winner
    }

    fn can_outrank(&self, tier: &[u32], winner: Option<Occurrence>) -> bool {
        winner.is_none_or(|winner| self.schedule.blocks[tier[0] as usize].strength() >= winner.block.strength())
    }

    /// How many of the tier's blocks start at this time of day or before.
    fn count_started(&self, tier: &[u32], time: Time) -> usize {
        let time_of_day = (time - self.shift).rem_euclid(DAY);
        tier.partition_point(|index| self.schedule.blocks[*index as usize].time_of_day() <= time_of_day)
    }

    /// The tier's best occurrence that starts by `time` and could last past `after`. It also ends last of those.
    fn latest(&self, tier: &[u32], time: Time, after: Time) -> Option<Occurrence<'a>> {
        let (started, to_come) = tier.split_at(self.count_started(tier, time));
        let (mut latest, mut days_back): (Option<Occurrence>, _) = (None, 0);
        loop {
            for block in to_come.iter().chain(started).rev().map(|index| &self.schedule.blocks[*index as usize]) {
                let day = self.span(block).last_day_started(time) - days_back;
                let start = self.span(block).start_on(day);
                if start + block.span.length <= after || latest.is_some_and(|it| start < it.start) {
                    return latest;
                }
                latest = self.occurrence(block, day).or(latest);
            }
            days_back += 1;
        }
    }

    /// When the tier's next occurrence after `time` starts, or `until` if not before.
    fn next_start(&self, tier: &[u32], time: Time, until: Time) -> Time {
        let (started, to_come) = tier.split_at(self.count_started(tier, time));
        let mut days_ahead = 1;
        loop {
            for block in to_come.iter().chain(started).map(|index| &self.schedule.blocks[*index as usize]) {
                let day = self.span(block).last_day_started(time) + days_ahead;
                let start = self.span(block).start_on(day);
                if start >= until || self.applies(block, day) {
                    return start.min(until);
                }
            }
            days_ahead += 1;
        }
    }

    #[inline]
    fn applies(&self, block: &Block, day: i64) -> bool {
        block.when.holds(day, self.traveller.situation) && !self.has_nowhere_for(block)
    }

    pub(super) fn covering(&self, block: &'a Block, time: Time) -> Option<Occurrence<'a>> {
        self.occurrence(block, self.span(block).day_covering(time)?).filter(|occurrence| time < occurrence.end)
    }

    /// The block as written for `day`, if it applies then.
    pub(super) fn occurrence(&self, block: &'a Block, day: i64) -> Option<Occurrence<'a>> {
        self.applies(block, day).then(|| {
            let start = self.span(block).start_on(day);
            let end = if block.has_open_end { self.open_end(start) } else { start + block.span.length };
            Occurrence { block, start, end }
        })
    }

    /// The next start of a priority-0 block whose `when` holds, a day later at most.
    fn open_end(&self, start: Time) -> Time {
        let (blocks, by_start) = (&self.schedule.blocks, &self.schedule.by_start);
        let (earlier, later) = by_start.split_at(
            by_start.partition_point(|&index| blocks[index].time_of_day() <= (start - self.shift).rem_euclid(DAY)),
        );
        let next_start = later.iter().chain(earlier).map(|&index| &blocks[index]).find_map(|block| {
            let day = self.span(block).last_day_started(start) + 1;
            self.applies(block, day).then(|| self.span(block).start_on(day))
        });
        next_start.unwrap_or(start + DAY)
    }
}
