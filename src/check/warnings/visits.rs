//! Each different way in which a schedule comes to a block: after which other, for how long, and with which doors open.

use std::collections::HashSet;

use super::ranking::Survey;
use crate::check::reasoning::cases::{Facts, add_once, merged, stretches};
use crate::check::reasoning::days::DayClasses;
use crate::check::reasoning::solver::{Requirement, Solver};
use crate::content::{Condition, Content, Situation};
use crate::schedule::Occurrence;
use crate::time::{DAY, Time};

/// Pairs of a day and facts, for one schedule or location.
const MOST_CASES: usize = 20_000;

pub struct Visit<'a> {
    pub occurrence: Occurrence<'a>,
    pub from: Time,
    pub until: Time,
    /// The last block, even across a gap.
    pub previous: Option<Occurrence<'a>>,
    pub follows_a_gap: bool,
    /// The block that follows at once.
    pub next: Option<Occurrence<'a>>,
    /// False for what is left of a block after another broke into it, if that is too short to matter.
    pub is_the_main_part: bool,
    /// When the block or gap before it began.
    pub free_from: Time,
    pub facts: Facts,
}

/// The given facts, and each of them with one of the conditions made to hold or to fail.
pub fn variations(content: &Content, given: &[Facts], conditions: &[&Condition]) -> Vec<Facts> {
    let solver = Solver::new(content, conditions.iter().copied());
    let requirements = conditions.iter().flat_map(|it| [Requirement::holds(it), Requirement::fails(it)]);
    let mut changes = Vec::new();
    requirements.filter_map(|it| solver.solve(&[it]).facts()).for_each(|facts| add_once(&mut changes, facts));
    let mut all = given.to_vec();
    for (change, facts) in
        changes.iter().flat_map(|change| given.iter().map(move |it| (change, it))).take(MOST_CASES / 10)
    {
        add_once(&mut all, merged(facts, change));
    }
    all
}

/// Every day with the defaults, then with each other set of facts.
pub fn cases<'c>(days: &'c [i64], facts: &'c [Facts]) -> impl Iterator<Item = (i64, &'c Facts)> {
    facts.iter().flat_map(|facts| days.iter().map(move |day| (*day, facts))).take(MOST_CASES)
}

/// `outside` are the conditions of other things that a visit depends on, such as opening hours.
pub fn of<'a>(
    survey: &Survey<'a>,
    outside: &[&Condition],
    content: &'a Content,
    day_classes: &mut DayClasses,
) -> Vec<Visit<'a>> {
    let schedule = survey.schedule;
    let days = day_classes.days_for(schedule.blocks.iter().map(|block| &block.when).chain(outside.iter().copied()));
    let variations = variations(content, &survey.facts, outside);
    // A stretch borrows from the facts too, and a visit must outlive those.
    let lasting =
        |it: Occurrence| Occurrence { block: &schedule.blocks[it.block.listed], start: it.start, end: it.end };
    let (mut visits, mut seen) = (Vec::new(), HashSet::new());
    for (day, facts) in cases(&days.list, &variations) {
        let (situation, midnight) = (Situation::new(content, facts), day * DAY);
        let doors: Vec<bool> =
            outside.iter().flat_map(|it| (day - 1..=day + 1).map(|day| it.holds(day, situation))).collect();
        let (mut previous, mut follows_a_gap, mut free_from) = (None, true, midnight - DAY);
        let mut all = stretches(schedule, situation, midnight - DAY, Time::MAX).peekable();
        while let Some(stretch) = all.next_if(|it| it.from < midnight + DAY) {
            let next = all.peek().and_then(|it| it.occurrence).map(lasting);
            let (from, until, occurrence) = (stretch.from, stretch.until, stretch.occurrence.map(lasting));
            let listed = |it: Option<Occurrence>| it.map(|it| it.block.listed);
            let key = || {
                (
                    [occurrence, previous, next].map(listed),
                    [free_from, from, until].map(|time| time - midnight),
                    doors.clone(),
                )
            };
            if let Some(occurrence) = occurrence.filter(|_| from >= midnight && seen.insert(key())) {
                let (length, whole) = (until - from, occurrence.end - occurrence.start);
                let mut parts = stretches(schedule, situation, occurrence.start, occurrence.end)
                    .filter(|it| listed(it.occurrence) == Some(occurrence.block.listed));
                let is_the_main_part =
                    2 * length >= whole || (whole < DAY && parts.all(|it| it.until - it.from <= length));
                visits.push(Visit {
                    next,
                    is_the_main_part,
                    occurrence,
                    from,
                    until,
                    previous,
                    follows_a_gap,
                    free_from,
                    facts: facts.clone(),
                });
            }
            (previous, follows_a_gap, free_from) = (occurrence.or(previous), occurrence.is_none(), from);
        }
    }
    visits
}
