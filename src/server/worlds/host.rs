//! All the worlds of one server. Each is read from the store when it is first needed.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{Semaphore, watch};
use tonic::{Code, Status};

use super::log::Log;
use super::session::{Session, Slot};
use super::transfers::Transfers;
use crate::content::normalised;
use crate::problem::{quoted, suggest};
use crate::server::errors::{limit_reached, status, stopping};
use crate::server::revisions::Revisions;
use crate::store::Revision;
use crate::store::StoreError;
use crate::store::journal::Journal;
use crate::world::World;
use std::sync::atomic::{AtomicU64, Ordering};

const MOST_CALLS_WAITING: usize = 1000;

#[derive(Clone, Copy)]
pub struct Limits {
    pub worlds: usize,
    /// Over all worlds.
    pub npcs: usize,
    pub streams: usize,
    pub commands_kept: u64,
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
}

pub struct Host {
    pub revisions: Arc<Revisions>,
    pub journal: Journal,
    pub limits: Limits,
    pub(super) streams: Arc<Semaphore>,
    /// Each holds a copy of its world.
    pub(super) snapshots: Semaphore,
    pub(super) transfers: Transfers,
    pub(super) is_stopping: watch::Sender<bool>,
    /// Over all worlds, since the start.
    pub(super) events: AtomicU64,
    entries: Mutex<BTreeMap<String, Entry>>,
}

impl Entry {
    fn new(id: &str, exists: bool) -> Self {
        let slot = Slot::new(id, exists);
        Self { log: slot.log.subscribe(), slot: Arc::new(slot.into()) }
    }
}

impl Host {
    pub async fn open(revisions: Arc<Revisions>, journal: Journal, limits: Limits) -> Result<Self, StoreError> {
        let entries = journal.world_ids().await?.into_iter().map(|id| (id.clone(), Entry::new(&id, true)));
        Ok(Self {
            entries: Mutex::new(entries.collect()),
            revisions,
            journal,
            limits,
            streams: Arc::new(Semaphore::new(limits.streams.min(Semaphore::MAX_PERMITS))),
            snapshots: Semaphore::new(2),
            transfers: Transfers::default(),
            events: AtomicU64::new(0),
            is_stopping: watch::Sender::new(false),
        })
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<String, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ids(&self, from: &str, most: usize) -> Vec<String> {
        self.entries()
            .range::<str, _>((Bound::Included(from), Bound::Unbounded))
            .take(most)
            .map(|(id, _)| id.clone())
            .collect()
    }

    pub fn is_ready(&self) -> bool {
        !*self.is_stopping.borrow()
    }

    pub fn load(&self) -> Load {
        let streams = self.limits.streams.min(Semaphore::MAX_PERMITS) - self.streams.available_permits();
        Load { worlds: self.entries().len(), streams, events: self.events.load(Ordering::Relaxed) }
    }

    pub async fn look_at<T: Send + 'static>(
        self: &Arc<Self>,
        id: &str,
        look: impl FnOnce(&World, &Revision) -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        self.with_world(id, async |mut session| session.run(|it| look(&it.world, &it.revision)).await).await
    }

    pub(super) fn not_found(&self, id: &str) -> Status {
        let others = self.ids("", 1000);
        let hint = suggest(id, others.iter().map(String::as_str).filter(|other| *other != id));
        let message = format!("there is no world {}; {}", quoted(id), hint.as_deref().unwrap_or("create it first"));
        status(Code::NotFound, "WORLD_NOT_FOUND", message)
    }

    /// For a world that is about to be made, and already has its entry.
    pub(super) fn require_room(&self, npcs_each: usize) -> Result<(), Status> {
        let (count, Limits { worlds, npcs, .. }) = (self.entries().len(), self.limits);
        if count > worlds {
            Err(limit_reached(format!("this server holds {worlds} worlds at most; delete one, or raise --max-worlds")))
        } else if count * npcs_each > npcs {
            Err(limit_reached(format!(
                "this server holds {npcs} NPCs at most over all worlds; delete one, or raise --max-npcs"
            )))
        } else {
            Ok(())
        }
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
            let slot = slot.lock_owned().await;
            if !slot.is_forgotten {
                return Ok(Session::new(slot, self.clone()));
            }
        }
    }

    /// The work runs to its end even if the caller hangs up, and a panic in it is one call's error.
    pub(super) async fn with_world<T: Send + 'static, F: Future<Output = Result<T, Status>> + Send + 'static>(
        self: &Arc<Self>,
        id: &str,
        work: impl FnOnce(Session) -> F + Send + 'static,
    ) -> Result<T, Status> {
        let (host, id) = (self.clone(), id.to_owned());
        let task = tokio::spawn(async move {
            let session = host.enter(&id).await?;
            if *host.is_stopping.borrow() { Err(stopping()) } else { work(session).await }
        });
        task.await.map_err(|error| status(Code::Internal, "INTERNAL", error.to_string()))?
    }

    pub(super) async fn log_of(self: &Arc<Self>, id: &str) -> Result<watch::Receiver<Log>, Status> {
        let known = self.entries().get(normalised(id).as_ref()).map(|entry| entry.log.clone());
        match known.filter(|log| log.borrow().end().epoch != 0) {
            Some(log) => Ok(log),
            None => {
                self.with_world(id, async |mut session| session.load().await.map(|()| session.log.subscribe())).await
            }
        }
    }

    /// The id of a world that would lose an NPC's schedule with this one.
    pub async fn one_that_assigned(self: &Arc<Self>, schedule: &str) -> Option<String> {
        for id in self.ids("", usize::MAX) {
            let schedule = schedule.to_owned();
            let ask = async |mut session: Session| {
                session.run(move |it| Ok(!it.is_pinned && it.world.has_assigned(&schedule))).await
            };
            if self.with_world(&id, ask).await.unwrap_or(false) {
                return Some(id);
            }
        }
        None
    }

    /// Never ends. What fails is tried again, and the calls themselves report a failing store.
    pub async fn keep_tidy(&self) {
        const TRIMS_EVERY: u64 = 300;
        let mut trimmed_at = 0;
        for second in 0_u64.. {
            self.transfers.drop_stale();
            _ = self.journal.sweep().await;
            let newest = self.revisions.newest().number;
            if std::mem::replace(&mut trimmed_at, newest) != newest || second.is_multiple_of(TRIMS_EVERY) {
                _ = self.revisions.trim(&self.journal).await;
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// Ends the streams, and refuses calls that have not begun.
    pub fn begin_stopping(&self) {
        self.is_stopping.send_replace(true);
    }

    /// Snapshots every world that has changed, so that the next start, perhaps of another release, replays nothing.
    pub async fn stop(self: &Arc<Self>) {
        self.begin_stopping();
        let with_records = self.journal.worlds_with_records().await.unwrap_or_default();
        for id in self.ids("", usize::MAX).into_iter().filter(|_| !self.journal.is_in_memory()) {
            if let Ok(mut session) = self.enter(&id).await {
                // It has not been used since a crash. If it cannot be read, it stays as it is.
                if with_records.contains(&id) {
                    _ = session.load().await;
                }
                session.snapshot_if_changed().await;
            }
        }
        _ = self.journal.sweep().await;
        self.journal.close().await;
    }
}
