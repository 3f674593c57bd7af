//! Reads `contracts/rules/`, which says what a proto cannot. `docs/code-map.md` describes its keys.

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Value, json};

use super::derive::merge;
use crate::support::{contracts_folder, descriptors};

pub struct Rules(Vec<Value>);

pub fn names(list: &[Value]) -> impl Iterator<Item = &str> {
    list.iter().map(|name| name.as_str().unwrap())
}

fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn field(message: &MessageDescriptor, name: &str) -> FieldDescriptor {
    message.get_field_by_json_name(name).unwrap_or_else(|| panic!("{} has no field {name}", message.name()))
}

impl Rules {
    pub fn read(files: &[&str]) -> Self {
        let text = |file| std::fs::read(contracts_folder().join(format!("rules/{file}.json"))).unwrap();
        let files: Vec<Value> = files.iter().map(|file| serde_json::from_slice(&text(file)).unwrap()).collect();
        for (name, rules) in files.iter().flat_map(|file| file["messages"].as_object().unwrap()) {
            let message = descriptors().get_message_by_name(&format!("townclock.v1.{name}"));
            let message = message.unwrap_or_else(|| panic!("there is no message {name}"));
            let fields = rules["fields"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
            fields.chain(names(entries(&rules["needs"]))).for_each(|name| _ = field(&message, name));
            for key in rules.as_object().unwrap().keys() {
                assert!(["needs", "fields", "one_of", "optional", "cases"].contains(&key.as_str()), "{name}: {key}");
            }
        }
        Self(files)
    }

    pub fn list(&self, message: &MessageDescriptor, key: &str) -> Vec<Value> {
        self.0.iter().flat_map(|file| entries(&file["messages"][message.name()][key])).cloned().collect()
    }

    /// The keywords that a name stands for. Keywords stand for themselves.
    pub fn range(&self, rule: Value) -> Value {
        let Some(name) = rule.as_str() else { return rule };
        self.0.iter().find_map(|file| file["ranges"].get(name)).unwrap_or_else(|| panic!("no range {name}")).clone()
    }

    pub fn of_field(&self, field: &FieldDescriptor) -> Value {
        let (mut all, message) = (json!({}), field.parent_message());
        let rules = self.0.iter().filter_map(|file| file["messages"][message.name()]["fields"].get(field.json_name()));
        rules.for_each(|rule| merge(&mut all, self.range(rule.clone())));
        all
    }

    pub fn across_fields(&self, message: &MessageDescriptor) -> Vec<Value> {
        let exactly_one = |fields: Vec<FieldDescriptor>| json!({"oneOf": fields.into_iter().map(|it| demand(&[it], &[])).collect::<Vec<_>>()});
        let (mut all, optional) = (Vec::new(), self.list(message, "optional"));
        for oneof in message.oneofs() {
            let members: Vec<_> = oneof.fields().collect();
            if !names(&optional).any(|name| name == oneof.name()) {
                all.push(exactly_one(members));
                continue;
            }
            let listed: Vec<String> = members.iter().map(|it| format!("`{}`", it.json_name())).collect();
            for first in 1..members.len() {
                let mut then = json!({"title": format!("give at most one of {}", listed.join(", "))});
                merge(&mut then, demand(&[], &members[first..]));
                all.push(json!({"if": demand(&members[first - 1..first], &[]), "then": then}));
            }
        }
        let choices = self.list(message, "one_of");
        all.extend((!choices.is_empty()).then(|| exactly_one(fields(message, &choices))));
        all.extend(self.list(message, "cases").iter().map(|rule| case(message, rule)));
        all
    }
}

fn fields(message: &MessageDescriptor, list: &[Value]) -> Vec<FieldDescriptor> {
    names(list).map(|name| field(message, name)).collect()
}

fn case(message: &MessageDescriptor, rule: &Value) -> Value {
    let condition = match &rule["if"] {
        Value::Array(set) => demand(&fields(message, set), &[]),
        values => has_values(message, values),
    };
    let mut schema = json!({"title": rule["rule"], "if": condition});
    for branch in ["then", "else"].into_iter().filter(|branch| rule.get(branch).is_some()) {
        let [needs, lacks] = ["needs", "lacks"].map(|key| fields(message, entries(&rule[branch][key])));
        schema[branch] = demand(&needs, &lacks);
    }
    schema
}

/// A list of values for each field, or the same again for one that is a message.
fn has_values(message: &MessageDescriptor, values: &Value) -> Value {
    let values = values.as_object().unwrap();
    let tests = values.iter().map(|(name, wanted)| match field(message, name).kind() {
        Kind::Message(inner) => (name, has_values(&inner, wanted)),
        _ => (name, json!({"enum": wanted})),
    });
    json!({"type": "object", "required": values.keys().collect::<Vec<_>>(), "properties": tests.collect::<Value>()})
}

/// A field that is written with its default value counts as left out.
fn demand(needs: &[FieldDescriptor], lacks: &[FieldDescriptor]) -> Value {
    let default_of = |field: &FieldDescriptor| match field.kind() {
        _ if field.is_list() => Some(json!({"type": "array", "maxItems": 0})),
        _ if field.supports_presence() => None,
        Kind::Bool => Some(json!({"const": false})),
        Kind::String => Some(json!({"const": ""})),
        Kind::Double => Some(json!({"const": 0})),
        Kind::Int32 | Kind::Uint32 | Kind::Int64 | Kind::Uint64 => Some(json!({"enum": [0, "0"]})),
        other => panic!("no rule is written yet for the {other:?} {}", field.full_name()),
    };
    let set = needs.iter().map(|it| (it.json_name(), default_of(it).map_or(true.into(), |it| json!({"not": it}))));
    let unset = lacks.iter().map(|it| (it.json_name(), default_of(it).unwrap_or(false.into())));
    let mut schema = json!({"properties": set.chain(unset).collect::<Value>()});
    if !needs.is_empty() {
        schema["required"] = needs.iter().map(FieldDescriptor::json_name).collect();
    }
    schema
}
