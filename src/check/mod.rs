//! The one pipeline for files, seeds and inline schedules: contract, references, meaning.
//!
//! It reports every problem and still yields a value. Problems carry pointers; `source` turns those into lines.

mod baseline;
mod chains;
mod contract;
mod display_names;
#[cfg(test)]
mod drift;
mod duplicates;
mod edit;
mod entity;
mod explain;
mod keys;
mod landmarks;
pub mod missed;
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
pub use edit::edit;
pub use entity::EntityReader;
pub use salvage::{Findings, Origin, Refusals, UNREADABLE};

use crate::content::compile::edit::Editor;
use crate::content::compile::{self, Input, Roster, Tables};
use crate::content::defs::{ActivityDef, Definitions, ItemDef, RuleDefs, ScheduleDef};
use crate::content::document::{Document, Section};
use crate::content::{Content, Id, Item, LocationInterner, MOST_NEEDS, Routines, Schedule, expansion};
use crate::problem::{At, Code, Problem, segments};
use warnings::Soundness;

pub static ACTIVITY_TABLE: LazyLock<Vec<ActivityDef>> = LazyLock::new(|| {
    let table = serde_json::from_str::<Definitions>(include_str!("../../contracts/activities.json"));
    #[expect(clippy::expect_used, reason = "the table is compiled in, and every test reads it")]
    table.expect("contracts/activities.json is content").activities
});

/// All the content there is, with each entity read.
pub struct Draft<'a> {
    pub document: &'a Document,
    /// What reading found, with pointers into the document.
    pub findings: Findings,
    /// The sections that also have errors of their files, which are reported elsewhere.
    pub flawed: Vec<Section>,
    /// What need not be compiled again.
    pub tables: Tables,
}

/// What the checks of meaning look at.
#[derive(Clone, Copy)]
struct Subject<'a> {
    content: &'a Content,
    routines: &'a Routines<'a>,
    rules: &'a RuleDefs,
    document: &'a Document,
}

/// How hard to look for warnings. Errors are always found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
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

impl<'a> Draft<'a> {
    pub fn of(document: &'a Document) -> Self {
        Self { document, findings: Findings::default(), flawed: Vec::new(), tables: Tables::default() }
    }

    /// Compiles and checks it, unless its copies would take more than `room` bytes.
    pub fn check(self, depth: Depth, room: u64) -> Checked {
        let Self { document, findings: Findings { mut problems, refusals, .. }, flawed, tables } = self;
        let rules = document.rules();
        let roster =
            if tables.npcs.is_none() { Roster::of(&document.sections[Section::Npcs]) } else { Roster::default() };
        if let Some(problem) = expansion::too_large(&rules, &roster, room) {
            problems.push(problem);
            return Checked { content: Arc::default(), problems };
        }
        let mut found = Vec::from_iter(too_many_needs(&rules));
        let input = Input { document, rules: &rules, roster: &roster, built_in_activities: &ACTIVITY_TABLE, tables };
        let content = Arc::new(compile::content(input, &mut found).with_checksum(document.checksum()));
        drop(roster);

        let routines = Routines::of(&content);
        let subject = Subject { content: &content, routines: &routines, rules: &rules, document };
        display_names::give_ids(document, &mut found);
        display_names::name_the_npc_meant(&content, &mut found);
        chains::cycles(&content, &mut found);
        variables::in_content(&rules, &mut found);
        vocabulary::in_content(subject, &mut found);
        // A faulty location or link would make what depends on it look missing or cut off as well.
        let is_sound = |section: Section| {
            let pointer = format!("/{}", section.name());
            !flawed.contains(&section) && !problems.iter().chain(&found).any(|it| it.pointer.starts_with(&pointer))
        };
        let are_interiors_sound = is_sound(Section::Locations) && is_sound(Section::Items);
        let are_links_sound = is_sound(Section::Links);
        if are_interiors_sound {
            landmarks::in_content(subject, &mut found);
        }
        if are_links_sound {
            reach::in_content(&content, &mut found);
        }
        let sound = soundness(subject, problems.iter().chain(&found), depth);
        found.extend(warnings::in_content(&content, subject, &sound, depth == Depth::DryRun));
        for warning in found.iter_mut().filter(|problem| !problem.is_error() && problem.gist.is_none()) {
            warning.gist = baseline::gist_of(warning, subject).map(Box::new);
        }
        problems.extend(found.into_iter().filter(|problem| !refusals.explain(problem)));
        drop(routines);
        Checked { content, problems }
    }

    /// For a document that this build has checked before, and found no error in.
    pub fn compile(self, checksum: Vec<u8>) -> Arc<Content> {
        let (rules, roster) = (&self.document.rules(), &Roster::default());
        let input =
            Input { document: self.document, rules, roster, built_in_activities: &ACTIVITY_TABLE, tables: self.tables };
        Arc::new(compile::content(input, &mut Vec::new()).with_checksum(checksum))
    }
}

/// The contract says so too, but it sees one entity at a time.
fn too_many_needs(rules: &RuleDefs) -> Option<Problem> {
    let message = format!("`needs` is a list of {}, but must be a list of at most {MOST_NEEDS}", rules.needs.len());
    (rules.needs.len() > MOST_NEEDS).then(|| Problem::new(Code::Contract, "/needs", message, "remove some"))
}

/// Reasoning about content with a hole in it would only echo the error.
fn soundness<'a>(
    Subject { content, rules, .. }: Subject,
    problems: impl Iterator<Item = &'a Problem>,
    depth: Depth,
) -> Soundness {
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
    let parent = |index: usize| Some(content.schedules.names.find(rules.schedules[index].extend.as_ref()?)?.0 as usize);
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
pub fn schedule<'c>(
    document: Value,
    content: &'c Content,
    interner: &mut LocationInterner<'c>,
) -> (Schedule, Vec<Problem>) {
    let (def, Findings { mut problems, refusals, .. }) =
        salvage::read::<ScheduleDef>(document, &contract::SCHEDULE, Origin::Request);
    duplicates::in_schedule(&def, At::ROOT, &mut problems);
    let mut found = Vec::new();
    let schedule = compile::schedule(&def, content, interner, &mut found);
    vocabulary::in_schedule(&def, content, &mut found);
    reach::in_schedule(&schedule, content, interner, &mut found);
    let is_sound = !problems.iter().chain(&found).any(Problem::is_error);
    found.extend(warnings::in_schedule(&schedule, content, is_sound));
    for inherited in found.iter_mut().filter(|problem| problem.pointer.starts_with("/schedules/")) {
        inherited.pointer = "/extend".to_owned();
    }
    problems.extend(found.into_iter().filter(|problem| !refusals.explain(problem)));
    (schedule, problems)
}

/// One `items` entry against a world's rows. It comes from the engine, so its tags need no vocabulary.
pub fn item(document: Value, editor: &mut Editor) -> Result<(Id, Item), Vec<Problem>> {
    let (def, Findings { mut problems, .. }) = salvage::read::<ItemDef>(document, &contract::ITEM, Origin::Request);
    let item = (def.id.clone(), editor.item(def, &mut problems));
    if problems.is_empty() { Ok(item) } else { Err(problems) }
}

/// Only the problems of shape.
pub fn against(contract: &Contract, document: Value) -> Vec<Problem> {
    salvage::read::<Value>(document, contract, Origin::File).1.problems
}
