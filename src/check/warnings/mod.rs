//! Content that works, but probably not as meant. A warning that depends on the day or the facts names a case that
//! shows it, and each is given once, however many days and NPCs it comes up for.

mod crowds;
mod endings;
mod journeys;
mod matches;
mod meetings;
mod mishaps;
mod ranking;
mod rehearsal;
mod similar;
mod slips;
mod staffing;
mod visits;
mod wraps;

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use super::Subject;
use super::reasoning::days::DayClasses;
use crate::content::{Block, Content, LocationId, Schedule, ScheduleId};
use crate::problem::{Code, Problem, listed};
use ranking::{Followers, Survey};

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
    let mut surveys = Vec::new();
    for (id, schedule) in content.schedules.iter() {
        slips::in_schedule(schedule, &mut warnings);
        wraps::in_schedule(schedule, &mut warnings);
        if sound.schedules[id.0 as usize] {
            slips::in_overrides(schedule, &mut warnings);
            let followers =
                Followers::new(content.indexes().followers.get(id.0), extended.contains(&schedule.id), content);
            let survey = Survey::of(schedule, &pointer_of(id), followers, &mut day_classes, &mut warnings);
            if sound.rest {
                journeys::check(id, &survey, is_whole, &mut day_classes, &mut warnings);
                endings::check(&survey, &mut day_classes, &mut warnings);
            }
            surveys.push(survey);
        }
    }
    if sound.rest {
        slips::in_actions(&mut warnings);
        slips::in_npcs(&mut warnings);
        wraps::in_hours(subject, &mut warnings);
        matches::check(subject, &mut warnings);
        similar::check(subject, &mut warnings);
    }
    if is_whole {
        let suspects = crowds::check(&surveys, has_dry_run, &mut day_classes, &mut warnings);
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
    slips::in_schedule(schedule, &mut warnings);
    wraps::in_schedule(schedule, &mut warnings);
    if is_sound {
        slips::in_overrides(schedule, &mut warnings);
        Survey::of(
            schedule,
            "",
            Followers::new(&[], false, content),
            &mut DayClasses::new(&content.calendar),
            &mut warnings,
        );
    }
    warnings.found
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
