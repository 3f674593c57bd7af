//! Gathers the problems of a folder by seed, leaves out those that only echo others, and gives each its line.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::file::File;
use super::provenance::RowName;
use super::{Origin, Seed, Seeds};
use crate::check::{Findings, Refusals};
use crate::content::document::Section;
use crate::problem::{Code, Focus, Problem, StoredProblem, segments};
use crate::source::Source;

const ALREADY_APPLIED: &str = "this seed was sound when it was applied, so look for the cause in the new seeds and repeatable files, or in an edit made by hand";

pub(super) struct Report<'a> {
    pub seeds: &'a Seeds,
    /// The sections in which a file has an error.
    pub flawed: Vec<Section>,
    by_seed: BTreeMap<i64, InSeed>,
    /// About other files, and rows that were edited by hand.
    without_a_seed: Vec<Problem>,
    /// The seeds and statements that could not run. What they would declare is missing.
    unapplied: String,
    /// The number of the first seed that the database had not applied before.
    first_pending: Option<i64>,
}

#[derive(Default)]
struct InSeed {
    placed: Vec<Problem>,
    by_pointer: Vec<Problem>,
    by_span: Vec<(Problem, Range<usize>)>,
    refusals: Refusals,
    /// What the file alone showed, and the tables may show again.
    known: HashSet<(Code, String)>,
}

impl<'a> Report<'a> {
    pub fn new(seeds: &'a Seeds, first_pending: Option<i64>) -> Self {
        Self {
            seeds,
            flawed: Vec::new(),
            by_seed: BTreeMap::new(),
            without_a_seed: seeds.warnings.clone(),
            unapplied: String::new(),
            first_pending,
        }
    }

    /// Problems of running a seed, and the text of it that could not run.
    pub fn add_unapplied(&mut self, seed: &Seed, placed: Vec<Problem>, text: &str) {
        // In a sheet that cannot be read, any word may be a name.
        let words = || text.split([',', ';', '\t', '\n']).map(|word| format!("'{}'", word.trim())).collect();
        self.unapplied += &if seed.source.is_sheet() { words() } else { text.to_owned() };
        self.by_seed.entry(seed.number).or_default().placed.extend(placed);
    }

    /// `placed` are the problems of its text. It takes the file's own findings.
    pub fn add_file(&mut self, seed: &Seed, placed: Vec<Problem>, file: &mut File) {
        let flawed: Vec<Section> =
            Section::ALL.into_iter().filter(|it| file.flawed().any(|other| other == *it)).collect();
        self.flawed.extend(flawed);
        let Findings { problems: by_pointer, refusals, .. } = std::mem::take(&mut file.findings);
        let known = by_pointer.iter().map(|problem| (problem.code, problem.pointer.clone())).collect();
        self.by_seed.insert(seed.number, InSeed { placed, by_pointer, by_span: Vec::new(), refusals, known });
    }

    /// Whether anything has gone wrong that the tables do not show.
    pub fn has_errors(&self) -> bool {
        self.by_seed.values().any(|it| it.placed.iter().chain(&it.by_pointer).any(Problem::is_error))
    }

    /// For a problem whose pointer leads into that seed's document.
    pub fn add_in_seed(&mut self, number: i64, problem: Problem) {
        let is_echo = self.may_be_unapplied(&problem);
        let in_seed = self.by_seed.entry(number).or_default();
        let is_known = in_seed.known.contains(&(problem.code, problem.pointer.clone()));
        if !is_echo && !is_known && !in_seed.refusals.explain(&problem) {
            in_seed.by_pointer.push(problem);
        }
    }

    pub fn add_without_a_seed(&mut self, problem: Problem) {
        self.without_a_seed.push(problem);
    }

    /// For a problem whose pointer starts at a row. `entity` is that row's pointer in the whole content.
    pub fn add_in_row(
        &mut self,
        origin: Option<Origin>,
        name: impl FnOnce() -> RowName,
        entity: &str,
        problem: Problem,
    ) {
        match origin.and_then(|origin| Some((self.seeds.get(origin.seed)?, origin))) {
            Some((seed, Origin { list: Some(list), position, .. })) => {
                let entity = if list.is_empty() { entity.to_owned() } else { format!("{list}/{position}") };
                self.add_in_seed(seed.number, Problem { pointer: entity + &problem.pointer, ..problem });
            }
            Some((seed, origin)) => {
                let statement = origin.position as usize..seed.source.text.len();
                self.by_seed
                    .entry(seed.number)
                    .or_default()
                    .by_span
                    .push((name().in_sql_terms(entity, problem), statement));
            }
            None => self.without_a_seed.push(name().in_sql_terms(entity, problem)),
        }
    }

    /// The name of the file, if it is a repeatable one.
    pub fn repeatable_named(&self, origin: Option<&Origin>) -> Option<&'a str> {
        self.seeds.get(origin?.seed).filter(|seed| seed.is_repeatable()).map(|seed| seed.file_name.as_str())
    }

    /// What has been found in the repeatable files so far.
    pub fn remarks(&self) -> Vec<(i64, StoredProblem)> {
        let files = self.seeds.repeatable().iter().filter_map(|seed| self.by_seed.get_key_value(&seed.number));
        files.flat_map(|(seed, it)| it.placed.iter().chain(&it.by_pointer).map(|it| (*seed, it.into()))).collect()
    }

    pub fn add_remarks(&mut self, remarks: &[(i64, StoredProblem)]) {
        for (seed, problem) in remarks.iter().filter_map(|(seed, it)| Some((self.seeds.get(*seed)?, it.clone()))) {
            let (in_seed, problem) = (self.by_seed.entry(seed.number).or_default(), Problem::from(problem));
            let list = if problem.line > 0 { &mut in_seed.placed } else { &mut in_seed.by_pointer };
            list.push(problem.in_file(&seed.source.name));
        }
    }

    /// Whether it may only come of a seed or statement that could not run.
    pub fn may_be_unapplied(&self, problem: &Problem) -> bool {
        let is_declared =
            |name: &str| ["'", "\""].iter().any(|quote| self.unapplied.contains(&format!("{quote}{name}{quote}")));
        match &problem.focus {
            Focus::Unknown(name) => is_declared(name),
            Focus::Key if problem.code == Code::UnknownReference => {
                segments(&problem.pointer).last().is_some_and(|key| is_declared(key))
            }
            _ => problem.code == Code::NoRoute && self.unapplied.contains("links"),
        }
    }

    /// In the order of the seeds and their lines.
    pub fn into_problems(self) -> Vec<Problem> {
        let mut all = Vec::new();
        for (number, InSeed { mut placed, by_pointer, by_span, .. }) in self.by_seed {
            if let Some(seed) = self.seeds.get(number) {
                let locate = if seed.source.is_sheet() { Source::locate_in_sheet } else { Source::locate };
                placed.extend(locate(&seed.source, by_pointer).into_iter().chain(seed.source.place(by_span)));
            }
            placed.sort_by_key(Problem::place);
            let is_old = |seed: &Seed| !seed.is_repeatable() && self.first_pending.is_none_or(|first| number < first);
            if self.seeds.get(number).is_some_and(is_old) {
                for error in placed.iter_mut().filter(|problem| problem.is_error()) {
                    error.hint = format!("{ALREADY_APPLIED}. Otherwise: {}", error.hint);
                }
            }
            all.extend(placed);
        }
        all.extend(self.without_a_seed);
        all
    }
}
