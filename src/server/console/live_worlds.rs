//! Looking at a game's world, which starts its record of stints.
//!
//! The game's calls wait while its world is looked at, so each look only copies what it needs.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tonic::Status;

use super::forecast::{DAYS_FORESEEN, Forecast, History, Taken, Version, occupation_at};
use super::recent::{Recent, lock, try_lock};
use super::require_a_drawable_size;
use super::timeline::{Gap, Period, Row, Timeline, bytes_to_run_ahead};
use crate::server::worlds::{Host, Hosted};
use crate::store::Revision;
use crate::time::Time;
use crate::world::{Occupation, RecordedStint, World};

const MOST_WORLDS_RECORDED: usize = 8;
const MOST_FORECASTS: usize = 4;
const CHANGES_AN_NPC: usize = 200;
const FEWEST_CHANGES: usize = 100_000;
const MOST_CHANGES: usize = 2_000_000;
/// A page that shows a forecast asks for it more often than this.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct LiveWorlds {
    host: Arc<Host>,
    /// By the world's id. The number tells its record from any other, such as that from before a load or a restart.
    recorded: Recent<String, u64, MOST_WORLDS_RECORDED>,
    /// By the world's id.
    forecasts: Recent<String, Mutex<Forecast>, MOST_FORECASTS>,
}

/// What a timeline needs of the world itself.
struct Reading {
    version: Version,
    revision: Arc<Revision>,
    period: Period,
    pasts: Vec<Option<Past>>,
    /// None if the period is over, or too many other worlds have one.
    forecast: Option<Arc<Mutex<Forecast>>>,
}

struct Past {
    npc: String,
    stints: Vec<RecordedStint>,
    present: Option<Occupation>,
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
            let (record, evicted) = worlds.keep_a_record(hosted);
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

    /// A server that is short of memory keeps none, and can still show the map.
    fn keep_a_record(&self, Hosted { id, world, .. }: &mut Hosted) -> (u64, Option<String>) {
        let was_recording = world.is_recording_stints();
        let most_changes = (world.npc_count() * CHANGES_AN_NPC).clamp(FEWEST_CHANGES, MOST_CHANGES);
        if !was_recording && self.host.memory.has_room_for((most_changes * World::BYTES_A_RECORDED_CHANGE) as u64) {
            world.start_recording_stints(most_changes);
        }
        let (number, evicted) = self.recorded.get(id.clone(), |_| was_recording, || RandomState::new().hash_one(()));
        (*number, evicted)
    }

    /// Without a time, it is around the world's own. Gives the rest of the work, which may take seconds.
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
            worlds.read(hosted, record, period, npcs)
        };
        let reading = self.look_at(id, read).await?;
        Ok(move || reading.into_a_timeline())
    }

    fn read(&self, hosted: &Hosted, record: u64, period: Period, npcs: Vec<String>) -> Result<Reading, Status> {
        let (Hosted { id, world, revision, .. }, newest) = (hosted, self.host.revisions.newest());
        if !world.is_recording_stints() {
            return Err(self.host.memory.refusal_of("a record of this world").into());
        }
        let next_revision = if hosted.would_adopt(&newest) { newest } else { revision.clone() };
        let (time, intervention_count) = (world.now(), world.intervention_count());
        let history = History { record, epoch: hosted.epoch };
        let version = Version { history, time, intervention_count, revision: next_revision.number };
        let has_a_future = time < period.last_second();
        let forecast = has_a_future
            .then(|| self.forecasts.get_if_there_is_room(id.clone(), |_, unused| unused > PATIENCE))
            .flatten();
        // Another page's question may be running it, and the game must not wait for that.
        if let Some(mut kept) = forecast.as_deref().and_then(try_lock).filter(|it| it.is_due(version)) {
            self.host.memory.require_room_for(bytes_to_run_ahead(&next_revision, DAYS_FORESEEN), "a forecast")?;
            let taken = Box::new(Taken { world: world.clone(), version, next_revision });
            let old = std::mem::replace(&mut *kept, Forecast::Taken(taken));
            tokio::task::spawn_blocking(move || drop(old));
        }
        let past = |npc: String| {
            let stints = world.recorded_stints(world.npc_named(&npc)?, period.0.clone());
            Some(Past { stints, present: occupation_at(world, &npc, time), npc })
        };
        let pasts = npcs.into_iter().map(past).collect();
        Ok(Reading { version, revision: revision.clone(), pasts, period, forecast })
    }

    pub fn forget_forecasts_unused_for(&self, time: Duration) {
        self.forecasts.forget_those_unused_for(time);
    }
}

impl Reading {
    fn into_a_timeline(self) -> Result<Timeline, Status> {
        let Self { version, revision, period, pasts, forecast } = self;
        let mut forecast = forecast.as_deref().map(lock);
        let is_whole = forecast.as_mut().map_or(Ok(true), |it| it.run_toward(period.last_second()))?;
        let run = forecast.as_ref().and_then(|it| it.run_after(version.history));
        let lack = if forecast.is_some() { Gap::Pending } else { Gap::NoRoom };
        let row = |Past { npc, stints, present }| {
            let mut row = Row::new(&period);
            row.add_lived(stints);
            match run {
                Some(run) => run.continue_row(&mut row, &npc, present, version, &period),
                None => row.add_gap(version.time + 1, lack),
            }
            row
        };
        let rows = pasts.into_iter().map(|past| past.map(row)).collect();
        let mut timeline = Timeline::new(&revision.town.content.calendar, &period, rows, is_whole);
        timeline.present = Some(version.time);
        timeline.epoch = Some(version.history.epoch);
        timeline.forecast_time = run.map(|it| it.version.time);
        Ok(timeline)
    }
}
