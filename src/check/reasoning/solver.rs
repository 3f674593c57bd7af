//! Finds facts under which some conditions hold and others do not.
//!
//! It starts from the defaults and changes only what a broken requirement asks for, so facts that play no part cost
//! nothing, and the answer is a plain one.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::cases::Facts;
use super::requirement::Requirement;
use crate::content::{Condition, Content, Counted, Fact, FactId, FactValue, HIGHEST_DRAW};

/// Requirements looked at for one schedule. Past it, every answer is `Unknown`.
const BUDGET: usize = 5_000_000;
const DEEPEST: usize = 200;

#[derive(Clone)]
pub enum Answer {
    Found(Facts),
    /// Only with a value that the game probably never sets, such as 3.5 hearts.
    Unlikely,
    Impossible,
    Unknown,
}

impl Answer {
    pub fn facts(self) -> Option<Facts> {
        if let Self::Found(facts) = self { Some(facts) } else { None }
    }
}

/// For each fact, the values that are still open, the preferred one first.
type Choices<'a> = BTreeMap<FactId, Vec<&'a FactValue>>;

pub struct Solver {
    /// For each fact, one value from each range that the tests tell apart, the default first: the likely, and
    /// all, if those are more.
    values: [BTreeMap<FactId, Vec<FactValue>>; 2],
    budget: Cell<usize>,
}

impl Solver {
    pub fn new<'a>(content: &Content, conditions: impl Iterator<Item = &'a Condition>) -> Self {
        let mut named: BTreeMap<FactId, Vec<FactValue>> = BTreeMap::new();
        for condition in conditions {
            let draws = condition.chances().map(|it| (it.draw, &it.test));
            for (fact, test) in condition.tests().map(|(fact, test)| (*fact, test)).chain(draws) {
                named.entry(fact).or_default().extend(test.named_values());
            }
        }
        let [likely, all] = [true, false].map(|is_likely| {
            let of = |fact: FactId, named| {
                if fact.is_a_draw() { draws(named) } else { values(&content.facts[fact], named, is_likely) }
            };
            named.iter().map(|(fact, named)| (*fact, of(*fact, named))).collect()
        });
        let all = if all == likely { BTreeMap::new() } else { all };
        Self { values: [likely, all], budget: Cell::new(BUDGET) }
    }

    /// Over these values of each fact, the default first.
    pub fn over(values: BTreeMap<FactId, Vec<FactValue>>) -> Self {
        Self { values: [values, BTreeMap::new()], budget: Cell::new(BUDGET) }
    }

    pub fn renew_the_budget(&self) {
        self.budget.set(BUDGET);
    }

    pub fn solve(&self, requirements: &[Requirement]) -> Answer {
        self.solve_with(&[], requirements)
    }

    /// The `fixed` facts keep their values.
    pub fn solve_with(&self, fixed: &[(FactId, FactValue)], requirements: &[Requirement]) -> Answer {
        let fixed = fixed.iter().filter(|(fact, _)| self.values[0].contains_key(fact));
        let fixed: Choices = fixed.map(|(fact, value)| (*fact, vec![value])).collect();
        let search =
            |range| self.search(range, &Branch { narrowed: fixed.clone(), promised: Vec::new() }, requirements, 0);
        match search(0) {
            Answer::Impossible if !self.values[1].is_empty() => match search(1) {
                Answer::Found(_) => Answer::Unlikely,
                other => other,
            },
            other => other,
        }
    }

    fn search<'a>(
        &'a self,
        range: usize,
        branch: &Branch<'a>,
        requirements: &'a [Requirement<'a>],
        depth: usize,
    ) -> Answer {
        let cost = requirements.len() + branch.promised.len();
        let Some(left) = self.budget.get().checked_sub(cost).filter(|_| depth < DEEPEST) else {
            return Answer::Unknown;
        };
        self.budget.set(left);
        let (all, narrowed) = (&self.values[range], &branch.narrowed);
        let preferred = |fact: FactId| narrowed.get(&fact).map_or(&all[&fact][0], |open| open[0]);
        let is_broken = |it: &&Requirement| !it.is_met(&preferred);
        // The innermost promise comes first: once it is kept, so is the choice that it was made for.
        let promise = branch.promised.iter().rev().copied().find(is_broken);
        let Some(broken) = promise.or_else(|| requirements.iter().filter(is_broken).min_by_key(|it| it.ways().len()))
        else {
            let changed = narrowed.iter().filter(|(fact, open)| *open[0] != all[fact][0]);
            return Answer::Found(changed.map(|(fact, open)| (*fact, open[0].clone())).collect());
        };
        let mut answer = Answer::Impossible;
        for way in broken.ways() {
            let mut branch = branch.clone();
            match branch.take(way, all).then(|| self.search(range, &branch, requirements, depth + 1)) {
                Some(found @ Answer::Found(_)) => return found,
                Some(Answer::Unknown) => answer = Answer::Unknown,
                _ => {}
            }
        }
        answer
    }
}

