//! Gathers the problems of a migration, and traces those found in the tables back to the seeds.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::{Origin, Origins, Seed, Seeds};
use crate::check::Refusals;
use crate::problem::{Code, Focus, Problem, segments};
use crate::store::tables::RowProblem;

const ALREADY_APPLIED: &str = "this seed was sound when it was applied, so look for the cause in the new seeds and repeatable files, or in an edit made by hand";

pub struct Report<'a> {
    seeds: &'a Seeds,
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

    pub fn add_in_json(&mut self, seed: &Seed, placed: Vec<Problem>, by_pointer: Vec<Problem>, refusals: Refusals) {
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

    /// The problems of reading the tables, and those of checking what was read.
    pub fn add_in_rows(&mut self, in_reading: Vec<RowProblem>, mut in_checking: Vec<RowProblem>, origins: &Origins) {
        in_checking.retain(|it| !self.may_be_unapplied(&it.problem));
        // A cell that could not be read is missing from what was checked.
        let unread: HashSet<_> = in_reading.iter().map(|it| (it.row, it.problem.subject())).collect();
        in_checking.retain(|it| !unread.contains(&(it.row, it.problem.subject())));
        for found in in_reading.into_iter().chain(in_checking) {
            match found.row.and_then(|row| origins.of(row)).and_then(|it| Some((self.seeds.get(it.seed)?, it))) {
                Some((seed, origin)) => self.add_at(seed, &origin, found),
                None => self.without_a_seed.push(found.in_sql_terms()),
            }
        }
    }

    fn may_be_unapplied(&self, problem: &Problem) -> bool {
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

    fn add_at(&mut self, seed: &Seed, origin: &Origin, found: RowProblem) {
        match &origin.list {
            Some(list) => {
                let entity = if list.is_empty() { String::new() } else { format!("{list}/{}", origin.position) };
                self.add_in_seed(seed.number, Problem { pointer: entity + &found.problem.pointer, ..found.problem });
            }
            None => {
                let statement = origin.position as usize..seed.source.text.len();
                self.by_seed.entry(seed.number).or_default().by_span.push((found.in_sql_terms(), statement));
            }
        }
    }

    /// In the order of the seeds and their lines.
    pub fn into_problems(self) -> Vec<Problem> {
        let mut all = Vec::new();
        for (number, InSeed { mut placed, by_pointer, by_span, .. }) in self.by_seed {
            if let Some(seed) = self.seeds.get(number) {
                placed.extend(seed.source.locate(by_pointer).into_iter().chain(seed.source.place(by_span)));
            }
            placed.sort_by_key(|problem| (problem.line, problem.column));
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
