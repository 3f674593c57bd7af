//! The library's front door: load a town, then ask it questions.

mod bench;
pub mod fuzz;
pub mod living;
mod query;
mod resolve;
mod timeline;

use std::sync::Arc;

pub use bench::BenchWorld;
#[cfg(feature = "host")]
pub(crate) use query::require_time;
pub use query::{Query, QueryError, Reason, Subject};
pub use resolve::{Command, Evidence, Resolution};
#[cfg(feature = "host")]
pub(crate) use timeline::require_range;
pub use timeline::{Journey, Stint, Timeline};

use crate::check::{self, Depth};
use crate::content::compile::edit::{Editor, Request};
use crate::content::{Content, Id, Item};
use crate::problem::{InvalidContent, Problem, segments};
use crate::project::{Builder, Project, Seeds, Workers};
use crate::source::Source;
use crate::time::Time;
use crate::world::{self, Advance, Checks, HasRoom, Input, Loaded, Outcome, Saved, Settings, Unreadable, World};

/// Checked and compiled content. It never changes, its clones share it, and every answer is a pure function of it and the query.
#[derive(Clone, Debug)]
pub struct Town {
    pub(crate) content: Arc<Content>,
    warnings: Vec<Problem>,
}

impl Town {
    /// Loads one JSON content file. `name` is what its problems call it.
    pub fn from_json(name: &str, json: impl AsRef<[u8]>) -> Result<Self, InvalidContent> {
        let source = Source::decode(name, json.as_ref()).map_err(|problems| InvalidContent { problems })?;
        let built = Project::from_json(&source, Depth::Warnings, u64::MAX)?;
        Ok(Self::new(built.project.content, built.warnings))
    }

    /// Loads the files of a seed folder, each as its name and bytes, in any order. Files that are no seeds are skipped.
    ///
    /// An SQL seed needs a database, and is refused, as a workbook is on `wasm32-unknown-unknown`. Run `townclock build` on
    /// such a folder, and use [`Town::from_pack`].
    ///
    /// ```
    /// let town = townclock::Town::from_files([
    ///     ("people.json", r#"{"npcs": [{"id": "brann", "schedule": "smith"}]}"#),
    ///     ("schedules.csv", "schedule,start,end,activity,location\nsmith,08:00,18:00,idle,forge\n"),
    /// ])?;
    /// assert_eq!(town.npc_ids().collect::<Vec<_>>(), ["brann"]);
    /// # Ok::<(), townclock::InvalidContent>(())
    /// ```
    pub fn from_files(
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Result<Self, InvalidContent> {
        let seeds = Seeds::without_sql(
            files.into_iter().map(|(name, bytes)| (name.as_ref().to_owned(), bytes.as_ref().to_vec())),
        )?;
        let built = Builder::build(&seeds, Depth::Warnings, u64::MAX, Workers::THIS_THREAD)?;
        Ok(Self::new(built.project.content, built.warnings))
    }

    /// Loads a pack that `townclock build` wrote, in this release or an earlier one. It has no warnings.
    ///
    /// ```no_run
    /// # let bytes: Vec<u8> = Vec::new();
    /// let town = townclock::Town::from_pack(bytes)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_pack(pack: impl AsRef<[u8]>) -> Result<Self, InvalidContent> {
        Ok(Self::new(Project::from_a_pack(pack.as_ref(), Depth::Errors)?.content, Vec::new()))
    }

    pub(crate) fn new(content: Arc<Content>, warnings: Vec<Problem>) -> Self {
        Self { content, warnings }
    }

    pub(crate) fn start_world(&self, settings: Settings, time: Time) -> Result<World, world::Error> {
        World::new(self.content.clone(), settings, time, CHECKS)
    }

    /// The error says which fact was refused, and why.
    pub(crate) fn start_world_under(
        &self,
        facts: impl IntoIterator<Item = (String, String)>,
        settings: Settings,
        time: Time,
    ) -> Result<World, String> {
        let inputs = facts.into_iter().map(|(fact, value)| Input::set_fact(&fact, &value)).collect();
        let mut world = self.start_world(settings, time).map_err(|error| error.to_string())?;
        let advanced = world.advance(Advance { inputs, ..Advance::to(time) }).map_err(|error| error.to_string())?;
        if let Some(rejected) = advanced.outcomes.iter().find(|outcome| matches!(outcome, Outcome::Rejected(_))) {
            return Err(rejected.reason());
        }
        // Everyone is placed again, as the facts now have them.
        world.place_everyone();
        Ok(world)
    }

    pub(crate) fn load_world(&self, saved: Saved) -> Result<Loaded, Unreadable> {
        self.load_world_while(&|_| true, saved)
    }

    pub(crate) fn load_world_while(&self, has_room: HasRoom, saved: Saved) -> Result<Loaded, Unreadable> {
        World::load(saved, self.content.clone(), CHECKS, has_room)
    }

    /// What works in the content, but probably not as meant.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The id of every NPC, as listed.
    pub fn npc_ids(&self) -> impl Iterator<Item = &str> {
        self.content.npcs.names.ids()
    }
}

const CHECKS: Checks = Checks { read_item, read_edit };

fn read_item(json: &str, editor: &mut Editor) -> Result<(Id, Item), Vec<Problem>> {
    let source = Source::new("item_json", json);
    match source.parse_json() {
        (Some(document), problems) if problems.is_empty() => {
            check::item(document, editor).map_err(|it| source.locate(it))
        }
        (_, problems) => Err(problems),
    }
}

fn read_edit(json: &str, editor: &mut Editor, request: &Request) -> Vec<Problem> {
    let source = Source::new("content_json", if json.trim().is_empty() { "{}" } else { json });
    let (document, problems) = source.parse_json();
    let Some(document) = document.filter(|_| problems.is_empty()) else { return problems };
    let is_in_the_text = |problem: &Problem| {
        let section = segments(&problem.pointer).into_iter().next().unwrap_or_default();
        !json.trim().is_empty() && !["", "remove"].contains(&section.as_str())
    };
    let (placed, others): (Vec<_>, Vec<_>) =
        check::edit(document, editor, request).into_iter().partition(is_in_the_text);
    [source.locate(placed), others].concat()
}
