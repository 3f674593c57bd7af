//! Lays a scenario's own content over the town's, as a JSON seed would.

use serde_json::Value;

use super::builder::Tables;
use super::compose::Composer;
use super::file::File;
use super::report::Report;
use super::rows::{Origin, Writing};
use super::{Project, Seeds};
use crate::check::{self, Checked, Depth, Draft, EntityReader};
use crate::content::document::{Document, Section};
use crate::problem::Problem;

/// As a write by RPC, it replaces the whole of an NPC.
const ITS_NUMBER: i64 = -1;

/// The errors point into `patch`, or at its root where the town's own content is at fault.
pub fn overlay(base: &Document, patch: Value, room: u64) -> Result<Project, Vec<Problem>> {
    let (mut tables, mut file) =
        (Tables::of(base), File::of_a_value(patch, EntityReader::new(check::Origin::File, false)));
    for section in Section::ALL {
        if file.document.sections[section].count() > 0 {
            tables.lay(section, &mut file, Origin::first_in(section, ITS_NUMBER, Writing::JsonOrSql));
        }
    }
    if !file.findings.problems.is_empty() {
        return Err(file.findings.problems);
    }
    let composed = Composer::compose(
        tables,
        &mut Report::new(&Seeds::stored(None, Vec::new()), None),
        super::Workers::THIS_THREAD,
    );
    let Checked { content, problems } = Draft::of(&composed.document).check(Depth::Errors, room);
    let in_patch = |problem: Problem| {
        let pointer = Section::entity_at(&problem.pointer).and_then(|(section, index, rest)| {
            Some(section.pointer(composed.composition.origin_of(section, index)?.position as usize) + rest)
        });
        Problem { pointer: pointer.unwrap_or_default(), ..problem }
    };
    let errors: Vec<Problem> = problems.into_iter().filter(Problem::is_error).map(in_patch).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok(Project { content, document: composed.document, warnings: Vec::new(), depth: Depth::Errors })
}
