//! `CreateWorld` and `Jump`, which each begin an epoch.

use std::sync::Arc;

use super::Batch;
use super::client_log::Page;
use super::encoder::Encoder;
use super::hosted::{Hosted, read_client};
use super::log::Log;
use crate::content::Id;
use crate::problem::quoted;
use crate::time::{DAY, Time};
use crate::town::{QueryError, require_time};
use crate::wire::paging::LARGEST_REPLY;
use crate::wire::refusal::{Code, Refusal};
use crate::wire::{self, NumberedTown};
use crate::world::{Settings, StuckPolicy, World};

const LONGEST_WORLD_ID: usize = 200;

/// All of a hosted world but its state, which is yet to be created or loaded.
pub struct NewWorld<R> {
    pub id: String,
    pub epoch: i64,
    pub revision: Arc<R>,
    pub is_pinned: bool,
}

impl<R: NumberedTown> NewWorld<R> {
    pub(super) fn with(self, world: World) -> Box<Hosted<R>> {
        let Self { id, epoch, revision, is_pinned } = self;
        Box::new(Hosted { id, epoch, world, revision, is_pinned })
    }

    pub fn create(self, settings: Settings, time: Time) -> Result<Box<Hosted<R>>, Refusal> {
        let world = self.revision.town().start_world(settings, time)?;
        Ok(self.with(world))
    }
}

impl<R: NumberedTown> Hosted<R> {
    /// Gives the reply, and the commands that open the new epoch.
    pub fn jump(
        &mut self,
        time: Time,
        client: &Id,
        epoch: i64,
        encoder: &mut Encoder,
    ) -> Result<(wire::JumpResponse, Option<Batch>), Refusal> {
        self.epoch = epoch;
        let before = self.cursor(client);
        encoder.listen(&mut self.world, |world| world.jump(time))??;
        self.world.note_heard(client);
        let (batch, Page { commands, cursor, has_more }) = encoder.take(before, LARGEST_REPLY);
        Ok((wire::JumpResponse { world: Some(self.describe()), commands, cursor: Some(cursor), has_more }, batch))
    }

    pub fn log_before(&self, opening: Option<&Batch>) -> Log {
        Log::before(self.epoch as u64, self.world.numbering(), opening)
    }
}

/// Gives the client.
pub fn read_jump(request: &wire::JumpRequest) -> Result<Id, QueryError> {
    require_time(request.time, "/time")?;
    read_client(&request.client_id)
}

pub fn read_settings(request: &wire::CreateWorldRequest) -> Result<Settings, QueryError> {
    require_time(request.time, "/time")?;
    if !(0..=DAY).contains(&request.order_grace_seconds) {
        return Err(QueryError::field(
            "/order_grace_seconds",
            "the grace of an order is from 0 to 86400",
            "give 0 for the default",
        ));
    }
    let policy = match wire::StuckPolicy::try_from(request.policy) {
        Ok(wire::StuckPolicy::Teleport) => StuckPolicy::Teleport,
        Ok(_) => StuckPolicy::Idle,
        Err(_) => return Err(QueryError::field("/policy", "there is no such policy", "give IDLE or TELEPORT")),
    };
    Ok(Settings { seed: request.seed, policy, order_grace_seconds: request.order_grace_seconds })
}

pub fn is_a_fit_id(id: &str) -> bool {
    (1..=LONGEST_WORLD_ID).contains(&id.len()) && !id.contains(|letter: char| letter.is_control() || letter == '/')
}

pub fn require_a_fit_id(id: &str) -> Result<(), QueryError> {
    if !is_a_fit_id(id) {
        let hint = format!("give text of at most {LONGEST_WORLD_ID} bytes, without `/`");
        return Err(QueryError::field("/world_id", format!("{} cannot be a world's id", quoted(id)), hint));
    }
    Ok(())
}

/// A request that names no epoch passes.
pub fn require_epoch(asked: u64, epoch: i64) -> Result<(), Refusal> {
    if asked == 0 || asked == epoch as u64 {
        return Ok(());
    }
    let message =
        format!("the request is from epoch {asked}, and the world is in epoch {epoch}; take that, and send `resync`");
    Err(Refusal::new(Code::FailedPrecondition, "STALE_EPOCH", message))
}
