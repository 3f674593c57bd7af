//! Where worlds are kept: snapshots, the records since, and recent commands. It knows nothing of what the bytes mean.

mod changes;
mod reads;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use sqlx::{Connection, SqliteConnection};
use tokio::sync::{Mutex, oneshot};

use super::database::migrate_schema;
use super::{Database, Fault, StoreError};
pub use changes::{Batch, Change, WorldRow};
pub use reads::StoredWorld;

/// A snapshot is written so much at a time, and other worlds commit in between.
const PART_BYTES: usize = 256 * 1024;

type Waiting = (Vec<Change>, oneshot::Sender<Result<(), String>>);
/// None once it is closed.
type Shared = Arc<Mutex<Option<SqliteConnection>>>;

/// Of transactions, since it was opened.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub stored: u64,
    pub failed: u64,
}

pub struct Journal {
    database: Database,
    writer: Shared,
    /// Reading a large world then holds up no commit.
    reader: Shared,
    waiting: std::sync::Mutex<Vec<Waiting>>,
    last_number: AtomicI64,
    /// The snapshots whose parts are being written.
    unfinished: std::sync::Mutex<BTreeSet<i64>>,
    has_garbage: AtomicBool,
    tally: std::sync::Mutex<Tally>,
}

fn locked<T>(mutex: &std::sync::Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn opened(connection: &mut Option<SqliteConnection>) -> Result<&mut SqliteConnection, Fault> {
    connection.as_mut().ok_or_else(|| Fault::Unusable("the server is stopping".to_owned()))
}

impl Journal {
    /// Unless `is_synced`, a commit survives the process but perhaps not the machine.
    pub async fn open(database: &Database, is_synced: bool) -> Result<Self, StoreError> {
        let open = async {
            let mut writer = database.open_to_write().await?;
            let mut transaction = writer.begin_with("BEGIN IMMEDIATE").await?;
            migrate_schema(&mut transaction).await?;
            transaction.commit().await?;
            let settings = "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608; PRAGMA busy_timeout = 5000";
            sqlx::raw_sql(settings).execute(&mut writer).await?;
            if !is_synced {
                sqlx::raw_sql("PRAGMA synchronous = NORMAL").execute(&mut writer).await?;
            }
            let last = "SELECT max(epoch, (SELECT ifnull(max(snapshot), 0) FROM snapshot_parts)) FROM last_epoch";
            let last_number = AtomicI64::new(sqlx::query_scalar(last).fetch_one(&mut writer).await?);
            let writer = Arc::new(Mutex::new(Some(writer)));
            let reader = match database {
                Database::Memory => writer.clone(),
                Database::File(_) => Arc::new(Mutex::new(Some(database.open_existing().await?))),
            };
            let (waiting, unfinished, has_garbage) = (Default::default(), Default::default(), true.into());
            Ok(Self {
                database: database.clone(),
                writer,
                reader,
                waiting,
                last_number,
                unfinished,
                has_garbage,
                tally: Default::default(),
            })
        };
        open.await.map_err(|fault: Fault| fault.in_database(database))
    }

    pub fn tally(&self) -> Tally {
        *locked(&self.tally)
    }

    pub fn is_in_memory(&self) -> bool {
        self.database == Database::Memory
    }

    /// For an epoch or a snapshot. It follows the wall clock, so that not even a restored backup gives one twice.
    pub fn fresh_number(&self) -> i64 {
        #[expect(clippy::disallowed_methods, reason = "it is a name, and no game time")]
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
        self.last_number.fetch_max(now, Ordering::Relaxed);
        self.last_number.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// All or nothing. Whoever gets the connection commits for all who are waiting, so it must not be cancelled.
    pub async fn commit(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        let (sender, mut receiver) = oneshot::channel();
        locked(&self.waiting).push((changes, sender));
        let mut outcome = None;
        tokio::select! {
            biased;
            by_another = &mut receiver => outcome = Some(by_another),
            mut writer = self.writer.lock() => self.commit_all_waiting(&mut writer).await,
        }
        let outcome = if let Some(outcome) = outcome { outcome } else { receiver.await };
        let outcome = outcome.unwrap_or_else(|_| Err("the commit was cut off".to_owned()));
        outcome.map_err(|cause| Fault::Unusable(cause).in_database(&self.database))
    }

    async fn commit_all_waiting(&self, writer: &mut Option<SqliteConnection>) {
        let (changes, senders): (Vec<_>, Vec<_>) = std::mem::take(&mut *locked(&self.waiting)).into_iter().unzip();
        if senders.is_empty() {
            return;
        }
        let leaves_garbage = changes.iter().flatten().any(Change::drops_a_snapshot);
        let write = async {
            let mut transaction = opened(writer)?.begin_with("BEGIN IMMEDIATE").await?;
            let result = changes::apply(&mut transaction, changes.into_iter().flatten().collect()).await;
            super::end(transaction, result, true).await
        };
        let outcome = write.await.map_err(Fault::into_cause);
        let mut tally = locked(&self.tally);
        *if outcome.is_ok() { &mut tally.stored } else { &mut tally.failed } += 1;
        self.has_garbage.fetch_or(leaves_garbage, Ordering::Relaxed);
        senders.into_iter().for_each(|sender| _ = sender.send(outcome.clone()));
    }

    /// Writes a snapshot, and with its last part the changes that make it a world's.
    pub async fn commit_with_snapshot(
        &self,
        snapshot: i64,
        bytes: &[u8],
        mut changes: Vec<Change>,
    ) -> Result<(), StoreError> {
        locked(&self.unfinished).insert(snapshot);
        let mut result = Ok(());
        let mut parts = bytes.chunks(PART_BYTES).zip(0..).peekable();
        while let Some((bytes, part)) = parts.next().filter(|_| result.is_ok()) {
            let mut all = if parts.peek().is_none() { std::mem::take(&mut changes) } else { Vec::new() };
            all.push(Change::Part { snapshot, part, bytes: bytes.to_vec() });
            result = self.commit(all).await;
        }
        locked(&self.unfinished).remove(&snapshot);
        self.has_garbage.store(true, Ordering::Relaxed);
        result
    }

    /// Deletes the parts that no world names, a few at a time.
    pub async fn sweep(&self) -> Result<(), StoreError> {
        const SWEEP: &str = "DELETE FROM snapshot_parts WHERE rowid IN (SELECT rowid FROM snapshot_parts \
            WHERE snapshot NOT IN (SELECT snapshot FROM worlds) AND snapshot NOT IN (SELECT value FROM json_each(?)) LIMIT 16)";
        while self.has_garbage.swap(false, Ordering::Relaxed) {
            let mut writer = self.writer.lock().await;
            let spared = serde_json::json!(*locked(&self.unfinished)).to_string();
            let swept =
                async { Ok(sqlx::query(SWEEP).bind(spared).execute(opened(&mut writer)?).await?.rows_affected()) }
                    .await;
            self.has_garbage.fetch_or(!matches!(swept, Ok(..16)), Ordering::Relaxed);
            swept.map_err(|fault: Fault| fault.in_database(&self.database))?;
        }
        Ok(())
    }

    pub async fn close(&self) {
        for shared in [&self.reader, &self.writer] {
            if let Some(connection) = shared.lock().await.take() {
                _ = connection.close().await;
            }
        }
    }
}
