//! Toward one target, with inertia.

use super::{Braking, Frame, Motion};
use crate::content::defs::{Action, Point};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seek {
    /// Where the target is now. None if it is missing.
    pub target: Option<Point>,
    pub speed: f64,
    pub stop_radius: f64,
    pub vel_lerp: f64,
    pub follow: bool,
}

impl Seek {
    /// For an action whose defaults are filled in.
    pub fn of(action: &Action, target: Option<Point>) -> Self {
        Self {
            target,
            speed: action.speed.unwrap_or_default(),
            stop_radius: action.stop_radius.unwrap_or_default(),
            vel_lerp: action.vel_lerp.unwrap_or_default(),
            follow: action.follow.unwrap_or_default(),
        }
    }

    pub fn curve(&self, metre: f64) -> Braking {
        Braking::for_seek(self.speed, self.stop_radius, metre)
    }

    pub fn steer(&self, frame: Frame) -> Motion {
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
