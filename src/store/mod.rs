//! Seeds go into SQLite's content tables, and each checked state of those becomes a revision. Revisions, and the worlds in
//! the `journal`, are kept in SQLite or PostgreSQL.

mod backup;
mod database;
mod edit;
mod errors;
pub mod journal;
mod link;
pub mod machine;
mod migrate;
mod postgres;
mod receipts;
mod revisions;
mod seed;
mod tables;

pub use database::{Database, is_database_file};
pub use edit::Edited;
use errors::Fault;
pub use errors::StoreError;
use link::Link;
pub use migrate::{Migrated, Replay, build, migrate, standing};
pub use postgres::{Published, Unless};
pub use revisions::Revision;
pub use seed::{Stamp, read_file};
use sqlx::SqliteTransaction;
pub use tables::as_sql;

pub use crate::wire::tickets::Receipt;

/// Of a file, or of all the content as JSON. SQLite holds no longer text.
const LARGEST_TEXT: usize = 1_000_000_000;
const PATIENCE_SECONDS: u64 = 120;

/// One connection to a database.
pub struct Store {
    database: Database,
    link: Link,
}

impl Store {
    /// For a database that is there already.
    pub async fn open(database: &Database) -> Result<Self, StoreError> {
        let link = match database {
            Database::Postgres(url) => url.migrate_schema().await.and_then(|()| link_to(url)),
            _ => database.open_existing().await.map(Link::Sqlite),
        };
        Self::new(database, link)
    }

    /// It needs no right to write, to the database or to its folder.
    pub async fn open_to_read(database: &Database) -> Result<Self, StoreError> {
        let link = match database {
            Database::Postgres(url) => url.require_a_known_schema().await.and_then(|()| link_to(url)),
            _ => database.open_to_read().await.map(Link::Sqlite),
        };
        Self::new(database, link)
    }

    /// With its tables, and no content if it is new.
    pub async fn open_or_create(database: &Database) -> Result<Self, StoreError> {
        Self::new(database, database.open_with_its_tables().await.map(Link::Sqlite))
    }

    async fn create(database: &Database) -> Result<Self, StoreError> {
        Self::new(database, database.open_to_write().await.map(Link::Sqlite))
    }

    fn new(database: &Database, link: Result<Link, Fault>) -> Result<Self, StoreError> {
        Ok(Self { database: database.clone(), link: link.map_err(|fault| fault.in_database(database))? })
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    /// In a call of an SQL seed that has been refused for its time.
    pub fn is_stuck(&mut self) -> bool {
        self.link.is_lent()
    }

    pub async fn close(mut self) {
        self.link.close().await;
    }
}

fn link_to(url: &postgres::Url) -> Result<Link, Fault> {
    url.link("townclock", PATIENCE_SECONDS)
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

async fn on_another_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(Fault::Unusable(error.to_string())))
}
