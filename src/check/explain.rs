//! A schema validator's errors, said in a designer's words.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError};
use serde_json::Value;

use super::Contract;
use crate::problem::{At, Code, Problem, counted, listed, nearest, quoted, segments, suggest};

/// A problem, and the key that was probably meant if it is about an unknown one.
pub struct Explained {
    pub problem: Problem,
    pub meant: Option<String>,
    /// It is about a key that only another kind of action has.
    pub depends_on_the_action: bool,
}

/// `anyOf` offers a choice of types, so a value of one of them is judged by that choice alone.
pub fn causes<'e>(error: &'e ValidationError<'e>) -> Vec<&'e ValidationError<'e>> {
    let Kind::AnyOf { context } = error.kind() else { return vec![error] };
    let is_of_another_type =
        |it: &ValidationError| matches!(it.kind(), Kind::Type { .. }) && it.instance_path() == error.instance_path();
    match context.iter().find(|choice| !choice.iter().any(is_of_another_type)) {
        Some(choice) => choice.iter().flat_map(causes).collect(),
        None => vec![error],
    }
}

/// `pointer` is that of the value at fault, as the problem is to have it.
pub fn explain(error: &ValidationError, pointer: &str, contract: &Contract) -> Vec<Explained> {
    let around = contract.schemas_around(error);
    let broken = Broken { error, pointer, schema: around.first().copied().unwrap_or(&Value::Null), around: &around };
    match error.kind() {
        Kind::AdditionalProperties { unexpected } => unexpected.iter().map(|key| broken.unknown_key(key)).collect(),
        _ => {
            let misplaced = broken.key_of_another_action();
            let depends_on_the_action = misplaced.is_some();
            vec![Explained {
                problem: misplaced.unwrap_or_else(|| broken.problem()),
                meant: None,
                depends_on_the_action,
            }]
        }
    }
}

struct Broken<'a> {
    error: &'a ValidationError<'a>,
    pointer: &'a str,
    /// The schema that holds the failed keyword.
    schema: &'static Value,
    around: &'a [&'static Value],
}

