//! The JSON Schemas of `contracts/`, compiled in.

use std::error::Error;
use std::sync::{LazyLock, OnceLock};

use jsonschema::{PatternOptions, Retrieve, Uri, ValidationError, Validator};
use serde_json::{Value, json};

macro_rules! schemas {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../contracts/", $name)))),*] };
}

const BASE: &str = "townclock:///";

/// Each by its file name.
pub const SCHEMA_TEXTS: [(&str, &str); 7] = schemas![
    "content.schema.json",
    "scenario.schema.json",
    "request.schema.json",
    "step.schema.json",
    "command.schema.json",
    "result.schema.json",
    "timeline.schema.json"
];

// A schema that is not JSON becomes null, which `validator` cannot compile.
static SCHEMAS: LazyLock<[(&str, Value); 7]> =
    LazyLock::new(|| SCHEMA_TEXTS.map(|(name, text)| (name, serde_json::from_str(text).unwrap_or_default())));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contract {
    Content,
    /// One entry of content's `schedules`.
    Schedule,
    /// One entry of content's `items`.
    Item,
    Scenario,
    Request,
    Step,
    Command,
    Result,
    Timeline,
}

impl Contract {
    fn reference(self) -> &'static str {
        match self {
            Self::Content => "content.schema.json",
            Self::Schedule => "content.schema.json#/$defs/schedule",
            Self::Item => "content.schema.json#/$defs/item",
            Self::Scenario => "scenario.schema.json",
            Self::Request => "request.schema.json",
            Self::Step => "step.schema.json",
            Self::Command => "command.schema.json",
            Self::Result => "result.schema.json",
            Self::Timeline => "timeline.schema.json",
        }
    }

    pub fn validator(self) -> &'static Validator {
        static VALIDATORS: [OnceLock<Validator>; 9] = [const { OnceLock::new() }; 9];
        VALIDATORS[self as usize].get_or_init(|| {
            let options = jsonschema::draft202012::options()
                .with_retriever(CompiledIn)
                // This engine takes linear time on any input.
                .with_pattern_options(PatternOptions::regex());
            #[expect(clippy::expect_used, reason = "the schemas are compiled in, and tests build each validator")]
            options.build(&json!({"$ref": format!("{BASE}{}", self.reference())})).expect("contracts/ holds schemas")
        })
    }
}

pub fn schema(name: &str) -> Option<&'static Value> {
    SCHEMAS.iter().find(|(known, _)| *known == name).map(|(_, schema)| schema)
}

/// The schema objects from the one that holds the failed keyword out to the root of its file.
pub fn schemas_around(error: &ValidationError) -> Vec<&'static Value> {
    let file = error.absolute_keyword_location().and_then(|uri| schema(uri.path().as_str().trim_start_matches('/')));
    let keyword = error.schema_path().as_str();
    let outer = keyword.rmatch_indices('/').map(|(end, _)| &keyword[..end]);
    outer.filter_map(|pointer| file?.pointer(pointer)).collect()
}

struct CompiledIn;

impl Retrieve for CompiledIn {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        uri.as_str().strip_prefix(BASE).and_then(schema).cloned().ok_or_else(|| format!("no contract {uri}").into())
    }
}
