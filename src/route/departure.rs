//! When to set out. A search says which gates it tried and when, and only a change in one of those can change its answer.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::gates::Noting;
use super::{Path, Traveller};
use crate::content::{Ends, Gate, LocationId};
use crate::time::{DAY, MINUTE, Time};

/// One who must catch a crossing comes this long before it shuts, or as it opens.
const MARGIN: Time = 5 * MINUTE;

/// A gate, and when it was reached.
type Tried<'a> = (&'a Gate, Time);

impl<'a> Traveller<'a> {
    fn try_gates(
        &self,
        from: LocationId,
        to: LocationId,
        departure: Time,
        latest: Time,
    ) -> (Option<Path>, Vec<Tried<'a>>) {
        let tried = RefCell::default();
        let path = self.path_by(
            |timed| self.path_past(from, to, departure, &Noting { timed, tried: &tried }),
            departure,
            latest,
        );
        let mut tried = tried.into_inner();
        tried.sort_unstable();
        tried.dedup();
        let times_of = |gate: &'a Gate| {
            let from_the_first = tried[tried.partition_point(|(address, _)| *address < gate)..].iter();
            from_the_first
                .take_while(move |(address, _)| std::ptr::eq(*address, gate))
                .map(move |(_, time)| (gate, *time))
        };
        (path, self.roads().gates().flat_map(times_of).collect())
    }

    /// The first departure after this one at which a gate that is tried is otherwise, or `until`.
    fn next_difference(&self, (from, to): Ends, departure: Time, latest: Time, until: Time) -> Time {
        let [now, a_second_later] = [departure, departure + 1].map(|time| self.try_gates(from, to, time, latest).1);
        // What lies beyond a wait is reached at the same time after a later start.
        let address = |(gate, time): &Tried| (std::ptr::from_ref(*gate), *time);
        let beyond_a_wait: BTreeSet<_> = a_second_later.iter().map(address).collect();
        now.iter().filter(|it| !beyond_a_wait.contains(&address(it))).fold(until, |until, &(gate, time)| {
            departure + gate.next_change(time, time + until - departure, self.situation) - time
        })
    }

    /// When the way, or the lack of one, may next be otherwise, or `until` if not before. `latest` is as for `path`.
    pub fn next_change(&self, from: LocationId, to: LocationId, time: Time, latest: Time, until: Time) -> Time {
        if !self.roads().has_gates() {
            return until;
        }
        let until = self.roads().gates().fold(until, |until, gate| gate.next_change(time, until, self.situation));
        self.next_difference((from, to), time, latest, until)
    }

    /// The first departure in `earliest..until` that has a route. One that waits must arrive by `until`.
    pub fn first_path(&self, from: LocationId, to: LocationId, earliest: Time, until: Time) -> Option<(Time, Path)> {
        let mut departure = earliest;
        while departure < until {
            if let Some(path) = self.path(from, to, departure, until) {
                return Some((departure, path));
            }
            departure = self.next_difference((from, to), departure, until, until);
        }
        None
    }

    /// How long before `due` to set out in order to be there by then, at `earliest` or later. If that cannot be done, how
    /// long the way takes with the links as they are at `due`.
    pub fn lead(&self, from: LocationId, to: LocationId, earliest: Time, due: Time) -> Option<Time> {
        let as_they_stand = self.path_over(from, to, |gate| gate.is_open(due, self.situation)).map(|path| path.seconds);
        let is_steady = |seconds: &Time| {
            let since = due - DAY.min(*seconds);
            self.roads().gates().all(|gate| gate.next_change(since, due + 1, self.situation) > due)
        };
        if !self.roads().has_gates() || as_they_stand.as_ref().is_some_and(is_steady) {
            return as_they_stand;
        }
        self.last_departure(from, to, earliest.max(due - DAY), due).map(|departure| due - departure).or(as_they_stand)
    }

    fn last_departure(&self, from: LocationId, to: LocationId, earliest: Time, due: Time) -> Option<Time> {
        let mut departure = due - self.path_over(from, to, |_| true)?.seconds;
        while departure >= earliest {
            let (path, tried) = self.try_gates(from, to, departure, due);
            let lateness = path.map(|path| departure + path.seconds - due);
            if lateness.is_some_and(|seconds| seconds <= 0) {
                return Some(departure);
            }
            let to_the_crossing_before = |(gate, time): Tried| {
                let since = time - (departure - earliest);
                let shut_at = (gate.wait && !gate.is_open(time, self.situation))
                    .then(|| gate.last_change(since, time, self.situation));
                let shut_at = shut_at.filter(|it| *it > since)?;
                Some(time - gate.last_change(since, shut_at - 1, self.situation).max(shut_at - MARGIN))
            };
            departure -= tried.into_iter().filter_map(to_the_crossing_before).chain(lateness).min()?;
        }
        None
    }
}
