//! One world's edit, checked as content is. It has errors or none: warnings are for those who write files.

use serde_json::Value;

use super::salvage::{self, Findings, Origin};
use super::{contract, duplicates, landmarks, reach, vocabulary};
use crate::content::compile::edit::{Editor, Request};
use crate::content::defs::Definitions;
use crate::content::document::Section;
use crate::problem::{At, Code, Problem, quoted};

const EDITABLE: [Section; 5] = [Section::Locations, Section::Links, Section::Items, Section::Schedules, Section::Npcs];

/// Compiles as much of it as can be, and gives its errors.
pub fn edit(mut document: Value, editor: &mut Editor, request: &Request) -> Vec<Problem> {
    let mut problems = take_out_other_sections(&mut document);
    let (defs, Findings { problems: of_shape, refusals, .. }) =
        salvage::read::<Definitions>(document, &contract::CONTENT, Origin::Request);
    problems.extend(of_shape);
    for (index, location) in defs.locations.iter().enumerate() {
        duplicates::in_location(location, At::Text("/locations").index(index), &mut problems);
    }
    for (index, schedule) in defs.schedules.iter().enumerate() {
        duplicates::in_schedule(schedule, At::Text("/schedules").index(index), &mut problems);
    }
    let mut found = Vec::new();
    vocabulary::in_an_edit(&defs, editor.roads().content, &mut found);
    found.extend(editor.compile(defs, request));
    // A faulty location or link would make what depends on it look cut off as well.
    if !editor.is_a_load() && !problems.iter().chain(&found).any(Problem::is_error) {
        let mut of_days = Vec::new();
        reach::in_days(editor.new_days(), editor.roads(), &|location| editor.location_name(location), &mut of_days);
        landmarks::in_an_edit(editor, &mut of_days);
        // These are about blocks and chains, which may be written in the content.
        found.extend(of_days.into_iter().map(|problem| Problem { pointer: String::new(), ..problem }));
    }
    problems.extend(found.into_iter().filter(|problem| !refusals.explain(problem)));
    problems.retain(Problem::is_error);
    problems
}

fn take_out_other_sections(document: &mut Value) -> Vec<Problem> {
    let others = Section::ALL.into_iter().filter(|section| !EDITABLE.contains(section));
    let given = others
        .filter(|section| document.as_object_mut().is_some_and(|keys| keys.shift_remove(section.name()).is_some()));
    let refusal = |section: Section| {
        let hint = "an edit has `npcs`, `locations`, `links`, `items` and `schedules`; put the rest in the content";
        let message = format!("all worlds share {}, so an edit cannot have it", quoted(section.name()));
        Problem::new(Code::Contract, At::ROOT.key(section.name()), message, hint).on_key()
    };
    given.map(refusal).collect()
}
