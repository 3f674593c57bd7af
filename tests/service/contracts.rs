//! The proto and the schemas say the same, and the schemas can refuse.

use std::collections::BTreeSet;

use prost_reflect::{Kind, MessageDescriptor};
use serde_json::{Value, json};

use crate::support::*;

/// Follows a `$ref`, and gives the file that the result is in.
fn followed(file: &str, schema_here: &Value) -> (String, Value) {
    let Some(reference) = schema_here["$ref"].as_str() else { return (file.to_owned(), schema_here.clone()) };
    let (other, pointer) = reference.split_once('#').unwrap_or((reference, ""));
    let file = other.strip_suffix(".schema.json").unwrap_or(file);
    (file.to_owned(), schema(file).pointer(pointer).unwrap().clone())
}

fn assert_same(message: &MessageDescriptor, file: &str, object: &Value) {
    let in_schema: BTreeSet<String> = object["properties"].as_object().unwrap().keys().cloned().collect();
    assert_eq!(message.fields().map(|field| field.json_name().to_owned()).collect::<BTreeSet<_>>(), in_schema);
    for field in message.fields() {
        let property = &object["properties"][field.json_name()];
        assert!(property["description"].is_string(), "{}", field.full_name());
        assert_eq!(field.is_list(), property["type"] == "array", "{}", field.full_name());
        let (file, one) = followed(file, if field.is_list() { &property["items"] } else { property });
        let expected = match field.kind() {
            Kind::Message(_) if field.is_map() => json!("object"),
            Kind::Message(inner) => {
                assert_same(&inner, &file, &one);
                continue;
            }
            Kind::Enum(words) => {
                let is_ever_sent = |name: &String| !name.ends_with("_UNSPECIFIED") || words.name() == "Requirement";
                let names: Vec<String> =
                    words.values().map(|value| value.name().to_owned()).filter(is_ever_sent).collect();
                assert_eq!(one["enum"], json!(names));
                continue;
            }
            Kind::String if one["enum"].is_array() => continue,
            Kind::String => json!("string"),
            Kind::Bool => json!("boolean"),
            Kind::Double => json!("number"),
            Kind::Int32 => json!("integer"),
            Kind::Int64 | Kind::Uint64 => json!(["string", "integer"]),
            other => panic!("{other:?}"),
        };
        assert_eq!(one["type"], expected, "{}", field.full_name());
    }
}

#[test]
fn every_field_of_the_proto_is_in_its_schema_with_its_type() {
    for (message, file) in [
        ("ResolveActivityRequest", "request"),
        ("ResolveActivityResponse", "result"),
        ("GetTimelineResponse", "timeline"),
    ] {
        assert_same(
            &descriptors().get_message_by_name(&format!("townclock.v1.{message}")).unwrap(),
            file,
            &schema(file),
        );
    }
}

#[test]
fn actions_have_the_same_keys_and_words_in_content_and_on_the_wire() {
    let (content, wire) = (schema("content"), schema("step"));
    for name in ["action", "item_filter", "endpoint", "output", "target"] {
        let authored = content["$defs"][name]["properties"].as_object().unwrap();
        let sent = wire["$defs"][name]["properties"].as_object().unwrap();
        assert_eq!(authored.len(), sent.len());
        for (key, property) in authored {
            let (_, twin) = sent.iter().find(|(sent, _)| sent.to_lowercase() == key.replace('_', "")).unwrap();
            let words = |it: &Value| {
                it["enum"].as_array().map(|words| words.iter().filter(|word| *word != "").cloned().collect::<Vec<_>>())
            };
            assert_eq!(words(property), words(twin), "{key}");
        }
    }
}

#[test]
fn our_protos_avoid_what_engine_generators_lack() {
    for field in descriptors().all_messages().flat_map(|message| message.fields().collect::<Vec<_>>()) {
        assert!(!field.field_descriptor_proto().proto3_optional(), "{}", field.full_name());
        assert!(
            field.kind().as_message().is_none_or(|it| it.package_name() == "townclock.v1"),
            "{}",
            field.full_name()
        );
    }
}

#[test]
fn every_schema_is_a_2020_12_schema() {
    for name in ["content", "scenario", "request", "step", "command", "result", "timeline"] {
        jsonschema::draft202012::meta::validate(&schema(name)).unwrap();
    }
    assert_eq!(breaches("content", &serde_json::from_str(EVERY_KEY).unwrap()), [""; 0]);
}

#[test]
fn every_key_of_an_action_reaches_the_game_and_the_result_schema_states_the_gate() {
    let project = Project::new(&[("1_all.json", EVERY_KEY)]);
    let request =
        json!({"npcId": "ada", "time": 9 * HOUR, "currentLocationId": "Zoë's \"shop\"; --", "issueCommand": true});
    let ready = project.serve().resolve(request);
    assert_eq!(ready["block"]["meta"], json!({"line": "<b>Hi</b>\n\u{0}'"}));
    let actions = ready["steps"][0]["actions"].as_array().unwrap();
    let sent: BTreeSet<&String> = actions.iter().flat_map(|action| action.as_object().unwrap().keys()).collect();
    let step = schema("step");
    let unsent: Vec<_> =
        step["$defs"]["action"]["properties"].as_object().unwrap().keys().filter(|key| !sent.contains(key)).collect();
    assert_eq!(unsent, ["stopRadius", "loop"], "the two that the content sets to zero");
    assert_eq!(actions[0]["item"]["reserved"], "REQUIREMENT_NO");
    assert_eq!(actions[5]["waypoints"], json!([{"name": "hub"}, {"point": {"x": 5.0, "y": 5.0}}]));
    assert_eq!((breaches("command", &ready["command"]), breaches("step", &ready["steps"][0])), (vec![], vec![]));

    let waiting = json!({"status": "ACTIVITY_STATUS_WAITING", "block": ready["block"]});
    assert_eq!(breaches("result", &waiting), [""; 0]);
    for key in ["steps", "command", "ready"] {
        let mut leaky = waiting.clone();
        leaky[key] = ready[key].clone();
        assert_eq!(breaches("result", &leaky).len(), 1, "{key}");
    }
    assert_eq!(breaches("request", &json!({"npcId": "a", "scheduleId": "b"})).len(), 1);
}
