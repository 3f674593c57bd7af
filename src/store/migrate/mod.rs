//! Applies pending seeds in one transaction, which commits only if the whole result passes the checks.

mod apply;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use tokio::runtime::Handle;

use super::database::migrate_schema;
use super::revisions::Storable;
use super::seed::history::{self, Standing};
use super::seed::{Budget, Watchdog};
use super::tables::directly;
use super::{Database, Fault, Revision, Store, StoreError, machine, on_another_thread};
use crate::check::Depth;
use crate::project::{Builder, Seeds};
use apply::commit;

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

/// Writes nothing. Only SQL seeds need a database, which is then in memory.
pub async fn build(seeds: &Seeds, depth: Depth) -> Result<Revision, StoreError> {
    if seeds.has_sql() {
        let (store, migrated) = migrate(&Database::Memory, seeds, Replay::Pending, depth).await?;
        store.close().await;
        return Ok(migrated.revision);
    }
    let seeds = seeds.clone();
    let build = move || {
        let built = Builder::build(&seeds, depth, machine::free_memory(), machine::EVERY_CORE)?;
        Storable::require_room_for(&built.project).map(|()| Revision::new(1, built))
    };
    on_another_thread(build).await.map_err(|fault| fault.in_database(&Database::Memory))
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
        directly(store.link.sqlite()?, |db| history::standing(db, seeds)).await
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
        let work = on_another_thread(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| runtime.block_on(commit(&mut connection, &its_job))));
            _ = way_back.send(connection);
            outcome.unwrap_or_else(|panic| resume_unwind(panic))
        });
        tokio::select! {
            migrated = work => migrated,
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
