//! Content as a document again, and as JSON that people can edit.

use serde_json::Value;

use super::number;
use crate::content::defs::Definitions;

/// One form for one content, however it was written: every block has its id, and no section is empty.
pub fn document_of(defs: &Definitions) -> Value {
    let mut document = serde_json::to_value(defs).unwrap_or_default();
    for (index, schedule) in defs.schedules.iter().enumerate() {
        for (listed, block) in schedule.blocks.iter().enumerate() {
            if let Some(keys) = document["schedules"][index]["blocks"][listed].as_object_mut() {
                keys.shift_insert(0, "id".to_owned(), block.effective_id().as_str().into());
            }
        }
    }
    if let Some(sections) = document.as_object_mut() {
        sections.retain(|_, section| section.as_array().is_none_or(|entities| !entities.is_empty()));
        sections.shift_insert(0, "format".to_owned(), 1.into());
    }
    tidy_numbers(&mut document);
    document
}

/// Writes 5.0 as 5.
pub fn tidy_numbers(value: &mut Value) {
    match value {
        Value::Array(entries) => entries.iter_mut().for_each(tidy_numbers),
        Value::Object(keys) => keys.values_mut().for_each(tidy_numbers),
        _ => *value = value.as_f64().and_then(number).unwrap_or_else(|| value.take()),
    }
}

/// Each entity, block and action is on a line of its own, so that a change to one is a one-line diff.
pub fn as_json(document: &Value) -> String {
    let sections = document.as_object().into_iter().flatten().map(|(name, section)| match section {
        Value::Array(entities) => format!("  \"{name}\": {}", lines(entities, 1)),
        setting => format!("  \"{name}\": {}", inline(setting, 1)),
    });
    format!("{{\n{}\n}}\n", sections.collect::<Vec<_>>().join(",\n"))
}

fn lines(entries: &[Value], depth: usize) -> String {
    let lines = entries.iter().map(|entry| format!("{}{}", "  ".repeat(depth + 1), inline(entry, depth + 1)));
    format!("[\n{}\n{}]", lines.collect::<Vec<_>>().join(",\n"), "  ".repeat(depth))
}

fn inline(value: &Value, depth: usize) -> String {
    match value {
        Value::Array(entries) => {
            format!("[{}]", entries.iter().map(|it| inline(it, depth)).collect::<Vec<_>>().join(", "))
        }
        Value::Object(keys) => {
            let keys = keys.iter().map(|(key, value)| {
                let is_long = ["blocks", "actions", "steps", "met_by"].contains(&key.as_str());
                let list = value.as_array().filter(|entries| is_long && !entries.is_empty());
                format!(
                    "{}: {}",
                    Value::from(key.as_str()),
                    list.map_or_else(|| inline(value, depth), |it| lines(it, depth))
                )
            });
            format!("{{{}}}", keys.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
