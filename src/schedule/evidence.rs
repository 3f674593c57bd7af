//! Why each block won or lost.

use std::cmp::Ordering;

use super::{Agenda, Layer, Occurrence, PassReason};
use crate::content::{Block, Condition, Failure, Id, Part, Place, Situation};
use crate::problem::quoted;
use crate::route::Traveller;
use crate::time::{Clock, DailySpan, Time, day_of};

/// Why a block is active or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is the active block.
    Active,
    /// It does not cover this time.
    NotNow,
    /// It is not for this weekday, season or date.
    WrongDay,
    /// This fact has another value.
    FactMismatch(Id),
    /// It applies, but this block wins.
    Outranked(Id),
    /// A world's edit has removed its location, or it is a shared block at a place that the NPC does not have.
    PlaceGone,
    /// Its `chance` did not come up that day.
    Unlucky,
    /// In a world: it has `once`, and its chain has done its lap.
    Done,
    /// In a world: it would be over before the NPC got back to it.
    TooLate,
}

/// Why one block won or lost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockEvidence {
    /// The block.
    pub block_id: Id,
    /// Set for a block of a schedule that is `for` the NPC.
    pub shared_schedule_id: Option<Id>,
    /// The kind of reason.
    pub verdict: Verdict,
    /// The reason as a sentence.
    pub reason: String,
}

impl Verdict {
    /// For a condition that fails so.
    fn of(failure: Failure, day: i64, situation: Situation) -> Self {
        let mismatch = |fact| Self::FactMismatch(situation.content.facts[fact].id.clone());
        match failure {
            Failure::Day(_) => Self::WrongDay,
            Failure::Fact(fact, _) => mismatch(fact),
            Failure::Part(Part::Chance(_)) => Self::Unlucky,
            Failure::Part(Part::Any(choices)) => {
                let verdict = |it: &Condition| Some(Self::of(it.failure(day, situation)?, day, situation));
                choices.iter().filter_map(verdict).find(|it| *it != Self::WrongDay).unwrap_or(Self::WrongDay)
            }
            Failure::Part(Part::Not(inner)) => match (inner.facts_read().next(), inner.chances().next()) {
                (Some(fact), _) => mismatch(fact),
                (_, Some(_)) => Self::Unlucky,
                _ => Self::WrongDay,
            },
        }
    }
}

impl<'a> Agenda<'a> {
    /// Every block as listed, the NPC's own first, given the occurrence that is `active` at `time`.
    pub fn evidence(&self, time: Time, active: Option<Occurrence>) -> Vec<BlockEvidence> {
        let judge = |layer: &Layer<'a>, timings: &'a [Block]| {
            let (verdict, reason) = match active {
                Some(it) if timings.iter().any(|block| std::ptr::eq(block, it.block)) => {
                    (Verdict::Active, why_active(it, time) + self.caveat(it.block))
                }
                _ => self.why_not(layer, self.timing_at(layer, timings, time), time, active),
            };
            BlockEvidence {
                block_id: timings[0].id.clone(),
                shared_schedule_id: layer.shared_id.map(|_| layer.schedule.id.clone()),
                verdict,
                reason,
            }
        };
        self.layers().flat_map(|layer| layer.schedule.written().map(move |timings| judge(layer, timings))).collect()
    }

