//! `request_number`: an `Advance` that is repeated gets its first reply, and does nothing.

use std::collections::{BTreeMap, VecDeque};

use prost::Message;

use super::digest;
use super::hosted::read_client;
use super::log::Log;
use crate::content::Id;
use crate::town::QueryError;
use crate::wire;
use crate::wire::refusal::{Code, Refusal};

pub const REPLIES_KEPT: usize = 64;

/// What it takes to answer a numbered `Advance` again. The commands are in the log. A server stores it, so its tags
/// never change.
#[derive(Clone, Message)]
pub struct Reply {
    #[prost(uint64, tag = "1")]
    pub request_number: u64,
    #[prost(bytes = "vec", tag = "2")]
    pub request_digest: Vec<u8>,
    /// The `AdvanceResponse`, without its commands.
    #[prost(bytes = "vec", tag = "3")]
    pub response: Vec<u8>,
    #[prost(uint64, tag = "4")]
    pub command_count: u64,
    #[prost(string, tag = "5")]
    pub client_id: String,
}

/// Whose `Advance` it is, and what a repeat of it is known by.
pub struct Caller {
    pub client: Id,
    request_number: u64,
    request_digest: Vec<u8>,
}

impl Caller {
    pub fn of(request: &wire::AdvanceRequest) -> Result<Self, QueryError> {
        let (request_number, client) = (request.request_number, read_client(&request.client_id)?);
        let request_digest = if request_number == 0 { Vec::new() } else { digest(&request.encode_to_vec()) };
        Ok(Self { client, request_number, request_digest })
    }

    /// None for a call without a number. The response ends as it was.
    pub fn reply_to_keep(self, response: &mut wire::AdvanceResponse) -> Option<Reply> {
        let Self { client, request_number, request_digest } = self;
        (request_number != 0).then(|| {
            let commands = std::mem::take(&mut response.commands);
            let (encoded, command_count) = (response.encode_to_vec(), commands.len() as u64);
            response.commands = commands;
            Reply { client_id: client.to_string(), request_number, request_digest, response: encoded, command_count }
        })
    }
}

/// Each client's last replies in one epoch.
#[derive(Default)]
pub struct Replies(BTreeMap<String, VecDeque<Reply>>);

impl Replies {
    pub fn all(&self) -> impl Iterator<Item = &Reply> {
        self.0.values().flatten()
    }

    pub fn of(&self, client: &str) -> impl DoubleEndedIterator<Item = &Reply> + use<'_> {
        self.0.get(client).into_iter().flatten()
    }

    fn last_number(&self, client: &str) -> u64 {
        self.of(client).next_back().map_or(0, |reply| reply.request_number)
    }

    pub fn is_new(&self, reply: &Reply) -> bool {
        reply.request_number > self.last_number(&reply.client_id)
    }

    /// For one that is new.
    pub fn remember(&mut self, reply: Reply) {
        let replies = self.0.entry(reply.client_id.clone()).or_default();
        replies.drain(..replies.len().saturating_sub(REPLIES_KEPT - 1));
        replies.push_back(reply);
    }

    pub fn keep_clients(&mut self, is_known: impl Fn(&str) -> bool) {
        self.0.retain(|client, _| is_known(client));
    }

    /// None for a request that is no repeat.
    pub fn first_reply(&self, caller: &Caller, log: &Log) -> Result<Option<wire::AdvanceResponse>, Refusal> {
        let (client, number) = (&caller.client, caller.request_number);
        let last = self.last_number(client);
        let refusal = |reason, fault: String| {
            Err(Refusal::new(
                Code::FailedPrecondition,
                reason,
                format!("request {number} {fault}; number a new request above {last}"),
            ))
        };
        match self.of(client).find(|reply| reply.request_number == number) {
            _ if number == 0 || number > last => Ok(None),
            Some(reply) if reply.request_digest == caller.request_digest => {
                let damaged = |_| {
                    let message =
                        format!("the stored reply to request {number} is damaged; send `resync` in a new one");
                    Refusal::new(Code::FailedPrecondition, "RESYNC_REQUIRED", message)
                };
                let mut response = wire::AdvanceResponse::decode(&reply.response[..]).map_err(damaged)?;
                if let Some(end) = response.cursor.filter(|_| reply.command_count > 0) {
                    let start = wire::Cursor { sequence: end.sequence - reply.command_count, ..end };
                    match log.read(client, start, reply.command_count as usize, usize::MAX) {
                        Ok(page) => response.commands = page.commands,
                        // A full server has dropped them. The game gets its results, and learns the rest as it reads
                        // on.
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
