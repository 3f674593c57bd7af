//! What one commit can do.

use super::Batch;
use crate::store::link::Db;
use crate::store::link::Value::{Bytes, Flag, Int, Text};
use crate::store::{Fault, Receipt, receipts};

#[derive(Clone, Debug)]
pub struct WorldRow {
    pub epoch: i64,
    pub is_pinned: bool,
    pub snapshot: i64,
    pub revision: i64,
    /// The last record that the snapshot covers.
    pub position: i64,
}

pub enum Change {
    /// A new world, or a new epoch of one. Nothing of the old epoch stays.
    Begin(WorldRow),
    /// A later snapshot of the same epoch, which trims the journal, and the commands before that sequence.
    Rebase(WorldRow, u64),
    Delete,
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
    /// What other replicas may need to know of the world.
    Summary(Vec<u8>),
}

impl Change {
    pub(super) fn drops_a_snapshot(&self) -> bool {
        matches!(self, Self::Begin(_) | Self::Rebase(..) | Self::Delete)
    }
}

/// Whether the rows that a change makes needless are deleted with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tidying {
    Now,
    /// They may lie on a damaged page.
    Never,
}

pub(super) async fn apply(db: &mut Db<'_>, world: &str, change: &Change, tidying: Tidying) -> Result<(), Fault> {
    match change {
        Change::Begin(row) => begin(db, world, row, tidying).await?,
        Change::Rebase(row, first_kept) => rebase(db, world, row, *first_kept, tidying).await?,
        Change::Delete => delete(db, world, i64::MAX, tidying).await?,
        // A standby that was behind lacks the last records, and one more would leave a hole that no replay gets past.
        Change::Record { epoch, position, revision, bytes } if db.is_postgres() => {
            let insert = "INSERT INTO journal SELECT $1, $2, $3, $4 \
                WHERE EXISTS (SELECT FROM journal WHERE epoch = $1 AND position = $2 - 1) \
                OR EXISTS (SELECT FROM worlds WHERE epoch = $1 AND position = $2 - 1)";
            if db.run(insert, &[Int(*epoch), Int(*position), Int(*revision), Bytes(bytes)]).await? == 0 {
                return Err(Fault::Forgetful);
            }
        }
        // A commit that was reported as failed may have left its rows.
        Change::Record { epoch, position, revision, bytes } => {
            let insert = "INSERT INTO journal VALUES ($1, $2, $3, $4) \
                ON CONFLICT (epoch, position) DO UPDATE SET revision = excluded.revision, record = excluded.record";
            db.run(insert, &[Int(*epoch), Int(*position), Int(*revision), Bytes(bytes)]).await?;
        }
        Change::Commands(epoch, Batch { first_sequence, count, bytes }) => {
            let insert = "INSERT INTO commands VALUES ($1, $2, $3, $4) \
                ON CONFLICT (epoch, first_sequence) DO UPDATE SET count = excluded.count, bytes = excluded.bytes";
            db.run(insert, &[Int(*epoch), Int(*first_sequence as i64), Int(*count as i64), Bytes(bytes)]).await?;
        }
        Change::Part { snapshot, part, bytes } if db.is_postgres() => {
            db.run(
                "INSERT INTO snapshot_parts VALUES ($1, $2, $3, $4)",
                &[Int(*snapshot), Int(*part), Text(world), Bytes(bytes)],
            )
            .await?;
        }
        Change::Part { snapshot, part, bytes } => {
            db.run("INSERT INTO snapshot_parts VALUES ($1, $2, $3)", &[Int(*snapshot), Int(*part), Bytes(bytes)])
                .await?;
        }
        Change::Receipt(receipt) => receipts::store(db, receipt).await?,
        Change::Summary(bytes) => {
            _ = db.run("UPDATE worlds SET summary = $2 WHERE id = $1", &[Text(world), Bytes(bytes)]).await?
        }
    }
    Ok(())
}

async fn begin(db: &mut Db<'_>, world: &str, row: &WorldRow, tidying: Tidying) -> Result<(), Fault> {
    delete(db, world, row.snapshot, tidying).await?;
    let insert =
        "INSERT INTO worlds (id, epoch, is_pinned, snapshot, revision, position) VALUES ($1, $2, $3, $4, $5, $6)";
    db.run(
        insert,
        &[Text(world), Int(row.epoch), Flag(row.is_pinned), Int(row.snapshot), Int(row.revision), Int(row.position)],
    )
    .await?;
    db.run("UPDATE last_epoch SET epoch = $1 WHERE epoch < $1", &[Int(row.epoch)]).await.map(drop)
}

/// It does nothing if the world has meanwhile got a new epoch or a later snapshot.
async fn rebase(db: &mut Db<'_>, world: &str, row: &WorldRow, first_kept: u64, tidying: Tidying) -> Result<(), Fault> {
    let update = "UPDATE worlds SET snapshot = $1, revision = $2, position = $3 WHERE epoch = $4 AND snapshot < $1";
    let changed = db.run(update, &[Int(row.snapshot), Int(row.revision), Int(row.position), Int(row.epoch)]).await?;
    if changed > 0 && tidying == Tidying::Now {
        db.run("DELETE FROM journal WHERE epoch = $1 AND position <= $2", &[Int(row.epoch), Int(row.position)]).await?;
        db.run(
            "DELETE FROM commands WHERE epoch = $1 AND first_sequence < $2",
            &[Int(row.epoch), Int(first_kept as i64)],
        )
        .await?;
        drop_snapshots(db, world, row.snapshot).await?;
    }
    Ok(())
}

/// With its snapshots before that one.
async fn delete(db: &mut Db<'_>, world: &str, snapshot: i64, tidying: Tidying) -> Result<(), Fault> {
    if tidying == Tidying::Now {
        db.run("DELETE FROM journal WHERE epoch = (SELECT epoch FROM worlds WHERE id = $1)", &[Text(world)]).await?;
        db.run("DELETE FROM commands WHERE epoch = (SELECT epoch FROM worlds WHERE id = $1)", &[Text(world)]).await?;
        drop_snapshots(db, world, snapshot).await?;
    }
    db.run("DELETE FROM worlds WHERE id = $1", &[Text(world)]).await.map(drop)
}

/// SQLite's one writer sweeps them away later, a few parts at a time.
async fn drop_snapshots(db: &mut Db<'_>, world: &str, before: i64) -> Result<(), Fault> {
    if db.is_postgres() {
        db.run("DELETE FROM snapshot_parts WHERE world = $1 AND snapshot < $2", &[Text(world), Int(before)]).await?;
    }
    Ok(())
}
