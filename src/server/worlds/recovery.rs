//! Reading a world back: its snapshot, then a replay of the records since.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use prost::Message;
use tonic::{Code, Status};

use super::Hosted;
use super::ledger::Ledger;
use super::session::Session;
use super::stored::{RELEASE, Record, Snapshot};
use super::turns::{EVENT_WEIGHT, weight_of};
use crate::content::compile::edit::Room;
use crate::problem::quoted;
use crate::server::errors::{LEAVE_THE_DATABASE, replica_full, status};
use crate::store::journal::StoredWorld;
use crate::store::{Revision, StoreError};
use crate::time::Time;
use crate::wire::worlds::digest;
use crate::wire::worlds::encoder::Encoder;
use crate::wire::worlds::hosted::bytes_to_make;
use crate::wire::worlds::log::Log;
use crate::wire::worlds::turns::read_advance;
use crate::world::{Advance, Envelope, Loaded, Saved};

struct Recovered {
    hosted: Box<Hosted>,
    ledger: Ledger,
    log: Log,
    /// Why it may not be the world that the game last heard from.
    doubt: Option<&'static str>,
}

impl Session {
    pub async fn recover(&mut self) -> Result<(), Status> {
        let host = self.host.clone();
        // It was in memory a moment ago.
        if self.ledger.epoch != 0 {
            return self.read_back().await;
        }
        let Some(held_leases) = &host.held_leases else {
            // No other server could read it, so it may use the margin.
            host.memory.require_the_margin()?;
            return self.read_back().await;
        };
        // Many leases may be taken at once, before any of their worlds takes memory.
        if let Ok(_memory) = host.memory.reserve(bytes_to_make(&*host.revisions.newest()), "another world") {
            return self.read_back().await;
        }
        self.abandon();
        held_leases.leases.release(self.fence).await?;
        Err(replica_full())
    }

    /// After a failed commit or a panic, the ledger says how far to go.
    pub async fn read_back(&mut self) -> Result<(), Status> {
        let id = self.id.clone();
        let damaged = |fault: String, cure: &str| {
            let message = format!("world {} cannot be read: {fault}; {cure}", quoted(&id));
            tracing::error!("{message}");
            status(Code::DataLoss, "WORLD_DAMAGED", message)
        };
        let lost = |fault: String| damaged(fault, "load a save over it, or restore a backup");
        let unread = |error: StoreError| match error {
            StoreError::Damaged { .. } => damaged(error.to_string(), LEAVE_THE_DATABASE),
            other => other.into(),
        };
        let mut stored = self.host.journal.read(&self.id).await.map_err(unread)?;
        let known_clock = (self.ledger.epoch == stored.row.epoch).then_some(self.ledger.clock);
        stored.records.retain(|(position, ..)| known_clock.is_none() || *position <= self.ledger.position);
        let mut revisions = BTreeMap::new();
        let numbers: BTreeSet<i64> = stored.records.iter().map(|(_, revision, _)| *revision).collect();
        for number in numbers.into_iter().chain([stored.row.revision]) {
            let revision = self.host.revisions.numbered(number).await.map_err(unread)?;
            revisions.insert(number, revision.ok_or_else(|| lost(format!("content revision {number} is missing")))?);
        }
        let (own_id, kept) = (self.id.clone(), self.host.limits.commands_kept);
        let recovered = self.go_on(move || replay(own_id, stored, &revisions, known_clock, kept)).await?;
        let Recovered { mut hosted, ledger, log, doubt } = recovered.map_err(lost)?;

        if let Some(doubt) = doubt {
            tracing::warn!(world = self.id, "starting a new epoch, because {doubt}");
            hosted.epoch = self.fresh_number().await?;
            hosted
                .world
                .skip_sequences_to(log.end().sequence, log.clients().map(|(client, span)| (client.into(), span.last)));
            let begun = self.begin_own_epoch(hosted).await;
            return if self.hosted.is_some() { Ok(()) } else { begun };
        } else if known_clock.is_none() {
            self.ledger = ledger;
            let bytes = log.bytes();
            self.log.send_replace(log);
            self.count_if_full(bytes);
        }
        self.replace(Some(hosted));
        self.plan_snapshot(false);
        Ok(())
    }
}

