//! Seeds go into SQLite's content tables, and each checked state of those becomes a revision. Revisions, and the worlds in
//! the `journal`, are kept in SQLite or PostgreSQL.

mod backup;
mod compose;
mod database;
mod edit;
mod envelope;
pub mod journal;
mod link;
mod migrate;
mod postgres;
mod receipts;
mod revisions;
mod seed;
mod tables;

use std::path::PathBuf;

use sqlx::{SqliteConnection, SqliteTransaction};

pub use database::{Database, is_database_file};
pub use edit::{Edit, Edited};
pub use envelope::{Envelope, Unopened};
pub use migrate::{Migrated, Replay, migrate, standing};
pub use postgres::{Published, Unless};
pub use receipts::Receipt;
pub use revisions::Revision;
pub use seed::{Seed, Seeds, Stamp, is_sheet, read_file};
pub use tables::as_sql;

use link::Link;

use crate::problem::{InvalidContent, Problem};

/// One connection to a database.
pub struct Store {
    database: Database,
    link: Link,
}

impl Store {
    /// For a database that is there already.
    pub async fn open(database: &Database) -> Result<Self, StoreError> {
        const PATIENCE_SECONDS: u64 = 120;
        let link = match database {
            Database::Postgres(url) => {
                url.migrate_schema().await.and_then(|()| url.link("townclock", PATIENCE_SECONDS))
            }
            _ => database.open_existing().await.map(Link::Sqlite),
        };
        Ok(Self { database: database.clone(), link: link.map_err(|fault| fault.in_database(database))? })
    }

    async fn create(database: &Database) -> Result<Self, StoreError> {
        let connection = database.open_to_write().await.map_err(|fault| fault.in_database(database))?;
        Ok(Self { database: database.clone(), link: Link::Sqlite(connection) })
    }

    pub fn is_in_memory(&self) -> bool {
        self.database == Database::Memory
    }

    fn sqlite(&mut self) -> Result<&mut SqliteConnection, Fault> {
        match &mut self.link {
            Link::Sqlite(connection) => Ok(connection),
            _ => Err(Fault::Unusable(database::NOT_SQLITE.to_owned())),
        }
    }

    pub async fn close(mut self) {
        self.link.close().await;
    }
}

async fn end<T>(transaction: SqliteTransaction<'_>, result: Result<T, Fault>, commits: bool) -> Result<T, Fault> {
    if result.is_ok() && commits {
        transaction.commit().await?;
    } else {
        // A seed's `INSERT OR ROLLBACK` may have done it already.
        _ = transaction.rollback().await;
    }
    result
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Content(#[from] InvalidContent),
    #[error("cannot read {}: {source}", path.display())]
    File { path: PathBuf, source: std::io::Error },
    #[error("the backup {} was not written: {cause}", path.display())]
    Backup { path: PathBuf, cause: String },
    #[error("cannot use the database {database}: {cause}")]
    Database { database: String, cause: String },
    /// A replica no longer knows what is stored: a commit went unanswered, or its lease is gone.
    #[error("cannot use the database {database}: {cause}")]
    InDoubt { database: String, cause: String },
}

impl From<Vec<Problem>> for StoreError {
    fn from(problems: Vec<Problem>) -> Self {
        Self::Content(InvalidContent { problems })
    }
}

/// What goes wrong inside the store, before the database's name is put to it.
#[derive(Debug)]
enum Fault {
    Content(Vec<Problem>),
    Unusable(String),
    /// It no longer has what was committed to it.
    Forgetful,
}

impl From<sqlx::Error> for Fault {
    fn from(error: sqlx::Error) -> Self {
        Self::Unusable(match error.as_database_error() {
            Some(error) if error.message() == "disk I/O error" => "disk I/O error, as when the disk is full".to_owned(),
            Some(error) => error.message().to_owned(),
            None => error.to_string(),
        })
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Unusable(format!("stored content is damaged: {error}"))
    }
}

impl From<InvalidContent> for Fault {
    fn from(invalid: InvalidContent) -> Self {
        Self::Content(invalid.problems)
    }
}

impl Fault {
    fn into_cause(self) -> String {
        match self {
            Self::Content(problems) => InvalidContent { problems }.to_string(),
            Self::Unusable(cause) => cause,
            Self::Forgetful => "it has lost commits that it acknowledged".to_owned(),
        }
    }

    fn in_database(self, database: &Database) -> StoreError {
        match self {
            Self::Content(problems) => problems.into(),
            other => StoreError::Database { database: database.to_string(), cause: other.into_cause() },
        }
    }
}
