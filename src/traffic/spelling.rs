//! Proto3 JSON has several spellings of a message, and a schema describes one of them.

use std::str::FromStr;

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Number, Value};

use crate::source::number;

/// The spelling that a server writes. What a server could not read stays as it is, for the schema to name.
pub fn canonical(json: Value, message: &MessageDescriptor) -> Value {
    let Value::Object(fields) = json else { return json };
    let respelt = |(name, value): (String, Value)| match message
        .get_field_by_json_name(&name)
        .or_else(|| message.get_field_by_name(&name))
    {
        Some(_) if value.is_null() => None,
        Some(field) => Some((field.json_name().to_owned(), of_field(value, &field))),
        None => Some((name, value)),
    };
    fields.into_iter().filter_map(respelt).collect()
}

fn of_field(json: Value, field: &FieldDescriptor) -> Value {
    match (json, field.kind()) {
        (Value::Object(entries), Kind::Message(entry)) if field.is_map() => {
            let kind = entry.map_entry_value_field().kind();
            entries.into_iter().map(|(key, value)| (key, of_kind(value, &kind))).collect()
        }
        (Value::Array(list), kind) if field.is_list() => list.into_iter().map(|it| of_kind(it, &kind)).collect(),
        (json, kind) => of_kind(json, &kind),
    }
}

fn of_kind(json: Value, kind: &Kind) -> Value {
    fn whole<T: FromStr + Into<Number>>(text: &str) -> Option<Value> {
        text.parse::<T>().ok().map(|it| it.into().into())
    }
    let respelt = match (&json, kind) {
        (_, Kind::Message(message)) => return canonical(json, message),
        (Value::String(text), Kind::Double) => text.parse().ok().and_then(number),
        (Value::String(text), Kind::Int32) => whole::<i32>(text),
        (Value::String(text), Kind::Uint32) => whole::<u32>(text),
        (Value::String(text), Kind::Int64) => whole::<i64>(text),
        (Value::String(text), Kind::Uint64) => whole::<u64>(text),
        // Reading rounds the largest 64-bit numbers up, past their bounds.
        (Value::Number(it), Kind::Int64) if it.as_f64() == Some(i64::MAX as f64) => Some(i64::MAX.into()),
        (Value::Number(it), Kind::Uint64) if it.as_f64() == Some(u64::MAX as f64) => Some(u64::MAX.into()),
        (Value::Number(it), Kind::Enum(words)) => {
            it.as_i64().and_then(|it| words.get_value(it.try_into().ok()?)).map(|word| word.name().into())
        }
        _ => None,
    };
    respelt.unwrap_or(json)
}
