//! Brings the tables and the newest revision up to a folder, doing as little as it can while other writers wait.

use rusqlite::Connection as Direct;
use sqlx::{Connection, SqliteConnection};

use super::{Job, Migrated, Replay};
use crate::content::document::Section;
use crate::project::columns::TABLES;
use crate::project::{Builder, Built, Seed};
use crate::store::database::{has_the_newest_schema, migrate_schema};
use crate::store::link::Db;
use crate::store::revisions::{self, Composed, Storable};
use crate::store::seed::repeatables::Difference;
use crate::store::seed::{SqlOutcome, history, run_sql};
use crate::store::tables::{self, BOOKKEEPING, Mirror, change_count, directly, stop_counting_changes};
use crate::store::{Fault, Revision, end, machine};

/// A steady stream of edits must not keep a migration from ever ending.
const ATTEMPTS_WITHOUT_THE_LOCK: usize = 3;

enum Attempt {
    Done(Box<Migrated>),
    /// Someone has changed the tables meanwhile.
    Overtaken,
    /// SQL must run in the database, or it is a new one, which has no other writers.
    NeedsTheLock,
}

pub(super) async fn commit(connection: &mut SqliteConnection, job: &Job) -> Result<Migrated, Fault> {
    let mut attempt = Attempt::Overtaken;
    for _ in 0..ATTEMPTS_WITHOUT_THE_LOCK {
        if matches!(attempt, Attempt::Overtaken) {
            attempt = beside_other_writers(connection, job).await?;
        }
    }
    let migrated = match attempt {
        Attempt::Done(migrated) => *migrated,
        Attempt::Overtaken | Attempt::NeedsTheLock => {
            let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
            let result = under_the_lock(&mut transaction, job).await;
            end(transaction, result, true).await?
        }
    };
    // This writes to the file, so it waits for a success. If another process is in the way, the next run does it.
    let _ = sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(connection).await;
    Ok(migrated)
}

/// What the folder has that the database has not.
struct News<'s> {
    pending: Vec<&'s Seed>,
    repeatables: Difference<'s>,
}

impl<'s> News<'s> {
    fn of(db: &Direct, job: &'s Job) -> Result<Self, Fault> {
        Ok(Self { pending: history::pending(db, &job.seeds)?, repeatables: Difference::of(db, &job.seeds)? })
    }

    fn mirror(&self, job: &'s Job) -> Mirror<'s> {
        Mirror::new(Builder::new(&job.seeds, self.pending.first().map(|seed| seed.number), machine::EVERY_CORE))
    }

    fn record(&self, db: &Direct) -> Result<(), Fault> {
        history::record(db, &self.pending).and_then(|()| self.repeatables.store(db))
    }

    fn into_outcome(self, built: Built, (number, is_new_revision): (i64, bool)) -> Migrated {
        let applied = self.pending.iter().copied().chain(self.repeatables.changed()).map(|it| it.file_name.clone());
        Migrated { applied: applied.collect(), revision: Revision::new(number, built), is_new_revision }
    }
}

/// Reads, checks with no lock held, and then writes.
async fn beside_other_writers(connection: &mut SqliteConnection, job: &Job) -> Result<Attempt, Fault> {
    if job.replay == Replay::All || !has_the_newest_schema(connection).await {
        return Ok(Attempt::NeedsTheLock);
    }
    let mut reading = connection.begin().await?;
    let look = |db: &mut Direct| Ok((News::of(db, job)?, revisions::newest_in(db)?, change_count(db)?));
    let (news, newest, changes) = directly(&mut reading, look).await?;
    let Some((newest, _)) = newest.filter(|_| !news.pending.iter().any(|seed| seed.is_sql())) else {
        return Ok(Attempt::NeedsTheLock);
    };
    if news.pending.is_empty()
        && news.repeatables.is_none()
        && let Some(revision) = recall(&mut reading, newest, job).await
    {
        reading.rollback().await?;
        return Ok(Attempt::Done(Box::new(Migrated { applied: Vec::new(), revision, is_new_revision: false })));
    }
    let mut mirror = news.mirror(job);
    directly(&mut reading, |db| {
        news.pending.iter().try_for_each(|seed| mirror.lay(db, seed))?;
        mirror.hand_in(db, &Section::ALL)
    })
    .await?;
    reading.rollback().await?;

    let built = mirror.builder.finish(job.depth, job.room)?;
    let content = Storable::of(&built.project)?;
    let note = Composed::note(&built.composition, Composed::files_of(&job.seeds));
    let mut writing = connection.begin_with("BEGIN IMMEDIATE").await?;
    let write = |db: &mut Direct| {
        if change_count(db)? != changes {
            return Ok(None);
        }
        stop_counting_changes(db)?;
        tables::write(db, &mirror.unwritten)?;
        news.record(db)?;
        content.mend_its_parts(db)?;
        note.store(db, &content).map(Some)
    };
    let stored = directly(&mut writing, write).await;
    let stored = end(writing, stored, true).await?;
    Ok(stored.map_or(Attempt::Overtaken, |stored| Attempt::Done(Box::new(news.into_outcome(built, stored)))))
}

/// The newest revision, if nothing has changed since the tables and these files gave it.
async fn recall(connection: &mut SqliteConnection, newest: i64, job: &Job) -> Option<Revision> {
    let composed = directly(connection, |db| Ok(Composed::load(db, newest))).await.ok()??;
    let composition = (composed.files == Composed::files_of(&job.seeds)).then_some(composed.composition)?;
    revisions::has_sound_parts(&mut Db::Sqlite(connection), newest).await.then_some(())?;
    let place = |project| composition.recall(project, &job.seeds);
    revisions::read(&mut Db::Sqlite(connection), newest, job.depth, place).await.ok()?
}

async fn under_the_lock(connection: &mut SqliteConnection, job: &Job) -> Result<Migrated, Fault> {
    migrate_schema(connection).await?;
    let news = directly(connection, |db| {
        stop_counting_changes(db)?;
        for table in TABLES.iter().map(|table| table.name).chain(BOOKKEEPING).filter(|_| job.replay == Replay::All) {
            db.execute(&format!("DELETE FROM {table}"), [])?;
        }
        News::of(db, job)
    });
    let news = news.await?;
    let mut mirror = news.mirror(job);
    for seed in &news.pending {
        if !seed.is_sql() {
            directly(connection, |db| mirror.lay(db, seed)).await?;
            continue;
        }
        directly(connection, |db| mirror.flush(db)).await?;
        let SqlOutcome { problems, written, touched, unapplied, ended_the_transaction } =
            run_sql(connection, seed, &job.watchdog).await?;
        mirror.builder.note_sql(seed, problems, &unapplied);
        if ended_the_transaction {
            return Err(mirror.builder.give_up().into());
        }
        touched.into_iter().for_each(|table| mirror.forget(table));
        directly(connection, |db| written.save(db)).await?;
    }
    directly(connection, |db| {
        let built = mirror.finish(db, (job.depth, job.room), |db| news.record(db))?;
        let content = Storable::of(&built.project)?;
        content.mend_its_parts(db)?;
        let stored = Composed::note(&built.composition, Composed::files_of(&job.seeds)).store(db, &content)?;
        Ok(news.into_outcome(built, stored))
    })
    .await
}
