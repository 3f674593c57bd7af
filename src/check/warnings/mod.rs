//! Content that works, but probably not as meant. A warning that depends on the day or the facts names a case that
//! shows it, and each is given once, however many days and NPCs it comes up for.

mod counts;
mod crowds;
mod duties;
mod endings;
mod inside_out;
mod journeys;
mod matches;
mod meetings;
mod mishaps;
mod moves;
mod occasions;
mod participants;
mod ranking;
mod rehearsal;
mod similar;
mod slips;
mod staffing;
mod stock;
mod tools;
mod visits;
mod wraps;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use super::Subject;
use super::reasoning::days::DayClasses;
use crate::content::{Block, Content, LocationId, Routine, Schedule, ScheduleId};
use crate::problem::{Code, Problem, listed};
use occasions::Extract;
use ranking::{Followers, Losers, Survey};
use stock::Stock;

const NEVER_HOLDS: &str =
    r#"every key of a `when` must hold at once; for one thing or another, write "any": [{…}, {…}]"#;

/// How much of the content is free of errors, and so can be reasoned about.
pub struct Soundness {
    /// For each schedule.
    pub schedules: Vec<bool>,
    /// Everything but the schedules.
    pub rest: bool,
}

pub fn in_content(content: &Arc<Content>, subject: Subject, sound: &Soundness, has_dry_run: bool) -> Vec<Problem> {
    let (mut warnings, mut day_classes) = (Warnings::new(content), DayClasses::new(&content.calendar));
    let extended: HashSet<_> = subject.rules.schedules.iter().filter_map(|it| it.extend.as_ref()).collect();
    let is_whole = sound.rest && sound.schedules.iter().all(|is_sound| *is_sound);
    let (mut surveys, mut losers) = (Vec::new(), Losers::default());
    let extracts = occasions::extracts(subject.routines, content);
    for (routine @ Routine { key, .. }, Extract { schedule, left_out }) in subject.routines.all.iter().zip(&extracts) {
        let is_sound = key.own.iter().chain(&key.shared).all(|id| sound.schedules[id.0 as usize]);
        let alone = key.own.filter(|_| key.shared.is_empty());
        if alone.is_some() {
            in_its_blocks(schedule, is_sound, &mut warnings);
        }
        if is_sound {
            let has_followers = alone.is_some_and(|id| !content.indexes().followers.get(id.0).is_empty());
            let is_a_part = extended.contains(&schedule.id) || schedule.participants.is_some() || has_followers;
            // An NPC with an error may only seem to have no schedule of its own.
            let may_have_gaps = if routine.npcs.is_empty() { is_a_part } else { key.own.is_none() && !sound.rest };
            let followers = Followers::new(&routine.npcs, left_out, may_have_gaps, content);
            let at = key.own.or(key.shared.first().copied()).map(pointer_of).unwrap_or_default();
            let survey = Survey::of(schedule, &at, followers, &mut losers, &mut day_classes, &mut warnings);
            // What is only a part of some NPCs' days is judged as such.
            if sound.rest && !(routine.npcs.is_empty() && (has_followers || schedule.participants.is_some())) {
                journeys::check(&survey, is_whole.then_some(subject.routines), &mut day_classes, &mut warnings);
                endings::check(&survey, &mut day_classes, &mut warnings);
            }
            surveys.push(survey);
        }
    }
    let stock = LazyCell::new(|| Stock::of(content));
    if sound.rest {
        slips::in_actions(&mut warnings);
        slips::in_npcs(&mut warnings);
        wraps::in_hours(subject, &mut warnings);
        inside_out::in_hours(subject, &mut warnings);
        matches::check(subject, &stock, &mut warnings);
        similar::check(subject, &mut warnings);
    }
    let left_out = occasions::all_left_out(&extracts);
    occasions::blocks(&left_out, content).for_each(|block| losers.excuse(block));
    losers.report(&mut warnings);
    if is_whole {
        participants::check(subject, &mut warnings);
        tools::check(subject, &mut warnings);
        moves::check(&mut day_classes, &mut warnings);
        let idle_counts = counts::check(subject, &stock, &mut day_classes, &mut warnings);
        duties::check(subject, &stock, &idle_counts, &mut day_classes, &mut warnings);
        let suspects = crowds::check(&surveys, &left_out, has_dry_run, &mut day_classes, &mut warnings);
        if has_dry_run {
            // Over RPC, a schedule is written before the NPC that follows it.
            slips::in_unused_schedules(&mut warnings);
            rehearsal::run(content, suspects, &surveys, &mut day_classes, &mut warnings);
        }
    }
    warnings.found
}

