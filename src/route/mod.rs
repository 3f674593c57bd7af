//! Travel between locations.

mod cache;
mod search;
mod ways;

use smallvec::SmallVec;

pub use cache::RouteCache;

use crate::content::{Gate, Id, Leg, Length, LocationId, LocationInterner, Situation};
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
    pub(crate) fn of(from: LocationId, path: &Path, interner: &LocationInterner) -> Self {
        let locations = std::iter::once(from).chain(path.legs.iter().map(|leg| leg.to));
        Self {
            location_ids: locations.map(|location| interner[location].into()).collect(),
            travel_seconds: path.seconds,
        }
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

    /// Gives `visit` each leg of that way. Without a way, it may have been given some all the same.
    #[inline]
    pub fn follow(&self, from: LocationId, to: LocationId, departure: Time, visit: impl FnMut(&Leg)) -> Option<()> {
        self.follow_over(from, to, |gate| gate.is_open(departure, self.situation), visit)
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
        let mut path = Path::default();
        self.follow_over(from, to, is_open, |leg| {
            path.legs.push(*leg);
            path.seconds = (path.seconds + self.seconds(leg)).min(TIME_LIMIT);
        })?;
        Some(path)
    }

    #[inline]
    fn follow_over(
        &self,
        from: LocationId,
        to: LocationId,
        is_open: impl Fn(&Gate) -> bool,
        mut visit: impl FnMut(&Leg),
    ) -> Option<()> {
        let (content, links) = (self.situation.content, &*self.situation.content.links);
        if links.all().is_empty() && from != to {
            let position = |location| content.locations.get(location)?.position();
            visit(&Leg { from, to, length: Length::between(position(from), position(to)), gate: None });
            return Some(());
        }
        // There is only one way along a dead-end branch, so the search is left with the map's core.
        let if_open = |leg: &&Leg| links.gate(leg).is_none_or(&is_open);
        let depth = |end| std::iter::successors(links.branch(end), |branch| links.branch(branch.inward)).count();
        let (mut near, mut far) = ((from, depth(from)), (to, depth(to)));
        let mut last_legs: SmallVec<[&Leg; 4]> = SmallVec::new();
        while near.0 != far.0 && near.1 + far.1 > 0 {
            if near.1 >= far.1 {
                let branch = links.branch(near.0)?;
                visit(branch.leg_in.as_ref().filter(if_open)?);
                near = (branch.inward, near.1 - 1);
            } else {
                let branch = links.branch(far.0)?;
                last_legs.push(branch.leg_out.as_ref().filter(if_open)?);
                far = (branch.inward, far.1 - 1);
            }
        }
        if near.0 != far.0 {
            self.cross_the_core(near.0, far.0, &is_open, &mut visit)?;
        }
        last_legs.iter().rev().for_each(|leg| visit(leg));
        Some(())
    }

    fn cross_the_core(
        &self,
        from: LocationId,
        to: LocationId,
        is_open: &impl Fn(&Gate) -> bool,
        visit: &mut impl FnMut(&Leg),
    ) -> Option<()> {
        let (links, core) = (&self.situation.content.links, self.situation.content.core_graph());
        let seconds = |leg: &Leg| links.gate(leg).is_none_or(is_open).then(|| self.seconds(leg));
        let search = || search::quickest(core, from, to, self.speed, seconds);
        let mut visit_all = |legs: &[u32]| legs.iter().for_each(|leg| visit(core.leg(*leg)));
        match self.cache.filter(|_| links.gates.len() <= u128::BITS as usize) {
            Some(cache) => {
                let open = links.gates.iter().fold(0, |bits, gate| bits << 1 | u128::from(is_open(gate)));
                cache.read((from, to, self.speed.to_bits(), [open as u64, (open >> 64) as u64]), search, visit_all)
            }
            None => search().map(|legs| visit_all(&legs)),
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
