//! How fast a walk goes along its length.

use strum::IntoStaticStr;

use super::Braking;

/// A way of going, as a multiple of an NPC's own speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Gait {
    /// Twice as fast.
    Sprint,
    /// Its own speed.
    Normal,
    /// Half as fast.
    Walk,
}

/// Toward a store: each gait, with the distance in metres down to which it is used.
const SLOWING: [(Gait, f64); 3] = [(Gait::Sprint, 5.0), (Gait::Normal, 2.0), (Gait::Walk, 0.0)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Steady { gait: Gait, own_speed: f64 },
    Slowing { own_speed: f64, metre: f64 },
    Braking(Braking),
}

/// A gait that is used until less than `down_to` is left of the walk.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stride {
    /// Its name.
    pub gait: Gait,
    /// Units for each real second.
    pub speed: f64,
    /// The distance at which the next stride takes over.
    pub down_to: f64,
}

impl Stride {
    fn new(gait: Gait, own_speed: f64, down_to: f64) -> Self {
        Self { gait, speed: own_speed * gait.factor(), down_to }
    }
}

impl Gait {
    /// By hand, since a derived parser's error type would be public for good.
    pub(crate) fn named(word: &str) -> Option<Self> {
        [Self::Sprint, Self::Normal, Self::Walk].into_iter().find(|gait| <&str>::from(gait) == word)
    }

    pub(crate) fn factor(self) -> f64 {
        match self {
            Self::Sprint => 2.0,
            Self::Normal => 1.0,
            Self::Walk => 0.5,
        }
    }
}

impl Pace {
    /// From the first to the last. None for a curve.
    pub fn strides(self) -> impl Iterator<Item = Stride> {
        let strides = match self {
            Self::Steady { gait, own_speed } => [Some(Stride::new(gait, own_speed, 0.0)), None, None],
            Self::Slowing { own_speed, metre } => {
                SLOWING.map(|(gait, metres)| Some(Stride::new(gait, own_speed, metres * metre)))
            }
            Self::Braking(_) => [None; 3],
        };
        strides.into_iter().flatten()
    }

    pub fn gait(self, distance_left: f64) -> Gait {
        self.strides().find(|stride| distance_left >= stride.down_to).map_or(Gait::Normal, |stride| stride.gait)
    }

    pub fn top_speed(self) -> f64 {
        if let Self::Braking(curve) = self {
            curve.speed
        } else {
            self.strides().map(|it| it.speed).fold(0.0, f64::max)
        }
    }

    /// In real seconds.
    pub fn seconds(self, length: f64) -> f64 {
        if let Self::Braking(curve) = self {
            curve.seconds(length)
        } else {
            self.stretches(length).map(|(length, speed)| length / speed).sum()
        }
    }

    /// The share of a walk's length that lies behind after this share of its time.
    pub fn share_covered(self, length: f64, share_of_time: f64) -> f64 {
        let mut seconds = self.seconds(length) * share_of_time;
        match self {
            Self::Steady { .. } => share_of_time,
            _ if length == 0.0 => share_of_time,
            Self::Braking(curve) => curve.covered(length, seconds) / length,
            Self::Slowing { .. } => {
                let covered = self.stretches(length).map(|(length, speed)| {
                    let covered = length.min(seconds * speed);
                    seconds -= covered / speed;
                    covered
                });
                covered.sum::<f64>() / length
            }
        }
    }

    /// The length and speed of each stride.
    fn stretches(self, mut left: f64) -> impl Iterator<Item = (f64, f64)> {
        self.strides().map(move |stride| {
            let length = (left - stride.down_to).max(0.0);
            left -= length;
            (length, stride.speed)
        })
    }
}
