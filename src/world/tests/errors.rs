//! A world checks its own arguments, whoever calls it.

use super::towns;
use crate::time::TIME_LIMIT;
use crate::world::{Advance, Error, Settings, World};

const _: fn() = || {
    fn is_shared_between_threads<T: Send + Sync>() {}
    is_shared_between_threads::<World>();
};

#[test]
fn a_time_or_a_setting_out_of_range_is_refused_and_changes_nothing() {
    let town = towns::town(0, 0);
    let refusal = |settings, time| town.start_world(settings, time).err().unwrap();
    assert_eq!(refusal(Settings::default(), TIME_LIMIT + 1), Error::TimeOutOfRange(TIME_LIMIT + 1));
    assert_eq!(refusal(Settings { order_grace_seconds: -1, ..Settings::default() }, 0), Error::GraceOutOfRange(-1));

    let mut world = town.start_world(Settings::default(), 0).unwrap();
    let before = world.snapshot();
    assert!(world.advance(Advance::to(TIME_LIMIT + 1)).is_err() && world.jump(-TIME_LIMIT - 1).is_err());
    assert_eq!(world.snapshot(), before);
}
