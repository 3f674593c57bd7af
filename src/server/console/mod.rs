//! The console: its embedded page, and the questions that the page asks. They are its own, and no public interface.

mod content;
mod files;
mod live;
mod pursuit;
mod recent;
mod scene;
mod scratch;
mod timeline;
mod town;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::errors::{limit_reached, status};
use super::tasks::{at_leisure, off_the_executor};
use super::worlds::{Host, Hosted};
use crate::problem::quoted;
use crate::store::Revision;
use crate::time::{DAY, Time, day_of};
use crate::town::require_time;
use crate::wire::worlds::hosted::bytes_to_make;
use crate::world::World;
pub use files::file;
use live::LiveWorlds;
use recent::{Recent, lock};
use scene::{Focus, Scene};
use scratch::{LONGEST_WEEK, Scratch, Setup};
use timeline::{MOST_CHANGES_RUN_AHEAD, MOST_ROWS, Period, Timeline};

pub const API: &str = "/console/api/";
const MOST_NPCS: usize = 100_000;
const MOST_WORLDS_LISTED: usize = 1000;
const MOST_SCRATCH_WORLDS: usize = 8;
const MOST_SCRATCH_TIMELINES: usize = 2;
/// The page leaves a live world alone for so many times as long as its look took.
const PAUSE_FOR_EACH_LOOK: u32 = 400;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub struct Console {
    host: Arc<Host>,
    live_worlds: Arc<LiveWorlds>,
    /// By page, since two pages at different times would otherwise rewind each other.
    scratch_worlds: Recent<String, Scratch, MOST_SCRATCH_WORLDS>,
    /// Each has lived through some of its period, and recorded everyone's stints.
    scratch_timelines: Recent<(Setup, Period), Mutex<Option<World>>, MOST_SCRATCH_TIMELINES>,
    /// By the number of the newer revision.
    diffs: Recent<i64, OnceLock<Value>, 1>,
    /// However many pages are open, one of each runs at a time. A timeline may take seconds, and scenes do not wait for it.
    scene_turn: Turn,
    timeline_turn: Turn,
    diff_turn: Turn,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    /// A game's world, instead of a scratch one.
    world: Option<String>,
    page: String,
    time: Option<Time>,
    /// As text, since JavaScript's numbers are too short.
    seed: String,
    facts: BTreeMap<String, String>,
    #[serde(flatten)]
    focus: Focus,
    /// For a timeline.
    npcs: Vec<String>,
    is_week: bool,
    /// A time as somebody typed it.
    text: String,
}

#[derive(Serialize)]
struct SceneAnswer {
    #[serde(flatten)]
    scene: Scene,
    /// Why some facts of a scratch world were left out.
    misfits: Vec<String>,
    /// For a live world.
    is_pinned: bool,
    pause_milliseconds: u128,
}

#[derive(Default)]
struct Turn(Arc<tokio::sync::Mutex<()>>);

impl Turn {
    async fn answer<T: Serialize>(&self, work: impl FnOnce() -> Result<T, Status> + Send + 'static) -> Answer {
        let turn = self.0.clone().lock_owned().await;
        off_the_executor(move || (work().and_then(|it| encode(&it)), drop(turn)).0).await
    }
}

/// As JSON.
type Answer = Result<Vec<u8>, Status>;

fn encode(answer: &impl Serialize) -> Answer {
    serde_json::to_vec(answer).map_err(|error| status(Code::Internal, "INTERNAL", error.to_string()))
}

fn invalid(message: impl Into<String>) -> Status {
    status(Code::InvalidArgument, "CONSOLE_REQUEST_INVALID", message)
}

fn read(body: &[u8]) -> Result<Question, Status> {
    const LARGEST_QUESTION: usize = 256 * 1024;
    if body.len() > LARGEST_QUESTION {
        return Err(invalid(format!("a question may have {LARGEST_QUESTION} bytes")));
    }
    let question: Question = serde_json::from_slice(body).map_err(|error| invalid(error.to_string()))?;
    // A scratch world lives for the whole week around it.
    let time = question.time.unwrap_or(0);
    require_time(time.saturating_add(time.signum() * LONGEST_WEEK * DAY), "/time")?;
    if question.npcs.len() > MOST_ROWS {
        return Err(invalid(format!("ask for {MOST_ROWS} NPCs at most")));
    }
    Ok(question)
}

/// The game's world that a question is about, if any.
pub fn world_in(body: &[u8]) -> Option<String> {
    read(body).ok()?.world
}

/// Tells revisions apart, even those of two servers with nothing stored.
fn stamp(revision: &Revision) -> String {
    revision.checksum().iter().take(6).fold(format!("{}-", revision.number), |text, byte| format!("{text}{byte:02x}"))
}

fn require_a_drawable_size(npc_count: usize) -> Result<(), Status> {
    if npc_count > MOST_NPCS {
        return Err(limit_reached(format!(
            "the console draws {MOST_NPCS} NPCs at most, and this town has {npc_count}"
        )));
    }
    Ok(())
}

impl Console {
    pub fn new(host: Arc<Host>) -> Self {
        Self {
            live_worlds: Arc::new(LiveWorlds::new(host.clone())),
            host,
            scratch_worlds: Recent::default(),
            scratch_timelines: Recent::default(),
            diffs: Recent::default(),
            scene_turn: Turn::default(),
            timeline_turn: Turn::default(),
            diff_turn: Turn::default(),
        }
    }

