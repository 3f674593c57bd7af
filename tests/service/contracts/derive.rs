//! Writes the schemas of messages: their shapes and words from the protos, and the rest from `contracts/rules/`.

use std::collections::{BTreeMap, HashMap};

use prost_reflect::{EnumDescriptor, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor, MethodDescriptor};
use serde_json::{Map, Value, json};

use super::rules::{Rules, names};
use super::scalars::{bounds_of, canonical_integer, loose_integer};
use crate::support::{descriptors, rpcs};

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";

/// A message that has no file of its own is defined in the first of these that uses it.
const SHORT_NAMES: [(&str, &str); 5] = [
    ("step", "Step"),
    ("command", "Command"),
    ("result", "ResolveActivityResponse"),
    ("timeline", "GetTimelineResponse"),
    ("request", "ResolveActivityRequest"),
];

/// By their paths below `contracts/`.
pub fn all() -> BTreeMap<String, Value> {
    let messages: Vec<_> = descriptors().all_messages().filter(|it| !it.is_map_entry()).collect();
    let own_names = messages.iter().map(|it| (it.name(), it.name()));
    let in_rpc = folder(own_names.collect(), &Rules::read(&["first_release", "messages"]), true);
    let in_rpc = in_rpc.into_iter().chain([recording()]).map(|(name, schema)| (format!("rpc/{name}"), schema));
    in_rpc.chain(folder(SHORT_NAMES.into(), &Rules::read(&["first_release"]), false)).collect()
}

fn file_name(name: &str) -> String {
    format!("{name}.schema.json")
}

fn folder(files: Vec<(&str, &str)>, rules: &Rules, is_exact: bool) -> Vec<(String, Value)> {
    let homes = files.iter().map(|(file, message)| (message.to_string(), file_name(file))).collect();
    let mut writer = Writer { rules, is_exact, homes, file: String::new(), definitions: Map::new() };
    let write = |(file, message): &(&str, &str)| {
        let message = descriptors().get_message_by_name(&format!("townclock.v1.{message}")).unwrap();
        writer.file = file_name(file);
        let mut schema = json!({"$schema": DIALECT, "$id": writer.file, "title": format!("townclock {file}")});
        merge(&mut schema, writer.message(&message));
        let description = schema["description"].as_str().unwrap();
        schema["description"] = format!("{description} The proto3 JSON form of {}.", message.full_name()).into();
        if !writer.definitions.is_empty() {
            schema["$defs"] = std::mem::take(&mut writer.definitions).into();
        }
        (writer.file.clone(), schema)
    };
    files.iter().map(write).collect()
}

struct Writer<'a> {
    rules: &'a Rules,
    /// Whether numbers keep to their types' bounds and one spelling, and needed text is not empty. The files with
    /// short names have never asked for that, and what they accepted must stay good.
    is_exact: bool,
    /// The reference to each message that has been given a place.
    homes: HashMap<String, String>,
    file: String,
    definitions: Map<String, Value>,
}

impl Writer<'_> {
    fn message(&mut self, message: &MessageDescriptor) -> Value {
        let description = comment(&message.parent_file(), message.path());
        let mut schema = json!({"description": description, "type": "object"});
        let needs = self.rules.list(message, "needs");
        if !needs.is_empty() {
            schema["required"] = needs.clone().into();
        }
        let properties = message.fields().map(|field| {
            let is_needed = names(&needs).any(|name| name == field.json_name());
            (field.json_name().to_owned(), self.property(&field, is_needed))
        });
        schema["properties"] = properties.collect();
        schema["additionalProperties"] = false.into();
        let across_fields = self.rules.across_fields(message);
        if !across_fields.is_empty() {
            schema["allOf"] = across_fields.into();
        }
        schema
    }

    fn property(&mut self, field: &FieldDescriptor, is_needed: bool) -> Value {
        let mut schema = json!({"description": comment(&field.parent_file(), field.path())});
        let mut rule = self.rules.of_field(field);
        let each = self.rules.range(rule.as_object_mut().unwrap().shift_remove("each").unwrap_or(json!({})));
        let shape = match field.kind() {
            Kind::Message(entry) if field.is_map() => {
                let values = self.value(&entry.map_entry_value_field(), each, false);
                json!({"type": "object", "additionalProperties": values})
            }
            _ if field.is_list() => {
                let mut list = json!({"type": "array", "items": self.value(field, each, false)});
                if is_needed {
                    list["minItems"] = 1.into();
                }
                list
            }
            _ => self.value(field, std::mem::replace(&mut rule, json!({})), is_needed),
        };
        merge(&mut schema, shape);
        merge(&mut schema, rule);
        schema
    }

    /// One value of the field. Proto3 cannot tell a default from nothing, so a needed one is not the default.
    fn value(&mut self, field: &FieldDescriptor, mut rule: Value, is_needed: bool) -> Value {
        let kind = field.kind();
        if is_needed && bounds_of(&kind).is_some() {
            rule["minimum"] = 1.into();
        }
        let mut schema = match &kind {
            Kind::Message(message) => self.reference_to(message),
            Kind::Enum(words) => self.define(&snake_case(words.name()), enumeration(words, is_needed)),
            Kind::Bool => json!({"type": "boolean"}),
            Kind::String if is_needed && self.is_exact => json!({"type": "string", "minLength": 1}),
            Kind::String => json!({"type": "string"}),
            Kind::Bytes => super::scalars::base64(is_needed),
            Kind::Double | Kind::Float => json!({"type": "number"}),
            Kind::Int32 | Kind::Uint32 if !self.is_exact => json!({"type": "integer"}),
            Kind::Int32 | Kind::Sint32 | Kind::Uint32 => {
                let (least, most) = bounds_of(&kind).unwrap();
                json!({"type": "integer", "minimum": least, "maximum": most})
            }
            Kind::Int64 | Kind::Uint64 => {
                let (least, most) = bounds_of(&kind).unwrap();
                let (least, most) =
                    (rule["minimum"].as_i64().unwrap_or(least), rule["maximum"].as_u64().unwrap_or(most));
                if !self.is_exact {
                    return loose_integer(least);
                }
                let (name, definition) = canonical_integer(least, most);
                return self.define(&name, definition);
            }
            other => panic!("{} is a {other:?}, for which no schema is written yet", field.full_name()),
        };
        merge(&mut schema, rule);
        schema
    }

    fn reference_to(&mut self, message: &MessageDescriptor) -> Value {
        if !self.homes.contains_key(message.name()) {
            let name = snake_case(message.name());
            self.homes.insert(message.name().to_owned(), format!("{}#/$defs/{name}", self.file));
            let definition = self.message(message);
            self.definitions.insert(name, definition);
        }
        let home = &self.homes[message.name()];
        json!({"$ref": home.strip_prefix(&self.file).unwrap_or(home)})
    }

    fn define(&mut self, name: &str, definition: Value) -> Value {
        assert_eq!(*self.definitions.entry(name).or_insert(definition.clone()), definition);
        json!({"$ref": format!("#/$defs/{name}")})
    }
}

