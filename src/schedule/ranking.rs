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
        for block in self.strongest_first().take_while(|block| can_outrank(block, winner)) {
            for day in self.span(block).days_touching(from, until) {
                let rival = self.occurrence(block, day).filter(|rival| winner.is_none_or(|it| rival.outranks(&it)));
                match rival {
                    Some(rival) if rival.start > time => until = until.min(rival.start),
                    Some(rival) => from = from.max(rival.end),
                    None => {}
                }
            }
        }
        Stretch { occurrence: winner, from, until }
    }

    fn winner_at(&self, time: Time) -> Option<Occurrence<'a>> {
        let mut winner = None;
        for block in self.strongest_first() {
            if !can_outrank(block, winner) {
                break;
            }
            let rival = self.covering(block, time);
            winner = rival.filter(|rival| winner.is_none_or(|it| rival.outranks(&it))).or(winner);
        }
        winner
    }

    pub(super) fn covering(&self, block: &'a Block, time: Time) -> Option<Occurrence<'a>> {
        self.occurrence(block, self.span(block).day_covering(time)?).filter(|occurrence| time < occurrence.end)
    }

    /// The block as written for `day`, if its `when` holds.
    pub(super) fn occurrence(&self, block: &'a Block, day: i64) -> Option<Occurrence<'a>> {
        block.when.holds(day, self.traveller.situation).then(|| {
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
            block.when.holds(day, self.traveller.situation).then(|| self.span(block).start_on(day))
        });
        next_start.unwrap_or(start + DAY)
    }

    fn strongest_first(&self) -> impl Iterator<Item = &'a Block> + use<'a> {
        let schedule = self.schedule;
        schedule.by_strength.iter().map(|&index| &schedule.blocks[index])
    }
}

fn can_outrank(block: &Block, winner: Option<Occurrence>) -> bool {
    winner.is_none_or(|winner| block.strength() >= winner.block.strength())
}
