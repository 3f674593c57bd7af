//! Reading worlds back.

use std::collections::BTreeSet;

use sqlx::{Connection, SqliteConnection, query_as, query_scalar};

use super::{Batch, Journal, WorldRow, opened};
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

impl Journal {
    pub async fn world_ids(&self) -> Result<Vec<String>, StoreError> {
        let mut reader = self.reader.lock().await;
        self.named(async { Ok(query_scalar("SELECT id FROM worlds").fetch_all(opened(&mut reader)?).await?) }.await)
    }

    pub async fn worlds_with_records(&self) -> Result<BTreeSet<String>, StoreError> {
        let (mut reader, sql) =
            (self.reader.lock().await, "SELECT id FROM worlds WHERE epoch IN (SELECT epoch FROM journal)");
        self.named(
            async { Ok(query_scalar::<_, String>(sql).fetch_all(opened(&mut reader)?).await?.into_iter().collect()) }
                .await,
        )
    }

    /// Those that a snapshot or a record names.
    pub async fn revisions_in_use(&self) -> Result<BTreeSet<i64>, StoreError> {
        let (mut reader, sql) =
            (self.reader.lock().await, "SELECT revision FROM worlds UNION SELECT revision FROM journal");
        self.named(
            async { Ok(query_scalar::<_, i64>(sql).fetch_all(opened(&mut reader)?).await?.into_iter().collect()) }
                .await,
        )
    }

    pub async fn receipt(&self, scope: &str, request_id: &str) -> Result<Option<Receipt>, StoreError> {
        let mut reader = self.reader.lock().await;
        self.named(async { receipts::find(opened(&mut reader)?, scope, request_id).await }.await)
    }

    pub async fn read(&self, id: &str) -> Result<StoredWorld, StoreError> {
        let mut reader = self.reader.lock().await;
        let read = async {
            let mut transaction = opened(&mut reader)?.begin().await?;
            let result = read(&mut transaction, id).await;
            crate::store::end(transaction, result, false).await
        };
        self.named(read.await)
    }

    fn named<T>(&self, result: Result<T, Fault>) -> Result<T, StoreError> {
        result.map_err(|fault| fault.in_database(&self.database))
    }
}

async fn read(db: &mut SqliteConnection, id: &str) -> Result<StoredWorld, Fault> {
    let row = query_as("SELECT epoch, is_pinned, snapshot, revision, position, is_restored FROM worlds WHERE id = ?")
        .bind(id);
    let (epoch, is_pinned, snapshot, revision, position, is_restored) = row.fetch_one(&mut *db).await?;
    let parts =
        query_scalar::<_, Vec<u8>>("SELECT bytes FROM snapshot_parts WHERE snapshot = ? ORDER BY part").bind(snapshot);
    let records =
        query_as("SELECT position, revision, record FROM journal WHERE epoch = ? AND position > ? ORDER BY position");
    let commands =
        query_as("SELECT first_sequence, count, bytes FROM commands WHERE epoch = ? ORDER BY first_sequence");
    let batch = |(first_sequence, count, bytes)| Batch { first_sequence, count, bytes };
    Ok(StoredWorld {
        row: WorldRow { id: id.to_owned(), epoch, is_pinned, snapshot, revision, position },
        is_restored,
        snapshot: parts.fetch_all(&mut *db).await?.concat(),
        records: records.bind(epoch).bind(position).fetch_all(&mut *db).await?,
        commands: commands.bind(epoch).fetch_all(db).await?.into_iter().map(batch).collect(),
    })
}
