//! From waypoint to waypoint.

use super::{Braking, Frame, Motion};
use crate::content::defs::{Action, Point};

/// A walk to the next of some waypoints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patrol {
    /// Where to go.
    pub waypoints: Vec<Point>,
    /// The waypoint ahead, from 0. Past the last, a patrol that does not loop is done.
    pub index: usize,
    /// Units for each real second.
    pub speed: f64,
    /// How near a waypoint counts as reached.
    pub arrive_radius: f64,
    /// Whether to start again after the last waypoint.
    pub loops: bool,
}

impl Patrol {
    /// For an action whose defaults are filled in.
    pub(crate) fn of(action: &Action, waypoints: Vec<Point>, index: usize) -> Self {
        Self {
            waypoints,
            index,
            speed: action.speed.unwrap_or_default(),
            arrive_radius: action.arrive_radius.unwrap_or_default(),
            loops: action.r#loop.unwrap_or_default(),
        }
    }

    pub(crate) fn curve(&self, metre: f64) -> Braking {
        Braking::for_patrol(self.speed, self.arrive_radius, metre)
    }

    /// A frame passes one waypoint at most, so that the game hears of each.
    pub(crate) fn steer(&self, frame: Frame) -> Motion {
        let (count, curve) = (self.waypoints.len(), self.curve(frame.units_per_metre));
        if count == 0 {
            return Motion { why: Some("the patrol has no waypoint"), ..frame.at_rest() };
        }
        let wrapped = |index: usize| if self.loops { index % count } else { index.min(count) };
        let is_at = |waypoint: &Point| curve.has_arrived(frame.position.distance(*waypoint));
        let has_arrived = self.waypoints.get(wrapped(self.index)).is_some_and(is_at);
        let waypoint_index = wrapped(wrapped(self.index) + usize::from(has_arrived));
        let ahead = self.waypoints.get(waypoint_index).filter(|waypoint| !is_at(waypoint));
        let motion = ahead.map_or(frame.at_rest(), |waypoint| frame.toward(*waypoint, curve, 1.0));
        Motion { has_arrived, is_done: waypoint_index == count, waypoint_index, ..motion }
    }
}
