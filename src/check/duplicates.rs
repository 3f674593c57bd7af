//! Two parts of one entity with one id. Compiling finds two entities with one.

use std::collections::HashSet;

use crate::content::Id;
use crate::content::defs::{ActivityDef, CalendarDef, LocationDef, ScheduleDef, entries};
use crate::problem::{At, Code, Problem, quoted};

fn unique<'a>(kind: &str, list: At, ids: impl Iterator<Item = &'a str>, problems: &mut Vec<Problem>) {
    for (index, id) in repeats(ids) {
        let message = format!("there are two {kind} called {}", quoted(id));
        problems.push(Problem::new(Code::DuplicateId, list.index(index).key("id"), message, "rename or remove one"));
    }
}

pub fn in_location(def: &LocationDef, at: At, problems: &mut Vec<Problem>) {
    unique("zones", at.key("zones"), entries(&def.zones).map(|(_, it)| it.id.as_deref().unwrap_or("")), problems);
    unique("routes", at.key("routes"), entries(&def.routes).map(|(_, it)| it.id.as_deref().unwrap_or("")), problems);
    unique("mark groups", at.key("mark_groups"), entries(&def.mark_groups).map(|(_, it)| &*it.id), problems);
}

pub fn in_calendar(def: &CalendarDef, at: At, problems: &mut Vec<Problem>) {
    unique("seasons", at.key("seasons"), entries(&def.seasons).map(|(_, it)| &*it.id), problems);
    for (index, weekday) in repeats(entries(&def.weekdays).map(|(_, it)| it.as_str())) {
        let message = format!("there are two weekdays called {}", quoted(weekday));
        problems.push(Problem::new(Code::DuplicateId, at.key("weekdays").index(index), message, "rename one"));
    }
}

pub fn in_activity(def: &ActivityDef, at: At, problems: &mut Vec<Problem>) {
    for (index, name) in repeats(entries(&def.steps).map(|(_, step)| &*step.action_type)) {
        let message = format!("activity {} has two steps called {}", quoted(&def.id), quoted(name));
        let hint = "rename one: a step's id ends in this name";
        problems.push(Problem::new(Code::DuplicateId, at.key("steps").index(index).key("action_type"), message, hint));
    }
}

pub fn in_schedule(def: &ScheduleDef, at: At, problems: &mut Vec<Problem>) {
    let ids: Vec<Id> = def.blocks.iter().map(|block| block.effective_id()).collect();
    for (index, id) in repeats(ids.iter().map(Id::as_str)) {
        let hint = match def.blocks[index].id {
            Some(_) => "rename one",
            None => "give this one an `id`: without one, a block is named by its activity and start",
        };
        let message = format!("schedule {} has two blocks called {}", quoted(&def.id), quoted(id));
        let problem = Problem::new(Code::DuplicateId, at.key("blocks").index(index), message, hint);
        problems.push(problem);
    }
}

/// Each id that came before, with its index. An empty one has been refused already, or may be left out.
fn repeats<'a>(ids: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (usize, &'a str)> {
    let mut seen = HashSet::new();
    ids.enumerate().filter(move |(_, id)| !id.is_empty() && !seen.insert(*id))
}
