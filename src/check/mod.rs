//! The one pipeline for files, seeds and inline schedules: contract, references, meaning.
//!
//! It reports every problem and still yields a value. Problems carry pointers; `source` turns those into lines.

mod baseline;
mod chains;
mod contract;
#[cfg(test)]
mod drift;
mod duplicates;
mod explain;
mod landmarks;
mod reach;
pub mod reasoning;
mod salvage;
mod sites;
mod tags;
mod variables;
mod vocabulary;
mod warnings;

use std::sync::{Arc, LazyLock};

use serde_json::Value;

pub use baseline::Baseline;
pub use contract::{Contract, SCENARIO, SCHEMA_ENDING, SCHEMAS, Schemas};
pub use salvage::{Origin, Refusals};

use crate::content::defs::{ActivityDef, Definitions, ScheduleDef};
use crate::content::{Atlas, Content, Item, Schedule, compile, expansion};
use crate::problem::{At, Problem, segments};
use warnings::Soundness;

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

/// How hard to look for warnings. Errors are always found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// And the warnings that one block shows.
    Errors,
    /// All that need no dry run.
    Warnings,
    DryRun,
}

/// Whole content. It is fit to use if no problem is an error.
pub struct Checked {
    pub content: Arc<Content>,
    pub problems: Vec<Problem>,
}

impl Draft {
    pub fn read(document: Value) -> Self {
        Self::read_from(Origin::File, document)
    }

    pub fn read_from(origin: Origin, document: Value) -> Self {
        let (defs, mut problems, refusals) = salvage::read::<Definitions>(document, &contract::CONTENT, origin);
        duplicates::in_content(&defs, &mut problems);
        Self { defs, problems, refusals }
    }

    /// As `finish`, unless its copies would take more than so many bytes.
    pub fn finish_within(mut self, room: u64, depth: Depth) -> Checked {
        if let Some(problem) = expansion::too_large(&self.defs, room) {
            self.problems.push(problem);
            self.defs = Definitions::default();
        }
        self.finish(depth)
    }

    /// Checks it as all the content there is.
    pub fn finish(self, depth: Depth) -> Checked {
        let Self { defs, mut problems, refusals } = self;
        let mut found = Vec::new();
        let content = Arc::new(compile::content(defs, &ACTIVITY_TABLE, &mut found));
        chains::cycles(&content, &mut found);
        variables::in_content(&content, &mut found);
        vocabulary::in_content(&content, &mut found);
        // A faulty location or link would make what depends on it look missing or cut off as well.
        let is_sound = |section| !problems.iter().chain(&found).any(|problem| problem.pointer.starts_with(section));
        let (are_interiors_sound, are_links_sound) = (is_sound("/locations") && is_sound("/items"), is_sound("/links"));
        if are_interiors_sound {
            landmarks::in_content(&content, &mut found);
        }
        if are_links_sound {
            reach::in_content(&content, &mut found);
        }
        let sound = soundness(&content, problems.iter().chain(&found), depth);
        found.extend(warnings::in_content(&content, &sound, depth == Depth::DryRun));
        for warning in found.iter_mut().filter(|problem| !problem.is_error() && problem.gist.is_none()) {
            warning.gist = baseline::gist_of(warning, &content).map(Box::new);
        }
        problems.extend(found.into_iter().filter(|problem| !refusals.explain(problem)));
        Checked { content, problems }
    }
}

/// Reasoning about content with a hole in it would only echo the error.
fn soundness<'a>(content: &Content, problems: impl Iterator<Item = &'a Problem>, depth: Depth) -> Soundness {
    let is_tried = depth != Depth::Errors;
    let mut sound = Soundness { schedules: vec![is_tried; content.schedules.rows.len()], rest: is_tried };
    for path in problems.filter(|problem| problem.is_error()).map(|problem| segments(&problem.pointer)) {
        let index = path.get(1).and_then(|index| index.parse::<usize>().ok());
        match (path.first().map(String::as_str), index.and_then(|index| sound.schedules.get_mut(index))) {
            (Some("schedules"), Some(is_sound)) => *is_sound = false,
            (Some("calendar" | "facts"), _) => {
                sound = Soundness { schedules: vec![false; sound.schedules.len()], rest: false }
            }
            _ => sound.rest = false,
        }
    }
    for (id, schedule) in content.schedules.iter() {
        if let Some(first) = content.schedules.names.find(&schedule.id).filter(|first| *first != id) {
            sound.schedules[first.0 as usize] = false;
        }
    }
    let parent =
        |index: usize| Some(content.schedules.names.find(content.defs.schedules[index].extend.as_ref()?)?.0 as usize);
    let mut is_settled = vec![false; sound.schedules.len()];
    for first in 0..sound.schedules.len() {
        let line = std::iter::successors(Some(first), |it| parent(*it));
        let line: Vec<usize> = line.take_while(|it| !std::mem::replace(&mut is_settled[*it], true)).collect();
        // In a line that leads back to itself, the one that is met last has the error.
        for index in line.into_iter().rev() {
            sound.schedules[index] &= parent(index).is_none_or(|parent| sound.schedules[parent]);
        }
    }
    sound
}

/// One `schedules` entry against finished content.
pub fn schedule<'c>(document: Value, content: &'c Content, atlas: &mut Atlas<'c>) -> (Schedule, Vec<Problem>) {
    let (def, mut problems, refusals) = salvage::read::<ScheduleDef>(document, &contract::SCHEDULE, Origin::Request);
    duplicates::in_schedule(&def, At::ROOT, &mut problems);
    let mut found = Vec::new();
    let schedule = compile::schedule(&def, content, atlas, &mut found);
    vocabulary::in_schedule(&def, content, &mut found);
    reach::in_schedule(&schedule, content, atlas, &mut found);
    let is_sound = !problems.iter().chain(&found).any(Problem::is_error);
    found.extend(warnings::in_schedule(&schedule, content, is_sound));
    for inherited in found.iter_mut().filter(|problem| problem.pointer.starts_with("/schedules/")) {
        inherited.pointer = "/extend".to_owned();
    }
    problems.extend(found.into_iter().filter(|problem| !refusals.explain(problem)));
    (schedule, problems)
}

/// One `items` entry against finished content. It comes from the engine, so its tags need no vocabulary.
pub fn item<'c>(document: Value, content: &'c Content, atlas: &mut Atlas<'c>) -> Result<Item, Vec<Problem>> {
    let (def, mut problems, _) = salvage::read(document, &contract::ITEM, Origin::Request);
    let item = compile::item(def, content, atlas, &mut problems);
    item.filter(|_| problems.is_empty()).ok_or(problems)
}

/// Only the problems of shape.
pub fn against(contract: &Contract, document: Value) -> Vec<Problem> {
    salvage::read::<Value>(document, contract, Origin::File).1
}
