//! One entity written or deleted by RPC, through the same checks as a seed.

use serde_json::Value;
use sqlx::{Connection, SqliteConnection};

use super::compose::compose;
use super::link::Db;
use super::migrate::write_document;
use super::seed::{Report, Seed, Seeds, history};
use super::{Database, Fault, Receipt, Revision, Store, StoreError, receipts, revisions, tables};
use crate::check::Depth;
use crate::source::Source;

#[derive(Clone)]
pub enum Edit {
    /// With the memory that the content may then expand to.
    Put { source: Source, room: u64 },
    /// With the keys that identify the entity.
    Delete { section: &'static str, keys: Value },
}

pub enum Edited {
    /// For a trial, the revision as it would be, under the number that it was tried on.
    Done(Revision),
    /// Another process has stored a newer revision than the one that the edit was meant for.
    Overtaken,
    /// A repeatable file declares the entity.
    NotInTheTables,
}

impl Store {
    /// `receipt` sees the outcome before it is committed, and what it gives is committed too.
    pub async fn edit(
        &mut self,
        edit: Edit,
        on: &Revision,
        is_trial: bool,
        receipt: impl FnOnce(&Revision) -> Option<Receipt>,
    ) -> Result<Edited, StoreError> {
        match self.database {
            Database::Postgres(_) => self.edit_shared(edit, on, is_trial, receipt).await,
            _ => self.edit_tables(edit, on.number, is_trial, receipt).await,
        }
    }

    pub(super) async fn edit_tables(
        &mut self,
        edit: Edit,
        on_revision: i64,
        is_trial: bool,
        receipt: impl FnOnce(&Revision) -> Option<Receipt>,
    ) -> Result<Edited, StoreError> {
        let edited = async {
            let mut transaction = self.link.sqlite()?.begin_with("BEGIN IMMEDIATE").await?;
            let mut result = apply(&mut transaction, edit, on_revision, is_trial).await;
            if let Ok(Edited::Done(revision)) = &result
                && let Some(receipt) = receipt(revision)
            {
                result = receipts::store(&mut Db::Sqlite(&mut transaction), &receipt).await.and(result);
            }
            let commits = !is_trial && matches!(result, Ok(Edited::Done(_)));
            super::end(transaction, result, commits).await
        };
        edited.await.map_err(|fault: Fault| fault.in_database(&self.database))
    }

    pub async fn receipt(&mut self, scope: &str, request_id: &str) -> Result<Option<Receipt>, StoreError> {
        async { receipts::find(&mut self.link.db()?, scope, request_id).await }
            .await
            .map_err(|fault| fault.in_database(&self.database))
    }
}

async fn apply(
    connection: &mut SqliteConnection,
    edit: Edit,
    on_revision: i64,
    is_trial: bool,
) -> Result<Edited, Fault> {
    if revisions::newest_number(&mut Db::Sqlite(connection)).await? != on_revision {
        return Ok(Edited::Overtaken);
    }
    // No two writes may share a number, or one's problems would be looked for in the other's text.
    let lowest: i64 =
        sqlx::query_scalar("SELECT ifnull(min(seed), 0) FROM row_origins").fetch_one(&mut *connection).await?;
    let number = lowest.min(0) - 1;
    let room = if let Edit::Put { room, .. } = edit { room } else { u64::MAX };
    let (mut put, mut deleted_npc) = (None, None);
    match edit {
        Edit::Put { source, .. } => put = Some(Seed { number, file_name: source.name.clone(), source }),
        Edit::Delete { section, keys } => {
            deleted_npc = keys["id"].as_str().filter(|_| section == "npcs").map(str::to_owned);
            if !tables::delete(connection, section, keys).await? {
                return Ok(Edited::NotInTheTables);
            }
        }
    }
    let seeds = Seeds::stored(put, history::stored_repeatables(connection).await?);
    let mut report = Report::new(&seeds, Some(number));
    if let Some(seed) = seeds.get(number) {
        write_document(connection, seed, &mut report).await?;
    }
    let town = compose(connection, &seeds, report, Depth::Warnings, room).await?;
    // A sheet declares an NPC that nothing else does.
    if deleted_npc.is_some_and(|id| town.content.defs.npcs.iter().any(|npc| npc.id.as_str() == id)) {
        return Ok(Edited::NotInTheTables);
    }
    let trial = |town| Revision { number: on_revision, checksum: Vec::new(), town };
    Ok(Edited::Done(if is_trial { trial(town) } else { revisions::store(connection, town).await?.0 }))
}
