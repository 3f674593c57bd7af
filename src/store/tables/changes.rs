//! Tells whether anyone has changed what content is composed from, without reading it.

use rusqlite::Connection;

use crate::project::columns::TABLES;
use crate::store::Fault;

/// With the content tables, all that content is composed from.
pub const BOOKKEEPING: [&str; 3] = ["applied_seeds", "row_origins", "repeatable_files"];

/// It differs after every change: one made by hand fires a trigger, and one of ours makes the triggers anew.
pub(in crate::store) fn change_count(db: &Connection) -> Result<i64, Fault> {
    let sql = "SELECT ifnull((max(count) << 32) + (SELECT schema_version FROM pragma_schema_version), -1) FROM content_changes";
    Ok(db.query_one(sql, [], |row| row.get(0))?)
}

fn for_each_trigger(db: &Connection, sql: impl Fn(&str, &str, &str) -> String) -> Result<(), Fault> {
    for table in TABLES.iter().map(|table| table.name).chain(BOOKKEEPING) {
        for verb in ["insert", "update", "delete"] {
            db.execute_batch(&sql(&format!("counts_{table}_{verb}"), verb, table))?;
        }
    }
    Ok(())
}

/// Before we write: a trigger on each row would double the time, and a seed may not touch the counter.
pub(in crate::store) fn stop_counting_changes(db: &Connection) -> Result<(), Fault> {
    for_each_trigger(db, |name, _, _| format!("DROP TRIGGER IF EXISTS {name}"))
}

/// In the same transaction, once we have written.
pub(in crate::store) fn count_changes(db: &Connection) -> Result<(), Fault> {
    db.execute("INSERT INTO content_changes SELECT 0 WHERE NOT EXISTS (SELECT * FROM content_changes)", [])?;
    for_each_trigger(db, |name, verb, table| {
        format!("CREATE TRIGGER {name} AFTER {verb} ON {table} BEGIN UPDATE content_changes SET count = count + 1; END")
    })
}
