//! What an NPC has under way, which outlasts the task that began it.
//!
//! A task is dropped whenever anything comes between, and its chain starts again from the first action. This is all
//! that the next task knows of the last: how far walks and stays had got, which laps are unfinished, and what has
//! become of the blocks.

use super::task::Cursor;
use crate::content::{ActivityId, ChainId, Id, NeedId};
use crate::schedule::{OccurrenceName, PassReason, Passed};
use crate::time::Time;

#[derive(Clone, Debug, Default)]
pub struct UnderWay {
    patrols: Vec<PatrolProgress>,
    stays: Vec<KeptStay>,
    /// The latest last.
    laps: Vec<OpenLap>,
    /// While the last lap's `finally` runs: when its time is up.
    closing_until: Option<Time>,
    passed: Vec<Passed>,
    chosen: Option<Box<ChosenLocation>>,
    /// The need that it has decided to see to next.
    next_need: Option<NeedId>,
    /// Those that it has left for another, since it last satisfied one or kept to its schedule.
    needs_broken_off: Vec<NeedId>,
}

/// How far a patrol or route has got, if past its first point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatrolProgress {
    pub cursor: Cursor,
    pub next: u16,
    pub occasion: Occasion,
}

/// What progress holds for. A patrol with an end starts over on another occasion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Any,
    /// By its start.
    Block(Time),
    Interrupt,
}

/// A chain, or one step of an activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionList {
    Chain(ChainId),
    Step(ActivityId, u32),
}

/// How much of a part of a piece of work has been done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeptStay {
    pub list: ActionList,
    pub action: u32,
    pub seconds: Time,
    /// It is over and its goods are made, but a later part is not.
    pub is_done: bool,
}

/// A lap of a chain that has a `finally`, from its first action until its last is over.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenLap {
    pub chain: ChainId,
    /// That of its block or interrupt, which may have led to this one.
    pub main_chain: Option<ChainId>,
    /// It may be removed, so it goes by name.
    pub location: Id,
    /// Those of its block, which hold for the `finally` too.
    pub interaction_tag: Option<Id>,
    pub is_work: bool,
    /// Its job has come to another duty, so it does not go on even if its block does.
    pub is_given_up: bool,
}

/// Where a stint of a block with choices is, once the NPC has taken it up.
#[derive(Clone, Debug, PartialEq)]
pub struct ChosenLocation {
    pub occurrence: OccurrenceName,
    pub location: Id,
}

/// Where an action would go on, if it were stopped now.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Bookmark {
    pub route: Option<PatrolProgress>,
    pub stay: Option<KeptStay>,
}

/// Walks and stays.
impl UnderWay {
    pub const NOTHING: Self = Self {
        patrols: Vec::new(),
        stays: Vec::new(),
        laps: Vec::new(),
        closing_until: None,
        passed: Vec::new(),
        chosen: None,
        next_need: None,
        needs_broken_off: Vec::new(),
    };

    pub fn note(&mut self, Bookmark { route, stay }: Bookmark) {
        route.into_iter().for_each(|progress| self.note_patrol(progress));
        stay.into_iter().for_each(|stay| self.note_stay(stay));
    }

    pub fn patrols(&self) -> &[PatrolProgress] {
        &self.patrols
    }

    /// The number of the point that the action goes on to, from 0.
    pub fn next_point(&self, cursor: Cursor, occasion: Occasion) -> Option<usize> {
        let progress = self.patrols.iter().find(|it| it.cursor == cursor.identity())?;
        [Occasion::Any, occasion].contains(&progress.occasion).then_some(progress.next.into())
    }

    /// One that is back at its first point is forgotten.
    pub fn note_patrol(&mut self, progress: PatrolProgress) {
        self.forget_patrols(|it| it.cursor == progress.cursor);
        self.patrols.extend((progress.next > 0).then_some(progress));
    }

    pub fn forget_patrols(&mut self, is_meant: impl Fn(&PatrolProgress) -> bool) {
        self.patrols.retain(|it| !is_meant(it));
    }

    pub fn stays(&self) -> &[KeptStay] {
        &self.stays
    }

    pub fn note_stay(&mut self, stay: KeptStay) {
        self.forget_stays(|it| (it.list, it.action) == (stay.list, stay.action));
        self.stays.push(stay);
    }

    pub fn forget_stays(&mut self, is_meant: impl Fn(&KeptStay) -> bool) {
        self.stays.retain(|it| !is_meant(it));
    }
}

/// Laps.
impl UnderWay {
    #[inline]
    pub fn laps(&self) -> &[OpenLap] {
        &self.laps
    }

    pub fn open_lap(&mut self, lap: OpenLap) {
        self.laps.retain(|it| it.chain != lap.chain);
        self.laps.push(lap);
    }

    /// The chain has done its last action.
    pub fn finish_lap(&mut self, chain: ChainId) {
        self.forget_stays(|it| it.list == ActionList::Chain(chain));
        // A `finally` may lead to a chain that has a lap open, which is not this one.
        if self.closing_until.is_none() {
            self.forget_lap(chain);
        }
    }

    pub fn give_up_laps(&mut self, chains: &[ChainId]) {
        self.laps.iter_mut().for_each(|lap| lap.is_given_up |= chains.contains(&lap.chain));
    }

    pub fn forget_lap(&mut self, chain: ChainId) {
        self.laps.retain(|it| it.chain != chain);
    }

    pub fn take_laps(&mut self) -> Vec<OpenLap> {
        self.closing_until = None;
        std::mem::take(&mut self.laps)
    }

    /// The lap whose `finally` runs, and when its time is up.
    pub fn closing(&self) -> Option<(&OpenLap, Time)> {
        self.laps.last().zip(self.closing_until)
    }

    pub fn begin_closing(&mut self, lap: OpenLap, until: Time) {
        self.open_lap(lap);
        self.closing_until = Some(until);
    }

    /// The lap stays open, so its `finally` will run again.
    pub fn break_off_closing(&mut self) {
        self.closing_until = None;
    }

    pub fn end_closing(&mut self) {
        if self.closing_until.take().is_some() {
            self.laps.pop();
        }
    }
}

/// Blocks and needs.
impl UnderWay {
    #[inline]
    pub fn passed(&self) -> &[Passed] {
        &self.passed
    }

    pub fn pass(&mut self, passed: Passed) {
        self.passed.retain(|it| it.until > passed.since);
        self.passed.push(passed);
    }

    #[inline]
    pub fn chosen(&self) -> Option<&ChosenLocation> {
        self.chosen.as_deref()
    }

    pub fn set_chosen(&mut self, chosen: Option<ChosenLocation>) {
        self.chosen = chosen.map(Box::new);
    }

    #[inline]
    pub fn next_need(&self) -> Option<NeedId> {
        self.next_need
    }

    pub fn set_next_need(&mut self, need: Option<NeedId>) {
        self.next_need = need;
    }

    #[inline]
    pub fn needs_broken_off(&self) -> &[NeedId] {
        &self.needs_broken_off
    }

    pub fn note_need_broken_off(&mut self, need: NeedId) {
        self.needs_broken_off.extend((!self.needs_broken_off.contains(&need)).then_some(need));
    }

    pub fn forget_needs_broken_off(&mut self) {
        self.needs_broken_off.clear();
    }

    /// For one who is placed at that time. Only work that has been done by then stays.
    pub fn start_afresh(&mut self, now: Time) {
        self.passed.retain(|it| it.reason == PassReason::Done && it.since <= now);
        *self =
            Self { stays: std::mem::take(&mut self.stays), passed: std::mem::take(&mut self.passed), ..Self::NOTHING };
    }
}
