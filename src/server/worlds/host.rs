//! The worlds of one server: all of them, or those whose leases a replica holds. Each is read when it is first needed.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{Semaphore, oneshot, watch};
use tonic::{Code, Status};

use super::Hosted;
use super::held_leases::HeldLeases;
use super::session::{Session, Slot};
use super::spill::Spill;
use crate::content::normalised;
use crate::server::connections::require_room_for_the_reply;
use crate::server::errors::{limit_reached, moving, status, stopping};
use crate::server::memory::{Memory, Pressure};
use crate::server::revisions::Revisions;
use crate::server::tasks;
use crate::store::StoreError;
use crate::store::journal::Journal;
use crate::wire::Refusal;
use crate::wire::worlds::epochs::is_a_fit_id;
use crate::wire::worlds::log::Log;
use crate::wire::worlds::transfers::Transfers;

const MOST_CALLS_WAITING: usize = 1000;

#[derive(Clone, Copy)]
pub struct Limits {
    pub worlds: usize,
    /// Over all worlds.
    pub npcs: usize,
    pub streams: usize,
    pub commands_kept: u64,
    /// In bytes. None leaves it to the machine.
    pub memory: Option<u64>,
}

pub struct Load {
    pub worlds: usize,
    pub streams: usize,
    pub events: u64,
}

#[derive(Clone)]
struct Entry {
    slot: Arc<tokio::sync::Mutex<Slot>>,
    /// Streams read it without waiting for the world.
    log: watch::Receiver<Log>,
    added_npcs: Arc<AtomicUsize>,
}

pub struct Host {
    pub revisions: Arc<Revisions>,
    pub journal: Journal,
    pub limits: Limits,
    pub memory: Arc<Memory>,
    /// None unless it is a replica.
    pub(super) held_leases: Option<HeldLeases>,
    pub(super) streams: Arc<Semaphore>,
    /// Each holds a copy of its world.
    pub(super) snapshots: Semaphore,
    pub(super) transfers: Transfers,
    pub(super) spill: Spill,
    pub(super) is_stopping: watch::Sender<bool>,
    /// Over all worlds, since the start.
    pub(super) events: AtomicU64,
    entries: Mutex<BTreeMap<String, Entry>>,
}

impl Entry {
    fn new(id: &str, exists: bool) -> Self {
        let slot = Slot::new(id, exists);
        Self { log: slot.log.subscribe(), added_npcs: slot.added_npcs.clone(), slot: Arc::new(slot.into()) }
    }
}

