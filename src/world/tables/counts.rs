//! The facts that the world counts. Each has a *tally*, which is true as of now, and a value that readers see, which
//! follows in the next second.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::growth::grow;
use crate::content::{Content, FactId, ItemId, LocationId, NpcId};
use crate::fetch::fetch;
use crate::time::{NEVER, Time};

#[derive(Clone, Copy)]
pub enum Countable {
    Npc(NpcId),
    Item(ItemId),
}

pub type CountIds = SmallVec<[FactId; 2]>;

#[derive(Clone, Copy, Default)]
struct Row {
    tally: u32,
    /// None until it has first been shown.
    shown: Option<u32>,
}

#[derive(Clone)]
pub struct Counts {
    /// By fact. Empty if the content has no counts.
    rows: Vec<Row>,
    /// The counts that each NPC adds one to, and each item. Few NPCs add to any, so theirs is quick to ask.
    members: [FxHashMap<u32, CountIds>; 2],
    /// By NPC: where the items that it carries were last counted.
    carried_at: Vec<Option<LocationId>>,
    /// Those whose tally is not what readers see.
    behind: BTreeSet<FactId>,
    changed_at: Time,
}

impl Counts {
    pub fn new(content: &Content, now: Time) -> Self {
        let behind: BTreeSet<FactId> = content.counts().map(|(fact, _)| fact).collect();
        let rows = vec![Row::default(); behind.last().map_or(0, |last| last.0 as usize + 1)];
        Self { rows, members: Default::default(), carried_at: Vec::new(), behind, changed_at: now }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// In place of those that it was in.
    pub fn enter(&mut self, thing: Countable, counts: CountIds, now: Time) {
        let (sort, index) = match thing {
            Countable::Npc(npc) => (0, npc.0),
            Countable::Item(item) => (1, item.0),
        };
        if self.members[sort].get(&index).map_or(counts.is_empty(), |before| *before == counts) {
            return;
        }
        for fact in self.members[sort].remove(&index).unwrap_or_default() {
            self.edit(fact, |row| row.tally -= 1);
        }
        counts.iter().for_each(|fact| self.edit(*fact, |row| row.tally += 1));
        self.members[sort].extend((!counts.is_empty()).then_some((index, counts)));
        self.changed_at = now;
    }

    /// Gives whether that is somewhere else than before.
    pub fn note_carrier(&mut self, npc: NpcId, location: Option<LocationId>) -> bool {
        let (index, length) = (npc.0 as usize, self.carried_at.len());
        grow(&mut self.carried_at, length.max(index + 1), None);
        std::mem::replace(&mut self.carried_at[index], location) != location
    }

    pub fn prefetch(&self, npc: NpcId) {
        self.carried_at.get(npc.0 as usize).into_iter().for_each(fetch);
    }

    pub fn prefetch_item(&self, item: ItemId) {
        self.members[1].get(&item.0).into_iter().for_each(fetch);
    }

    fn edit(&mut self, fact: FactId, edit: impl FnOnce(&mut Row)) {
        let row = &mut self.rows[fact.0 as usize];
        edit(row);
        _ = if row.shown == Some(row.tally) { self.behind.remove(&fact) } else { self.behind.insert(fact) };
    }

    pub fn is_behind(&self, fact: FactId) -> bool {
        self.behind.contains(&fact)
    }

    /// Each with its tally.
    pub fn behind(&self) -> Vec<(FactId, u32)> {
        self.behind.iter().map(|fact| (*fact, self.tally(*fact))).collect()
    }

    pub fn tally(&self, fact: FactId) -> u32 {
        self.rows[fact.0 as usize].tally
    }

    pub fn shown(&self, fact: FactId) -> Option<u32> {
        self.rows[fact.0 as usize].shown
    }

    pub fn show(&mut self, fact: FactId, value: u32) {
        self.edit(fact, |row| row.shown = Some(value));
    }

    /// When readers are to see what has changed.
    #[inline]
    pub fn next_showing(&self) -> Time {
        if self.behind.is_empty() { NEVER } else { self.changed_at + 1 }
    }
}
