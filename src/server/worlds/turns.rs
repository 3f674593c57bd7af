//! `Advance`: run, commit, and only then let anyone hear of it.

use std::sync::atomic::Ordering;
use std::time::Duration;

use prost::Message;
use tonic::Status;

use super::Hosted;
use super::gauge::MemoryGauge;
use super::session::Session;
use super::stored::{RELEASE, Record};
use crate::content::compile::edit::Room;
use crate::server::tasks::at_leisure;
use crate::store::journal::{Batch, Change};
use crate::time::{DAY, HOUR, Time};
use crate::wire;
use crate::wire::worlds::digest;
use crate::wire::worlds::encoder::Encoder;
use crate::wire::worlds::replies::{Caller, Replies};
use crate::wire::worlds::turns::{Turn, has_edits, read_advance};
use crate::world::Advance;

/// Calls with neither inputs nor commands are stored together, this long after the first.
const QUIET_DELAY: Duration = Duration::from_secs(1);
/// Of game time. A crash sets the clock back by no more.
const LONGEST_QUIET_SPELL: Time = HOUR;
/// A server that is out of memory keeps only the last of these for repeats.
const LARGE_REPLY: usize = 4096;
/// What a record and an event count for in the backlog.
const RECORD_WEIGHT: u64 = 200;
pub const EVENT_WEIGHT: u64 = 8;

pub fn weight_of(record: &[u8]) -> u64 {
    RECORD_WEIGHT + record.len() as u64
}

impl Session {
    pub async fn advance(mut self, request: wire::AdvanceRequest) -> Result<wire::AdvanceResponse, Status> {
        self.load().await?;
        self.ledger.require_epoch(request.epoch)?;
        let caller = Caller::of(&request)?;
        let client = caller.client.clone();
        if let Some(response) = self.ledger.replies.first_reply(&caller, &self.log.borrow())? {
            return Ok(response);
        }
        let room = has_edits(&request).then(|| self.room_for_edits());
        let advance = Advance { room: room.unwrap_or(Room::UNLIMITED), ..read_advance(&request)? };
        // The journal must know of each client, since only so many are remembered.
        let is_new = self.hosted.as_ref().is_some_and(|it| !it.is_a_client(&client));
        if let Some(hosted) = self.hosted.as_ref().filter(|_| is_new) {
            hosted.world.numbering().clone().admit(&client, false)?;
        }
        if advance.inputs.iter().any(|input| input.kind.adds_to_the_world()) {
            self.host.memory.require_room_for(0, "what these inputs add")?;
        }
        // Undoing a turn means reading the world back, so a store that has failed is tried with less at stake first.
        if self.ledger.is_suspect {
            self.store_quiet_calls().await?;
        } else if self.ledger.is_epoch_unstored {
            let hosted = self.take().await?;
            self.begin_own_epoch(hosted).await?;
        }

        let (Turn { mut response, batch, has_adopted, unheard, events, encoder: _encoder }, hosted) =
            self.take_the_turn(advance).await?;
        self.log.borrow().put_first(&client, unheard.clone(), &mut response);
        let reply = caller.reply_to_keep(&mut response);

        let is_routine =
            (request.to_time..=self.ledger.stored_clock + LONGEST_QUIET_SPELL).contains(&response.reached_time);
        let is_quiet =
            is_routine && request.inputs.is_empty() && batch.is_none() && !has_adopted && unheard.is_empty() && !is_new;
        if !is_quiet {
            let mut record = self.quiet_record();
            record.replies.extend(reply.clone());
            (record.room_for_npcs, record.room_in_bytes) = room.map(|room| (room.npcs as u64, room.bytes)).unzip();
            record.commands_digest = batch.as_ref().map(|batch| digest(&batch.bytes)).unwrap_or_default();
            (record.request, record.reached_time) = (Some(request), response.reached_time);
            self.append(&record, hosted.revision.number, batch, self.host.summary_change(&hosted))
                .await
                .inspect_err(|_| self.ledger.is_suspect = true)?;
        }
        self.ledger.clock = response.reached_time;
        self.ledger.backlog += events * EVENT_WEIGHT;
        self.host.events.fetch_add(events, Ordering::Relaxed);
        if let Some(reply) = reply {
            if reply.response.len() > LARGE_REPLY && !self.host.memory.has_room_for(0) {
                self.ledger.replies = Replies::default();
            }
            self.ledger.remember(reply);
        }
        if is_new {
            self.ledger.replies.keep_clients(|client| hosted.is_a_client(client));
            self.log.send_modify(|log| log.keep_clients(|client| hosted.is_a_client(client)));
        }
        self.added_npcs.store(hosted.added_npc_count(), Ordering::Relaxed);
        self.hosted = Some(hosted);
        if is_quiet {
            self.plan_flush()
        } else {
            self.ledger.note_all_stored()
        }
        self.plan_snapshot(has_adopted);
        Ok(response)
    }

