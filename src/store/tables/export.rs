//! A content document as an SQL seed.

use serde_json::{Value, json};

use super::cells::{Cell, Row};
use crate::content::document::Section::{self, *};
use crate::project::columns::{BLOCKS, SETTINGS, Table};

const ROWS_PER_STATEMENT: usize = 500;
/// A block is named after its activity as it is inserted, so the activities come before it.
const LISTS: [Section; 9] = [Facts, Activities, Locations, Links, Items, Chains, Needs, Schedules, Npcs];

pub fn as_sql(document: &Value) -> serde_json::Result<String> {
    let settings = Section::ALL.into_iter().filter(|section| !section.is_a_list()).map(Section::name);
    let settings = settings.filter_map(|name| Some(json!({"id": name, "value": document.get(name)?}))).collect();
    let lists = LISTS.map(|it| (Table::of(it), document[it.name()].as_array().cloned().unwrap_or_default()));
    let mut statements = Vec::new();
    for (table, entities) in [(&SETTINGS, settings)].into_iter().chain(lists) {
        let texts: Vec<String> = entities.iter().map(Value::to_string).collect();
        let rows = texts.iter().map(|json| Row::of(table, json)).collect::<Result<Vec<_>, _>>()?;
        statements.extend(inserts(table, &rows));
        statements.extend(inserts(&BLOCKS, &rows.iter().flat_map(Row::blocks).collect::<Result<Vec<_>, _>>()?));
    }
    Ok(statements.join("\n"))
}

fn inserts(table: &Table, rows: &[Row]) -> Vec<String> {
    let is_used = |index: &usize| rows.iter().any(|row| !matches!(row.cells[*index], Cell::Null));
    let used: Vec<usize> = (0..table.columns.len()).filter(is_used).collect();
    let names = used.iter().map(|index| table.columns[*index].name).collect::<Vec<_>>().join(", ");
    let row =
        |row: &Row| format!("    ({})", used.iter().map(|it| literal(&row.cells[*it])).collect::<Vec<_>>().join(", "));
    let insert = |rows: &[Row]| {
        format!(
            "INSERT INTO {} ({names}) VALUES\n{};\n",
            table.name,
            rows.iter().map(row).collect::<Vec<_>>().join(",\n")
        )
    };
    rows.chunks(ROWS_PER_STATEMENT).map(insert).collect()
}

fn literal(cell: &Cell) -> String {
    match cell {
        Cell::Null => "NULL".to_owned(),
        // A seed's line endings are made alike when it is read, and it cannot hold a NUL.
        Cell::Text(text) => format!(
            "'{}'",
            text.replace('\'', "''").replace('\r', "' || char(13) || '").replace('\0', "' || char(0) || '")
        ),
        Cell::Literal(literal) => literal.to_uppercase(),
    }
}
