//! Runs a seed's statements under SQLite's authorizer, which sqlx does not expose.

#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, NonNull};
use std::rc::Rc;

use libsqlite3_sys as ffi;
use sqlx::SqliteConnection;
use sqlx::sqlite::LockedSqliteHandle;

use super::budget::Meter;
use super::strftime::TimelessStrftime;
use crate::project::columns::Table;
use crate::store::tables::RowId;

/// One step may make a value of the longest size.
const STEPS_BETWEEN_CHECKS: c_int = 100;
pub const LONGEST_VALUE: c_int = 8 << 20;

/// One folder must give the same town on every machine, and reach nothing outside the database.
#[rustfmt::skip]
const FORBIDDEN_FUNCTIONS: [&str; 13] = [
    "random", "randomblob", "current_date", "current_time", "current_timestamp", "date", "datetime", "julianday",
    "time", "timediff", "unixepoch", "load_extension", "fts3_tokenizer",
];

#[derive(Debug)]
pub enum Failure {
    ForbiddenTable(String),
    ForbiddenFunction(String),
    ForbiddenStatement,
    /// SQLite reads an unquoted `@home` as a parameter, and would store null.
    Parameter(String),
    /// With the limit that it passed.
    OverBudget(String),
    Duplicate {
        message: String,
        rows_written: usize,
    },
    Sql {
        message: String,
        offset: Option<usize>,
    },
    /// The database failed, not the seed.
    Database(String),
}

/// What the callbacks share. They run on the calling thread, inside `Sandbox::run`.
struct Watch {
    stored_tables: Vec<String>,
    refusal: RefCell<Option<Failure>>,
    written: RefCell<Vec<RowId>>,
    touched: RefCell<Vec<&'static Table>>,
    meter: Meter,
    steps: Cell<u64>,
}

pub struct Sandbox<'a> {
    db: NonNull<ffi::sqlite3>,
    watch: Rc<Watch>,
    usual_length_limit: c_int,
    strftime: TimelessStrftime,
    _lock: LockedSqliteHandle<'a>,
}

impl<'a> Sandbox<'a> {
    pub async fn new(connection: &'a mut SqliteConnection, meter: Meter) -> Result<Self, sqlx::Error> {
        let stored_tables = sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'")
            .fetch_all(&mut *connection)
            .await?;
        let mut lock = connection.lock_handle().await?;
        let db = lock.as_raw_handle();
        let (refusal, written, touched, steps) = Default::default();
        let watch = Rc::new(Watch { stored_tables, refusal, written, touched, meter, steps });
        // SAFETY: the lock gives sole use of `db`, and is dropped after the other fields.
        let strftime = unsafe { TimelessStrftime::install(db) }?;
        let context = Rc::as_ptr(&watch).cast_mut().cast::<c_void>();
        // SAFETY: the lock gives sole use of `db`, and `drop` removes the callbacks before `watch` is freed.
        let usual_length_limit = unsafe {
            // Otherwise a misspelt "column" is read as text, and a WHERE on it matches every row.
            ffi::sqlite3_db_config(db.as_ptr(), ffi::SQLITE_DBCONFIG_DQS_DML, 0, ptr::null_mut::<c_int>());
            ffi::sqlite3_set_authorizer(db.as_ptr(), Some(authorize), context);
            ffi::sqlite3_update_hook(db.as_ptr(), Some(note_write), context);
            ffi::sqlite3_progress_handler(db.as_ptr(), STEPS_BETWEEN_CHECKS, Some(spend), context);
            ffi::sqlite3_limit(db.as_ptr(), ffi::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
        };
        Ok(Self { db, watch, usual_length_limit, strftime, _lock: lock })
    }

    /// Runs one statement, and gives the rows that it inserted or updated.
    pub fn run(&mut self, sql: &str) -> Result<Vec<RowId>, Failure> {
        let length = c_int::try_from(sql.len()).map_err(|_| Failure::OverBudget("2 GiB of text".to_owned()))?;
        let mut statement = ptr::null_mut();
        // SAFETY: `sql` is valid for `length` bytes. `statement` is null or valid, SQLite accepts a null one in
        // each call here but `step`, and it is not used once finalized.
        let failure = unsafe {
            let prepared =
                ffi::sqlite3_prepare_v2(self.db.as_ptr(), sql.as_ptr().cast(), length, &mut statement, ptr::null_mut());
            let failure = if prepared != ffi::SQLITE_OK {
                Some(self.failure())
            } else if statement.is_null() {
                Some(Failure::Sql { message: "incomplete input".to_owned(), offset: None })
            } else if ffi::sqlite3_bind_parameter_count(statement) > 0 {
                Some(Failure::Parameter(text(ffi::sqlite3_bind_parameter_name(statement, 1)).unwrap_or("?").to_owned()))
            } else {
                let last =
                    std::iter::repeat_with(|| ffi::sqlite3_step(statement)).find(|&code| code != ffi::SQLITE_ROW);
                (last != Some(ffi::SQLITE_DONE)).then(|| self.failure())
            };
            ffi::sqlite3_finalize(statement);
            failure
        };
        // A short statement is never asked whether to go on.
        let failure = failure.or_else(|| self.watch.meter.limit_passed().map(Failure::OverBudget));
        let written = self.watch.written.take();
        failure.map_or(Ok(written), Err)
    }

    /// The tables that a statement or its triggers asked to write to.
    pub fn touched(&self) -> Vec<&'static Table> {
        self.watch.touched.borrow().clone()
    }

