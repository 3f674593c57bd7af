//! What the page needs to know of a content revision. Elsewhere things are named by their place in these lists.

use serde_json::{Value, json};

use super::stamp;
use crate::content::FactValue;
use crate::content::defs::{LinkDef, LocationDef};
use crate::content::document::Section;
use crate::problem::Problem;
use crate::store::Revision;

const MOST_PROBLEMS: usize = 200;

pub fn describe(revision: &Revision) -> Value {
    let content = &revision.town.content;
    let sections = &revision.project.document.sections;
    let mut declared = sections[Section::Locations].parsed::<LocationDef>();
    let locations = content.locations.names.ids().map(|id| {
        let LocationDef { name, position, .. } = declared.next().unwrap_or_default();
        json!({"id": id, "name": name, "position": position})
    });
    let links = sections[Section::Links].parsed().filter_map(|link: LinkDef| {
        let [from, to] = [&link.from, &link.to].map(|end| content.locations.names.find(end));
        Some(json!({"from": from?, "to": to?, "is_gated": link.when.is_some() || link.hours.is_some()}))
    });
    let npcs = content.npcs.iter().map(|(id, npc)| {
        // A crowd shares its name, so each has its number too.
        let (number, id) = (content.npcs.names[id].strip_prefix(content.id_of_entry(id)), &content.npcs.names[id]);
        let numbered = |name| format!("{name}{}", number.unwrap_or_default().replace('-', " "));
        json!({"id": id, "name": npc.traits().name.as_ref().map(numbered)})
    });
    let activities = content
        .activities
        .iter()
        .map(|(id, activity)| json!({"id": &content.activities.names[id], "kind": <&str>::from(activity.kind)}));
    let facts = content.facts.rows.iter().map(|fact| {
        let kind = match fact.default {
            Some(FactValue::Flag(_)) => "flag",
            Some(FactValue::Number(_)) => "number",
            _ => "text",
        };
        let default = fact.default.as_ref().map(FactValue::as_request_text);
        json!({"id": fact.id, "kind": kind, "values": fact.values, "default": default, "is_counted": fact.count.is_some()})
    });
    json!({
        "revision": revision.number,
        "stamp": stamp(revision),
        "time_scale": content.time_scale,
        "units_per_metre": content.units_per_metre,
        "locations": Value::from_iter(locations),
        "links": Value::from_iter(links),
        "npcs": Value::from_iter(npcs),
        "activities": Value::from_iter(activities),
        "facts": Value::from_iter(facts),
    })
}

/// The errors first, each with its line cut around the part at fault.
pub fn problems(problems: &[Problem]) -> Value {
    let (errors, warnings): (Vec<_>, Vec<_>) = problems.iter().partition(|problem| problem.is_error());
    let with_source = |problem: &Problem| {
        let source = problem.snippet.as_ref().map(|line| {
            [line.text.get(..line.span.start), line.text.get(line.span.clone()), line.text.get(line.span.end..)]
                .map(Option::unwrap_or_default)
        });
        json!({"problem": problem, "source": source})
    };
    errors.into_iter().chain(warnings).take(MOST_PROBLEMS).map(with_source).collect()
}
