//! What `benches/` needs of a world. It is no part of the public interface.

use super::Town;
use crate::time::Time;
use crate::world::{Advance, Settings, World};
use crate::world::{InputKind, kinds};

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

    pub fn set_fact(&mut self, fact: &str, value: &str) {
        let input = kinds::SetFact { fact_id: fact.to_owned(), value: value.to_owned(), ..Default::default() };
        self.0.advance(Advance { inputs: vec![InputKind::SetFact(input).into()], ..Advance::to(self.0.now()) });
    }

    pub fn save(&self) -> Vec<u8> {
        self.0.save(&[])
    }

    pub fn events(&self) -> u64 {
        self.0.counters().events
    }

    pub fn activities_reached(&self) -> u64 {
        self.0.counters().activities_reached
    }
}
