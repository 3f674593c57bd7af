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
    pub location: usize,
    /// The NPC's, on the day that the block is written for.
    home: usize,
}

pub struct Reading<'a> {
    town: &'a Town,
    minutes: Vec<Option<Occurrence>>,
    /// The minutes of every set of links.
    delays: Vec<i64>,
    /// Whether a block's chance comes up on a day.
    is_lucky: &'a dyn Fn(usize, i64) -> bool,
}

/// Whether the day is wet, its date, and its date from the season's end.
fn date(day: i64) -> (bool, i64, i64) {
    [(true, 1, -3), (true, 2, -2), (true, 3, -1), (false, 1, -2), (false, 2, -1)][day.rem_euclid(5) as usize]
}

/// The minutes that the period has as it is written for that day.
fn minutes_of(period: &Period, day: i64) -> Range<i64> {
    let dawn = |which: usize, day| if period.from_dawn[which] && date(day).0 { 60 } else { 0 };
    let (start, end) = (period.start + dawn(0, day), period.written_end() + dawn(1, day));
    let end = if end < start {
        (period.written_end() + dawn(1, day + 1) + MINUTES_A_DAY).min(start + MINUTES_A_DAY)
    } else {
        end
    };
    day * MINUTES_A_DAY + start..day * MINUTES_A_DAY + end
}

fn slot(minute: i64) -> usize {
    (minute - PAINTED.start) as usize
}

impl<'a> Reading<'a> {
    pub fn of(town: &'a Town, is_lucky: &'a dyn Fn(usize, i64) -> bool) -> Self {
        let with_and_without =
            |sums: Vec<i64>, link: &Link| sums.iter().flat_map(|sum| [*sum, sum + link.minutes]).collect();
        let delays = town.links.iter().fold(vec![0], with_and_without);
        let mut reading = Self { town, minutes: vec![None; PAINTED.count()], delays, is_lucky };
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
        let there = occurrence.location;
        if here != there {
            let travel = self.travel(here, there, minute);
            (if travel.is_some() { Status::Navigating } else { Status::NoRoute }, travel)
        } else if minute < occurrence.start || !self.may_enter(occurrence, minute) {
            (Status::Waiting, None)
        } else {
            (Status::Ready, None)
        }
    }

    /// Everything whose change is a reason to ask again.
    pub fn triggers(&self, minute: i64, here: usize) -> impl PartialEq + std::fmt::Debug {
        self.active(minute).map(|occurrence| {
            let there = occurrence.location;
            // A link counts as it is now, and as it is after each way to it that has no loop.
            let at_each_time =
                |link| self.delays.iter().map(move |gone| here != there && self.is_usable(link, minute + gone));
            let links: Vec<bool> = self.town.links.iter().flat_map(at_each_time).collect();
            (occurrence, minute < occurrence.start, self.may_enter(occurrence, minute), links)
        })
    }

    fn holds(&self, when: &When, day: i64) -> bool {
        let (is_wet, date, from_the_end) = date(day);
        when.weekday.is_none_or(|weekday| weekday == day.rem_euclid(3))
            && when.is_wet.is_none_or(|wanted| wanted == is_wet)
            && when.dates.is_none_or(|dates| dates.contains(&date) || dates.contains(&from_the_end))
            && when.every.is_none_or(|(days, offset)| (day - offset).rem_euclid(days) == 0)
            && when.is_raining.is_none_or(|wanted| wanted == self.town.is_raining)
            && (when.any.is_empty() || when.any.iter().any(|choice| self.holds(choice, day)))
            && when.not.as_ref().is_none_or(|inner| !self.holds(inner, day))
    }

    /// Each block on each day that has it, with that day. An open end is 24 hours off.
    fn occurrences(&self) -> Vec<(i64, Occurrence)> {
        let days = PAINTED.start / MINUTES_A_DAY - 3..PAINTED.end / MINUTES_A_DAY + 3;
        let on = |day: i64, (index, block): (usize, &Block)| {
            let (when, minutes) = (&block.period.when, minutes_of(&block.period, day));
            let (start, end) = (minutes.start, if block.is_open { minutes.start + MINUTES_A_DAY } else { minutes.end });
            let home = self.town.moves.iter().find(|(when, _)| self.holds(when, day)).map_or(HOME, |(_, home)| *home);
            let applies = start < end && self.holds(when, day) && (!when.has_a_chance || (self.is_lucky)(index, day));
            applies.then_some((
                day,
                Occurrence { block: index, start, end, location: block.location.unwrap_or(home), home },
            ))
        };
        days.flat_map(|day| self.town.blocks.iter().enumerate().filter_map(move |block| on(day, block))).collect()
    }

    fn paint_winners(&mut self) {
        let (blocks, all) = (&self.town.blocks, self.occurrences());
        let priority = |it: &Occurrence| blocks[it.block].priority;
        let ranked = all.iter().map(|(day, own)| {
            let goes_on = priority(own) == 0
                || all.iter().any(|(its_day, it)| *its_day == day + 1 && priority(it) == priority(own));
            let ends_it = |(its_day, it): &&(i64, Occurrence)| {
                let is_the_next_plan = !goes_on && *its_day == day + 1 && priority(it) < priority(own);
                blocks[own.block].is_open && it.start > own.start && (priority(it) == priority(own) || is_the_next_plan)
            };
            let end = all.iter().filter(ends_it).map(|(_, it)| it.start).fold(own.end, i64::min);
            let rank = (
                priority(own),
                Reverse(own.end - own.start),
                own.start,
                !blocks[own.block].is_shared,
                Reverse(own.block),
            );
            (rank, Occurrence { end, ..*own })
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        for (_, occurrence) in ranked {
            (occurrence.start..occurrence.end)
                .filter(|it| PAINTED.contains(it))
                .for_each(|it| self.minutes[slot(it)] = Some(occurrence));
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
            let origin = predecessor.map_or(winner.home, |it| it.location);
            let since =
                (PAINTED.start..start).rev().take_while(|&minute| unshifted[slot(minute)] == predecessor).last();
            let lead = self.lead(origin, winner.location, since.unwrap(), start).unwrap_or(0);
            for minute in (start - lead).max(since.unwrap())..start {
                self.minutes[slot(minute)] = Some(winner);
            }
        }
    }

    fn is_open(&self, hours: &[Period], minute: i64) -> bool {
        let today = minute.div_euclid(MINUTES_A_DAY);
        let covers =
            |period: &Period, day: i64| minutes_of(period, day).contains(&minute) && self.holds(&period.when, day);
        hours.is_empty() || hours.iter().any(|period| (today - 2..=today).any(|day| covers(period, day)))
    }

    fn may_enter(&self, Occurrence { block, location, home, .. }: Occurrence, minute: i64) -> bool {
        location == home || self.town.blocks[block].is_away || self.is_open(&self.town.hours[location], minute)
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