/// For a schedule alone, only what needs no NPC.
pub fn in_schedule(schedule: &Schedule, content: &Content, is_sound: bool) -> Vec<Problem> {
    let mut warnings = Warnings::new(content);
    in_its_blocks(schedule, is_sound, &mut warnings);
    if is_sound {
        let followers = Followers::new(&[], &[], schedule.participants.is_some(), content);
        Survey::of(
            schedule,
            "",
            followers,
            &mut Losers::default(),
            &mut DayClasses::new(&content.calendar),
            &mut warnings,
        );
    }
    warnings.found
}

fn in_its_blocks(schedule: &Schedule, is_sound: bool, warnings: &mut Warnings) {
    slips::in_schedule(schedule, warnings);
    wraps::in_schedule(schedule, warnings);
    inside_out::in_schedule(schedule, warnings);
    if is_sound {
        slips::in_overrides(schedule, warnings);
    }
}

fn pointer_of(schedule: ScheduleId) -> String {
    format!("/schedules/{}", schedule.0)
}

struct Warnings<'a> {
    content: &'a Content,
    found: Vec<Problem>,
    /// Each with the pointer of its block.
    given: HashSet<(Code, Arc<str>)>,
    /// Those that have had that warning.
    never_staffed: HashSet<LocationId>,
}

impl<'a> Warnings<'a> {
    fn new(content: &'a Content) -> Self {
        Self { content, found: Vec::new(), given: HashSet::new(), never_staffed: HashSet::new() }
    }

    fn has_given(&self, code: Code, block: &Block) -> bool {
        !self.given.is_empty() && self.given.contains(&(code, block.pointer.clone()))
    }

    /// Whether its times have a warning, of which others about who wins when would only be echoes.
    fn has_doubted_the_times_of(&self, block: &Block) -> bool {
        self.has_given(Code::LongWrap, block) || self.has_given(Code::InsideOut, block)
    }

    /// Whether such a warning is neither meant nor given already.
    fn wants(&self, code: Code, schedule: &Schedule, block: &Block) -> bool {
        !is_allowed(code, schedule, Some(block)) && !self.has_given(code, block)
    }

    /// For a warning that is given elsewhere, as at a chain that the block runs.
    fn count_as_given(&mut self, code: Code, block: &Block) {
        self.given.insert((code, block.pointer.clone()));
    }

    fn add(&mut self, code: Code, block: &Block, at: impl Display, message: String, cure: &str) {
        self.count_as_given(code, block);
        self.push(code, at, message, cure);
    }

    fn push(&mut self, code: Code, at: impl Display, message: String, cure: &str) {
        self.found.push(Problem::new(code, at, message, hint_of(code, cure)));
    }
}

/// `` `a`, `b` and 7 more ``.
fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const MOST: usize = 12;
    let more = names.len().saturating_sub(MOST);
    listed(names.take(MOST)) + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

fn hint_of(code: Code, cure: &str) -> String {
    format!("{cure}; if it is meant, list `{}` under `allow`", code.as_str())
}

fn is_allowed(code: Code, schedule: &Schedule, block: Option<&Block>) -> bool {
    schedule.allow.iter().chain(block.into_iter().flat_map(|block| &block.allow)).any(|it| it == code.as_str())
}
