//! Worlds that only the console sees. One starts with its week and lives up to the time asked, so a moment looks the same
//! however the page came to it, and agrees with the timeline.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use tonic::{Code, Status};

use super::invalid;
use crate::server::errors::status;
use crate::store::Revision;
use crate::time::{Calendar, DAY, Time, day_of};
use crate::world::{Saved, Settings, World};

const MOST_KEPT: usize = 8;
pub const LONGEST_WEEK: i64 = 14;

#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Setup {
    /// Two pages at different times would otherwise rewind each other.
    page: String,
    /// As text, since JavaScript's numbers are too short.
    seed: String,
    facts: BTreeMap<String, String>,
}

/// The days around that time.
pub fn week_of(calendar: &Calendar, time: Time) -> Range<i64> {
    let (day, length) = (day_of(time), calendar.weekdays().len() as i64);
    let (into, length) =
        if length <= LONGEST_WEEK { (calendar.weekday(day) as i64, length) } else { (day.rem_euclid(7), 7) };
    day - into..day - into + length
}

pub struct Scratch {
    pub revision: Arc<Revision>,
    pub week: Range<i64>,
    setup: Setup,
    /// The state at the start of each day that has been reached, to rewind to.
    mornings: Mutex<Vec<Vec<u8>>>,
    shown: Mutex<Option<World>>,
}

/// The one last used is at the front.
#[derive(Default)]
pub struct Scratches(Mutex<VecDeque<Arc<Scratch>>>);

impl Scratches {
    pub fn of(&self, revision: Arc<Revision>, setup: Setup, time: Time) -> Arc<Scratch> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let week = week_of(&revision.town.content.calendar, time);
        let known = all.iter().position(|it| it.setup.page == setup.page).and_then(|index| all.remove(index));
        let scratch = known
            .filter(|it| it.revision.number == revision.number && it.setup == setup && it.week == week)
            .unwrap_or_else(|| {
                Arc::new(Scratch { revision, week, setup, mornings: Mutex::default(), shown: Mutex::default() })
            });
        all.truncate(MOST_KEPT - 1);
        all.push_front(scratch.clone());
        scratch
    }
}

impl Scratch {
    pub fn at<T>(&self, time: Time, look: impl FnOnce(&World, &Revision) -> T) -> Result<T, Status> {
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let is_on_the_way = |world: &World| world.now() <= time && day_of(world.now()) == day_of(time);
        let mut world = shown.take().filter(is_on_the_way).map_or_else(|| self.morning_of(day_of(time)), Ok)?;
        world.live_until(time)?;
        Ok(look(shown.insert(world), &self.revision))
    }

    pub fn morning_of(&self, day: i64) -> Result<World, Status> {
        let mut mornings = self.mornings.lock().unwrap_or_else(PoisonError::into_inner);
        let (town, wanted) = (&self.revision.town, (day - self.week.start) as usize);
        let mut world = match mornings.get(wanted).or(mornings.last()) {
            Some(bytes) => {
                town.load_world(Saved::of_this_release(bytes))
                    .map_err(|_| status(Code::Internal, "INTERNAL", "a scratch world cannot be read"))?
                    .world
            }
            None => {
                let seed = if self.setup.seed.is_empty() { Ok(0) } else { self.setup.seed.trim().parse() };
                let seed = seed.map_err(|_| invalid("the seed is a whole number from 0"))?;
                let settings = Settings { seed, ..Settings::default() };
                town.start_world_under(self.setup.facts.clone(), settings, self.week.start * DAY).map_err(invalid)?
            }
        };
        while mornings.len() <= wanted {
            world.live_until((self.week.start + mornings.len() as i64) * DAY)?;
            mornings.push(world.snapshot());
        }
        Ok(world)
    }
}
