//! A town's files, as bytes, become checked content. There is no database here.
//!
//! Each file is parsed once, and each entity is held to the contract once (`file.rs`). Numbered seeds are laid over each
//! other in tables of rows (`rows.rs`, `replace.rs`). The tables and the repeatable files then make one document
//! (`compose.rs`), which is compiled and checked. A problem is traced back to its file (`provenance.rs`, `report.rs`).
//!
//! SQL seeds are one more source. The store runs them, and hands in the rows of the tables that they wrote to.

mod amend;
mod builder;
pub mod columns;
mod compose;
mod edit;
mod file;
mod image;
mod overlay;
mod pack;
mod provenance;
mod replace;
mod report;
mod rows;
mod seeds;
mod settings;
mod sheets;
mod workers;

use std::sync::Arc;

pub use amend::Amendment;
pub use builder::Builder;
pub use edit::Edit;
use file::File;
pub use overlay::overlay;
pub use provenance::Composition;
pub use replace::Change;
pub use rows::{Origin, Rows, RowsReader, Writing};
pub use seeds::{Seed, Seeds, ending, is_meant_as_a_seed, is_sheet, is_workbook, number_of};
pub use workers::Workers;

use crate::check::{Checked, Depth, Draft};
use crate::content::document::Document;
use crate::content::{Content, Directory};
use crate::problem::{InvalidContent, Problem};
use crate::source::Source;

/// Images and other caches are read only by the build that wrote them.
pub const BUILD: &str = env!("TOWNCLOCK_BUILD");

/// Content without errors, and what it was compiled from.
#[derive(Clone, Debug)]
pub struct Project {
    pub content: Arc<Content>,
    pub document: Document,
    /// The checks' warnings. They point into the document, and so hold wherever it came from.
    pub warnings: Vec<Problem>,
    /// How hard those were looked for.
    pub depth: Depth,
}

/// A project as it was made from files.
#[derive(Debug)]
pub struct Built {
    pub project: Project,
    /// The project's, and those of the files themselves, each at its line.
    pub warnings: Vec<Problem>,
    pub composition: Composition,
}

impl Project {
    /// From one JSON content file. `room` is the memory that the content may expand to.
    pub fn from_json(source: &Source, depth: Depth, room: u64) -> Result<Built, InvalidContent> {
        let (file, mut problems) = File::of_json(source, false, Workers::THIS_THREAD);
        let Some(File { document, findings, .. }) = file else { return Err(InvalidContent { problems }) };
        let depth = if problems.is_empty() { depth } else { Depth::Errors };
        let Checked { content, problems: warnings } = Draft { findings, ..Draft::of(&document) }.check(depth, room);
        problems.extend(source.locate(warnings.clone()));
        problems.sort_by_key(|problem| (problem.line, problem.column));
        Self { content, document, warnings, depth }.unless_faulty(problems, Composition::default())
    }

    /// From the JSON of a revision, which is checked as any file is. Its problems have no lines.
    pub fn from_a_revision(source: &Source, depth: Depth) -> Result<Self, InvalidContent> {
        let (file, problems) = File::of_json(source, false, Workers::THIS_THREAD);
        let Some(File { document, findings, .. }) = file else { return Err(InvalidContent { problems }) };
        Self::checked(Draft { findings, ..Draft::of(&document) }, depth)
    }

    fn checked(draft: Draft, depth: Depth) -> Result<Self, InvalidContent> {
        let document = draft.document.clone();
        let Checked { content, problems } = draft.check(depth, u64::MAX);
        if problems.iter().any(Problem::is_error) {
            return Err(InvalidContent { problems });
        }
        Ok(Self { content, document, warnings: problems, depth })
    }

    fn unless_faulty(self, placed: Vec<Problem>, composition: Composition) -> Result<Built, InvalidContent> {
        if placed.iter().any(Problem::is_error) {
            return Err(InvalidContent { problems: placed });
        }
        Ok(Built { project: self, warnings: placed, composition })
    }

    pub fn directory(&self) -> Directory<'_> {
        Directory::new(&self.content, &self.document)
    }
}
