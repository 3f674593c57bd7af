//! Gathers the problems of a migration, and traces those found in the tables back to the seeds.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::{Origin, Origins, Seed, Seeds};
use crate::check::Refusals;
use crate::problem::{Code, Problem};
use crate::store::tables::RowProblem;

pub struct Report<'a> {
    seeds: &'a Seeds,
    by_seed: BTreeMap<i64, InSeed>,
    /// About rows that were edited by hand.
    without_a_seed: Vec<Problem>,
    /// Whether a seed, statement or cell could not be read, so that what it declares is missing.
    is_incomplete: bool,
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
    pub fn new(seeds: &'a Seeds) -> Self {
        Self { seeds, by_seed: BTreeMap::new(), without_a_seed: Vec::new(), is_incomplete: false }
    }

    /// Problems that kept all or part of a seed from running.
    pub fn add_unapplied(&mut self, seed: &Seed, placed: Vec<Problem>) {
        self.is_incomplete |= !placed.is_empty();
        self.by_seed.entry(seed.number).or_default().placed.extend(placed);
    }

    pub fn add_in_json(&mut self, seed: &Seed, placed: Vec<Problem>, by_pointer: Vec<Problem>, refusals: Refusals) {
        let known = by_pointer.iter().map(|problem| (problem.code, problem.pointer.clone())).collect();
        self.by_seed.insert(seed.number, InSeed { placed, by_pointer, by_span: Vec::new(), refusals, known });
    }

    /// The problems of reading the tables, and those of checking what was read.
    pub fn add_in_rows(&mut self, in_reading: Vec<RowProblem>, mut in_checking: Vec<RowProblem>, origins: &Origins) {
        if self.is_incomplete {
            in_checking.retain(|it| !matches!(it.problem.code, Code::UnknownReference | Code::NoRoute));
        }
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

    fn add_at(&mut self, seed: &Seed, origin: &Origin, found: RowProblem) {
        let in_seed = self.by_seed.entry(seed.number).or_default();
        match &origin.list {
            Some(list) => {
                let entity = if list.is_empty() { String::new() } else { format!("{list}/{}", origin.position) };
                let problem = Problem { pointer: entity + &found.problem.pointer, ..found.problem };
                let is_known = in_seed.known.contains(&(problem.code, problem.pointer.clone()));
                if !is_known && !in_seed.refusals.explain(&problem) {
                    in_seed.by_pointer.push(problem);
                }
            }
            None => {
                let statement = origin.position as usize..seed.source.text.len();
                in_seed.by_span.push((found.in_sql_terms(), statement));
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
            all.extend(placed);
        }
        all.extend(self.without_a_seed);
        all
    }
}
