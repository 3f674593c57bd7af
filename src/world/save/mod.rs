//! One instant of a world as bytes, which load under the same content or under later content.
//!
//! The state keeps its indexes, and a catalogue gives the id of each one that is used. Loading maps every index back
//! through its id, and trusts nothing: an NPC whose state no longer fits is placed by its schedule.

mod catalogue;
mod fitting;
mod load;
mod matching;
mod reader;

use serde::{Deserialize, Serialize};

use super::orders::Body;
use super::state::State;
use super::translate::Renumbering;
use super::{Counters, World};
use crate::content::{Id, NpcId};
use catalogue::Recorder;
pub use load::{Change, Fate, Loaded, Unreadable};

/// The layout of the bytes.
pub const SAVE_FORMAT: u32 = 1;

/// The link to the game, which a snapshot has and a save does not.
#[derive(Default, Deserialize, Serialize)]
struct Link {
    bodies: Vec<(NpcId, Body)>,
    handover: Handover,
    first_sequence: u64,
    counters: Counters,
}

/// What a world that is loaded takes over from the one that it replaces.
#[derive(Default, Deserialize, Serialize)]
pub struct Handover {
    last_sequence: u64,
    watches_everyone: bool,
    watched_npcs: Vec<Id>,
    watched_locations: Vec<Id>,
}

impl Handover {
    pub fn after(last_sequence: u64) -> Self {
        Self { last_sequence, ..Self::default() }
    }
}

fn append(bytes: Vec<u8>, value: &impl Serialize) -> Vec<u8> {
    // Encoding fails only for a list of unknown length, which the state does not have.
    postcard::to_extend(value, bytes).unwrap_or_default()
}

impl World {
    /// The game state alone. `content_key` is anything that differs between two contents.
    pub fn save(&self, content_key: &[u8]) -> Vec<u8> {
        self.write(content_key, None)
    }

    /// With who is embodied and their open orders, so that the same commands follow.
    pub fn snapshot(&self, content_key: &[u8]) -> Vec<u8> {
        let bodies = self.bodies.iter().map(|(id, body)| (*id, body.clone())).collect();
        let (first_sequence, counters) = (self.first_sequence, self.counters);
        self.write(content_key, Some(Link { bodies, handover: self.handover(), first_sequence, counters }))
    }

    fn write(&self, content_key: &[u8], link: Option<Link>) -> Vec<u8> {
        let recorder = Recorder::new(self);
        State::without_npcs(&self.content, self.settings(), self.now()).copy_common(&self.state, &recorder);
        recorder.added(&self.state.stock, |_| true);
        let npcs = self.npc_ids().map(|id| recorder.npc_state(self.caught_up(id).into_owned()));
        let npcs = npcs.fold(Vec::new(), |bytes, npc| append(bytes, &npc));
        let mut bytes = append(Vec::new(), &(recorder.catalogue(content_key), &self.state, link));
        bytes.extend(npcs);
        bytes
    }

    pub fn handover(&self) -> Handover {
        Handover {
            last_sequence: self.last_sequence,
            watches_everyone: self.subscriptions.everyone,
            watched_npcs: self.subscriptions.npcs.iter().map(|npc| self.npc_name(*npc).clone()).collect(),
            watched_locations: self.subscriptions.locations.iter().cloned().collect(),
        }
    }

    /// Sequences run on, and a report of an earlier one is refused.
    pub fn take_over(&mut self, handover: Handover) {
        (self.last_sequence, self.first_sequence) = (handover.last_sequence, handover.last_sequence + 1);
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
