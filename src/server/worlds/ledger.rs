//! What the game has been told in this epoch. It changes only after a commit, or by a call that needs none, so it
//! outlives a world that has to be read back.

use std::collections::BTreeMap;

use crate::time::Time;
use crate::wire::Refusal;
use crate::wire::worlds::epochs;
use crate::wire::worlds::replies::{Replies, Reply};

#[derive(Default)]
pub struct Ledger {
    pub epoch: i64,
    /// Of the last record.
    pub position: i64,
    pub clock: Time,
    pub replies: Replies,
    /// For each client that has made quiet calls since the last commit, the first of their numbers.
    pub unstored: BTreeMap<String, u64>,
    /// Quiet calls run ahead of it.
    pub stored_clock: Time,
    /// What recovery would have to do since the snapshot, in bytes or their like.
    pub backlog: u64,
    /// Its last commit failed.
    pub is_suspect: bool,
    /// Its last call that moved the clock or adopted content was refused for that.
    pub had_too_many_commands: bool,
    /// Recovery began this epoch, and could not commit it.
    pub is_epoch_unstored: bool,
}

impl Ledger {
    pub fn require_epoch(&self, epoch: u64) -> Result<(), Refusal> {
        epochs::require_epoch(epoch, self.epoch)
    }

    pub fn remember(&mut self, reply: Reply) {
        if self.replies.is_new(&reply) {
            self.unstored.entry(reply.client_id.clone()).or_insert(reply.request_number);
            self.replies.remember(reply);
        }
    }

    pub fn is_all_stored(&self) -> bool {
        self.unstored.is_empty() && self.stored_clock == self.clock
    }

    pub fn note_all_stored(&mut self) {
        self.unstored.clear();
        self.stored_clock = self.clock;
    }

    pub fn unstored_replies(&self) -> Vec<Reply> {
        let of = |(client, first): (&String, &u64)| {
            let first = *first;
            self.replies.of(client).filter(move |reply| reply.request_number >= first)
        };
        self.unstored.iter().flat_map(of).cloned().collect()
    }
}
