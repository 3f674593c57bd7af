//! Who waits for an item at each location, and who is on the way to one and would turn for a better.
//!
//! Those who want the same kind of item stand in one line, so a freed item is offered only to lines that it could serve.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::item_query::ItemQuery;
use crate::content::{ItemId, LocationId, NpcId};
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ticket {
    pub location: LocationId,
    /// The lower goes first.
    pub number: u64,
    pub since: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Waiter {
    /// Its steps want a slot, which is handed to it.
    Queued,
    /// Something failed for want of an item. It is only woken to try again.
    Retrying,
}

#[derive(Clone)]
pub struct Line {
    pub waiter: Waiter,
    /// None if no item would do.
    pub wanted: Option<ItemQuery>,
    /// By ticket number.
    pub npcs: VecDeque<(u64, NpcId)>,
}

#[derive(Clone, Default)]
pub struct Queues {
    lines: BTreeMap<LocationId, Vec<Line>>,
    /// Each with the index of its line.
    tickets: FxHashMap<NpcId, (Ticket, usize)>,
    trackers: BTreeSet<(LocationId, NpcId)>,
    tracked_locations: FxHashMap<NpcId, LocationId>,
    /// The items that have come free in this second, and have not been offered yet.
    freed: BTreeSet<ItemId>,
    /// Where an item has been offered, and the trackers have yet to look.
    to_alert: BTreeSet<LocationId>,
}

impl Queues {
    pub fn ticket(&self, npc: NpcId) -> Option<Ticket> {
        self.tickets.get(&npc).map(|(ticket, _)| *ticket)
    }

    pub fn locations(&self) -> impl Iterator<Item = LocationId> {
        self.lines.keys().copied()
    }

    pub fn lines(&self, location: LocationId) -> &[Line] {
        self.lines.get(&location).map_or(&[], Vec::as_slice)
    }

    /// Everyone at the location, by ticket.
    pub fn waiting_at(&self, location: LocationId) -> Vec<NpcId> {
        let mut all: Vec<_> = self.lines(location).iter().flat_map(|line| &line.npcs).collect();
        all.sort_unstable();
        all.into_iter().map(|(_, npc)| *npc).collect()
    }

    /// How many are queued at the location with an earlier ticket, for any item.
    pub fn count_ahead(&self, ticket: Ticket) -> usize {
        let lines = self.lines(ticket.location).iter().filter(|line| line.waiter == Waiter::Queued);
        lines.map(|line| line.npcs.partition_point(|(number, _)| *number < ticket.number)).sum()
    }

    pub fn join(&mut self, npc: NpcId, ticket: Ticket, waiter: Waiter, wanted: Option<ItemQuery>) {
        self.leave(npc);
        let lines = self.lines.entry(ticket.location).or_default();
        let index = lines.iter().position(|line| line.waiter == waiter && line.wanted == wanted).unwrap_or_else(|| {
            lines.push(Line { waiter, wanted, npcs: VecDeque::new() });
            lines.len() - 1
        });
        let npcs = &mut lines[index].npcs;
        npcs.insert(npcs.partition_point(|it| *it < (ticket.number, npc)), (ticket.number, npc));
        self.tickets.insert(npc, (ticket, index));
    }

    #[inline]
    pub fn leave(&mut self, npc: NpcId) -> Option<Ticket> {
        if self.tickets.is_empty() {
            return None;
        }
        let (ticket, index) = self.tickets.remove(&npc)?;
        let lines = self.lines.get_mut(&ticket.location)?;
        let npcs = &mut lines[index].npcs;
        npcs.remove(npcs.binary_search(&(ticket.number, npc)).ok()?);
        if lines.iter().all(|line| line.npcs.is_empty()) {
            self.lines.remove(&ticket.location);
        }
        Some(ticket)
    }

    pub fn is_tracking(&self, npc: NpcId) -> bool {
        self.tracked_locations.contains_key(&npc)
    }

    pub fn trackers(&self, location: LocationId) -> impl Iterator<Item = NpcId> {
        self.trackers.range((location, NpcId(0))..=(location, NpcId(u32::MAX))).map(|(_, npc)| *npc)
    }

    pub fn start_tracking(&mut self, npc: NpcId, location: LocationId) {
        self.stop_tracking(npc);
        self.tracked_locations.insert(npc, location);
        self.trackers.insert((location, npc));
    }

    #[inline]
    pub fn stop_tracking(&mut self, npc: NpcId) {
        if !self.trackers.is_empty()
            && let Some(location) = self.tracked_locations.remove(&npc)
        {
            self.trackers.remove(&(location, npc));
        }
    }

    #[inline]
    pub fn note_freed(&mut self, item: ItemId) {
        if !(self.tickets.is_empty() && self.trackers.is_empty()) {
            self.freed.insert(item);
        }
    }

    #[inline]
    pub fn next_freed(&mut self) -> Option<ItemId> {
        if self.freed.is_empty() { None } else { self.freed.pop_first() }
    }

    pub fn is_any_freed(&self) -> bool {
        !self.freed.is_empty()
    }

    pub fn alert_later(&mut self, location: LocationId) {
        self.to_alert.insert(location);
    }

    pub fn next_to_alert(&mut self) -> Option<LocationId> {
        self.to_alert.pop_first()
    }

    pub fn forget_freed(&mut self) {
        self.freed.clear();
    }
}
