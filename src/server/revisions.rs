//! The newest content revision, which an RPC, a saved file or a `migrate` beside the server may replace at any time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, MutexGuard, PoisonError, RwLock, Weak};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{Mutex, watch};
use tonic::{Code, Status};

use super::errors::status;
use crate::check::Depth;
use crate::problem::Problem;
use crate::store::journal::Journal;
use crate::store::{Database, Revision, Store, StoreError, machine};
use crate::wire::Refusal;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
const QUIET_BEFORE_AN_IMAGE: Duration = Duration::from_secs(1);

/// What the last reading of the watched seeds found. Files that give the same revision may have other warnings.
pub struct Findings {
    /// Why they cannot be served.
    pub refusal: Option<String>,
    pub problems: Vec<Problem>,
    /// The newest at the time.
    pub revision: i64,
}

pub struct Revisions {
    newest: watch::Sender<Arc<Revision>>,
    /// Those that may still be in memory, so that worlds share them.
    known: std::sync::Mutex<BTreeMap<i64, Weak<Revision>>>,
    findings: RwLock<Option<Arc<Findings>>>,
    /// With `--watch`, the first that had content, to compare the newest with.
    first_watched: RwLock<Option<Arc<Revision>>>,
    database: Database,
    /// None once the server has stopped.
    store: Mutex<Option<Store>>,
    /// Writes wait for it without a thread, since the one under way may need another.
    writing: Arc<Mutex<()>>,
    /// Held while an old revision is read, so that it is read once, and not deleted meanwhile.
    reading: Mutex<()>,
    imaging: Mutex<()>,
}

impl Revisions {
    pub fn new(first: Revision, store: Store) -> Self {
        let first = Arc::new(first);
        let known = BTreeMap::from([(first.number, Arc::downgrade(&first))]).into();
        Self {
            newest: watch::Sender::new(first),
            known,
            findings: RwLock::default(),
            first_watched: RwLock::default(),
            database: store.database().clone(),
            store: Mutex::new(Some(store)),
            writing: Arc::default(),
            reading: Mutex::default(),
            imaging: Mutex::default(),
        }
    }

    pub fn newest(&self) -> Arc<Revision> {
        self.newest.borrow().clone()
    }

    /// A server whose watched seeds were broken from the start has only the empty revision 0.
    pub fn require_content(&self) -> Result<(), Status> {
        let message =
            "the watched seeds have errors, which the log and the console show; it starts once they are mended";
        let has_content = self.newest.borrow().number > 0;
        if has_content { Ok(()) } else { Err(status(Code::Unavailable, "CONTENT_MISSING", message)) }
    }

    pub async fn first_content(&self) {
        _ = self.newest.subscribe().wait_for(|revision| revision.number > 0).await;
    }

    pub fn keep_the_first(&self) {
        *self.first_watched.write().unwrap_or_else(PoisonError::into_inner) = Some(self.newest());
    }

    /// None unless the seeds are watched.
    pub fn first_watched(&self) -> Option<Arc<Revision>> {
        self.first_watched.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// None if the newest revision's own warnings are fresher.
    pub fn findings(&self) -> Option<Arc<Findings>> {
        let findings = self.findings.read().unwrap_or_else(PoisonError::into_inner).clone();
        findings.filter(|it| it.refusal.is_some() || it.revision == self.newest().number)
    }

    pub fn note_findings(&self, findings: Findings) {
        *self.findings.write().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(findings));
    }

    /// 0 is the newest.
    pub async fn require(&self, number: i64) -> Result<Arc<Revision>, Status> {
        let revision = if number == 0 { Some(self.newest()) } else { self.numbered(number).await? };
        Ok(revision.ok_or_else(|| Refusal::no_revision(number))?)
    }

