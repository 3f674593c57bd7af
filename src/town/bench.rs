//! What `benches/` needs of a world. It is no part of the public interface.

#![allow(clippy::unwrap_used, reason = "a benchmark stops if it is wrong")]

use serde::Deserialize;
use serde_json::{Value, json};

use super::Town;
use crate::check::Depth;
use crate::project::Project;
use crate::source::Source;
use crate::time::Time;
use crate::world::{Advance, InputKind, NpcState, Outcome, Settings, World};

#[doc(hidden)]
pub struct BenchWorld(World);

#[doc(hidden)]
impl BenchWorld {
    pub fn new(town: &Town, time: Time) -> Self {
        Self(town.start_world(Settings::default(), time).unwrap())
    }

    /// All that `townclock check` does with the text, its dry runs too. Gives the number of warnings.
    pub fn check(json: &str) -> usize {
        let source = Source::decode("bench.json", json.as_bytes()).unwrap();
        Project::from_json(&source, Depth::DryRun, u64::MAX).unwrap().warnings.len()
    }

    pub fn run_until(&mut self, time: Time) {
        self.0.live_until(time).unwrap();
    }

    pub fn set_fact(&mut self, fact: &str, value: &str) {
        self.advance(self.0.now(), &[json!({"set_fact": {"fact_id": fact, "value": value}})]);
    }

    /// The inputs are written as in a scenario, and must all be applied.
    pub fn advance(&mut self, time: Time, inputs: &[Value]) {
        let inputs = inputs.iter().map(|input| InputKind::deserialize(input).unwrap().into()).collect();
        self.run_until(time);
        let outcomes = self.0.advance(Advance { inputs, ..Advance::to(time) }).unwrap().outcomes;
        assert_eq!(outcomes.into_iter().find(|outcome| *outcome != Outcome::Applied), None);
        self.0.take_commands();
    }

    pub fn bodies(&self) -> usize {
        self.0.embodied().len()
    }

    /// For each NPC: the block that it is doing with a slot of its own, whether it is in a queue, and whether a need has it.
    pub fn census(&self) -> impl Iterator<Item = (Option<u32>, bool, bool)> {
        self.0.npc_ids().map(|npc| {
            let (glance, (block, is_a_need)) = (self.0.glance(npc), self.0.block_with_a_slot(npc).unzip());
            (block.filter(|_| is_a_need == Some(false)), glance.phase == NpcState::Queued, is_a_need == Some(true))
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
