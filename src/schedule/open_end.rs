//! When a block without an `end` is over.

use super::{Agenda, Layer};
use crate::content::Block;
use crate::time::{DAY, Time};

impl Agenda<'_> {
    /// At the next start of its own priority, a day later at most. A day plan of a priority other than 0 that does not go
    /// on the next day ends as that day's lower blocks begin.
    pub(super) fn open_end(&self, block: &Block, day: i64, start: Time) -> Time {
        let peers = || self.layers().map(|layer| (layer, layer.schedule.of_priority(block.priority)));
        let with_peers = peers().filter(|(_, blocks)| !blocks.is_empty());
        let end = with_peers.fold(start + DAY, |end, (layer, blocks)| self.next_start(layer, blocks, start, end));
        let goes_on =
            |(layer, blocks): (&Layer, &[u32])| blocks.iter().any(|it| self.applies(layer, layer.block(*it), day + 1));
        // Jitter moves no block of the next day to before this day's noon.
        if block.priority == 0 || end <= day * DAY + DAY / 2 || peers().any(goes_on) {
            return end;
        }
        let all = self.layers().flat_map(|layer| layer.schedule.blocks.iter().map(move |it| (layer, it)));
        let lower = all.filter(|(layer, it)| it.priority < block.priority && self.applies(layer, it, day + 1));
        lower.map(|(layer, it)| layer.span(it).start_on(day + 1)).filter(|time| *time > start).fold(end, Time::min)
    }
}
