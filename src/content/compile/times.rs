//! The calendar's named times, and the times that bound a block or a period.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::Compiler;
use crate::content::defs::{NamedTimeDef, TimeOfDay};
use crate::content::normalised;
use crate::content::timing::{Bounds, Timing, seconds_in};
use crate::problem::{At, Code, Problem, listed, nearest, quoted};
use crate::time::{Calendar, Clock, NamedTime, SpanError, parse_clock};

pub fn named_times(
    defs: &BTreeMap<String, NamedTimeDef>,
    calendar: &Calendar,
    problems: &mut Vec<Problem>,
) -> BTreeMap<String, NamedTime> {
    let mut times = BTreeMap::new();
    for (name, def) in defs {
        let at = At::Text("/calendar/times").key(name);
        let time = match def {
            NamedTimeDef::AllYear(clock) => NamedTime { default: clock.seconds(), by_season: BTreeMap::new() },
            NamedTimeDef::BySeason(clocks) => by_season(name, clocks, calendar, at, problems),
        };
        let usual = parse_clock(&name.trim().to_lowercase());
        if let Some(usual) = usual.filter(|usual| *usual != time.default || !time.by_season.is_empty()) {
            let message = format!("{} is {} in every sheet and command", quoted(name), Clock::of(usual));
            problems.push(Problem::new(Code::Contract, at, message, "choose another name, such as `midday`").on_key());
        }
        if times.insert(normalised(name).into_owned(), time).is_some() {
            let message = format!("there are two times called {}", quoted(name.trim()));
            problems.push(Problem::new(Code::DuplicateKey, at, message, "keep one of them").on_key());
        }
    }
    times
}

fn by_season(
    name: &str,
    clocks: &BTreeMap<String, Clock>,
    calendar: &Calendar,
    at: At,
    problems: &mut Vec<Problem>,
) -> NamedTime {
    let (seasons, mut by_season, known) = (calendar.seasons(), BTreeMap::new(), problems.len());
    for (season, clock) in clocks.iter().filter(|(season, _)| *season != "default") {
        match seasons.iter().position(|it| *it == normalised(season)) {
            Some(index) => _ = by_season.insert(index, clock.seconds()),
            None => {
                let names = seasons.iter().map(String::as_str).chain(["default"]);
                problems.push(Problem::unknown(at.key(season), "season", season, names).on_key());
            }
        }
    }
    let mut lacking =
        (0..seasons.len()).filter(|it| !by_season.contains_key(it)).map(|it| seasons[it].as_str()).peekable();
    if !clocks.contains_key("default") && lacking.peek().is_some() && problems.len() == known {
        let message = format!("time {} is not given for {}", quoted(name), listed(lacking.take(12)));
        let hint = r#"add those seasons, or a time for all the others, such as "default": "06:00""#;
        problems.push(Problem::new(Code::Contract, at, message, hint));
    }
    let default = clocks.get("default").or(clocks.values().next()).map_or(0, |clock| clock.seconds());
    by_season.retain(|_, seconds| *seconds != default);
    NamedTime { default, by_season }
}

impl Compiler<'_> {
    /// Of the block or period at `owner`. None if it has an error.
    pub(super) fn timings(&mut self, start: &TimeOfDay, end: Option<&TimeOfDay>, owner: At) -> SmallVec<[Timing; 1]> {
        let (calendar, known) = (&self.content.calendar, self.problems.len());
        self.problems.extend(fault_of(start, "start", calendar, owner));
        self.problems.extend(end.and_then(|end| fault_of(end, "end", calendar, owner)));
        if self.problems.len() > known {
            return SmallVec::new();
        }
        let timings = Bounds { start, end, calendar }.timings().map_err(|error| {
            let (code, fault, hint) = match error {
                SpanError::Empty => (Code::EmptyBlock, "covers no time", "for the whole day, write `00:00`-`24:00`"),
                SpanError::LongerThanADay => (Code::Contract, "is longer than 24 hours", "split it in two"),
            };
            Problem::new(code, owner.key("end"), format!("{start} to {} {fault}", end.unwrap_or(start)), hint).into()
        });
        self.accept(timings).unwrap_or_default()
    }
}

fn fault_of(time: &TimeOfDay, key: &str, calendar: &Calendar, owner: At) -> Option<Problem> {
    let (name, at, written) = (time.name()?, owner.key(key), quoted(&time.to_string()));
    let known = || calendar.times().keys().map(String::as_str);
    if calendar.times().is_empty() {
        let message = format!("`{key}` is {written}, but must be a time from 00:00 to 48:00, or a named time");
        let hint =
            format!(r#"write it like "08:30", or declare the name: "calendar": {{"times": {{"{name}": "06:00"}}}}"#);
        return Some(Problem::new(Code::Contract, at, message, hint));
    } else if !calendar.times().contains_key(name.as_str()) {
        let problem = Problem::unknown(at, "named time", name, known());
        let stem = name.rsplit_once('-').and_then(|(stem, _)| nearest(stem.trim(), known()));
        let hint = stem.map(|stem| format!("write an offset with its hours and minutes, like `{stem}-00:30`"));
        return Some(Problem { hint: hint.unwrap_or(problem.hint.clone()), ..problem });
    }
    let is_outside = |season: &usize| seconds_in(*season, time, calendar).and_then(Clock::after_midnight).is_none();
    let season = &calendar.seasons()[(0..calendar.seasons().len()).find(is_outside)?];
    let message = format!("in {} {written} is not between 00:00 and 48:00", quoted(season));
    Some(Problem::new(Code::Contract, at, message, format!("use a smaller offset, such as `{name}-00:30`")))
}
