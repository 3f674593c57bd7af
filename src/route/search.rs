//! Dijkstra's search. It is written out because the choice among equal routes must never change with a
//! library's version, and its memory must follow the ground covered rather than the size of the map.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::content::{Leg, Links, LocationId};
use crate::time::{TIME_LIMIT, Time};

/// Seconds, then the number of legs.
type Cost = (Time, u32);

/// Between two locations that are on no dead-end branch.
/// `seconds` gives none for a leg that cannot be taken. Ties go to fewer legs, then to earlier-listed locations.
pub fn quickest(
    links: &Links,
    from: LocationId,
    to: LocationId,
    seconds: impl Fn(&Leg) -> Option<Time>,
) -> Option<Vec<Leg>> {
    let mut best: HashMap<LocationId, (Cost, Option<&Leg>)> = HashMap::from([(from, ((0, 0), None))]);
    let mut frontier = BinaryHeap::from([Reverse(((0, 0), from))]);
    while let Some(Reverse((cost, here))) = frontier.pop() {
        if here == to {
            let mut legs: Vec<Leg> = std::iter::successors(best[&to].1, |leg| best[&leg.from].1).copied().collect();
            legs.reverse();
            return Some(legs);
        }
        if cost > best[&here].0 {
            continue;
        }
        for leg in links.leaving(here).iter().filter(|leg| links.branch(leg.to).is_none()) {
            let Some(seconds) = seconds(leg) else { continue };
            let onward = ((cost.0 + seconds).min(TIME_LIMIT), cost.1 + 1);
            if best.get(&leg.to).is_none_or(|(known, _)| onward < *known) {
                best.insert(leg.to, (onward, Some(leg)));
                frontier.push(Reverse((onward, leg.to)));
            }
        }
    }
    None
}
