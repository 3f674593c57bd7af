//! Opening a database, and bringing the service's tables up to date.

use std::fmt;
use std::fs::{File, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use include_dir::{Dir, include_dir};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteLockingMode};
use sqlx::{ConnectOptions, Connection, SqlSafeStr, SqliteConnection};

use super::errors::sqlite_code;
use super::postgres::Url;
use super::{Fault, StoreError};

static SCHEMA: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations/schema");

/// Set by the first schema migration.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"town");
const WAIT_FOR_OTHER_WRITERS: Duration = Duration::from_secs(30);
/// On macOS a plain sync does not reach the disk. A seed's sorting counts as memory, which is limited.
const SETTINGS: &str = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY";
pub(super) const NOT_SQLITE: &str = "seeds run in SQLite; copy their content up with `townclock publish`";
pub(super) const FROM_A_NEWER_RELEASE: &str = "a newer townclock wrote it; upgrade this one";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Database {
    Memory,
    File(PathBuf),
    Postgres(Url),
}

impl From<PathBuf> for Database {
    fn from(path: PathBuf) -> Self {
        match Url::if_meant(&path.to_string_lossy()) {
            Some(url) => Self::Postgres(url),
            None if path.as_os_str() == ":memory:" => Self::Memory,
            None => Self::File(path),
        }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str(":memory:"),
            Self::File(path) => path.display().fmt(f),
            Self::Postgres(url) => url.fmt(f),
        }
    }
}

/// Not for a file that this process has open: closing any handle drops SQLite's POSIX locks.
pub fn is_database_file(path: &Path) -> bool {
    let mut header = [0; 16];
    let read = path.is_file() && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    read && &header == b"SQLite format 3\0"
}

impl Database {
    /// Keeps other servers off it until the result is dropped or the process ends. One that is stopping is waited for.
    pub async fn lock_for_serving(&self, may_create: bool, patience: Duration) -> Result<Option<File>, StoreError> {
        let Self::File(path) = self else { return Ok(None) };
        let refusal = |cause: String| Fault::Unusable(cause).in_database(self);
        if let Some(cause) = unfit(path, may_create) {
            return Err(refusal(cause.to_owned()));
        }
        // A lock on the database itself would be lost with any of SQLite's handles.
        let name = beside(path, "-lock");
        let file =
            File::create(&name).map_err(|error| refusal(format!("cannot create {}: {error}", name.display())))?;
        let began = Instant::now();
        let mut outcome = file.try_lock();
        while matches!(outcome, Err(TryLockError::WouldBlock)) && began.elapsed() < patience {
            tokio::time::sleep(Duration::from_millis(20)).await;
            outcome = file.try_lock();
        }
        match outcome {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Err(refusal("another server is using it; stop that one first".to_owned())),
            Err(TryLockError::Error(error)) => Err(refusal(format!("cannot lock {}: {error}", name.display()))),
        }
    }

    /// Opens it, creating it if need be. Nothing is written to a file that is somebody else's.
    pub(super) async fn open_to_write(&self) -> Result<SqliteConnection, Fault> {
        let mut connection = self.options(true)?.connect().await?;
        let tables: i64 = sqlx::query_scalar("SELECT count(*) FROM sqlite_schema").fetch_one(&mut connection).await?;
        if tables > 0 {
            require_ours(&mut connection).await?;
        }
        sqlx::raw_sql(SETTINGS).execute(&mut connection).await?;
        Ok(connection)
    }

    /// As `open_to_write`, with the service's tables brought up to date.
    pub(super) async fn open_with_its_tables(&self) -> Result<SqliteConnection, Fault> {
        let mut connection = self.open_to_write().await?;
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        migrate_schema(&mut transaction).await?;
        transaction.commit().await?;
        Ok(connection)
    }

    pub(super) async fn open_existing(&self) -> Result<SqliteConnection, Fault> {
        open_ours(self.options(false)?).await
    }

    /// Even a reader makes `-wal` and `-shm` files, unless a server has. One who may not write does without them.
    pub(super) async fn open_to_read(&self) -> Result<SqliteConnection, Fault> {
        let (Self::File(path), options) = (self, self.options(false)?) else { return self.open_existing().await };
        let [has_a_log, has_its_index] = ["-wal", "-shm"].map(|ending| beside(path, ending).exists());
        if (has_a_log && has_its_index) || may_write(&options, path).await {
            open_ours(options).await
        } else if has_a_log {
            // With no other connection to consider, SQLite keeps the log's index in memory.
            let without_locks = if cfg!(windows) { "win32-none" } else { "unix-none" };
            open_ours(options.read_only(true).vfs(without_locks).locking_mode(SqliteLockingMode::Exclusive)).await
        } else {
            open_ours(options.read_only(true).immutable(true)).await
        }
    }

