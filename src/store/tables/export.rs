//! A content document as an SQL seed.

use serde_json::{Value, json};

use super::write::cell;
use super::{BLOCKS, ROWS_PER_STATEMENT, SCHEDULES, SECTIONS, SETTING_NAMES, SETTINGS, Table};

pub fn as_sql(document: &Value) -> String {
    let list = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
    let settings = SETTING_NAMES.into_iter().filter_map(|name| Some(json!({"id": name, "value": document.get(name)?})));
    let mut statements = inserts(&SETTINGS, &settings.collect::<Vec<_>>());
    for table in SECTIONS {
        let entities = list(&document[table.name]);
        statements.extend(inserts(table, &entities));
        if *table == SCHEDULES {
            let blocks = entities.iter().flat_map(|schedule| {
                list(&schedule["blocks"]).into_iter().map(|mut block| {
                    block["schedule"] = schedule["id"].clone();
                    block
                })
            });
            statements.extend(inserts(&BLOCKS, &blocks.collect::<Vec<_>>()));
        }
    }
    statements.join("\n")
}

fn inserts(table: &Table, entities: &[Value]) -> Vec<String> {
    let used: Vec<_> =
        table.columns.iter().filter(|column| entities.iter().any(|it| !cell(column, it).is_null())).collect();
    let names = used.iter().map(|column| column.name).collect::<Vec<_>>().join(", ");
    let row = |entity: &Value| {
        let cells = used.iter().map(|column| literal(&cell(column, entity)));
        format!("    ({})", cells.collect::<Vec<_>>().join(", "))
    };
    let insert = |rows: &[Value]| {
        format!(
            "INSERT INTO {} ({names}) VALUES\n{};\n",
            table.name,
            rows.iter().map(row).collect::<Vec<_>>().join(",\n")
        )
    };
    entities.chunks(ROWS_PER_STATEMENT).map(insert).collect()
}

fn literal(value: &Value) -> String {
    match value {
        // A seed's line endings are made alike when it is read, and it cannot hold a NUL.
        Value::String(text) => format!(
            "'{}'",
            text.replace('\'', "''").replace('\r', "' || char(13) || '").replace('\0', "' || char(0) || '")
        ),
        other => other.to_string().to_uppercase(),
    }
}