    pub fn meter(&self) -> Meter {
        self.watch.meter
    }

    /// Of the last `INSERT`, `UPDATE` or `DELETE`.
    pub fn has_changed_nothing(&self) -> bool {
        // SAFETY: the lock keeps `db` open.
        unsafe { ffi::sqlite3_changes(self.db.as_ptr()) == 0 }
    }

    /// `OR ROLLBACK`, an interruption and a full disk all end the transaction, and later statements would then commit.
    pub fn is_in_transaction(&self) -> bool {
        // SAFETY: the lock keeps `db` open.
        unsafe { ffi::sqlite3_get_autocommit(self.db.as_ptr()) == 0 }
    }

    fn failure(&self) -> Failure {
        let db = self.db.as_ptr();
        // SAFETY: the lock keeps `db` open, and the message is copied before any other call.
        let (code, message, offset) = unsafe {
            let message = text(ffi::sqlite3_errmsg(db)).unwrap_or_default().to_owned();
            (ffi::sqlite3_extended_errcode(db), message, ffi::sqlite3_error_offset(db))
        };
        let refusal = self.watch.refusal.take().or(self.strftime.take_refusal().map(Failure::ForbiddenFunction));
        refusal.unwrap_or_else(|| match code & 0xff {
            ffi::SQLITE_TOOBIG => Failure::OverBudget(format!("{} MiB for one value or row", LONGEST_VALUE >> 20)),
            ffi::SQLITE_FULL => {
                Failure::OverBudget(format!("the room on the disk, or {} MiB", self.watch.meter.budget.bytes >> 20))
            }
            _ if code == ffi::SQLITE_CONSTRAINT_UNIQUE => {
                Failure::Duplicate { message, rows_written: self.watch.written.borrow().len() }
            }
            ffi::SQLITE_ERROR | ffi::SQLITE_CONSTRAINT | ffi::SQLITE_MISMATCH => {
                Failure::Sql { message, offset: offset.try_into().ok() }
            }
            _ => Failure::Database(message),
        })
    }
}

impl Drop for Sandbox<'_> {
    fn drop(&mut self) {
        // SAFETY: the lock is still held, since fields are dropped after this.
        unsafe {
            ffi::sqlite3_set_authorizer(self.db.as_ptr(), None, ptr::null_mut());
            ffi::sqlite3_update_hook(self.db.as_ptr(), None, ptr::null_mut());
            ffi::sqlite3_progress_handler(self.db.as_ptr(), 0, None, ptr::null_mut());
            ffi::sqlite3_limit(self.db.as_ptr(), ffi::SQLITE_LIMIT_LENGTH, self.usual_length_limit);
        }
    }
}