    /// Most calls only move the clock, which takes less time than handing the world to another thread would.
    async fn take_the_turn(&mut self, advance: Advance) -> Result<(Turn, Box<Hosted>), Status> {
        let mut newest = self.host.revisions.newest();
        // New content may be what made too many commands, so the game must be able to hear of fewer NPCs before it.
        let puts_content_off = self.ledger.had_too_many_commands && advance.to_time <= self.ledger.clock;
        if let Some(hosted) = self.hosted.as_ref().filter(|_| puts_content_off) {
            newest = hosted.revision.clone();
        }
        if let Some(mut hosted) = self.hosted.take_if(|hosted| hosted.only_moves_the_clock(&advance, &newest)) {
            let turn = hosted.turn(advance, &newest, Encoder::default());
            return Ok((turn?, hosted));
        }
        self.host.memory.require_the_margin()?;
        let encoder = Encoder::within(MemoryGauge::of(&self.host.memory), &advance.client);
        let is_a_long_skip = advance.to_time - self.ledger.clock > DAY;
        let turn = move |hosted: &mut Hosted| {
            let turn = || Ok::<_, Status>(hosted.turn(advance, &newest, encoder)?);
            if is_a_long_skip { at_leisure(turn)? } else { turn() }
        };
        let (turn, hosted) = self.work_on(turn).await?;
        self.ledger.had_too_many_commands = turn.is_err() || puts_content_off;
        Ok((turn?, hosted))
    }

    /// The NPCs that the server has room for, and half of the memory that it has.
    fn room_for_edits(&self) -> Room {
        let own = self
            .hosted
            .as_ref()
            .map_or(0, |it| it.world.content().npcs.rows.len().saturating_sub(it.world.npc_count()));
        Room { npcs: self.host.room_for_npcs() + own, bytes: self.host.memory.room().unwrap_or(0) / 2 }
    }

    fn quiet_record(&self) -> Record {
        let (from_time, replies) = (self.ledger.clock, self.ledger.unstored_replies());
        Record { release: RELEASE.to_owned(), from_time, replies, ..Record::default() }
    }

    async fn append(
        &mut self,
        record: &Record,
        revision: i64,
        batch: Option<Batch>,
        summary: Option<Change>,
    ) -> Result<(), Status> {
        let (epoch, position, bytes) = (self.ledger.epoch, self.ledger.position + 1, record.encode_to_vec());
        let weight = weight_of(&bytes) + batch.as_ref().map_or(0, |batch| batch.bytes.len() as u64);
        // The log gets the copy, which has no spare capacity.
        let kept = batch.clone();
        let commands = batch.map(|batch| Change::Commands(epoch, batch));
        let changes = [Change::Record { epoch, position, revision, bytes }].into_iter().chain(commands).chain(summary);
        let committed = self.host.journal.commit(&self.writer(), changes.collect()).await;
        if let Some(error) = committed.as_ref().err().filter(|_| !self.ledger.is_suspect) {
            tracing::error!(world = self.id, "{error}");
        }
        self.note_commit(committed)?;
        (self.ledger.position, self.ledger.is_suspect) = (position, false);
        self.ledger.backlog += weight;
        if let Some(batch) = kept {
            self.keep_commands(batch);
        }
        Ok(())
    }

    async fn store_quiet_calls(&mut self) -> Result<(), Status> {
        self.load().await?;
        let revision = self.hosted.as_ref().map_or(0, |hosted| hosted.revision.number);
        let summary = self.hosted.as_ref().and_then(|hosted| self.host.summary_change(hosted));
        self.append(&self.quiet_record(), revision, None, summary).await?;
        self.ledger.note_all_stored();
        Ok(())
    }

    pub async fn store_any_quiet_calls(&mut self) -> Result<(), Status> {
        if self.exists && !self.ledger.is_all_stored() { self.store_quiet_calls().await } else { Ok(()) }
    }

    fn plan_flush(&mut self) {
        if self.ledger.is_all_stored() || std::mem::replace(&mut self.is_flush_planned, true) {
            return;
        }
        let (host, id) = (self.host.clone(), self.id.clone());
        tokio::spawn(async move {
            let flush = async |mut session: Self| {
                session.store_any_quiet_calls().await?;
                session.is_flush_planned = false;
                Ok(())
            };
            while !*host.is_stopping.borrow() {
                tokio::time::sleep(QUIET_DELAY).await;
                let is_gone = || host.held_leases.as_ref().is_some_and(|held_leases| held_leases.get(&id).is_none());
                if host.with_world(&id, flush).await.is_ok() || is_gone() {
                    break;
                }
            }
        });
    }
}
