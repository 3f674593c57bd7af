//! A live world's forecast. One copy of the world serves every page, and is renewed only so often.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tonic::Status;

use super::timeline::{Gap, Period, Row, record_while_running_ahead};
use crate::server::tasks::at_leisure;
use crate::store::Revision;
use crate::time::{DAY, Time};
use crate::wire::Refusal;
use crate::world::{FARTHEST_FORECAST, Occupation, World};

pub const DAYS_FORESEEN: i64 = FARTHEST_FORECAST / DAY;
/// Of the work for one question.
const MOST_EVENTS: u64 = 4_000_000;
/// Between two copies of one world. The larger it is, the longer its game waits for each.
const REST_AN_NPC: Duration = Duration::from_micros(500);
/// Nor does a forecast keep a core busy: it rests for so many times as long as it has run.
const REST_FOR_EACH_RUN: u32 = 10;

/// While a world has the same, it has neither jumped nor been replaced, so its past is the same.
#[derive(Clone, Copy, PartialEq)]
pub struct History {
    /// The number of its record of stints.
    pub record: u64,
    pub epoch: i64,
}

/// While a world has the same, it would give the same forecast.
#[derive(Clone, Copy, PartialEq)]
pub struct Version {
    pub history: History,
    pub time: Time,
    pub intervention_count: u64,
    /// The one that it would go on under.
    pub revision: i64,
}

/// A world as it was taken, while its game waited.
pub struct Taken {
    pub world: World,
    pub version: Version,
    pub next_revision: Arc<Revision>,
}

#[derive(Default)]
pub enum Forecast {
    #[default]
    None,
    Taken(Box<Taken>),
    Running(Box<Run>),
}

/// A copy that records its stints, and has lived some way ahead.
pub struct Run {
    world: World,
    pub version: Version,
    has_taken: Duration,
    /// None until it has got as far as some question needed.
    rests_until: Option<Instant>,
}

pub fn occupation_at(world: &World, npc: &str, time: Time) -> Option<Occupation> {
    world.recorded_stints(world.npc_named(npc)?, time..time + 1).pop()?.occupation
}

impl Forecast {
    pub fn is_due(&self, now: Version) -> bool {
        match self {
            Self::None => true,
            Self::Taken(_) => false,
            Self::Running(run) => run.version != now && run.rests_until.is_some_and(|it| it <= Instant::now()),
        }
    }

    /// None if it goes on from another past.
    pub fn run_after(&self, history: History) -> Option<&Run> {
        match self {
            Self::Running(run) if run.version.history == history => Some(run),
            _ => None,
        }
    }

    /// Gives whether it has got there, or as far as a forecast goes.
    pub fn run_toward(&mut self, time: Time) -> Result<bool, Status> {
        match self {
            Self::Running(run) if run.rests_until.is_some() && run.has_reached(time) => Ok(true),
            _ => at_leisure(|| self.work_toward(time))?,
        }
    }

    fn work_toward(&mut self, time: Time) -> Result<bool, Status> {
        let began = Instant::now();
        let mut run = match std::mem::take(self) {
            Self::None => return Ok(true),
            Self::Taken(taken) => Box::new(Run::of(*taken)?),
            Self::Running(run) => run,
        };
        run.world.live_toward(time.min(run.end_time()), MOST_EVENTS)?;
        let has_got_there = run.has_reached(time);
        if run.rests_until.is_none() {
            run.has_taken += began.elapsed();
            let rest = (REST_AN_NPC * run.world.npc_count() as u32).max(run.has_taken * REST_FOR_EACH_RUN);
            run.rests_until = has_got_there.then(|| Instant::now() + rest);
        }
        *self = Self::Running(run);
        Ok(has_got_there)
    }
}

impl Run {
    fn of(Taken { mut world, version, next_revision }: Taken) -> Result<Self, Status> {
        world.adopt(next_revision.town.content.clone()).map_err(Refusal::uncopied)?;
        world.cut_off_the_game();
        record_while_running_ahead(&mut world, DAYS_FORESEEN);
        Ok(Self { world, version, has_taken: Duration::ZERO, rests_until: None })
    }

    fn end_time(&self) -> Time {
        self.version.time + FARTHEST_FORECAST
    }

    fn has_reached(&self, time: Time) -> bool {
        self.world.now() >= time.min(self.end_time())
    }

    /// One that is older than the world counts only for an NPC who still does what it foresaw.
    pub fn continue_row(&self, row: &mut Row, name: &str, present: Option<Occupation>, now: Version, period: &Period) {
        let is_fresh = self.version == now;
        let holds = is_fresh || (now.time <= self.world.now() && occupation_at(&self.world, name, now.time) == present);
        let Some(npc) = self.world.npc_named(name).filter(|_| holds) else {
            return row.add_gap(now.time + 1, if is_fresh { Gap::Unforeseen } else { Gap::Pending });
        };
        let from = (now.time + 1).max(period.0.start);
        row.add_gap(from, Gap::Unforeseen);
        row.add_forecast(self.world.recorded_stints(npc, from..period.0.end), from);
        let has_ended = self.world.now() >= self.end_time() || from > self.end_time();
        row.add_gap(self.world.now() + 1, if has_ended { Gap::Unforeseen } else { Gap::Pending });
    }
}
