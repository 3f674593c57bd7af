//! Steering, one frame at a time, and the closed form of the same curves for simulated NPCs.
//!
//! Speeds are units for each real second. Heights are never measured.

mod braking;
mod pace;
mod patrol;
mod seek;
#[cfg(test)]
mod tests;

pub use braking::Braking;
pub use pace::{Gait, Pace, Stride};
pub use patrol::Patrol;
pub use seek::Seek;

use crate::content::defs::{Physics, Point};

/// A body at the start of a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub position: Point,
    /// As the last frame of the same action gave it.
    pub velocity: Point,
    /// The frame's length in real seconds.
    pub seconds: f64,
    pub physics: Physics,
    pub units_per_metre: f64,
}

/// What a body does in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub velocity: Point,
    /// For `character` physics.
    pub displacement: Option<Point>,
    /// It is at its target, or has just reached a waypoint.
    pub has_arrived: bool,
    pub is_done: bool,
    /// A patrol's index for the next frame.
    pub waypoint_index: usize,
    /// Why it has nowhere to go.
    pub why: Option<&'static str>,
}

/// How to walk for a `seek` or a `patrol`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Steering {
    /// Toward a target.
    Seek(Seek),
    /// Along waypoints.
    Patrol(Patrol),
}

impl Steering {
    pub(crate) fn steer(&self, frame: Frame) -> Motion {
        match self {
            Self::Seek(seek) => seek.steer(frame),
            Self::Patrol(patrol) => patrol.steer(frame),
        }
    }
}

impl Frame {
    fn at_rest(self) -> Motion {
        self.moving_at(0.0, 0.0)
    }

    /// For a target that it has not reached.
    fn toward(self, target: Point, curve: Braking, vel_lerp: f64) -> Motion {
        let distance = self.position.distance(target);
        let (east, north) = ((target.x - self.position.x) / distance, (target.y - self.position.y) / distance);
        let eased = |now: f64, share: f64| now + (share * curve.speed_at(distance) - now) * vel_lerp;
        let (x, y) = (eased(self.velocity.x, east), eased(self.velocity.y, north));
        // Inertia or a long frame would carry it past the radius.
        let (gain, room) = ((x * east + y * north) * self.seconds, distance - curve.radius);
        let share = if gain > room { room / gain } else { 1.0 };
        self.moving_at(x * share, y * share)
    }

    fn moving_at(self, x: f64, y: f64) -> Motion {
        let is_dynamic = self.physics == Physics::Dynamic;
        Motion {
            velocity: Point { x, y, z: if is_dynamic { self.velocity.z } else { 0.0 } },
            displacement: (!is_dynamic).then_some(Point { x: x * self.seconds, y: y * self.seconds, z: 0.0 }),
            has_arrived: false,
            is_done: false,
            waypoint_index: 0,
            why: None,
        }
    }
}