    fn options(&self, may_create: bool) -> Result<SqliteConnectOptions, Fault> {
        let options = SqliteConnectOptions::new().busy_timeout(WAIT_FOR_OTHER_WRITERS).disable_statement_logging();
        Ok(match self {
            Self::Postgres(_) => return Err(Fault::Unusable(NOT_SQLITE.to_owned())),
            Self::Memory => options.filename(":memory:"),
            Self::File(path) => {
                if let Some(cause) = unfit(path, may_create) {
                    return Err(Fault::Unusable(cause.to_owned()));
                }
                // A leading `./` keeps SQLite from reading a name such as `file:x` as a URI.
                options.filename(Path::new(".").join(path)).create_if_missing(may_create)
            }
        })
    }
}

/// A file that belongs to the database, beside the target of any link. That target may not exist yet.
fn beside(path: &Path, ending: &str) -> PathBuf {
    let targets =
        std::iter::successors(Some(path.to_owned()), |link| Some(link.parent()?.join(link.read_link().ok()?)));
    let mut name = targets.take(40).last().unwrap_or_default().into_os_string();
    name.push(ending);
    name.into()
}

/// To the file, and beside it. Not for a file that this process has open.
async fn may_write(options: &SqliteConnectOptions, path: &Path) -> bool {
    use libsqlite3_sys::{SQLITE_CANTOPEN, SQLITE_READONLY};
    let first_read = async {
        let mut connection = options.connect().await?;
        let read = sqlx::raw_sql("SELECT count(*) FROM sqlite_schema").execute(&mut connection).await;
        connection.close().await.and(read)
    };
    File::options().write(true).open(path).is_ok()
        && !first_read.await.is_err_and(|error| matches!(sqlite_code(&error), Some(SQLITE_CANTOPEN | SQLITE_READONLY)))
}

async fn open_ours(options: SqliteConnectOptions) -> Result<SqliteConnection, Fault> {
    let mut connection = options.connect().await?;
    require_ours(&mut connection).await?;
    sqlx::raw_sql(SETTINGS).execute(&mut connection).await?;
    Ok(connection)
}

fn unfit(path: &Path, may_create: bool) -> Option<&'static str> {
    let has_a_folder = path.parent().is_none_or(|folder| folder.as_os_str().is_empty() || folder.is_dir());
    match path.metadata() {
        Ok(file) if file.is_dir() => Some("it is a folder"),
        // SQLite itself would take a file of one byte for an empty one, and overwrite it.
        // A longer one is left to SQLite, since this process may have it open.
        Ok(file) if (1..512).contains(&file.len()) => Some("the file is not a database"),
        Ok(_) => None,
        Err(_) if !has_a_folder => Some("its folder does not exist"),
        Err(_) => (!may_create).then_some("there is no such file; `townclock migrate` creates one"),
    }
}

async fn require_ours(connection: &mut SqliteConnection) -> Result<(), Fault> {
    let application: i32 = sqlx::query_scalar("PRAGMA application_id").fetch_one(&mut *connection).await?;
    if application != APPLICATION_ID {
        return Err(Fault::Unusable("it is not a townclock database".to_owned()));
    }
    let newest: i64 = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(connection).await?;
    if migrator_of(&SCHEMA).version_exists(newest) {
        Ok(())
    } else {
        Err(Fault::Unusable(FROM_A_NEWER_RELEASE.to_owned()))
    }
}

/// Inside a transaction, the migrations stand or fall with it.
pub(super) async fn migrate_schema(connection: &mut SqliteConnection) -> Result<(), Fault> {
    migrator_of(&SCHEMA).run_direct(None, connection, false).await.map_err(|error| match error {
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
        other => Fault::Unusable(other.to_string()),
    })
}

/// False for a new database too.
pub(super) async fn has_the_newest_schema(connection: &mut SqliteConnection) -> bool {
    let applied = sqlx::query_scalar("SELECT count(*) FROM _sqlx_migrations").fetch_one(connection).await;
    applied.is_ok_and(|count: i64| count as usize == SCHEMA.files().count())
}

/// Built by hand because sqlx's macro would compile SQLite a second time.
pub(super) fn migrator_of(folder: &'static Dir) -> Migrator {
    let migrations = folder.files().filter_map(|file| {
        let (version, description) = file.path().to_str()?.strip_suffix(".sql")?.split_once('_')?;
        let sql = file.contents_utf8()?.into_sql_str();
        Some(Migration::new(version.parse().ok()?, description.into(), MigrationType::Simple, sql, false))
    });
    Migrator::with_migrations(migrations.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_schema_file_is_a_migration_with_lf_endings() {
        assert_eq!(migrator_of(&SCHEMA).iter().count(), SCHEMA.files().count());
        assert!(SCHEMA.files().all(|file| !file.contents().contains(&b'\r')));
    }

    /// Earlier versions can corrupt a write-ahead log that has two writers.
    #[tokio::test]
    async fn sqlite_is_at_least_3_51_3() {
        let mut connection = Database::Memory.open_to_write().await.unwrap();
        let version: String = sqlx::query_scalar("SELECT sqlite_version()").fetch_one(&mut connection).await.unwrap();
        let parts: Vec<u32> = version.split('.').map(|part| part.parse().unwrap()).collect();
        assert!(parts >= vec![3, 51, 3], "{version}");
    }
}
