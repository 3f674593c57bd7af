//! Some NPCs' day or week as rows of bars, read from the record of a world that has lived through it.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Value, json};

use super::pursuit::Pursuit;
use super::scratch::week_of;
use crate::content::Id;
use crate::store::Revision;
use crate::time::{Calendar, DAY, Time, day_of};
use crate::wire::worlds::hosted::bytes_to_make;
use crate::world::{Motive, MotiveKind, Occupation, RecordedStint, World};

pub const MOST_ROWS: usize = 200;
/// An NPC that fails and tries again all day would otherwise fill the reply.
const MOST_BARS_A_ROW: usize = 2000;

fn most_changes(npc_count: usize, day_count: i64) -> usize {
    const CHANGES_AN_NPC_DAY: usize = 30;
    const FEWEST_CHANGES: usize = 1_000_000;
    (npc_count * day_count as usize * CHANGES_AN_NPC_DAY).max(FEWEST_CHANGES)
}

/// For a scratch world or a forecast.
pub fn record_while_running_ahead(world: &mut World, day_count: i64) {
    world.start_recording_stints(most_changes(world.npc_count(), day_count));
}

pub fn bytes_to_run_ahead(revision: &Revision, day_count: i64) -> u64 {
    let changes = most_changes(revision.town.content.npcs.rows.len(), day_count);
    bytes_to_make(revision) + (changes * World::BYTES_A_RECORDED_CHANGE) as u64
}

/// Why a stretch of a row has no stint.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    /// Before the record begins.
    Unrecorded,
    JumpedOver,
    /// A later answer will have it.
    Pending,
    /// Too many other worlds have a forecast on show.
    NoRoom,
    /// Past the end of a forecast.
    Unforeseen,
    TooManyBars,
}

/// It lasts until the next one.
#[derive(Serialize)]
struct Bar {
    from: Time,
    #[serde(flatten)]
    content: BarContent,
}

#[derive(Serialize)]
#[serde(untagged)]
enum BarContent {
    Gap { gap: Gap },
    Stint { pursuit: Pursuit<Id>, state: &'static str, location: Option<Id>, motive: Option<Motive>, is_forecast: bool },
}

/// The day or the week around a time.
#[derive(Clone, PartialEq)]
pub struct Period(pub Range<Time>);

impl Period {
    pub fn around(calendar: &Calendar, time: Time, is_week: bool) -> Self {
        let days = if is_week { week_of(calendar, time) } else { day_of(time)..day_of(time) + 1 };
        Self(days.start * DAY..days.end * DAY)
    }

    pub fn last_second(&self) -> Time {
        self.0.end - 1
    }

    fn days(&self, calendar: &Calendar) -> Vec<Value> {
        let describe = |day| json!({"day": day, "weekday": calendar.weekdays()[calendar.weekday(day)], "date": calendar.describe_day(day)});
        (day_of(self.0.start)..day_of(self.0.end)).map(describe).collect()
    }
}

/// It is written in the order of time, and takes only what lies in its period.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Row {
    bars: Vec<Bar>,
    #[serde(skip)]
    period: Period,
}

impl Row {
    pub fn new(period: &Period) -> Self {
        let unknown = Bar { from: period.0.start, content: BarContent::Gap { gap: Gap::Unrecorded } };
        Self { bars: vec![unknown], period: period.clone() }
    }

    pub fn add_gap(&mut self, from: Time, gap: Gap) {
        self.add(from, BarContent::Gap { gap });
    }

    pub fn add_lived(&mut self, stints: Vec<RecordedStint>) {
        stints.into_iter().for_each(|it| self.add_stint(it.start_time, it.occupation, false));
    }

    pub fn add_forecast(&mut self, stints: Vec<RecordedStint>, from: Time) {
        stints.into_iter().for_each(|it| self.add_stint(it.start_time.max(from), it.occupation, true));
    }

    fn add_stint(&mut self, from: Time, occupation: Option<Occupation>, is_forecast: bool) {
        let Some(Occupation { state, location_id: location, motive }) = occupation else {
            return self.add_gap(from, Gap::JumpedOver);
        };
        let is_interrupted = motive.as_ref().is_some_and(|it| it.kind == MotiveKind::Interrupt);
        let pursuit = Pursuit::of(state, motive.as_ref().and_then(|it| it.activity.clone()), is_interrupted);
        self.add(from, BarContent::Stint { pursuit, state: state.into(), location, motive, is_forecast });
    }

    fn add(&mut self, from: Time, content: BarContent) {
        let from = from.max(self.period.0.start);
        if from >= self.period.0.end || self.bars.len() > MOST_BARS_A_ROW {
            return;
        }
        self.bars.pop_if(|last| last.from == from);
        let is_full = self.bars.len() == MOST_BARS_A_ROW;
        self.bars
            .push(Bar { from, content: if is_full { BarContent::Gap { gap: Gap::TooManyBars } } else { content } });
    }
}

#[derive(Serialize)]
pub struct Timeline {
    days: Vec<Value>,
    /// None for an NPC that the world does not have.
    rows: Vec<Option<Row>>,
    /// Otherwise the page should ask again at once.
    is_whole: bool,
    /// A live world's time and epoch.
    pub present: Option<Time>,
    pub epoch: Option<i64>,
    /// The time at which a live world was copied for its forecast.
    pub forecast_time: Option<Time>,
}

impl Timeline {
    pub fn new(calendar: &Calendar, period: &Period, rows: Vec<Option<Row>>, is_whole: bool) -> Self {
        Self { days: period.days(calendar), rows, is_whole, present: None, epoch: None, forecast_time: None }
    }
}
