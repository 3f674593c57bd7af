//! `SaveWorld` and `LoadWorld`.

use std::sync::atomic::Ordering;

use tonic::{Code, Status};

use super::Hosted;
use super::session::Session;
use crate::server::memory::Memory;
use crate::server::tasks::off_the_executor;
use crate::store::Revision;
use crate::store::journal::Remains;
use crate::wire;
use crate::wire::Refusal;
use crate::wire::tickets::Ticket;
use crate::wire::worlds::epochs::{NewWorld, require_a_fit_id, require_epoch};
use crate::wire::worlds::hosted::bytes_to_make;
use crate::wire::worlds::saves::{seal, unseal};
use crate::wire::worlds::transfers::chunk_size;
use crate::world::Handover;

impl Session {
    pub async fn save(mut self, request: wire::SaveWorldRequest) -> Result<wire::SaveWorldResponse, Status> {
        let (host, id, size) = (self.host.clone(), self.id.clone(), chunk_size(&request)?);
        if !request.page_token.is_empty() {
            return Ok(host.transfers.next_chunk(&id, &request.page_token, size)?);
        }
        let (state, time) = self.run(|it| Ok((it.world.save(), it.world.now()))).await?;
        drop(self);
        off_the_executor(move || Ok(host.transfers.first_chunk(&id, seal(&state)?, time, size))).await
    }

    pub async fn load_save(mut self, request: wire::LoadWorldRequest) -> Result<wire::LoadWorldResponse, Status> {
        require_a_fit_id(&self.id)?;
        let ticket = Ticket::of(&request, &self.id, &request.request_id)?.filter(|_| !request.validate_only);
        if !request.has_more
            && let Some(reply) = self.first_reply(ticket.as_ref()).await?
        {
            self.host.transfers.forget_upload(&self.id, &request);
            return Ok(reply);
        }
        // A late copy of a chunk, when the load is done.
        if request.has_more
            && ticket.is_some()
            && self.host.journal.receipt(&self.id, &request.request_id).await?.is_some()
        {
            return Ok(Default::default());
        }
        self.host.memory.require_room_for(request.data.len() as u64, "this save")?;
        let upload = self.host.transfers.gather(&self.id, &request)?;
        let result = if request.has_more {
            Ok(Default::default())
        } else {
            self.load_whole(upload.clone(), &request, ticket).await
        };
        self.host.transfers.keep_upload(&self.id, &request, upload, result.is_ok());
        result
    }

    /// What the world that a load replaces hands on, and the revision that it is pinned to, or 0.
    async fn legacy(&mut self, epoch: u64) -> Result<(Handover, i64), Status> {
        match self.run(|it| Ok(it.legacy())).await {
            Ok(legacy) => Ok(self.ledger.require_epoch(epoch).map(|()| legacy)?),
            // A save is the cure for a world that cannot be read.
            Err(error) if matches!(error.code(), Code::DataLoss | Code::Internal) => {
                let Remains { epoch: stored, pinned_revision, last_sequence } =
                    self.host.journal.remains(&self.id).await?;
                require_epoch(epoch, stored)?;
                Ok((Handover::after(last_sequence), pinned_revision))
            }
            Err(error) => Err(error),
        }
    }

    async fn load_whole(
        &mut self,
        sealed: Vec<u8>,
        request: &wire::LoadWorldRequest,
        ticket: Option<Ticket>,
    ) -> Result<wire::LoadWorldResponse, Status> {
        let (handover, pin) =
            if self.exists || request.epoch != 0 { self.legacy(request.epoch).await? } else { Default::default() };
        let pinned = if request.pinned_revision == 0 { pin } else { request.pinned_revision };
        let revision = self.host.revisions.require(pinned).await?;
        if !self.exists {
            self.host.require_room(revision.town.content.npcs.rows.len())?;
        }
        let host = self.host.clone();
        let _memory = host.memory.reserve(bytes_to_make(&*revision), "this save")?;
        let (id, epoch) = (self.id.clone(), if request.validate_only { 0 } else { self.fresh_number().await? });
        let memory_of = host.clone();
        let new = NewWorld { id, epoch, revision, is_pinned: pinned != 0 };
        let (hosted, reply) = self.begin(move || open(new, &sealed, handover, &memory_of.memory)).await??;
        if hosted.added_npc_count() > host.room_for_npcs() + self.added_npcs.load(Ordering::Relaxed) {
            return Err(host.too_many_npcs());
        }

        if !request.validate_only {
            self.begin_epoch(hosted, None, ticket.map(|it| it.answered(&reply))).await?;
        }
        Ok(reply)
    }
}

fn open(
    new: NewWorld<Revision>,
    sealed: &[u8],
    handover: Handover,
    memory: &Memory,
) -> Result<(Box<Hosted>, wire::LoadWorldResponse), Refusal> {
    let save = unseal(sealed)?;
    // For its bytes, and for what they add to a new world.
    let _memory = memory.reserve(2 * save.size as u64, "this save")?;
    let has_room = |bytes| memory.resident().saturating_add(bytes) <= memory.ceiling;
    new.load(&save, handover, &has_room, || memory.refusal_of("this save"))
}
