//! A connection to PostgreSQL that is made again whenever it has failed.
//!
//! It is not sqlx's pool, which holds every call for its whole time-out while the database is away, and then hides why.

mod connector;
mod parameters;
mod publish;
mod schema;
mod url;

use std::time::{Duration, Instant};

use sqlx::postgres::{PgDatabaseError, PgRow, PgSeverity};
use sqlx::{Connection, Either, Executor, FromRow, PgConnection};
use tokio::time::timeout;
use tokio_stream::StreamExt;

pub use self::url::Url;
use super::Fault;
use super::link::{Link, Purpose, Value};
use connector::Connector;
pub use publish::{Published, Unless};

/// Calls that have queued for a database which is away then fail together, not one timeout after another.
const PAUSE_AFTER_NO_CONNECTION: Duration = Duration::from_millis(200);
/// A replica that freezes in a transaction must not keep its locks past its lease.
const LONGEST_IDLE: Duration = Duration::from_secs(2);
// `BEGIN` says it again, to spare a round trip.
const _: () = assert!(LONGEST_IDLE.as_millis() == 2000);
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 2000";
const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
/// The slowest link that large values are given time for: 1 Mbit/s.
const BYTES_A_SECOND: f64 = 125_000.0;

pub struct Postgres {
    connector: Connector,
    /// The longest that one statement may take, beside the time that its bytes need.
    patience: Duration,
    connection: Option<PgConnection>,
    /// The last connection's backend: its process id, and a time at which it had that id.
    backend: (i64, String),
    /// The statement that it never answered, and may still be running.
    unanswered: Option<&'static str>,
    is_in_transaction: bool,
    last_refusal: Option<(Instant, String)>,
}

#[derive(Default)]
pub struct Answer {
    pub changed: u64,
    pub rows: Vec<PgRow>,
}

enum Failure {
    Silence(Duration),
    Error(sqlx::Error),
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Silence(limit) => Self::Unusable(silent(limit)),
            Failure::Error(error) => error.into(),
        }
    }
}

impl Url {
    /// It connects at its first statement.
    pub(super) fn link(&self, name: &str, patience_seconds: u64) -> Result<Link, Fault> {
        Ok(Link::Postgres(Box::new(Postgres {
            connector: Connector::new(self, name)?,
            patience: Duration::from_secs(patience_seconds),
            connection: None,
            backend: Default::default(),
            unanswered: None,
            is_in_transaction: false,
            last_refusal: None,
        })))
    }
}

fn silent(limit: Duration) -> String {
    format!("it did not answer within {} seconds", limit.as_secs())
}

fn time_to_carry(bytes: usize) -> Duration {
    Duration::from_secs_f64(bytes as f64 / BYTES_A_SECOND)
}

/// Whether the statement was refused, on a connection that is sound.
fn is_a_refusal(error: &sqlx::Error) -> bool {
    let error = error.as_database_error().and_then(|error| error.try_downcast_ref::<PgDatabaseError>());
    error.is_some_and(|error| error.severity() == PgSeverity::Error)
}