    /// What an answer without a world cannot know of its active block.
    fn caveat(&self, block: &Block) -> &'static str {
        match self.passed {
            None if block.is_once => {
                "; it gives way once its chain has done a lap, and only a world knows whether it has"
            }
            _ => "",
        }
    }

    /// Of a block's timings, the one that has most to say about that time.
    fn timing_at(&self, layer: &Layer, timings: &'a [Block], time: Time) -> &'a Block {
        let calendar = &self.traveller.situation.content.calendar;
        let is_for = |it: &Block, day| it.when.days.timed_for.as_ref().is_none_or(|days| days.include(day, calendar));
        let covering = timings.iter().find(|it| layer.span(it).day_covering(time).is_some_and(|day| is_for(it, day)));
        covering.or_else(|| timings.iter().find(|it| is_for(it, day_of(time)))).unwrap_or(&timings[0])
    }

    fn why_not(&self, layer: &Layer, block: &'a Block, time: Time, active: Option<Occurrence>) -> (Verdict, String) {
        let (situation, span) = (self.traveller.situation, layer.span(block));
        let Some(last_day) = span.day_covering(time) else {
            let (today, reason) = (day_of(time), format!("it covers {span}, not {}", Clock::of(time)));
            let wrong_day = block.when.failure(today, situation).filter(|it| matches!(it, Failure::Day(_)));
            let besides = wrong_day.map(|it| format!(", and it {}", block.when.describe(it, today, situation)));
            return (Verdict::NotNow, reason + &besides.unwrap_or_default());
        };
        // One with an open end may last a day. Once yesterday's is over, only today's is of interest.
        let is_yet_to_start = block.has_open_end
            && day_of(span.start_on(last_day + 1)) == day_of(time)
            && self.occurrence(layer, block, last_day).is_none_or(|it| it.end <= time);
        let day = last_day + i64::from(is_yet_to_start);
        if let Some(failure) = block.when.failure(day, situation) {
            return (
                Verdict::of(failure, day, situation),
                format!("it {}", block.when.describe(failure, day, situation)),
            );
        }
        if self.has_nowhere_for(layer, block, day) {
            return (Verdict::PlaceGone, format!("it is skipped: {}", self.why_nowhere(block, day)));
        }
        if is_yet_to_start {
            return (Verdict::NotNow, format!("it does not start until {}", Clock::of(span.start)));
        }
        if let Some(passed) = self.passed(layer, block, day) {
            let since = Clock::of(passed.since);
            return match passed.reason {
                PassReason::Done => (Verdict::Done, format!("it is done once, and was at {since}")),
                PassReason::TooLate => (
                    Verdict::TooLate,
                    format!("at {since} it was too late to get there before {}", Clock::of(passed.until)),
                ),
            };
        }
        match (self.occurrence(layer, block, day).filter(|it| time < it.end), active) {
            (Some(loser), Some(winner)) => {
                let reason = format!("{} {}", quoted(&winner.block.id), why_it_wins(winner, loser, time));
                (Verdict::Outranked(winner.block.id.clone()), reason)
            }
            _ => {
                let start = Clock::of(span.start);
                (Verdict::NotNow, format!("it starts at {start}, and ended when the next block started"))
            }
        }
    }

    /// The block of its own that would win at that time, but that the NPC has nowhere for; and why.
    pub fn skipped_at(&self, time: Time) -> Option<(&'a Block, String)> {
        let whole = Self { traveller: Traveller { own_map: None, ..self.traveller }, ..self.clone() };
        let Occurrence { block, day, .. } = whole.unshifted_at(time).occurrence?;
        self.has_nowhere_for(&self.own, block, day).then(|| (block, self.why_nowhere(block, day)))
    }

    fn why_nowhere(&self, block: &Block, day: i64) -> String {
        let place = &block.places[0];
        let location = self.places.get(place).and(self.places_on(day).get(place));
        let name = location.zip(self.traveller.own_map).map(|(it, map)| quoted(map.locations.name(it)));
        match (name, place) {
            (Some(name), Place::At(_)) => format!("{name} is gone"),
            (Some(name), _) => format!("its {}, {name}, is gone", quoted(&place.to_string())),
            (None, _) => format!("the NPC has no {}", quoted(&place.to_string())),
        }
    }
}

fn why_active(active: Occurrence, time: Time) -> String {
    if time < active.start {
        format!("it is time to set out, to be there by {}", Clock::of(active.start))
    } else {
        format!("it covers {}, and no block outranks it", DailySpan::describe(active.start, active.end))
    }
}

fn why_it_wins(winner: Occurrence, loser: Occurrence, time: Time) -> String {
    let (ours, theirs) = (winner.block.priority, loser.block.priority);
    if time < winner.start {
        format!("took over early, to be there by {}", Clock::of(winner.start))
    } else if ours > theirs {
        format!("has a higher priority ({ours} against {theirs})")
    } else if winner.block.span.length < loser.block.span.length {
        "has the same priority and is shorter".to_owned()
    } else {
        match winner.start.cmp(&loser.start) {
            Ordering::Greater => "has the same priority and length, and started later".to_owned(),
            _ if winner.shared_id.is_none() && loser.shared_id.is_some() => {
                "has the same priority and times, and is the NPC's own".to_owned()
            }
            _ => "has the same priority and times, and is listed first".to_owned(),
        }
    }
}
