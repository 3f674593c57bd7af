//! The quickest way for one who sets out at a given time. Each link is tested at the time that it is reached.

use smallvec::SmallVec;

use super::gates::{Fixed, Gates, HORIZON, Timed};
use super::{Path, RouteCache, search};
use crate::content::{Gate, Leg, Length, LocationId, OwnMap, Roads, Situation};
use crate::problem::quoted;
use crate::time::{Clock, TIME_LIMIT, Time, day_of};

/// Finds routes for someone of one speed.
#[derive(Clone, Copy)]
pub struct Traveller<'a> {
    pub situation: Situation<'a>,
    pub speed: f64,
    pub cache: Option<&'a RouteCache>,
    /// None unless a world has edited its map.
    pub own_map: Option<&'a OwnMap>,
}

impl<'a> Traveller<'a> {
    /// Over the content's own roads.
    pub fn new(situation: Situation<'a>, speed: f64, cache: Option<&'a RouteCache>) -> Self {
        Self { situation, speed, cache, own_map: None }
    }

    #[inline]
    pub fn roads(&self) -> Roads<'a> {
        Roads { content: self.situation.content, own: self.own_map }
    }

    /// It waits for a link with `wait` only if it then arrives by `latest`.
    pub fn path(&self, from: LocationId, to: LocationId, departure: Time, latest: Time) -> Option<Path> {
        self.path_by(|timed| self.path_past(from, to, departure, &timed), departure, latest)
    }

    pub(super) fn path_by(
        &self,
        find: impl Fn(Timed<'a>) -> Option<Path>,
        departure: Time,
        latest: Time,
    ) -> Option<Path> {
        let find = |waits_until| find(Timed { situation: self.situation, waits_until });
        match find(latest + 1) {
            Some(path) if !path.waits.is_empty() && departure + path.seconds > latest => find(Time::MIN),
            found => found,
        }
    }

    /// The quickest way over the links whose gates pass the test.
    pub fn path_over(&self, from: LocationId, to: LocationId, is_open: impl Fn(&Gate) -> bool) -> Option<Path> {
        self.path_past(from, to, 0, &Fixed(is_open))
    }

    /// For roads without gates. Gives `visit` each leg, and when its end is reached; some even if there is no way.
    #[inline]
    pub fn follow_open_roads(
        &self,
        from: LocationId,
        to: LocationId,
        departure: Time,
        mut visit: impl FnMut(&Leg, Time),
    ) -> Option<()> {
        self.follow(from, to, departure, &Fixed(|_: &Gate| true), |leg, _, arrival| visit(leg, arrival))
    }

    pub(super) fn path_past(
        &self,
        from: LocationId,
        to: LocationId,
        departure: Time,
        gates: &impl Gates,
    ) -> Option<Path> {
        let (mut path, mut reached_at) = (Path::default(), departure);
        self.follow(from, to, departure, gates, |leg, left_at, arrival| {
            path.waits.extend((left_at > reached_at).then_some((path.legs.len(), left_at)));
            path.legs.push(*leg);
            reached_at = arrival;
        })?;
        Some(Path { seconds: (reached_at - departure).min(TIME_LIMIT), ..path })
    }

    /// When the leg is started by one who reaches it at that time.
    #[inline]
    fn start_of(&self, leg: &Leg, reached_at: Time, gates: &impl Gates) -> Option<Time> {
        // Calendars end, and a journey that long is of no use anyway.
        self.roads().gate(leg).map_or(Some(reached_at), |gate| {
            gates.passed_at(gate, reached_at.min(2 * TIME_LIMIT)).map(|it| it.max(reached_at))
        })
    }

    /// Gives `visit` each leg, with when it is started and finished.
    #[inline]
    fn follow(
        &self,
        from: LocationId,
        to: LocationId,
        mut time: Time,
        gates: &impl Gates,
        mut visit: impl FnMut(&Leg, Time, Time),
    ) -> Option<()> {
        let roads = self.roads();
        if !roads.has_links() && from != to {
            let length = Length::along(roads.position(from), &[], roads.position(to));
            return self.take(&Leg { from, to, length, gate: None }, &mut time, gates, &mut visit);
        }
        // There is only one way along a dead-end branch, so the search is left with the map's core.
        let depth = |end| std::iter::successors(roads.branch(end), |branch| roads.branch(branch.inward)).count();
        let (mut near, mut far) = ((from, depth(from)), (to, depth(to)));
        let mut last_legs: SmallVec<[Leg; 4]> = SmallVec::new();
        while near.0 != far.0 && near.1 + far.1 > 0 {
            if near.1 >= far.1 {
                let branch = roads.branch(near.0)?;
                self.take(&branch.leg_in?, &mut time, gates, &mut visit)?;
                near = (branch.inward, near.1 - 1);
            } else {
                let branch = roads.branch(far.0)?;
                last_legs.push(branch.leg_out?);
                far = (branch.inward, far.1 - 1);
            }
        }
        if near.0 != far.0 {
            self.cross_the_core(near.0, far.0, time, gates, |leg| self.take(leg, &mut time, gates, &mut visit))?;
        }
        last_legs.iter().rev().try_for_each(|leg| self.take(leg, &mut time, gates, &mut visit))
    }

    #[inline(always)]
    fn take(
        &self,
        leg: &Leg,
        time: &mut Time,
        gates: &impl Gates,
        visit: &mut impl FnMut(&Leg, Time, Time),
    ) -> Option<()> {
        let left_at = self.start_of(leg, *time, gates)?;
        *time = left_at + self.seconds(leg);
        visit(leg, left_at, *time);
        Some(())
    }

    fn cross_the_core(
        &self,
        from: LocationId,
        to: LocationId,
        start: Time,
        gates: &impl Gates,
        mut take: impl FnMut(&Leg) -> Option<()>,
    ) -> Option<()> {
        let (roads, core) = (self.roads(), self.roads().core());
        let is_open = |gate: &Gate| gates.passed_at(gate, start) == Some(start);
        let as_they_stand = |leg: &Leg, _| roads.gate(leg).is_none_or(is_open).then(|| self.seconds(leg));
        let search = || search::quickest(core, from, to, self.speed, as_they_stand);
        let is_steady = |seconds: Time| roads.gates().all(|gate| gates.is_steady(gate, start, start + seconds));
        // If no gate changes on the way, the quickest way past the gates as they stand is the quickest of all.
        let mut take_if_steady = |legs: &[u32]| {
            let legs = || legs.iter().map(|leg| core.leg(*leg));
            (!roads.has_gates() || is_steady(legs().map(|leg| self.seconds(leg)).sum()))
                .then(|| legs().try_for_each(&mut take))
        };
        let taken = match self.cache.filter(|_| roads.gates().nth(u128::BITS as usize).is_none()) {
            Some(cache) => {
                let open = roads.gates().fold(0, |bits, gate| bits << 1 | u128::from(is_open(gate)));
                cache.read((from, to, self.speed.to_bits(), [open as u64, (open >> 64) as u64]), search, take_if_steady)
            }
            None => search().map(|legs| take_if_steady(&legs)),
        };
        match taken {
            Some(Some(taken)) => taken,
            None if is_steady(HORIZON) => None,
            _ => {
                let when_reached = |leg: &Leg, gone| {
                    Some(self.start_of(leg, start + gone, gates)? - (start + gone) + self.seconds(leg))
                };
                search::quickest(core, from, to, self.speed, when_reached)?
                    .iter()
                    .try_for_each(|leg| take(core.leg(*leg)))
            }
        }
    }

    /// Why `path` finds nothing.
    pub fn explain_no_path<'n>(
        &self,
        from: LocationId,
        to: LocationId,
        departure: Time,
        name: impl Fn(LocationId) -> &'n str,
    ) -> String {
        let mut time = departure;
        let shut_leg = self.path_over(from, to, |_| true).into_iter().flat_map(|path| path.legs).find_map(|leg| {
            let shut = self.roads().gate(&leg).filter(|gate| !gate.is_open(time, self.situation));
            time = (time + if shut.is_none() { self.seconds(&leg) } else { 0 }).min(2 * TIME_LIMIT);
            shut.map(|gate| (leg, gate))
        });
        let Some((leg, gate)) = shut_leg else {
            return format!("no links lead from {} to {}", quoted(name(from)), quoted(name(to)));
        };
        let why = match gate.when.failure(day_of(time), self.situation) {
            Some(failure) => gate.when.describe(failure, day_of(time), self.situation),
            None if time == departure => format!("is not open at {}", Clock::of(time)),
            None => format!("is not open at {}, when it would be reached", Clock::of(time)),
        };
        let later = if gate.wait { ", and no later crossing is in time" } else { "" };
        format!("the link from {} to {} is shut: it {why}{later}", quoted(name(leg.from)), quoted(name(leg.to)))
    }

    /// How long the direct way between two locations takes, if there is one.
    pub fn seconds_between(&self, from: LocationId, to: LocationId) -> Option<Time> {
        if self.roads().has_links() {
            self.roads().leg((from, to)).map(|leg| self.seconds(&leg))
        } else {
            self.path_over(from, to, |_| true).map(|path| path.seconds)
        }
    }

    /// Whether it may start along the direct way at that time. One that is no link has nothing to shut it.
    pub fn may_start(&self, from: LocationId, to: LocationId, time: Time) -> bool {
        let gate = self.roads().leg((from, to)).and_then(|leg| self.roads().gate(&leg));
        gate.is_none_or(|gate| gate.is_open(time.min(2 * TIME_LIMIT), self.situation))
    }

    #[inline]
    pub fn seconds(&self, leg: &Leg) -> Time {
        leg.length.seconds(self.speed, self.situation.content.time_scale)
    }
}
