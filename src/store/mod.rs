//! SQLite: seeds go into the content tables, and each checked state of those becomes a revision.

mod database;
mod migrate;
mod revisions;
mod seed;
mod tables;

use std::path::PathBuf;

pub use database::{Database, is_database_file};
pub use migrate::{Replay, migrate};
pub use revisions::{Revision, RevisionReader, newest_revision};
pub use seed::Seeds;

use crate::problem::{InvalidContent, Problem};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Content(#[from] InvalidContent),
    #[error("cannot read {}: {source}", path.display())]
    File { path: PathBuf, source: std::io::Error },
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
    fn in_database(self, database: &Database) -> StoreError {
        match self {
            Self::Content(problems) => problems.into(),
            Self::Unusable(cause) => StoreError::Database { database: database.to_string(), cause },
        }
    }
}
