//! The A* search. It is written out because the choice among equal routes must never change with a
//! library's version, and its memory must follow the ground covered rather than the size of the map.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::{CoreGraph, Cost, Hop, Leg, LocationId, onward};
use crate::time::Time;
use crate::work::count_a_row;

/// The best that is known to one crossroads.
struct Way {
    cost: Cost,
    /// The crossroads before, and the leg from there.
    came_by: Option<(u32, u32)>,
}

/// Between two locations that are on no dead-end branch. `seconds` gives none for a leg that is shut.
/// Ties go to fewer legs, then to whichever is further along, then to earlier-listed locations.
pub fn quickest(
    map: &CoreGraph,
    from: LocationId,
    to: LocationId,
    speed: f64,
    seconds: impl Fn(&Leg) -> Option<Time>,
) -> Option<Vec<u32>> {
    let (from, to) = (map.index(from)?, map.index(to)?);
    let seconds = |hop: Hop, leg| {
        count_a_row();
        hop.usual_seconds().filter(|_| map.is_usual(speed)).or_else(|| seconds(map.leg(leg)))
    };
    let by_beacons = |here| map.least_cost(here, to, speed);
    let by_landmarks = |here| map.least_cost_by_landmarks(here, to, speed);
    if by_landmarks(from) <= by_beacons(from) {
        return Search::new(map, from).first_way(to, by_beacons, seconds);
    }
    // Landmarks find the quickest routes. The beacons choose among those, as on any other map.
    let mut search = Search::new(map, from);
    search.cover_every_quickest_way(to, by_landmarks, seconds)?;
    let Some(on_a_route) = search.crossroads_of_equal_routes(to) else { return Some(search.legs_to(to)) };
    Search::new(map, from)
        .first_way(to, by_beacons, |hop, leg| on_a_route.contains(&hop.to).then(|| seconds(hop, leg))?)
}

struct Search<'a> {
    map: &'a CoreGraph,
    best: FxHashMap<u32, Way>,
    /// The least that the whole way could cost, the cost so far, and the crossroads.
    frontier: BinaryHeap<(Reverse<Cost>, Cost, Reverse<u32>)>,
    /// Each crossroads that was reached a second time at some cost, with the crossroads before.
    ties: Vec<(u32, Cost, u32)>,
}

impl<'a> Search<'a> {
    fn new(map: &'a CoreGraph, from: u32) -> Self {
        const USUAL_GROUND: usize = 200;
        let mut best = FxHashMap::with_capacity_and_hasher(USUAL_GROUND, Default::default());
        let mut frontier = BinaryHeap::with_capacity(USUAL_GROUND);
        best.insert(from, Way { cost: 0, came_by: None });
        frontier.push((Reverse(0), 0, Reverse(from)));
        Self { map, best, frontier, ties: Vec::new() }
    }

    fn first_way(
        mut self,
        to: u32,
        bound: impl Fn(u32) -> Cost,
        seconds: impl Fn(Hop, u32) -> Option<Time>,
    ) -> Option<Vec<u32>> {
        loop {
            let (_, cost, Reverse(here)) = self.frontier.pop()?;
            if here == to {
                return Some(self.legs_to(to));
            }
            self.go_on_from(here, cost, &bound, &seconds);
        }
    }

    fn cover_every_quickest_way(
        &mut self,
        to: u32,
        bound: impl Fn(u32) -> Cost,
        seconds: impl Fn(Hop, u32) -> Option<Time>,
    ) -> Option<Cost> {
        let mut quickest = None;
        while let Some((Reverse(least), cost, Reverse(here))) = self.frontier.pop() {
            if quickest.is_some_and(|quickest| least > quickest) {
                break;
            } else if here == to {
                quickest = quickest.or(Some(cost));
            } else {
                self.go_on_from(here, cost, &bound, &seconds);
            }
        }
        quickest
    }

    /// Once every quickest way is covered: all that are on one. None if there is only one way.
    fn crossroads_of_equal_routes(&mut self, to: u32) -> Option<FxHashSet<u32>> {
        self.ties.sort_unstable();
        let mut found = FxHashSet::with_capacity_and_hasher(self.best.len(), Default::default());
        let (mut to_visit, mut has_a_tie) = (vec![to], false);
        while let Some(here) = to_visit.pop() {
            if found.insert(here) {
                let Way { cost, came_by } = self.best[&here];
                let from_here_on = &self.ties[self.ties.partition_point(|tie| *tie < (here, cost, 0))..];
                for (.., before) in from_here_on.iter().take_while(|tie| (tie.0, tie.1) == (here, cost)) {
                    to_visit.push(*before);
                    has_a_tie = true;
                }
                to_visit.extend(came_by.map(|(before, _)| before));
            }
        }
        has_a_tie.then_some(found)
    }

    #[inline]
    fn go_on_from(
        &mut self,
        here: u32,
        cost: Cost,
        bound: &impl Fn(u32) -> Cost,
        seconds: &impl Fn(Hop, u32) -> Option<Time>,
    ) {
        if cost > self.best[&here].cost {
            return;
        }
        for (hop @ Hop { to: next, .. }, index) in self.map.hops(here) {
            let Some(cost) = seconds(hop, index).map(|seconds| onward(cost, seconds)) else { continue };
            let known = self.best.entry(next).or_insert(Way { cost: Cost::MAX, came_by: None });
            if cost == known.cost {
                self.ties.push((next, cost, here));
            } else if cost < known.cost {
                *known = Way { cost, came_by: Some((here, index)) };
                self.frontier.push((Reverse(cost + bound(next)), cost, Reverse(next)));
            }
        }
    }

    fn legs_to(&self, to: u32) -> Vec<u32> {
        let way_back = std::iter::successors(self.best[&to].came_by, |(before, _)| self.best[before].came_by);
        let mut legs: Vec<u32> = way_back.map(|(_, leg)| leg).collect();
        legs.reverse();
        legs
    }
}

#[cfg(test)]
mod tests;
