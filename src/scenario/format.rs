//! A scenario as it is written; `contracts/scenario.schema.json` describes each key.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::game::Manner;
use crate::world::Policy;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Scenario {
    pub name: Option<String>,
    pub content: Option<Value>,
    pub seed: u64,
    pub start: Option<Value>,
    pub policy: Policy,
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
    pub facts: Map<String, Value>,
    pub send: Vec<Map<String, Value>>,
    pub outcomes: Vec<String>,
    pub expect: Vec<Map<String, Value>>,
}

/// A time or a fact's value, which may be written with or without quotes.
pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
