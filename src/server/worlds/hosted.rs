//! One world with what the wire adds to it: an epoch, a command log and the last replies.

use std::collections::VecDeque;
use std::sync::Arc;

use prost::Message;
use sha2::{Digest, Sha256};
use tokio::sync::watch;
use tonic::{Code, Status};

use super::log::Log;
use crate::server::errors::status;
use crate::server::paging::{LARGEST_REPLY, size_in_a_list};
use crate::server::{convert, wire};
use crate::store::Revision;
use crate::town::{QueryError, require_time};
use crate::world::{Advance, Policy, World};

const MOST_INPUTS: usize = 10_000;
const LARGEST_BUDGET: u64 = 1_000_000;
const REPLIES_KEPT: usize = 64;

pub struct Hosted {
    pub id: String,
    pub world: World,
    pub revision: i64,
    pub is_pinned: bool,
    /// Streams read it without waiting for the world, and end when it is dropped.
    pub log: watch::Sender<Log>,
    pub replies: VecDeque<Reply>,
}

pub struct Reply {
    request_number: u64,
    request_digest: [u8; 32],
    response: wire::AdvanceResponse,
}

impl Hosted {
    pub fn describe(&self) -> wire::World {
        let (cursor, settings) = (self.log.borrow().end(), self.world.settings());
        let policy = match settings.policy {
            Policy::Idle => wire::StuckPolicy::Idle,
            Policy::Teleport => wire::StuckPolicy::Teleport,
        };
        wire::World {
            world_id: self.id.clone(),
            epoch: cursor.epoch,
            time: self.world.now(),
            seed: settings.seed,
            content_revision: self.revision,
            pinned: self.is_pinned,
            policy: policy.into(),
            npc_count: self.world.npc_ids().count() as i32,
            cursor: Some(cursor),
            event_count: self.world.counters().events,
        }
    }

    pub fn advance(
        &mut self,
        request: wire::AdvanceRequest,
        newest: &Arc<Revision>,
    ) -> Result<wire::AdvanceResponse, Status> {
        self.require_epoch(request.epoch)?;
        let request_number = request.request_number;
        let request_digest = if request_number == 0 { [0; 32] } else { Sha256::digest(request.encode_to_vec()).into() };
        if let Some(response) = self.earlier_reply(request_number, request_digest)? {
            return Ok(response);
        }
        let advance = read_advance(request)?;

        if !self.is_pinned && newest.number > self.revision {
            self.world.adopt(newest.town.content.clone());
            self.revision = newest.number;
        }
        let advanced = self.world.advance(advance);
        let results: Vec<_> = advanced.outcomes.into_iter().map(convert::input_result).collect();
        let page = self.publish(LARGEST_REPLY - results.iter().map(size_in_a_list).sum::<usize>())?;
        let response = wire::AdvanceResponse {
            reached_time: advanced.reached_time,
            results,
            commands: page.commands,
            cursor: Some(page.cursor),
            has_more: page.has_more,
            content_revision: self.revision,
        };
        if request_number != 0 {
            self.replies.drain(..self.replies.len().saturating_sub(REPLIES_KEPT - 1));
            self.replies.push_back(Reply { request_number, request_digest, response: response.clone() });
        }
        Ok(response)
    }

    pub fn jump(
        &mut self,
        request: &wire::JumpRequest,
        new_epoch: impl FnOnce() -> u64,
    ) -> Result<wire::JumpResponse, Status> {
        self.require_epoch(request.epoch)?;
        require_time(request.time, "/time")?;
        self.world.jump(request.time);
        self.replies.clear();
        self.log.send_modify(|log| log.start_epoch(new_epoch()));
        let page = self.publish(LARGEST_REPLY)?;
        Ok(wire::JumpResponse {
            world: Some(self.describe()),
            commands: page.commands,
            cursor: Some(page.cursor),
            has_more: page.has_more,
        })
    }

    /// Moves the new commands to the log, and gives as many of them as fit.
    fn publish(&mut self, room: usize) -> Result<super::log::Page, Status> {
        let (before, commands) = (self.log.borrow().end(), self.world.take_commands());
        if !commands.is_empty() {
            self.log.send_modify(|log| log.append(commands));
        }
        self.log.borrow().read(before, usize::MAX, room)
    }

    fn require_epoch(&self, epoch: u64) -> Result<(), Status> {
        let current = self.log.borrow().end().epoch;
        if epoch == 0 || epoch == current {
            return Ok(());
        }
        let message = format!(
            "the request is from epoch {epoch}, and the world is in epoch {current}; take that, and send `resync`"
        );
        Err(status(Code::FailedPrecondition, "STALE_EPOCH", message))
    }

    fn earlier_reply(&self, number: u64, digest: [u8; 32]) -> Result<Option<wire::AdvanceResponse>, Status> {
        let last = self.replies.back().map_or(0, |reply| reply.request_number);
        match self.replies.iter().find(|reply| reply.request_number == number) {
            _ if number == 0 || number > last => Ok(None),
            Some(reply) if reply.request_digest == digest => Ok(Some(reply.response.clone())),
            Some(_) => {
                let message = format!("request {number} had another body; number a new request above {last}");
                Err(status(Code::FailedPrecondition, "REQUEST_NUMBER_REUSED", message))
            }
            None => {
                let message =
                    format!("request {number} is not among the last {REPLIES_KEPT}; number a new request above {last}");
                Err(status(Code::FailedPrecondition, "REQUEST_NUMBER_TOO_OLD", message))
            }
        }
    }
}

/// Only a malformed request is refused whole.
fn read_advance(request: wire::AdvanceRequest) -> Result<Advance, QueryError> {
    require_time(request.to_time, "/to_time")?;
    if request.inputs.len() > MOST_INPUTS {
        let message = format!("a request may have {MOST_INPUTS} inputs, not {}", request.inputs.len());
        return Err(QueryError::field("/inputs", message, "split them over several calls"));
    }
    let read = |(index, input): (usize, wire::Input)| {
        require_time(input.at, "/inputs")?;
        convert::input(input).ok_or_else(|| {
            QueryError::field("/inputs", format!("input {index} is of no known kind"), "set one field of its `kind`")
        })
    };
    Ok(Advance {
        to_time: request.to_time,
        inputs: request.inputs.into_iter().enumerate().map(read).collect::<Result<_, _>>()?,
        skip: request.skip,
        most_events: if request.max_events == 0 { LARGEST_BUDGET } else { request.max_events.min(LARGEST_BUDGET) },
    })
}
