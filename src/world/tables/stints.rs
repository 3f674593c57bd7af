//! What each NPC has been doing, for whoever has asked to be told. It is no part of the state.
//!
//! All NPCs share one ring of entries, so that writing stays in the processor's cache. Each entry points to its NPC's
//! previous one, so that reading passes over no other NPC's.

use std::collections::HashMap;
use std::num::NonZeroU16;

use smallvec::SmallVec;

use super::npc::{Duty, Source};
use crate::content::{LocationId, NpcId};
use crate::fetch::fetch;
use crate::time::Time;
use crate::world::api::stint::Motive;
use crate::world::api::view::NpcState;

/// A motive's number in one log, from 1. A game may give each interrupt a new id, and those that get no number go unnamed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MotiveId(NonZeroU16);

/// It lasts until the NPC's next one.
#[derive(Clone, Copy)]
pub struct StintEntry {
    pub time: Time,
    /// None for time that the clock jumped over.
    pub state: Option<NpcState>,
    pub location: Option<LocationId>,
    pub motive: Option<MotiveId>,
    /// How many entries back its NPC's previous one is. If there is none, this leads out of the ring.
    distance: u32,
}

impl StintEntry {
    pub fn new(time: Time, state: Option<NpcState>, location: Option<LocationId>, motive: Option<MotiveId>) -> Self {
        Self { time, state, location, motive, distance: 0 }
    }
}

pub struct StintLog {
    ring: Vec<StintEntry>,
    /// Where in the ring the next entry goes.
    next: usize,
    most_entries: usize,
    /// With those that have left the ring.
    entries_written: u64,
    /// For each NPC, what `entries_written` was after its last entry, or 0.
    latest: Vec<u64>,
    motives: Vec<Motive>,
    motive_ids: HashMap<Motive, MotiveId>,
    motives_of_blocks: MotivesOfBlocks,
}

/// By the kind of source, its key and the block. Hashing these would take half of the time that an entry does.
#[derive(Default)]
struct MotivesOfBlocks([Vec<MotivesOfASource>; 3]);
type MotivesOfASource = SmallVec<[Option<MotiveId>; 8]>;

impl MotivesOfBlocks {
    #[inline]
    fn indexes_of(source: Source) -> (usize, usize) {
        match source {
            Source::Schedule(key) => (0, key.0 as usize),
            Source::Need(key) => (1, key.0 as usize),
            Source::Finally(key) => (2, key.0 as usize),
        }
    }

    #[inline]
    fn row(&self, source: Source) -> Option<&MotivesOfASource> {
        let (kind, key) = Self::indexes_of(source);
        self.0[kind].get(key)
    }

    #[inline]
    fn get(&self, source: Source, block: u32) -> Option<MotiveId> {
        *self.row(source)?.get(block as usize)?
    }

    fn set(&mut self, source: Source, block: u32, id: Option<MotiveId>) {
        let ((kind, key), block) = (Self::indexes_of(source), block as usize);
        let sources = &mut self.0[kind];
        sources.resize_with(sources.len().max(key + 1), SmallVec::new);
        let blocks = &mut sources[key];
        blocks.resize(blocks.len().max(block + 1), None);
        blocks[block] = id;
    }
}

impl StintLog {
    pub const BYTES_AN_ENTRY: usize = size_of::<StintEntry>();

    pub fn new(most_entries: usize) -> Self {
        Self {
            // Pages that are not yet written take no memory, and no call of the game's has to wait for a move.
            ring: Vec::with_capacity(most_entries),
            next: 0,
            most_entries,
            entries_written: 0,
            latest: Vec::new(),
            motives: Vec::new(),
            motive_ids: HashMap::new(),
            motives_of_blocks: MotivesOfBlocks::default(),
        }
    }

    #[inline]
    pub fn prefetch(&self, npc: NpcId, duty: Option<Duty>) {
        self.latest.get(npc.0 as usize).into_iter().for_each(fetch);
        duty.and_then(|it| self.motives_of_blocks.row(it.source)).into_iter().for_each(fetch);
    }

