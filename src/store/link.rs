//! One connection to either kind of database, for the statements that both understand.

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Connection, FromRow, SqliteConnection};
use tokio::sync::oneshot;

use super::Fault;
use super::database::NOT_SQLITE;
use super::postgres::Postgres;

pub enum Link {
    Sqlite(SqliteConnection),
    Postgres(Box<Postgres>),
    /// To a thread that runs seeds, and sends it back when it is done.
    Lent(oneshot::Receiver<SqliteConnection>),
    Closed,
}

pub enum Db<'a> {
    Sqlite(&'a mut SqliteConnection),
    Postgres(&'a mut Postgres),
}

/// What `$1`, `$2` and so on stand for.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Int(i64),
    Flag(bool),
    Text(&'a str),
    /// Text that may hold anything, which PostgreSQL keeps as bytes.
    Name(&'a str),
    Bytes(&'a [u8]),
    /// A JSON array in SQLite.
    Ints(&'a [i64]),
}

impl Value<'_> {
    /// Of what may be large.
    pub fn size(&self) -> usize {
        match self {
            Self::Int(_) | Self::Flag(_) => 0,
            Self::Text(text) | Self::Name(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Ints(numbers) => size_of_val(*numbers),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// Every statement sees the same instant.
    Read,
    Write,
}

pub trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

impl Link {
    pub fn db(&mut self) -> Result<Db<'_>, Fault> {
        if let Self::Lent(way_back) = self
            && let Ok(connection) = way_back.try_recv()
        {
            *self = Self::Sqlite(connection);
        }
        match self {
            Self::Sqlite(connection) => Ok(Db::Sqlite(connection)),
            Self::Postgres(postgres) => Ok(Db::Postgres(postgres)),
            Self::Lent(_) => Err(Fault::Unusable("an SQL seed that passed its limit is still running".to_owned())),
            Self::Closed => Err(Fault::Unusable("the server is stopping".to_owned())),
        }
    }

    pub fn sqlite(&mut self) -> Result<&mut SqliteConnection, Fault> {
        match self.db()? {
            Db::Sqlite(connection) => Ok(connection),
            Db::Postgres(_) => Err(Fault::Unusable(NOT_SQLITE.to_owned())),
        }
    }

    /// The connection, and where to send it back.
    pub fn lend(&mut self) -> Result<(SqliteConnection, oneshot::Sender<SqliteConnection>), Fault> {
        self.sqlite()?;
        let (way_back, receiver) = oneshot::channel();
        match std::mem::replace(self, Self::Lent(receiver)) {
            Self::Sqlite(connection) => Ok((connection, way_back)),
            _ => Err(Fault::Unusable(NOT_SQLITE.to_owned())),
        }
    }

    pub fn is_lent(&mut self) -> bool {
        self.db().is_err() && matches!(self, Self::Lent(_))
    }

    /// Tidies away SQLite's `-wal` and `-shm` files. All that it wrote is committed, so a failure loses nothing.
    pub async fn close(&mut self) {
        // That takes back a connection that was lent.
        _ = self.db();
        match std::mem::replace(self, Self::Closed) {
            Self::Sqlite(connection) => _ = connection.close().await,
            Self::Postgres(postgres) => postgres.close().await,
            Self::Lent(_) | Self::Closed => {}
        }
    }
}

fn for_sqlite<'a>(
    sql: &'static str,
    values: &[Value<'a>],
) -> sqlx::query::Query<'a, sqlx::Sqlite, sqlx::sqlite::SqliteArguments> {
    values.iter().fold(sqlx::query(sql), |query, value| match *value {
        Value::Int(number) => query.bind(number),
        Value::Flag(flag) => query.bind(flag),
        Value::Text(text) | Value::Name(text) => query.bind(text),
        Value::Bytes(bytes) => query.bind(bytes),
        Value::Ints(numbers) => query.bind(serde_json::json!(numbers).to_string()),
    })
}

impl Db<'_> {
    pub fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    /// Gives the number of rows changed.
    pub async fn run(&mut self, sql: &'static str, values: &[Value<'_>]) -> Result<u64, Fault> {
        match self {
            Self::Sqlite(connection) => Ok(for_sqlite(sql, values).execute(&mut **connection).await?.rows_affected()),
            Self::Postgres(postgres) => Ok(postgres.ask(sql, values, 0).await?.changed),
        }
    }

    pub async fn rows<T: Row>(&mut self, sql: &'static str, values: &[Value<'_>]) -> Result<Vec<T>, Fault> {
        self.large_rows(sql, values, 0).await
    }

    /// A row of so many bytes is given the time to come over a slow link.
    pub async fn large_rows<T: Row>(
        &mut self,
        sql: &'static str,
        values: &[Value<'_>],
        bytes: usize,
    ) -> Result<Vec<T>, Fault> {
        let rows: Result<_, _> = match self {
            Self::Sqlite(connection) => {
                for_sqlite(sql, values).fetch_all(&mut **connection).await?.iter().map(T::from_row).collect()
            }
            Self::Postgres(postgres) => postgres.ask(sql, values, bytes).await?.rows.iter().map(T::from_row).collect(),
        };
        Ok(rows?)
    }

    /// Of a query with one column.
    pub async fn column<T>(&mut self, sql: &'static str, values: &[Value<'_>]) -> Result<Vec<T>, Fault>
    where
        (T,): Row,
    {
        Ok(self.rows(sql, values).await?.into_iter().map(|(cell,)| cell).collect())
    }

    /// Of a query that always has one.
    pub async fn number(&mut self, sql: &'static str, values: &[Value<'_>]) -> Result<i64, Fault> {
        self.column(sql, values).await?.pop().ok_or_else(|| sqlx::Error::RowNotFound.into())
    }

    /// The caller must go on to `end`, and so must not be cancelled.
    pub async fn begin(&mut self, purpose: Purpose) -> Result<(), Fault> {
        match (&mut *self, purpose) {
            (Self::Postgres(postgres), _) => postgres.begin(purpose).await,
            (Self::Sqlite(_), Purpose::Read) => self.run("BEGIN", &[]).await.map(drop),
            (Self::Sqlite(_), Purpose::Write) => self.run("BEGIN IMMEDIATE", &[]).await.map(drop),
        }
    }

    /// Commits, unless the result is an error.
    pub async fn end<T>(&mut self, mut result: Result<T, Fault>) -> Result<T, Fault> {
        if let Self::Postgres(postgres) = self {
            return postgres.end(result.is_ok()).await.and(result);
        }
        if result.is_ok() {
            result = self.run("COMMIT", &[]).await.and(result);
        }
        if result.is_err() {
            // SQLite may have done it already.
            _ = self.run("ROLLBACK", &[]).await;
        }
        result
    }
}
