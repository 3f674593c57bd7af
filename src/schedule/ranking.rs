//! The winner at a time, before `arrive_by` shifts anything.

use std::cmp::Reverse;

use super::{Agenda, GAP_HORIZON, Layer, Occurrence, Stretch};
use crate::content::Block;
use crate::time::Time;

impl Occurrence<'_> {
    /// Priority, then the shortest, then the last to start, then the NPC's own, then the first listed.
    pub fn outranks(&self, other: &Self) -> bool {
        let rank = |it: &Self| (it.block.strength(), it.start, Reverse((it.shared_id, it.block.listed)));
        rank(self) > rank(other)
    }
}

fn can_outrank(layer: &Layer, tier: &[u32], winner: Option<Occurrence>) -> bool {
    winner.is_none_or(|winner| layer.block(tier[0]).strength() >= winner.block.strength())
}

impl<'a> Agenda<'a> {
    /// A stretch ends exactly where its occurrence does or a stronger one begins, so nothing is swept.
    pub fn unshifted_at(&self, time: Time) -> Stretch<'a> {
        let winner = self.winner_at(time);
        let (mut from, mut until) = winner.map_or((time - GAP_HORIZON, time + GAP_HORIZON), |it| (it.start, it.end));
        for layer in self.layers() {
            for tier in layer.schedule.tiers().take_while(|tier| can_outrank(layer, tier, winner)) {
                self.visit_the_latest(layer, tier, time, from, |rival| {
                    if winner.is_none_or(|it| rival.outranks(&it)) {
                        from = from.max(rival.end);
                    }
                });
                until = self.next_start(layer, tier, time, until);
            }
        }
        let (from, until) = self.between_passes(time, from, until);
        Stretch { occurrence: winner.map(|it| Occurrence { stint_start: from, ..it }), from, until }
    }

    fn winner_at(&self, time: Time) -> Option<Occurrence<'a>> {
        let mut winner = None;
        for layer in self.layers() {
            for tier in layer.schedule.tiers() {
                if !can_outrank(layer, tier, winner) {
                    break;
                }
                self.visit_the_latest(layer, tier, time, time, |rival| {
                    if time < rival.end && winner.is_none_or(|it| rival.outranks(&it)) {
                        winner = Some(rival);
                    }
                });
            }
        }
        winner
    }

    /// The tier's occurrences that are the last to start by `time`, if they could last past `after`. No earlier one
    /// outranks or outlasts them.
    fn visit_the_latest(
        &self,
        layer: &Layer<'a>,
        tier: &[u32],
        time: Time,
        after: Time,
        mut visit: impl FnMut(Occurrence<'a>),
    ) {
        let (blocks, mut latest_start) = (layer.in_turn_after(tier, time).rev(), Time::MIN);
        for days_back in 0.. {
            for block in blocks.clone() {
                let day = layer.span(block).last_day_started(time) - days_back;
                let start = layer.span(block).start_on(day);
                if start + block.span.length <= after || start < latest_start {
                    return;
                } else if let Some(occurrence) = self.occurrence(layer, block, day) {
                    latest_start = start;
                    visit(occurrence);
                }
            }
        }
    }

    /// When the next occurrence of these blocks after `time` starts, or `until` if not before. There is at least one,
    /// and they are in the order of their times of day.
    pub(super) fn next_start(&self, layer: &Layer, blocks: &[u32], time: Time, until: Time) -> Time {
        let (blocks, mut days_ahead) = (layer.in_turn_after(blocks, time), 1);
        loop {
            for block in blocks.clone() {
                let day = layer.span(block).last_day_started(time) + days_ahead;
                let start = layer.span(block).start_on(day);
                if start >= until || self.applies(layer, block, day) {
                    return start.min(until);
                }
            }
            days_ahead += 1;
        }
    }

    #[inline]
    pub(super) fn applies(&self, layer: &Layer, block: &Block, day: i64) -> bool {
        block.when.holds(day, self.traveller.situation)
            && !self.has_nowhere_for(layer, block, day)
            && self.passed(layer, block, day).is_none()
    }

    /// The block as written for `day`, if it applies then.
    pub(super) fn occurrence(&self, layer: &Layer, block: &'a Block, day: i64) -> Option<Occurrence<'a>> {
        self.applies(layer, block, day).then(|| {
            let start = layer.span(block).start_on(day);
            let end = if block.has_open_end { self.open_end(block, day, start) } else { start + block.span.length };
            Occurrence { block, shared_id: layer.shared_id, day, start, end, stint_start: start }
        })
    }
}