    #[inline(always)]
    pub fn add(&mut self, npc: NpcId, entry: StintEntry) {
        let npc = npc.0 as usize;
        if self.latest.len() <= npc {
            self.latest.resize(npc + 1, 0);
        }
        self.entries_written += 1;
        let previous = std::mem::replace(&mut self.latest[npc], self.entries_written);
        let distance = u32::try_from(self.entries_written - previous).unwrap_or(u32::MAX);
        match self.ring.get_mut(self.next) {
            Some(oldest) => *oldest = StintEntry { distance, ..entry },
            None => self.ring.push(StintEntry { distance, ..entry }),
        }
        self.next = if self.next + 1 == self.most_entries { 0 } else { self.next + 1 };
        self.fetch_ahead();
    }

    /// Entries come too slowly for the processor to see that they are in a row.
    #[inline]
    fn fetch_ahead(&mut self) {
        const ENTRIES_AHEAD: usize = 8;
        if let Some(entry) = self.ring.get(self.next + ENTRIES_AHEAD) {
            fetch(entry);
        } else if let Some(room) = self.ring.spare_capacity_mut().get(ENTRIES_AHEAD) {
            fetch(room);
        }
    }

    /// The latest first.
    pub fn entries_of(&self, npc: NpcId) -> impl Iterator<Item = StintEntry> {
        let forgotten = self.entries_written - self.ring.len() as u64;
        let entry = |number: u64| self.ring[((number - 1) % self.most_entries as u64) as usize];
        let is_kept = move |number: &u64| *number > forgotten;
        let previous = move |number: &u64| Some(number - u64::from(entry(*number).distance)).filter(is_kept);
        std::iter::successors(self.latest.get(npc.0 as usize).copied().filter(is_kept), previous).map(entry)
    }

    /// No change after this time has been forgotten.
    pub fn oldest_time(&self) -> Option<Time> {
        self.ring.get(self.next).or(self.ring.first()).map(|entry| entry.time)
    }

    /// For when its key stands for somebody new.
    pub fn forget(&mut self, npc: NpcId) {
        self.latest.get_mut(npc.0 as usize).into_iter().for_each(|latest| *latest = 0);
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.most_entries);
    }

    pub fn motive(&self, id: MotiveId) -> &Motive {
        &self.motives[usize::from(id.0.get()) - 1]
    }

    pub fn motive_id(&mut self, motive: Motive) -> Option<MotiveId> {
        if let Some(known) = self.motive_ids.get(&motive) {
            return Some(*known);
        }
        let id = MotiveId(NonZeroU16::new(u16::try_from(self.motives.len() + 1).ok()?)?);
        self.motive_ids.insert(motive.clone(), id);
        self.motives.push(motive);
        Some(id)
    }

    /// Names are looked at only the first time.
    #[inline]
    pub fn motive_id_of_a_duty(&mut self, duty: Duty, motive: impl FnOnce() -> Motive) -> Option<MotiveId> {
        self.motives_of_blocks.get(duty.source, duty.block).or_else(|| self.number_a_block(duty, motive))
    }

    #[cold]
    fn number_a_block(&mut self, duty: Duty, motive: impl FnOnce() -> Motive) -> Option<MotiveId> {
        let id = self.motive_id(motive());
        self.motives_of_blocks.set(duty.source, duty.block, id);
        id
    }

    /// For when a schedule's key may stand for other blocks.
    pub fn forget_blocks(&mut self) {
        self.motives_of_blocks = MotivesOfBlocks::default();
    }

    /// For other content. `npcs` has the old key of each new one, and `locations` the new key of each old one.
    pub fn renumber(&mut self, npcs: impl Iterator<Item = Option<NpcId>>, locations: &[Option<LocationId>]) {
        self.latest = npcs.map(|old| old.and_then(|it| self.latest.get(it.0 as usize).copied()).unwrap_or(0)).collect();
        for entry in &mut self.ring {
            entry.location = entry.location.and_then(|old| *locations.get(old.0 as usize)?);
        }
        self.forget_blocks();
    }
}
