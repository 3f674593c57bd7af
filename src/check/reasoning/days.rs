//! Few days stand for all: two are alike if the same conditions fit them and the days around them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::content::{self, Condition};
use crate::time::Calendar;

/// 28 Gregorian years fit.
const MOST_DAYS_SCANNED: i64 = 12_000;
const DAYS_IN_400_YEARS: i64 = 146_097;
/// A block may start two days after the one that it is written for, and run into the day after the one in question.
const DAYS_BEFORE: i64 = 2;
const DAYS_AFTER: i64 = 1;

pub struct Days {
    /// The first of each kind, from day 0 on.
    pub list: Vec<i64>,
    /// False if the conditions come round too seldom for every kind to have been found.
    pub is_complete: bool,
}

/// A part of a condition, and the calendar that it is read in.
type Dated<'c> = (&'c content::Days, &'c Calendar);

pub struct DayClasses<'a> {
    calendar: &'a Calendar,
    known: HashMap<Key, Rc<Days>>,
}

/// Each part with whether it is of another calendar than the classes are; then the days to avoid.
type Key = (Vec<(content::Days, bool)>, Vec<content::Days>);

impl<'a> DayClasses<'a> {
    pub fn new(calendar: &'a Calendar) -> Self {
        Self { calendar, known: HashMap::new() }
    }

    pub fn days_for<'c>(&mut self, conditions: impl Iterator<Item = &'c Condition>) -> Rc<Days>
    where
        'a: 'c,
    {
        self.days_avoiding(conditions, Vec::new())
    }

    /// Where it can be, the day of each kind is neither one of the `avoided` nor beside one. Such days come first.
    pub fn days_avoiding<'c>(
        &mut self,
        conditions: impl Iterator<Item = &'c Condition>,
        avoided: Vec<content::Days>,
    ) -> Rc<Days>
    where
        'a: 'c,
    {
        let calendar = self.calendar;
        self.find(conditions.map(|condition| (condition, calendar)), avoided)
    }

    /// For conditions of these classes' calendar and of one other, which is always the same.
    pub fn days_across<'c>(&mut self, conditions: impl Iterator<Item = (&'c Condition, &'c Calendar)>) -> Rc<Days> {
        self.find(conditions, Vec::new())
    }

    fn find<'c>(
        &mut self,
        conditions: impl Iterator<Item = (&'c Condition, &'c Calendar)>,
        avoided: Vec<content::Days>,
    ) -> Rc<Days> {
        let (mut parts, mut distinct, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (part, calendar) in
            conditions.flat_map(|(it, calendar)| it.calendar_parts().map(move |part| (part, calendar)))
        {
            let is_foreign = !std::ptr::eq(calendar, self.calendar) && calendar != self.calendar;
            if seen.insert((part, is_foreign)) {
                parts.push((part.clone(), is_foreign));
                distinct.push((part, calendar));
            }
        }
        let scan = |(_, avoided): &Key| scan(&distinct, &Vec::from_iter(avoided.iter().map(|it| (it, self.calendar))));
        self.known.entry((parts, avoided)).or_insert_with_key(|key| Rc::new(scan(key))).clone()
    }
}

/// From day 0 on.
fn first_day(days: &content::Days, calendar: &Calendar) -> Option<i64> {
    let (first, step) = days.every.map_or((0, 1), |every| (every.offset.rem_euclid(every.days), every.days));
    // Strides pass century years, which break the short Gregorian cycle.
    let steps = cycle(&[(&content::Days { every: None, ..days.clone() }, calendar)]);
    let steps = if step > 1 && steps > 366 { steps.max(DAYS_IN_400_YEARS) } else { steps };
    (0..steps).map(|steps| first + steps * step).find(|day| days.include(*day, calendar))
}

/// After how many days all the conditions repeat.
fn cycle(conditions: &[Dated]) -> i64 {
    let cycles = conditions.iter().flat_map(|(it, calendar)| {
        let weekly = (!it.weekdays.is_empty()).then(|| calendar.weekdays().len() as i64);
        let yearly = it.depend_on_the_date().then(|| calendar.cycle_of_dates());
        [weekly, yearly, it.every.map(|every| every.days)].into_iter().flatten()
    });
    cycles.fold(1, |all: i64, one| (all / greatest_common_divisor(all, one)).saturating_mul(one))
}

fn greatest_common_divisor(one: i64, other: i64) -> i64 {
    if other == 0 { one } else { greatest_common_divisor(other, one % other) }
}

fn scan(conditions: &[Dated], avoided: &[Dated]) -> Days {
    let cycle = cycle(&[conditions, avoided].concat());
    let mut kinds: HashMap<Vec<bool>, usize> = HashMap::new();
    let kind_of = |day| {
        let count = kinds.len();
        *kinds.entry(conditions.iter().map(|(it, calendar)| it.include(day, calendar)).collect()).or_insert(count)
    };
    let kinds: Vec<usize> = (-DAYS_BEFORE..cycle.min(MOST_DAYS_SCANNED) + DAYS_AFTER).map(kind_of).collect();
    let mut seen = HashSet::new();
    let mut windows = Vec::from_iter(kinds.windows((DAYS_BEFORE + 1 + DAYS_AFTER) as usize).zip(0..));
    let is_avoided = |day: i64| avoided.iter().any(|(it, calendar)| it.include(day, calendar));
    windows.sort_by_cached_key(|(_, day)| (day - 1..=day + 1).any(is_avoided));
    let mut list: Vec<i64> =
        windows.into_iter().filter(|(window, _)| seen.insert(*window)).map(|(_, day)| day).collect();
    let is_complete = cycle <= MOST_DAYS_SCANNED;
    if !is_complete {
        let firsts = conditions
            .iter()
            .filter_map(|(it, calendar)| first_day(it, calendar))
            .filter(|day| *day >= MOST_DAYS_SCANNED);
        list.extend(firsts.flat_map(|day| [day, day + 1]));
    }
    Days { list, is_complete }
}
