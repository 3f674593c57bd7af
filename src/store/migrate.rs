//! Applies pending seeds in one transaction, which commits only if the whole result passes the checks.

use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use super::compose::{compose, read_document};
use super::database::migrate_schema;
use super::seed::history::{self, Standing};
use super::seed::{Report, Seed, Seeds, SqlOutcome, run_sql};
use super::tables::{self, TABLES};
use super::{Database, Fault, Revision, Store, StoreError, revisions};
use crate::check::Depth;
use crate::source::Spellings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replay {
    /// The seeds that the database has not seen.
    Pending,
    /// Every seed, into emptied content tables.
    All,
}

#[derive(Debug)]
pub struct Migrated {
    /// The file names of the seeds that ran, then of the repeatable files that are new or have changed.
    pub applied: Vec<String>,
    pub revision: Revision,
    pub is_new_revision: bool,
}

/// A database that this creates is removed again if the content is faulty.
pub async fn migrate(
    database: &Database,
    seeds: &Seeds,
    replay: Replay,
    depth: Depth,
) -> Result<(Store, Migrated), StoreError> {
    let new_file = match database {
        Database::File(path) if !path.exists() => Some(path),
        _ => None,
    };
    let mut store = Store::create(database).await?;
    let error = match store.migrate(seeds, replay, depth).await {
        Ok(migrated) => return Ok((store, migrated)),
        Err(error) => error,
    };
    store.close().await;
    if let (StoreError::Content(_), Some(path)) = (&error, new_file) {
        // It holds nothing, so failing to remove it is not worth hiding the real problem for.
        let _ = std::fs::remove_file(path);
    }
    Err(error)
}

/// Writes nothing. A database that is not there yet has applied nothing.
pub async fn standing(database: &Database, seeds: &Seeds) -> Result<Standing, StoreError> {
    let exists = !matches!(database, Database::File(path) if !path.exists()) && *database != Database::Memory;
    let mut store =
        if exists { Store::open_to_read(database).await? } else { Store::create(&Database::Memory).await? };
    let standing = async {
        if !exists {
            migrate_schema(store.sqlite()?).await?;
        }
        history::standing(store.sqlite()?, seeds).await
    }
    .await;
    store.close().await;
    standing.map_err(|fault| fault.in_database(database))
}

impl Store {
    pub async fn migrate(&mut self, seeds: &Seeds, replay: Replay, depth: Depth) -> Result<Migrated, StoreError> {
        let migrated = async {
            let mut transaction = self.sqlite()?.begin_with("BEGIN IMMEDIATE").await?;
            let result = apply(&mut transaction, seeds, replay, depth).await;
            let migrated = super::end(transaction, result, true).await?;
            // This writes to the file, so it waits for a success. If another process is in the way, the next run does it.
            let _ = sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(self.sqlite()?).await;
            Ok(migrated)
        };
        migrated.await.map_err(|fault: Fault| fault.in_database(&self.database))
    }
}

async fn apply(
    connection: &mut SqliteConnection,
    seeds: &Seeds,
    replay: Replay,
    depth: Depth,
) -> Result<Migrated, Fault> {
    migrate_schema(connection).await?;
    if replay == Replay::All {
        for table in TABLES.iter().map(|table| table.name).chain(["applied_seeds", "row_origins", "repeatable_files"]) {
            sqlx::query(AssertSqlSafe(format!("DELETE FROM {table}"))).execute(&mut *connection).await?;
        }
    }
    let pending = history::pending(connection, seeds).await?;
    let mut report = Report::new(seeds, pending.first().map(|seed| seed.number));
    for seed in &pending {
        if seed.is_sql() {
            let SqlOutcome { problems, written, unapplied, ended_the_transaction } = run_sql(connection, seed).await?;
            report.add_unapplied(seed, problems, &unapplied);
            if ended_the_transaction {
                return Err(Fault::Content(report.into_problems()));
            }
            written.save(connection).await?;
        } else {
            write_document(connection, seed, &mut report).await?;
        }
        history::record(connection, seed).await?;
    }
    let town = compose(connection, seeds, report, depth).await?;
    let (revision, is_new_revision) = revisions::store(connection, town).await?;
    let mut applied: Vec<String> = pending.iter().map(|seed| seed.file_name.clone()).collect();
    applied.extend(history::store_repeatables(connection, seeds).await?);
    Ok(Migrated { applied, revision, is_new_revision })
}

/// A sheet's weekdays and facts are stored as typed: what they mean depends on files that may still change.
pub(super) async fn write_document(
    connection: &mut SqliteConnection,
    seed: &Seed,
    report: &mut Report<'_>,
) -> Result<(), Fault> {
    match read_document(seed, &Spellings::default(), report)? {
        Some(document) => {
            tables::write(connection, document, seed.number, seed.source.is_sheet()).await?.save(connection).await
        }
        None => Ok(()),
    }
}
