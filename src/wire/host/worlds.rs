//! A host's worlds by their ids, and its limits.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;
use std::sync::Arc;

use prost::Message;

use super::OnlyRevision;
use super::session::Session;
use crate::content::compile::edit::Room;
use crate::content::normalised;
use crate::wire::defaults::{MOST_NPCS, MOST_WORLDS};
use crate::wire::paging::page_size;
use crate::wire::tickets::{Receipt, Ticket};
use crate::wire::worlds::epochs::{NewWorld, read_settings, require_a_fit_id};
use crate::wire::worlds::saves::{seal, too_large, unseal};
use crate::wire::worlds::transfers::{Transfers, chunk_size};
use crate::wire::worlds::turns::has_edits;
use crate::wire::{self, NumberedTown, Refusal};

/// What the edits of one call may expand to.
const BYTES_FOR_EDITS: u64 = 1 << 30;
const BYTES_FOR_TRANSFERS: u64 = 32 << 20;
const RECEIPTS_KEPT: usize = 1000;

pub struct Worlds {
    revision: Arc<OnlyRevision>,
    sessions: BTreeMap<String, Session>,
    last_epoch: i64,
    /// The oldest first.
    receipts: VecDeque<Receipt>,
    transfers: Transfers,
}

fn too_many_npcs() -> Refusal {
    Refusal::limit_reached(format!("a host holds {MOST_NPCS} NPCs at most over all worlds; delete a world"))
}

impl Worlds {
    pub fn new(revision: Arc<OnlyRevision>) -> Self {
        let transfers = Transfers::within(BYTES_FOR_TRANSFERS);
        Self { revision, sessions: BTreeMap::new(), last_epoch: 0, receipts: VecDeque::new(), transfers }
    }

    fn not_found(&self, id: &str) -> Refusal {
        Refusal::no_world(id, self.sessions.keys().map(String::as_str).take(1000))
    }

    pub fn get(&self, id: &str) -> Result<&Session, Refusal> {
        let id = normalised(id);
        self.sessions.get(&*id).ok_or_else(|| self.not_found(&id))
    }

    /// If the work panics, the world is gone.
    pub fn change<T>(&mut self, id: &str, work: impl FnOnce(&mut Session) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let id = normalised(id);
        let (id, mut session) = self.sessions.remove_entry(&*id).ok_or_else(|| self.not_found(&id))?;
        let result = work(&mut session);
        self.sessions.insert(id, session);
        result
    }

    fn fresh_epoch(&mut self) -> i64 {
        self.last_epoch += 1;
        self.last_epoch
    }

    fn receipt(&self, ticket: &Ticket) -> Option<&Receipt> {
        self.receipts.iter().find(|it| it.request_id == ticket.0.request_id && it.scope == ticket.0.scope)
    }

    /// A repeat of the call gets its first reply, and does nothing.
    fn once<R: Message + Default>(
        &mut self,
        ticket: Option<Ticket>,
        call: impl FnOnce(&mut Self) -> Result<R, Refusal>,
    ) -> Result<R, Refusal> {
        let Some(ticket) = ticket else { return call(self) };
        if let Some(reply) = ticket.first_reply(self.receipt(&ticket).cloned())? {
            return Ok(reply);
        }
        let reply = call(self)?;
        self.receipts.drain(..self.receipts.len().saturating_sub(RECEIPTS_KEPT - 1));
        self.receipts.push_back(ticket.answered(&reply));
        Ok(reply)
    }

    /// How many NPCs the world with this id may have, beside the others.
    fn room_for_npcs(&self, id: &str) -> usize {
        let others = self.sessions.iter().filter(|(other, _)| *other != id);
        MOST_NPCS.saturating_sub(others.map(|(_, session)| session.hosted.world.npc_count()).sum())
    }

    fn new_world(&self, id: &str, epoch: i64, pinned_revision: i64) -> Result<NewWorld<OnlyRevision>, Refusal> {
        if ![0, self.revision.number()].contains(&pinned_revision) {
            Err(Refusal::no_revision(pinned_revision))
        } else if self.sessions.len() >= MOST_WORLDS && !self.sessions.contains_key(id) {
            Err(Refusal::limit_reached(format!("a host holds {MOST_WORLDS} worlds at most; delete one")))
        } else if self.revision.town().content.npcs.rows.len() > self.room_for_npcs(id) {
            Err(too_many_npcs())
        } else {
            Ok(NewWorld { id: id.to_owned(), epoch, revision: self.revision.clone(), is_pinned: pinned_revision != 0 })
        }
    }

