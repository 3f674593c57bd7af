//! SQLite: seeds go into the content tables, and each checked state of those becomes a revision. Worlds
//! are in the `journal`.

mod backup;
mod compose;
mod database;
mod edit;
mod envelope;
pub mod journal;
mod migrate;
mod receipts;
mod revisions;
mod seed;
mod tables;

use std::path::PathBuf;

use sqlx::{Connection, SqliteConnection, SqliteTransaction};

pub use database::{Database, is_database_file};
pub use edit::{Edit, Edited};
pub use envelope::{Envelope, Unopened};
pub use migrate::{Migrated, Replay, migrate, standing};
pub use receipts::Receipt;
pub use revisions::Revision;
pub use seed::{Seed, Seeds, Stamp, is_sheet, read_file};
pub use tables::as_sql;

use crate::problem::{InvalidContent, Problem};

/// One connection to a database.
pub struct Store {
    database: Database,
    connection: SqliteConnection,
}

impl Store {
    /// For a database that is there already.
    pub async fn open(database: &Database) -> Result<Self, StoreError> {
        let connection = database.open_existing().await.map_err(|fault| fault.in_database(database))?;
        Ok(Self { database: database.clone(), connection })
    }

    async fn create(database: &Database) -> Result<Self, StoreError> {
        let connection = database.open_to_write().await.map_err(|fault| fault.in_database(database))?;
        Ok(Self { database: database.clone(), connection })
    }

    pub fn is_in_memory(&self) -> bool {
        self.database == Database::Memory
    }

    /// Tidies away the `-wal` and `-shm` files. All that it wrote is committed, so a failure loses nothing.
    pub async fn close(self) {
        _ = self.connection.close().await;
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
        }
    }

    fn in_database(self, database: &Database) -> StoreError {
        match self {
            Self::Content(problems) => problems.into(),
            Self::Unusable(cause) => StoreError::Database { database: database.to_string(), cause },
        }
    }
}