fn enumeration(words: &EnumDescriptor, is_needed: bool) -> Value {
    let values: Vec<_> = words.values().filter(|value| !is_needed || value.number() != 0).collect();
    let names: Vec<&str> = values.iter().map(|value| value.name()).collect();
    json!({"description": comment(&words.parent_file(), words.path()), "enum": names})
}

fn recording() -> (String, Value) {
    let spellings = |rpc: &MethodDescriptor| {
        let (service, name) = (rpc.parent_service(), rpc.name());
        let whole = format!("{}/{name}", service.full_name());
        [whole.clone(), format!("/{whole}"), format!("{}/{name}", service.name()), name.to_owned()]
    };
    let messages = rpcs().map(|rpc| {
        let [request, response] = [rpc.input(), rpc.output()].map(|it| json!({"$ref": file_name(it.name())}));
        json!({
            "if": {"required": ["method"], "properties": {"method": {"enum": spellings(&rpc)}}},
            "then": {"properties": {"request": request, "response": response}},
        })
    });
    let schema = json!({
        "$schema": DIALECT,
        "$id": file_name("recording"),
        "title": "townclock recording",
        "description": "One line of a recording: a call, or one message of a stream.",
        "type": "object",
        "required": ["method", "request"],
        "properties": {
            "method": {"description": "The RPC. A server writes the first of its four spellings.", "enum": rpcs().flat_map(|rpc| spellings(&rpc)).collect::<Vec<_>>()},
            "request": {"description": "What was asked.", "type": "object"},
            "response": {"description": "What was answered.", "type": "object"},
            "error": {"description": "In place of `response`: the refusal, as a google.rpc.Status.", "type": "object"},
        },
        "additionalProperties": false,
        "dependentSchemas": {
            "error": {"title": "a call has a `response` or an `error`, not both", "properties": {"response": false}},
        },
        "allOf": messages.collect::<Vec<_>>(),
    });
    (file_name("recording"), schema)
}

/// On one line, with fields spelt as in JSON.
fn comment(file: &FileDescriptor, path: &[i32]) -> String {
    let places = &file.file_descriptor_proto().source_code_info.as_ref().unwrap().location;
    let text = places.iter().find(|place| place.path == path).unwrap().leading_comments();
    assert!(!text.is_empty(), "{} has no comment at {path:?}", file.name());
    let json_name = |word: &str| descriptors().all_messages().find_map(|it| it.get_field_by_name(word));
    let respelt = text.split('`').enumerate().map(|(index, part)| match (index % 2 == 1).then(|| json_name(part)) {
        Some(Some(field)) => field.json_name().to_owned(),
        _ => part.to_owned(),
    });
    respelt.collect::<Vec<_>>().join("`").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn snake_case(name: &str) -> String {
    let split = name.chars().flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain(it.to_lowercase()));
    split.skip(1).collect()
}

pub fn merge(schema: &mut Value, more: Value) {
    let Value::Object(more) = more else { panic!("{more} is no object") };
    schema.as_object_mut().unwrap().extend(more);
}
