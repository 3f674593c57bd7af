//! Does to the tables what `project` has done to its rows.

use std::collections::HashSet;

use rusqlite::{Connection, OptionalExtension, Statement};

use super::Origins;
use super::cells::{Cell, Row};
use crate::content::Id;
use crate::content::document::{Head, Section};
use crate::project::columns::{BLOCKS, Table};
use crate::project::{Change, Origin};
use crate::store::Fault;

pub(in crate::store) fn write(db: &Connection, changes: &[Change]) -> Result<(), Fault> {
    let mut origins = Origins::default();
    for change in changes {
        if change.section == Section::Schedules {
            delete_blocks(db, change)?;
        }
        let mut delete = db.prepare(&format!("DELETE FROM {} WHERE seq = ?", Table::of(change.section).name))?;
        change.removed.iter().try_for_each(|seq| delete.execute([seq]).map(drop))?;
        let mut update = db.prepare("UPDATE npcs SET schedule_id = ? WHERE seq = ?")?;
        change.rescheduled.iter().try_for_each(|(seq, id)| update.execute((id.as_deref(), seq)).map(drop))?;
        insert(db, change, &mut origins)?;
    }
    origins.save(db)
}

/// SQL may have spelt a schedule's id in another way, or have written its blocks before the schedule.
fn delete_blocks(db: &Connection, change: &Change) -> Result<(), Fault> {
    let id_in = |row: &rusqlite::Row| Ok(Id::from(row.get_ref(0)?.as_str().unwrap_or_default()));
    let mut ids: HashSet<Id> = change.entities.parsed().map(|head: Head| head.id).collect();
    let mut select = db.prepare("SELECT id FROM schedules WHERE seq = ?")?;
    for seq in &change.removed {
        ids.extend(select.query_one([seq], id_in).optional()?);
    }
    let mut select = db.prepare("SELECT DISTINCT schedule_id FROM blocks WHERE typeof(schedule_id) = 'text'")?;
    let spellings: Vec<String> = select.query_map([], |row| row.get(0))?.flatten().collect();
    let mut delete = db.prepare("DELETE FROM blocks WHERE schedule_id = ?")?;
    for spelling in spellings.iter().filter(|it| ids.contains(&Id::from(it.as_str()))) {
        delete.execute([spelling])?;
    }
    Ok(())
}

/// SQLite takes about as long to start a statement as to insert a row.
const ROWS_AT_ONCE: usize = 32;

struct Inserter<'a> {
    table: &'static Table,
    one: Statement<'a>,
    many: Statement<'a>,
    /// How many rows are still to go through `many`.
    batched: usize,
}

impl<'a> Inserter<'a> {
    /// At least `count` rows must follow. One that repeats an id is an error of its file, which is reported in better
    /// words than SQLite's.
    fn new(db: &'a Connection, table: &'static Table, count: usize) -> Result<Self, Fault> {
        let names = table.column_names().collect::<Vec<_>>().join(", ");
        let prepare = |rows: usize| {
            let values = vec![format!("(?{})", ", ?".repeat(table.columns.len())); rows].join(", ");
            db.prepare(&format!("INSERT OR IGNORE INTO {} (seq, {names}) VALUES {values}", table.name))
        };
        let batched = count - count % ROWS_AT_ONCE;
        Ok(Self { table, one: prepare(1)?, many: prepare(batched.clamp(1, ROWS_AT_ONCE))?, batched })
    }

    fn insert(&mut self, seq: i64, row: &Row) -> Result<(), Fault> {
        let (statement, place) = match self.batched {
            0 => (&mut self.one, 0),
            left => (&mut self.many, left.next_multiple_of(ROWS_AT_ONCE) - left),
        };
        let first = 1 + place * (1 + self.table.columns.len());
        statement.raw_bind_parameter(first, seq)?;
        for (parameter, cell) in (first + 1..).zip(&row.cells).filter(|(_, cell)| !matches!(cell, Cell::Null)) {
            statement.raw_bind_parameter(parameter, cell)?;
        }
        self.batched = self.batched.saturating_sub(1);
        if self.batched.is_multiple_of(ROWS_AT_ONCE) {
            statement.raw_execute()?;
            statement.clear_bindings();
        }
        Ok(())
    }
}

fn insert(db: &Connection, change: &Change, origins: &mut Origins) -> Result<(), Fault> {
    let (section, mut entities) = (change.section, change.entities.reader());
    let count = change.placed.iter().map(|(_, indexes)| indexes.len()).sum();
    let (mut rows, mut blocks) = (Inserter::new(db, Table::of(section), count)?, Inserter::new(db, &BLOCKS, 0)?);
    let mut last_block: i64 = db.query_one("SELECT ifnull(max(seq), 0) FROM blocks", [], |row| row.get(0))?;
    for (first, indexes) in change.placed.iter().cloned() {
        let seqs = first..=first + (indexes.len() as i64 - 1);
        origins.push(rows.table, seqs.clone(), change.origin.after(indexes.start));
        for (seq, index) in seqs.zip(indexes) {
            let json = entities.get_next(index).unwrap_or_default();
            let row =
                if section.is_a_list() { Row::of(rows.table, json)? } else { Row::of_a_setting(section.name(), json) };
            rows.insert(seq, &row)?;
            let before = last_block;
            for block in row.blocks() {
                last_block = last_block.saturating_add(1);
                blocks.insert(last_block, &block?)?;
            }
            if last_block > before {
                let origin = Origin { list: Some(format!("/schedules/{index}/blocks")), position: 0, ..change.origin };
                origins.push(&BLOCKS, before + 1..=last_block, origin);
            }
        }
    }
    Ok(())
}
