//! The JSON Schemas of `contracts/`, compiled in.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{LazyLock, OnceLock};

use jsonschema::json::{Json, JsonText};
use jsonschema::{Draft, PatternOptions, Retrieve, Uri, ValidationError, Validator};
use serde_json::{Value, json};

macro_rules! schemas {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../contracts/", $name, ".schema.json")))),*] };
}

const BASE: &str = "townclock:///";
pub const SCHEMA_ENDING: &str = ".schema.json";

/// Those at the top of `contracts/`.
pub static SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| {
    Schemas::new(schemas!["content", "scenario", "baseline", "request", "step", "command", "result", "timeline"])
});

pub static CONTENT: LazyLock<Contract> = LazyLock::new(|| SCHEMAS.compile("content", ""));
pub static CONTENT_AS_TEXT: LazyLock<TextContract> = LazyLock::new(|| TextContract(SCHEMAS.validator("content", "")));
/// One entry of content's `schedules`.
pub static SCHEDULE: LazyLock<Contract> = LazyLock::new(|| SCHEMAS.compile("content", "/$defs/schedule"));
/// One entry of content's `items`.
pub static ITEM: LazyLock<Contract> = LazyLock::new(|| SCHEMAS.compile("content", "/$defs/item"));
pub static SCENARIO: LazyLock<Contract> = LazyLock::new(|| SCHEMAS.compile("scenario", ""));
pub static BASELINE: LazyLock<Contract> = LazyLock::new(|| SCHEMAS.compile("baseline", ""));

/// The schemas of one folder, which refer to each other by file name. Each is read when it is first needed.
pub struct Schemas(HashMap<&'static str, File>);

struct File {
    text: &'static str,
    json: OnceLock<Value>,
    contract: OnceLock<Contract>,
}

impl Schemas {
    /// Each text with its file's name, less the ending.
    pub fn new(files: impl IntoIterator<Item = (&'static str, &'static str)>) -> Self {
        let file = |text| File { text, json: OnceLock::new(), contract: OnceLock::new() };
        Self(files.into_iter().map(|(name, text)| (name, file(text))).collect())
    }

    pub fn text(&self, name: &str) -> Option<&'static str> {
        Some(self.0.get(name)?.text)
    }

    /// A text that is not JSON becomes null, which cannot be compiled.
    pub fn json(&self, name: &str) -> Option<&Value> {
        self.0.get(name).map(|file| file.json.get_or_init(|| serde_json::from_str(file.text).unwrap_or_default()))
    }

    pub fn contract(&'static self, name: &str) -> Option<&'static Contract> {
        self.0.get(name).map(|file| file.contract.get_or_init(|| self.compile(name, "")))
    }

    fn compile(&'static self, name: &str, pointer: &str) -> Contract {
        Contract { validator: self.validator(name, pointer), schemas: self }
    }

    fn validator<J: Json>(&'static self, name: &str, pointer: &str) -> Validator<J> {
        let options = jsonschema::options_for::<J>()
            .with_draft(Draft::Draft202012)
            .with_retriever(self)
            // This engine takes linear time on any input.
            .with_pattern_options(PatternOptions::regex());
        let validator = options.build(&json!({"$ref": format!("{BASE}{name}{SCHEMA_ENDING}#{pointer}")}));
        #[expect(clippy::expect_used, reason = "the schemas are compiled in, and tests build each validator")]
        validator.expect("contracts/ holds schemas")
    }

    fn at(&self, uri: &Uri<String>) -> Option<&Value> {
        self.json(uri.path().as_str().trim_start_matches('/').strip_suffix(SCHEMA_ENDING)?)
    }
}

impl Retrieve for &'static Schemas {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        self.at(uri).cloned().ok_or_else(|| format!("no contract {uri}").into())
    }
}

/// A contract that is held against JSON as it is written, which is quicker than building a value of it.
pub struct TextContract(Validator<JsonText>);

impl TextContract {
    pub fn accepts(&self, json: &str) -> bool {
        JsonText::parse(json.as_bytes()).is_ok_and(|document| self.0.is_valid(document.root()))
    }
}

/// What one kind of document must be like.
pub struct Contract {
    pub(super) validator: Validator,
    schemas: &'static Schemas,
}

impl Contract {
    /// The schemas from the one that holds the failed keyword out to the root of its file.
    pub(super) fn schemas_around(&self, error: &ValidationError) -> Vec<&'static Value> {
        let file = error.absolute_keyword_location().and_then(|uri| self.schemas.at(uri));
        let keyword = error.schema_path().as_str();
        let outer = keyword.rmatch_indices('/').map(|(end, _)| &keyword[..end]);
        outer.filter_map(|pointer| file?.pointer(pointer)).collect()
    }
}
