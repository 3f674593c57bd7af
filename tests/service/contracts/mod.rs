//! The schemas say what the protos do and more, and they can refuse.

mod derive;
mod recording;
mod rules;
mod scalars;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

const UPDATE: &str = "UPDATE_CONTRACTS";

/// Their paths below `contracts/`.
fn schemas_in(folder: &str) -> impl Iterator<Item = String> {
    let files = contracts_folder().join(folder).read_dir().unwrap().map(|it| it.unwrap().file_name());
    files.map(move |name| format!("{folder}{}", name.to_str().unwrap())).filter(|it| it.ends_with(".schema.json"))
}

#[test]
fn the_committed_schemas_are_those_of_the_protos_and_rules() {
    let (mut derived, mut stale) = (derive::all(), Vec::new());
    for name in schemas_in("rpc/").chain(derived.keys().cloned()).collect::<BTreeSet<_>>() {
        let path = contracts_folder().join(&name);
        let wanted = derived.remove(&name).map(|schema| format!("{schema:#}\n"));
        if std::fs::read_to_string(&path).ok().map(|text| text.replace("\r\n", "\n")) == wanted {
            continue;
        }
        match (std::env::var_os(UPDATE), wanted) {
            (None, _) => stale.push(name),
            (_, Some(text)) => std::fs::write(path, text).unwrap(),
            (_, None) => std::fs::remove_file(path).unwrap(),
        }
    }
    assert_eq!(stale, [""; 0], "write them again with `{UPDATE}=1 cargo test --test service committed_schemas`");
}

#[test]
fn every_request_and_response_has_a_schema_that_check_knows() {
    let project = Project::new(&[]);
    project.write("stranger.json", r#"{"stranger": 1}"#);
    let messages: Vec<_> = rpcs().flat_map(|rpc| [rpc.input(), rpc.output()]).collect();
    assert!(messages.len() >= 42);
    for message in messages {
        let schema = schema(&format!("rpc/{}", message.name()));
        let keys: Vec<&str> = schema["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(keys, message.fields().map(|field| field.json_name().to_owned()).collect::<Vec<_>>());
        project.run(&format!("check --contract {} stranger.json", message.name())).expect(1, "unknown key `stranger`");
    }
}

#[test]
fn the_files_with_short_names_keep_their_definitions_and_ask_for_no_more_than_they_did() {
    for (file, names) in [
        ("step", "action chain item_filter requirement endpoint output selector target waypoint point"),
        ("command", "block"),
        ("result", "route evidence block_evidence verdict issue severity activity_status"),
        ("timeline", "stint journey"),
    ] {
        names.split(' ').for_each(|name| assert!(schema(file)["$defs"][name].is_object(), "{file}: {name}"));
    }
    let block = json!({"id": "", "scheduleId": "s", "activity": "idle", "locationId": "x", "radius": -1});
    for (short, long, lenient) in [
        ("request", "ResolveActivityRequest", json!({"npcId": "", "time": "00099999999999999999999"})),
        ("result", "ResolveActivityResponse", json!({"status": "ACTIVITY_STATUS_WAITING", "block": block})),
    ] {
        assert_eq!(breaches(short, &lenient), [""; 0]);
        assert_ne!(breaches(&format!("rpc/{long}"), &lenient), [""; 0]);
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
fn every_schema_is_a_2020_12_schema_with_its_file_name_as_its_id() {
    for path in schemas_in("").chain(schemas_in("rpc/")) {
        let schema = schema(path.trim_end_matches(".schema.json"));
        jsonschema::draft202012::meta::validate(&schema).unwrap();
        assert_eq!(schema["$id"], path.trim_start_matches("rpc/"));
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
