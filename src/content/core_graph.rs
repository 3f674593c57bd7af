//! The map without its dead ends, which is all that a route search looks at, and lower bounds that lead the search to its goal.
//!
//! The bounds come from the cost of reaching every crossroads from a few far-flung ones, so memory follows the size of the map.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::num::NonZeroU32;

use rustc_hash::FxHashSet;

use super::cost::{Cost, cost_of_seconds, onward, seconds_of};
use super::landmarks::Landmarks;
use super::{Content, Groups, Leg, Length, LocationId};
use crate::fetch::fetch;
use crate::time::{TIME_LIMIT, Time};

const UNREACHED: Cost = Cost::MAX;
const BEACONS: usize = 8;
/// A smaller map is searched in no time.
const FEWEST_FOR_BEACONS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Hop {
    pub to: u32,
    /// At the usual speed. None if the leg may be shut, or takes no time or over a century.
    usual_seconds: Option<NonZeroU32>,
}

impl Hop {
    #[inline]
    pub fn usual_seconds(self) -> Option<Time> {
        self.usual_seconds.map(|seconds| seconds.get().into())
    }
}

/// From a crossroads' location to its index.
#[derive(Debug)]
enum Indexes {
    /// For each location that is one, its index.
    ByLocation(Vec<u32>),
    /// The crossroads in order, which takes no room for the houses.
    Listed(Vec<LocationId>),
}

impl Indexes {
    fn of(&self, location: LocationId) -> Option<u32> {
        match self {
            Self::ByLocation(indexes) => indexes.get(location.0 as usize).copied(),
            Self::Listed(locations) => locations.binary_search(&location).ok().map(|index| index as u32),
        }
    }
}

#[derive(Debug)]
pub struct CoreGraph {
    indexes: Indexes,
    crossroads: usize,
    /// By index, each with the index of its end.
    legs: Groups<(u32, Leg)>,
    /// The same legs in a fifth of the room, which a search of a large map mostly waits for.
    hops: Vec<Hop>,
    /// That of most NPCs.
    usual_speed: f64,
    /// From each beacon with every link open: at the usual speed, and the same with no leg rounded up.
    exact: Vec<[Cost; BEACONS]>,
    rounded_down: Vec<[Cost; BEACONS]>,
    has_fixed_times: bool,
    /// At the usual speed.
    landmarks: Option<Landmarks>,
}

impl CoreGraph {
    pub(super) fn of(content: &Content) -> Self {
        let (links, mut count) = (&content.links, 0);
        let indexes = links.branches().iter().map(|branch| (count, count += u32::from(branch.is_none())).0).collect();
        let inner = links.all().iter().filter(|leg| links.branch(leg.from).is_none() && links.branch(leg.to).is_none());
        let mut speeds: BTreeMap<u64, usize> = BTreeMap::new();
        content.npcs.rows.iter().for_each(|npc| *speeds.entry(npc.speed.to_bits()).or_default() += 1);
        let commonest = speeds.into_iter().max_by_key(|(_, npcs)| *npcs);
        let usual_speed = commonest.map_or(content.default_speed(), |(bits, _)| f64::from_bits(bits));
        let mut map = Self::new(Indexes::ByLocation(indexes), count as usize, inner, usual_speed, content.time_scale);
        if !map.exact.is_empty() {
            map.landmarks = map.survey_landmarks(content.time_scale);
        }
        map
    }

    /// For a world whose edits have changed the streets. The next edit may do so again, so it has no landmarks.
    pub(super) fn of_legs(legs: &[Leg], content: &Content) -> Self {
        let locations = Vec::from_iter(BTreeSet::from_iter(legs.iter().flat_map(|leg| [leg.from, leg.to])));
        let (count, usual_speed) = (locations.len(), content.core_graph().usual_speed);
        Self::new(Indexes::Listed(locations), count, legs.iter(), usual_speed, content.time_scale)
    }