fn replay(
    id: String,
    StoredWorld { row, is_restored, snapshot, records, commands }: StoredWorld,
    revisions: &BTreeMap<i64, Arc<Revision>>,
    known_clock: Option<Time>,
    commands_kept: u64,
) -> Result<Recovered, String> {
    let unopened = |error| format!("its snapshot {error}");
    let deflated = Envelope::Snapshot.check(&snapshot).map_err(unopened)?;
    let (format, snapshot) = (deflated.format, deflated.inflate().map_err(unopened)?);
    let (unreadable, revision) = ("its snapshot makes no sense", revisions[&row.revision].clone());
    let snapshot = Snapshot::decode(&snapshot[..]).map_err(|_| unreadable)?;
    let Loaded { world, changes } =
        revision.town.load_world(Saved { format, bytes: &snapshot.world }).map_err(|_| unreadable)?;
    let is_of_one_client = snapshot.client_starts.is_empty();
    let start_of = |client: &str| {
        snapshot
            .client_starts
            .get(client)
            .copied()
            .or((is_of_one_client && client.is_empty()).then_some(snapshot.epoch_start))
    };
    let mut log = Log::of(row.epoch as u64, snapshot.epoch_start, world.numbering(), start_of);
    commands.into_iter().for_each(|batch| log.append(batch, commands_kept));

    let events_before = world.counters().events;
    let mut hosted = Box::new(Hosted { id, epoch: row.epoch, world, revision, is_pinned: row.is_pinned });
    let mut ledger = Ledger { epoch: row.epoch, position: row.position, ..Ledger::default() };
    snapshot.replies.into_iter().for_each(|reply| ledger.remember(reply));
    let mut doubt =
        [(is_restored, "it comes from a backup"), (!changes.is_empty(), "this release reads its content otherwise")]
            .into_iter()
            .find_map(|(is_so, doubt)| is_so.then_some(doubt));
    for (position, revision, bytes) in records {
        let record = Record::decode(&bytes[..]).ok().filter(|_| position == ledger.position + 1);
        let damaged = || format!("record {} of its journal is damaged", ledger.position + 1);
        let record = record.ok_or_else(damaged)?;
        let is_faithful = hosted.replay(&record, &revisions[&revision]).map_err(|_| damaged())?;
        doubt = doubt.or((record.release != RELEASE).then_some("another release wrote its journal"));
        doubt = doubt.or((!is_faithful).then_some("its replay gave other commands"));
        record.replies.into_iter().for_each(|reply| ledger.remember(reply));
        (ledger.position, ledger.backlog) = (position, ledger.backlog + weight_of(&bytes));
    }
    hosted.world.live_until(known_clock.unwrap_or(Time::MIN)).map_err(|error| error.to_string())?;
    hosted.world.take_commands();
    let numbering = hosted.world.numbering();
    log.keep_clients(|client| hosted.is_a_client(client));
    let is_in_step = numbering.total == log.end().sequence
        && log.clients().all(|(client, span)| numbering.of(client).last == span.last);
    doubt = doubt.or((!is_in_step).then_some("its replay gave other commands"));
    ledger.backlog += (hosted.world.counters().events - events_before) * EVENT_WEIGHT;
    ledger.clock = hosted.world.now();
    ledger.note_all_stored();
    Ok(Recovered { hosted, ledger, log, doubt })
}

impl Hosted {
    /// Whether the same commands came of it.
    fn replay(&mut self, record: &Record, revision: &Arc<Revision>) -> Result<bool, Status> {
        self.world.live_until(record.from_time)?;
        let (advance, mut encoder) = (record.request.as_ref().map(read_advance).transpose()?, Encoder::default());
        let room = Room {
            npcs: record.room_for_npcs.map_or(usize::MAX, |it| it as usize),
            bytes: record.room_in_bytes.unwrap_or(u64::MAX),
        };
        self.on(revision, &mut encoder, |world| {
            advance
                .map(|it| {
                    world.advance(Advance { most_events: u64::MAX, stop_time: Some(record.reached_time), room, ..it })
                })
                .transpose()
        })??;
        let (batch, _) = encoder.take(self.cursor(""), 0);
        Ok(batch.map(|batch| digest(&batch.bytes)).unwrap_or_default() == record.commands_digest)
    }
}
