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
}

fn slot(minute: i64) -> usize {
    (minute - PAINTED.start) as usize
}

impl<'a> Reading<'a> {
    pub fn of(town: &'a Town) -> Self {
        let mut reading = Self { town, minutes: vec![None; PAINTED.count()] };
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
            let links: Vec<bool> =
                self.town.links.iter().map(|link| here != there && self.is_usable(link, minute)).collect();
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
            let lead = self.travel(origin, blocks[winner.block].location, start).unwrap_or(0);
            let earlier = ((start - lead).max(PAINTED.start)..start).rev();
            for minute in earlier.take_while(|&minute| unshifted[slot(minute)] == predecessor) {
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

    /// Tries every link again and again.
    fn travel(&self, from: usize, to: usize, departure: i64) -> Option<i64> {
        let mut best = [None; LOCATIONS];
        best[from] = Some(0);
        let usable: Vec<&Link> = self.town.links.iter().filter(|link| self.is_usable(link, departure)).collect();
        for link in usable.iter().cycle().take(usable.len() * LOCATIONS) {
            let (a, b) = link.ends;
            for (near, far) in [(a, b), (b, a)].into_iter().take(if link.is_one_way { 1 } else { 2 }) {
                best[far] = best[far].into_iter().chain(best[near].map(|minutes| minutes + link.minutes)).min();
            }
        }
        best[to]
    }
}
