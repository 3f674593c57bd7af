//! The content tables in SQLite. `project` decides what is in them; this reads and writes their rows.

mod cells;
mod changes;
mod export;
mod mirror;
mod origins;
mod rows;
mod write;

use rusqlite::Connection;
use sqlx::SqliteConnection;

use super::Fault;
pub(super) use changes::{BOOKKEEPING, change_count, count_changes, stop_counting_changes};
pub use export::as_sql;
pub(super) use mirror::Mirror;
pub(super) use origins::{Origins, RowId, lowest_seed};
pub(super) use write::write;

/// Runs work on this thread, with the connection's own handle. A million rows through sqlx's channel would take seconds more.
pub(super) async fn directly<T>(
    connection: &mut SqliteConnection,
    work: impl FnOnce(&mut Connection) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let mut lock = connection.lock_handle().await?;
    #[allow(unsafe_code)]
    // SAFETY: the lock gives sole use of the handle until `direct` has been dropped, and that does not close it.
    let mut direct = unsafe { Connection::from_handle(lock.as_raw_handle().as_ptr()) }?;
    work(&mut direct)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::project::columns::{BLOCKS, TABLES, Table};
    use crate::store::Database;
    use crate::store::database::migrate_schema;

    #[tokio::test]
    async fn the_mapping_names_every_column_of_the_schema() {
        let mut connection = Database::Memory.open_to_write().await.unwrap();
        migrate_schema(&mut connection).await.unwrap();
        for table in TABLES {
            let query = sqlx::query_scalar("SELECT name FROM pragma_table_info(?) WHERE name <> 'seq'");
            let stored: Vec<String> = query.bind(table.name).fetch_all(&mut connection).await.unwrap();
            assert_eq!(table.column_names().collect::<BTreeSet<_>>(), stored.iter().map(String::as_str).collect());
        }
    }

    #[test]
    fn every_key_of_the_content_format_has_a_column() {
        let schema: serde_json::Value =
            serde_json::from_str(include_str!("../../../contracts/content.schema.json")).unwrap();
        for (section, list) in schema["properties"].as_object().unwrap() {
            let Some(entity) = list["items"]["$ref"].as_str() else { continue };
            let keys = schema.pointer(&entity[1..]).unwrap()["properties"].as_object().unwrap();
            let table = Table::named(section).unwrap();
            let stored: BTreeSet<_> = table.columns.iter().map(|column| column.key).collect();
            assert_eq!(stored, keys.keys().map(String::as_str).filter(|&key| key != "blocks").collect());
        }
        let keys = schema["$defs"]["block"]["properties"].as_object().unwrap();
        let stored: BTreeSet<_> = BLOCKS.columns.iter().map(|column| column.key).collect();
        assert_eq!(stored, keys.keys().map(String::as_str).chain(["schedule"]).collect());
    }
}
