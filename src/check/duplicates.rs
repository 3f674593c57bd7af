//! Two things of one kind with one id.

use std::collections::HashSet;

use crate::content::defs::{Definitions, LinkDef, ScheduleDef, directions, entries};
use crate::content::{Activities, Id};
use crate::problem::{At, Code, Problem, quoted};

pub fn in_content(defs: &Definitions, problems: &mut Vec<Problem>) {
    let mut unique = |kind: &str, list: At, ids: &mut dyn Iterator<Item = &str>| {
        for (index, id) in repeats(ids) {
            let message = format!("there are two {kind} called {}", quoted(id));
            problems.push(Problem::new(
                Code::DuplicateId,
                list.index(index).key("id"),
                message,
                "rename or remove one",
            ));
        }
    };
    unique("facts", At::Text("/facts"), &mut defs.facts.iter().map(|it| &*it.id));
    unique("locations", At::Text("/locations"), &mut defs.locations.iter().map(|it| &*it.id));
    unique("items", At::Text("/items"), &mut defs.items.iter().map(|it| &*it.id));
    unique("activities", At::Text("/activities"), &mut defs.activities.iter().map(|it| Activities::spelling(&it.id)));
    unique("chains", At::Text("/chains"), &mut defs.chains.iter().map(|it| &*it.id));
    unique("needs", At::Text("/needs"), &mut defs.needs.iter().map(|it| &*it.id));
    unique("schedules", At::Text("/schedules"), &mut defs.schedules.iter().map(|it| &*it.id));
    unique("NPCs", At::Text("/npcs"), &mut defs.npcs.iter().map(|it| &*it.id));
    for (index, location) in defs.locations.iter().enumerate() {
        let at = At::Text("/locations").index(index);
        unique("zones", at.key("zones"), &mut entries(&location.zones).map(|(_, it)| it.id.as_deref().unwrap_or("")));
        unique(
            "routes",
            at.key("routes"),
            &mut entries(&location.routes).map(|(_, it)| it.id.as_deref().unwrap_or("")),
        );
        unique("mark groups", at.key("mark_groups"), &mut entries(&location.mark_groups).map(|(_, it)| &*it.id));
    }
    if let Some(calendar) = &defs.calendar {
        unique("seasons", At::Text("/calendar/seasons"), &mut entries(&calendar.seasons).map(|(_, it)| &*it.id));
        for (index, weekday) in repeats(entries(&calendar.weekdays).map(|(_, it)| it.as_str())) {
            let message = format!("there are two weekdays called {}", quoted(weekday));
            problems.push(Problem::new(
                Code::DuplicateId,
                At::Text("/calendar/weekdays").index(index),
                message,
                "rename one",
            ));
        }
    }
    for (owner, activity) in defs.activities.iter().enumerate() {
        for (index, name) in repeats(entries(&activity.steps).map(|(_, step)| &*step.action_type)) {
            let message = format!("activity {} has two steps called {}", quoted(&activity.id), quoted(name));
            let at = format!("/activities/{owner}/steps/{index}/action_type");
            problems.push(Problem::new(Code::DuplicateId, at, message, "rename one: a step's id ends in this name"));
        }
    }
    in_links(&defs.links, problems);
    for (index, schedule) in defs.schedules.iter().enumerate() {
        in_schedule(schedule, At::Text("/schedules").index(index), problems);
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

fn in_links(links: &[LinkDef], problems: &mut Vec<Problem>) {
    let mut seen = HashSet::new();
    for (index, link) in links.iter().enumerate().filter(|(_, link)| !link.from.is_empty() && !link.to.is_empty()) {
        let ways = || directions(&link.from, &link.to, link.one_way == Some(true));
        if ways().any(|way| seen.contains(&way)) {
            let message = format!("there are two links between {} and {}", quoted(&link.from), quoted(&link.to));
            let hint = "a link leads both ways: remove one, or make both `one_way`";
            problems.push(Problem::new(Code::DuplicateId, At::Text("/links").index(index), message, hint));
        }
        seen.extend(ways());
    }
}

/// Each id that came before, with its index. An empty one has been refused already, or may be left out.
fn repeats<'a>(ids: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (usize, &'a str)> {
    let mut seen = HashSet::new();
    ids.enumerate().filter(move |(_, id)| !id.is_empty() && !seen.insert(*id))
}