/// What a search has settled so far.
#[derive(Clone)]
struct Branch<'a> {
    narrowed: Choices<'a>,
    /// The choices inside the ways that it took, each of which must be met too.
    promised: Vec<&'a Requirement<'a>>,
}

impl<'a> Branch<'a> {
    /// False if that leaves a fact without a value.
    fn take(&mut self, way: &'a Requirement<'a>, all: &'a BTreeMap<FactId, Vec<FactValue>>) -> bool {
        match way {
            Requirement::Test(fact, test, passes) => {
                let open = self.narrowed.entry(*fact).or_insert_with(|| all[fact].iter().collect());
                open.retain(|value| test.passes(value) == *passes);
                !open.is_empty()
            }
            Requirement::All(parts) => parts.iter().all(|part| self.take(part, all)),
            Requirement::Any(_) => {
                self.promised.push(way);
                true
            }
        }
    }
}

/// A draw with which no chance comes up, and then one for each step by which more do.
fn draws(odds: &[FactValue]) -> Vec<FactValue> {
    let mut all: Vec<f64> = only_numbers(odds).filter(|odds| *odds < 1.0).chain([0.0, HIGHEST_DRAW]).collect();
    all.sort_by(|one, other| other.total_cmp(one));
    all.dedup();
    all.into_iter().map(FactValue::Number).collect()
}

fn only_numbers(values: &[FactValue]) -> impl Iterator<Item = f64> {
    values.iter().filter_map(|it| if let FactValue::Number(number) = it { Some(*number) } else { None })
}

/// One from each range that tests which name these values tell apart, the default first.
pub fn likely_values(fact: &Fact, named: &[FactValue]) -> Vec<FactValue> {
    values(fact, named, true)
}

fn values(fact: &Fact, named: &[FactValue], is_likely: bool) -> Vec<FactValue> {
    let default = fact.default.clone().unwrap_or(FactValue::Flag(false));
    let others: Vec<FactValue> = match &default {
        FactValue::Flag(flag) => vec![FactValue::Flag(!flag)],
        FactValue::Text(_) if fact.values.is_empty() => {
            named.iter().cloned().chain([FactValue::Text(OTHER_TEXT.into())]).collect()
        }
        FactValue::Text(_) => fact.values.iter().cloned().map(FactValue::Text).collect(),
        FactValue::Number(default) => {
            let named = only_numbers(named).chain([*default]);
            let all = match &fact.count {
                Some(count) => counts(named, &count.of),
                None => numbers(named.collect(), is_likely),
            };
            all.into_iter().map(FactValue::Number).collect()
        }
    };
    [default.clone()].into_iter().chain(others.into_iter().filter(|value| *value != default)).collect()
}

/// A count is a whole number, from 0 up to as many as it names.
fn counts(named: impl Iterator<Item = f64>, counted: &Counted) -> Vec<f64> {
    let most = match counted {
        Counted::Npcs(set) if set.crowds.is_empty() => set.npcs.len() as f64,
        _ => f64::MAX,
    };
    let around = named.flat_map(|number| [number.floor(), number.floor() + 1.0]).chain([0.0]);
    let mut all: Vec<f64> = around.filter(|number| (0.0..=most).contains(number)).collect();
    all.sort_by(f64::total_cmp);
    all.dedup();
    all
}

/// Stands for every text that no condition names.
const OTHER_TEXT: &str = "(anything else)";

/// A fact that is only ever compared with whole numbers is likely to be one, and one with no negative number not to be.
fn numbers(mut named: Vec<f64>, is_likely: bool) -> Vec<f64> {
    named.sort_by(f64::total_cmp);
    named.dedup();
    let is_whole = is_likely && named.iter().all(|number| number.fract() == 0.0);
    let (lowest, highest) = (named[0], named[named.len() - 1]);
    let between = named.array_windows().map(|[low, high]| if is_whole { low + 1.0 } else { low.midpoint(*high) });
    let below = if is_likely && lowest >= 0.0 { 0.0 } else { lowest - 1.0 };
    let mut numbers: Vec<f64> = named.iter().copied().chain(between).chain([below, highest + 1.0]).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    numbers
}
