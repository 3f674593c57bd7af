//! Who is to be woken, and when.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::state::NEVER;
use crate::content::NpcId;
use crate::time::Time;

/// Nothing is ever taken out early: an NPC's own fields say whether a timer still counts.
#[derive(Default)]
pub struct Timers {
    by_second: BTreeMap<Time, Vec<NpcId>>,
    count: usize,
    /// Those who claim or begin an action in this second.
    claimants: BinaryHeap<Reverse<NpcId>>,
}

impl Timers {
    pub fn set(&mut self, time: Time, npc: NpcId) {
        if time != NEVER {
            self.by_second.entry(time).or_default().push(npc);
            self.count += 1;
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn next(&self) -> Time {
        self.by_second.first_key_value().map_or(NEVER, |(time, _)| *time)
    }

    /// The earliest second's NPCs, each once and in order, if it has come.
    pub fn take_due(&mut self, now: Time) -> Option<Vec<NpcId>> {
        let mut due = self.by_second.first_entry().filter(|entry| *entry.key() <= now)?.remove();
        self.count -= due.len();
        due.sort_unstable();
        due.dedup();
        Some(due)
    }

    pub fn add_claimant(&mut self, npc: NpcId) {
        self.claimants.push(Reverse(npc));
    }

    pub fn next_claimant(&mut self) -> Option<NpcId> {
        self.claimants.pop().map(|Reverse(npc)| npc)
    }
}
