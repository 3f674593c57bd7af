//! Where worlds are kept: snapshots, the records since, and recent commands. It knows nothing of what the bytes mean.

mod changes;
mod commits;
mod leases;
mod reads;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

pub use changes::{Change, WorldRow};
use commits::Lane;
pub use commits::{Tally, Writer};
pub use leases::{Contact, Holder, Leases};
pub use reads::{Remains, StoredWorld};
use tokio::sync::Mutex;

use super::link::{Link, Purpose, Value};
use super::postgres::Url;
use super::{Database, Fault, StoreError};
pub use crate::wire::worlds::Batch;

/// So many commits can be on their way to PostgreSQL at once.
const SHARED_LANES: usize = 4;

type Shared = Arc<Mutex<Link>>;

pub struct Journal {
    database: Database,
    lanes: Vec<Lane>,
    /// Reading a large world then holds up no commit.
    reader: Shared,
    /// PostgreSQL keeps its own, which is also unique among the replicas.
    last_number: AtomicI64,
    /// This run of this replica. 0 in SQLite.
    replica: i64,
    /// The snapshots whose parts are being written.
    unfinished: std::sync::Mutex<BTreeSet<i64>>,
    has_garbage: AtomicBool,
    tally: std::sync::Mutex<Tally>,
}

fn locked<T>(mutex: &std::sync::Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn shared(link: Link) -> Shared {
    Arc::new(Mutex::new(link))
}

const NEXT_SHARED_NUMBER: &str = "UPDATE last_epoch SET epoch = greatest(epoch + 1, (extract(epoch FROM clock_timestamp()) * 1000)::bigint) RETURNING epoch";

impl Journal {
    /// Unless `is_synced`, a commit survives the process but perhaps not the machine. PostgreSQL's always are.
    pub async fn open(database: &Database, is_synced: bool) -> Result<Self, StoreError> {
        let opened = match database {
            Database::Postgres(url) => Self::open_postgres(database, url).await,
            _ => Self::open_sqlite(database, is_synced).await,
        };
        opened.map_err(|fault| fault.in_database(database))
    }

    fn new(database: &Database, writers: Vec<Shared>, reader: Shared) -> Self {
        Self {
            database: database.clone(),
            lanes: writers.into_iter().map(Lane::new).collect(),
            reader,
            last_number: AtomicI64::new(0),
            replica: 0,
            unfinished: Default::default(),
            has_garbage: true.into(),
            tally: Default::default(),
        }
    }

    async fn open_sqlite(database: &Database, is_synced: bool) -> Result<Self, Fault> {
        let mut writer = database.open_with_its_tables().await?;
        let settings = "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608; PRAGMA busy_timeout = 5000";
        sqlx::raw_sql(settings).execute(&mut writer).await?;
        if !is_synced {
            sqlx::raw_sql("PRAGMA synchronous = NORMAL").execute(&mut writer).await?;
        }
        let last_number = AtomicI64::new(0);
        for last in ["SELECT epoch FROM last_epoch", "SELECT ifnull(max(snapshot), 0) FROM snapshot_parts"] {
            // Numbers follow the wall clock too, so damage here need not keep the sound worlds from being served.
            match sqlx::query_scalar(last).fetch_one(&mut writer).await.map_err(Fault::from) {
                Err(Fault::Damaged(_)) => {}
                number => _ = last_number.fetch_max(number?, Ordering::Relaxed),
            }
        }
        let writer = shared(Link::Sqlite(writer));
        let reader = if *database == Database::Memory {
            writer.clone()
        } else {
            shared(Link::Sqlite(database.open_existing().await?))
        };
        Ok(Self { last_number, ..Self::new(database, vec![writer], reader) })
    }

    async fn open_postgres(database: &Database, url: &Url) -> Result<Self, Fault> {
        const PATIENCE_SECONDS: u64 = 30;
        url.migrate_schema().await?;
        let mut reader = url.link("townclock", PATIENCE_SECONDS)?;
        // In a transaction, so that a pooler which allows none is found out now.
        let mut db = reader.db()?;
        db.begin(Purpose::Write).await?;
        let replica = db.number(NEXT_SHARED_NUMBER, &[]).await;
        let replica = db.end(replica).await?;
        let writers =
            (0..SHARED_LANES).map(|_| url.link(&format!("townclock {replica}"), PATIENCE_SECONDS / 3).map(shared));
        Ok(Self { replica, ..Self::new(database, writers.collect::<Result<_, _>>()?, shared(reader)) })
    }

    fn named<T>(&self, result: Result<T, Fault>) -> Result<T, StoreError> {
        result.map_err(|fault| fault.in_database(&self.database))
    }

    pub fn is_in_memory(&self) -> bool {
        self.database == Database::Memory
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.database, Database::Postgres(_))
    }

    /// For an epoch or a snapshot. It follows the wall clock, so that not even a restored backup gives one twice.
    pub async fn fresh_number(&self, writer: &Writer) -> Result<i64, StoreError> {
        if self.is_shared() {
            return self.named(
                async { self.lane(writer).link.lock().await.db()?.number(NEXT_SHARED_NUMBER, &[]).await }.await,
            );
        }
        #[expect(clippy::disallowed_methods, reason = "it is a name, and no game time")]
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
        self.last_number.fetch_max(now, Ordering::Relaxed);
        Ok(self.last_number.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// Deletes the parts that no world names, a few at a time.
    pub async fn sweep(&self) -> Result<(), StoreError> {
        const IN_SQLITE: &str = "DELETE FROM snapshot_parts WHERE rowid IN (SELECT rowid FROM snapshot_parts \
            WHERE snapshot NOT IN (SELECT snapshot FROM worlds) AND snapshot NOT IN (SELECT value FROM json_each($1)) LIMIT 16)";
        // Whoever has a lease may be writing that world's.
        const IN_POSTGRES: &str = "DELETE FROM snapshot_parts AS it WHERE snapshot <> ALL($1) \
            AND NOT EXISTS (SELECT FROM worlds WHERE id = it.world AND snapshot = it.snapshot) \
            AND NOT EXISTS (SELECT FROM leases WHERE world = it.world)";
        while self.has_garbage.swap(false, Ordering::Relaxed) {
            let mut writer = self.lanes[0].link.lock().await;
            let spared = Vec::from_iter(locked(&self.unfinished).iter().copied());
            let sql = if self.is_shared() { IN_POSTGRES } else { IN_SQLITE };
            let swept = async { writer.db()?.run(sql, &[Value::Ints(&spared)]).await }.await;
            self.has_garbage.fetch_or(!matches!(swept, Ok(..16) | Err(Fault::Damaged(_))), Ordering::Relaxed);
            self.named(swept)?;
        }
        Ok(())
    }

    pub async fn close(&self) {
        for link in [&self.reader].into_iter().chain(self.lanes.iter().map(|lane| &lane.link)) {
            link.lock().await.close().await;
        }
    }
}
