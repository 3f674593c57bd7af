//! Which block is active, and why.

mod arrive_by;
mod choices;
mod evidence;
mod open_end;
mod passed;
mod ranking;

pub use evidence::{BlockEvidence, Verdict};
pub use passed::{OccurrenceName, PassReason, Passed};
use smallvec::SmallVec;

use crate::content::{Block, LocationId, Move, Npc, NpcId, Place, Places, Rows, Schedule, ScheduleId};
pub use crate::random::Dice;
use crate::route::Traveller;
use crate::time::{DAY, DailySpan, Time};

/// How far before its start a block can take over.
const LONGEST_LEAD: Time = DAY;
/// How far a gap is followed each way: far enough to see a day ahead, leads included.
const GAP_HORIZON: Time = DAY + LONGEST_LEAD;

/// One NPC's blocks under the facts as they are now.
#[derive(Clone)]
pub struct Agenda<'a> {
    own: Layer<'a>,
    /// The schedules that are `for` the NPC.
    shared: SmallVec<[Layer<'a>; 1]>,
    /// Before any move.
    places: &'a Places,
    moves: &'a [Move],
    pub traveller: Traveller<'a>,
    /// A world's NPCs, and what their speeds are multiplied by. Without them, the content's as they are.
    company: Option<(&'a Rows<NpcId, Npc>, f64)>,
    dice: Dice<'a>,
    /// In a world: what the NPC passes over, and the time.
    passed: Option<(&'a [Passed], Time)>,
}

/// One of the schedules whose blocks are ranked together.
#[derive(Clone, Copy)]
struct Layer<'a> {
    schedule: &'a Schedule,
    /// None for the NPC's own.
    shared_id: Option<ScheduleId>,
    /// The NPC's jitter in it.
    shift: Time,
}

/// A block on one day, with its authored times.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence<'a> {
    pub block: &'a Block,
    /// The shared schedule that the block is of. None for the NPC's own.
    pub shared_id: Option<ScheduleId>,
    /// The one that it is written for.
    pub day: i64,
    pub start: Time,
    pub end: Time,
    /// When its stint begins, before any lead: at its start, or when a stronger block is over.
    pub stint_start: Time,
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

/// How much later than written an NPC's day is, in that schedule.
#[inline]
pub fn shift_in(schedule: &Schedule, dice: Dice) -> Time {
    match schedule.jitter {
        0 => 0,
        jitter => dice.throw(0, 0, 2 * jitter as usize + 1) as Time - jitter,
    }
}

impl<'a> Layer<'a> {
    fn span(&self, block: &Block) -> DailySpan {
        crate::work::count_a_row();
        DailySpan { start: block.span.start + self.shift, ..block.span }
    }

    fn block(&self, index: u32) -> &'a Block {
        &self.schedule.blocks[index as usize]
    }

    /// For blocks in the order of their times of day: those that start later than `time` does, and then the others.
    fn in_turn_after<'b>(
        &self,
        blocks: &'b [u32],
        time: Time,
    ) -> impl DoubleEndedIterator<Item = &'a Block> + Clone + use<'a, 'b> {
        let (time_of_day, layer) = ((time - self.shift).rem_euclid(DAY), *self);
        let (started, to_come) =
            blocks.split_at(blocks.partition_point(|it| layer.block(*it).time_of_day() <= time_of_day));
        to_come.iter().chain(started).map(move |index| layer.block(*index))
    }
}

/// Making one.
impl<'a> Agenda<'a> {
    #[inline]
    pub fn new(schedule: &'a Schedule, places: &'a Places, traveller: Traveller<'a>, dice: Dice<'a>) -> Self {
        let own = Layer { schedule, shared_id: None, shift: shift_in(schedule, dice) };
        Self { own, shared: SmallVec::new(), places, moves: &[], traveller, company: None, dice, passed: None }
    }

    /// With an NPC's places and moves.
    #[inline]
    pub fn of(npc: &'a Npc, schedule: &'a Schedule, traveller: Traveller<'a>, dice: Dice<'a>) -> Self {
        Self { moves: npc.moves(), ..Self::new(schedule, &npc.places, traveller, dice) }
    }

