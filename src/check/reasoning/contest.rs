//! The blocks that may cover one piece of a day, and what the facts must be for each to win.

use std::cmp::Ordering;

use super::solver::Requirement;
use crate::content::{Block, Condition, Schedule};
use crate::schedule::Occurrence;
use crate::time::{Calendar, DAY, Time};

pub struct Entrant<'a> {
    /// An open end counts as 24 hours.
    pub occurrence: Occurrence<'a>,
    /// For an open end: the blocks that have started since, any of which ends it if its facts hold.
    enders: Vec<&'a Block>,
}

/// The strongest first.
pub struct Contest<'a>(pub Vec<Entrant<'a>>);

/// Two contests with one key go the same way.
pub type Key = Vec<(usize, Time, Vec<usize>)>;

impl<'a> Entrant<'a> {
    pub fn covers(&self) -> impl Iterator<Item = Requirement<'a>> {
        let goes_on = self.enders.iter().map(|ender| Requirement::fails(&ender.when));
        goes_on.chain([Requirement::holds(&self.occurrence.block.when)])
    }

    pub fn is_absent(&self) -> Requirement<'a> {
        let fails = Requirement::fails(&self.occurrence.block.when);
        self.enders.iter().fold(fails, |all, ender| all.or(Requirement::holds(&ender.when)))
    }

    /// Its own, then those that may have ended it.
    pub fn blocks(&self) -> impl Iterator<Item = &'a Block> {
        [self.occurrence.block].into_iter().chain(self.enders.iter().copied())
    }

    pub fn always_covers(&self) -> bool {
        self.enders.is_empty() && self.occurrence.block.when.facts.is_empty()
    }
}

impl<'a> Contest<'a> {
    /// One for each piece of the day, with the time at which that begins.
    pub fn all_of(schedule: &'a Schedule, calendar: &Calendar, day: i64) -> impl Iterator<Item = (Time, Self)> {
        let today = day * DAY..(day + 1) * DAY;
        let on_its_days = |block: &'a Block| {
            let days = block.span.days_touching(today.start, today.end).filter(|day| block.when.fits(*day, calendar));
            days.map(move |day| block.span.start_on(day)).map(move |start| Occurrence {
                block,
                start,
                end: start + block.span.length,
            })
        };
        let mut all: Vec<Occurrence> = schedule.blocks.iter().flat_map(on_its_days).collect();
        all.sort_by(|one, other| if one.outranks(other) { Ordering::Less } else { other.outranks(one).cmp(&false) });
        // One that ended yesterday may still have ended an open block then.
        let starts_since_yesterday = |block: &'a Block| {
            let days = block.span.last_day_started(today.start - DAY) + 1..=block.span.last_day_started(today.end - 1);
            days.filter(|day| block.when.fits(*day, calendar)).map(move |day| (block.span.start_on(day), block))
        };
        let enders = schedule
            .by_start
            .iter()
            .map(|index| &schedule.blocks[*index])
            .filter(|_| all.iter().any(|it| it.block.has_open_end));
        let mut enders: Vec<(Time, &Block)> = enders.flat_map(starts_since_yesterday).collect();
        enders.sort_by_key(|(start, _)| *start);

        let edges = all.iter().flat_map(|it| [it.start, it.end]).chain([today.start]);
        let mut edges: Vec<Time> = edges.filter(|time| today.contains(time)).collect();
        edges.sort_unstable();
        edges.dedup();
        edges.into_iter().map(move |time| {
            let enter = |occurrence: &Occurrence<'a>| {
                let since = &enders[enders.partition_point(|(start, _)| *start <= occurrence.start)..];
                let since = since.iter().take_while(|(start, _)| occurrence.block.has_open_end && *start <= time);
                let enders =
                    since.map(|(_, ender)| (!ender.when.facts.is_empty()).then_some(*ender)).collect::<Option<_>>()?;
                Some(Entrant { occurrence: *occurrence, enders })
            };
            (time, Self(all.iter().filter(|it| (it.start..it.end).contains(&time)).filter_map(enter).collect()))
        })
    }

    /// `holds` says whether a condition's facts do. It is asked no more than it must be.
    pub fn winner(&self, mut holds: impl FnMut(&Condition) -> bool) -> Option<Occurrence<'a>> {
        let covers =
            |it: &&Entrant| holds(&it.occurrence.block.when) && !it.enders.iter().any(|ender| holds(&ender.when));
        self.0.iter().find(covers).map(|entrant| entrant.occurrence)
    }

    pub fn key(&self, midnight: Time) -> Key {
        let part = |it: &Entrant| {
            (it.occurrence.block.listed, it.occurrence.start - midnight, it.enders.iter().map(|it| it.listed).collect())
        };
        self.0.iter().map(part).collect()
    }
}
