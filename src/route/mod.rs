//! Travel between locations.

mod search;

use crate::content::{Atlas, Leg, Length, LocationId, Situation};
use crate::problem::quoted;
use crate::time::{Clock, Time, day_of, whole_seconds};

/// A way from one location to another.
#[derive(Clone, Debug, Default)]
pub struct Path {
    pub legs: Vec<Leg>,
    pub seconds: Time,
}

/// Finds routes for someone of one speed.
#[derive(Clone, Copy)]
pub struct Traveller<'a> {
    pub situation: Situation<'a>,
    pub speed: f64,
}

impl Traveller<'_> {
    /// The quickest way over the links that are open at `departure`.
    pub fn path(&self, from: LocationId, to: LocationId, departure: Time) -> Option<Path> {
        let links = &self.situation.content.links;
        self.path_over(from, to, |leg| links.gate(leg).is_none_or(|gate| gate.is_open(departure, self.situation)))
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
    pub fn explain_no_path(&self, from: LocationId, to: LocationId, departure: Time, atlas: &Atlas) -> String {
        let links = &self.situation.content.links;
        let shut_leg = self.path_over(from, to, |_| true).into_iter().flat_map(|path| path.legs).find_map(|leg| {
            links.gate(&leg).filter(|gate| !gate.is_open(departure, self.situation)).map(|gate| (leg, gate))
        });
        let Some((leg, gate)) = shut_leg else {
            return format!("no links lead from {} to {}", quoted(&atlas[from]), quoted(&atlas[to]));
        };
        let day = day_of(departure);
        let why = match gate.when.failure(day, self.situation) {
            Some(failure) => gate.when.describe(failure, day, self.situation),
            None => format!("is not open at {}", Clock::of(departure)),
        };
        format!("the link from {} to {} is shut: it {why}", quoted(&atlas[leg.from]), quoted(&atlas[leg.to]))
    }

    fn path_over(&self, from: LocationId, to: LocationId, is_open: impl Fn(&Leg) -> bool) -> Option<Path> {
        let content = self.situation.content;
        if from == to {
            return Some(Path::default());
        }
        if content.links.all().is_empty() {
            let position = |location| content.locations.get(location)?.position;
            let leg = Leg { from, to, length: Length::between(position(from), position(to)), gate: None };
            return Some(Path { seconds: self.seconds(&leg), legs: vec![leg] });
        }
        search::quickest(&content.links, from, to, |leg| is_open(leg).then(|| self.seconds(leg)))
    }

    pub fn seconds(&self, leg: &Leg) -> Time {
        match leg.length {
            Length::Seconds(seconds) => seconds,
            Length::Distance(distance) => whole_seconds(distance / self.speed * self.situation.content.time_scale),
        }
    }
}
