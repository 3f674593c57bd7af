//! The one pipeline for files, seeds and inline schedules: contract, references, meaning.
//!
//! It reports every problem and still yields a value. Problems carry pointers; `source` turns those into lines.

mod chains;
mod contract;
#[cfg(test)]
mod drift;
mod duplicates;
mod explain;
mod landmarks;
mod lints;
mod reach;
mod salvage;
mod variables;

use std::sync::LazyLock;

use serde_json::Value;

pub use contract::Contract;
pub use salvage::Refusals;

use crate::content::defs::{ActivityDef, Definitions, ScheduleDef};
use crate::content::{Atlas, Content, Item, Schedule, compile};
use crate::problem::{At, Problem};

static ACTIVITY_TABLE: LazyLock<Vec<ActivityDef>> = LazyLock::new(|| {
    let table = serde_json::from_str::<Definitions>(include_str!("../../contracts/activities.json"));
    #[expect(clippy::expect_used, reason = "the table is compiled in, and every test reads it")]
    table.expect("contracts/activities.json is content").activities
});

/// Definitions, and what is wrong with them that needs no other file to tell.
pub struct Draft {
    pub defs: Definitions,
    pub problems: Vec<Problem>,
    pub refusals: Refusals,
}

/// Whole content. It is fit to use if no problem is an error.
pub struct Checked {
    pub content: Content,
    pub problems: Vec<Problem>,
}

impl Draft {
    pub fn read(document: Value) -> Self {
        let (defs, mut problems, refusals) = salvage::read::<Definitions>(document, Contract::Content);
        duplicates::in_content(&defs, &mut problems);
        Self { defs, problems, refusals }
    }

    /// Checks it as all the content there is.
    pub fn finish(self) -> Checked {
        let Self { defs, mut problems, refusals } = self;
        let mut found = Vec::new();
        let content = compile::content(defs, &ACTIVITY_TABLE, &mut found);
        chains::cycles(&content, &mut found);
        variables::in_content(&content, &mut found);
        // A faulty location or link would make what depends on it look missing or cut off as well.
        let is_sound = |section| !problems.iter().chain(&found).any(|problem| problem.pointer.starts_with(section));
        let (are_interiors_sound, are_links_sound) = (is_sound("/locations") && is_sound("/items"), is_sound("/links"));
        if are_interiors_sound {
            landmarks::in_content(&content, &mut found);
        }
        if are_links_sound {
            reach::in_content(&content, &mut found);
        }
        for (index, schedule) in content.defs.schedules.iter().enumerate() {
            lints::in_schedule(schedule, At::Text("/schedules").index(index), &mut found);
        }
        problems.extend(found.into_iter().filter(|problem| !refusals.explain(problem)));
        Checked { content, problems }
    }
}

/// One `schedules` entry against finished content.
pub fn schedule<'c>(document: Value, content: &'c Content, atlas: &mut Atlas<'c>) -> (Schedule, Vec<Problem>) {
    let (def, mut problems, refusals) = salvage::read::<ScheduleDef>(document, Contract::Schedule);
    duplicates::in_schedule(&def, At::ROOT, &mut problems);
    let mut found = Vec::new();
    let schedule = compile::schedule(&def, content, atlas, &mut found);
    reach::in_schedule(&schedule, content, atlas, &mut found);
    lints::in_schedule(&def, At::ROOT, &mut found);
    problems.extend(found.into_iter().filter(|problem| !refusals.explain(problem)));
    (schedule, problems)
}

/// One `items` entry against finished content.
pub fn item<'c>(document: Value, content: &'c Content, atlas: &mut Atlas<'c>) -> Result<Item, Vec<Problem>> {
    let (def, mut problems, _) = salvage::read(document, Contract::Item);
    let item = compile::item(def, content, atlas, &mut problems);
    item.filter(|_| problems.is_empty()).ok_or(problems)
}

/// Only the problems of shape.
pub fn against(contract: Contract, document: Value) -> Vec<Problem> {
    salvage::read::<Value>(document, contract).1
}
