//! Each different way in which a schedule comes to a block: after which other, for how long, and with which doors open.

use std::collections::HashSet;

use super::occasions::{are_off_around, dates_of};
use super::ranking::Survey;
use crate::check::reasoning::cases::{Facts, add_once, merged, stretches};
use crate::check::reasoning::days::DayClasses;
use crate::check::reasoning::requirement::Requirement;
use crate::check::reasoning::solver::Solver;
use crate::content::{Condition, Content, Days, FactId, LocationId, Npc, Schedule, Situation};
use crate::route::{RouteCache, Traveller};
use crate::schedule::{Agenda, Dice, Occurrence};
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

/// The given facts, and each of them with one of the conditions made to hold or to fail. Only a world knows its counts,
/// so those are as the conditions need them: a shop that is open while its keeper is there counts as open.
pub fn variations(content: &Content, given: &[Facts], conditions: &[&Condition]) -> Vec<Facts> {
    let solver = Solver::new(content, conditions.iter().copied());
    let is_a_count = |fact: FactId| !fact.is_a_draw() && content.facts[fact].count.is_some();
    let (mut changes, mut counts) = (Vec::new(), Facts::new());
    for (condition, holds) in conditions.iter().flat_map(|it| [(it, true), (it, false)]) {
        // Whether the facts matter may depend on the days inside an `any` or a `not`.
        for inner_days_fit in [true, false].into_iter().take(if condition.parts.is_empty() { 1 } else { 2 }) {
            let fits = |days: &Days| inner_days_fit || std::ptr::eq(days, &condition.days);
            let Some(facts) = solver.solve(&[Requirement::of(condition, holds, &fits)]).facts() else { continue };
            let (counted, others) = facts.into_iter().partition(|(fact, _)| is_a_count(*fact));
            counts = if holds { merged(&counted, &counts) } else { counts };
            add_once(&mut changes, others);
        }
    }
    let given: Vec<Facts> = given.iter().map(|facts| merged(&counts, facts)).collect();
    let mut all = given.clone();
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
    let conditions = schedule.blocks.iter().map(|block| &block.when).chain(outside.iter().copied());
    let days = day_classes.days_avoiding(conditions, dates_of(survey.left_out, content));
    let variations = variations(content, &survey.facts, outside);
    // A stretch borrows from the facts too, and a visit must outlive those.
    let lasting = |it: Occurrence| Occurrence {
        block: &schedule.blocks[it.block.listed],
        shared_id: None,
        day: it.day,
        start: it.start,
        end: it.end,
        stint_start: it.stint_start,
    };
    let (mut visits, mut seen) = (Vec::new(), HashSet::new());
    for (day, facts) in cases(&days.list, &variations) {
        let (situation, midnight) = (Situation::new(content, facts), day * DAY);
        if !are_off_around(survey.left_out, day, situation) {
            continue;
        }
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

/// Where some seed would have the NPC be for that block.
pub fn possible_locations(
    (npc, schedule): (&Npc, &Schedule),
    occurrence: Occurrence,
    situation: Situation,
    routes: &RouteCache,
) -> impl Iterator<Item = LocationId> + Clone + use<> {
    let agenda = Agenda::of(npc, schedule, Traveller::new(situation, npc.speed, Some(routes)), Dice::default());
    agenda.possible_locations(occurrence, None).into_iter()
}
