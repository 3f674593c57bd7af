//! A connection to PostgreSQL that is made again whenever it has failed.

mod publish;
mod url;

use std::time::{Duration, Instant};

use include_dir::{Dir, include_dir};
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::{ConnectOptions, Connection, Either, Executor, PgConnection};
use tokio::time::timeout;
use tokio_stream::StreamExt;

use super::Fault;
use super::database::{FROM_A_NEWER_RELEASE, migrator_of};
use super::link::{Link, Purpose, Value};
pub use publish::{Published, Unless};
pub use url::Url;

static SCHEMA: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations/postgres");

const LONGEST_CONNECT: Duration = Duration::from_secs(3);
const LONGEST_MIGRATION: Duration = Duration::from_secs(120);
/// Calls that have queued for a database which is away then fail together, not one timeout after another.
const PAUSE_AFTER_NO_CONNECTION: Duration = Duration::from_millis(200);
/// A replica that freezes in a transaction must not keep its locks past its lease.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 2000";
const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub struct Postgres {
    options: PgConnectOptions,
    /// The longest that one statement may take.
    patience: Duration,
    connection: Option<PgConnection>,
    is_in_transaction: bool,
    last_refusal: Option<(Instant, String)>,
}

#[derive(Default)]
pub struct Answer {
    pub changed: u64,
    pub rows: Vec<PgRow>,
}

impl Url {
    /// It connects at its first statement. The name is what `pg_stat_activity` shows.
    pub(super) fn link(&self, name: &str, patience_seconds: u64) -> Result<Link, Fault> {
        let (options, patience) = (self.options()?.application_name(name), Duration::from_secs(patience_seconds));
        Ok(Link::Postgres(Box::new(Postgres {
            options,
            patience,
            connection: None,
            is_in_transaction: false,
            last_refusal: None,
        })))
    }

    /// sqlx takes an advisory lock for it, so replicas may start together.
    pub(super) async fn migrate_schema(&self) -> Result<(), Fault> {
        let (mut connection, mut migrator) = (connect(&self.options()?).await?, migrator_of(&SCHEMA));
        migrator.dangerous_set_table_name("townclock_migrations");
        let migrated = timeout(LONGEST_MIGRATION, migrator.run_direct(None, &mut connection, false)).await;
        let migrated = migrated.map_err(|_| silent(LONGEST_MIGRATION))?;
        _ = connection.close().await;
        migrated.map_err(|error| match error {
            MigrateError::VersionMissing(_) => Fault::Unusable(FROM_A_NEWER_RELEASE.to_owned()),
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            other => Fault::Unusable(other.to_string()),
        })
    }
}

fn silent(limit: Duration) -> Fault {
    Fault::Unusable(format!("it did not answer within {} seconds", limit.as_secs()))
}

async fn connect(options: &PgConnectOptions) -> Result<PgConnection, Fault> {
    const ALWAYS_SYNC: &str =
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";
    let connect = async {
        let mut connection = options.connect().await?;
        send(&mut connection, ALWAYS_SYNC, None).await.map(|_| connection)
    };
    Ok(timeout(LONGEST_CONNECT, connect).await.map_err(|_| silent(LONGEST_CONNECT))??)
}

async fn send(
    connection: &mut PgConnection,
    sql: &'static str,
    values: Option<&[Value<'_>]>,
) -> Result<Answer, sqlx::Error> {
    let query = values.unwrap_or_default().iter().fold(sqlx::query(sql), |query, value| match *value {
        Value::Int(number) => query.bind(number),
        Value::Flag(flag) => query.bind(flag),
        Value::Text(text) => query.bind(text),
        Value::Name(text) => query.bind(text.as_bytes()),
        Value::Bytes(bytes) => query.bind(bytes),
        Value::Ints(numbers) => query.bind(numbers),
    });
    let mut results =
        if values.is_some() { connection.fetch_many(query) } else { connection.fetch_many(sqlx::raw_sql(sql)) };
    let mut answer = Answer::default();
    while let Some(result) = results.try_next().await? {
        match result {
            Either::Left(done) => answer.changed += done.rows_affected(),
            Either::Right(row) => answer.rows.push(row),
        }
    }
    Ok(answer)
}

impl Postgres {
    /// Without values, it may be several statements. Outside a transaction it must be safe to run twice: a connection may
    /// have died while it lay idle, so one that fails is replaced once.
    pub(super) async fn ask(&mut self, sql: &'static str, values: Option<&[Value<'_>]>) -> Result<Answer, Fault> {
        loop {
            let may_repeat = self.connection.is_some() && !self.is_in_transaction;
            // It goes back only after a success, so an error or a cancelled call closes it, which ends any transaction.
            let mut connection = self.take_connection().await?;
            match timeout(self.patience, send(&mut connection, sql, values)).await.map_err(|_| silent(self.patience))? {
                Ok(answer) => {
                    self.connection = Some(connection);
                    return Ok(answer);
                }
                Err(_) if may_repeat => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    async fn take_connection(&mut self) -> Result<PgConnection, Fault> {
        match (self.connection.take(), &self.last_refusal) {
            (Some(connection), _) => Ok(connection),
            (None, _) if self.is_in_transaction => Err(Fault::Unusable("the connection was lost".to_owned())),
            (None, Some((when, cause))) if when.elapsed() < PAUSE_AFTER_NO_CONNECTION => {
                Err(Fault::Unusable(cause.clone()))
            }
            (None, _) => connect(&self.options).await.map_err(|fault| {
                let cause = fault.into_cause();
                self.last_refusal = Some((Instant::now(), cause.clone()));
                Fault::Unusable(cause)
            }),
        }
    }

    pub(super) async fn begin(&mut self, purpose: Purpose) -> Result<(), Fault> {
        self.end(false).await?;
        let sql = match purpose {
            Purpose::Read => BEGIN_READING,
            Purpose::Write => BEGIN,
        };
        self.ask(sql, None).await.map(|_| self.is_in_transaction = true)
    }

    pub(super) async fn end(&mut self, commits: bool) -> Result<(), Fault> {
        let result = if commits { self.ask("COMMIT", None).await.map(drop) } else { Ok(()) };
        if std::mem::take(&mut self.is_in_transaction) && !commits {
            self.connection = None;
        }
        result
    }

    pub(super) async fn close(self) {
        if let Some(connection) = self.connection {
            _ = timeout(LONGEST_CONNECT, connection.close()).await;
        }
    }
}
