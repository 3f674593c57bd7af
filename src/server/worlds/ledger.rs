//! What the game has been told in this epoch. It changes only after a commit, or by a call that needs none, so it
//! outlives a world that has to be read back.

use std::collections::{BTreeMap, VecDeque};

use prost::Message;
use tonic::{Code, Status};

use super::log::Log;
use super::stored::Reply;
use crate::server::errors::status;
use crate::server::wire;
use crate::time::Time;

pub const REPLIES_KEPT: usize = 64;

#[derive(Default)]
pub struct Ledger {
    pub epoch: i64,
    /// Of the last record.
    pub position: i64,
    pub clock: Time,
    /// By client.
    pub replies: BTreeMap<String, VecDeque<Reply>>,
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
    pub fn require_epoch(&self, epoch: u64) -> Result<(), Status> {
        if epoch == 0 || epoch == self.epoch as u64 {
            return Ok(());
        }
        let message = format!(
            "the request is from epoch {epoch}, and the world is in epoch {}; take that, and send `resync`",
            self.epoch
        );
        Err(status(Code::FailedPrecondition, "STALE_EPOCH", message))
    }

    fn last_number(&self, client: &str) -> u64 {
        self.replies.get(client).and_then(VecDeque::back).map_or(0, |reply| reply.request_number)
    }

    pub fn remember(&mut self, reply: Reply) {
        if reply.request_number > self.last_number(&reply.client_id) {
            self.unstored.entry(reply.client_id.clone()).or_insert(reply.request_number);
            let replies = self.replies.entry(reply.client_id.clone()).or_default();
            replies.drain(..replies.len().saturating_sub(REPLIES_KEPT - 1));
            replies.push_back(reply);
        }
    }

    pub fn all_replies(&self) -> impl Iterator<Item = &Reply> {
        self.replies.values().flatten()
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
            self.replies.get(client).into_iter().flatten().filter(move |reply| reply.request_number >= first)
        };
        self.unstored.iter().flat_map(of).cloned().collect()
    }

    pub fn first_reply(
        &self,
        client: &str,
        number: u64,
        digest: &[u8],
        log: &Log,
    ) -> Result<Option<wire::AdvanceResponse>, Status> {
        let last = self.last_number(client);
        let refusal = |reason, fault: String| {
            Err(status(
                Code::FailedPrecondition,
                reason,
                format!("request {number} {fault}; number a new request above {last}"),
            ))
        };
        match self.replies.get(client).into_iter().flatten().find(|reply| reply.request_number == number) {
            _ if number == 0 || number > last => Ok(None),
            Some(reply) if reply.request_digest == digest => {
                let damaged = |_| {
                    let message =
                        format!("the stored reply to request {number} is damaged; send `resync` in a new one");
                    status(Code::FailedPrecondition, "RESYNC_REQUIRED", message)
                };
                let mut response = wire::AdvanceResponse::decode(&reply.response[..]).map_err(damaged)?;
                if let Some(end) = response.cursor.filter(|_| reply.command_count > 0) {
                    let start = wire::Cursor { sequence: end.sequence - reply.command_count, ..end };
                    match log.read(client, start, reply.command_count as usize, usize::MAX) {
                        Ok(page) => response.commands = page.commands,
                        // A full server has dropped them. The game gets its results, and learns the rest as it reads on.
                        Err(_) => (response.cursor, response.has_more) = (Some(start), true),
                    }
                }
                Ok(Some(response))
            }
            Some(_) => refusal("REQUEST_NUMBER_REUSED", "had another body".to_owned()),
            None => {
                refusal("REQUEST_NUMBER_TOO_OLD", format!("does not rise, and is no repeat of the last {REPLIES_KEPT}"))
            }
        }
    }
}
