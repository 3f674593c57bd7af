//! One NPC's days cut into pieces, in each of which the same blocks contend.

use std::collections::HashMap;
use std::rc::Rc;

use super::person::Person;
use crate::check::reasoning::contest::Contest;
use crate::content::Condition;
use crate::schedule::Occurrence;
use crate::time::{DAY, Time, day_of};

pub struct Piece<'p> {
    pub from: Time,
    pub until: Time,
    pub contest: Contest<'p>,
}

/// Each day is cut when it is first needed.
pub struct Pieces<'p> {
    person: &'p Person<'p>,
    days: HashMap<i64, Vec<Rc<Piece<'p>>>>,
}

impl<'p> Pieces<'p> {
    pub fn of(person: &'p Person<'p>) -> Self {
        Self { person, days: HashMap::new() }
    }

    pub fn at(&mut self, time: Time) -> Rc<Piece<'p>> {
        let pieces = self.days.entry(day_of(time)).or_insert_with_key(|&day| {
            let mut all = Contest::all_of(self.person.schedule, &self.person.content.calendar, day).peekable();
            let next = || {
                let (from, contest) = all.next()?;
                Some(Rc::new(Piece { from, until: all.peek().map_or((day + 1) * DAY, |(next, _)| *next), contest }))
            };
            std::iter::from_fn(next).collect()
        });
        pieces[pieces.partition_point(|piece| piece.until <= time)].clone()
    }

    /// The last block before `time`, even across a gap of a week.
    pub fn winner_before(
        &mut self,
        time: Time,
        mut holds: impl FnMut(&Condition, i64) -> bool,
    ) -> Option<Occurrence<'p>> {
        let mut moment = time - 1;
        while moment > time - 7 * DAY {
            let piece = self.at(moment);
            if let Some(winner) = piece.contest.winner(&mut holds) {
                return Some(winner);
            }
            moment = piece.from - 1;
        }
        None
    }

    /// The block that follows the one at `time`, if its lead may reach back into that.
    pub fn leader_after(
        &mut self,
        time: Time,
        mut holds: impl FnMut(&Condition, i64) -> bool,
    ) -> Option<Occurrence<'p>> {
        let identity = |winner: Option<Occurrence>| winner.map(|it| (it.block.listed, it.start));
        let (mut pieces, mut moment) = (Vec::new(), time);
        while moment < time + 2 * DAY {
            pieces.push(self.at(moment));
            moment = pieces[pieces.len() - 1].until;
        }
        let last = pieces.iter().rposition(|piece| piece.may_have_a_lead_at(piece.from))?;
        let mut winners = pieces[..=last].iter().map(|piece| (piece.from, piece.contest.winner(&mut holds)));
        let now = identity(winners.next()?.1);
        let (start, next) = winners.find(|(_, winner)| identity(*winner) != now)?;
        next.filter(|next| leads_up_to(start, next))
    }
}

impl Piece<'_> {
    pub fn may_have_a_lead_at(&self, time: Time) -> bool {
        self.contest.0.iter().any(|entrant| leads_up_to(time, &entrant.occurrence))
    }
}

/// Whether the NPC sets out early to be there at this time.
pub fn leads_up_to(time: Time, occurrence: &Occurrence) -> bool {
    occurrence.block.arrive_by && occurrence.start == time
}
