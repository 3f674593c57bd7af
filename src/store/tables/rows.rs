//! Reads rows as entities.

use serde_json::{Map, Value};
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, SqliteConnection, TypeInfo, ValueRef};

use super::{Column, Form, RowId, Table};
use crate::problem::{At, Code, Problem, quoted};
use crate::source::{number, parse_fragment};
use crate::store::Fault;

const ROWS_PER_PAGE: usize = 5000;

pub(super) struct Entity {
    pub row: RowId,
    pub keys: Map<String, Value>,
    /// Cells that could not be read. Their pointers start at the entity.
    pub problems: Vec<Problem>,
}

/// Passes on rows in the order of insertion: all of them, or at least those whose first column is one of `ids`.
pub(super) async fn read(
    connection: &mut SqliteConnection,
    table: &'static Table,
    ids: Option<&[&str]>,
    mut take: impl FnMut(Entity),
) -> Result<(), Fault> {
    let (columns, names) = (table.columns, table.column_names().collect::<Vec<_>>().join(", "));
    // An id that is not plain ASCII may be another spelling of a wanted one.
    let wanted =
        format!("{0} IN (SELECT value FROM json_each(?2)) OR {0} <> trim({0}) OR {0} GLOB '*[^ -~]*'", columns[0].name);
    let sql = format!(
        "SELECT {names}, seq FROM {} WHERE seq >= ?1 AND (?2 IS NULL OR {wanted}) ORDER BY seq LIMIT {ROWS_PER_PAGE}",
        table.name
    );
    let ids = ids.map(serde_json::to_string).transpose()?;
    let mut next_seq = Some(i64::MIN);
    while let Some(first_seq) = next_seq.take() {
        let page = sqlx::query(AssertSqlSafe(sql.as_str())).bind(first_seq).bind(&ids);
        for row in page.fetch_all(&mut *connection).await? {
            let seq: i64 = row.try_get(columns.len())?;
            let mut entity = Entity { row: RowId { table, seq }, keys: Map::new(), problems: Vec::new() };
            for (index, column) in columns.iter().enumerate() {
                entity.add(column, cell(&row, index)?);
            }
            take(entity);
            next_seq = seq.checked_add(1);
        }
    }
    Ok(())
}

/// None for what JSON cannot hold: a blob, infinity, or text that is not UTF-8.
fn cell(row: &SqliteRow, index: usize) -> Result<Option<Value>, Fault> {
    let raw = row.try_get_raw(index)?;
    Ok(match raw.type_info().name() {
        _ if raw.is_null() => Some(Value::Null),
        "INTEGER" => Some(row.try_get::<i64, _>(index)?.into()),
        "REAL" => number(row.try_get(index)?),
        "TEXT" => row.try_get::<String, _>(index).ok().map(Value::String),
        _ => None,
    })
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