fn refusal(action: c_int, first: &str, second: &str, stored_tables: &[String]) -> Option<Failure> {
    let table = first.to_lowercase();
    let is_content = Table::named(&table).is_some();
    let is_internal = ["sqlite_", "pragma_", "dbstat"].iter().any(|prefix| table.starts_with(prefix));
    match action {
        ffi::SQLITE_SELECT | ffi::SQLITE_RECURSIVE => None,
        ffi::SQLITE_FUNCTION => {
            FORBIDDEN_FUNCTIONS.contains(&second).then(|| Failure::ForbiddenFunction(second.to_owned()))
        }
        // A `WITH` table, or a function such as `json_each`.
        ffi::SQLITE_READ if !is_internal && !stored_tables.contains(&table) => None,
        ffi::SQLITE_READ | ffi::SQLITE_INSERT | ffi::SQLITE_UPDATE | ffi::SQLITE_DELETE => {
            (!is_content).then(|| Failure::ForbiddenTable(first.to_owned()))
        }
        _ => Some(Failure::ForbiddenStatement),
    }
}

/// # Safety
/// `pointer` is null or a C string that outlives the result.
pub(super) unsafe fn text<'a>(pointer: *const c_char) -> Option<&'a str> {
    // SAFETY: as the caller promises.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str().unwrap_or_default())
}

unsafe extern "C" fn authorize(
    context: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    _database: *const c_char,
    _trigger: *const c_char,
) -> c_int {
    // SAFETY: `context` is the sandbox's live `Watch`, and SQLite passes null or C strings that last for this call.
    let (watch, first, second) = unsafe { (&*context.cast::<Watch>(), text(first), text(second)) };
    // The update hook is not told when a table is emptied at once.
    if matches!(action, ffi::SQLITE_INSERT | ffi::SQLITE_UPDATE | ffi::SQLITE_DELETE) {
        let mut touched = watch.touched.borrow_mut();
        let table = first.and_then(Table::named).filter(|table| !touched.contains(table));
        touched.extend(table);
    }
    match refusal(action, first.unwrap_or_default(), second.unwrap_or_default(), &watch.stored_tables) {
        Some(refusal) => {
            watch.refusal.borrow_mut().get_or_insert(refusal);
            ffi::SQLITE_DENY
        }
        None => ffi::SQLITE_OK,
    }
}

unsafe extern "C" fn note_write(
    context: *mut c_void,
    action: c_int,
    _database: *const c_char,
    table: *const c_char,
    seq: i64,
) {
    // SAFETY: `context` is the sandbox's live `Watch`, and `table` is a C string that lasts for this call.
    let (watch, table) = unsafe { (&*context.cast::<Watch>(), text(table)) };
    if let Some(table) = table.and_then(Table::named).filter(|_| action != ffi::SQLITE_DELETE) {
        // A trigger may write the same row again.
        let (row, mut written) = (RowId { table, seq }, watch.written.borrow_mut());
        if written.last() != Some(&row) {
            written.push(row);
        }
    }
}

unsafe extern "C" fn spend(context: *mut c_void) -> c_int {
    // SAFETY: `context` is the sandbox's live `Watch`.
    let watch = unsafe { &*context.cast::<Watch>() };
    let (steps, most_steps) = (watch.steps.get() + STEPS_BETWEEN_CHECKS as u64, watch.meter.budget.steps);
    watch.steps.set(steps);
    let too_many_steps = (steps > most_steps).then(|| format!("{most_steps} SQLite steps"));
    let Some(limit) = too_many_steps.or_else(|| watch.meter.limit_passed()) else { return 0 };
    watch.refusal.borrow_mut().get_or_insert(Failure::OverBudget(limit));
    1
}

pub(super) fn memory_used() -> i64 {
    // SAFETY: it only reads a counter of SQLite's.
    unsafe { ffi::sqlite3_memory_used() }
}
