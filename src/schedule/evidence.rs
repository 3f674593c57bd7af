//! Why each block won or lost.

use std::cmp::Ordering;

use super::{Agenda, Occurrence};
use crate::content::{Block, Failure, Id, Place};
use crate::problem::quoted;
use crate::route::Traveller;
use crate::time::{Clock, DailySpan, Time};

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
    /// A world's edit has removed its location.
    PlaceGone,
}

/// Why one block won or lost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockEvidence {
    /// The block.
    pub block_id: Id,
    /// The kind of reason.
    pub verdict: Verdict,
    /// The reason as a sentence.
    pub reason: String,
}

impl<'a> Agenda<'a> {
    /// Every block as listed, given the occurrence that is `active` at `time`.
    pub fn evidence(&self, time: Time, active: Option<Occurrence>) -> Vec<BlockEvidence> {
        let judge = |block: &'a Block| {
            let (verdict, reason) = match active {
                Some(active) if active.block.listed == block.listed => (Verdict::Active, why_active(active, time)),
                _ => self.why_not(block, time, active),
            };
            BlockEvidence { block_id: block.id.clone(), verdict, reason }
        };
        self.schedule.blocks.iter().map(judge).collect()
    }

    fn why_not(&self, block: &'a Block, time: Time, active: Option<Occurrence>) -> (Verdict, String) {
        let situation = self.traveller.situation;
        let Some(day) = self.span(block).day_covering(time) else {
            return (Verdict::NotNow, format!("it covers {}, not {}", self.span(block), Clock::of(time)));
        };
        if let Some(failure) = block.when.failure(day, situation) {
            let verdict = match failure {
                Failure::Fact(fact, _) => Verdict::FactMismatch(situation.content.facts[fact].id.clone()),
                _ => Verdict::WrongDay,
            };
            return (verdict, format!("it {}", block.when.describe(failure, day, situation)));
        }
        if self.has_nowhere_for(block) {
            return (Verdict::PlaceGone, format!("it is skipped: {}", self.why_nowhere(block)));
        }
        match (self.covering(block, time), active) {
            (Some(loser), Some(winner)) => {
                let reason = format!("{} {}", quoted(&winner.block.id), why_it_wins(winner, loser, time));
                (Verdict::Outranked(winner.block.id.clone()), reason)
            }
            _ => {
                let start = Clock::of(self.span(block).start);
                (Verdict::NotNow, format!("it starts at {start}, and ended when the next block started"))
            }
        }
    }

    /// The block that would win at that time, but that the NPC has nowhere for.
    pub fn skipped_at(&self, time: Time) -> Option<&'a Block> {
        let whole = Self { traveller: Traveller { own_map: None, ..self.traveller }, ..*self };
        whole.unshifted_at(time).occurrence.map(|it| it.block).filter(|block| self.has_nowhere_for(block))
    }

    /// For a block that the NPC has nowhere for.
    pub fn why_nowhere(&self, block: &Block) -> String {
        let place = &block.places[0];
        let name = self.places.get(place).zip(self.traveller.own_map).map(|(it, map)| quoted(map.locations.name(it)));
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
            _ => "has the same priority and times, and is listed first".to_owned(),
        }
    }
}