impl Broken<'_> {
    fn pointer(&self) -> &str {
        self.pointer
    }

    fn keys(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str))
    }

    /// The schema that says what the value is. For one choice of types, that is the one which offers the choice.
    fn described(&self) -> &'static Value {
        match self.around {
            [_, choices, owner, ..] if std::ptr::eq(*choices, &owner["anyOf"]) => owner,
            _ => self.schema,
        }
    }

    /// The rule that the failed keyword is part of. A title without a description or examples states one.
    fn rule(&self) -> Option<&'static str> {
        let states_one = |it: &&&Value| it["description"].is_null() && it["examples"].is_null();
        self.around.iter().filter(states_one).find_map(|schema| schema["title"].as_str())
    }

    fn unknown_key(&self, key: &str) -> Explained {
        let unused = self.keys().filter(|known| self.error.instance().get(known).is_none());
        let meant = nearest(key, unused).or_else(|| nearest(key, self.keys()));
        let hint = match meant {
            Some(meant) => format!("did you mean {}?", quoted(meant)),
            None if self.keys().any(|known| known == "meta") => {
                format!("{}; data of your own goes under `meta`", suggest(key, self.keys()).unwrap_or_default())
            }
            None => suggest(key, self.keys()).unwrap_or_default(),
        };
        let at = At::Text(self.pointer());
        let problem = Problem::new(Code::Contract, at.key(key), format!("unknown key {}", quoted(key)), hint);
        Explained {
            problem: problem.on_key(),
            meant: meant.map(|meant| at.key(meant).to_string()),
            depends_on_the_action: false,
        }
    }

    fn problem(&self) -> Problem {
        let contract = |message: String, hint: String| Problem::new(Code::Contract, self.pointer(), message, hint);
        match self.error.kind() {
            Kind::Required { property } => {
                let key = property.as_str().unwrap_or_default();
                let message = match self.rule() {
                    Some(rule) => rule.to_owned(),
                    None => format!("{} has no {}", self.name(), quoted(key)),
                };
                let described = self.around.iter().find_map(|schema| schema["properties"][key]["description"].as_str());
                let hint = match described {
                    Some(description) => format!("add {}. {description}", quoted(key)),
                    None => format!("add {}", quoted(key)),
                };
                contract(message, hint).missing(key)
            }
            Kind::FalseSchema => {
                let rule = self.rule().unwrap_or("not allowed here");
                contract(rule.to_owned(), format!("remove {}", self.name())).on_key()
            }
            Kind::OneOfNotValid { .. } | Kind::OneOfMultipleValid { .. } => {
                let keys =
                    self.schema["oneOf"].as_array().into_iter().flatten().filter_map(|it| it["required"][0].as_str());
                contract(
                    format!("{} must have exactly one of {}", self.name(), listed(keys)),
                    "give one of them, and leave out the others".to_owned(),
                )
            }
            Kind::PropertyNames { error } => {
                let key = error.instance().as_str().unwrap_or_default();
                let message = format!("{} cannot be a name", quoted(key));
                let hint = "write it without `@` or `/`";
                Problem::new(Code::Contract, At::Text(self.pointer()).key(key), message, hint).on_key()
            }
            _ if let Some(rule) = self.rule() => contract(
                format!("{} is {}, but {rule}", self.name(), shown(self.error.instance())),
                self.example().unwrap_or_else(|| format!("change or remove {}", self.name())),
            ),
            _ => {
                let (expected, hint) = self.expectation();
                contract(format!("{} is {}, but must be {expected}", self.name(), shown(self.error.instance())), hint)
            }
        }
    }

    /// An action's own keys are tied to it by `dependentSchemas`, which blames `action` rather than the key.
    fn key_of_another_action(&self) -> Option<Problem> {
        let path = segments(self.error.schema_path().as_str());
        let [.., _, dependent, key, _, _, _] = &path[..] else { return None };
        let Kind::Enum { options } = self.error.kind() else { return None };
        let owner = self.pointer().strip_suffix("/action").filter(|_| dependent == "dependentSchemas")?;
        let message = format!("action {} has no key {}", shown(self.error.instance()), quoted(key));
        let hint = format!("it belongs to {}", listed(words(options)));
        Some(Problem::new(Code::Contract, At::Text(owner).key(key), message, hint).on_key())
    }

    /// What the value must be, and how to get there.
    fn expectation(&self) -> (String, String) {
        let value = self.error.instance().as_ref();
        // A schema with examples has a title that says what such a value is.
        let title = self.described()["title"].as_str().filter(|_| self.described()["examples"].is_array());
        let expected = match (self.error.kind(), title) {
            (Kind::Enum { .. }, _) if self.pointer() == "/edition" => {
                let is_later = value.as_u64().is_some_and(|number| number > 2);
                let hint = match value {
                    _ if is_later => "upgrade townclock to use a later edition",
                    Value::String(_) => "write the number without quotes",
                    _ => "new towns use 2",
                };
                return ("1 or 2".to_owned(), hint.to_owned());
            }
            (Kind::Enum { options }, _) => {
                let hint = suggest(value.as_str().unwrap_or_default(), words(options)).unwrap_or_default();
                return ("one of the fixed words".to_owned(), hint);
            }
            (Kind::Constant { expected_value }, _) if self.pointer() == "/format" => {
                return (expected_value.to_string(), "a later format needs a newer townclock".to_owned());
            }
            (_, Some(title)) => title.to_owned(),
            (Kind::Type { kind: TypeKind::Single(wanted) }, _) => type_name(*wanted).to_owned(),
            (Kind::Type { kind: TypeKind::Multiple(wanted) }, _) => {
                wanted.iter().map(type_name).collect::<Vec<_>>().join(" or ")
            }
            (Kind::AnyOf { .. }, _) => {
                let choices = self.schema["anyOf"].as_array().into_iter().flatten();
                let types = choices.filter_map(|choice| choice["type"].as_str()?.parse().ok());
                types.map(type_name).collect::<Vec<_>>().join(" or ")
            }
            (Kind::Minimum { limit }, _) => format!("at least {limit}"),
            (Kind::Maximum { limit }, _) => format!("at most {limit}"),
            (Kind::ExclusiveMinimum { limit }, _) => format!("more than {limit}"),
            (Kind::MinItems { limit }, _) => format!("a list of at least {limit}"),
            (Kind::MaxItems { limit }, _) => format!("a list of at most {limit}"),
            (Kind::MinLength { .. }, _) => "some text".to_owned(),
            (Kind::MaxLength { limit }, _) => format!("text of at most {limit} characters"),
            (Kind::MinProperties { limit: limit @ 2.. }, _) => {
                format!("an object with at least {limit} of {}", listed(self.keys()))
            }
            (Kind::MinProperties { .. }, _) => format!("an object with one of {}", listed(self.keys())),
            (Kind::MaxProperties { .. }, _) => format!("an object with only one of {}", listed(self.keys())),
            _ => format!("as the contract's `{}` says", self.error.kind().keyword()),
        };
        (expected, self.way_to_write(value))
    }

    fn way_to_write(&self, value: &Value) -> String {
        let wants = |name: &str| matches!(self.error.kind(), Kind::Type { .. }) && self.schema["type"] == name;
        let is_quoted_literal =
            value.as_str().is_some_and(|text| text.parse().is_ok_and(f64::is_finite) || text.parse::<bool>().is_ok());
        let example = self.described()["examples"].get(0).map(|example| format!("write it like {example}"));
        match value {
            Value::Null => "give it a value, or leave it out".to_owned(),
            Value::Array(_) if wants("object") => "write it in curly brackets, with its keys".to_owned(),
            Value::Array(entries) if entries.is_empty() => "fill it in, or leave it out".to_owned(),
            _ if is_quoted_literal && (wants("number") || wants("integer") || wants("boolean")) => {
                "remove the quotes".to_owned()
            }
            Value::Number(_) | Value::Bool(_) if wants("string") && example.is_none() => "put it in quotes".to_owned(),
            _ if wants("array") && example.is_none() => "put it in square brackets".to_owned(),
            _ => example
                .or_else(|| self.described()["description"].as_str().map(str::to_owned))
                .or_else(|| self.example())
                .unwrap_or_else(|| "write such a value, or leave the key out".to_owned()),
        }
    }

    /// A value that would do, if the failed keyword or a schema around it gives one.
    fn example(&self) -> Option<String> {
        let value = match self.error.kind() {
            Kind::Minimum { limit } | Kind::Maximum { limit } => limit,
            Kind::Constant { expected_value } => expected_value,
            Kind::Enum { options } => options.get(0)?,
            _ => self.around.iter().take(3).find_map(|schema| schema["examples"].get(0).or(schema.get("default")))?,
        };
        Some(format!("write it like {value}"))
    }

    /// `` `end` `` or ``entry 2 of `blocks` ``.
    fn name(&self) -> String {
        match &segments(self.pointer())[..] {
            [] => "the document".to_owned(),
            [.., list, last] if last.parse::<u32>().is_ok() => {
                let entry = last.parse::<u32>().unwrap_or_default().saturating_add(1);
                let list = if list.parse::<u32>().is_ok() { "this list".to_owned() } else { quoted(list) };
                format!("entry {entry} of {list}")
            }
            [.., key] => quoted(key),
        }
    }
}

fn words(options: &Value) -> impl Iterator<Item = &str> {
    options.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) if text.is_empty() => "empty".to_owned(),
        Value::String(text) => quoted(text),
        Value::Array(entries) => format!("a list of {}", entries.len()),
        Value::Object(keys) => format!("an object with {}", counted(keys.len(), "key")),
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

fn type_name(kind: JsonType) -> &'static str {
    match kind {
        JsonType::Array => "a list",
        JsonType::Boolean => "true or false",
        JsonType::Integer => "a whole number",
        JsonType::Null => "null",
        JsonType::Number => "a number",
        JsonType::Object => "an object",
        JsonType::String => "text",
    }
}
