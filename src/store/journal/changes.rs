//! What one commit can do.

use sqlx::{SqliteConnection, query};

use crate::store::{Fault, Receipt, receipts};

#[derive(Clone, Debug)]
pub struct WorldRow {
    pub id: String,
    pub epoch: i64,
    pub is_pinned: bool,
    pub snapshot: i64,
    pub revision: i64,
    /// The last record that the snapshot covers.
    pub position: i64,
}

/// The commands of one call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    pub first_sequence: u64,
    pub count: u64,
    pub bytes: Vec<u8>,
}

pub enum Change {
    /// A new world, or a new epoch of one. Nothing of the old epoch stays.
    Begin(WorldRow),
    /// A later snapshot of the same epoch, which trims the journal, and the commands before that sequence.
    Rebase(WorldRow, u64),
    Delete(String),
    Record {
        epoch: i64,
        position: i64,
        revision: i64,
        bytes: Vec<u8>,
    },
    Commands(i64, Batch),
    Part {
        snapshot: i64,
        part: i64,
        bytes: Vec<u8>,
    },
    Receipt(Receipt),
}

impl Change {
    pub(super) fn drops_a_snapshot(&self) -> bool {
        matches!(self, Self::Begin(_) | Self::Rebase(..) | Self::Delete(_))
    }
}

pub(super) async fn apply(db: &mut SqliteConnection, changes: Vec<Change>) -> Result<(), Fault> {
    for change in changes {
        match change {
            Change::Begin(WorldRow { id, epoch, is_pinned, snapshot, revision, position }) => {
                delete(db, &id).await?;
                let insert = query(
                    "INSERT INTO worlds (id, epoch, is_pinned, snapshot, revision, position) VALUES (?, ?, ?, ?, ?, ?)",
                );
                insert
                    .bind(id)
                    .bind(epoch)
                    .bind(is_pinned)
                    .bind(snapshot)
                    .bind(revision)
                    .bind(position)
                    .execute(&mut *db)
                    .await?;
                query("UPDATE last_epoch SET epoch = max(epoch, ?)").bind(epoch).execute(&mut *db).await?;
            }
            Change::Rebase(row, first_kept) => rebase(db, row, first_kept).await?,
            Change::Delete(id) => delete(db, &id).await?,
            // A commit that was reported as failed may have left its rows.
            Change::Record { epoch, position, revision, bytes } => {
                let insert = query("INSERT OR REPLACE INTO journal VALUES (?, ?, ?, ?)");
                insert.bind(epoch).bind(position).bind(revision).bind(bytes).execute(&mut *db).await?;
            }
            Change::Commands(epoch, Batch { first_sequence, count, bytes }) => {
                let insert = query("INSERT OR REPLACE INTO commands VALUES (?, ?, ?, ?)");
                insert.bind(epoch).bind(first_sequence as i64).bind(count as i64).bind(bytes).execute(&mut *db).await?;
            }
            Change::Part { snapshot, part, bytes } => {
                query("INSERT INTO snapshot_parts VALUES (?, ?, ?)")
                    .bind(snapshot)
                    .bind(part)
                    .bind(bytes)
                    .execute(&mut *db)
                    .await?;
            }
            Change::Receipt(receipt) => receipts::store(db, receipt).await?,
        }
    }
    Ok(())
}

/// It does nothing if the world has meanwhile got a new epoch or a later snapshot.
async fn rebase(db: &mut SqliteConnection, row: WorldRow, first_kept: u64) -> Result<(), Fault> {
    let update =
        query("UPDATE worlds SET snapshot = ?1, revision = ?2, position = ?3 WHERE epoch = ?4 AND snapshot < ?1");
    let updated =
        update.bind(row.snapshot).bind(row.revision).bind(row.position).bind(row.epoch).execute(&mut *db).await?;
    if updated.rows_affected() > 0 {
        query("DELETE FROM journal WHERE epoch = ? AND position <= ?")
            .bind(row.epoch)
            .bind(row.position)
            .execute(&mut *db)
            .await?;
        let trim = query("DELETE FROM commands WHERE epoch = ? AND first_sequence < ?");
        trim.bind(row.epoch).bind(first_kept as i64).execute(db).await?;
    }
    Ok(())
}

async fn delete(db: &mut SqliteConnection, id: &str) -> Result<(), Fault> {
    for sql in [
        "DELETE FROM journal WHERE epoch = (SELECT epoch FROM worlds WHERE id = ?)",
        "DELETE FROM commands WHERE epoch = (SELECT epoch FROM worlds WHERE id = ?)",
        "DELETE FROM worlds WHERE id = ?",
    ] {
        query(sql).bind(id).execute(&mut *db).await?;
    }
    Ok(())
}
