//! What `benches/` needs of a world. It is no part of the public interface.

use super::Town;
use crate::time::Time;
use crate::world::{Advance, Settings, World};

#[doc(hidden)]
pub struct BenchWorld(World);

#[doc(hidden)]
impl BenchWorld {
    pub fn new(town: &Town, time: Time) -> Self {
        Self(town.start_world(Settings::default(), time))
    }

    pub fn run_until(&mut self, time: Time) {
        self.0.advance(Advance::to(time));
    }

    pub fn events(&self) -> u64 {
        self.0.counters().events
    }

    pub fn activities_reached(&self) -> u64 {
        self.0.counters().activities_reached
    }
}
