//! The scratch worlds of the pages that are open, and their timelines.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;
use tonic::Status;

use super::recent::{Recent, lock, try_lock};
use super::require_a_drawable_size;
use super::scratch::{Misfit, Scratch, Setup};
use super::timeline::{Gap, Period, Row, Timeline, bytes_to_run_ahead, record_while_running_ahead};
use crate::server::errors::busy;
use crate::server::tasks::at_leisure;
use crate::server::worlds::Host;
use crate::time::Time;
use crate::world::World;

const MOST_WORLDS: usize = 8;
const MOST_TIMELINES: usize = 3;
/// A page asks for the rest of a timeline at once, so after this long it has left.
const PATIENCE: Duration = Duration::from_secs(2);
/// Of the work for a timeline's first answer, and for any.
const FEWEST_EVENTS: u64 = 100_000;
const MOST_EVENTS: u64 = 400_000;

/// Which scratch world a question is about.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wish {
    page: String,
    /// As text, since JavaScript's numbers are too short.
    seed: String,
    facts: BTreeMap<String, String>,
}

/// A world that records everyone's stints, and has lived through some of its week.
#[derive(Default)]
struct Lived {
    world: Option<World>,
    /// As far as the last question needed.
    is_whole: bool,
}

pub struct ScratchWorlds {
    host: Arc<Host>,
    /// By page, since two pages at different times would otherwise rewind each other.
    worlds: Recent<String, Scratch, MOST_WORLDS>,
    timelines: Recent<Setup, Mutex<Lived>, MOST_TIMELINES>,
}

impl ScratchWorlds {
    pub fn new(host: Arc<Host>) -> Self {
        Self { host, worlds: Recent::default(), timelines: Recent::default() }
    }

    /// Under the newest content.
    pub fn get(&self, Wish { page, seed, facts }: Wish, time: Time) -> Result<(Arc<Scratch>, Vec<Misfit>), Status> {
        let revision = self.host.revisions.newest();
        require_a_drawable_size(revision.town.content.npcs.rows.len())?;
        let (setup, misfits) = Setup::new(&revision, time, &seed, facts)?;
        let (scratch, _) = self.worlds.get(page, |it| it.setup == setup, || Scratch::new(revision, setup.clone()));
        Ok((scratch, misfits))
    }

    /// Gives the work, which may take seconds.
    pub fn timeline(
        &self,
        scratch: Arc<Scratch>,
        period: Period,
        npcs: Vec<String>,
    ) -> Result<impl FnOnce() -> Result<Timeline, Status> + use<>, Status> {
        let can_go = |it: &Mutex<Lived>, unused| unused > PATIENCE || try_lock(it).is_some_and(|it| it.is_whole);
        let kept = self.timelines.get_if_there_is_room(scratch.setup.clone(), can_go);
        let (kept, memory) =
            (kept.ok_or_else(|| busy("other timelines are being worked out"))?, self.host.memory.clone());
        Ok(move || {
            let begin = || {
                let week = &scratch.setup.week;
                memory.require_room_for(
                    bytes_to_run_ahead(&scratch.revision, week.end - week.start),
                    "the console's timeline",
                )?;
                let mut world = scratch.start()?;
                record_while_running_ahead(&mut world, week.end - week.start);
                Ok::<_, Status>(world)
            };
            let Lived { world, is_whole } = &mut *lock(&kept);
            let world = match world {
                Some(world) => world,
                None => world.insert(begin()?),
            };
            // Each question lets it live as long again, so the first bars come soon.
            let most_events = world.counters().events.clamp(FEWEST_EVENTS, MOST_EVENTS);
            at_leisure(|| world.live_toward(period.last_second(), most_events))??;
            *is_whole = world.now() >= period.last_second();
            let rows = npcs.iter().map(|name| row_of(world, name, &period)).collect();
            Ok(Timeline::new(&world.content().calendar, &period, rows, *is_whole))
        })
    }

    pub fn forget_those_unused_for(&self, time: Duration) {
        self.worlds.forget_those_unused_for(time);
        self.timelines.forget_those_unused_for(time);
    }
}

fn row_of(world: &World, npc: &str, period: &Period) -> Option<Row> {
    let mut row = Row::new(period);
    row.add_lived(world.recorded_stints(world.npc_named(npc)?, period.0.clone()));
    row.add_gap(world.now() + 1, Gap::Pending);
    Some(row)
}
