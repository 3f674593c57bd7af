//! Which of its `location_choices` a block happens at.

use smallvec::SmallVec;

use super::{Agenda, GAP_HORIZON, Occurrence};
use crate::content::LocationId;
use crate::time::{DAY, Time};

type Locations = SmallVec<[LocationId; 4]>;

/// Each `nearest` is measured from the block before. A longer run of them is taken to have begun at home.
const MOST_NEAREST_IN_A_ROW: usize = 32;

/// The purposes of the draws: one among all the choices, and if that is closed, one among the open.
const FIRST_DRAW: u64 = 1;
const SECOND_DRAW: u64 = 2;

impl Occurrence<'_> {
    /// When its choice is made.
    fn chosen_at(&self) -> Time {
        self.start.max(self.stint_start)
    }
}

impl<'a> Agenda<'a> {
    /// For an NPC who comes from the block before.
    #[inline]
    pub fn location(&self, occurrence: Occurrence) -> Option<LocationId> {
        match &occurrence.block.places[..] {
            [only] => self.place(only, occurrence.day),
            _ if occurrence.block.is_at_the_nearest() => self.nearest(occurrence, self.origin(occurrence)),
            _ => self.drawn(occurrence),
        }
    }

    /// Every location that some seed would send an NPC to who comes from `origin`.
    pub fn possible_locations(&self, occurrence: Occurrence, origin: Option<LocationId>) -> Locations {
        if occurrence.block.is_at_the_nearest() {
            self.nearest(occurrence, origin.or_else(|| self.origin(occurrence))).into_iter().collect()
        } else if self.traveller.situation.content.edition.draws_among_the_open {
            self.open_or_all(occurrence)
        } else {
            let places = self.places_on(occurrence.day);
            occurrence.block.places.iter().filter_map(|place| places.get(place)).collect()
        }
    }

    pub fn choices(&self, Occurrence { block, day, .. }: Occurrence) -> impl Iterator<Item = LocationId> {
        block.places.iter().filter_map(move |place| self.place(place, day))
    }

    fn is_open(&self, occurrence: Occurrence, there: LocationId) -> bool {
        let hours = self.hours(occurrence, there);
        hours.is_none_or(|hours| hours.is_open(occurrence.chosen_at(), self.traveller.situation))
    }

    fn open_or_all(&self, occurrence: Occurrence) -> Locations {
        let open: Locations = self.choices(occurrence).filter(|there| self.is_open(occurrence, *there)).collect();
        if open.is_empty() { self.choices(occurrence).collect() } else { open }
    }

    /// One who draws an open location goes there in every edition, so hours move only those whom they would shut out.
    fn drawn(&self, occurrence @ Occurrence { block, day, .. }: Occurrence) -> Option<LocationId> {
        let (before, from_the_draw) = block.places.split_at(self.dice.throw(FIRST_DRAW, day, block.places.len()));
        // In place of one that is gone, the next that is not.
        let first = from_the_draw.iter().chain(before).find_map(|place| self.place(place, day))?;
        if !self.traveller.situation.content.edition.draws_among_the_open || self.is_open(occurrence, first) {
            return Some(first);
        }
        let open: Locations = self.choices(occurrence).filter(|there| self.is_open(occurrence, *there)).collect();
        Some(open.get(self.dice.throw(SECOND_DRAW, day, open.len())).copied().unwrap_or(first))
    }

    /// Of those that are open now and on arrival, by the time that the way takes. If there is none, the one that lets
    /// the NPC in first. Of equals, and for one who is nowhere, the first listed.
    pub fn nearest(&self, occurrence: Occurrence, origin: Option<LocationId>) -> Option<LocationId> {
        let (traveller, time) = (self.traveller_to(occurrence.block), occurrence.chosen_at());
        let seconds = |there| Some(traveller.path(origin?, there, time, time + DAY)?.seconds);
        let rank = |there: &LocationId| {
            let seconds = seconds(*there);
            let (arrival, situation) = (time + seconds.unwrap_or(0), self.traveller.situation);
            let shut = self.hours(occurrence, *there).filter(|it| !it.is_open(arrival, situation));
            let entry =
                shut.map_or(arrival, |it| it.next_change(arrival, occurrence.end.min(arrival + DAY), situation));
            let is_open = shut.is_none() && self.is_open(occurrence, *there);
            (seconds.is_none(), !is_open, entry.max(arrival), arrival)
        };
        self.choices(occurrence).min_by_key(rank)
    }

    /// Where the block before it is, else home. Leads play no part, since they depend on the answer.
    fn origin(&self, occurrence: Occurrence) -> Option<LocationId> {
        let mut before = std::iter::successors(self.unshifted_before(occurrence), |it| self.unshifted_before(*it));
        let (mut run, mut anchor) = (Vec::new(), None);
        while let Some(earlier) = before.next().filter(|_| run.len() < MOST_NEAREST_IN_A_ROW) {
            if !earlier.block.is_at_the_nearest() {
                anchor = self.location(earlier);
                break;
            }
            run.push(earlier);
        }
        let start = anchor.or_else(|| self.home(run.last().unwrap_or(&occurrence).day));
        run.into_iter().rev().fold(start, |origin, it| self.nearest(it, origin))
    }

    fn unshifted_before(&self, occurrence: Occurrence) -> Option<Occurrence<'a>> {
        let last = self.unshifted_at(occurrence.stint_start - 1);
        let is_a_short_gap = last.from > occurrence.stint_start - GAP_HORIZON;
        last.occurrence.or_else(|| self.unshifted_at(last.from - 1).occurrence.filter(|_| is_a_short_gap))
    }
}
