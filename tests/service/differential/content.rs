//! A copy of a server's content, kept up to date from the writes that it has accepted.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::protocol::{list, text};
use super::recording::Call;
use crate::support::number;

pub struct Content {
    pub town: Value,
    pub revision: i64,
}

/// What some content has, or has had.
#[derive(Default)]
pub struct Features {
    /// A link with `hours` or `when`.
    pub gates: bool,
    /// One whose `hours` or `when` test a fact.
    pub locks: bool,
    /// A `seek` that follows an NPC.
    pub followers: bool,
    /// The ids of blocks without an `end`, in any schedule.
    pub open_ended_blocks: BTreeSet<String>,
}

/// A write that made a revision.
pub struct Edit {
    pub revision: i64,
    /// Such as `schedules` or `calendar`.
    pub section: String,
    /// The entity, or null where there is none.
    pub before: Value,
    pub after: Value,
}

/// The kind of entity that a section holds, as a request names it.
pub fn kind_of(section: &str) -> String {
    format!("ENTITY_KIND_{}", section.replace("ies", "y").trim_end_matches('s').to_uppercase())
}

/// As a request names the entity.
pub fn id_of(entity: &Value) -> String {
    match entity.get("from") {
        Some(from) => format!("{}/{}", text(from), text(&entity["to"])),
        None => text(&entity["id"]).to_owned(),
    }
}

pub const SECTIONS: [&str; 11] = [
    "calendar",
    "units_per_metre",
    "facts",
    "locations",
    "links",
    "items",
    "activities",
    "chains",
    "needs",
    "schedules",
    "npcs",
];

/// Whether the section is one entity rather than a list of them.
pub fn is_a_setting(section: &str) -> bool {
    !section.ends_with('s')
}

impl Content {
    pub fn new(town: &Value) -> Self {
        Self { town: town.clone(), revision: 1 }
    }

    pub fn units_per_metre(&self) -> f64 {
        self.town["units_per_metre"].as_f64().unwrap_or(1.0)
    }

    pub fn add_features(&self, features: &mut Features) {
        let is_a_gate = |link: &&Value| link["when"].is_object() || link["hours"].is_array();
        for link in list(&self.town["links"]).iter().filter(is_a_gate) {
            features.gates = true;
            features.locks |= link.to_string().contains(r#""facts""#);
        }
        let mut actions = list(&self.town["chains"]).iter().flat_map(|chain| list(&chain["actions"]));
        features.followers |= actions.any(|it| it["follow"] == true && it["target"]["npc"].is_string());
        let schedules = list(&self.town["schedules"]).iter();
        features.open_ended_blocks.extend(schedules.flat_map(open_ended_blocks).map(str::to_owned));
    }

    /// Null if there is none.
    pub fn entity(&self, section: &str, id: &str) -> Value {
        let all = &self.town[section];
        let found = if is_a_setting(section) { Some(all) } else { list(all).iter().find(|it| id_of(it) == id) };
        found.cloned().unwrap_or_default()
    }

    /// Gives the edit, if the call made a revision.
    pub fn follow(&mut self, call: &Call) -> Option<Edit> {
        let revision = number(&call.reply["contentRevision"]);
        if !["PutEntity", "DeleteEntity"].contains(&&*call.method) || revision <= self.revision {
            return None;
        }
        self.revision = revision;
        let section = SECTIONS.into_iter().find(|it| call.request["kind"] == kind_of(it)).unwrap();
        let after: Value = serde_json::from_str(text(&call.request["json"])).unwrap_or_default();
        let id = if after.is_null() { text(&call.request["id"]).to_owned() } else { id_of(&after) };
        let before = self.entity(section, &id);
        self.town[section] = if is_a_setting(section) {
            after.clone()
        } else {
            let others = list(&self.town[section]).iter().filter(|it| id_of(it) != id);
            json!(others.chain([&after]).filter(|it| !it.is_null()).collect::<Vec<_>>())
        };
        Some(Edit { revision, section: section.to_owned(), before, after })
    }
}

impl Edit {
    /// Whether it changed only `allow` or `meta`, in something that NPCs run.
    pub fn changes_only_notes(&self) -> bool {
        ["schedules", "needs", "chains", "activities"].contains(&&*self.section)
            && without_notes(&self.before) == without_notes(&self.after)
    }

    /// Whether it added a fact, chain, schedule or activity, which nothing can have used yet.
    pub fn adds_something_unused(&self) -> bool {
        let is_new = self.before.is_null() && self.after.get("like").is_some() == (self.section == "activities");
        is_new && ["facts", "chains", "schedules", "activities"].contains(&&*self.section)
    }
}

fn without_notes(value: &Value) -> Value {
    match value {
        Value::Array(entries) => entries.iter().map(without_notes).collect(),
        Value::Object(keys) => {
            let kept = keys.iter().filter(|(key, _)| *key != "allow" && *key != "meta");
            kept.map(|(key, value)| (key.clone(), without_notes(value))).collect()
        }
        other => other.clone(),
    }
}

pub fn open_ended_blocks(schedule: &Value) -> impl Iterator<Item = &str> {
    list(&schedule["blocks"]).iter().filter(|it| it["end"].is_null()).map(|it| text(&it["id"]))
}