    pub fn create(&mut self, request: &wire::CreateWorldRequest) -> Result<wire::CreateWorldResponse, Refusal> {
        let id = &*normalised(&request.world_id);
        require_a_fit_id(id)?;
        let settings = read_settings(request)?;
        self.once(Ticket::of(request, id, &request.request_id)?, |worlds| {
            if worlds.sessions.contains_key(id) {
                return Err(Refusal::world_exists(id));
            }
            let epoch = worlds.fresh_epoch();
            let hosted = worlds.new_world(id, epoch, request.pinned_revision)?.create(settings, request.time)?;
            let reply = wire::CreateWorldResponse { world: Some(hosted.describe()) };
            worlds.sessions.insert(id.to_owned(), Session::new(hosted));
            Ok(reply)
        })
    }

    pub fn list(&self, request: &wire::ListWorldsRequest) -> Result<wire::ListWorldsResponse, Refusal> {
        let mut rest = self.sessions.range::<str, _>((Bound::Included(&*request.page_token), Bound::Unbounded));
        let worlds = rest.by_ref().take(page_size(request.page_size)?).map(|(_, it)| it.hosted.describe()).collect();
        Ok(wire::ListWorldsResponse {
            worlds,
            next_page_token: rest.next().map(|(id, _)| id.clone()).unwrap_or_default(),
        })
    }

    pub fn delete(&mut self, request: &wire::DeleteWorldRequest) -> Result<wire::DeleteWorldResponse, Refusal> {
        let id = &*normalised(&request.world_id);
        self.once(Ticket::of(request, id, &request.request_id)?, |worlds| {
            worlds.get(id)?.require_epoch(request.epoch)?;
            worlds.sessions.remove(id);
            Ok(wire::DeleteWorldResponse {})
        })
    }

    pub fn advance(&mut self, request: &wire::AdvanceRequest) -> Result<wire::AdvanceResponse, Refusal> {
        let most_npcs = if has_edits(request) { self.room_for_npcs(&normalised(&request.world_id)) } else { MOST_NPCS };
        self.change(&request.world_id, |session| {
            let npcs = most_npcs.saturating_sub(session.hosted.world.npc_count());
            session.advance(request, Room { npcs, bytes: BYTES_FOR_EDITS })
        })
    }

    pub fn jump(&mut self, request: &wire::JumpRequest) -> Result<wire::JumpResponse, Refusal> {
        let id = &*normalised(&request.world_id);
        self.once(Ticket::of(request, id, &request.request_id)?, |worlds| {
            let epoch = worlds.fresh_epoch();
            worlds.change(id, |session| session.jump(request, epoch))
        })
    }

    pub fn save(&self, request: &wire::SaveWorldRequest) -> Result<wire::SaveWorldResponse, Refusal> {
        let (id, size) = (&*normalised(&request.world_id), chunk_size(request)?);
        if !request.page_token.is_empty() {
            return self.transfers.next_chunk(id, &request.page_token, size);
        }
        let world = &self.get(id)?.hosted.world;
        Ok(self.transfers.first_chunk(id, seal(&world.save())?, world.now(), size))
    }

    pub fn load(&mut self, request: &wire::LoadWorldRequest) -> Result<wire::LoadWorldResponse, Refusal> {
        let id = &*normalised(&request.world_id);
        require_a_fit_id(id)?;
        let ticket = Ticket::of(request, id, &request.request_id)?.filter(|_| !request.validate_only);
        if request.has_more {
            // With a receipt, it is a late copy of a chunk of a load that is done.
            if ticket.is_none_or(|ticket| self.receipt(&ticket).is_none()) {
                self.transfers.keep_upload(id, request, self.transfers.gather(id, request)?, true);
            }
            return Ok(Default::default());
        }
        self.once(ticket, |worlds| {
            let save = worlds.transfers.gather(id, request)?;
            let result = worlds.load_whole(id, &save, request);
            worlds.transfers.keep_upload(id, request, save, result.is_ok());
            result
        })
    }

    fn load_whole(
        &mut self,
        id: &str,
        save: &[u8],
        request: &wire::LoadWorldRequest,
    ) -> Result<wire::LoadWorldResponse, Refusal> {
        let (handover, pin) = if self.sessions.contains_key(id) || request.epoch != 0 {
            let session = self.get(id)?;
            session.require_epoch(request.epoch).map(|()| session.hosted.legacy())?
        } else {
            Default::default()
        };
        let epoch = if request.validate_only { 0 } else { self.fresh_epoch() };
        let new =
            self.new_world(id, epoch, if request.pinned_revision == 0 { pin } else { request.pinned_revision })?;
        // A host cannot tell how much memory is free.
        let (hosted, reply) = new.load(&unseal(save)?, handover, &|_| true, too_large)?;
        if hosted.world.npc_count() > self.room_for_npcs(id) {
            return Err(too_many_npcs());
        } else if !request.validate_only {
            self.sessions.insert(id.to_owned(), Session::new(hosted));
        }
        Ok(reply)
    }
}
