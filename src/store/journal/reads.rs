//! Reading worlds back.

use std::collections::BTreeSet;

use super::{Batch, Journal, WorldRow};
use crate::store::link::Value::{self, Int, Text};
use crate::store::link::{Db, Purpose, Row};
use crate::store::{Fault, Receipt, StoreError, receipts};

pub struct StoredWorld {
    pub row: WorldRow,
    /// Whether it comes from a backup.
    pub is_restored: bool,
    pub snapshot: Vec<u8>,
    /// After the snapshot, in order: the position, the revision and the bytes.
    pub records: Vec<(i64, i64, Vec<u8>)>,
    pub commands: Vec<Batch>,
}

/// What a save that replaces a damaged world needs to know of it.
pub struct Remains {
    pub epoch: i64,
    /// 0 unless it is pinned.
    pub pinned_revision: i64,
    /// 0 if that is lost too.
    pub last_sequence: u64,
}

impl Journal {
    async fn rows<T: Row>(&self, sql: &'static str, values: &[Value<'_>]) -> Result<Vec<T>, StoreError> {
        self.named(async { self.reader.lock().await.db()?.rows(sql, values).await }.await)
    }

    async fn set_of<T: Ord>(&self, sql: &'static str, values: &[Value<'_>]) -> Result<BTreeSet<T>, StoreError>
    where
        (T,): Row,
    {
        Ok(self.rows(sql, values).await?.into_iter().map(|(cell,)| cell).collect())
    }

    pub async fn world_ids(&self) -> Result<BTreeSet<String>, StoreError> {
        self.set_of("SELECT id FROM worlds", &[]).await
    }

    pub async fn has_world(&self, id: &str) -> Result<bool, StoreError> {
        Ok(!self.set_of::<i64>("SELECT epoch FROM worlds WHERE id = $1", &[Text(id)]).await?.is_empty())
    }

    /// By id, from that one on. Only a shared journal has them.
    pub async fn summaries(&self, from: &str, most: usize) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        let from = from.split('\0').next().unwrap_or_default();
        self.rows(
            "SELECT id, summary FROM worlds WHERE id >= $1 ORDER BY id LIMIT $2",
            &[Text(from), Int(most.try_into().unwrap_or(i64::MAX))],
        )
        .await
    }

    pub async fn worlds_with_records(&self) -> Result<BTreeSet<String>, StoreError> {
        self.set_of("SELECT id FROM worlds WHERE epoch IN (SELECT epoch FROM journal)", &[]).await
    }

    /// Those that a snapshot or a record names.
    pub async fn revisions_in_use(&self) -> Result<BTreeSet<i64>, StoreError> {
        self.set_of(
            "SELECT revision FROM worlds UNION SELECT journal.revision FROM worlds JOIN journal USING (epoch)",
            &[],
        )
        .await
    }

    pub async fn receipt(&self, scope: &str, request_id: &str) -> Result<Option<Receipt>, StoreError> {
        self.named(async { receipts::find(&mut self.reader.lock().await.db()?, scope, request_id).await }.await)
    }

    pub async fn remains(&self, id: &str) -> Result<Remains, StoreError> {
        let row = "SELECT epoch, CASE WHEN is_pinned THEN revision ELSE 0 END FROM worlds WHERE id = $1";
        let (epoch, pinned_revision) = self.rows(row, &[Text(id)]).await?.pop().unwrap_or_default();
        let last =
            "SELECT first_sequence + count - 1 FROM commands WHERE epoch = $1 ORDER BY first_sequence DESC LIMIT 1";
        let last_sequence = match self.set_of::<i64>(last, &[Int(epoch)]).await {
            Err(StoreError::Damaged { .. }) => 0,
            last => last?.pop_last().unwrap_or(0) as u64,
        };
        Ok(Remains { epoch, pinned_revision, last_sequence })
    }

    pub async fn read(&self, id: &str) -> Result<StoredWorld, StoreError> {
        let mut reader = self.reader.lock().await;
        let read = async {
            let mut db = reader.db()?;
            db.begin(Purpose::Read).await?;
            let result = read(&mut db, id).await;
            db.end(result).await
        };
        self.named(read.await)
    }
}

async fn read(db: &mut Db<'_>, id: &str) -> Result<StoredWorld, Fault> {
    let row = db
        .rows(
            "SELECT epoch, is_pinned, snapshot, revision, position, is_restored FROM worlds WHERE id = $1",
            &[Text(id)],
        )
        .await?
        .pop();
    let (epoch, is_pinned, snapshot, revision, position, is_restored) = row.ok_or(sqlx::Error::RowNotFound)?;
    let parts = "SELECT bytes FROM snapshot_parts WHERE snapshot = $1 ORDER BY part";
    let records = "SELECT position, revision, record FROM journal WHERE epoch = $1 AND position > $2 ORDER BY position";
    let commands = "SELECT first_sequence, count, bytes FROM commands WHERE epoch = $1 ORDER BY first_sequence";
    let largest = "SELECT CAST(coalesce(max(size), 0) AS BIGINT) FROM (SELECT octet_length(record) AS size FROM journal \
        WHERE epoch = $1 UNION ALL SELECT octet_length(bytes) FROM commands WHERE epoch = $1) AS sizes";
    let largest = if db.is_postgres() { db.number(largest, &[Int(epoch)]).await? as usize } else { 0 };
    let batch =
        |(first, count, bytes): (i64, i64, _)| Batch { first_sequence: first as u64, count: count as u64, bytes };
    Ok(StoredWorld {
        row: WorldRow { epoch, is_pinned, snapshot, revision, position },
        is_restored,
        snapshot: db.column::<Vec<u8>>(parts, &[Int(snapshot)]).await?.concat(),
        records: db.large_rows(records, &[Int(epoch), Int(position)], largest).await?,
        commands: db.large_rows(commands, &[Int(epoch)], largest).await?.into_iter().map(batch).collect(),
    })
}
