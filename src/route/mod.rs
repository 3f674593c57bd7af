//! Travel between locations.

mod cache;
mod search;

use smallvec::{SmallVec, smallvec};

pub use cache::RouteCache;

use crate::content::{Atlas, Gate, Id, Leg, Length, LocationId, Situation};
use crate::problem::quoted;
use crate::time::{Clock, TIME_LIMIT, Time, day_of};

/// A way from one location to another.
#[derive(Clone, Debug, Default)]
pub struct Path {
    pub legs: SmallVec<[Leg; 4]>,
    pub seconds: Time,
}

/// A way through the town.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// From here to there, both included.
    pub location_ids: Vec<Id>,
    /// In game time.
    pub travel_seconds: Time,
}

impl Route {
    pub(crate) fn of(from: LocationId, path: &Path, atlas: &Atlas) -> Self {
        let locations = std::iter::once(from).chain(path.legs.iter().map(|leg| leg.to));
        Self { location_ids: locations.map(|location| atlas[location].into()).collect(), travel_seconds: path.seconds }
    }
}

/// Finds routes for someone of one speed.
#[derive(Clone, Copy)]
pub struct Traveller<'a> {
    pub situation: Situation<'a>,
    pub speed: f64,
    pub cache: Option<&'a RouteCache>,
}

impl Traveller<'_> {
    /// The quickest way over the links that are open at `departure`.
    pub fn path(&self, from: LocationId, to: LocationId, departure: Time) -> Option<Path> {
        self.path_over(from, to, |gate| gate.is_open(departure, self.situation))
    }

    /// When a link next opens or shuts, or `until` if none does before.
    pub fn next_link_change(&self, time: Time, until: Time) -> Time {
        let gates = &self.situation.content.links.gates;
        gates.iter().fold(until, |until, gate| gate.next_change(time, until, self.situation))
    }

    /// The first departure in `earliest..until` that has a route.
    pub fn first_path(&self, from: LocationId, to: LocationId, earliest: Time, until: Time) -> Option<(Time, Path)> {
        let departures = std::iter::successors(Some(earliest), |&time| Some(self.next_link_change(time, until)));
        departures.take_while(|&time| time < until).find_map(|time| Some((time, self.path(from, to, time)?)))
    }

    /// Why `path` finds nothing.
    pub fn explain_no_path<'n>(
        &self,
        from: LocationId,
        to: LocationId,
        departure: Time,
        name: impl Fn(LocationId) -> &'n str,
    ) -> String {
        let links = &self.situation.content.links;
        let shut_leg = self.path_over(from, to, |_| true).into_iter().flat_map(|path| path.legs).find_map(|leg| {
            links.gate(&leg).filter(|gate| !gate.is_open(departure, self.situation)).map(|gate| (leg, gate))
        });
        let Some((leg, gate)) = shut_leg else {
            return format!("no links lead from {} to {}", quoted(name(from)), quoted(name(to)));
        };
        let day = day_of(departure);
        let why = match gate.when.failure(day, self.situation) {
            Some(failure) => gate.when.describe(failure, day, self.situation),
            None => format!("is not open at {}", Clock::of(departure)),
        };
        format!("the link from {} to {} is shut: it {why}", quoted(name(leg.from)), quoted(name(leg.to)))
    }

    /// The quickest way over the links whose gates pass the test.
    pub fn path_over(&self, from: LocationId, to: LocationId, is_open: impl Fn(&Gate) -> bool) -> Option<Path> {
        let content = self.situation.content;
        if from == to {
            return Some(Path::default());
        }
        if content.links.all().is_empty() {
            let position = |location| content.locations.get(location)?.position();
            let leg = Leg { from, to, length: Length::between(position(from), position(to)), gate: None };
            return Some(Path { seconds: self.seconds(&leg), legs: smallvec![leg] });
        }
        // There is only one way along a dead-end branch, so the search is left with the map's core.
        let links = &content.links;
        let depth = |end| std::iter::successors(links.branch(end), |branch| links.branch(branch.inward)).count();
        let (mut near, mut far) = ((from, depth(from)), (to, depth(to)));
        let [mut legs, mut last_legs]: [SmallVec<[Leg; 4]>; 2] = Default::default();
        while near.0 != far.0 && near.1 + far.1 > 0 {
            if near.1 >= far.1 {
                let branch = links.branch(near.0)?;
                legs.push(branch.leg_in?);
                near = (branch.inward, near.1 - 1);
            } else {
                let branch = links.branch(far.0)?;
                last_legs.push(branch.leg_out?);
                far = (branch.inward, far.1 - 1);
            }
        }
        if near.0 != far.0 {
            legs.extend(self.across_the_core(near.0, far.0, &is_open)?);
        }
        legs.extend(last_legs.into_iter().rev());
        let seconds = legs.iter().fold(0, |sum, leg| (sum + self.seconds(leg)).min(TIME_LIMIT));
        legs.iter().all(|leg| links.gate(leg).is_none_or(&is_open)).then_some(Path { legs, seconds })
    }

    fn across_the_core(&self, from: LocationId, to: LocationId, is_open: &impl Fn(&Gate) -> bool) -> Option<Vec<Leg>> {
        let links = &self.situation.content.links;
        let search = || {
            search::quickest(self.situation.content.crossroads(), from, to, self.speed, |leg| {
                links.gate(leg).is_none_or(is_open).then(|| self.seconds(leg))
            })
        };
        match self.cache.filter(|_| links.gates.len() <= u128::BITS as usize) {
            Some(cache) => {
                let open_gates = links.gates.iter().fold(0, |bits, gate| bits << 1 | u128::from(is_open(gate)));
                cache.answer((from, to, self.speed.to_bits(), open_gates), search)
            }
            None => search(),
        }
    }

    /// How long the direct way between two locations takes, if there is one.
    pub fn seconds_between(&self, from: LocationId, to: LocationId) -> Option<Time> {
        let links = &self.situation.content.links;
        if links.all().is_empty() {
            self.path(from, to, 0).map(|path| path.seconds)
        } else {
            links.leg(from, to).map(|leg| self.seconds(leg))
        }
    }

    pub fn seconds(&self, leg: &Leg) -> Time {
        leg.length.seconds(self.speed, self.situation.content.time_scale)
    }
}