impl Host {
    pub async fn open(
        revisions: Arc<Revisions>,
        journal: Journal,
        held_leases: Option<HeldLeases>,
        limits: Limits,
    ) -> Result<Self, StoreError> {
        let ids = if held_leases.is_some() { Default::default() } else { journal.world_ids().await? };
        let entries = ids.into_iter().map(|id| (id.clone(), Entry::new(&id, true)));
        let memory = Arc::new(Memory::new(limits.memory));
        Ok(Self {
            // A save on its way out is never refused, so they get a share of their own.
            transfers: Transfers::within(memory.ceiling / 8),
            spill: Spill::of(memory.margin / 4),
            memory,
            entries: Mutex::new(entries.collect()),
            revisions,
            journal,
            limits,
            held_leases,
            streams: Arc::new(Semaphore::new(limits.streams.min(Semaphore::MAX_PERMITS))),
            snapshots: Semaphore::new(2),
            events: AtomicU64::new(0),
            is_stopping: watch::Sender::new(false),
        })
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<String, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn ids(&self, from: &str, most: usize) -> Vec<String> {
        self.entries()
            .range::<str, _>((Bound::Included(from), Bound::Unbounded))
            .take(most)
            .map(|(id, _)| id.clone())
            .collect()
    }

    pub fn require_ready(&self) -> Result<(), Status> {
        if *self.is_stopping.borrow() {
            return Err(stopping());
        }
        self.revisions.require_content().and_then(|()| self.require_the_database())
    }

    /// It spares a call the wait for a database that has gone silent.
    pub fn require_the_database(&self) -> Result<(), Status> {
        if self.held_leases.as_ref().is_some_and(|it| !it.is_in_touch()) {
            Err(status(Code::Unavailable, "STORAGE_UNAVAILABLE", "the database does not answer"))
        } else {
            Ok(())
        }
    }

    /// None too for an id that no world can have, which the database is not asked about.
    pub(super) fn tenures_for(&self, id: &str) -> Option<&HeldLeases> {
        self.held_leases.as_ref().filter(|_| is_a_fit_id(id))
    }

    /// None if it is not in memory.
    pub(super) fn streams_of(&self, id: &str) -> Option<usize> {
        // The entry has a receiver of its own, and a world that is busy is in use anyway.
        let slot = self.entries().get(id)?.slot.clone();
        Some(slot.try_lock().map_or(1, |slot| slot.log.receiver_count().saturating_sub(1)))
    }

    /// Frees the worlds that are another replica's now, and so ends their streams.
    pub(super) fn evict_those_lost(self: &Arc<Self>, held_leases: &HeldLeases) {
        let slots: Vec<_> = self.entries().values().map(|entry| entry.slot.clone()).collect();
        for slot in slots.into_iter().filter_map(|slot| slot.try_lock_owned().ok()) {
            if slot.fence != 0
                && !slot.is_forgotten
                && held_leases.get(&slot.id).is_none_or(|it| it.fence != slot.fence)
            {
                tracing::warn!(world = slot.id, "another replica has taken it");
                Session::new(slot, self.clone()).abandon();
            }
        }
    }

    pub fn load(&self) -> Load {
        let streams = self.limits.streams.min(Semaphore::MAX_PERMITS) - self.streams.available_permits();
        Load { worlds: self.entries().len(), streams, events: self.events.load(Ordering::Relaxed) }
    }

    /// It may keep an index or a record, but changes nothing of the world's state.
    pub async fn look_at<T: Send + 'static>(
        self: &Arc<Self>,
        id: &str,
        look: impl FnOnce(&mut Hosted) -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        self.with_world(id, async |mut session| session.run_unstored(look).await).await
    }

    pub(super) fn not_found(&self, id: &str) -> Status {
        // A replica knows only its own.
        let others = self.ids("", if self.held_leases.is_some() { 0 } else { 1000 });
        Refusal::no_world(id, others.iter().map(String::as_str)).into()
    }

    /// For a world that is about to be made, and already has its entry.
    pub(super) fn require_room(&self, npcs_each: usize) -> Result<(), Status> {
        self.require_room_for(0, npcs_each)
    }

    pub(super) fn require_room_for(&self, more_worlds: usize, npcs_each: usize) -> Result<(), Status> {
        let (count, Limits { worlds, npcs, .. }) = (self.entries().len() + more_worlds, self.limits);
        if count > worlds {
            Err(limit_reached(format!(
                "this server is full, with --max-worlds {worlds}; delete a world, or raise that"
            )))
        } else if count * npcs_each + self.added_npc_count() > npcs {
            Err(self.too_many_npcs())
        } else {
            Ok(())
        }
    }

    pub(super) fn too_many_npcs(&self) -> Status {
        limit_reached(format!(
            "this server holds {} NPCs at most over all worlds; delete one, or raise --max-npcs",
            self.limits.npcs
        ))
    }

    /// By the edits of all worlds.
    fn added_npc_count(&self) -> usize {
        self.entries().values().map(|entry| entry.added_npcs.load(Ordering::Relaxed)).sum()
    }

    /// How many more the edits of its worlds may add.
    pub(super) fn room_for_npcs(&self) -> usize {
        let of_the_content = self.entries().len() * self.revisions.newest().town.content.npcs.rows.len();
        self.limits.npcs.saturating_sub(of_the_content + self.added_npc_count())
    }

    pub(super) fn forget(&self, id: &str) {
        self.entries().remove(id);
    }

