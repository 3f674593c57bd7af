//! The library's front door: load a town, then ask it questions.

mod bench;
pub mod fuzz;
mod query;
mod resolve;
mod timeline;

pub use bench::BenchWorld;
#[cfg(feature = "service")]
pub(crate) use query::require_time;
pub use query::{Query, QueryError, Reason, Subject};
pub use resolve::{Command, Evidence, Resolution};
#[cfg(feature = "service")]
pub(crate) use timeline::require_range;
pub use timeline::{Journey, Stint, Timeline};

use std::sync::Arc;

use crate::check::{self, Depth};
use crate::content::{Content, Id, Item, LocationInterner};
use crate::problem::{InvalidContent, Problem};
use crate::project::Project;
use crate::source::Source;
use crate::time::Time;
use crate::world::{self, Advance, HasRoom, InputKind, Loaded, Outcome, Saved, Settings, Unreadable, World};

/// Checked and compiled content. It never changes, and every answer is a pure function of it and the query.
#[derive(Debug)]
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

    pub(crate) fn new(content: Arc<Content>, warnings: Vec<Problem>) -> Self {
        Self { content, warnings }
    }

    pub(crate) fn start_world(&self, settings: Settings, time: Time) -> Result<World, world::Error> {
        World::new(self.content.clone(), settings, time, read_item)
    }

    /// The error says which fact was refused, and why.
    pub(crate) fn start_world_under(
        &self,
        facts: impl IntoIterator<Item = (String, String)>,
        settings: Settings,
        time: Time,
    ) -> Result<World, String> {
        let inputs = facts.into_iter().map(|(fact, value)| InputKind::set_fact(&fact, &value).into()).collect();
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
        World::load(saved, self.content.clone(), read_item, has_room)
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

fn read_item<'c>(
    json: &str,
    content: &'c Content,
    interner: &mut LocationInterner<'c>,
) -> Result<(Id, Item), Vec<Problem>> {
    let source = Source::new("item_json", json);
    match source.parse_json() {
        (Some(document), problems) if problems.is_empty() => {
            check::item(document, content, interner).map_err(|it| source.locate(it))
        }
        (_, problems) => Err(problems),
    }
}
