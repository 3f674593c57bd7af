//! Which seed, and which place in it, last wrote each row.

use std::ops::RangeInclusive;

use rusqlite::Connection;

use crate::project::columns::Table;
use crate::project::{Origin, Rows, Writing};
use crate::store::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowId {
    pub table: &'static Table,
    pub seq: i64,
}

/// Runs of rows that follow each other from one statement or list, in the order of writing.
#[derive(Debug, Default)]
pub struct Origins(Vec<(&'static Table, RangeInclusive<i64>, Origin)>);

impl Origins {
    /// `origin` is that of the first row.
    pub fn push(&mut self, table: &'static Table, seqs: RangeInclusive<i64>, origin: Origin) {
        match self.0.last_mut() {
            Some((last_table, last, first))
                if *last_table == table
                    && last.end().checked_add(1) == Some(*seqs.start())
                    && first.after(seqs.start().abs_diff(*last.start()) as usize) == origin =>
            {
                *last = *last.start()..=*seqs.end();
            }
            _ => self.0.push((table, seqs, origin)),
        }
    }

    pub(in crate::store) fn save(self, db: &Connection) -> Result<(), Fault> {
        let mut insert = db.prepare(
            "INSERT INTO row_origins (table_name, first_seq, last_seq, seed, pointer, position, is_sheet) \
             VALUES (?, ?, ?, ?, ?, ?, ?)",
        )?;
        for (table, seqs, Origin { seed, list, position, writing }) in self.0 {
            insert.execute((table.name, seqs.start(), seqs.end(), seed, list, position, writing as u8))?;
        }
        Ok(())
    }
}

pub(super) fn attribute(db: &Connection, table: &Table, rows: &mut Rows) -> Result<(), Fault> {
    let sql = "SELECT first_seq, last_seq, seed, pointer, position, is_sheet FROM row_origins WHERE table_name = ? ORDER BY id";
    let mut select = db.prepare(sql)?;
    let mut runs = select.query([table.name])?;
    while let Some(run) = runs.next()? {
        let (first, last, seed, list, position, writing) = run.try_into()?;
        let writing = Writing::from_repr(writing).unwrap_or(Writing::Sheet);
        rows.attribute(first..=last, &Origin { seed, list, position, writing });
    }
    Ok(())
}

/// That of the last write by RPC, or 0.
pub(in crate::store) fn lowest_seed(db: &Connection) -> Result<i64, Fault> {
    Ok(db.query_one("SELECT min(ifnull(min(seed), 0), 0) FROM row_origins", [], |row| row.get(0))?)
}
