//! The A* search. It is written out because the choice among equal routes must never change with a
//! library's version, and its time must follow the ground covered rather than the size of the map.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::ways::Ways;
use crate::content::{CoreGraph, Cost, Hop, Landmarks, Leg, LocationId, onward, seconds_of};
use crate::time::Time;
use crate::work::count_a_row;

const USUAL_FRONTIER: usize = 256;

/// The least that the whole way could cost, the cost so far, and the crossroads. The greatest is taken first.
type Rank = (Reverse<Cost>, Cost, Reverse<u32>);

/// Between two locations that are on no dead-end branch. `seconds` is given a leg and how long after the start it is
/// reached. It gives the time to its end, with any wait, or none if it is shut.
/// Ties go to fewer legs, then to whichever is further along, then to earlier-listed locations.
pub fn quickest(
    map: &CoreGraph,
    from: LocationId,
    to: LocationId,
    speed: f64,
    seconds: impl Fn(&Leg, Time) -> Option<Time>,
) -> Option<Vec<u32>> {
    let (from, to) = (map.index(from)?, map.index(to)?);
    let seconds = |hop: Hop, leg, cost| {
        count_a_row();
        hop.usual_seconds().filter(|_| map.is_usual(speed)).or_else(|| seconds(map.leg(leg), seconds_of(cost)))
    };
    let by_beacons = |here| map.least_cost(here, to, speed);
    let first_way = |most| {
        Ways::starting_at(from, map.crossroads(), |ways| {
            Search { map, seconds, ways }.find_the_first_way(from, to, by_beacons, most)?;
            Some(ways.legs_to(to))
        })
    };
    let Some(landmarks) = map.landmarks_at(speed) else { return first_way(Cost::MAX) };
    // On an even grid a great many routes are equal, but the beacons are exact, and lead straight to the goal.
    let may_be_exact = by_beacons(from) >= landmarks.least_cost(from, to);
    may_be_exact.then(|| first_way(by_beacons(from))).flatten().or_else(|| {
        Ways::starting_at(from, map.crossroads(), |ways| {
            let mut search = Search { map, seconds, ways };
            search.find_every_quickest_way(from, to, landmarks)?;
            search.break_ties(to, by_beacons);
            Some(ways.legs_to(to))
        })
    })
}

struct Search<'a, Seconds> {
    map: &'a CoreGraph,
    seconds: Seconds,
    ways: &'a mut Ways,
}

fn rank(crossroads: u32, cost: Cost, bound: Cost) -> Rank {
    (Reverse(cost + bound), cost, Reverse(crossroads))
}

impl<Seconds: Fn(Hop, u32, Cost) -> Option<Time>> Search<'_, Seconds> {
    /// Gives `visit` the end of each open leg from here, the cost of getting there, and the leg.
    #[inline]
    fn look_ahead(&mut self, here: u32, mut visit: impl FnMut(&mut Ways, u32, Cost, u32)) {
        let cost = self.ways.cost(here);
        for (hop, leg) in self.map.hops(here) {
            if let Some(seconds) = (self.seconds)(hop, leg, cost) {
                visit(self.ways, hop.to, onward(cost, seconds), leg);
            }
        }
    }

    /// None if every way costs more than `most`.
    fn find_the_first_way(&mut self, from: u32, to: u32, bound: impl Fn(u32) -> Cost, most: Cost) -> Option<()> {
        let (mut frontier, mut here) = (BinaryHeap::with_capacity(USUAL_FRONTIER), from);
        while here != to {
            if self.ways.set_open(here, false) {
                self.look_ahead(here, |ways, next, cost, leg| {
                    if ways.offer(next, cost, (here, leg)) {
                        frontier.push(rank(next, cost, bound(next)));
                    }
                });
            }
            (_, _, Reverse(here)) = frontier.pop().filter(|(Reverse(least), ..)| *least <= most)?;
        }
        Some(())
    }

    fn find_every_quickest_way(&mut self, from: u32, to: u32, landmarks: &Landmarks) -> Option<()> {
        // Any order of equals will do here, and one number is much quicker to compare than a `Rank`.
        let key = |least: Cost, crossroads: u32| Reverse((least as u128) << 32 | u128::from(crossroads));
        let mut frontier = BinaryHeap::with_capacity(USUAL_FRONTIER);
        frontier.push(key(0, from));
        while let Some(Reverse(top)) = frontier.pop().filter(|top| *top >= key(self.ways.cost(to), u32::MAX)) {
            let here = top as u32;
            if here != to && self.ways.set_open(here, false) {
                let map = self.map;
                map.hops(here).for_each(|(hop, _)| landmarks.prefetch(hop.to));
                self.look_ahead(here, |ways, next, cost, leg| {
                    if ways.offer(next, cost, (here, leg)) {
                        map.prefetch_hops(next);
                        frontier.push(key(cost + landmarks.least_cost(next, to), next));
                    }
                });
            }
        }
        (self.ways.cost(to) < Cost::MAX).then_some(())
    }

    /// Wherever the quickest ways part and meet again, takes the one that `find_the_first_way` would.
    fn break_ties(&mut self, to: u32, bound: impl Fn(u32) -> Cost) {
        let (mut frontier, mut here) = (BinaryHeap::new(), to);
        while let Some(meeting) = self.ways.last_tie(here) {
            let parting = self.open_the_ways_into(meeting);
            here = parting;
            while here != meeting {
                self.look_ahead(here, |ways, next, cost, leg| {
                    if cost == ways.cost(next) && ways.set_open(next, false) {
                        ways.prefer(next, (here, leg));
                        frontier.push(rank(next, cost, bound(next)));
                    }
                });
                here = frontier.pop().map_or(meeting, |(_, _, Reverse(next))| next);
            }
            frontier.clear();
            here = parting;
        }
    }

    /// Back to the crossroads at which they all part, which it gives.
    fn open_the_ways_into(&mut self, meeting: u32) -> u32 {
        let (mut latest_first, mut here) = (BinaryHeap::new(), meeting);
        loop {
            self.ways.set_open(here, true);
            for before in self.ways.all_before(here).collect::<SmallVec<[u32; 4]>>() {
                if !self.ways.set_open(before, true) {
                    latest_first.push((self.ways.cost(before), before));
                }
            }
            here = latest_first.pop().map_or(here, |(_, before)| before);
            if latest_first.is_empty() {
                self.ways.set_open(here, false);
                return here;
            }
        }
    }
}

#[cfg(test)]
mod tests;
