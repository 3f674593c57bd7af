//! One NPC's row: where it is, what it is there for, and what it is doing.

use super::journey::Journey;
use super::state::State;
use super::task::{Aim, Cursor, Stage, Target, Task, Variables};
use super::under_way::{Occasion, UnderWay};
use crate::content::defs::Point;
use crate::content::{ChainId, Id, LocationId, MaybePoint, NeedId, ScheduleId};
use crate::fetch::fetch;
use crate::time::Time;
use crate::world::api::failure::Failure;
use crate::world::api::view::NpcState;

#[derive(Clone, Debug, Default)]
pub struct Npc {
    place: Place,
    purpose: Purpose,
    state: State,
    memory: Option<Box<Memory>>,
    /// Failures and empty laps in a row, for the back-off.
    setbacks: u8,
    /// Orders that the game failed or never answered, since the NPC last got somewhere.
    failed_orders: u8,
    is_being_placed: bool,
    pub(super) marks: Marks,
}

/// What `Npcs` notes on a row, one to a bit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks(u8);

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Embodied,
    Held,
    /// Some block's `with` names it.
    Guest,
    /// Some action has it as its target.
    Sought,
    /// A change to it may call for a reaction.
    Reactive,
    /// It is on the list for the next round of reactions.
    Dirty,
    /// `Presence` has it as it is.
    Filed,
    /// `Counts` has it as it is.
    Counted,
}

impl Marks {
    #[inline]
    pub fn has(self, mark: Mark) -> bool {
        self.0 & 1 << mark as u8 != 0
    }

    #[inline]
    pub fn is_filed_or_counted(self) -> bool {
        self.0 & (1 << Mark::Filed as u8 | 1 << Mark::Counted as u8) != 0
    }

    /// Gives whether it had the mark.
    #[inline]
    pub fn set(&mut self, mark: Mark, is_so: bool) -> bool {
        let had_it = self.has(mark);
        self.0 = self.0 & !(1 << mark as u8) | u8::from(is_so) << mark as u8;
        had_it
    }
}

#[derive(Clone, Debug)]
enum Place {
    Inside {
        /// None only for one who has never been anywhere.
        location: Option<LocationId>,
        /// While it walks, where the walk began.
        position: MaybePoint,
        /// What it last walked up to, while it is still there.
        beside: Option<Target>,
    },
    Road(Journey),
}

impl Default for Place {
    fn default() -> Self {
        Self::Inside { location: None, position: None.into(), beside: None }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Purpose {
    #[default]
    None,
    Duty(Duty),
    /// The strongest of its interrupts.
    Interrupt(Box<Id>),
}

/// One day's occurrence of a block, one go at a way of meeting a need, or one run of a `finally`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Duty {
    pub source: Source,
    pub block: u32,
    pub start: Time,
    pub location: LocationId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Schedule(ScheduleId),
    Need(NeedId),
    /// This chain runs as another's `finally`.
    Finally(ChainId),
}

/// What outlasts a task. Most NPCs never have any of it.
#[derive(Clone, Debug, Default)]
struct Memory {
    last_failure: Option<Failure>,
    under_way: UnderWay,
    /// The last second in which the game reported an order done early, and how often it did.
    early_reports: Option<(Time, u32)>,
    /// When an edit added it.
    added_at: Option<Time>,
    /// The index of the one of its `moves` that holds.
    move_in_force: Option<usize>,
}

static NO_VARIABLES: Variables =
    Variables { branches: Vec::new(), lacking: None, last_seen: None, purchase: None, bound_for: None, choice: None };

/// Where it is.
impl Npc {
    /// On a journey, where that began.
    #[inline(always)]
    pub fn location(&self) -> Option<LocationId> {
        match &self.place {
            Place::Inside { location, .. } => *location,
            Place::Road(journey) => Some(journey.origin()),
        }
    }

    /// None on a road.
    #[inline]
    pub fn inside(&self) -> Option<LocationId> {
        if let Place::Inside { location, .. } = self.place { location } else { None }
    }

    #[inline]
    pub fn is_at(&self, location: LocationId) -> bool {
        self.inside() == Some(location)
    }

    /// While it walks, where the walk began.
    #[inline]
    pub fn position(&self) -> Option<Point> {
        if let Place::Inside { position, .. } = self.place { position.get() } else { None }
    }

    pub fn beside(&self) -> Option<Target> {
        if let Place::Inside { beside, .. } = self.place { beside } else { None }
    }

