//! One world of a host, with what its clients have been told in this epoch.

use std::ops::ControlFlow;

use super::OnlyRevision;
use crate::content::compile::edit::Room;
use crate::wire::defaults::COMMANDS_KEPT;
use crate::wire::worlds::Batch;
use crate::wire::worlds::encoder::{Encoder, Gauge};
use crate::wire::worlds::epochs::{read_jump, require_epoch};
use crate::wire::worlds::hosted::Hosted;
use crate::wire::worlds::log::Log;
use crate::wire::worlds::replies::{Caller, Replies};
use crate::wire::worlds::turns::{Turn, read_advance};
use crate::wire::{self, Refusal};
use crate::world::Advance;

const ENOUGH_BYTES: usize = 64 << 20;

pub struct Session {
    pub hosted: Box<Hosted<OnlyRevision>>,
    pub log: Log,
    replies: Replies,
}

/// It never refuses, since a host has no store from which to read a half-run world back.
struct StopWhenLarge;

impl Gauge for StopWhenLarge {
    fn weigh(&mut self, bytes: usize, _messages: usize) -> Result<ControlFlow<()>, Refusal> {
        Ok(if bytes > ENOUGH_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

impl Session {
    pub fn new(hosted: Box<Hosted<OnlyRevision>>) -> Self {
        Self { log: hosted.log_before(None), hosted, replies: Replies::default() }
    }

    pub fn require_epoch(&self, epoch: u64) -> Result<(), Refusal> {
        require_epoch(epoch, self.hosted.epoch)
    }

    fn keep(&mut self, commands: Option<Batch>) {
        if let Some(batch) = commands {
            self.log.append(batch, COMMANDS_KEPT);
        }
    }

    pub fn advance(&mut self, request: &wire::AdvanceRequest, room: Room) -> Result<wire::AdvanceResponse, Refusal> {
        self.require_epoch(request.epoch)?;
        let caller = Caller::of(request)?;
        if let Some(response) = self.replies.first_reply(&caller, &self.log)? {
            return Ok(response);
        }
        let (advance, is_new) = (Advance { room, ..read_advance(request)? }, !self.hosted.is_a_client(&caller.client));
        let (revision, encoder) = (self.hosted.revision.clone(), Encoder::within(StopWhenLarge, &caller.client));
        let Turn { mut response, batch, unheard, .. } = self.hosted.turn(advance, &revision, encoder)?;
        self.log.put_first(&caller.client, unheard, &mut response);
        self.keep(batch);
        if let Some(reply) = caller.reply_to_keep(&mut response) {
            self.replies.remember(reply);
        }
        if is_new {
            self.replies.keep_clients(|client| self.hosted.is_a_client(client));
            self.log.keep_clients(|client| self.hosted.is_a_client(client));
        }
        Ok(response)
    }

    pub fn jump(&mut self, request: &wire::JumpRequest, epoch: i64) -> Result<wire::JumpResponse, Refusal> {
        self.require_epoch(request.epoch)?;
        let client = read_jump(request)?;
        let (reply, batch) =
            self.hosted.jump(request.time, &client, epoch, &mut Encoder::within(StopWhenLarge, &client))?;
        self.log = self.hosted.log_before(batch.as_ref());
        self.replies = Replies::default();
        self.keep(batch);
        Ok(reply)
    }

    pub fn forecast(&self, request: &wire::ForecastRequest) -> Result<wire::ForecastResponse, Refusal> {
        self.hosted.require_a_sound(request)?;
        Ok(self.hosted.outlook(&self.hosted.revision)?.run(request))
    }
}
