//! Who wins when. Each kind of day is cut at every start and end, and for each piece the solver says which of the
//! blocks that cover it can win, and whether none can.

mod losers;
mod verdicts;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::Warnings;
use super::occasions::dates_of;
use crate::check::reasoning::cases::{Facts, add_once, merged};
use crate::check::reasoning::contest::{self, Contest};
use crate::check::reasoning::days::DayClasses;
use crate::check::reasoning::solver::Solver;
use crate::content::{Content, FactId, FactValue, NpcId, Schedule, ScheduleId};
use crate::time::DAY;
pub use losers::Losers;
use verdicts::Judge;

/// Of the ways in which one piece can go, how many are also tried after each way of the piece before.
const MOST_PAIRED: usize = 6;

/// What the judging of a schedule needs to know of its NPCs.
pub struct Followers<'a> {
    npcs: &'a [(NpcId, usize)],
    /// The occasions that they have too, but that it is judged without.
    left_out: &'a [ScheduleId],
    /// Nobody is known to have it without other blocks.
    may_have_gaps: bool,
    /// Each different set that they start with.
    own_facts: Vec<&'a [(FactId, FactValue)]>,
}

impl<'a> Followers<'a> {
    pub fn new(
        npcs: &'a [(NpcId, usize)],
        left_out: &'a [ScheduleId],
        may_have_gaps: bool,
        content: &'a Content,
    ) -> Self {
        const MOST_SETS: usize = 32;
        let mut own_facts = Vec::new();
        for facts in npcs.iter().map(|(npc, _)| content.npcs[*npc].facts()) {
            own_facts.extend((own_facts.len() < MOST_SETS && !own_facts.contains(&facts)).then_some(facts));
        }
        own_facts.extend(npcs.is_empty().then_some(&[][..]));
        Self { npcs, left_out, may_have_gaps, own_facts }
    }
}

/// What the later checks need to know of a schedule.
pub struct Survey<'a> {
    pub schedule: &'a Schedule,
    /// One of each entry that follows it, with the number that it stands for.
    pub npcs: &'a [(NpcId, usize)],
    pub left_out: &'a [ScheduleId],
    /// Between them they let each block win that can, and each follow those before it. The defaults come first.
    pub facts: Vec<Facts>,
}

impl<'a> Survey<'a> {
    pub fn of(
        schedule: &'a Schedule,
        at: &str,
        followers: Followers<'a>,
        losers: &mut Losers,
        day_classes: &mut DayClasses,
        warnings: &mut Warnings,
    ) -> Self {
        let content = warnings.content;
        let conditions = || schedule.blocks.iter().map(|block| &block.when);
        let days = day_classes.days_avoiding(conditions(), dates_of(followers.left_out, content));
        let solver = Solver::new(content, conditions());
        let mut survey =
            Self { schedule, npcs: followers.npcs, left_out: followers.left_out, facts: vec![Facts::new()] };
        let mut judge = Judge::new(schedule, at, followers, &solver);
        let mut outcomes: HashMap<contest::Key, (usize, Rc<[Facts]>)> = HashMap::new();
        let mut paired = HashSet::new();
        for &day in &days.list {
            let mut before: Option<(usize, Rc<[Facts]>)> = None;
            for (time, contest) in Contest::all_of(schedule, &content.calendar, day) {
                let count = outcomes.len();
                let outcome = outcomes.entry(contest.key(day * DAY)).or_insert_with(|| {
                    let found: Rc<[Facts]> = judge.hear(&contest, time, warnings).into();
                    found.iter().for_each(|facts| add_once(&mut survey.facts, facts.clone()));
                    (count, found)
                });
                if let Some((_, earlier)) =
                    before.replace(outcome.clone()).filter(|it| paired.insert((it.0, outcome.0)))
                {
                    for one in earlier.iter().take(MOST_PAIRED) {
                        outcome
                            .1
                            .iter()
                            .take(MOST_PAIRED)
                            .for_each(|other| add_once(&mut survey.facts, merged(one, other)));
                    }
                }
            }
        }
        judge.conclude(days.is_complete, losers, day_classes, warnings);
        survey
    }
}
