//! `arrive_by`: a block takes over early by the time it takes to get there.

use super::{Agenda, LONGEST_LEAD, Occurrence, Stretch};
use crate::time::Time;

impl<'a> Agenda<'a> {
    /// The stretch at `time`, given the `unshifted` one there.
    pub(super) fn with_leads(&self, unshifted: Stretch<'a>, time: Time) -> Stretch<'a> {
        let next = self.unshifted_at(unshifted.until);
        let handover = self.take_over(&unshifted, &next);
        if time >= handover {
            let until = self.take_over(&next, &self.unshifted_at(next.until));
            return Stretch { from: handover, until, ..next };
        }
        let from = match leading(&unshifted) {
            Some(_) => self.take_over(&self.unshifted_at(unshifted.from - 1), &unshifted),
            None => unshifted.from,
        };
        Stretch { from, until: handover, ..unshifted }
    }

    /// When `next` takes over from the unshifted stretch before it.
    fn take_over(&self, previous: &Stretch, next: &Stretch) -> Time {
        let lead = leading(next).and_then(|occurrence| self.lead(previous, occurrence));
        (previous.until - lead.unwrap_or(0).min(LONGEST_LEAD)).max(previous.from)
    }

    fn lead(&self, previous: &Stretch, occurrence: Occurrence) -> Option<Time> {
        let origin = match previous.occurrence {
            Some(predecessor) if predecessor.block.priority > occurrence.block.priority => return None,
            Some(predecessor) => self.location(predecessor),
            None => self.home(occurrence.day),
        };
        self.traveller_to(occurrence.block).lead(origin?, self.location(occurrence)?, previous.from, occurrence.start)
    }
}

/// The stretch's occurrence, if it is an arrive-by block that wins at its own start.
fn leading<'a>(unshifted: &Stretch<'a>) -> Option<Occurrence<'a>> {
    unshifted.occurrence.filter(|occurrence| occurrence.block.arrive_by && occurrence.start == unshifted.from)
}
