//! What a world that is loaded takes over from the one that it replaces: its subscriptions and its sequences.

use crate::content::Id;
use crate::world::game::link::Link;
use crate::world::tables::{Subscriptions, Tables};

#[derive(Default)]
pub struct Handover {
    pub(super) last_sequence: u64,
    pub(super) watches_everyone: bool,
    pub(super) watched_npcs: Vec<Id>,
    pub(super) watched_locations: Vec<Id>,
}

impl Handover {
    pub fn after(last_sequence: u64) -> Self {
        Self { last_sequence, ..Self::default() }
    }

    pub(in crate::world) fn of(tables: &Tables, link: &Link) -> Self {
        Self {
            last_sequence: *link.outbox.sequences().end(),
            watches_everyone: tables.subscriptions.has_everyone(),
            watched_npcs: tables.subscriptions.npcs().iter().map(|npc| tables.npcs.name(*npc).into()).collect(),
            watched_locations: tables.subscriptions.locations().iter().cloned().collect(),
        }
    }

    pub(in crate::world) fn give_to(self, tables: &mut Tables, link: &mut Link) {
        link.outbox.set_sequences(self.last_sequence + 1..=self.last_sequence);
        let npcs = self.watched_npcs.iter().filter_map(|name| tables.npcs.find(name)).collect();
        tables.subscriptions = Subscriptions::default();
        tables.subscriptions.add(self.watches_everyone, npcs, self.watched_locations);
    }
}
