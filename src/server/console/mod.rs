//! The console: its embedded page, and the questions that the page asks. They are its own, and no public interface.

mod files;
mod scene;
mod scratch;
mod timeline;
mod town;

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tonic::{Code, Status};

use super::errors::{limit_reached, status};
use super::tasks::off_the_executor;
use super::worlds::Host;
use crate::problem::quoted;
use crate::store::Revision;
use crate::time::{DAY, Time};
use crate::town::require_time;
pub use files::file;
use scene::Focus;
use scratch::{LONGEST_WEEK, Scratches, Setup};

pub const API: &str = "/console/api/";
const MOST_NPCS: usize = 100_000;
const MOST_WORLDS_LISTED: usize = 1000;

pub struct Console {
    host: Arc<Host>,
    is_watching: bool,
    scratches: Scratches,
    /// However many pages are open, one of each runs at a time. A timeline may take seconds, and scenes do not wait for it.
    scene_turn: Arc<Mutex<()>>,
    timeline_turn: Arc<Mutex<()>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    /// A game's world, instead of a scratch one.
    world: Option<String>,
    /// 0 is the newest.
    revision: i64,
    time: Time,
    #[serde(flatten)]
    setup: Setup,
    #[serde(flatten)]
    focus: Focus,
    /// For a timeline.
    npcs: Vec<u32>,
    is_week: bool,
    /// A time as somebody wrote it.
    text: String,
}

fn invalid(message: impl Into<String>) -> Status {
    status(Code::InvalidArgument, "CONSOLE_REQUEST_INVALID", message)
}

fn read(body: &[u8]) -> Result<Question, Status> {
    const LARGEST_QUESTION: usize = 256 * 1024;
    if body.len() > LARGEST_QUESTION {
        return Err(invalid(format!("a question may have {LARGEST_QUESTION} bytes")));
    }
    serde_json::from_slice(body).map_err(|error| invalid(error.to_string()))
}

/// The game's world that a question is about, if any.
pub fn world_in(body: &[u8]) -> Option<String> {
    read(body).ok()?.world
}

/// Tells revisions apart, even those of two servers with nothing stored.
fn stamp(revision: &Revision) -> String {
    revision.checksum().iter().take(6).fold(format!("{}-", revision.number), |text, byte| format!("{text}{byte:02x}"))
}

fn require_a_drawable_size(revision: &Revision) -> Result<(), Status> {
    match revision.town.content.npcs.rows.len() {
        count if count > MOST_NPCS => {
            Err(limit_reached(format!("the console draws {MOST_NPCS} NPCs at most, and this town has {count}")))
        }
        _ => Ok(()),
    }
}

async fn in_turn(
    turn: &Arc<Mutex<()>>,
    work: impl FnOnce() -> Result<Value, Status> + Send + 'static,
) -> Result<Value, Status> {
    let turn = turn.clone().lock_owned().await;
    off_the_executor(move || (work(), drop(turn)).0).await
}

impl Console {
    pub fn new(host: Arc<Host>, is_watching: bool) -> Self {
        Self {
            host,
            is_watching,
            scratches: Scratches::default(),
            scene_turn: Arc::default(),
            timeline_turn: Arc::default(),
        }
    }

    pub async fn answer(&self, path: &str, body: &[u8]) -> Result<Vec<u8>, Status> {
        let Question { world, revision, time, setup, focus, npcs, is_week, text } = read(body)?;
        // A scratch world lives for the whole week around it.
        require_time(time.saturating_add(time.signum() * LONGEST_WEEK * DAY), "/time")?;
        let answer = match (path.trim_start_matches(API), world) {
            ("status", _) => self.status().await?,
            ("scene", Some(world)) => {
                let look = move |world: &_, revision: &_| {
                    require_a_drawable_size(revision).map(|()| scene::describe(world, revision, &focus))
                };
                self.host.look_at(&world, look).await?
            }
            ("scene", None) => {
                let scratch = self.scratches.of(self.revision(revision).await?, setup, time);
                in_turn(&self.scene_turn, move || {
                    scratch.at(time, |world, revision| scene::describe(world, revision, &focus))
                })
                .await?
            }
            ("timeline", _) => {
                let scratch = self.scratches.of(self.revision(revision).await?, setup, time);
                in_turn(&self.timeline_turn, move || timeline::draw(&scratch, time, is_week, &npcs)).await?
            }
            ("town", _) => {
                let revision = self.revision(revision).await?;
                off_the_executor(move || Ok(town::describe(&revision))).await?
            }
            ("time", _) => {
                let time = self.revision(revision).await?.town.content.calendar.parse_time(&text).map_err(invalid)?;
                json!({"time": time})
            }
            _ => return Err(status(Code::NotFound, "PATH_NOT_FOUND", format!("there is nothing at {}", quoted(path)))),
        };
        Ok(answer.to_string().into_bytes())
    }

    async fn revision(&self, number: i64) -> Result<Arc<Revision>, Status> {
        let revision = self.host.revisions.require(number).await?;
        require_a_drawable_size(&revision).map(|()| revision)
    }

    async fn status(&self) -> Result<Value, Status> {
        let (newest, findings) = (self.host.revisions.newest(), self.host.revisions.findings());
        let problems = findings.as_ref().map_or(newest.town.warnings(), |it| &it.problems);
        Ok(json!({
            "revision": newest.number,
            "stamp": stamp(&newest),
            "is_watching": self.is_watching,
            "refusal": findings.as_ref().and_then(|it| it.refusal.as_ref()),
            "problem_count": problems.len(),
            "problems": town::problems(problems),
            "worlds": self.host.world_ids("", MOST_WORLDS_LISTED).await.unwrap_or_default(),
        }))
    }
}
