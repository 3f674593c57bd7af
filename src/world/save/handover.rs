//! What a world that is loaded takes over from the one that it replaces: its subscriptions and its sequences.

use crate::content::Id;
use crate::world::World;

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
}

impl World {
    pub fn handover(&self) -> Handover {
        Handover {
            last_sequence: self.last_sequence,
            watches_everyone: self.subscriptions.everyone,
            watched_npcs: self.subscriptions.npcs.iter().map(|npc| self.npc_name(*npc).into()).collect(),
            watched_locations: self.subscriptions.locations.iter().cloned().collect(),
        }
    }

    /// Sequences run on, and a report of an earlier one is refused.
    pub fn take_over(&mut self, handover: Handover) {
        self.last_sequence = handover.last_sequence;
        self.first_sequence = handover.last_sequence + 1;
        self.subscriptions.everyone = handover.watches_everyone;
        self.subscriptions.npcs =
            handover.watched_npcs.iter().filter_map(|it| self.content.npcs.names.find(it)).collect();
        self.subscriptions.locations = handover.watched_locations.into_iter().collect();
    }

    /// For a replay that sent fewer commands than the game has heard.
    pub fn skip_sequences_to(&mut self, last: u64) {
        self.last_sequence = self.last_sequence.max(last);
    }

    pub fn last_sequence(&self) -> u64 {
        self.last_sequence
    }
}