    pub async fn answer(&self, path: &str, body: &[u8]) -> Answer {
        let mut question = read(body)?;
        match (path.trim_start_matches(API), question.world.take()) {
            ("status", _) => self.status().await,
            ("scene", Some(world)) => self.live_scene(&world, question.focus).await,
            ("scene", None) => self.scratch_scene(question).await,
            ("timeline", Some(world)) => {
                let rest = self.live_worlds.timeline(&world, question.time, question.is_week, question.npcs).await?;
                self.timeline_turn.answer(rest).await
            }
            ("timeline", None) => self.scratch_timeline(question).await,
            ("changes", _) => self.changes().await,
            ("time", _) => {
                let calendar = &self.host.revisions.newest().town.content.calendar;
                let time = calendar.parse_time_near(&question.text, question.time.unwrap_or(0)).map_err(invalid)?;
                encode(&json!({"time": time}))
            }
            _ => Err(status(Code::NotFound, "PATH_NOT_FOUND", format!("there is nothing at {}", quoted(path)))),
        }
    }

    async fn status(&self) -> Answer {
        let revisions = &self.host.revisions;
        let (newest, findings) = (revisions.newest(), revisions.findings());
        let problems = findings.as_ref().map_or(newest.town.warnings(), |it| &it.problems);
        encode(&json!({
            "revision": newest.number,
            "stamp": stamp(&newest),
            "is_watching": revisions.first_watched().is_some(),
            "refusal": findings.as_ref().and_then(|it| it.refusal.as_ref()),
            "problem_count": problems.len(),
            "problems": content::problems(problems),
            "worlds": self.host.world_ids("", MOST_WORLDS_LISTED).await.unwrap_or_default(),
        }))
    }

    async fn live_scene(&self, world: &str, focus: Focus) -> Answer {
        let look = move |Hosted { world, revision, is_pinned, .. }: &Hosted, record: u64| {
            let (began, stamp) = (Instant::now(), format!("{}-{record:x}-{}", stamp(revision), world.edit_count()));
            let scene = Scene::of(world, revision, stamp, &focus);
            Ok((scene, revision.clone(), *is_pinned, began.elapsed()))
        };
        let (scene, revision, is_pinned, took) = self.live_worlds.look_at(world, look).await?;
        let pause_milliseconds = (took * PAUSE_FOR_EACH_LOOK).min(LONGEST_PAUSE).as_millis();
        let answer = move || SceneAnswer {
            scene: scene.finished(&revision),
            misfits: Vec::new(),
            is_pinned,
            pause_milliseconds,
        };
        off_the_executor(move || at_leisure(|| encode(&answer()))?).await
    }

    /// The page's own, under the newest content; and why some of its facts were left out.
    fn scratch_world(&self, question: &Question) -> Result<(Arc<Scratch>, Vec<String>), Status> {
        let revision = self.host.revisions.newest();
        require_a_drawable_size(revision.town.content.npcs.rows.len())?;
        let (setup, misfits) =
            Setup::new(&revision, question.time.unwrap_or(0), &question.seed, question.facts.clone())?;
        let make = || Scratch::new(revision, setup.clone());
        Ok((self.scratch_worlds.get(question.page.clone(), |it| it.setup == setup, make).0, misfits))
    }

    async fn scratch_scene(&self, question: Question) -> Answer {
        let (scratch, misfits) = self.scratch_world(&question)?;
        let work = move || {
            let revision = &scratch.revision;
            let look = |world: &World| Scene::of(world, revision, stamp(revision), &question.focus);
            let scene = scratch.at(question.time.unwrap_or(0), look)?.finished(revision);
            Ok(SceneAnswer { scene, misfits, is_pinned: false, pause_milliseconds: 0 })
        };
        self.scene_turn.answer(work).await
    }

    async fn scratch_timeline(&self, question: Question) -> Answer {
        let ((scratch, _), memory) = (self.scratch_world(&question)?, self.host.memory.clone());
        let calendar = &scratch.revision.town.content.calendar;
        let period = Period::around(calendar, question.time.unwrap_or(0), question.is_week);
        let (kept, _) = self.scratch_timelines.get((scratch.setup.clone(), period.clone()), |_| true, Mutex::default);
        let work = move || {
            let begin = || {
                memory.require_room_for(bytes_to_make(&*scratch.revision), "the console's timeline")?;
                let mut world = scratch.morning_of(day_of(period.0.start))?;
                world.start_recording_stints(MOST_CHANGES_RUN_AHEAD);
                Ok::<_, Status>(world)
            };
            let mut kept = lock(&kept);
            let world = kept.take().map_or_else(begin, Ok)?;
            Timeline::of_a_scratch_world(kept.insert(world), &period, &question.npcs)
        };
        self.timeline_turn.answer(work).await
    }

    async fn changes(&self) -> Answer {
        let revisions = &self.host.revisions;
        let first =
            revisions.first_watched().ok_or_else(|| invalid("the server compares content only with --watch"))?;
        let newest = revisions.newest();
        let (diff, _) = self.diffs.get(newest.number, |_| true, OnceLock::new);
        self.diff_turn
            .answer(move || at_leisure(|| diff.get_or_init(|| content::changes(&first, &newest)).clone()))
            .await
    }
}