    fn new<'l>(
        indexes: Indexes,
        crossroads: usize,
        legs: impl Iterator<Item = &'l Leg>,
        usual_speed: f64,
        time_scale: f64,
    ) -> Self {
        let legs: Groups<_> =
            legs.filter_map(|leg| Some((indexes.of(leg.from)?, (indexes.of(leg.to)?, *leg)))).collect();
        let hop = |(to, leg): &(u32, Leg)| {
            let seconds = u32::try_from(leg.length.seconds(usual_speed, time_scale)).ok();
            Hop { to: *to, usual_seconds: seconds.filter(|_| leg.gate.is_none()).and_then(NonZeroU32::new) }
        };
        let mut map = Self {
            hops: legs.all().iter().map(hop).collect(),
            has_fixed_times: legs.all().iter().any(|(_, leg)| matches!(leg.length, Length::Seconds(1..))),
            legs,
            usual_speed,
            indexes,
            crossroads,
            exact: Vec::new(),
            rounded_down: Vec::new(),
            landmarks: None,
        };
        if crossroads >= FEWEST_FOR_BEACONS && !map.legs.all().is_empty() {
            map.light_beacons(time_scale);
        }
        map
    }

    pub(super) fn legs(&self) -> impl Iterator<Item = &Leg> {
        self.legs.all().iter().map(|(_, leg)| leg)
    }

    /// The costs from one crossroads after another. Each is the farthest from those before it, starting in the middle
    /// of the links.
    fn far_flung(&self, seconds: impl Fn(&Leg) -> Time + Copy) -> impl Iterator<Item = (u32, Vec<Cost>)> {
        let mut nearest = self.costs_from(self.legs.all()[self.legs.all().len() / 2].0, seconds);
        std::iter::repeat_with(move || {
            let reached = (0..self.crossroads).filter(|it| nearest[*it] != UNREACHED);
            let farthest = reached.max_by_key(|it| nearest[*it]).unwrap_or(0) as u32;
            let costs = self.costs_from(farthest, seconds);
            nearest.iter_mut().zip(&costs).for_each(|(nearest, cost)| *nearest = *cost.min(nearest));
            (farthest, costs)
        })
    }

    fn survey_landmarks(&self, time_scale: f64) -> Option<Landmarks> {
        let seconds = |leg: &Leg| leg.length.seconds(self.usual_speed, time_scale);
        let legs =
            || (0..self.crossroads as u32).flat_map(|from| self.leaving(from).iter().map(move |leg| (from, leg)));
        // Costs stop growing at the limit, and ways that tie there could lead in a circle.
        legs().try_fold(0, |sum, (_, (_, leg))| Some(sum + seconds(leg)).filter(|sum| *sum < TIME_LIMIT))?;
        let timed: FxHashSet<_> = legs().map(|(from, (to, leg))| (from, *to, seconds(leg))).collect();
        let is_symmetric = legs().all(|(from, (to, leg))| timed.contains(&(*to, from, seconds(leg))));
        let in_seconds = |cost: Cost| (cost != UNREACHED).then_some(seconds_of(cost));
        let tables = self.far_flung(seconds).take(Landmarks::count_for(self.crossroads));
        let tables: Vec<_> = tables.map(|(_, costs)| costs.into_iter().map(in_seconds).collect()).collect();
        Landmarks::new(&tables, is_symmetric)
    }

    fn light_beacons(&mut self, time_scale: f64) {
        let seconds = |leg: &Leg| leg.length.seconds(self.usual_speed, time_scale);
        let at_least = |leg: &Leg| (seconds(leg) - Time::from(matches!(leg.length, Length::Distance(_)))).max(0);
        let mut exact = vec![[UNREACHED; BEACONS]; self.crossroads];
        let mut rounded_down = exact.clone();
        for (beacon, (start, costs)) in self.far_flung(seconds).take(BEACONS).enumerate() {
            for (index, (cost, least)) in costs.into_iter().zip(self.costs_from(start, at_least)).enumerate() {
                exact[index][beacon] = cost;
                rounded_down[index][beacon] = least;
            }
        }
        self.exact = exact;
        self.rounded_down = rounded_down;
    }

    fn costs_from(&self, start: u32, seconds: impl Fn(&Leg) -> Time) -> Vec<Cost> {
        let (mut costs, mut frontier) = (vec![UNREACHED; self.crossroads], BinaryHeap::from([Reverse((0, start))]));
        while let Some(Reverse((cost, here))) = frontier.pop() {
            if costs[here as usize] == UNREACHED {
                costs[here as usize] = cost;
                let ahead = self.leaving(here).iter().filter(|(to, _)| costs[*to as usize] == UNREACHED);
                frontier.extend(ahead.map(|(to, leg)| Reverse((onward(cost, seconds(leg)), *to))));
            }
        }
        costs
    }

    /// Every index is below this.
    pub fn crossroads(&self) -> usize {
        self.crossroads
    }

    /// None for a location that no link names.
    pub fn index(&self, location: LocationId) -> Option<u32> {
        self.indexes.of(location)
    }

    fn leaving(&self, index: u32) -> &[(u32, Leg)] {
        self.legs.get(index)
    }

    /// Those that leave a crossroads, each with the index of its leg.
    #[inline]
    pub fn hops(&self, index: u32) -> impl Iterator<Item = (Hop, u32)> {
        let first = self.legs.start(index);
        self.hops[first as usize..][..self.leaving(index).len()].iter().copied().zip(first..)
    }

    /// For a crossroads that a search has reached, and may go on from.
    #[inline]
    pub fn prefetch_hops(&self, index: u32) {
        self.hops
            .get(self.legs.start(index) as usize..)
            .and_then(|it| it.first_chunk::<4>())
            .into_iter()
            .for_each(fetch);
    }

    pub fn is_usual(&self, speed: f64) -> bool {
        speed == self.usual_speed
    }

    pub fn leg(&self, leg: u32) -> &Leg {
        &self.legs.all()[leg as usize].1
    }

    /// None on a small map, and at any speed but the usual one.
    pub fn landmarks_at(&self, speed: f64) -> Option<&Landmarks> {
        self.landmarks.as_ref().filter(|_| self.is_usual(speed))
    }

    /// No way between them costs less, whichever links are shut.
    pub fn least_cost(&self, from: u32, to: u32, speed: f64) -> Cost {
        // The way from a beacon to the goal is no longer than that by way of here.
        let bound = |table: &[[Cost; BEACONS]]| {
            let Some((from, to)) = table.get(from as usize).zip(table.get(to as usize)) else { return 0 };
            from.iter().zip(to).filter(|(_, to)| **to != UNREACHED).fold(0, |most, (from, to)| most.max(to - from))
        };
        if self.is_usual(speed) {
            return bound(&self.exact);
        }
        let slowness = self.usual_speed / speed;
        let seconds = seconds_of(bound(&self.rounded_down)) as f64
            * if self.has_fixed_times { slowness.min(1.0) } else { slowness };
        cost_of_seconds((seconds * 0.999_999) as Time)
    }
}
