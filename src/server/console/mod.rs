//! The console: its embedded page, and the questions that the page asks. They are its own, and no public interface.

mod files;
mod scene;
mod scratch;
mod timeline;
mod town;

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tonic::{Code, Status};

use super::errors::{limit_reached, off_the_executor, status};
use super::worlds::Host;
use crate::problem::quoted;
use crate::store::Revision;
use crate::time::Time;
use crate::town::require_time;
pub use files::file;
use scene::Focus;
use scratch::{Scratches, Setup};

pub const API: &str = "/console/api/";
const MOST_NPCS: usize = 100_000;
const MOST_WORLDS_LISTED: usize = 1000;
/// However many pages are open, games keep the other cores.
const RUNS_AT_ONCE: usize = 1;

pub struct Console {
    host: Arc<Host>,
    is_watching: bool,
    scratches: Scratches,
    runs: Arc<Semaphore>,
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

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T, Status> {
    serde_json::from_slice(body).map_err(|error| invalid(error.to_string()))
}

/// Tells revisions apart, even those of two servers with nothing stored.
fn stamp(revision: &Revision) -> String {
    revision.checksum.iter().take(6).fold(format!("{}-", revision.number), |text, byte| format!("{text}{byte:02x}"))
}

fn require_a_drawable_size(revision: &Revision) -> Result<(), Status> {
    match revision.town.content.npcs.rows.len() {
        count if count > MOST_NPCS => {
            Err(limit_reached(format!("the console draws {MOST_NPCS} NPCs at most, and this town has {count}")))
        }
        _ => Ok(()),
    }
}

impl Console {
    pub fn new(host: Arc<Host>, is_watching: bool) -> Self {
        Self { host, is_watching, scratches: Scratches::default(), runs: Arc::new(Semaphore::new(RUNS_AT_ONCE)) }
    }

    pub async fn answer(&self, path: &str, body: &[u8]) -> Result<Vec<u8>, Status> {
        let Question { world, revision, time, setup, focus, npcs, is_week, text } = read(body)?;
        require_time(time, "/time")?;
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
                self.run(move || scratch.at(time, |world, revision| scene::describe(world, revision, &focus))).await?
            }
            ("timeline", _) => {
                let scratch = self.scratches.of(self.revision(revision).await?, setup, time);
                self.run(move || timeline::draw(&scratch, time, is_week, &npcs)).await?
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

    async fn run(&self, work: impl FnOnce() -> Result<Value, Status> + Send + 'static) -> Result<Value, Status> {
        let turn = self.runs.clone().acquire_owned().await;
        off_the_executor(move || (work(), drop(turn)).0).await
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
            "worlds": self.host.ids("", MOST_WORLDS_LISTED),
        }))
    }
}
