//! Needs, compiled. Levels are whole numbers, so that it makes no difference how often they are worked out.

use super::{Activities, Activity, ActivityId, Block, Schedule};
use crate::time::{HOUR, Time};

/// So fine that a thousandth of a point an hour is 1 a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(pub i32);

const STEPS_A_POINT: f64 = 1000.0 * HOUR as f64;

impl Level {
    pub const FULL: Self = Self(100 * STEPS_A_POINT as i32);

    /// From 0 to 100.
    pub fn of(points: f64) -> Self {
        Self((points * STEPS_A_POINT).round() as i32)
    }

    pub fn points(self) -> f64 {
        f64::from(self.0) / STEPS_A_POINT
    }

    /// The change in a second, at this many points an hour.
    pub fn rate(points_an_hour: f64) -> i32 {
        (points_an_hour * 1000.0).round() as i32
    }
}

#[derive(Debug)]
pub struct Need {
    /// In a second.
    pub drain: i32,
    pub threshold: Level,
    pub critical: Level,
    pub satisfied: Level,
    /// Each way of meeting it as a block with no times, the preferred one first.
    pub ways: Schedule,
    /// What each way restores in a second.
    pub restores: Vec<i32>,
    /// For each activity, what the first way without a chain restores that has the activity, or else its kind.
    pub(super) restored_by_activity: Vec<Option<i32>>,
}

impl Need {
    /// What is left of a level after so long. It may be below 0.
    pub fn drained(&self, level: Level, seconds: Time) -> Level {
        let left = Time::from(level.0).saturating_sub(seconds.saturating_mul(self.drain.into()));
        Level(left.try_into().unwrap_or(i32::MIN))
    }

    /// What a scheduled block restores in a second: that of the first way with its chain, or else its activity.
    #[inline]
    pub fn restored_by(&self, block: &Block) -> Option<i32> {
        let with_its_chain = || self.ways.blocks.iter().filter(|way| way.chain == block.chain);
        let way = block.chain.and_then(|_| with_its_chain().min_by_key(|way| way.activity != block.activity));
        way.map(|way| self.restores[way.listed]).or(self.restored_by_activity[block.activity.0 as usize])
    }
}

pub(super) fn restored_by_activity(ways: &[Block], restores: &[i32], activities: &Activities) -> Vec<Option<i32>> {
    let restored = |(id, activity): (ActivityId, &Activity)| {
        let kind: &str = activity.kind.into();
        let is_alike =
            |way: &&Block| way.chain.is_none() && (way.activity == id || activities.names[way.activity] == *kind);
        ways.iter().filter(is_alike).min_by_key(|way| way.activity != id).map(|way| restores[way.listed])
    };
    activities.iter().map(restored).collect()
}
