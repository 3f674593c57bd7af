//! The calendar and the vocabulary may be spread over several sheets, each of which gives some of their keys.

use serde_json::Value;

use super::rows::Rows;
use crate::check::{EntityReader, Origin};
use crate::content::document::{Entities, Section, parsed};
use crate::problem::Problem;

/// The setting that its table has now. None for a section that is a list.
pub fn in_rows(section: Section, rows: &Rows) -> Option<Value> {
    let mut found = None;
    if !section.is_a_list() {
        rows.each(|_, run, json| {
            // A database's row has the setting under `value`.
            let row: Value = parsed(json);
            found = if rows.batches[run.batch].is_checked { Some(row) } else { row.get("value").cloned() };
        });
    }
    found
}

pub fn value_of(setting: &Entities) -> Value {
    setting.parsed().next().unwrap_or_default()
}

pub fn keys_of(setting: &Value) -> impl Iterator<Item = &String> {
    setting.as_object().into_iter().flat_map(|keys| keys.keys())
}

/// The new keys over the old. Those that may not be together add a problem.
pub fn joined(section: Section, old: Value, new: &Entities, problems: &mut Vec<Problem>) -> Entities {
    let (Value::Object(mut keys), Value::Object(more)) = (old, value_of(new)) else { return new.clone() };
    keys.extend(more);
    let mut reader = EntityReader::new(Origin::File, false);
    let joined = reader.value(section, 0, keys.into()).into_iter().collect();
    problems.extend(reader.findings.problems);
    joined
}
