//! The library's front door: load a town, then ask it questions.

mod query;
mod resolve;
mod timeline;

pub use query::{Query, QueryError, Reason, Subject};
pub use resolve::{Command, Evidence, Resolution, Route};
#[cfg(feature = "service")]
pub(crate) use timeline::require_range;
pub use timeline::{Journey, Stint, Timeline};

use crate::check::Draft;
use crate::content::Content;
use crate::problem::{InvalidContent, Problem};
use crate::source::Source;

/// Checked and compiled content. It never changes, and every answer is a pure function of it and the query.
#[derive(Debug)]
pub struct Town {
    pub(crate) content: Content,
    warnings: Vec<Problem>,
}

impl Town {
    /// Loads one JSON content file. `name` is what its problems call it.
    pub fn from_json(name: &str, json: impl AsRef<[u8]>) -> Result<Self, InvalidContent> {
        let source = Source::decode(name, json.as_ref()).map_err(|problems| InvalidContent { problems })?;
        let (document, mut problems) = source.parse_json();
        let Some(document) = document else { return Err(InvalidContent { problems }) };
        let checked = Draft::read(document).finish();
        problems.extend(source.locate(checked.problems));
        problems.sort_by_key(|problem| (problem.line, problem.column));
        Self::unless_faulty(checked.content, problems)
    }

    pub(crate) fn unless_faulty(content: Content, problems: Vec<Problem>) -> Result<Self, InvalidContent> {
        if problems.iter().any(Problem::is_error) {
            Err(InvalidContent { problems })
        } else {
            Ok(Self { content, warnings: problems })
        }
    }

    /// What works in the content, but probably not as meant.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The id of every NPC, as listed.
    pub fn npc_ids(&self) -> impl Iterator<Item = &str> {
        self.content.npcs.names.ids().iter().map(|id| id.as_str())
    }
}