    /// They are added in the order of their ids.
    pub fn add_shared(&mut self, id: ScheduleId, schedule: &'a Schedule) {
        self.shared.push(Layer { schedule, shared_id: Some(id), shift: shift_in(schedule, self.dice) });
    }

    pub fn set_company(&mut self, npcs: &'a Rows<NpcId, Npc>, speed_factor: f64) {
        self.company = Some((npcs, speed_factor));
    }

    /// With the times as they are written.
    pub fn without_jitter(mut self) -> Self {
        self.shared.iter_mut().chain([&mut self.own]).for_each(|layer| layer.shift = 0);
        self
    }
}

/// What is active when.
impl<'a> Agenda<'a> {
    /// The NPC's own.
    pub fn schedule(&self) -> &'a Schedule {
        self.own.schedule
    }

    pub fn schedule_of(&self, occurrence: Occurrence) -> &'a Schedule {
        self.layers().find(|it| it.shared_id == occurrence.shared_id).unwrap_or(&self.own).schedule
    }

    /// The NPC's own, and then the shared ones.
    pub fn schedules(&self) -> impl Iterator<Item = &'a Schedule> {
        self.layers().map(|layer| layer.schedule)
    }

    #[inline]
    fn layers(&self) -> impl Iterator<Item = &Layer<'a>> {
        std::iter::once(&self.own).chain(&self.shared)
    }

    pub fn stretch_at(&self, time: Time) -> Stretch<'a> {
        let unshifted = self.unshifted_at(time);
        if self.schedules().any(|it| it.has_arrive_by) { self.with_leads(unshifted, time) } else { unshifted }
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

    /// The last that was active before `time`, within a year.
    pub fn occurrence_before(&self, time: Time) -> Option<Occurrence<'a>> {
        const DAYS_SEARCHED: i64 = 366;
        let mut moment = time - 1;
        while moment > time - DAYS_SEARCHED * DAY {
            let stretch = self.stretch_at(moment);
            if stretch.occurrence.is_some() {
                return stretch.occurrence;
            }
            moment = stretch.from - 1;
        }
        None
    }
}

/// Where it happens.
impl<'a> Agenda<'a> {
    /// The index of the move that is in force for that day's blocks.
    #[inline]
    pub fn move_on(&self, day: i64) -> Option<usize> {
        Move::in_force(self.moves, day, self.traveller.situation)
    }

    #[inline]
    pub fn places_on(&self, day: i64) -> &'a Places {
        self.move_on(day).map_or(self.places, |index| &self.moves[index].places)
    }

    /// Where the schedule left the NPC before `time`: at the last block's location, else at home.
    pub fn location_before(&self, time: Time) -> Option<LocationId> {
        self.occurrence_before(time).map_or_else(|| self.home(crate::time::day_of(time)), |it| self.location(it))
    }

    /// A move changes the places that the NPC has, and gives it no others.
    fn place(&self, place: &Place, day: i64) -> Option<LocationId> {
        self.places.get(place)?;
        self.places_on(day).get(place).filter(|location| !self.traveller.roads().is_gone(*location))
    }

    pub fn home(&self, day: i64) -> Option<LocationId> {
        self.place(&Place::Home, day)
    }

    /// Whether the NPC has no place for the block, and so skips it. Its own blocks lose theirs only by a world's edits.
    #[inline]
    fn has_nowhere_for(&self, layer: &Layer, block: &Block, day: i64) -> bool {
        (self.traveller.own_map.is_some() || layer.shared_id.is_some())
            && block.places.iter().all(|place| self.place(place, day).is_none())
    }

    /// On the way to the block, at the pace of the slowest whom it names as company.
    pub fn traveller_to(&self, block: &Block) -> Traveller<'a> {
        let speed_of = |npc: &NpcId| match self.company {
            Some((npcs, factor)) => npcs.get(*npc).filter(|_| !npcs.is_gone(*npc)).map(|it| it.speed * factor),
            None => self.traveller.situation.content.npcs.get(*npc).map(|it| it.speed),
        };
        let speed = block.fellow_travellers().iter().filter_map(speed_of).fold(self.traveller.speed, f64::min);
        Traveller { speed, ..self.traveller }
    }
}
