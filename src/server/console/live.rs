//! Looking at a game's world: the record that the first look starts, and a forecast to go on from it.
//!
//! The game's calls wait while its world is looked at, so each look only copies what it needs.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tonic::Status;

use super::recent::{Recent, lock};
use super::require_a_drawable_size;
use super::scratch::load_a_copy;
use super::timeline::{Gap, MOST_CHANGES_RUN_AHEAD, MOST_EVENTS, Period, Row, Timeline};
use crate::server::tasks::at_leisure;
use crate::server::worlds::{Host, Hosted};
use crate::store::Revision;
use crate::time::Time;
use crate::wire::Refusal;
use crate::wire::worlds::hosted::bytes_to_make;
use crate::world::{FARTHEST_FORECAST, Occupation, RecordedStint, World};

const MOST_WORLDS_RECORDED: usize = 8;
const MOST_FORECASTS_KEPT: usize = 2;
const CHANGES_AN_NPC: usize = 200;
const FEWEST_CHANGES: usize = 100_000;
const MOST_CHANGES: usize = 2_000_000;
/// Between two copies of one world. The larger it is, the longer its game waits for each.
const PAUSE_AN_NPC: Duration = Duration::from_micros(500);

pub struct LiveWorlds {
    host: Arc<Host>,
    /// By the world's id. The number tells its record from any other, such as that from before a load or a restart.
    recorded: Recent<String, u64, MOST_WORLDS_RECORDED>,
    /// By that number.
    forecasts: Recent<u64, Mutex<Option<Forecast>>, MOST_FORECASTS_KEPT>,
}

/// While a world has the same, it would give the same forecast.
#[derive(Clone, Copy, PartialEq)]
struct Version {
    time: Time,
    intervention_count: u64,
    revision: i64,
}

/// A copy of a world that records its stints, and has run some way ahead.
struct Forecast {
    world: World,
    version: Version,
    made_at: Instant,
}

/// What a timeline needs of the world itself.
struct Reading {
    version: Version,
    revision: Arc<Revision>,
    period: Period,
    /// For each NPC, its stints in the period, and what it does now.
    pasts: Vec<Option<(Vec<RecordedStint>, Option<Occupation>)>>,
    forecast: Arc<Mutex<Option<Forecast>>>,
    /// If the forecast is to be made anew: a snapshot, and the revision that the world would go on under.
    copy: Option<(Vec<u8>, Arc<Revision>)>,
}

impl LiveWorlds {
    pub fn new(host: Arc<Host>) -> Self {
        Self { host, recorded: Recent::default(), forecasts: Recent::default() }
    }

    /// `look` also gets the number of the world's record.
    pub async fn look_at<T: Send + 'static>(
        self: &Arc<Self>,
        id: &str,
        look: impl FnOnce(&Hosted, u64) -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        let worlds = self.clone();
        let record_and_look = move |hosted: &mut Hosted| {
            require_a_drawable_size(hosted.world.npc_count())?;
            let (record, evicted) = worlds.keep_a_record(hosted)?;
            Ok((look(hosted, record), evicted))
        };
        let (seen, evicted) = self.host.look_at(id, record_and_look).await?;
        if let Some(evicted) = evicted {
            let host = self.host.clone();
            let stop = |hosted: &mut Hosted| {
                hosted.world.stop_recording_stints();
                Ok(())
            };
            // It may have been deleted, or have moved to another replica.
            tokio::spawn(async move { host.look_at(&evicted, stop).await });
        }
        seen
    }

    fn keep_a_record(&self, hosted: &mut Hosted) -> Result<(u64, Option<String>), Status> {
        let was_recording = hosted.world.is_recording_stints();
        if !was_recording {
            let most_changes = (hosted.world.npc_count() * CHANGES_AN_NPC).clamp(FEWEST_CHANGES, MOST_CHANGES);
            let bytes = (most_changes * World::BYTES_A_RECORDED_CHANGE) as u64;
            self.host.memory.require_room_for(bytes, "the console's record of this world")?;
            hosted.world.start_recording_stints(most_changes);
        }
        let (number, evicted) =
            self.recorded.get(hosted.id.clone(), |_| was_recording, || RandomState::new().hash_one(()));
        Ok((*number, evicted))
    }

    /// Without a time, it is around the world's own. The rest of the work needs no world, and may take seconds.
    pub async fn timeline(
        self: &Arc<Self>,
        id: &str,
        time: Option<Time>,
        is_week: bool,
        npcs: Vec<String>,
    ) -> Result<impl FnOnce() -> Result<Timeline, Status> + use<>, Status> {
        let worlds = self.clone();
        let read = move |hosted: &Hosted, record| {
            let period = Period::around(&hosted.world.content().calendar, time.unwrap_or(hosted.world.now()), is_week);
            Ok((worlds.read(hosted, record, period, &npcs)?, npcs))
        };
        let (reading, npcs) = self.look_at(id, read).await?;
        Ok(move || reading.into_a_timeline(&npcs))
    }

    fn read(&self, hosted: &Hosted, record: u64, period: Period, npcs: &[String]) -> Result<Reading, Status> {
        let (world, newest) = (&hosted.world, self.host.revisions.newest());
        let next_revision = if hosted.would_adopt(&newest) { newest } else { hosted.revision.clone() };
        let (time, intervention_count) = (world.now(), world.intervention_count());
        let version = Version { time, intervention_count, revision: next_revision.number };
        let past = |name: &String| {
            let npc = world.npc_named(name)?;
            Some((world.recorded_stints(npc, period.0.clone()), occupation_at(world, name, time)))
        };
        let (forecast, _) = self.forecasts.get(record, |_| true, Mutex::default);
        let is_outdated =
            |it: &Forecast| it.version != version && it.made_at.elapsed() >= PAUSE_AN_NPC * world.npc_count() as u32;
        // Another page's question may be running it, and the game must not wait for that.
        let is_due = time < period.0.end && forecast.try_lock().is_ok_and(|it| it.as_ref().is_none_or(is_outdated));
        if is_due {
            self.host.memory.require_room_for(bytes_to_make(&*next_revision), "a forecast")?;
        }
        Ok(Reading {
            version,
            revision: hosted.revision.clone(),
            pasts: npcs.iter().map(past).collect(),
            period,
            forecast,
            copy: is_due.then(|| (world.snapshot(), next_revision)),
        })
    }
}

