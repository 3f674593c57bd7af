//! A project as bytes that only this build reads, many times faster than its JSON is checked and compiled.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Project;
use crate::check::{Depth, Draft};
use crate::content::document::{Document, Part, Section};
use crate::content::image::Image;
use crate::problem::{Problem, StoredProblem};

#[derive(Deserialize, Serialize)]
struct Whole<'a> {
    checksum: &'a [u8],
    states_its_format: bool,
    /// Each with its count and size.
    #[serde(borrow)]
    parts: Vec<(Section, usize, usize, &'a [u8])>,
    depth: Depth,
    warnings: Vec<StoredProblem>,
    tables: Image,
}

impl Project {
    pub fn image(&self) -> Result<Vec<u8>, postcard::Error> {
        let whole = Whole {
            checksum: &self.content.checksum,
            states_its_format: self.document.states_its_format,
            parts: self.document.parts().map(|(section, it)| (section, it.count, it.size, &*it.packed)).collect(),
            depth: self.depth,
            warnings: self.warnings.iter().map(StoredProblem::from).collect(),
            tables: Image::of(&self.content),
        };
        postcard::to_extend(&whole, Vec::new())
    }

    /// The bytes are as this build wrote them. It is checked again only if other warnings are wanted than it has.
    pub fn from_an_image(image: Vec<u8>, depth: Depth) -> Option<Self> {
        let Whole { checksum, states_its_format, parts, depth: its_depth, warnings, tables } =
            postcard::from_bytes(&image).ok()?;
        let (checksum, mut document) = (checksum.to_vec(), Document { states_its_format, ..Document::default() });
        for (section, count, size, packed) in parts {
            document.sections[section].push_part(Arc::new(Part::stored(count, size, packed.into())));
        }
        drop(image);
        let draft = Draft { tables: tables.into_tables(), ..Draft::of(&document) };
        if depth != its_depth && depth != Depth::Errors {
            return Self::checked(draft, depth).ok();
        }
        let warnings = warnings.into_iter().map(Problem::from).collect();
        Some(Self { content: draft.compile(checksum), document, warnings, depth: its_depth })
    }
}
