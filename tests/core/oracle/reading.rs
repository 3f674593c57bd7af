//! The rules read plainly, one minute at a time. It shares no code with the resolver.

use std::cmp::Reverse;
use std::ops::Range;

use townclock::Status;

use super::towns::*;

/// Wide enough that its edges cannot reach the days that are compared.
const PAINTED: Range<i64> = -5 * MINUTES_A_DAY..7 * MINUTES_A_DAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub block: usize,
    pub start: i64,
    pub end: i64,
}

pub struct Reading<'a> {
    town: &'a Town,
    minutes: Vec<Option<Occurrence>>,
    /// The minutes of every set of links.
    delays: Vec<i64>,
}

fn slot(minute: i64) -> usize {
    (minute - PAINTED.start) as usize
}

impl<'a> Reading<'a> {
    pub fn of(town: &'a Town) -> Self {
        let with_and_without =
            |sums: Vec<i64>, link: &Link| sums.iter().flat_map(|sum| [*sum, sum + link.minutes]).collect();
        let delays = town.links.iter().fold(vec![0], with_and_without);
        let mut reading = Self { town, minutes: vec![None; PAINTED.count()], delays };
        reading.paint_winners();
        reading.paint_leads();
        reading
    }

    pub fn active(&self, minute: i64) -> Option<Occurrence> {
        self.minutes[slot(minute)]
    }

    pub fn stint(&self, minute: i64) -> Range<i64> {
        let is_same = |other: &i64| self.active(*other) == self.active(minute);
        let from = (PAINTED.start..=minute).rev().take_while(is_same).last().unwrap();
        from..(minute..PAINTED.end).take_while(is_same).last().unwrap() + 1
    }

    /// The status, and the minutes of travel if there are any to go.
    pub fn gate(&self, minute: i64, here: usize) -> (Status, Option<i64>) {
        let Some(occurrence) = self.active(minute) else { return (Status::NoActiveBlock, None) };
        let there = self.town.blocks[occurrence.block].location;
        if here != there {
            let travel = self.travel(here, there, minute);
            (if travel.is_some() { Status::Navigating } else { Status::NoRoute }, travel)
        } else if minute < occurrence.start || !self.may_enter(there, minute) {
            (Status::Waiting, None)
        } else {
            (Status::Ready, None)
        }
    }

    /// Everything whose change is a reason to ask again.
    pub fn triggers(&self, minute: i64, here: usize) -> impl PartialEq + std::fmt::Debug {
        self.active(minute).map(|occurrence| {
            let there = self.town.blocks[occurrence.block].location;
            // A link counts as it is now, and as it is after each way to it that has no loop.
            let at_each_time =
                |link| self.delays.iter().map(move |gone| here != there && self.is_usable(link, minute + gone));
            let links: Vec<bool> = self.town.links.iter().flat_map(at_each_time).collect();
            (occurrence, minute < occurrence.start, self.may_enter(there, minute), links)
        })
    }

    fn holds(&self, when: &When, day: i64) -> bool {
        let (is_wet, date) = [(true, 1), (true, 2), (true, 3), (false, 1), (false, 2)][day.rem_euclid(5) as usize];
        when.weekday.is_none_or(|weekday| weekday == day.rem_euclid(3))
            && when.is_wet.is_none_or(|wanted| wanted == is_wet)
            && when.dates.is_none_or(|dates| dates.contains(&date))
            && when.every.is_none_or(|(days, offset)| (day - offset).rem_euclid(days) == 0)
            && when.is_raining.is_none_or(|wanted| wanted == self.town.is_raining)
    }

    fn starts_at(&self, period: &Period, minute: i64) -> bool {
        let since_midnight = minute - period.start;
        since_midnight % MINUTES_A_DAY == 0 && self.holds(&period.when, since_midnight / MINUTES_A_DAY)
    }

    fn paint_winners(&mut self) {
        let blocks = &self.town.blocks;
        let mut running: Vec<Occurrence> = Vec::new();
        for minute in PAINTED {
            for (index, block) in blocks.iter().enumerate().filter(|(_, block)| self.starts_at(&block.period, minute)) {
                let ends_it =
                    |later: &i64| blocks.iter().any(|it| it.priority == 0 && self.starts_at(&it.period, *later));
                let end = match block.is_open {
                    true => (minute + 1..minute + MINUTES_A_DAY).find(ends_it).unwrap_or(minute + MINUTES_A_DAY),
                    false => minute + block.period.length,
                };
                running.push(Occurrence { block: index, start: minute, end });
            }
            running.retain(|occurrence| minute < occurrence.end);
            self.minutes[slot(minute)] = running.iter().copied().max_by_key(|occurrence| {
                let block = &blocks[occurrence.block];
                let length = if block.is_open { MINUTES_A_DAY } else { block.period.length };
                (block.priority, Reverse(length), occurrence.start, Reverse(occurrence.block))
            });
        }
    }

