//! Finds facts under which some conditions hold and others do not.
//!
//! It starts from the defaults and changes only what a broken requirement asks for, so facts that play no part cost
//! nothing, and the answer is a plain one.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::cases::Facts;
use crate::content::{Condition, Content, Fact, FactId, FactTest, FactValue};

/// Requirements looked at for one schedule. Past it, every answer is `Unknown`.
const BUDGET: usize = 5_000_000;
const DEEPEST: usize = 200;

/// A test that a fact must pass, or must fail.
type Demand<'a> = (FactId, &'a FactTest, bool);

/// Met if every demand of one of its ways is.
pub struct Requirement<'a>(Vec<Vec<Demand<'a>>>);

impl<'a> Requirement<'a> {
    pub fn holds(condition: &'a Condition) -> Self {
        Self(vec![condition.facts.iter().map(|(fact, test)| (*fact, test, true)).collect()])
    }

    pub fn fails(condition: &'a Condition) -> Self {
        Self(condition.facts.iter().map(|(fact, test)| vec![(*fact, test, false)]).collect())
    }

    pub fn or(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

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
        for (fact, test) in conditions.flat_map(|condition| &condition.facts) {
            named.entry(*fact).or_default().extend(test.named_values());
        }
        let [likely, all] = [true, false].map(|is_likely| {
            named.iter().map(|(fact, named)| (*fact, values(&content.facts[*fact], named, is_likely))).collect()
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
        match self.search(0, &fixed, requirements, 0) {
            Answer::Impossible if !self.values[1].is_empty() => match self.search(1, &fixed, requirements, 0) {
                Answer::Found(_) => Answer::Unlikely,
                other => other,
            },
            other => other,
        }
    }

    fn search<'a>(
        &'a self,
        range: usize,
        narrowed: &Choices<'a>,
        requirements: &[Requirement],
        depth: usize,
    ) -> Answer {
        let Some(left) = self.budget.get().checked_sub(requirements.len()).filter(|_| depth < DEEPEST) else {
            return Answer::Unknown;
        };
        self.budget.set(left);
        let all = &self.values[range];
        let preferred = |fact: &FactId| narrowed.get(fact).map_or(&all[fact][0], |open| open[0]);
        let is_met = |it: &&Requirement| {
            it.0.iter().any(|way| way.iter().all(|(fact, test, passes)| test.passes(preferred(fact)) == *passes))
        };
        let Some(broken) = requirements.iter().filter(|it| !is_met(it)).min_by_key(|it| it.0.len()) else {
            let changed = narrowed.iter().filter(|(fact, open)| *open[0] != all[fact][0]);
            return Answer::Found(changed.map(|(fact, open)| (*fact, open[0].clone())).collect());
        };
        let mut answer = Answer::Impossible;
        for way in &broken.0 {
            let mut narrowed = narrowed.clone();
            let is_open = way.iter().all(|(fact, test, passes)| {
                let open = narrowed.entry(*fact).or_insert_with(|| all[fact].iter().collect());
                open.retain(|value| test.passes(value) == *passes);
                !open.is_empty()
            });
            match is_open.then(|| self.search(range, &narrowed, requirements, depth + 1)) {
                Some(found @ Answer::Found(_)) => return found,
                Some(Answer::Unknown) => answer = Answer::Unknown,
                _ => {}
            }
        }
        answer
    }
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
            let named =
                named.iter().filter_map(|it| if let FactValue::Number(number) = it { Some(*number) } else { None });
            numbers(named.chain([*default]).collect(), is_likely).into_iter().map(FactValue::Number).collect()
        }
    };
    [default.clone()].into_iter().chain(others.into_iter().filter(|value| *value != default)).collect()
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
