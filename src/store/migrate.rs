//! Applies pending seeds in one transaction, which commits only if the whole result passes the checks.

use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use super::database::migrate_schema;
use super::seed::{Language, Origins, Report, Seed, Seeds, SqlOutcome, history, run_sql};
use super::tables::{self, TABLES};
use super::{Database, Fault, Revision, StoreError, revisions};
use crate::check::Draft;
use crate::town::Town;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replay {
    /// The seeds that the database has not seen.
    Pending,
    /// Every seed, into emptied content tables.
    All,
}

#[derive(Debug)]
pub struct Migrated {
    /// The file names of the seeds that ran.
    pub applied: Vec<String>,
    pub revision: Revision,
    pub is_new_revision: bool,
}

pub async fn migrate(database: &Database, seeds: &Seeds, replay: Replay) -> Result<Migrated, StoreError> {
    let new_file = match database {
        Database::File(path) if !path.exists() => Some(path),
        _ => None,
    };
    let result = migrate_in_transaction(database, seeds, replay).await;
    if let (Err(Fault::Content(_)), Some(path)) = (&result, new_file) {
        // It holds nothing, so failing to remove it is not worth hiding the real problem for.
        let _ = std::fs::remove_file(path);
    }
    result.map_err(|fault| fault.in_database(database))
}

async fn migrate_in_transaction(database: &Database, seeds: &Seeds, replay: Replay) -> Result<Migrated, Fault> {
    let mut connection = database.open_to_write().await?;
    let result = async {
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        let migrated = apply(&mut transaction, seeds, replay).await?;
        transaction.commit().await?;
        // This writes to the file, so it waits for a success. If another process is in the way, the next run does it.
        let _ = sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(&mut connection).await;
        Ok(migrated)
    }
    .await;
    // Closing rolls back whatever did not commit.
    let closed = connection.close().await;
    result.and_then(|migrated| Ok(closed.map(|()| migrated)?))
}

async fn apply(connection: &mut SqliteConnection, seeds: &Seeds, replay: Replay) -> Result<Migrated, Fault> {
    migrate_schema(connection).await?;
    if replay == Replay::All {
        for table in TABLES.iter().map(|table| table.name).chain(["applied_seeds", "row_origins"]) {
            sqlx::query(AssertSqlSafe(format!("DELETE FROM {table}"))).execute(&mut *connection).await?;
        }
    }
    let pending = history::pending(connection, seeds).await?;
    let mut report = Report::new(seeds, pending.first().map(|seed| seed.number));
    for seed in &pending {
        match seed.language {
            Language::Json => apply_json(connection, seed, &mut report).await?,
            Language::Sql => {
                let SqlOutcome { problems, written, unapplied, ended_the_transaction } =
                    run_sql(connection, seed).await?;
                report.add_unapplied(seed, problems, &unapplied);
                if ended_the_transaction {
                    return Err(Fault::Content(report.into_problems()));
                }
                written.save(connection).await?;
            }
        }
        history::record(connection, seed).await?;
    }

    let origins = Origins::load(connection).await?;
    let assembly = tables::assemble(connection, &origins).await?;
    let checked = Draft::read(assembly.document).finish(crate::check::Depth::DryRun);
    let in_rows = checked.problems.into_iter().map(|problem| assembly.rows.trace(problem));
    report.add_in_rows(assembly.problems, in_rows.collect(), &origins);
    let town = Town::unless_faulty(checked.content, report.into_problems())?;

    let (number, is_new_revision) = revisions::store(connection, &town.content.defs).await?;
    let applied = pending.iter().map(|seed| seed.file_name.clone()).collect();
    Ok(Migrated { applied, revision: Revision { number, town }, is_new_revision })
}

async fn apply_json(connection: &mut SqliteConnection, seed: &Seed, report: &mut Report<'_>) -> Result<(), Fault> {
    let (document, problems) = seed.source.parse_json();
    let Some(document) = document else {
        report.add_unapplied(seed, problems, &seed.source.text);
        return Ok(());
    };
    let draft = Draft::read(document);
    report.add_in_json(seed, problems, draft.problems, draft.refusals);
    tables::write(connection, serde_json::to_value(draft.defs)?, seed.number).await?.save(connection).await
}
