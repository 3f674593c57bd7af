//! Applies pending seeds in one transaction, which commits only if the whole result passes the checks.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use sqlx::{AssertSqlSafe, Connection, SqliteConnection};
use tokio::runtime::Handle;

use super::compose::{compose, read_document};
use super::database::migrate_schema;
use super::seed::history::{self, Standing};
use super::seed::{Budget, Report, Seed, Seeds, SqlOutcome, Watchdog, run_sql};
use super::tables::{self, TABLES};
use super::{Database, Fault, Revision, Store, StoreError, machine, revisions};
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
    let error = match store.migrate(seeds, replay, depth, machine::free_memory()).await {
        Ok(migrated) => return Ok((store, migrated)),
        Err(error) => error,
    };
    let is_in_use = store.is_stuck();
    store.close().await;
    if let (StoreError::Content(_), Some(path), false) = (&error, new_file, is_in_use) {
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
            migrate_schema(store.link.sqlite()?).await?;
        }
        history::standing(store.link.sqlite()?, seeds).await
    }
    .await;
    store.close().await;
    standing.map_err(|fault| fault.in_database(database))
}

impl Store {
    /// `room` is the memory that the content may expand to.
    pub async fn migrate(
        &mut self,
        seeds: &Seeds,
        replay: Replay,
        depth: Depth,
        room: u64,
    ) -> Result<Migrated, StoreError> {
        let job = Job { seeds: seeds.clone(), replay, depth, room, watchdog: Watchdog::new(Budget::USUAL) };
        self.run(job).await.map_err(|fault| fault.in_database(&self.database))
    }

    /// The seeds run on a thread of their own, which is left behind if it is stuck past the budget. It rolls back and
    /// returns the connection once it can.
    async fn run(&mut self, job: Job) -> Result<Migrated, Fault> {
        let (mut connection, way_back) = self.link.lend()?;
        let (its_job, runtime) = (job.clone(), Handle::current());
        let work = tokio::task::spawn_blocking(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| runtime.block_on(commit(&mut connection, &its_job))));
            _ = way_back.send(connection);
            outcome.unwrap_or_else(|panic| resume_unwind(panic))
        });
        tokio::select! {
            migrated = work => migrated.unwrap_or_else(|error| Err(Fault::Unusable(error.to_string()))),
            problems = job.watchdog.overrun(&job.seeds) => Err(Fault::Content(problems)),
        }
    }
}

#[derive(Clone)]
struct Job {
    seeds: Seeds,
    replay: Replay,
    depth: Depth,
    room: u64,
    watchdog: Watchdog,
}

async fn commit(connection: &mut SqliteConnection, job: &Job) -> Result<Migrated, Fault> {
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    let result = apply(&mut transaction, job).await;
    let migrated = super::end(transaction, result, true).await?;
    // This writes to the file, so it waits for a success. If another process is in the way, the next run does it.
    let _ = sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(connection).await;
    Ok(migrated)
}

async fn apply(connection: &mut SqliteConnection, job: &Job) -> Result<Migrated, Fault> {
    let Job { ref seeds, replay, depth, room, ref watchdog } = *job;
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
            let SqlOutcome { problems, written, unapplied, ended_the_transaction } =
                run_sql(connection, seed, watchdog).await?;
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
    let town = compose(connection, seeds, report, depth, room).await?;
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn a_statement_that_is_stuck_past_its_budget_is_not_waited_for_and_never_commits() {
        let seed = |sql: &str| Seeds::lone("a.sql", sql.as_bytes()).unwrap();
        let slow_search = "instr(printf('%.600000c', 'a'), printf('%.300000c', 'a') || 'b')";
        let slow = seed(&format!("-- One step.\nINSERT INTO npcs (id) VALUES ('slow' || {slow_search});"));
        let ida = seed("INSERT INTO npcs (id) VALUES ('ida');");
        let (mut store, first) = migrate(&Database::Memory, &ida, Replay::Pending, Depth::Errors).await.unwrap();

        let watchdog = Watchdog::new(Budget { time: Duration::ZERO, ..Budget::USUAL });
        let job = Job { seeds: slow, replay: Replay::All, depth: Depth::Errors, room: 0, watchdog };
        let refusal = store.run(job).await.unwrap_err().into_cause();
        assert!(refusal.contains("a.sql:2:") && refusal.contains("more than 0 seconds"), "{refusal}");
        assert!(store.newest_number().await.unwrap_err().to_string().contains("still running"));

        while store.is_stuck() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        let again = store.migrate(&ida, Replay::Pending, Depth::Errors, 0).await.unwrap();
        assert_eq!((again.revision.number, again.applied.len()), (first.revision.number, 0));
    }
}
