//! Warnings that are known already. They go by their code and entity, so that moving lines changes nothing.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::contract::BASELINE;
use super::{Findings, Subject, salvage};
use crate::content::Directory;
use crate::content::document::Section;
use crate::problem::{Gist, Problem};

#[derive(Default, Deserialize, Serialize)]
pub struct Baseline {
    accepted_warnings: Vec<Entry>,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(default)]
struct Entry {
    entity: String,
    code: String,
    message: String,
}

impl Baseline {
    pub fn of<'a>(warnings: impl IntoIterator<Item = &'a Problem>) -> Self {
        let entry = |warning| {
            let (entity, code, message) = identity(warning);
            Entry { entity: entity.to_owned(), code: code.to_owned(), message: message.to_owned() }
        };
        let mut accepted_warnings: Vec<Entry> = warnings.into_iter().map(entry).collect();
        accepted_warnings.sort();
        Self { accepted_warnings }
    }

    pub fn read(document: Value) -> Result<Self, Vec<Problem>> {
        let (baseline, Findings { problems, .. }) = salvage::read(document, &BASELINE, super::Origin::File);
        if problems.is_empty() { Ok(baseline) } else { Err(problems) }
    }

    pub fn count(&self) -> usize {
        self.accepted_warnings.len()
    }

    /// For each problem, whether it is known. An entry accepts one warning: the one with its words, if there is such.
    pub fn accepts(&self, problems: &[&Problem]) -> Vec<bool> {
        let mut of_a_kind: HashMap<(&str, &str), usize> = HashMap::new();
        let mut of_a_wording: HashMap<(&str, &str, &str), usize> = HashMap::new();
        for Entry { entity, code, message } in &self.accepted_warnings {
            *of_a_kind.entry((entity, code)).or_default() += 1;
            *of_a_wording.entry((entity, code, message)).or_default() += 1;
        }
        let take = |left: Option<&mut usize>| left.filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let mut accepted = vec![false; problems.len()];
        for needs_the_words in [true, false] {
            for (problem, is_accepted) in problems.iter().zip(&mut accepted).filter(|(it, _)| !it.is_error()) {
                let (entity, code, message) = identity(problem);
                *is_accepted = *is_accepted
                    || ((!needs_the_words || take(of_a_wording.get_mut(&(entity, code, message))))
                        && take(of_a_kind.get_mut(&(entity, code))));
            }
        }
        accepted
    }

    /// The warnings that it does not accept.
    pub fn strangers<'p>(&self, warnings: &'p [Problem]) -> Vec<&'p Problem> {
        let all: Vec<&Problem> = warnings.iter().collect();
        self.accepts(&all).into_iter().zip(all).filter(|(is_known, _)| !is_known).map(|(_, it)| it).collect()
    }
}

/// Its entity, code and message. One that is about no entity, such as a statement's, goes by its file.
fn identity(warning: &Problem) -> (&str, &str, &str) {
    match &warning.gist {
        Some(gist) => (&gist.entity, warning.code.as_str(), &gist.message),
        None => (warning.file_name(), warning.code.as_str(), &warning.message),
    }
}

/// For a warning that still points into the whole content.
pub(super) fn gist_of(warning: &Problem, subject: Subject) -> Option<Gist> {
    Some(Gist { entity: entity_at(&warning.pointer, subject)?, message: warning.message.clone() })
}

fn entity_at(pointer: &str, Subject { content, rules, document, .. }: Subject) -> Option<String> {
    let (section, index, rest) = Section::entity_at(pointer).filter(|(section, ..)| section.is_a_list())?;
    let entity = format!("{}/{}", section.name(), Directory::new(content, document).name_at(section, index)?);
    let block = || {
        let listed: usize = rest.strip_prefix("/blocks/")?.split('/').next()?.parse().ok()?;
        rules.schedules.get(index).filter(|_| section == Section::Schedules)?.blocks.get(listed)
    };
    Some(block().map(|block| format!("{entity}/blocks/{}", block.effective_id())).unwrap_or(entity))
}