    /// Waits for its turn. The world may not exist.
    pub(super) async fn enter(self: &Arc<Self>, id: &str) -> Result<Session, Status> {
        let id = normalised(id);
        loop {
            let slot = self.entries().entry(id.to_string()).or_insert_with(|| Entry::new(&id, false)).slot.clone();
            if Arc::strong_count(&slot) > MOST_CALLS_WAITING {
                return Err(limit_reached(format!("{MOST_CALLS_WAITING} calls are waiting for this world already")));
            }
            // A new entry gets its session before anything can cancel this, and the session removes it again.
            let slot = if let Ok(slot) = slot.clone().try_lock_owned() { slot } else { slot.lock_owned().await };
            if slot.is_forgotten {
                continue;
            }
            let mut session = Session::new(slot, self.clone());
            let Some(held_leases) = self.tenures_for(&id) else { return Ok(session) };
            match (session.fence, held_leases.fence_of(&id).ok_or_else(moving)?) {
                (0, fence) => (session.exists, session.fence) = (self.journal.has_world(&id).await?, fence),
                (old, fence) if old == fence => {}
                // Another replica may have changed it in between.
                _ => {
                    session.abandon();
                    continue;
                }
            }
            return Ok(session);
        }
    }

    /// A caller that leaves before its turn has done nothing. Work that has begun runs to its end, and a panic in it is
    /// one call's error.
    pub(super) async fn with_world<T: Send + 'static, F: Future<Output = Result<T, Status>> + Send + 'static>(
        self: &Arc<Self>,
        id: &str,
        work: impl FnOnce(Session) -> F + Send + 'static,
    ) -> Result<T, Status> {
        let mut session = self.enter(id).await?;
        if *self.is_stopping.borrow() {
            return Err(stopping());
        }
        require_room_for_the_reply()?;
        let (caller, _is_waiting) = oneshot::channel();
        session.caller = Some(caller);
        tasks::start(work(session)).output().await?
    }

    pub(super) async fn log_of(self: &Arc<Self>, id: &str) -> Result<watch::Receiver<Log>, Status> {
        let known = self.entries().get(normalised(id).as_ref()).map(|entry| entry.log.clone());
        // A replica must first make sure that the world is still its own.
        match known.filter(|log| self.held_leases.is_none() && log.borrow().end().epoch != 0) {
            Some(log) => Ok(log),
            None => {
                self.with_world(id, async |mut session| session.load().await.map(|()| session.log.subscribe())).await
            }
        }
    }

    /// Never ends. What fails is tried again, and the calls themselves report a failing store.
    pub async fn keep_tidy(&self) {
        const TRIMS_EVERY: u64 = 300;
        let (mut trimmed_at, mut pressure) = (0, Pressure::Low);
        for second in 0_u64.. {
            pressure = self.memory.report_since(pressure);
            self.transfers.note_a_second();
            _ = self.journal.sweep().await;
            let newest = self.revisions.newest().number;
            if std::mem::replace(&mut trimmed_at, newest) != newest || second.is_multiple_of(TRIMS_EVERY) {
                _ = self.revisions.trim(&self.journal).await;
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// Ends the streams, refuses calls that have not begun, and snapshots every world that has changed, so that whoever is
    /// next, perhaps another release, replays nothing.
    pub async fn put_worlds_away(self: &Arc<Self>) {
        self.is_stopping.send_replace(true);
        if self.held_leases.is_some() {
            self.hand_over().await;
        } else if !self.journal.is_in_memory() {
            self.snapshot_all().await;
        }
    }

    pub async fn close(&self) {
        if let Some(held_leases) = &self.held_leases {
            held_leases.leases.close().await;
        }
        self.journal.close().await;
    }

    async fn snapshot_all(self: &Arc<Self>) {
        let with_records = self.journal.worlds_with_records().await.unwrap_or_default();
        for id in self.ids("", usize::MAX) {
            if self.revisions.is_stuck() {
                return tracing::warn!("no snapshots are written, since an SQL seed holds the database");
            }
            if let Ok(mut session) = self.enter(&id).await {
                // It has not been used since a crash. If it cannot be read, it stays as it is.
                if session.exists && session.hosted.is_none() && with_records.contains(&id) {
                    _ = session.read_back().await;
                }
                session.snapshot_if_changed().await;
                // So there is room for the next, however full the server is.
                if let Ok(mut session) = self.enter(&id).await {
                    session.replace(None);
                }
            }
        }
        _ = self.journal.sweep().await;
    }
}
