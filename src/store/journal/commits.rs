//! Commits, shared between the worlds that are waiting at the same moment.

use std::sync::atomic::Ordering;

use tokio::sync::oneshot;

use super::changes::Tidying;
use super::{Change, Journal, Shared, changes, locked};
use crate::store::link::{Db, Link, Purpose, Value};
use crate::store::{Fault, StoreError};

/// A snapshot is written so much at a time, and other worlds commit in between.
const PART_BYTES: usize = 256 * 1024;

/// The right to change one world.
#[derive(Clone, Debug)]
pub struct Writer {
    pub world: String,
    /// Of its lease. SQLite has none, and one server.
    pub fence: i64,
}

/// Of transactions, since the journal was opened.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub stored: u64,
    pub failed: u64,
}

struct Waiting {
    writer: Writer,
    changes: Vec<Change>,
    outcome: oneshot::Sender<Result<(), StoreError>>,
}

/// A connection, and those who wait for it. A world keeps to one, so its commits stay in order.
pub(super) struct Lane {
    pub link: Shared,
    waiting: std::sync::Mutex<Vec<Waiting>>,
}

impl Lane {
    pub fn new(link: Shared) -> Self {
        Self { link, waiting: Default::default() }
    }
}

impl Journal {
    pub(super) fn lane(&self, writer: &Writer) -> &Lane {
        &self.lanes[writer.fence as usize % self.lanes.len()]
    }

    pub fn tally(&self) -> Tally {
        *locked(&self.tally)
    }

    /// All or nothing. Whoever gets the connection commits for all who are waiting, so it must not be cancelled.
    pub async fn commit(&self, writer: &Writer, changes: Vec<Change>) -> Result<(), StoreError> {
        let (lane, (sender, mut receiver)) = (self.lane(writer), oneshot::channel());
        locked(&lane.waiting).push(Waiting { writer: writer.clone(), changes, outcome: sender });
        let mut outcome = None;
        tokio::select! {
            biased;
            by_another = &mut receiver => outcome = Some(by_another),
            mut link = lane.link.lock() => self.commit_all_waiting(lane, &mut link).await,
        }
        let outcome = if let Some(outcome) = outcome { outcome } else { receiver.await };
        outcome.unwrap_or_else(|_| Err(self.failure("the commit was cut off", true)))
    }

    fn failure(&self, cause: &str, is_in_doubt: bool) -> StoreError {
        let (database, cause) = (self.database.to_string(), cause.to_owned());
        if is_in_doubt && self.is_shared() {
            StoreError::InDoubt { database, cause }
        } else {
            StoreError::Database { database, cause }
        }
    }

    async fn commit_all_waiting(&self, lane: &Lane, link: &mut Link) {
        let waiting = std::mem::take(&mut *locked(&lane.waiting));
        if waiting.is_empty() {
            return;
        }
        let together = self.transact(link, &waiting, Tidying::Now).await;
        let leaves_garbage =
            !self.is_shared() && waiting.iter().flat_map(|it| &it.changes).any(Change::drops_a_snapshot);
        self.has_garbage.fetch_or(leaves_garbage, Ordering::Relaxed);
        for one in waiting {
            let alone;
            // Damage that one world meets must not fail the others, nor keep that one from being replaced.
            let fences = if let Err((Fault::Damaged(_), _)) = &together {
                alone = self.transact_around_damage(link, std::slice::from_ref(&one)).await;
                &alone
            } else {
                &together
            };
            _ = one.outcome.send(match fences {
                Ok(fences) if fences.contains(&one.writer.fence) => Ok(()),
                Ok(_) => Err(self.failure("another replica has taken the world", true)),
                Err((damage @ Fault::Damaged(_), false)) => Err(damage.clone().in_database(&self.database)),
                Err((fault, is_in_doubt)) => Err(self.failure(&fault.clone().into_cause(), *is_in_doubt)),
            });
        }
    }

    async fn transact_around_damage(&self, link: &mut Link, one: &[Waiting]) -> Result<Vec<i64>, (Fault, bool)> {
        match self.transact(link, one, Tidying::Now).await {
            Err((Fault::Damaged(_), _)) => self.transact(link, one, Tidying::Never).await,
            outcome => outcome,
        }
    }

    /// An error comes with whether the changes may have been stored all the same.
    async fn transact(
        &self,
        link: &mut Link,
        waiting: &[Waiting],
        tidying: Tidying,
    ) -> Result<Vec<i64>, (Fault, bool)> {
        let mut is_in_doubt = false;
        let write = async {
            let mut db = link.db()?;
            db.begin(Purpose::Write).await?;
            let result = self.write(&mut db, waiting, tidying).await;
            is_in_doubt = db.is_postgres() && matches!(result, Ok(_) | Err(Fault::Forgetful));
            db.end(result).await
        };
        let fences = write.await;
        let mut tally = locked(&self.tally);
        *if fences.is_ok() { &mut tally.stored } else { &mut tally.failed } += 1;
        fences.map_err(|fault| (fault, is_in_doubt))
    }

    /// Gives the fences that still stood. The lock keeps them standing until the transaction ends.
    async fn write(&self, db: &mut Db<'_>, waiting: &[Waiting], tidying: Tidying) -> Result<Vec<i64>, Fault> {
        let mut fences: Vec<i64> = waiting.iter().map(|it| it.writer.fence).collect();
        if db.is_postgres() {
            // The advisory lock tells whoever takes over whose transaction this is.
            let standing = "SELECT fence FROM leases, pg_advisory_xact_lock_shared($2) WHERE fence = ANY($1) AND owner = $2 FOR KEY SHARE OF leases";
            fences = db.column(standing, &[Value::Ints(&fences), Value::Int(self.replica)]).await?;
        }
        for Waiting { writer, changes, .. } in waiting {
            if fences.contains(&writer.fence) {
                for change in changes {
                    changes::apply(db, &writer.world, change, tidying).await?;
                }
            }
        }
        Ok(fences)
    }

    /// Writes a snapshot, and with its last part the changes that make it a world's.
    pub async fn commit_with_snapshot(
        &self,
        writer: &Writer,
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
            result = self.commit(writer, all).await;
        }
        locked(&self.unfinished).remove(&snapshot);
        self.has_garbage.fetch_or(!self.is_shared() || result.is_err(), Ordering::Relaxed);
        result
    }
}
