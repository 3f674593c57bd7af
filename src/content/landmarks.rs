//! Closer lower bounds for a large map, from many landmarks. A route search uses them to rule out most of the map.

use super::cost::{Cost, cost_of_seconds};
use crate::fetch::fetch;
use crate::time::Time;

/// On a smaller map the eight beacons of `CoreGraph` are enough.
const FEWEST_CROSSROADS: usize = 256;
const MOST_LANDMARKS: usize = 128;
/// Bounds the memory, and the time that it takes to fill the table.
const MOST_ENTRIES: usize = 4_000_000;
const UNREACHED: i16 = i16::MAX;

#[derive(Debug)]
pub struct Landmarks {
    count: usize,
    /// For each crossroads, the time to it from each landmark. Small numbers let the processor compare many at once.
    times: Vec<i16>,
    seconds_a_unit: Time,
    /// Whether every leg takes as long both ways, so that a time from a landmark is also the time to it.
    is_symmetric: bool,
}

impl Landmarks {
    /// How many a map with so many crossroads has.
    pub fn count_for(crossroads: usize) -> usize {
        let count = crossroads.isqrt().min(MOST_LANDMARKS).min(MOST_ENTRIES / crossroads.max(1));
        if crossroads < FEWEST_CROSSROADS { 0 } else { count / 8 * 8 }
    }

    /// Takes each landmark's seconds to every crossroads that it reaches. None if there are no landmarks.
    pub fn new(seconds: &[Vec<Option<Time>>], is_symmetric: bool) -> Option<Self> {
        let seconds_a_unit = 1 + seconds.iter().flatten().flatten().max()? / Time::from(UNREACHED);
        let units = |seconds: Option<Time>| seconds.map_or(UNREACHED, |it| (it / seconds_a_unit) as i16);
        let times = (0..seconds[0].len()).flat_map(|index| seconds.iter().map(move |from| units(from[index])));
        Some(Self { count: seconds.len(), times: times.collect(), seconds_a_unit, is_symmetric })
    }

    #[inline]
    fn row(&self, crossroads: u32) -> &[i16] {
        &self.times[crossroads as usize * self.count..][..self.count]
    }

    #[inline]
    pub fn prefetch(&self, crossroads: u32) {
        fetch(self.row(crossroads));
    }

    /// No way between these crossroads costs less, whichever links are shut.
    #[inline]
    pub fn least_cost(&self, from: u32, to: u32) -> Cost {
        let gaps = self.row(from).iter().zip(self.row(to)).map(|(from, to)| to - from);
        let (least, most) = gaps.fold((0, 0), |(least, most), gap| (gap.min(least), gap.max(most)));
        let units = if self.is_symmetric { most.max(-least) } else { most };
        // Each time was rounded down to a whole unit.
        cost_of_seconds((Time::from(units) * self.seconds_a_unit - (self.seconds_a_unit - 1)).max(0))
    }
}