    /// Under way or halted.
    #[inline]
    pub fn journey(&self) -> Option<&Journey> {
        if let Place::Road(journey) = &self.place { Some(journey) } else { None }
    }

    #[inline]
    pub fn journey_under_way(&self) -> Option<&Journey> {
        self.journey().filter(|journey| journey.set_out_at().is_some())
    }

    #[inline]
    pub fn destination(&self) -> Option<LocationId> {
        self.journey().map(Journey::destination)
    }

    #[inline]
    pub fn put_inside(&mut self, location: Option<LocationId>, position: Option<Point>) {
        self.place = Place::Inside { location, position: position.into(), beside: None };
    }

    #[inline]
    pub fn put_on_road(&mut self, journey: Journey) {
        self.place = Place::Road(journey);
    }

    /// Without a point it stays where it is, and so it does on a road.
    pub fn move_to(&mut self, point: Option<Point>) {
        if let (Place::Inside { position, .. }, Some(_)) = (&mut self.place, point) {
            *position = point.into();
        }
    }

    pub fn set_beside(&mut self, target: Option<Target>) {
        if let Place::Inside { beside, .. } = &mut self.place {
            *beside = target;
        }
    }

    /// Forgets the part of its journey that lies behind it.
    pub fn drop_stops_passed(&mut self, now: Time) {
        if let Some(journey) = self.journey()
            && let Some(set_out_at) = journey.set_out_at()
        {
            self.put_on_road(Journey::under_way(journey.stops_ahead(now), set_out_at).from(journey.off_road_at(now)));
        }
    }
}

/// What it is there for.
impl Npc {
    #[inline]
    pub fn duty(&self) -> Option<Duty> {
        if let Purpose::Duty(duty) = self.purpose { Some(duty) } else { None }
    }

    /// The need that has taken it from its schedule.
    #[inline]
    pub fn need(&self) -> Option<NeedId> {
        if let Source::Need(need) = self.duty()?.source { Some(need) } else { None }
    }

    /// Whether it runs a `finally`, or is on its way to.
    #[inline]
    pub fn is_closing_a_lap(&self) -> bool {
        self.duty().is_some_and(|duty| matches!(duty.source, Source::Finally(_)))
    }

    #[inline]
    pub fn interrupt(&self) -> Option<&Id> {
        if let Purpose::Interrupt(name) = &self.purpose { Some(name) } else { None }
    }

    pub fn occasion(&self) -> Occasion {
        self.duty().map_or(Occasion::Interrupt, |duty| Occasion::Block(duty.start))
    }

    #[inline]
    pub fn set_purpose(&mut self, purpose: Purpose) {
        self.purpose = purpose;
    }
}

/// What it is doing.
impl Npc {
    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    #[inline]
    pub fn phase(&self) -> NpcState {
        self.state.phase()
    }

    #[inline]
    pub fn is_absent(&self) -> bool {
        matches!(self.state, State::Suspended | State::Despawned)
    }

    #[inline]
    pub fn is_away(&self) -> bool {
        matches!(self.state, State::Away)
    }

    /// Whether nobody can see it, count it or go to it.
    #[inline]
    pub fn is_out_of_the_world(&self) -> bool {
        matches!(self.state, State::Away | State::Despawned)
    }

    #[inline]
    pub fn is_deferred(&self) -> bool {
        matches!(self.state, State::DeferredSteps { .. } | State::DeferredLoop(_))
    }

    /// Whether it is waiting for its turn in this second.
    #[inline]
    pub fn is_about_to_act(&self) -> bool {
        match &self.state {
            State::Claiming => true,
            State::Running(task) => task.stage == Stage::Begin,
            _ => false,
        }
    }

    #[inline]
    pub fn task(&self) -> Option<&Task> {
        if let State::Running(task) | State::DeferredLoop(task) = &self.state { Some(task) } else { None }
    }

    #[inline]
    pub fn stage(&self) -> Option<Stage> {
        self.task().map(|task| task.stage)
    }

    /// Without a task, the first action of the first step.
    #[inline]
    pub fn cursor(&self) -> Cursor {
        self.task().map(|task| task.cursor).unwrap_or_default()
    }

    #[inline]
    pub fn aim(&self) -> &Aim {
        self.task().map_or(&Aim::NOTHING, |task| &task.aim)
    }

    /// When its journey or its stage began.
    pub fn stage_since(&self) -> Option<Time> {
        self.journey().and_then(Journey::set_out_at).or(self.task().map(|task| task.since))
    }

