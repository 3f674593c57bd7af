//! Reads rows as entities.

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::{Map, Value};

use super::origins::attribute;
use crate::content::json_text;
use crate::problem::{At, Code, Problem, quoted};
use crate::project::columns::{Column, Form, Table};
use crate::project::{Rows, RowsReader};
use crate::source::{number, parse_fragment};
use crate::store::Fault;

#[derive(Default)]
struct Entity {
    keys: Map<String, Value>,
    /// Cells that could not be read. Their pointers start at the entity.
    problems: Vec<Problem>,
}

/// All the rows of a table, or the one with that id.
pub(super) fn read(db: &Connection, table: &Table, id: Option<&str>) -> Result<Rows, Fault> {
    let names = table.column_names().collect::<Vec<_>>().join(", ");
    let filter = if id.is_some() { "WHERE id = ?" } else { "" };
    let mut select = db.prepare(&format!("SELECT {names}, seq FROM {} {filter} ORDER BY seq", table.name))?;
    let (mut stored, mut rows) = (select.query(rusqlite::params_from_iter(id))?, RowsReader::default());
    while let Some(row) = stored.next()? {
        let mut entity = Entity::default();
        for (index, column) in table.columns.iter().enumerate() {
            entity.add(column, cell(row.get_ref(index)?));
        }
        rows.push(row.get(table.columns.len())?, &json_text(&entity.keys), entity.problems);
    }
    let mut rows = rows.finish();
    attribute(db, table, &mut rows)?;
    Ok(rows)
}

/// None for what JSON cannot hold: a blob, infinity, or text that is not UTF-8.
fn cell(stored: ValueRef) -> Option<Value> {
    match stored {
        ValueRef::Null => Some(Value::Null),
        ValueRef::Integer(whole) => Some(whole.into()),
        ValueRef::Real(real) => number(real),
        ValueRef::Text(bytes) => str::from_utf8(bytes).ok().map(Value::from),
        ValueRef::Blob(_) => None,
    }
}

impl Entity {
    fn add(&mut self, column: &Column, cell: Option<Value>) {
        let at = At::ROOT.key(column.key);
        let value = match (cell, column.form) {
            (None, _) => {
                let message = format!("{} holds neither text nor an ordinary number", quoted(column.name));
                return self.problems.push(Problem::new(Code::Contract, at, message, "write text or a number"));
            }
            (Some(Value::Null), _) => return,
            (Some(value), Form::Axis(axis)) => {
                // A missing number stays null, for the contract to name.
                let position = self.keys.entry(column.key).or_insert_with(|| vec![Value::Null; 2].into());
                if let Value::Array(numbers) = position {
                    numbers.resize(numbers.len().max(axis + 1), Value::Null);
                    numbers[axis] = value;
                }
                return;
            }
            (Some(value), Form::Flag) => flag(&value).map_or(value, Value::Bool),
            (Some(Value::String(text)), Form::JsonOrText) => {
                let literal = parse_fragment(&text, at).0.or_else(|| text.to_lowercase().parse().ok().map(Value::Bool));
                literal.unwrap_or(Value::String(text))
            }
            (Some(Value::String(text)), Form::Json) => {
                let (value, problems) = parse_fragment(&text, at);
                self.problems.extend(problems);
                let Some(value) = value else { return };
                value
            }
            (Some(value), _) => value,
        };
        self.keys.insert(column.key.to_owned(), value);
    }
}

fn flag(value: &Value) -> Option<bool> {
    match value {
        Value::String(text) => text.trim().to_lowercase().parse().ok(),
        _ => value.as_u64().filter(|&bit| bit <= 1).map(|bit| bit == 1),
    }
}
