//! `strftime` is how a seed shifts times, but it can also read the machine's clock and zone. Only the values of its
//! arguments tell which, so a seed gets this one, which looks at them and then asks SQLite's own.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CString, c_int};
use std::ptr::{self, NonNull};
use std::rc::Rc;

use libsqlite3_sys as ffi;

use super::sandbox::text;

pub struct TimelessStrftime {
    db: NonNull<ffi::sqlite3>,
    shared: Rc<Shared>,
}

struct Shared {
    /// An empty database, in which the name still means SQLite's own function.
    scratch: *mut ffi::sqlite3,
    /// The call that was refused last.
    refusal: Cell<Option<String>>,
}

impl TimelessStrftime {
    /// # Safety
    /// The caller has sole use of the open `db` until the result is dropped.
    pub unsafe fn install(db: NonNull<ffi::sqlite3>) -> std::io::Result<Self> {
        let mut scratch = ptr::null_mut();
        // SAFETY: `drop` removes the function before `shared` is freed, and closes `scratch`, which may be null.
        unsafe {
            let opened = ffi::sqlite3_open(c":memory:".as_ptr(), &mut scratch);
            let this = Self { db, shared: Rc::new(Shared { scratch, refusal: Cell::new(None) }) };
            let is_installed = opened == ffi::SQLITE_OK && this.define(Some(call)) == ffi::SQLITE_OK;
            is_installed.then_some(this).ok_or(std::io::ErrorKind::OutOfMemory.into())
        }
    }

    pub fn take_refusal(&self) -> Option<String> {
        self.shared.refusal.take()
    }

    fn define(&self, function: Option<Function>) -> c_int {
        let (name, data) = (c"strftime".as_ptr(), Rc::as_ptr(&self.shared).cast_mut().cast());
        // SAFETY: `db` is open and ours, as the caller of `install` promised.
        unsafe {
            ffi::sqlite3_create_function_v2(
                self.db.as_ptr(),
                name,
                -1,
                ffi::SQLITE_UTF8,
                data,
                function,
                None,
                None,
                None,
            )
        }
    }
}

impl Drop for TimelessStrftime {
    fn drop(&mut self) {
        self.define(None);
        // SAFETY: every statement on it has been finalized, and nothing can call it any more.
        unsafe { ffi::sqlite3_close(self.shared.scratch) };
    }
}

type Function = unsafe extern "C" fn(*mut ffi::sqlite3_context, c_int, *mut *mut ffi::sqlite3_value);

/// The word that would read the clock or the zone, among the arguments after the format.
fn machine_word(arguments: &[&str]) -> Option<&'static str> {
    let Some((time, modifiers)) = arguments.split_first() else { return Some("now") };
    let reads_the_clock = ["now", "subsec", "subsecond"].into_iter().find(|word| word.eq_ignore_ascii_case(time));
    let is_given = |word: &&str| modifiers.iter().any(|modifier| modifier.eq_ignore_ascii_case(word));
    reads_the_clock.or_else(|| ["localtime", "utc"].into_iter().find(is_given))
}

unsafe extern "C" fn call(context: *mut ffi::sqlite3_context, count: c_int, values: *mut *mut ffi::sqlite3_value) {
    // SAFETY: the user data is a live `Shared`, and SQLite passes `count` values that last for this call. A null
    // statement is accepted by `bind` and `finalize`, and is not stepped. The result is copied before it is finalized.
    unsafe {
        let shared = &*ffi::sqlite3_user_data(context).cast::<Shared>();
        let values: Vec<_> = (0..count as usize).map(|index| *values.add(index)).collect();
        let word = |value: &*mut ffi::sqlite3_value| match ffi::sqlite3_value_type(*value) {
            ffi::SQLITE_TEXT | ffi::SQLITE_BLOB => text(ffi::sqlite3_value_text(*value).cast()).unwrap_or_default(),
            _ => "",
        };
        if let Some(word) = machine_word(&values.iter().skip(1).map(word).collect::<Vec<_>>()) {
            shared.refusal.set(Some(format!("strftime('{word}')")));
            return ffi::sqlite3_result_error_code(context, ffi::SQLITE_ERROR);
        }
        let sql = CString::new(format!("SELECT strftime({})", vec!["?"; values.len()].join(","))).unwrap_or_default();
        let mut statement = ptr::null_mut();
        let prepared = ffi::sqlite3_prepare_v2(shared.scratch, sql.as_ptr(), -1, &mut statement, ptr::null_mut());
        for (value, place) in values.into_iter().zip(1..) {
            ffi::sqlite3_bind_value(statement, place, value);
        }
        match if prepared == ffi::SQLITE_OK { ffi::sqlite3_step(statement) } else { prepared } {
            ffi::SQLITE_ROW => ffi::sqlite3_result_value(context, ffi::sqlite3_column_value(statement, 0)),
            code => ffi::sqlite3_result_error_code(context, code),
        }
        ffi::sqlite3_finalize(statement);
    }
}
