//! Worlds that only the console sees. One starts with its week and lives up to the time asked, so a moment looks the same
//! however the page came to it, and agrees with the timeline.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use tonic::{Code, Status};

use super::invalid;
use super::recent::lock;
use crate::content::Content;
use crate::server::errors::status;
use crate::store::Revision;
use crate::time::{Calendar, DAY, Time, day_of};
use crate::world::{Saved, Settings, World};

pub const LONGEST_WEEK: i64 = 14;

/// The days around that time.
pub fn week_of(calendar: &Calendar, time: Time) -> Range<i64> {
    let (day, length) = (day_of(time), calendar.weekdays().len() as i64);
    let (into, length) =
        if length <= LONGEST_WEEK { (calendar.weekday(day) as i64, length) } else { (day.rem_euclid(7), 7) };
    day - into..day - into + length
}

/// All that a scratch world follows from.
#[derive(Clone, PartialEq)]
pub struct Setup {
    revision: i64,
    pub week: Range<i64>,
    seed: u64,
    facts: BTreeMap<String, String>,
}

/// A fact that was asked for, and left out.
#[derive(Serialize)]
pub struct Misfit {
    fact: String,
    why: String,
}

impl Setup {
    /// A link may be older than the content, so facts that do not fit are left out.
    pub fn new(
        revision: &Revision,
        time: Time,
        seed: &str,
        mut facts: BTreeMap<String, String>,
    ) -> Result<(Self, Vec<Misfit>), Status> {
        let seed = if seed.is_empty() { Ok(0) } else { seed.parse() };
        let seed = seed.map_err(|_| invalid(format!("the seed is a whole number from 0 to {}", u64::MAX)))?;
        let (content, mut misfits) = (&revision.town.content, Vec::new());
        facts.retain(|fact, value| {
            require_a_fit(content, fact, value).map_err(|why| misfits.push(Misfit { fact: fact.clone(), why })).is_ok()
        });
        Ok((Self { revision: revision.number, week: week_of(&content.calendar, time), seed, facts }, misfits))
    }
}

fn require_a_fit(content: &Content, id: &str, value: &str) -> Result<(), String> {
    let fact = content.facts.names.require(id, "").map(|it| &content.facts[it]);
    let fit = fact.and_then(|fact| fact.require_settable("").and(fact.read(value, "")));
    fit.map(drop).map_err(|problem| problem.to_string())
}

pub struct Scratch {
    pub revision: Arc<Revision>,
    pub setup: Setup,
    /// The state at the start of each day that has been reached, to rewind to.
    mornings: Mutex<Vec<Vec<u8>>>,
    shown: Mutex<Option<World>>,
}

/// For a snapshot that this server has just made.
fn load_a_copy(revision: &Revision, snapshot: &[u8]) -> Result<World, Status> {
    let loaded = revision.town.load_world(Saved::of_this_release(snapshot));
    loaded.map(|it| it.world).map_err(|_| status(Code::Internal, "INTERNAL", "a copy of the world cannot be read"))
}

impl Scratch {
    pub fn new(revision: Arc<Revision>, setup: Setup) -> Self {
        Self { revision, setup, mornings: Mutex::default(), shown: Mutex::default() }
    }

    pub fn at<T>(&self, time: Time, look: impl FnOnce(&World) -> T) -> Result<T, Status> {
        let mut shown = lock(&self.shown);
        let is_on_the_way = |world: &World| world.now() <= time && day_of(world.now()) == day_of(time);
        let mut world = shown.take().filter(is_on_the_way).map_or_else(|| self.morning_of(day_of(time)), Ok)?;
        world.live_until(time)?;
        Ok(look(shown.insert(world)))
    }

    /// At the first second of its week.
    pub fn start(&self) -> Result<World, Status> {
        let Setup { week, seed, facts, .. } = &self.setup;
        let settings = Settings { seed: *seed, ..Settings::default() };
        self.revision.town.start_world_under(facts.clone(), settings, week.start * DAY).map_err(invalid)
    }

    fn morning_of(&self, day: i64) -> Result<World, Status> {
        let week = &self.setup.week;
        // Starting is quicker than loading, so the first morning is not kept.
        let Some(wanted) = ((day - week.start) as usize).checked_sub(1) else { return self.start() };
        let mut mornings = lock(&self.mornings);
        let known = mornings.get(wanted).or(mornings.last());
        let mut world = known.map_or_else(|| self.start(), |snapshot| load_a_copy(&self.revision, snapshot))?;
        while mornings.len() <= wanted {
            world.live_until((week.start + 1 + mornings.len() as i64) * DAY)?;
            mornings.push(world.snapshot());
        }
        Ok(world)
    }
}
