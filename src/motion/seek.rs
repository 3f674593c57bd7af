//! Toward one target, with inertia.

use super::{Braking, Frame, Motion};
use crate::content::defs::{Action, Point};

/// A walk toward a target, which may move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seek {
    /// Where the target is now. None if it is missing.
    pub target: Option<Point>,
    /// Units for each real second.
    pub speed: f64,
    /// How near is near enough.
    pub stop_radius: f64,
    /// How fast the velocity follows each frame, from 0.01 to 1.
    pub vel_lerp: f64,
    /// Whether to go on after arriving.
    pub follow: bool,
}

impl Seek {
    /// For an action whose defaults are filled in.
    pub(crate) fn of(action: &Action, target: Option<Point>) -> Self {
        Self {
            target,
            speed: action.speed.unwrap_or_default(),
            stop_radius: action.stop_radius.unwrap_or_default(),
            vel_lerp: action.vel_lerp.unwrap_or_default(),
            follow: action.follow.unwrap_or_default(),
        }
    }

    pub(crate) fn curve(&self, metre: f64) -> Braking {
        Braking::for_seek(self.speed, self.stop_radius, metre)
    }

    pub(crate) fn steer(&self, frame: Frame) -> Motion {
        let curve = self.curve(frame.units_per_metre);
        match self.target {
            None => Motion { why: Some("the target is missing"), ..frame.at_rest() },
            Some(target) if curve.has_arrived(frame.position.distance(target)) => {
                Motion { has_arrived: true, is_done: !self.follow, ..frame.at_rest() }
            }
            Some(target) => frame.toward(target, curve, self.vel_lerp),
        }
    }
}
