//! Full speed up to a zone round the target, and then a speed that falls with the distance left.

use crate::content::defs::Point;

/// The speed is zero exactly at the radius, which is therefore never reached. This near to it counts.
const TOLERANCE_IN_METRES: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Braking {
    pub speed: f64,
    pub radius: f64,
    zone: f64,
    tolerance: f64,
}

impl Braking {
    pub fn for_seek(speed: f64, radius: f64, metre: f64) -> Self {
        Self { speed, radius, zone: 2.0 * radius + metre, tolerance: TOLERANCE_IN_METRES * metre }
    }

    pub fn for_patrol(speed: f64, radius: f64, metre: f64) -> Self {
        let zone = (3.0 * radius).max(radius + 1.5 * metre);
        Self { speed, radius, zone, tolerance: TOLERANCE_IN_METRES * metre }
    }

    pub fn speed_at(self, distance: f64) -> f64 {
        self.speed * ((distance - self.radius) / self.zone).clamp(0.0, 1.0)
    }

    pub fn has_arrived(self, distance: f64) -> bool {
        distance <= self.radius + self.tolerance
    }

    /// Where a straight walk to the target arrives. None from a point that has arrived already.
    pub fn stop_point(self, from: Point, target: Point) -> Option<Point> {
        let distance = from.distance(target);
        // A stop point must count as arrived, however it was rounded.
        let is_there = self.has_arrived(distance - self.tolerance / 1000.0);
        (!is_there).then(|| target.toward(from, (self.radius + self.tolerance) / distance))
    }

    /// Real seconds for a walk of this length that ends on arrival, with no inertia.
    pub fn seconds(self, length: f64) -> f64 {
        let (cruise, braking) = self.parts(length);
        (cruise + self.zone * libm::log(braking / self.tolerance)) / self.speed
    }

    /// How much of that walk lies behind after this many real seconds.
    pub fn covered(self, length: f64, seconds: f64) -> f64 {
        let ((cruise, braking), at_full_speed) = (self.parts(length), seconds * self.speed);
        if at_full_speed <= cruise {
            return at_full_speed;
        }
        (cruise + braking * (1.0 - libm::exp((cruise - at_full_speed) / self.zone))).min(length)
    }

    /// The distance to the radius, split at the edge of the zone.
    fn parts(self, length: f64) -> (f64, f64) {
        let to_radius = length + self.tolerance;
        ((to_radius - self.zone).max(0.0), to_radius.min(self.zone))
    }
}
