//! A way that has been found.

use smallvec::SmallVec;

use crate::content::{Id, Leg, LocationId, LocationInterner};
use crate::time::Time;

/// A way from one location to another.
#[derive(Clone, Debug, Default)]
pub struct Path {
    pub legs: SmallVec<[Leg; 4]>,
    /// With the waits.
    pub seconds: Time,
    /// Each leg that is waited for, by its index, and when it opens.
    pub waits: Vec<(usize, Time)>,
}

impl Path {
    /// When the first leg opens, if that must be waited for.
    pub fn starts_with_a_wait(&self) -> Option<Time> {
        self.waits.first().filter(|(leg, _)| *leg == 0).map(|(_, until)| *until)
    }
}

/// A way through the town.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// From here to there, both included.
    pub location_ids: Vec<Id>,
    /// In game time, with the waits.
    pub travel_seconds: Time,
    /// In the order of the way.
    pub waits: Vec<RouteWait>,
}

/// A wait for a link to open, as for a ferry.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RouteWait {
    /// Where the link starts.
    pub location_id: Id,
    /// When it opens.
    pub until_time: Time,
}

impl Route {
    pub(crate) fn of(from: LocationId, path: &Path, interner: &LocationInterner) -> Self {
        let locations = std::iter::once(from).chain(path.legs.iter().map(|leg| leg.to));
        let wait = |&(leg, until_time): &(usize, Time)| RouteWait {
            location_id: interner[path.legs[leg].from].into(),
            until_time,
        };
        Self {
            location_ids: locations.map(|location| interner[location].into()).collect(),
            travel_seconds: path.seconds,
            waits: path.waits.iter().map(wait).collect(),
        }
    }
}
