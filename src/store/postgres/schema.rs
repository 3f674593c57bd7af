//! The tables that replicas share.

use std::time::Duration;

use include_dir::{Dir, include_dir};
use sqlx::migrate::MigrateError;
use sqlx::{Connection, PgConnection};

use super::connector::Connector;
use super::{Url, silent};
use crate::store::Fault;
use crate::store::database::{FROM_A_NEWER_RELEASE, migrator_of};

static SCHEMA: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations/postgres");

const LONGEST_MIGRATION: Duration = Duration::from_secs(120);

impl Url {
    /// Several processes may do it together. Tables that are up to date need no right to create any.
    pub(in crate::store) async fn migrate_schema(&self) -> Result<(), Fault> {
        self.on_a_new_connection(async |connection| {
            let known = migrator_of(&SCHEMA);
            let known: Vec<_> = known.iter().map(|it| (it.version, it.checksum.to_vec(), true)).collect();
            // Where they differ, sqlx applies what is missing, or says what is wrong.
            if applied(connection).await? == known { Ok(()) } else { migrate(connection).await }
        })
        .await
    }

    /// Writes nothing.
    pub(in crate::store) async fn require_a_known_schema(&self) -> Result<(), Fault> {
        if self.on_a_new_connection(applied).await?.is_empty() {
            return Err(Fault::Unusable("it has no content yet; run `townclock publish`".to_owned()));
        }
        Ok(())
    }

    async fn on_a_new_connection<T>(
        &self,
        work: impl AsyncFnOnce(&mut PgConnection) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut connection = Connector::new(self, "townclock")?.connect().await?;
        let work = async {
            let result = work(&mut connection).await;
            _ = connection.close().await;
            result
        };
        tokio::time::timeout(LONGEST_MIGRATION, work).await.map_err(|_| Fault::Unusable(silent(LONGEST_MIGRATION)))?
    }
}

/// Each migration's version and checksum, and whether it succeeded.
async fn applied(connection: &mut PgConnection) -> Result<Vec<(i64, Vec<u8>, bool)>, Fault> {
    const UNDEFINED_TABLE: &str = "42P01";
    let sql = "SELECT version, checksum, success FROM townclock_migrations ORDER BY version";
    let applied: Vec<(i64, _, _)> = match sqlx::query_as(sql).fetch_all(connection).await {
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(UNDEFINED_TABLE) => Vec::new(),
        rows => rows?,
    };
    if applied.last().is_some_and(|(newest, ..)| !migrator_of(&SCHEMA).version_exists(*newest)) {
        return Err(Fault::Unusable(FROM_A_NEWER_RELEASE.to_owned()));
    }
    Ok(applied)
}

/// sqlx's own lock is the session's, so behind a pooler it must be taken and given back within one transaction. Ours
/// lasts until that has committed.
async fn migrate(connection: &mut PgConnection) -> Result<(), Fault> {
    const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('townclock'))";
    let (mut transaction, mut migrator) = (connection.begin_with(BEGIN).await?, migrator_of(&SCHEMA));
    migrator.dangerous_set_table_name("townclock_migrations");
    migrator.run_direct(None, &mut *transaction, false).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => Fault::Unusable(FROM_A_NEWER_RELEASE.to_owned()),
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
        other => Fault::Unusable(other.to_string()),
    })?;
    Ok(transaction.commit().await?)
}
