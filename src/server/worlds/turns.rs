//! `Advance`: run, commit, and only then let anyone hear of it.

use std::sync::Arc;
use std::time::Duration;

use prost::Message;
use tonic::Status;

use super::encoder::Encoder;
use super::hosted::{Hosted, read_advance};
use super::log::Page;
use super::session::Session;
use super::stored::{RELEASE, Record, Reply, digest};
use crate::server::paging::{LARGEST_REPLY, size_in_a_list};
use crate::server::tasks::at_leisure;
use crate::server::{convert, wire};
use crate::store::Revision;
use crate::store::journal::{Batch, Change};
use crate::time::{DAY, HOUR, Time};
use crate::world::Advance;
use std::sync::atomic::Ordering;

/// Calls with neither inputs nor commands are stored together, this long after the first.
const QUIET_DELAY: Duration = Duration::from_secs(1);
/// Of game time. A crash sets the clock back by no more.
const LONGEST_QUIET_SPELL: Time = HOUR;
/// A server that is out of memory keeps only the last of these for repeats.
const LARGE_REPLY: usize = 4096;
/// What a record and an event count for in the backlog.
const RECORD_WEIGHT: u64 = 200;
pub const EVENT_WEIGHT: u64 = 8;

struct Turn {
    response: wire::AdvanceResponse,
    batch: Option<Batch>,
    has_adopted: bool,
    events: u64,
    /// Its memory counts until the commands are stored.
    _encoder: Encoder,
}

impl Hosted {
    fn only_moves_the_clock(&self, advance: &Advance, newest: &Revision) -> bool {
        let keeps_its_content = self.is_pinned || newest.number <= self.revision.number;
        keeps_its_content
            && advance.inputs.is_empty()
            && !advance.skip
            && advance.to_time < self.world.next_event_time()
    }

    fn turn(&mut self, advance: Advance, newest: &Arc<Revision>, mut encoder: Encoder) -> Result<Turn, Status> {
        let (before, events_before, old) = (self.cursor(), self.world.counters().events, self.revision.clone());
        let advanced =
            self.on(if self.is_pinned { &old } else { newest }, &mut encoder, |world| world.advance(advance))??;
        let has_adopted = self.revision.number != old.number;
        let results: Vec<_> = advanced.outcomes.into_iter().map(convert::input_result).collect();
        let room = LARGEST_REPLY.saturating_sub(results.iter().map(size_in_a_list).sum());
        let (batch, Page { commands, cursor, has_more }) = encoder.take(before, room);
        let (reached_time, content_revision) = (advanced.reached_time, self.revision.number);
        let response =
            wire::AdvanceResponse { reached_time, results, commands, cursor: Some(cursor), has_more, content_revision };
        Ok(Turn {
            response,
            batch,
            has_adopted,
            events: self.world.counters().events - events_before,
            _encoder: encoder,
        })
    }
}

pub fn weight_of(record: &[u8]) -> u64 {
    RECORD_WEIGHT + record.len() as u64
}

impl Session {
    pub async fn advance(mut self, request: wire::AdvanceRequest) -> Result<wire::AdvanceResponse, Status> {
        self.load().await?;
        self.ledger.require_epoch(request.epoch)?;
        let request_number = request.request_number;
        let request_digest = if request_number == 0 { Vec::new() } else { digest(&request.encode_to_vec()) };
        if let Some(response) = self.ledger.first_reply(request_number, &request_digest, &self.log.borrow())? {
            return Ok(response);
        }
        let advance = read_advance(&request)?;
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

        let (Turn { mut response, batch, has_adopted, events, _encoder }, hosted) = self.take_the_turn(advance).await?;
        let reply = (request_number != 0).then(|| {
            let commands = std::mem::take(&mut response.commands);
            let (encoded, command_count) = (response.encode_to_vec(), commands.len() as u64);
            response.commands = commands;
            Reply { request_number, request_digest, response: encoded, command_count }
        });

        let is_routine =
            (request.to_time..=self.ledger.stored.1 + LONGEST_QUIET_SPELL).contains(&response.reached_time);
        let is_quiet = is_routine && request.inputs.is_empty() && batch.is_none() && !has_adopted;
        if !is_quiet {
            let mut record = self.quiet_record();
            record.replies.extend(reply.clone());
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
                self.ledger.replies.clear();
            }
            self.ledger.remember(reply);
        }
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
            return Ok((hosted.turn(advance, &newest, Encoder::default())?, hosted));
        }
        self.host.memory.require_the_margin()?;
        let encoder = Encoder::within(&self.host.memory);
        let is_a_long_skip = advance.to_time - self.ledger.clock > DAY;
        let turn = move |hosted: &mut Hosted| {
            let turn = || hosted.turn(advance, &newest, encoder);
            if is_a_long_skip { at_leisure(turn)? } else { turn() }
        };
        let (turn, hosted) = self.work_on(turn).await?;
        self.ledger.had_too_many_commands = turn.is_err() || puts_content_off;
        Ok((turn?, hosted))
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