/// The patience is for each row.
async fn send(
    connection: &mut PgConnection,
    sql: &'static str,
    values: Option<&[Value<'_>]>,
    patience: Duration,
) -> Result<Answer, Failure> {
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
    while let Some(result) = timeout(patience, results.next()).await.map_err(|_| Failure::Silence(patience))? {
        match result.map_err(Failure::Error)? {
            Either::Left(done) => answer.changed += done.rows_affected(),
            Either::Right(row) => answer.rows.push(row),
        }
    }
    Ok(answer)
}

impl Postgres {
    /// Outside a transaction a statement must be safe to run twice. `download` is the size of its largest row, if that
    /// may be large.
    pub(super) async fn ask(
        &mut self,
        sql: &'static str,
        values: &[Value<'_>],
        download: usize,
    ) -> Result<Answer, Fault> {
        let upload = time_to_carry(values.iter().map(Value::size).sum());
        // The server counts a statement that is still on its way as idleness.
        let is_slow = self.is_in_transaction && upload > LONGEST_IDLE / 2;
        if is_slow {
            self.allow_idling(LONGEST_IDLE + upload).await?;
        }
        let answer = self.run(sql, Some(values), self.patience + upload + time_to_carry(download)).await?;
        if is_slow {
            self.allow_idling(LONGEST_IDLE).await?;
        }
        Ok(answer)
    }

    async fn allow_idling(&mut self, time: Duration) -> Result<(), Fault> {
        let sql = "SELECT set_config('idle_in_transaction_session_timeout', $1::text, true)";
        self.run(sql, Some(&[Value::Int(time.as_millis() as i64)]), self.patience).await.map(drop)
    }

    /// Without values, it may be several statements. A connection may have died while it lay idle, so outside a
    /// transaction one that fails is replaced once.
    async fn run(
        &mut self,
        sql: &'static str,
        values: Option<&[Value<'_>]>,
        patience: Duration,
    ) -> Result<Answer, Fault> {
        loop {
            let may_repeat = self.connection.is_some() && !self.is_in_transaction;
            // It goes back only after a success, so an error or a cancelled call closes it, which ends any transaction.
            let mut connection = self.take_connection().await?;
            self.unanswered = Some(sql);
            let answer = send(&mut connection, sql, values, patience).await;
            self.unanswered.take_if(|_| !matches!(answer, Err(Failure::Silence(_))));
            match answer {
                Ok(answer) => {
                    self.connection = Some(connection);
                    return Ok(answer);
                }
                Err(Failure::Error(error)) if may_repeat && !is_a_refusal(&error) => {}
                Err(failure) => return Err(failure.into()),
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
            (None, _) => self.connect().await.map_err(|fault| {
                let cause = fault.into_cause();
                self.last_refusal = Some((Instant::now(), cause.clone()));
                Fault::Unusable(cause)
            }),
        }
    }

    /// A backend that waits does not notice that its client has gone, so each time-out would leave one behind. The
    /// server therefore gives up on a lock before we do, and a backend that is stuck on anything else is ended.
    /// A shorter time-out is left as it is, since behind a pooler the backend is shared.
    async fn connect(&mut self) -> Result<PgConnection, Fault> {
        const SET_UP: &str = "SELECT pg_backend_pid()::bigint, extract(epoch FROM now())::text, \
            CASE WHEN current_setting('lock_timeout')::interval NOT BETWEEN '1 ms' AND $1 * interval '1 ms' \
            THEN set_config('lock_timeout', $1::text, false) END, \
            CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', false) END";
        const END_THE_LAST: &str = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity \
            WHERE pid = $1 AND extract(epoch FROM backend_start) <= $2::numeric AND query = $3 AND state <> 'idle'";
        let (mut connection, patience) = (self.connector.connect().await?, self.connector.timeout().min(self.patience));
        if let Some(sql) = self.unanswered {
            let (process, time) = &self.backend;
            let values = [Value::Int(*process), Value::Text(time), Value::Text(sql)];
            // A role that may not do it is left with the time-out on locks.
            _ = send(&mut connection, END_THE_LAST, Some(&values), patience).await;
        }
        let lock_timeout = Value::Int(self.patience.as_millis() as i64 * 3 / 4);
        let row = send(&mut connection, SET_UP, Some(&[lock_timeout]), patience).await?.rows.pop();
        self.backend = FromRow::from_row(&row.ok_or(sqlx::Error::RowNotFound)?)?;
        Ok(connection)
    }

    pub(super) async fn begin(&mut self, purpose: Purpose) -> Result<(), Fault> {
        self.end(false).await?;
        let sql = match purpose {
            Purpose::Read => BEGIN_READING,
            Purpose::Write => BEGIN,
        };
        self.run(sql, None, self.patience).await.map(|_| self.is_in_transaction = true)
    }

    pub(super) async fn end(&mut self, commits: bool) -> Result<(), Fault> {
        let result = if commits { self.run("COMMIT", None, self.patience).await.map(drop) } else { Ok(()) };
        if std::mem::take(&mut self.is_in_transaction) && !commits {
            self.connection = None;
        }
        result
    }

    pub(super) async fn close(self) {
        if let Some(connection) = self.connection {
            _ = timeout(LONGEST_IDLE, connection.close()).await;
        }
    }
}
