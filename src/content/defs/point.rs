use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The limit on every coordinate, distance and speed.
pub const FARTHEST: f64 = 1e9;

/// A position on the ground plane, with a height that is passed on and never measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Numbers", into = "Numbers")]
#[non_exhaustive]
pub struct Point {
    /// On the ground plane.
    pub x: f64,
    /// On the ground plane.
    pub y: f64,
    /// The height.
    pub z: f64,
}

impl Point {
    /// From its place on the ground plane, and its height.
    pub fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The point this share of the way to `other`.
    pub(crate) fn toward(self, other: Self, share: f64) -> Self {
        let between = |from: f64, to: f64| from + (to - from) * share;
        Self { x: between(self.x, other.x), y: between(self.y, other.y), z: between(self.z, other.z) }
    }

    /// False for NaN too.
    pub(crate) fn is_sound(self) -> bool {
        [self.x, self.y, self.z].iter().all(|number| number.abs() <= FARTHEST)
    }

    pub(crate) fn distance(self, other: Self) -> f64 {
        let (dx, dy) = (self.x - other.x, self.y - other.y);
        (dx * dx + dy * dy).sqrt()
    }
}

/// As a point is written. Reading one takes no allocation.
#[derive(Deserialize, Serialize)]
#[serde(transparent)]
struct Numbers(SmallVec<[f64; 3]>);

impl TryFrom<Numbers> for Point {
    type Error = &'static str;

    fn try_from(Numbers(numbers): Numbers) -> Result<Self, Self::Error> {
        match numbers[..] {
            [x, y] => Ok(Self { x, y, z: 0.0 }),
            [x, y, z] => Ok(Self { x, y, z }),
            _ => Err("a position has two or three numbers"),
        }
    }
}

impl From<Point> for Numbers {
    fn from(Point { x, y, z }: Point) -> Self {
        Self(SmallVec::from_slice(&[x, y, z][..if z == 0.0 { 2 } else { 3 }]))
    }
}

impl TryFrom<Vec<f64>> for Point {
    type Error = &'static str;

    fn try_from(numbers: Vec<f64>) -> Result<Self, Self::Error> {
        Numbers(numbers.into()).try_into()
    }
}

impl From<Point> for Vec<f64> {
    fn from(point: Point) -> Self {
        Numbers::from(point).0.into_vec()
    }
}
