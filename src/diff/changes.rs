//! Keeps each difference of an NPC's days once, on the plainest day that has it.

use std::collections::HashMap;

use super::Both;
use super::differences::{State, differences};
use super::facts::Setting;
use super::person::Person;
use crate::check::reasoning::cases::Facts;
use crate::time::{DAY, Time, day_of};

/// For a calendar whose weeks are longer.
const MOST_DAYS_AFTER: usize = 13;

/// A day and facts that show a change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Case {
    pub facts: Vec<Setting>,
    /// It only matters where there is a `chance`, or a block has `location_choices`.
    pub seed: u64,
    pub day: i64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Change {
    pub case: Case,
    /// The other days of the week from the case's day on that have it too.
    pub also_on: Vec<i64>,
    /// It begins on the case's day.
    pub from: Time,
    pub until: Time,
    /// None in a gap.
    pub states: Both<Option<State>>,
}

/// A change on any day: its time of day, its length and its states.
type Kind = (Time, Time, Both<Option<State>>);

/// Each with its case, whose facts are also given as each town has them.
#[derive(Default)]
pub struct Changes(HashMap<Kind, (Case, Both<Facts>)>);

impl Changes {
    /// Looks at the case's day, and at those on each side of it for what crosses midnight.
    pub fn look(&mut self, persons: &Both<Person>, set: &Both<Facts>, case: &Case) {
        let today = case.day * DAY..(case.day + 1) * DAY;
        let around = today.start - DAY..today.end + DAY;
        for difference in differences(persons, set, case.seed, around.clone()) {
            let (mut from, mut until) = (difference.from, difference.until);
            if from == around.start || until == around.end || until - from > DAY {
                from = from.max(today.start);
                until = until.min(today.end);
            }
            if from < until {
                let case = Case { day: day_of(from), ..case.clone() };
                let kind = (from.rem_euclid(DAY), until - from, difference.states_between(from, until));
                if self.0.get(&kind).is_none_or(|(best, _)| plainness(&case) < plainness(best)) {
                    self.0.insert(kind, (case, set.clone()));
                }
            }
        }
    }

    /// Those of one case stand together, and the plainest case comes first.
    pub fn into_list(self, persons: &Both<Person>) -> Vec<Change> {
        let days_after = (persons[1].content.calendar.weekdays().len() - 1).min(MOST_DAYS_AFTER) as i64;
        let change = |((start, length, states), (case, set)): (Kind, (Case, Both<Facts>))| {
            let has_it = |day: &i64| {
                let (from, until) = (day * DAY + start, day * DAY + start + length);
                let found = differences(persons, &set, case.seed, from..until);
                matches!(&found[..], [it] if (it.from, it.until) == (from, until) && it.states_between(from, until) == states)
            };
            let (from, also_on) =
                (case.day * DAY + start, (case.day + 1..=case.day + days_after).filter(has_it).collect());
            Change { case, also_on, from, until: from + length, states }
        };
        let mut all: Vec<Change> = self.0.into_iter().map(change).collect();
        all.sort_by_cached_key(|it| (it.case.facts.len(), it.case.day < 0, it.case.clone(), it.from, it.until));
        all
    }
}

fn plainness(case: &Case) -> (usize, bool, &Case) {
    (case.facts.len(), case.day < 0, case)
}
