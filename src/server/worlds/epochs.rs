//! The calls that begin or end an epoch, but for `LoadWorld`. Each may have a `request_id`.

use tonic::Status;

use super::Hosted;
use super::gauge::MemoryGauge;
use super::session::Session;
use crate::store::journal::Change;
use crate::wire;
use crate::wire::Refusal;
use crate::wire::tickets::Ticket;
use crate::wire::worlds::encoder::Encoder;
use crate::wire::worlds::epochs::{NewWorld, read_jump, read_settings, require_a_fit_id};
use crate::wire::worlds::hosted::bytes_to_make;
use crate::wire::worlds::log::Log;

impl Session {
    pub async fn create(mut self, request: wire::CreateWorldRequest) -> Result<wire::CreateWorldResponse, Status> {
        require_a_fit_id(&self.id)?;
        let (settings, ticket) = (read_settings(&request)?, Ticket::of(&request, &self.id, &request.request_id)?);
        if let Some(reply) = self.first_reply(ticket.as_ref()).await? {
            return Ok(reply);
        } else if self.exists {
            return Err(Refusal::world_exists(&self.id).into());
        }
        let revision = self.host.revisions.require(request.pinned_revision).await?;
        let host = self.host.clone();
        host.require_room(revision.town.content.npcs.rows.len())?;
        let _memory = host.memory.reserve(bytes_to_make(&*revision), "another world")?;
        let (id, epoch, is_pinned) = (self.id.clone(), self.fresh_number().await?, request.pinned_revision != 0);
        let hosted =
            self.begin(move || NewWorld { id, epoch, revision, is_pinned }.create(settings, request.time)).await??;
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
        let client = read_jump(&request)?;
        self.host.memory.require_the_margin()?;
        let mut encoder = Encoder::within(MemoryGauge::of(&self.host.memory), &client);
        let epoch = self.fresh_number().await?;
        let jump = move |hosted: &mut Hosted| (hosted.jump(request.time, &client, epoch, &mut encoder), encoder);
        let ((jumped, _encoder), hosted) = self.work_on(jump).await?;
        let (reply, batch) = jumped?;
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
