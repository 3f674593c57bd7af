//! `SaveWorld` and `LoadWorld`.

use std::sync::atomic::Ordering;

use tonic::{Code, Status};

use super::hosted::{Hosted, bytes_to_make};
use super::ledger::Ledger;
use super::session::Session;
use super::transfers::{Key, LARGEST_SAVE, Transfer};
use crate::server::errors::{limit_reached, status};
use crate::server::memory::Memory;
use crate::server::paging::bad_page_token;
use crate::server::retry::Ticket;
use crate::server::tasks::off_the_executor;
use crate::server::wire;
use crate::store::Revision;
use crate::store::journal::Remains;
use crate::town::QueryError;
use crate::world::{Change, Envelope, Fate, Handover, Loaded, Saved, Unopened, Unreadable};

/// As base64 it still fits in a message.
const LARGEST_CHUNK: usize = 2 << 20;
const MOST_CHANGES: usize = 1000;
const LONGEST_ID: usize = 1000;

impl Session {
    pub async fn save(mut self, request: wire::SaveWorldRequest) -> Result<wire::SaveWorldResponse, Status> {
        let negative = |_| QueryError::field("/page_size", "the page size is negative", "give 0 for the default");
        let size = Some(usize::try_from(request.page_size).map_err(negative)?).filter(|size| *size > 0);
        let (host, id, token) = (self.host.clone(), self.id.clone(), request.page_token);
        let (number, offset, save) = if token.is_empty() {
            let (bytes, time) = self.run(|it| Ok((it.world.save(), it.world.now()))).await?;
            drop(self);
            let bytes = off_the_executor(move || Ok(Envelope::Save.seal(&bytes)))
                .await?
                .ok()
                .filter(|bytes| bytes.len() <= LARGEST_SAVE)
                .ok_or_else(too_large)?;
            // The same save asked for again is kept once.
            let number = super::stored::digest(&bytes).iter().take(8).fold(0, |all, byte| all << 8 | u64::from(*byte));
            (number, 0, Transfer { bytes, time })
        } else {
            let parts = token.split_once('-').and_then(|(number, offset)| number.parse().ok().zip(offset.parse().ok()));
            let (number, offset) = parts.ok_or_else(|| bad_page_token(&token))?;
            let gone = || {
                status(
                    Code::FailedPrecondition,
                    "TRANSFER_EXPIRED",
                    "that save is no longer held; start again without a token",
                )
            };
            (number, offset, host.transfers.take(&Key::Out(id.clone(), number)).ok_or_else(gone)?)
        };
        let (total, time) = (save.bytes.len(), save.time);
        let end = total.min(offset.min(total) + size.unwrap_or(LARGEST_CHUNK).min(LARGEST_CHUNK));
        let data = save.bytes.get(offset..end).map(<[u8]>::to_vec);
        // It stays after its last chunk, whose reply may be lost.
        if offset > 0 || end < total {
            host.transfers.keep(Key::Out(id, number), save);
        }
        let next_page_token = if end < total { format!("{number}-{end}") } else { String::new() };
        Ok(wire::SaveWorldResponse {
            data: data.ok_or_else(|| bad_page_token(&token))?,
            next_page_token,
            total_bytes: total as i64,
            time,
        })
    }

