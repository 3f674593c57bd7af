//! Opening a database, and bringing the service's tables up to date.

use std::fmt;
use std::fs::{File, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use include_dir::{Dir, include_dir};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, SqlSafeStr, SqliteConnection};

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
    /// Keeps other servers off it until the result is dropped or the process ends.
    pub fn lock_for_serving(&self, may_create: bool) -> Result<Option<File>, StoreError> {
        let Self::File(path) = self else { return Ok(None) };
        let refusal = |cause: String| Fault::Unusable(cause).in_database(self);
        if let Some(cause) = unfit(path, may_create) {
            return Err(refusal(cause.to_owned()));
        }
        // A lock on the database itself would be lost with any of SQLite's handles.
        // A link's target may not exist yet.
        let targets =
            std::iter::successors(Some(path.clone()), |link| Some(link.parent()?.join(link.read_link().ok()?)));
        let mut name = targets.take(40).last().unwrap_or_default().into_os_string();
        name.push("-lock");
        let file =
            File::create(&name).map_err(|error| refusal(format!("cannot create {}: {error}", name.display())))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Err(refusal("another server is using it; stop that one first".to_owned())),
            Err(TryLockError::Error(error)) => Err(refusal(format!("cannot lock {}: {error}", name.display()))),
        }
    }

    /// Opens it, creating it if need be. Nothing is written to a file that is somebody else's.
    pub(super) async fn open_to_write(&self) -> Result<SqliteConnection, Fault> {
        let mut connection = self.connect(true).await?;
        let tables: i64 = sqlx::query_scalar("SELECT count(*) FROM sqlite_schema").fetch_one(&mut connection).await?;
        if tables > 0 {
            require_ours(&mut connection).await?;
        }
        sqlx::raw_sql(SETTINGS).execute(&mut connection).await?;
        Ok(connection)
    }

    pub(super) async fn open_existing(&self) -> Result<SqliteConnection, Fault> {
        let mut connection = self.connect(false).await?;
        require_ours(&mut connection).await?;
        sqlx::raw_sql(SETTINGS).execute(&mut connection).await?;
        Ok(connection)
    }

    async fn connect(&self, may_create: bool) -> Result<SqliteConnection, Fault> {
        let options = SqliteConnectOptions::new().busy_timeout(WAIT_FOR_OTHER_WRITERS).disable_statement_logging();
        let options = match self {
            Self::Postgres(_) => return Err(Fault::Unusable(NOT_SQLITE.to_owned())),
            Self::Memory => options.filename(":memory:"),
            Self::File(path) => {
                if let Some(cause) = unfit(path, may_create) {
                    return Err(Fault::Unusable(cause.to_owned()));
                }
                // A leading `./` keeps SQLite from reading a name such as `file:x` as a URI.
                options.filename(Path::new(".").join(path)).create_if_missing(may_create)
            }
        };
        Ok(options.connect().await?)
    }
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
