//! Lays a scenario's own content over the town's, as a JSON seed would.

use serde_json::Value;

use crate::check::{Depth, Draft};
use crate::content::defs::directions;
use crate::content::{Content, Id};
use crate::problem::{Problem, segments};
use crate::town::Town;

fn identities(section: &str, entity: &Value) -> Vec<(Id, Id)> {
    let id = |key: &str| Id::from(entity[key].as_str().unwrap_or_default());
    if section == "links" {
        directions(id("from"), id("to"), entity["one_way"] == true).collect()
    } else {
        vec![(id("id"), Id::default())]
    }
}

/// The problems point into `patch`, or at its root where the town's own content is at fault.
pub fn overlay(base: &Content, patch: &Value, room: u64) -> Result<Town, Vec<Problem>> {
    let own_problems = Draft::read(patch.clone()).problems;
    if !own_problems.is_empty() {
        return Err(own_problems);
    }
    let mut document = serde_json::to_value(&base.defs).unwrap_or_default();
    for (section, value) in patch.as_object().into_iter().flatten() {
        let (Some(entities), Some(list)) = (value.as_array(), document[section].as_array_mut()) else {
            document[section] = value.clone();
            continue;
        };
        for entity in entities {
            let own = identities(section, entity);
            let is_replaced = |old: &Value| identities(section, old).iter().any(|identity| own.contains(identity));
            let place = list.iter().position(is_replaced).unwrap_or(list.len());
            list.retain(|old| !is_replaced(old));
            list.insert(place, entity.clone());
        }
    }
    let checked = Draft::read(document.clone()).finish_within(room, Depth::Errors);
    let in_patch = |problem: Problem| {
        let path = segments(&problem.pointer);
        let pointer = match &path[..] {
            [section, index, ..] if patch[section].is_array() => {
                let entity = format!("/{section}/{index}");
                let own = patch[section]
                    .as_array()
                    .and_then(|list| list.iter().position(|it| Some(it) == document.pointer(&entity)));
                own.map(|own| problem.pointer.replacen(&entity, &format!("/{section}/{own}"), 1))
            }
            _ => patch.pointer(&problem.pointer).map(|_| problem.pointer.clone()),
        };
        Problem { pointer: pointer.unwrap_or_default(), ..problem }
    };
    let errors = checked.problems.into_iter().filter(Problem::is_error).map(in_patch).collect();
    Town::unless_faulty(checked.content, errors).map_err(|invalid| invalid.problems)
}