    pub async fn load_save(mut self, request: wire::LoadWorldRequest) -> Result<wire::LoadWorldResponse, Status> {
        self.require_a_fit_id()?;
        let key = Key::In(self.id.clone(), request.request_id.clone());
        let ticket = Ticket::of(&request, &self.id, &request.request_id)?.filter(|_| !request.validate_only);
        if !request.has_more
            && let Some(reply) = self.first_reply(ticket.as_ref()).await?
        {
            self.host.transfers.take(&key);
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
        let upload = self.gather(&key, &request)?;
        let result = if request.has_more {
            Ok(Default::default())
        } else {
            self.load_whole(upload.bytes.clone(), &request, ticket).await
        };
        // Unless a receipt will answer for it, the last chunk may come again.
        let is_answered_for = result.is_ok() && !request.validate_only && !request.request_id.is_empty();
        if request.has_more || (request.offset > 0 && !is_answered_for) {
            self.host.transfers.keep(key, upload);
        }
        result
    }

    /// The chunks so far. One that comes again changes nothing, and other bytes replace all from there on.
    fn gather(&self, key: &Key, request: &wire::LoadWorldRequest) -> Result<Transfer, Status> {
        let mut upload = self.host.transfers.take(key).unwrap_or_default();
        let Some(offset) = usize::try_from(request.offset).ok().filter(|offset| *offset <= upload.bytes.len()) else {
            let message = format!(
                "the chunk is at {}, and {} bytes are held; send the save again from offset 0",
                request.offset,
                upload.bytes.len()
            );
            self.host.transfers.keep(key.clone(), upload);
            return Err(status(Code::FailedPrecondition, "TRANSFER_EXPIRED", message));
        };
        if offset + request.data.len() > LARGEST_SAVE {
            return Err(too_large());
        }
        if !(request.has_more && upload.bytes[offset..].starts_with(&request.data)) {
            upload.bytes.truncate(offset);
            upload.bytes.extend(&request.data);
        }
        Ok(upload)
    }

    /// What the world that a load replaces hands on, and the revision that it is pinned to, or 0.
    async fn legacy(&mut self, epoch: u64) -> Result<(Handover, i64), Status> {
        match self.run(|it| Ok((it.world.handover(), if it.is_pinned { it.revision.number } else { 0 }))).await {
            Ok(legacy) => self.ledger.require_epoch(epoch).map(|()| legacy),
            // A save is the cure for a world that cannot be read.
            Err(error) if matches!(error.code(), Code::DataLoss | Code::Internal) => {
                let Remains { epoch: stored, pinned_revision, last_sequence } =
                    self.host.journal.remains(&self.id).await?;
                Ledger { epoch: stored, ..Ledger::default() }.require_epoch(epoch)?;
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
        let _memory = host.memory.reserve(bytes_to_make(&revision), "this save")?;
        let (id, epoch) = (self.id.clone(), if request.validate_only { 0 } else { self.fresh_number().await? });
        let memory_of = host.clone();
        let read = move || {
            let Loaded { mut world, changes } = open(&sealed, &revision, &memory_of.memory)?;
            world.take_over(handover);
            Ok::<_, Status>((Box::new(Hosted { id, epoch, world, revision, is_pinned: pinned != 0 }), changes))
        };
        let (hosted, changes) = self.begin(read).await??;
        if hosted.added_npc_count() > host.room_for_npcs() + self.added_npcs.load(Ordering::Relaxed) {
            return Err(host.too_many_npcs());
        }
        let reply = wire::LoadWorldResponse {
            world: Some(hosted.describe()),
            change_count: changes.len() as i64,
            changes: changes.into_iter().take(MOST_CHANGES).map(change).collect(),
        };
        if !request.validate_only {
            self.begin_epoch(hosted, None, ticket.map(|it| it.answered(&reply))).await?;
        }
        Ok(reply)
    }
}

fn too_large() -> Status {
    limit_reached(format!("a save may have {LARGEST_SAVE} bytes, and 2 GiB unpacked"))
}

fn open(sealed: &[u8], revision: &Revision, memory: &Memory) -> Result<Loaded, Status> {
    let invalid = |fault: String| status(Code::InvalidArgument, "SAVE_INVALID", format!("the save {fault}"));
    let unopened = |error| match error {
        Unopened::Newer(_) => status(Code::FailedPrecondition, "SAVE_TOO_NEW", format!("the save {error}")),
        _ => invalid(error.to_string()),
    };
    let deflated = Envelope::Save.check(sealed).map_err(unopened)?;
    // For its bytes, and for what they add to a new world.
    let _memory = memory.reserve(2 * deflated.size as u64, "this save")?;
    let bytes = deflated.inflate().map_err(unopened)?;
    let has_room = |bytes| memory.resident().saturating_add(bytes) <= memory.ceiling;
    let loaded = revision.town.load_world_while(&has_room, Saved { format: deflated.format, bytes: &bytes });
    loaded.map_err(|fault| match fault {
        Unreadable::NoRoom => memory.refusal_of("this save"),
        _ => invalid(fault.to_string()),
    })
}

fn change(Change { kind, id, fate }: Change) -> wire::SaveChange {
    let fate = match fate {
        Fate::Removed => wire::SaveFate::Removed,
        Fate::Edited => wire::SaveFate::Edited,
        Fate::Added => wire::SaveFate::Added,
        Fate::Placed => wire::SaveFate::Placed,
    };
    wire::SaveChange {
        kind: <&str>::from(kind).to_owned(),
        id: id[..id.floor_char_boundary(LONGEST_ID)].to_owned(),
        fate: fate.into(),
    }
}