    #[inline]
    pub fn variables(&self) -> &Variables {
        match &self.state {
            State::Running(task) | State::DeferredLoop(task) => task.variables.as_deref(),
            State::Retrying(variables) => variables.as_deref(),
            _ => None,
        }
        .unwrap_or(&NO_VARIABLES)
    }

    /// Does nothing unless it is running a task.
    #[inline]
    pub fn edit_task(&mut self, edit: impl FnOnce(&mut Task)) {
        if let State::Running(task) = &mut self.state {
            edit(task);
        }
    }

    /// Does nothing in a state that has no variables.
    pub fn edit_variables(&mut self, edit: impl FnOnce(&mut Variables)) {
        match &mut self.state {
            State::Running(task) | State::DeferredLoop(task) => edit(task.variables.get_or_insert_default()),
            State::Retrying(variables) => edit(variables.get_or_insert_default()),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn replace_state(&mut self, state: State) -> State {
        std::mem::replace(&mut self.state, state)
    }

    /// A copy that runs this task, for working out what the NPC does.
    pub fn running(&self, task: Task) -> Self {
        Self {
            place: self.place.clone(),
            purpose: self.purpose.clone(),
            state: State::Running(Box::new(task)),
            memory: self.memory.clone(),
            ..*self
        }
    }

    #[inline]
    pub fn is_embodied(&self) -> bool {
        self.marks.has(Mark::Embodied)
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        self.marks.has(Mark::Held)
    }

    #[inline]
    pub fn is_guest(&self) -> bool {
        self.marks.has(Mark::Guest)
    }

    #[inline]
    pub fn is_sought(&self) -> bool {
        self.marks.has(Mark::Sought)
    }

    /// While it is, the walks of its steps take no time.
    pub fn is_being_placed(&self) -> bool {
        self.is_being_placed
    }

    pub fn set_being_placed(&mut self, is_being_placed: bool) {
        self.is_being_placed = is_being_placed;
    }
}

/// What it remembers.
impl Npc {
    pub fn setbacks(&self) -> u8 {
        self.setbacks
    }

    pub fn failed_orders(&self) -> u8 {
        self.failed_orders
    }

    pub fn set_setbacks(&mut self, count: u8) {
        self.setbacks = count;
    }

    pub fn set_failed_orders(&mut self, count: u8) {
        self.failed_orders = count;
    }

    /// It has got somewhere, so its next failure is the first in a row.
    pub fn forget_setbacks(&mut self) {
        self.setbacks = 0;
        self.failed_orders = 0;
    }

    pub fn last_failure(&self) -> Option<&Failure> {
        self.memory.as_ref()?.last_failure.as_ref()
    }

    pub fn set_last_failure(&mut self, failure: Failure) {
        self.memory.get_or_insert_default().last_failure = Some(failure);
    }

    pub fn early_reports(&self) -> Option<(Time, u32)> {
        self.memory.as_ref()?.early_reports
    }

    pub fn early_reports_at(&self, time: Time) -> u32 {
        self.early_reports().filter(|(second, _)| *second == time).map_or(0, |(_, count)| count)
    }

    pub fn set_early_reports(&mut self, time: Time, count: u32) {
        self.memory.get_or_insert_default().early_reports = Some((time, count));
    }

    pub fn added_at(&self) -> Option<Time> {
        self.memory.as_ref()?.added_at
    }

    pub fn set_added_at(&mut self, time: Time) {
        self.memory.get_or_insert_default().added_at = Some(time);
    }

    pub fn prefetch_memory(&self) {
        self.memory.as_deref().into_iter().for_each(fetch);
    }

    #[inline]
    pub fn move_in_force(&self) -> Option<usize> {
        self.memory.as_ref()?.move_in_force
    }

    pub fn set_move_in_force(&mut self, index: Option<usize>) {
        if index != self.move_in_force() {
            self.memory.get_or_insert_default().move_in_force = index;
        }
    }

    #[inline]
    pub fn under_way(&self) -> &UnderWay {
        static NOTHING: UnderWay = UnderWay::NOTHING;
        self.memory.as_ref().map_or(&NOTHING, |memory| &memory.under_way)
    }

    pub fn under_way_mut(&mut self) -> &mut UnderWay {
        &mut self.memory.get_or_insert_default().under_way
    }

    /// For a change that only takes away, and so need not give the NPC a memory.
    #[inline]
    pub fn forget(&mut self, forget: impl FnOnce(&mut UnderWay)) {
        if let Some(memory) = &mut self.memory {
            forget(&mut memory.under_way);
        }
    }
}
