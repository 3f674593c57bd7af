//! The console: its embedded page, and the questions that the page asks. They are its own, and no public interface.

mod content;
mod files;
mod forecast;
mod live_worlds;
mod pursuit;
mod recent;
mod scene;
mod scratch;
mod scratch_worlds;
mod timeline;
mod town;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::errors::{limit_reached, status};
use super::tasks::{at_leisure, off_the_executor};
use super::worlds::{Host, Hosted};
use crate::problem::quoted;
use crate::store::Revision;
use crate::time::{DAY, Time};
use crate::town::require_time;
pub use files::file;
use live_worlds::LiveWorlds;
use recent::Recent;
use scene::{Focus, Scene};
use scratch::{LONGEST_WEEK, Misfit};
use scratch_worlds::{ScratchWorlds, Wish};
use timeline::{MOST_ROWS, Period};

pub const API: &str = "/console/api/";
const MOST_NPCS: usize = 100_000;
const MOST_WORLDS_LISTED: usize = 1000;
const KEPT_UNUSED_FOR: Duration = Duration::from_secs(300);
/// The page leaves a live world alone for so many times as long as its look took.
const PAUSE_FOR_EACH_LOOK: u32 = 400;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub struct Console {
    host: Arc<Host>,
    live_worlds: Arc<LiveWorlds>,
    scratch_worlds: ScratchWorlds,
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
    time: Option<Time>,
    #[serde(flatten)]
    wish: Wish,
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
    /// For a scratch world.
    misfits: Vec<Misfit>,
    live: Option<Live>,
}

/// What only a game's world has.
#[derive(Serialize)]
struct Live {
    epoch: i64,
    is_pinned: bool,
    pause_milliseconds: u128,
}

#[derive(Default)]
struct Turn(Arc<tokio::sync::Mutex<()>>);

impl Turn {
    async fn answer<T: Serialize>(&self, work: impl FnOnce() -> Result<T, Status> + Send + 'static) -> Answer {
        let turn = self.0.clone().lock_owned().await;
        off_the_executor(move || {
            let _turn = turn;
            encode(&work()?)
        })
        .await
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
            scratch_worlds: ScratchWorlds::new(host.clone()),
            host,
            diffs: Recent::default(),
            scene_turn: Turn::default(),
            timeline_turn: Turn::default(),
            diff_turn: Turn::default(),
        }
    }

    /// Never ends. It frees the worlds of pages that have been closed.
    pub async fn keep_tidy(self: Arc<Self>) {
        loop {
            tokio::time::sleep(KEPT_UNUSED_FOR / 10).await;
            let console = self.clone();
            tokio::task::spawn_blocking(move || {
                console.scratch_worlds.forget_those_unused_for(KEPT_UNUSED_FOR);
                console.live_worlds.forget_forecasts_unused_for(KEPT_UNUSED_FOR);
            });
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
        let look = move |&Hosted { ref world, ref revision, epoch, is_pinned, .. }: &Hosted, record: u64| {
            let (began, stamp) = (Instant::now(), format!("{}-{record:x}-{}", stamp(revision), world.edit_count()));
            let scene = Scene::of(world, revision, stamp, &focus);
            let pause_milliseconds = (began.elapsed() * PAUSE_FOR_EACH_LOOK).min(LONGEST_PAUSE).as_millis();
            Ok((scene, revision.clone(), Live { epoch, is_pinned, pause_milliseconds }))
        };
        let (scene, revision, live) = self.live_worlds.look_at(world, look).await?;
        let answer = move || SceneAnswer { scene: scene.finished(&revision), misfits: Vec::new(), live: Some(live) };
        off_the_executor(move || at_leisure(|| encode(&answer()))?).await
    }

    async fn scratch_scene(&self, Question { wish, time, focus, .. }: Question) -> Answer {
        let time = time.unwrap_or(0);
        let (scratch, misfits) = self.scratch_worlds.get(wish, time)?;
        let work = move || {
            let revision = &scratch.revision;
            let scene =
                scratch.at(time, |world| Scene::of(world, revision, stamp(revision), &focus))?.finished(revision);
            Ok(SceneAnswer { scene, misfits, live: None })
        };
        self.scene_turn.answer(work).await
    }

    async fn scratch_timeline(&self, Question { wish, time, is_week, npcs, .. }: Question) -> Answer {
        let time = time.unwrap_or(0);
        let (scratch, _) = self.scratch_worlds.get(wish, time)?;
        let period = Period::around(&scratch.revision.town.content.calendar, time, is_week);
        self.timeline_turn.answer(self.scratch_worlds.timeline(scratch, period, npcs)?).await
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
