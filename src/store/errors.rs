//! What can go wrong with a database, sorted by what the caller can do about it.

use std::path::PathBuf;

use sqlx::sqlite::SqliteError;

use super::{Database, LARGEST_TEXT};
use crate::problem::{Code, InvalidContent, Problem};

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
    /// Trying again will not help.
    #[error("cannot use the database {database}, which is damaged: {cause}")]
    Damaged { database: String, cause: String },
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
#[derive(Clone, Debug)]
pub(super) enum Fault {
    Content(Vec<Problem>),
    Unusable(String),
    Damaged(String),
    /// It no longer has what was committed to it.
    Forgetful,
}

/// The primary result code, if the error is SQLite's.
pub(super) fn sqlite_code(error: &sqlx::Error) -> Option<i32> {
    let error = error.as_database_error().filter(|it| it.try_downcast_ref::<SqliteError>().is_some())?;
    error.code()?.parse::<i32>().ok().map(|code| code & 0xff)
}

impl From<sqlx::Error> for Fault {
    fn from(error: sqlx::Error) -> Self {
        let Some(refusal) = error.as_database_error() else {
            let is_garbled = matches!(error, sqlx::Error::ColumnDecode { .. } | sqlx::Error::RowNotFound);
            return if is_garbled { Self::Damaged(error.to_string()) } else { Self::Unusable(error.to_string()) };
        };
        let message = refusal.message().to_owned();
        match (sqlite_code(&error), refusal.code().as_deref()) {
            (Some(code), _) => Self::of_sqlite(code, message),
            (None, Some("XX001" | "XX002")) => Self::Damaged(message),
            // A prepared statement is missing, or there twice.
            (None, Some("26000" | "42P05")) => Self::Unusable(format!(
                "{message}; a pooler in transaction mode must keep prepared statements, as PgBouncer does from 1.21 \
                 with `max_prepared_statements`; or use its session mode"
            )),
            _ => Self::Unusable(message),
        }
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match &error {
            rusqlite::Error::SqliteFailure(cause, _) => Self::of_sqlite(cause.extended_code & 0xff, error.to_string()),
            rusqlite::Error::SqlInputError { msg, .. } => Self::Unusable(msg.clone()),
            _ => Self::Damaged(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(format!("stored content cannot be read: {error}"))
    }
}

impl From<InvalidContent> for Fault {
    fn from(invalid: InvalidContent) -> Self {
        Self::Content(invalid.problems)
    }
}

impl Fault {
    fn of_sqlite(code: i32, message: String) -> Self {
        use libsqlite3_sys::{SQLITE_CORRUPT, SQLITE_IOERR, SQLITE_NOTADB, SQLITE_TOOBIG};
        match code {
            SQLITE_CORRUPT | SQLITE_NOTADB => Self::Damaged(message),
            SQLITE_TOOBIG => Self::Unusable(format!("{message}: the limit is {LARGEST_TEXT} bytes")),
            SQLITE_IOERR => Self::Unusable(format!("{message}, as when the disk is full")),
            _ => Self::Unusable(message),
        }
    }

    pub(super) fn too_large() -> Self {
        let message = format!("the content has more than {LARGEST_TEXT} bytes as JSON");
        Self::Content(vec![Problem::new(Code::Contract, "", message, "give crowds a `count`, or shorten `meta`")])
    }

    pub(super) fn into_cause(self) -> String {
        match self {
            Self::Content(problems) => InvalidContent { problems }.to_string(),
            Self::Unusable(cause) | Self::Damaged(cause) => cause,
            Self::Forgetful => "it has lost commits that it acknowledged".to_owned(),
        }
    }

    pub(super) fn in_database(self, database: &Database) -> StoreError {
        match self {
            Self::Content(problems) => problems.into(),
            Self::Damaged(cause) => StoreError::Damaged { database: database.to_string(), cause },
            other => StoreError::Database { database: database.to_string(), cause: other.into_cause() },
        }
    }
}