fn occupation_at(world: &World, npc: &str, time: Time) -> Option<Occupation> {
    world.recorded_stints(world.npc_named(npc)?, time..time + 1).pop()?.occupation
}

impl Forecast {
    fn of(snapshot: &[u8], revision: &Revision, next_revision: &Revision, version: Version) -> Result<Self, Status> {
        let mut world = load_a_copy(revision, snapshot)?;
        world.adopt(next_revision.town.content.clone()).map_err(Refusal::uncopied)?;
        world.cut_off_the_game();
        world.start_recording_stints(MOST_CHANGES_RUN_AHEAD);
        Ok(Self { world, version, made_at: Instant::now() })
    }

    fn end_time(&self) -> Time {
        self.version.time + FARTHEST_FORECAST
    }

    /// One that is older than the world counts only for an NPC who still does what it foresaw.
    fn continue_row(&self, row: &mut Row, name: &str, present: Option<Occupation>, now: Version, period: &Period) {
        let holds = self.version == now
            || (now.time <= self.world.now() && occupation_at(&self.world, name, now.time) == present);
        let Some(npc) = self.world.npc_named(name).filter(|_| holds) else {
            return row.add_gap(now.time + 1, if self.version == now { Gap::Unforeseen } else { Gap::Pending });
        };
        let from = (now.time + 1).max(period.0.start);
        row.add_gap(from, Gap::Unforeseen);
        row.add_forecast(self.world.recorded_stints(npc, from..period.0.end), from);
        let has_ended = self.world.now() >= self.end_time() || from > self.end_time();
        row.add_gap(self.world.now() + 1, if has_ended { Gap::Unforeseen } else { Gap::Pending });
    }
}

impl Reading {
    fn into_a_timeline(self, npcs: &[String]) -> Result<Timeline, Status> {
        let Self { version, revision, period, pasts, forecast, copy } = self;
        let mut kept = lock(&forecast);
        let run_ahead = |kept: &mut Option<Forecast>| {
            if let Some((snapshot, next_revision)) = copy {
                *kept = None;
                *kept = Some(Forecast::of(&snapshot, &revision, &next_revision, version)?);
            }
            let Some(forecast) = kept else { return Ok::<_, Status>(true) };
            let end_time = period.last_second().min(forecast.end_time());
            forecast.world.live_toward(end_time, MOST_EVENTS)?;
            Ok(forecast.world.now() >= end_time)
        };
        let has_a_future = version.time < period.last_second();
        let kept = &mut *kept;
        let is_whole = !has_a_future || at_leisure(|| run_ahead(kept))??;
        let forecast = kept.as_ref().filter(|_| has_a_future);
        let row = |(name, past): (&String, Option<_>)| {
            let ((stints, present), mut row) = (past?, Row::new(&period));
            row.add_lived(stints);
            match forecast {
                Some(forecast) => forecast.continue_row(&mut row, name, present, version, &period),
                None => row.add_gap(version.time + 1, Gap::Pending),
            }
            Some(row)
        };
        let rows = npcs.iter().zip(pasts).map(row).collect();
        let mut timeline = Timeline::new(&revision.town.content.calendar, &period, rows, is_whole);
        timeline.present = Some(version.time);
        timeline.forecast_time = forecast.map(|it| it.version.time);
        Ok(timeline)
    }
}
