//! An entity's JSON as the cells of its row.

use std::borrow::Cow;
use std::fmt;

use rusqlite::types::{ToSql, ToSqlOutput, Value, ValueRef};
use serde::de::{DeserializeSeed, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use crate::project::columns::{BLOCKS, Form, Table};

#[derive(Clone)]
pub enum Cell<'a> {
    Null,
    Text(Cow<'a, str>),
    /// A number, `true` or `false`.
    Literal(&'a str),
}

/// One entity that has met the contract. It borrows from the JSON, since a first start writes millions.
#[derive(Default)]
pub struct Row<'a> {
    /// One for each column.
    pub cells: Vec<Cell<'a>>,
    blocks: Vec<&'a RawValue>,
}

impl<'a> Row<'a> {
    pub fn of(table: &Table, json: &'a str) -> serde_json::Result<Self> {
        Columns(table).deserialize(&mut serde_json::Deserializer::from_str(json))
    }

    pub fn of_a_setting(name: &'a str, json: &'a str) -> Self {
        Self { cells: vec![Cell::Text(name.into()), Cell::Text(json.into())], blocks: Vec::new() }
    }

    /// Of a schedule. Each names it.
    pub fn blocks(&self) -> impl Iterator<Item = serde_json::Result<Self>> {
        self.blocks.iter().map(|json| {
            let mut block = Self::of(&BLOCKS, json.get())?;
            let named = BLOCKS.columns.iter().zip(&mut block.cells).filter(|(column, _)| column.key == "schedule");
            named.for_each(|(_, cell)| cell.clone_from(&self.cells[0]));
            Ok(block)
        })
    }
}

struct Columns<'t>(&'t Table);

impl<'de> DeserializeSeed<'de> for Columns<'_> {
    type Value = Row<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Row<'de>, D::Error> {
        deserializer.deserialize_map(self)
    }
}

/// Text is borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for Columns<'_> {
    type Value = Row<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an entity")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut keys: M) -> Result<Row<'de>, M::Error> {
        let mut row = Row { cells: vec![Cell::Null; self.0.columns.len()], blocks: Vec::new() };
        while let Some(key) = keys.next_key::<&str>()? {
            let Some(index) = self.0.columns.iter().position(|column| column.key == key) else {
                // The one key without a column.
                row.blocks = keys.next_value()?;
                continue;
            };
            match self.0.columns[index].form {
                Form::Axis(_) => {
                    let numbers: SmallVec<[&RawValue; 3]> = keys.next_value()?;
                    row.cells[index..].iter_mut().zip(numbers).for_each(|(cell, it)| *cell = Cell::Literal(it.get()));
                }
                form => {
                    row.cells[index] = match keys.next_value::<&RawValue>()?.get() {
                        "null" => Cell::Null,
                        json if matches!(form, Form::Json | Form::JsonOrText) => Cell::Text(json.into()),
                        json if json.starts_with('"') => {
                            Cell::Text(serde_json::from_str::<Text>(json).map_err(serde::de::Error::custom)?.0)
                        }
                        json => Cell::Literal(json),
                    }
                }
            }
        }
        Ok(row)
    }
}

impl ToSql for Cell<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(match self {
            Self::Null => ToSqlOutput::Borrowed(ValueRef::Null),
            Self::Text(text) => ToSqlOutput::from(&**text),
            Self::Literal(flag @ ("true" | "false")) => (*flag == "true").into(),
            Self::Literal(number) => ToSqlOutput::Owned(number.parse().map_or(Value::Null, Value::Real)),
        })
    }
}
