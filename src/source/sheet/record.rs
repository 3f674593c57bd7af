//! One row's cells as keys and values.

use serde_json::{Map, Value, json};

use super::cells;
use super::columns::{Column, Form};
use super::faults::Fault;
use super::fillers::{has_content, is_a_dash};
use super::kinds::Kind;
use super::layout::Layout;
use super::rows::{Cell, Row};
use super::times::BARE_NUMBER;
use crate::content::Id;
use crate::problem::{Code, Problem, quoted};
use crate::time::Clock;

#[derive(Default)]
pub struct Record {
    /// Of the row's own entity. None if it fills only the cells of its group.
    pub keys: Option<Value>,
    /// Of its schedule, chain or need, each with its column.
    pub of_the_group: Vec<(usize, Value)>,
    /// The NPCs who follow its schedule, and their column.
    pub followers: (usize, Vec<Id>),
    /// A cell could not be read, so its key is missing.
    pub is_faulty: bool,
}

/// False if that would change a value that is there already.
pub fn merge(into: &mut Value, new: Value) -> bool {
    match (into, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.into_iter().all(|(key, it)| merge(old.entry(key).or_insert(Value::Null), it))
        }
        (old, new) if old.is_null() || *old == new => {
            *old = new;
            true
        }
        _ => false,
    }
}

pub fn nested(path: &[impl AsRef<str>], value: Value) -> Value {
    path.iter().rev().fold(value, |inner, key| Map::from_iter([(key.as_ref().to_owned(), inner)]).into())
}

pub fn disagreement<'a>(layout: &Layout<'a>, row: &Row, column: usize) -> Fault<'a> {
    layout.tab.refusal(row, column, "another cell gives this another value", "make them agree, or leave one empty")
}

impl Record {
    /// None for a row that is skipped or refused.
    pub fn of<'a>(layout: &Layout<'a>, row: &Row, faults: &mut Vec<Fault<'a>>) -> Option<Self> {
        has_content(layout, row, faults).then_some(())?;
        let (mut record, known) = (Self::default(), faults.len());
        let (mut keys, mut parts) = (json!({}), Vec::new());
        for cell in &row.cells {
            let Some(column) = layout.column(cell.column) else {
                faults.extend(without_a_heading(layout, row, cell));
                continue;
            };
            record.keys = record.keys.or((!column.is_of_the_group).then_some(Value::Null));
            let value = read(layout, row, cell, column, faults);
            let is_sound = match column.form {
                _ if value.is_null() => true,
                _ if column.is_of_followers() => record.follow(layout, row, cell, &value, faults),
                _ if column.is_of_the_group => {
                    record.of_the_group.push((cell.column, nested(&column.path, value)));
                    true
                }
                Form::Part(_) | Form::Axis(_) | Form::Opening(_) if !value.is_array() => {
                    parts.push((cell.column, column, value));
                    true
                }
                Form::Slot => true,
                Form::Span => merge(&mut keys, value),
                _ => merge(&mut keys, nested(&column.path, value)),
            };
            faults.extend((!is_sound).then(|| disagreement(layout, row, cell.column)));
        }
        if faults[known..].iter().all(|fault| !fault.problem.is_error()) {
            parts.sort_by_key(|(_, column, _)| &column.path);
            for parts in parts.chunk_by(|one, other| one.1.path == other.1.path) {
                match joined(parts) {
                    Ok(value) => keys[&parts[0].1.path[0]] = value,
                    Err((message, hint)) => faults.push(layout.tab.refusal(row, parts[0].0, message, hint)),
                }
            }
        }
        record.is_faulty = faults[known..].iter().any(|fault| fault.problem.is_error());
        Some(Self { keys: record.keys.map(|_| keys), ..record })
    }

    fn follow<'a>(
        &mut self,
        layout: &Layout<'a>,
        row: &Row,
        cell: &Cell,
        npcs: &Value,
        faults: &mut Vec<Fault<'a>>,
    ) -> bool {
        let names = npcs.as_array().map_or(std::slice::from_ref(npcs), Vec::as_slice);
        self.followers = (cell.column, names.iter().filter_map(Value::as_str).map(Id::from).collect());
        if npcs.is_string() && cells::list(&cell.text).count() > 1 {
            let message = format!("{} is read as the id of one NPC", quoted(&cell.text));
            let hint = "head the column `npcs`, which holds a list; there, a `|` after an id keeps its commas in it";
            let problem = Problem::new(Code::AmbiguousCell, "", message, hint);
            faults.push(layout.tab.fault_in(row, cell.column, problem).caused_by(hint));
        }
        true
    }
}

fn without_a_heading<'a>(layout: &Layout<'a>, row: &Row, cell: &Cell) -> Option<Fault<'a>> {
    let message = format!("{} is in a column without a heading", quoted(&cell.text));
    let hint = match layout.tab.is_of_a_workbook {
        true => "give the column one, such as `notes`",
        false => "give the column one, such as `notes`; if the cell before it goes on here, put that in double quotes",
    };
    let has_none = layout.meanings.get(cell.column).is_none_or(Option::is_none);
    has_none.then(|| layout.tab.refusal(row, cell.column, message, hint).caused_by(hint))
}

/// Null if it is refused.
pub fn read<'a>(layout: &Layout<'a>, row: &Row, cell: &Cell, column: &Column, faults: &mut Vec<Fault<'a>>) -> Value {
    // Among blocks, a dash has always been a name.
    if is_a_dash(&cell.text) && layout.kind != Kind::Blocks && column.form != Form::Flag {
        return Value::Null;
    }
    let is_no_error = if cell.is_guarded { Ok(()) } else { cells::no_error_value(&cell.text) };
    is_no_error.and_then(|()| column.read(&cell.text)).unwrap_or_else(|(fault, cure)| {
        let refusal = layout.tab.refusal(row, cell.column, format!("{} {fault}", quoted(&cell.text)), cure);
        faults.push(if fault == BARE_NUMBER { refusal.caused_by(BARE_NUMBER) } else { refusal });
        Value::Null
    })
}

/// One value from the columns that each hold a part of it.
fn joined(parts: &[(usize, &Column, Value)]) -> Result<Value, (&'static str, &'static str)> {
    let part = |form| parts.iter().find(|(_, column, _)| column.form == form).map(|(.., value)| value.clone());
    match parts[0].1.form {
        Form::Axis(_) => {
            let ground = part(Form::Axis(0)).zip(part(Form::Axis(1)));
            let position = ground.map(|(x, y)| [x, y].into_iter().chain(part(Form::Axis(2))).collect());
            position.ok_or(("a position needs both `x` and `y`", "fill in both, or neither"))
        }
        Form::Opening(_) => {
            let both = part(Form::Opening("start")).zip(part(Form::Opening("end")));
            let hours = both.map(|(start, end)| json!([{"start": start, "end": end}]));
            hours.ok_or(("opening hours need both `opens` and `closes`", "fill in both, or neither"))
        }
        _ => {
            let seconds = parts.iter().fold(0_i64, |sum, (.., it)| sum.saturating_add(it.as_i64().unwrap_or(0)));
            let clock = Clock::after_midnight(seconds).map(|clock| clock.to_string().into());
            clock.ok_or(("this is not a time from 00:00 to 48:00", "look at the unit in the heading"))
        }
    }
}