    fn known(&self) -> MutexGuard<'_, BTreeMap<i64, Weak<Revision>>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|_, revision| revision.strong_count() > 0);
        known
    }

    pub async fn numbered(&self, number: i64) -> Result<Option<Arc<Revision>>, StoreError> {
        let in_memory = || self.known().get(&number).and_then(Weak::upgrade);
        if let Some(revision) = in_memory() {
            return Ok(Some(revision));
        }
        let _turn = self.reading.lock().await;
        if let Some(revision) = in_memory() {
            return Ok(Some(revision));
        }
        let revision = self.read(number).await?.map(Arc::new);
        self.known().extend(revision.iter().map(|it| (number, Arc::downgrade(it))));
        Ok(revision)
    }

    /// On a connection of its own, so that a world does not wait for the checks of a write.
    async fn read(&self, number: i64) -> Result<Option<Revision>, StoreError> {
        if self.database == Database::Memory {
            let mut store = self.store.lock().await;
            let Some(store) = store.as_mut() else { return Ok(None) };
            return store.numbered(number).await;
        }
        let mut store = Store::open_to_read(&self.database).await?;
        let revision = store.numbered(number).await;
        store.close().await;
        revision
    }

    /// Deletes the old revisions that no world names.
    pub async fn trim(&self, journal: &Journal) -> Result<(), StoreError> {
        let mut store = self.store.lock().await;
        // A reader may be waiting for the store, so this gives way until the next time.
        let Ok(_turn) = self.reading.try_lock() else { return Ok(()) };
        // A world holds its revision in memory before it stores the number.
        let mut in_use: BTreeSet<i64> = self.known().keys().copied().collect();
        in_use.extend(journal.revisions_in_use().await?);
        match store.as_mut() {
            Some(store) => store.trim_revisions(&in_use).await,
            None => Ok(()),
        }
    }

    pub fn publish(&self, revision: Arc<Revision>) {
        self.newest.send_if_modified(|newest| {
            let is_newer = revision.number > newest.number;
            if is_newer {
                tracing::info!("serving revision {}", revision.number);
                self.known().insert(revision.number, Arc::downgrade(&revision));
                *newest = revision;
            }
            is_newer
        });
        if self.first_watched().is_some_and(|first| first.number == 0) {
            self.keep_the_first();
        }
    }

    /// Checking content takes a while, so it has a thread of its own, and runs to its end even if the caller hangs up.
    /// None if the server is stopping.
    pub async fn with_store<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl AsyncFnOnce(&mut Store, &Self) -> T + Send + 'static,
    ) -> Option<T> {
        let (revisions, runtime) = (self.clone(), Handle::current());
        let work =
            move || runtime.block_on(async { Some(work(revisions.store.lock().await.as_mut()?, &revisions).await) });
        let turn = self.writing.clone().lock_owned().await;
        tokio::task::spawn_blocking(move || (work(), drop(turn)).0).await.ok()?
    }

    pub async fn catch_up(&self, store: &mut Store) -> Result<(), StoreError> {
        if store.newest_number().await? > self.newest().number {
            self.publish(Arc::new(store.newest(Depth::Warnings).await?));
        }
        Ok(())
    }

    /// Never ends. A revision that cannot be read is reported once, and the last good one keeps serving.
    pub async fn follow(&self) {
        let mut seen = self.newest().number;
        let mut last_error = String::new();
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            if let Err(error) = self.poll(&mut seen).await
                && std::mem::replace(&mut last_error, error.to_string()) != last_error
            {
                tracing::error!("still serving revision {}: {error}", self.newest().number);
            }
        }
    }

    async fn poll(&self, seen: &mut i64) -> Result<(), StoreError> {
        // Whoever is writing publishes what it stores.
        let Ok(mut store) = self.store.try_lock() else { return Ok(()) };
        let Some(store) = store.as_mut() else { return Ok(()) };
        let number = store.newest_number().await?;
        if (*seen).max(self.newest().number) < number {
            let revision = store.numbered(number).await;
            // Content that this release refuses stays so, but a database may come back.
            if !matches!(revision, Err(StoreError::Database { .. } | StoreError::Damaged { .. })) {
                *seen = number;
            }
            revision?.into_iter().for_each(|revision| self.publish(Arc::new(revision)));
        }
        Ok(())
    }

    /// Never ends. An image waits until the content has stood still for a while, so a run of edits costs one.
    pub async fn keep_images(self: &Arc<Self>) {
        let mut tidied_after = None;
        loop {
            let number = self.newest().number;
            tokio::time::sleep(QUIET_BEFORE_AN_IMAGE).await;
            if self.newest().number == number {
                self.store_missing_images().await;
                // Loading takes several times the memory of its result.
                if tidied_after.replace(number) != Some(number) {
                    machine::give_back_freed_memory();
                }
            }
        }
    }

    /// Of the newest revision, and of those that worlds hold.
    pub async fn store_missing_images(self: &Arc<Self>) {
        // Whoever is about to close the store waits for those that are being made.
        let _turn = self.imaging.lock().await;
        let mut lacking: Vec<_> = self.known().values().filter_map(Weak::upgrade).collect();
        lacking
            .retain(|revision| self.database != Database::Memory && revision.number > 0 && revision.lacks_an_image());
        for revision in lacking {
            let Ok(Some(image)) = tokio::task::spawn_blocking(move || revision.missing_image()).await else { continue };
            if let Some(Err(error)) = self.with_store(async move |store, _| store.keep(image).await).await {
                tracing::warn!("the next start will be slower, since the compiled content was not stored: {error}");
            }
        }
    }

    pub fn is_stuck(&self) -> bool {
        self.store.try_lock().is_ok_and(|mut store| store.as_mut().is_some_and(Store::is_stuck))
    }

    /// A write that takes longer than that is left to be rolled back.
    pub async fn close(&self, patience: Duration) {
        if let Some(store) = tokio::time::timeout(patience, self.store.lock()).await.ok().and_then(|mut it| it.take()) {
            store.close().await;
        }
    }
}
