//! Content as it is written; `contracts/content.schema.json` describes each key.
//!
//! The schema decides what is required. Here everything has a default, so that the rest of a document can
//! still be checked once its faulty values are taken out.

mod action;
mod defaults;
mod item;
mod location;
mod need;
mod point;
mod schedule;
mod time_of_day;
mod when;
mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub use action::*;
pub use item::*;
pub use location::*;
pub use need::*;
pub use point::{FARTHEST, Point};
pub use schedule::*;
pub use time_of_day::*;
pub use when::*;
pub use words::*;

use super::{FactValue, Id};

/// A designer's own strings, passed on untouched.
pub type Meta = BTreeMap<String, String>;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definitions {
    #[serde(rename = "$schema", skip_serializing)]
    pub _schema: Option<String>,
    pub format: Option<u32>,
    pub edition: Option<u32>,
    pub calendar: Option<CalendarDef>,
    pub units_per_metre: Option<f64>,
    pub vocabulary: Option<VocabularyDef>,
    pub facts: Vec<FactDef>,
    pub locations: Vec<LocationDef>,
    pub links: Vec<LinkDef>,
    pub items: Vec<ItemDef>,
    pub activities: Vec<ActivityDef>,
    pub chains: Vec<ChainDef>,
    pub needs: Vec<NeedDef>,
    pub schedules: Vec<ScheduleDef>,
    pub npcs: Vec<NpcDef>,
}

/// The sections that say how a town works, as against who and what is in it. They are small enough to hold at once.
#[derive(Debug, Default)]
pub struct RuleDefs {
    pub edition: Option<u32>,
    pub calendar: Option<CalendarDef>,
    pub units_per_metre: Option<f64>,
    pub vocabulary: Option<VocabularyDef>,
    pub facts: Vec<FactDef>,
    pub activities: Vec<ActivityDef>,
    pub chains: Vec<ChainDef>,
    pub needs: Vec<NeedDef>,
    pub schedules: Vec<ScheduleDef>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct CalendarDef {
    pub weekdays: Option<Vec<Id>>,
    pub seasons: Option<Vec<SeasonDef>>,
    pub start_date: Option<String>,
    pub time_scale: Option<f64>,
    pub times: Option<BTreeMap<String, NamedTimeDef>>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeasonDef {
    pub id: Id,
    pub days: Option<u32>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct VocabularyDef {
    pub animation_tags: Option<Vec<Id>>,
    pub interaction_tags: Option<Vec<Id>>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct FactDef {
    pub id: Id,
    pub default: Option<FactValue>,
    pub values: Option<Vec<Id>>,
    pub counts: Option<CountDef>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct CountDef {
    pub location: Id,
    pub items: Option<ItemFilter>,
    pub working_at: Option<Id>,
    pub npcs: Option<Vec<Id>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct NpcDef {
    pub id: Id,
    pub name: Option<String>,
    pub count: Option<u32>,
    pub schedule: Option<Id>,
    pub home: Option<Id>,
    pub work: Option<Id>,
    pub places: Option<BTreeMap<String, Id>>,
    pub speed: Option<f64>,
    pub needs: Option<Vec<Id>>,
    pub facts: Option<BTreeMap<String, FactValue>>,
    pub moves: Option<Vec<MoveDef>>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct MoveDef {
    pub when: Option<WhenDef>,
    pub home: Option<Id>,
    pub work: Option<Id>,
    pub places: Option<BTreeMap<String, Id>>,
}

/// The entries of a list that may be left out, with their indexes.
pub fn entries<T>(list: &Option<Vec<T>>) -> impl Iterator<Item = (usize, &T)> {
    list.iter().flatten().enumerate()
}