    fn paint_leads(&mut self) {
        let (blocks, unshifted) = (&self.town.blocks, self.minutes.clone());
        for start in PAINTED.skip(1) {
            let Some(winner) = unshifted[slot(start)].filter(|it| it.start == start && blocks[it.block].arrive_by)
            else {
                continue;
            };
            let predecessor = unshifted[slot(start - 1)];
            if predecessor.is_some_and(|it| blocks[it.block].priority > blocks[winner.block].priority) {
                continue;
            }
            let origin = predecessor.map_or(HOME, |it| blocks[it.block].location);
            let since =
                (PAINTED.start..start).rev().take_while(|&minute| unshifted[slot(minute)] == predecessor).last();
            let lead = self.lead(origin, blocks[winner.block].location, since.unwrap(), start).unwrap_or(0);
            for minute in (start - lead).max(since.unwrap())..start {
                self.minutes[slot(minute)] = Some(winner);
            }
        }
    }

    fn is_open(&self, hours: &[Period], minute: i64) -> bool {
        let today = minute.div_euclid(MINUTES_A_DAY);
        let covers = |period: &Period, day: i64| {
            (0..period.length).contains(&(minute - day * MINUTES_A_DAY - period.start)) && self.holds(&period.when, day)
        };
        hours.is_empty() || hours.iter().any(|period| (today - 2..=today).any(|day| covers(period, day)))
    }

    fn may_enter(&self, location: usize, minute: i64) -> bool {
        location == HOME || self.is_open(&self.town.hours[location], minute)
    }

    fn is_usable(&self, link: &Link, minute: i64) -> bool {
        self.holds(&link.when, minute.div_euclid(MINUTES_A_DAY)) && self.is_open(&link.hours, minute)
    }

    /// Each link is tested when it is reached, by the quickest way to it.
    fn travel(&self, from: usize, to: usize, departure: i64) -> Option<i64> {
        self.quickest(from, |link, gone| self.is_usable(link, departure + gone))[to]
    }

    /// The minutes to each location. It goes on from the nearest that it has not yet left.
    fn quickest(&self, from: usize, is_usable: impl Fn(&Link, i64) -> bool) -> [Option<i64>; LOCATIONS] {
        let (mut best, mut is_left) = ([None; LOCATIONS], [false; LOCATIONS]);
        best[from] = Some(0);
        while let Some((gone, here)) =
            (0..LOCATIONS).filter(|it| !is_left[*it]).filter_map(|it| Some((best[it]?, it))).min()
        {
            is_left[here] = true;
            for link in self.town.links.iter().filter(|link| is_usable(link, gone)) {
                let (a, b) = link.ends;
                for (_, far) in
                    [(a, b), (b, a)].into_iter().take(if link.is_one_way { 1 } else { 2 }).filter(|it| it.0 == here)
                {
                    best[far] = best[far].into_iter().chain([gone + link.minutes]).min();
                }
            }
        }
        best
    }

    /// One who would be late tries again as much earlier. If that leads nowhere, the links count as they stand at `due`.
    fn lead(&self, from: usize, to: usize, earliest: i64, due: i64) -> Option<i64> {
        let as_they_stand = self.quickest(from, |link, _| self.is_usable(link, due))[to];
        let is_steady = |minutes: &i64| {
            let mut all =
                self.town.links.iter().flat_map(|link| (due - minutes..due).map(move |minute| (link, minute)));
            all.all(|(link, minute)| self.is_usable(link, minute) == self.is_usable(link, due))
        };
        let by_trying = || {
            let mut lead = self.quickest(from, |_, _| true)[to]?;
            while due - lead >= earliest.max(due - MINUTES_A_DAY) {
                match self.travel(from, to, due - lead)? {
                    minutes if minutes <= lead => return Some(lead),
                    minutes => lead = minutes,
                }
            }
            None
        };
        as_they_stand.filter(is_steady).or_else(by_trying).or(as_they_stand)
    }
}
