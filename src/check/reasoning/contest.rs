//! The blocks that may cover one piece of a day, and what the facts must be for each to win.

use std::cmp::Ordering;

use super::requirement::Requirement;
use crate::content::{Block, Condition, Schedule};
use crate::schedule::Occurrence;
use crate::time::{Calendar, DAY, Time};

/// A block as it is written for one day.
#[derive(Clone, Copy)]
pub struct Dated<'a> {
    pub block: &'a Block,
    pub day: i64,
}

pub struct Entrant<'a> {
    /// An open end counts as 24 hours.
    pub occurrence: Occurrence<'a>,
    /// For an open end: the blocks that have started since, any of which ends it if it applies.
    enders: Vec<Dated<'a>>,
    /// For one of a priority other than 0: the next day's lower blocks that have started. They end it too, but only if
    /// none of the `sequels` applies, which are that day's blocks of its own priority.
    successors: Vec<Dated<'a>>,
    sequels: Vec<Dated<'a>>,
    calendar: &'a Calendar,
}

/// The strongest first.
pub struct Contest<'a>(pub Vec<Entrant<'a>>);

/// Two contests with one key go the same way.
pub type Key = Vec<(Time, [usize; 2], Vec<(usize, Vec<bool>)>)>;

impl Dated<'_> {
    fn start(self) -> Time {
        self.block.span.start_on(self.day)
    }

    fn applies(self, calendar: &Calendar) -> Option<bool> {
        self.block.when.on_the_day(self.day, calendar)
    }
}

impl<'a> Entrant<'a> {
    /// None if it has ended by `time`, whatever the facts. `started` is in the order of their starts.
    fn at(
        time: Time,
        occurrence: Occurrence<'a>,
        started: &[Dated<'a>],
        schedule: &'a Schedule,
        calendar: &'a Calendar,
    ) -> Option<Self> {
        let Occurrence { block, day, start, .. } = occurrence;
        let since = &started[started.partition_point(|it| it.start() <= start)..];
        let since = since.iter().copied().take_while(|it| block.has_open_end && it.start() <= time);
        let is_certain = |it: &Dated| it.applies(calendar) == Some(true);
        let mut enders: Vec<Dated> = since.clone().filter(|it| it.block.priority == block.priority).collect();
        let lower = since.filter(|it| block.priority != 0 && it.block.priority < block.priority && it.day == day + 1);
        let mut successors: Vec<Dated> = lower.collect();
        let peers = schedule.of_priority(block.priority).iter().take_while(|_| !successors.is_empty());
        let sequels = peers.map(|index| Dated { block: &schedule.blocks[*index as usize], day: day + 1 });
        let mut sequels: Vec<Dated> = sequels.filter(|it| it.applies(calendar) != Some(false)).collect();
        if sequels.is_empty() {
            enders.append(&mut successors);
        } else if sequels.iter().any(is_certain) {
            (successors, sequels) = Default::default();
        }
        (!enders.iter().any(is_certain)).then_some(Self { occurrence, enders, successors, sequels, calendar })
    }

    fn own(&self) -> Dated<'a> {
        Dated { block: self.occurrence.block, day: self.occurrence.day }
    }

    fn each(&self, blocks: &[Dated<'a>], applies: bool) -> Vec<Requirement<'a>> {
        blocks.iter().map(|it| Requirement::on(it.day, self.calendar, &it.block.when, applies)).collect()
    }

    pub fn covers(&self) -> Vec<Requirement<'a>> {
        let mut all = self.each(&self.enders, false);
        all.extend(self.each(&[self.own()], true));
        if !self.successors.is_empty() {
            let goes_on = Requirement::all(self.each(&self.successors, false));
            all.push(Requirement::any(self.each(&self.sequels, true).into_iter().chain([goes_on])));
        }
        all
    }

    pub fn is_absent(&self) -> Requirement<'a> {
        let mut ways = self.each(&[self.own()], false);
        ways.extend(self.each(&self.enders, true));
        if !self.successors.is_empty() {
            let has_begun = Requirement::any(self.each(&self.successors, true));
            ways.push(Requirement::all(self.each(&self.sequels, false).into_iter().chain([has_begun])));
        }
        Requirement::any(ways)
    }

