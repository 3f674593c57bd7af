//! Which block is active, and why.

mod arrive_by;
mod evidence;
mod ranking;

pub use evidence::{BlockEvidence, Verdict};

use crate::content::{Block, LocationId, Place, Places, Schedule};
use crate::random;
use crate::route::Traveller;
use crate::time::{DAY, DailySpan, Time};

/// How far before its start a block can take over.
const LONGEST_LEAD: Time = DAY;
/// How far a gap is followed each way: far enough to see a day ahead, leads included.
const GAP_HORIZON: Time = DAY + LONGEST_LEAD;

/// One NPC's schedule under the facts as they are now.
#[derive(Clone, Copy)]
pub struct Agenda<'a> {
    pub schedule: &'a Schedule,
    pub places: &'a Places,
    pub traveller: Traveller<'a>,
    dice: Dice<'a>,
    /// The NPC's jitter.
    shift: Time,
}

/// What an NPC's draws depend on.
#[derive(Clone, Copy, Default)]
pub struct Dice<'a> {
    pub seed: u64,
    pub npc: Option<&'a str>,
}

impl Dice<'_> {
    /// From 0 up to `count`.
    fn throw(self, purpose: u64, day: i64, count: usize) -> usize {
        // No action has such an index, so these draws are unlike those of actions.
        (random::share(self.seed, self.npc.unwrap_or_default(), [day as u64, u64::MAX, purpose]) * count as f64)
            as usize
    }
}

/// A block on one day, with its authored times.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence<'a> {
    pub block: &'a Block,
    pub start: Time,
    pub end: Time,
}

/// An unbroken stretch in which one occurrence is active, or none is.
///
/// A gap has no natural bounds: its own are exact within a day of the time asked for, and cut off beyond.
#[derive(Clone, Copy, Debug)]
pub struct Stretch<'a> {
    pub occurrence: Option<Occurrence<'a>>,
    pub from: Time,
    pub until: Time,
}

impl<'a> Agenda<'a> {
    pub fn new(schedule: &'a Schedule, places: &'a Places, traveller: Traveller<'a>, dice: Dice<'a>) -> Self {
        let shift = match schedule.jitter {
            0 => 0,
            jitter => dice.throw(0, 0, 2 * jitter as usize + 1) as Time - jitter,
        };
        Self { schedule, places, traveller, dice, shift }
    }

    /// How much later than written the NPC's day is.
    pub fn shift(&self) -> Time {
        self.shift
    }

    /// With the times as they are written.
    pub fn without_jitter(self) -> Self {
        Self { shift: 0, ..self }
    }

    fn span(&self, block: &Block) -> DailySpan {
        crate::work::count_a_row();
        DailySpan { start: block.span.start + self.shift, ..block.span }
    }

    pub fn stretch_at(&self, time: Time) -> Stretch<'a> {
        let unshifted = self.unshifted_at(time);
        if self.schedule.has_arrive_by { self.with_leads(unshifted, time) } else { unshifted }
    }

    /// Every stretch that overlaps `from..until`, with each gap in one piece.
    pub fn stretches(&self, from: Time, until: Time) -> impl Iterator<Item = Stretch<'a>> {
        let mut time = from;
        std::iter::from_fn(move || {
            let mut stretch = (time < until).then(|| self.stretch_at(time))?;
            while stretch.occurrence.is_none() && stretch.until > time + DAY && time + DAY < until {
                time += DAY;
                stretch.until = self.stretch_at(time).until;
            }
            time = stretch.until;
            Some(stretch)
        })
    }

    /// Where the schedule left the NPC before `time`: at the last block's location, else at home.
    pub fn location_before(&self, time: Time) -> Option<LocationId> {
        const DAYS_SEARCHED: i64 = 366;
        let mut moment = time - 1;
        while moment > time - DAYS_SEARCHED * DAY {
            let stretch = self.stretch_at(moment);
            match stretch.occurrence {
                Some(occurrence) => return self.location(occurrence),
                None => moment = stretch.from - 1,
            }
        }
        self.home()
    }

    pub fn location(&self, occurrence: Occurrence) -> Option<LocationId> {
        let block = occurrence.block;
        let choice = match block.places.len() {
            1 => 0,
            count => self.dice.throw(1, self.span(block).last_day_started(occurrence.start), count),
        };
        // In place of one that is gone, the next that is not.
        block.places[choice..].iter().chain(&block.places[..choice]).find_map(|place| self.place(place))
    }

    fn place(&self, place: &Place) -> Option<LocationId> {
        self.places.get(place).filter(|location| !self.traveller.roads().is_gone(*location))
    }

    pub fn home(&self) -> Option<LocationId> {
        self.place(&Place::Home)
    }

    /// Whether a world's edits have left the NPC no place for the block, which it then skips.
    #[inline]
    pub fn has_nowhere_for(&self, block: &Block) -> bool {
        self.traveller.own_map.is_some() && block.places.iter().all(|place| self.place(place).is_none())
    }
}
