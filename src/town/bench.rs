//! What `benches/` needs of a world. It is no part of the public interface.

#![allow(clippy::unwrap_used, reason = "a benchmark stops if it is wrong")]

use super::Town;
use crate::time::Time;
use crate::world::{Advance, InputKind, Outcome, Phase, Settings, World};

#[doc(hidden)]
pub struct BenchWorld(World);

#[doc(hidden)]
impl BenchWorld {
    pub fn new(town: &Town, time: Time) -> Self {
        Self(town.start_world(Settings::default(), time).unwrap())
    }

    pub fn run_until(&mut self, time: Time) {
        self.0.live_until(time).unwrap();
    }

    pub fn set_fact(&mut self, fact: &str, value: &str) {
        let inputs = vec![InputKind::set_fact(fact, value).into()];
        let advanced = self.0.advance(Advance { inputs, ..Advance::to(self.0.now()) }).unwrap();
        assert!(!matches!(advanced.outcomes[0], Outcome::Rejected(_)));
    }

    /// For each NPC: the block that it is doing with a slot of its own, whether it is in a queue, and whether a need has it.
    pub fn census(&self) -> impl Iterator<Item = (Option<u32>, bool, bool)> {
        self.0.npc_ids().map(|npc| {
            let (glance, (block, is_a_need)) = (self.0.glance(npc), self.0.block_with_a_slot(npc).unzip());
            (block.filter(|_| is_a_need == Some(false)), glance.phase == Phase::Queued, is_a_need == Some(true))
        })
    }

    pub fn save(&self) -> Vec<u8> {
        self.0.save()
    }

    pub fn events(&self) -> u64 {
        self.0.counters().events
    }

    pub fn activities_begun(&self) -> u64 {
        self.0.counters().activities_begun
    }
}
