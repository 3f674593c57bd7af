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
            let newest_known = migrator_of(&SCHEMA).iter().map(|migration| migration.version).max();
            if newest_applied(connection).await? == newest_known { Ok(()) } else { migrate(connection).await }
        })
        .await
    }

    /// Writes nothing.
    pub(in crate::store) async fn require_a_known_schema(&self) -> Result<(), Fault> {
        let newest = self.on_a_new_connection(newest_applied).await?;
        newest.map(drop).ok_or_else(|| Fault::Unusable("it has no content yet; run `townclock publish`".to_owned()))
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

async fn newest_applied(connection: &mut PgConnection) -> Result<Option<i64>, Fault> {
    const UNDEFINED_TABLE: &str = "42P01";
    match sqlx::query_scalar("SELECT max(version) FROM townclock_migrations").fetch_one(connection).await {
        Ok(Some(newest)) if !migrator_of(&SCHEMA).version_exists(newest) => {
            Err(Fault::Unusable(FROM_A_NEWER_RELEASE.to_owned()))
        }
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(UNDEFINED_TABLE) => Ok(None),
        newest => Ok(newest?),
    }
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
