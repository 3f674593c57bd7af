//! Two queues of NPCs: those to be woken at each second, and those who take their turn in this one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::content::NpcId;
use crate::time::{NEVER, Time};

const NPCS_A_CHUNK: usize = 14;
const NO_CHUNK: u32 = u32::MAX;

/// Part of one second's list, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Chunk {
    npcs: [NpcId; NPCS_A_CHUNK],
    count: u32,
    /// The chunk that filled up before this one; or for an unused chunk, the next unused one.
    link: u32,
}

/// Nothing is ever taken out early. Whoever wakes an NPC checks that something is still due.
#[derive(Clone)]
pub struct Timers {
    /// The chunk that is being filled for each second.
    by_second: BTreeMap<Time, u32>,
    /// Entries of `by_second`, each at its time modulo their number.
    shortcuts: Vec<(Time, u32)>,
    chunks: Vec<Chunk>,
    first_unused: u32,
    next: Time,
    count: usize,
}

impl Timers {
    pub fn new(npc_count: usize) -> Self {
        let shortcuts = vec![(NEVER, NO_CHUNK); (npc_count / 16).clamp(16, 4096).next_power_of_two()];
        Self {
            by_second: BTreeMap::new(),
            shortcuts,
            chunks: Vec::new(),
            first_unused: NO_CHUNK,
            next: NEVER,
            count: 0,
        }
    }

    #[inline]
    fn shortcut(&mut self, time: Time) -> &mut (Time, u32) {
        let index = time as usize & (self.shortcuts.len() - 1);
        &mut self.shortcuts[index]
    }

    #[inline]
    pub fn set(&mut self, time: Time, npc: NpcId) {
        if time == NEVER {
            return;
        }
        let head = match *self.shortcut(time) {
            (known, head) if known == time => head as usize,
            _ => self.head_for(time) as usize,
        };
        if self.chunks[head].count as usize == NPCS_A_CHUNK {
            let full = self.store(self.chunks[head]);
            self.chunks[head].count = 0;
            self.chunks[head].link = full;
        }
        let chunk = &mut self.chunks[head];
        chunk.npcs[chunk.count as usize] = npc;
        chunk.count += 1;
        self.count += 1;
    }

    fn head_for(&mut self, time: Time) -> u32 {
        let head = self.by_second.get(&time).copied().unwrap_or_else(|| {
            let head = self.store(Chunk { npcs: [NpcId(0); NPCS_A_CHUNK], count: 0, link: NO_CHUNK });
            self.by_second.insert(time, head);
            head
        });
        *self.shortcut(time) = (time, head);
        self.next = self.next.min(time);
        head
    }

    fn store(&mut self, chunk: Chunk) -> u32 {
        let index = self.first_unused;
        if index == NO_CHUNK {
            self.chunks.push(chunk);
            return self.chunks.len() as u32 - 1;
        }
        self.first_unused = std::mem::replace(&mut self.chunks[index as usize], chunk).link;
        index
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn next(&self) -> Time {
        self.next
    }

    /// Replaces `due` with the earliest second's NPCs, each once and in order.
    pub fn take_next(&mut self, due: &mut Vec<NpcId>) {
        due.clear();
        let Some((time, mut index)) = self.by_second.pop_first() else { return };
        self.shortcut(time).0 = NEVER;
        self.next = self.by_second.first_key_value().map_or(NEVER, |(time, _)| *time);
        while index != NO_CHUNK {
            let chunk = &mut self.chunks[index as usize];
            due.extend(chunk.npcs[..chunk.count as usize].iter().rev());
            let earlier = std::mem::replace(&mut chunk.link, self.first_unused);
            self.first_unused = index;
            index = earlier;
        }
        self.count -= due.len();
        // In the order that they were set, they are mostly a few sorted runs.
        due.reverse();
        due.sort();
        due.dedup();
    }
}

/// A queue in NPC order. Most join it before the first is served, and are sorted in one go.
#[derive(Clone, Default)]
pub struct Turns {
    new: Vec<NpcId>,
    /// The next one last.
    sorted: Vec<NpcId>,
    late: BinaryHeap<Reverse<NpcId>>,
}

impl Turns {
    #[inline]
    pub fn add(&mut self, npc: NpcId) {
        self.new.push(npc);
    }

    #[inline]
    pub fn next(&mut self) -> Option<NpcId> {
        if !self.new.is_empty() {
            self.sort_in_the_new();
        }
        match self.late.peek() {
            Some(Reverse(npc)) if self.sorted.last().is_none_or(|next| npc < next) => self.late.pop().map(|it| it.0),
            _ => self.sorted.pop(),
        }
    }

    fn sort_in_the_new(&mut self) {
        if self.sorted.is_empty() {
            std::mem::swap(&mut self.sorted, &mut self.new);
            self.sorted.sort_unstable_by_key(|npc| Reverse(*npc));
        }
        self.late.extend(self.new.drain(..).map(Reverse));
    }

    /// Most of those who are still to come, the next one last.
    pub fn ahead(&self) -> &[NpcId] {
        &self.sorted
    }
}
