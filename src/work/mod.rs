//! Counts the rows that the core looks at, so that tests can hold costs to their size without a clock.
//!
//! Outside this crate's own tests it compiles to nothing.

#[cfg(test)]
thread_local! {
    static ROWS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

#[inline(always)]
pub fn count_a_row() {
    #[cfg(test)]
    ROWS.set(ROWS.get() + 1);
}

/// On this thread so far.
#[cfg(test)]
pub fn rows_counted() -> u64 {
    ROWS.get()
}
