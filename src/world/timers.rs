//! Who is to be woken, and when.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::state::NEVER;
use crate::content::NpcId;
use crate::time::Time;

/// Many NPCs ask for the same few seconds in a row.
const SHORTCUTS: usize = 128;

/// Nothing is ever taken out early: an NPC's own fields say whether a timer still counts.
pub struct Timers {
    /// Indexes into `lists`.
    by_second: BTreeMap<Time, u32>,
    lists: Vec<Vec<NpcId>>,
    unused_lists: Vec<u32>,
    /// Entries of `by_second`, each at its time modulo their number.
    shortcuts: Box<[(Time, u32); SHORTCUTS]>,
    count: usize,
    /// Those who claim or begin an action in this second.
    claimants: Claimants,
}

impl Default for Timers {
    fn default() -> Self {
        let (by_second, lists, unused_lists, claimants) = Default::default();
        Self { by_second, lists, unused_lists, shortcuts: Box::new([(NEVER, 0); SHORTCUTS]), count: 0, claimants }
    }
}

impl Timers {
    #[inline]
    pub fn set(&mut self, time: Time, npc: NpcId) {
        if time != NEVER {
            let list = match self.shortcuts[time as usize % SHORTCUTS] {
                (known, list) if known == time => list,
                _ => self.list_for(time),
            };
            self.lists[list as usize].push(npc);
            self.count += 1;
        }
    }

    fn list_for(&mut self, time: Time) -> u32 {
        let list = *self.by_second.entry(time).or_insert_with(|| {
            self.unused_lists.pop().unwrap_or_else(|| {
                self.lists.push(Vec::new());
                self.lists.len() as u32 - 1
            })
        });
        self.shortcuts[time as usize % SHORTCUTS] = (time, list);
        list
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn next(&self) -> Time {
        self.by_second.first_key_value().map_or(NEVER, |(time, _)| *time)
    }

    /// The earliest second's NPCs, each once and in order, if it has come.
    pub fn take_due(&mut self, now: Time) -> Option<Vec<NpcId>> {
        let (time, list) = self.by_second.first_entry().filter(|entry| *entry.key() <= now)?.remove_entry();
        self.shortcuts[time as usize % SHORTCUTS].0 = NEVER;
        self.unused_lists.push(list);
        let mut due = std::mem::take(&mut self.lists[list as usize]);
        self.count -= due.len();
        // It is mostly a few runs that are each in order.
        due.sort();
        due.dedup();
        Some(due)
    }

    pub fn add_claimant(&mut self, npc: NpcId) {
        self.claimants.new.push(npc);
    }

    pub fn next_claimant(&mut self) -> Option<NpcId> {
        let Claimants { new, sorted, late } = &mut self.claimants;
        if sorted.is_empty() {
            sorted.extend(new.drain(..).rev());
            sorted.sort_unstable_by_key(|npc| Reverse(*npc));
        }
        late.extend(new.drain(..).map(Reverse));
        match late.peek() {
            Some(Reverse(npc)) if sorted.last().is_none_or(|next| npc < next) => late.pop().map(|it| it.0),
            _ => sorted.pop(),
        }
    }

    /// Most of those who are still to come, the next one last.
    pub fn claimants_ahead(&self) -> &[NpcId] {
        &self.claimants.sorted
    }
}

/// A queue in NPC order. Most join it before the first is served, and are sorted in one go.
#[derive(Default)]
struct Claimants {
    new: Vec<NpcId>,
    sorted: Vec<NpcId>,
    late: BinaryHeap<Reverse<NpcId>>,
}