    /// Its own, then those on which it depends whether it has ended.
    pub fn blocks(&self) -> impl Iterator<Item = Dated<'a>> {
        [self.own()].into_iter().chain(self.enders.iter().chain(&self.successors).chain(&self.sequels).copied())
    }

    /// The part that each of its `blocks` plays.
    pub fn shape(&self) -> [usize; 2] {
        [self.enders.len(), self.successors.len()]
    }

    pub fn always_covers(&self) -> bool {
        self.shape() == [0, 0] && self.own().applies(self.calendar) == Some(true)
    }
}

impl<'a> Contest<'a> {
    /// One for each piece of the day, with the time at which that begins.
    pub fn all_of(schedule: &'a Schedule, calendar: &'a Calendar, day: i64) -> impl Iterator<Item = (Time, Self)> {
        let today = day * DAY..(day + 1) * DAY;
        let on_its_days = |block: &'a Block| {
            let days = block.span.days_touching(today.start, today.end).filter(|day| block.when.fits(*day, calendar));
            days.map(move |day| {
                let start = block.span.start_on(day);
                Occurrence { block, shared_id: None, day, start, end: start + block.span.length, stint_start: start }
            })
        };
        let mut all: Vec<Occurrence> = schedule.blocks.iter().flat_map(on_its_days).collect();
        all.sort_by(|one, other| if one.outranks(other) { Ordering::Less } else { other.outranks(one).cmp(&false) });
        // One that ended yesterday may still have ended an open block then.
        let starts_since_yesterday = |block: &'a Block| {
            let days = block.span.last_day_started(today.start - DAY) + 1..=block.span.last_day_started(today.end - 1);
            days.filter(|day| block.when.fits(*day, calendar)).map(move |day| Dated { block, day })
        };
        let has_an_open_end = all.iter().any(|it| it.block.has_open_end);
        let mut started: Vec<Dated> =
            schedule.blocks.iter().filter(|_| has_an_open_end).flat_map(starts_since_yesterday).collect();
        started.sort_by_key(|it| it.start());
        let edges = all.iter().flat_map(|it| [it.start, it.end]).chain([today.start]);
        let mut edges: Vec<Time> = edges.filter(|time| today.contains(time)).collect();
        edges.sort_unstable();
        edges.dedup();
        edges.into_iter().map(move |time| {
            let covering = all.iter().filter(|it| (it.start..it.end).contains(&time));
            (time, Self(covering.filter_map(|it| Entrant::at(time, *it, &started, schedule, calendar)).collect()))
        })
    }

    /// `holds` says whether a condition does on a day. It is asked no more than it must be.
    pub fn winner(&self, mut holds: impl FnMut(&Condition, i64) -> bool) -> Option<Occurrence<'a>> {
        let mut any = |blocks: &[Dated]| blocks.iter().any(|it| holds(&it.block.when, it.day));
        let covers = |it: &&Entrant| any(&[it.own()]) && !any(&it.enders) && (!any(&it.successors) || any(&it.sequels));
        self.0.iter().find(covers).map(|entrant| entrant.occurrence)
    }

    pub fn key(&self, midnight: Time) -> Key {
        let part = |entrant: &Entrant| {
            let reading = |Dated { block, day }| {
                let inner = block.when.nested().skip(1).map(|it| it.days.include(day, entrant.calendar));
                (block.listed, inner.collect())
            };
            (entrant.occurrence.start - midnight, entrant.shape(), entrant.blocks().map(reading).collect())
        };
        self.0.iter().map(part).collect()
    }
}
