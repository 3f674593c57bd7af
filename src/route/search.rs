//! The A* search. It is written out because the choice among equal routes must never change with a
//! library's version, and its memory must follow the ground covered rather than the size of the map.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::content::{CoreGraph, Cost, Leg, LocationId, onward};
use crate::time::Time;

/// Its cost, and the crossroads and leg that it last came by.
type Way = (Cost, Option<(u32, u32)>);

/// Between two locations that are on no dead-end branch. `seconds` gives none for a leg that cannot be taken.
/// Ties go to fewer legs, then to whichever is further along, then to earlier-listed locations.
pub fn quickest(
    map: &CoreGraph,
    from: LocationId,
    to: LocationId,
    speed: f64,
    seconds: impl Fn(&Leg) -> Option<Time>,
) -> Option<Vec<u32>> {
    const USUAL_GROUND: usize = 64;
    let (from, to) = (map.index(from)?, map.index(to)?);
    let mut best: FxHashMap<u32, Way> = FxHashMap::with_capacity_and_hasher(USUAL_GROUND, Default::default());
    best.insert(from, (0, None));
    let mut frontier = BinaryHeap::with_capacity(USUAL_GROUND);
    frontier.push((Reverse(0), 0, Reverse(from)));
    while let Some((_, cost, Reverse(here))) = frontier.pop() {
        if here == to {
            let mut legs: Vec<u32> =
                std::iter::successors(best[&to].1, |(before, _)| best[before].1).map(|(_, leg)| leg).collect();
            legs.reverse();
            return Some(legs);
        }
        if cost > best[&here].0 {
            continue;
        }
        for ((next, leg), index) in map.leaving(here).iter().zip(map.first_leg(here)..) {
            let Some(cost) = seconds(leg).map(|seconds| onward(cost, seconds)) else { continue };
            if best.get(next).is_none_or(|(known, _)| cost < *known) {
                best.insert(*next, (cost, Some((here, index))));
                frontier.push((Reverse(cost + map.least_cost(*next, to, speed)), cost, Reverse(*next)));
            }
        }
    }
    None
}
