//! A scenario as it is written; `contracts/scenario.schema.json` describes each key.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::game::Manner;
use crate::content::Id;
use crate::content::defs::Point;
use crate::world::StuckPolicy;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Scenario {
    pub name: Option<String>,
    pub content: Option<Value>,
    pub seed: u64,
    pub start: Option<Value>,
    pub policy: StuckPolicy,
    pub steps: Vec<Step>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub note: Option<String>,
    pub edit: Option<Value>,
    pub game: BTreeMap<String, Manner>,
    pub at: Option<Value>,
    pub skip: Option<Value>,
    pub jump: Option<Value>,
    pub client: String,
    pub facts: Map<String, Value>,
    pub send: Vec<Map<String, Value>>,
    pub outcomes: Vec<String>,
    pub expect: Vec<Map<String, Value>>,
    pub positions: Option<Positions>,
    pub forecast: Vec<Map<String, Value>>,
}

/// Whom `ListPositions` must give.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Positions {
    pub location_id: Option<String>,
    pub map_position: Option<Point>,
    pub radius: f64,
    pub npcs: BTreeSet<Id>,
}

impl Step {
    pub fn expectation_count(&self) -> usize {
        self.expect.len() + self.forecast.len() + usize::from(self.positions.is_some())
    }
}

/// A time or a fact's value, which may be written with or without quotes.
pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
