//! Schedules as a sheet. A value goes into its own column if it reads back the same from there, else into `json`.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::columns::{Column, HEADINGS};
use super::grid::{guarded, trimmed};
use super::{merge, nested};

type Cells = BTreeMap<String, String>;

/// The headings, then a row for each block. `schedules` is that section of a document.
pub fn as_rows(schedules: &[Value]) -> Vec<Vec<String>> {
    let mut rows: Vec<Cells> = Vec::new();
    for schedule in schedules {
        let blocks = schedule["blocks"].as_array().map_or(&[][..], Vec::as_slice);
        let own =
            schedule.as_object().into_iter().flatten().filter(|(key, _)| !["id", "blocks"].contains(&key.as_str()));
        let heading = |key: &str| if key == "allow" { "schedule:allow".to_owned() } else { key.to_owned() };
        let mut first =
            cells(own.map(|(key, value)| (heading(key), vec![key.as_str()], value)), "schedule:json", false);
        if blocks.is_empty() && first.is_empty() {
            first.insert("schedule:json".to_owned(), "{}".to_owned());
        }
        let id = ("schedule".to_owned(), schedule["id"].as_str().unwrap_or_default().to_owned());
        let mut blocks = blocks.iter().map(|block| cells(leaves(block).into_iter(), "json", true));
        first.extend(blocks.next().unwrap_or_default());
        rows.extend([first].into_iter().chain(blocks).map(|row| row.into_iter().chain([id.clone()]).collect()));
    }
    let required = ["schedule", "start", "end", "activity", "location"].map(str::to_owned);
    let mut headings: Vec<&String> = rows.iter().flat_map(Cells::keys).chain(&required).collect();
    headings
        .sort_by_key(|heading| (HEADINGS.iter().position(|(name, _)| name == heading).unwrap_or(usize::MAX), *heading));
    headings.dedup();
    let row = |cells: &Cells| {
        headings.iter().map(|heading| cells.get(*heading).map_or_else(String::new, |it| guarded(it))).collect()
    };
    [headings.iter().map(|heading| (*heading).clone()).collect()].into_iter().chain(rows.iter().map(row)).collect()
}

/// A block's values, each with its heading and path.
fn leaves(block: &Value) -> Vec<(String, Vec<&str>, &Value)> {
    let mut leaves = Vec::new();
    let mut open = vec![(Vec::new(), block)];
    while let Some((path, value)) = open.pop() {
        match (&path[..], value) {
            ([] | ["when" | "meta"] | ["when", "facts"], Value::Object(keys)) if !keys.is_empty() => {
                open.extend(keys.iter().map(|(key, value)| ([&path[..], &[key.as_str()]].concat(), value)));
            }
            (["when", "facts", fact], _) => leaves.push((format!("fact:{fact}"), path, value)),
            (["meta", key], _) => leaves.push((format!("meta:{key}"), path, value)),
            _ => leaves.push((path.last().copied().unwrap_or_default().to_owned(), path, value)),
        }
    }
    leaves
}

fn cells<'a>(
    leaves: impl Iterator<Item = (String, Vec<&'a str>, &'a Value)>,
    overflow: &str,
    is_of_a_block: bool,
) -> Cells {
    let (mut cells, mut rest) = (Cells::new(), Value::Object(Map::new()));
    for (heading, path, value) in leaves {
        let text = spelt(value);
        let column = Column::headed(&heading).filter(|it| it.path() == path && it.is_of_the_block() == is_of_a_block);
        let is_tidy = |text: &str| !text.is_empty() && text == trimmed(text) && !text.contains(['\r', '\0']);
        let expected = if matches!(path[..], ["when", "facts", _]) { as_typed(value) } else { value.clone() };
        if is_tidy(&text) && is_tidy(&heading) && column.is_some_and(|it| it.read(&text) == Ok(expected)) {
            cells.insert(heading, text);
        } else {
            merge(&mut rest, nested(&path, value.clone()));
        }
    }
    cells.extend(rest.as_object().filter(|keys| !keys.is_empty()).map(|_| (overflow.to_owned(), rest.to_string())));
    cells
}

fn spelt(value: &Value) -> String {
    let part = |key| value.get(key).map(spelt);
    match value {
        Value::String(text) => text.clone(),
        Value::Array(entries) => entries.iter().map(spelt).collect::<Vec<_>>().join("|"),
        Value::Object(_) => match (part("days"), part("min"), part("max"), part("not")) {
            (Some(days), ..) if value["offset"] == 0 => days,
            (Some(days), ..) => format!("{days}+{}", value["offset"]),
            (_, Some(min), Some(max), _) => format!("{min}..{max}"),
            (_, Some(min), ..) => format!(">={min}"),
            (_, _, Some(max), _) => format!("<={max}"),
            (.., not) => format!("not {}", not.unwrap_or_default()),
        },
        other => other.to_string(),
    }
}

/// A fact's test as a sheet first gives it, with its values still text.
fn as_typed(test: &Value) -> Value {
    match test {
        Value::Array(values) => values.iter().map(as_typed).collect(),
        Value::Object(bounds) => {
            bounds.iter().map(|(key, it)| (key.clone(), if key == "not" { as_typed(it) } else { it.clone() })).collect()
        }
        value => spelt(value).into(),
    }
}
