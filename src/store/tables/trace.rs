//! From a pointer into the assembled document back to its row.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::{RowId, SETTINGS};
use crate::problem::{Problem, listed, quoted, segments};

/// A row, and what a message calls it: one statement may write hundreds.
#[derive(Debug)]
pub(super) struct Traced {
    pub row: RowId,
    label: Option<Box<str>>,
}

/// A problem whose pointer starts at the row's entity.
#[derive(Debug)]
pub struct RowProblem {
    pub row: Option<RowId>,
    pub problem: Problem,
    /// The entity's pointer in the whole content.
    entity: String,
    label: Option<Box<str>>,
}

#[derive(Debug, Default)]
pub struct RowIndex {
    pub(super) settings: HashMap<String, Traced>,
    pub(super) sections: HashMap<&'static str, Vec<Traced>>,
    /// For each schedule, its blocks.
    pub(super) blocks: Vec<Vec<Traced>>,
}

impl Traced {
    pub fn new(row: RowId, keys: Option<&Map<String, Value>>) -> Self {
        let label = keys.map(|keys| {
            let naming: &[&str] = match row.table.name {
                "links" => &["from", "to"],
                "blocks" if keys.contains_key("id") => &["schedule", "id"],
                "blocks" => &["schedule", "start"],
                _ => &["id"],
            };
            listed(naming.iter().filter_map(|key| keys.get(*key)?.as_str())).into()
        });
        Self { row, label }
    }

    pub fn with(&self, entity: &str, problem: Problem) -> RowProblem {
        let pointer = problem.pointer.strip_prefix(entity).unwrap_or_default().to_owned();
        let problem = Problem { pointer, ..problem };
        RowProblem { row: Some(self.row), problem, entity: entity.to_owned(), label: self.label.clone() }
    }
}

impl RowIndex {
    pub fn trace(&self, problem: Problem) -> RowProblem {
        match self.find(&problem.pointer) {
            Some((row, entity)) => row.with(&entity, problem),
            None => RowProblem { row: None, problem, entity: String::new(), label: None },
        }
    }

    fn find(&self, pointer: &str) -> Option<(&Traced, String)> {
        let path = segments(pointer);
        let index = |position: usize| path.get(position)?.parse::<usize>().ok();
        let section = path.first()?.as_str();
        if let Some(setting) = self.settings.get(section) {
            return Some((setting, String::new()));
        }
        let entity = index(1)?;
        match index(3).filter(|_| section == "schedules" && path[2] == "blocks") {
            Some(block) => Some((self.blocks.get(entity)?.get(block)?, format!("/schedules/{entity}/blocks/{block}"))),
            None => Some((self.sections.get(section)?.get(entity)?, format!("/{section}/{entity}"))),
        }
    }
}

impl RowProblem {
    /// The problem with its table, row and column named, and its pointer into the whole content.
    pub fn in_sql_terms(self) -> Problem {
        let Self { row: Some(RowId { table, .. }), mut problem, entity, label } = self else { return self.problem };
        let key = segments(&problem.subject()).into_iter().next().filter(|_| *table != SETTINGS).unwrap_or_default();
        let columns: Vec<_> =
            table.columns.iter().filter(|column| column.key == key).map(|column| column.name).collect();
        let row = label.filter(|label| !label.is_empty()).map(|label| format!(", row {label}")).unwrap_or_default();
        let column = if columns.is_empty() { String::new() } else { format!(", column {}", listed(columns)) };
        problem.message += &format!(" (table {}{row}{column})", quoted(table.name));
        Problem { pointer: entity + &problem.pointer, ..problem }
    }
}
