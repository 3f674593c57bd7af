//! The calls that begin or end an epoch, but for `LoadWorld`. Each may have a `request_id`.

use tonic::{Code, Status};

use super::client_log::Page;
use super::encoder::Encoder;
use super::hosted::{Hosted, bytes_to_make, read_client};
use super::log::Log;
use super::session::Session;
use crate::problem::quoted;
use crate::server::errors::status;
use crate::server::paging::LARGEST_REPLY;
use crate::server::retry::Ticket;
use crate::server::wire;
use crate::store::journal::Change;
use crate::time::DAY;
use crate::town::{QueryError, require_time};
use crate::world::{Policy, Settings};

const LONGEST_WORLD_ID: usize = 200;

fn read_settings(request: &wire::CreateWorldRequest) -> Result<Settings, QueryError> {
    require_time(request.time, "/time")?;
    if !(0..=DAY).contains(&request.order_grace_seconds) {
        return Err(QueryError::field(
            "/order_grace_seconds",
            "the grace of an order is from 0 to 86400",
            "give 0 for the default",
        ));
    }
    let policy = match wire::StuckPolicy::try_from(request.policy) {
        Ok(wire::StuckPolicy::Teleport) => Policy::Teleport,
        Ok(_) => Policy::Idle,
        Err(_) => return Err(QueryError::field("/policy", "there is no such policy", "give IDLE or TELEPORT")),
    };
    Ok(Settings { seed: request.seed, policy, order_grace_seconds: request.order_grace_seconds })
}

pub fn is_a_fit_id(id: &str) -> bool {
    (1..=LONGEST_WORLD_ID).contains(&id.len()) && !id.contains(|letter: char| letter.is_control() || letter == '/')
}

impl Session {
    pub fn require_a_fit_id(&self) -> Result<(), QueryError> {
        let id = &self.id;
        if !is_a_fit_id(id) {
            let hint = format!("give text of at most {LONGEST_WORLD_ID} bytes, without `/`");
            return Err(QueryError::field("/world_id", format!("{} cannot be a world's id", quoted(id)), hint));
        }
        Ok(())
    }

    pub async fn create(mut self, request: wire::CreateWorldRequest) -> Result<wire::CreateWorldResponse, Status> {
        self.require_a_fit_id()?;
        let (settings, ticket) = (read_settings(&request)?, Ticket::of(&request, &self.id, &request.request_id)?);
        if let Some(reply) = self.first_reply(ticket.as_ref()).await? {
            return Ok(reply);
        } else if self.exists {
            let message = format!("there is a world {} already; delete it, or choose another id", quoted(&self.id));
            return Err(status(Code::AlreadyExists, "WORLD_EXISTS", message));
        }
        let revision = self.host.revisions.require(request.pinned_revision).await?;
        let host = self.host.clone();
        host.require_room(revision.town.content.npcs.rows.len())?;
        let _memory = host.memory.reserve(bytes_to_make(&revision), "another world")?;
        let (id, epoch, is_pinned) = (self.id.clone(), self.fresh_number().await?, request.pinned_revision != 0);
        let start = move || {
            let world = revision.town.start_world(settings, request.time)?;
            Ok::<_, Status>(Box::new(Hosted { id, epoch, world, revision, is_pinned }))
        };
        let hosted = self.begin(start).await??;
        let reply = wire::CreateWorldResponse { world: Some(hosted.describe()) };
        self.begin_epoch(hosted, None, ticket.map(|it| it.answered(&reply))).await?;
        Ok(reply)
    }

    pub async fn jump(mut self, request: wire::JumpRequest) -> Result<wire::JumpResponse, Status> {
        let ticket = Ticket::of(&request, &self.id, &request.request_id)?;
        if let Some(reply) = self.first_reply(ticket.as_ref()).await? {
            return Ok(reply);
        }
        self.load().await?;
        self.ledger.require_epoch(request.epoch)?;
        require_time(request.time, "/time")?;
        self.host.memory.require_the_margin()?;
        let client = read_client(&request.client_id)?;
        let mut encoder = Encoder::within(&self.host.memory, &client);
        let epoch = self.fresh_number().await?;
        let jump = move |hosted: &mut Hosted| {
            hosted.epoch = epoch;
            let before = hosted.cursor(&client);
            encoder.listen(&mut hosted.world, |world| world.jump(request.time))??;
            hosted.world.note_heard(&client);
            Ok::<_, Status>((encoder.take(before, LARGEST_REPLY), encoder))
        };
        let (commands, hosted) = self.work_on(jump).await?;
        let ((batch, Page { commands, cursor, has_more }), _encoder) = commands?;
        let reply = wire::JumpResponse { world: Some(hosted.describe()), commands, cursor: Some(cursor), has_more };
        self.begin_epoch(hosted, batch, ticket.map(|it| it.answered(&reply))).await?;
        Ok(reply)
    }

    /// Without an epoch to check, a world that cannot be read can still be deleted.
    pub async fn delete(mut self, request: wire::DeleteWorldRequest) -> Result<wire::DeleteWorldResponse, Status> {
        let (ticket, reply) = (Ticket::of(&request, &self.id, &request.request_id)?, wire::DeleteWorldResponse {});
        if let Some(reply) = self.first_reply(ticket.as_ref()).await? {
            return Ok(reply);
        } else if request.epoch != 0 || !self.exists {
            self.load().await?;
            self.ledger.require_epoch(request.epoch)?;
        }
        let receipt = ticket.map(|it| Change::Receipt(it.answered(&reply)));
        let outcome =
            self.host.journal.commit(&self.writer(), [Change::Delete].into_iter().chain(receipt).collect()).await;
        self.note_commit(outcome)?;
        self.exists = false;
        self.log.send_replace(Log::default());
        self.replace(None);
        Ok(reply)
    }
}
