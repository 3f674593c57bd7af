//! Sends a recorded game to the work tree's server and to a `Host` of the same town's pack. They must agree to the
//! letter.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use townclock::{Host, Town};

use super::client::Client;
use super::protocol::rpc;
use super::recording::{Call, Recording};
use super::replay::HANDLES;
use crate::support::{Project, without_epochs};

/// One side's own values for those of the recording.
#[derive(Default)]
struct Side {
    handles: BTreeMap<(usize, String, String), Value>,
}

impl Side {
    fn play(&mut self, call: &Call, save: Option<&Value>, send: impl FnOnce(&Value) -> Value) -> Value {
        let mut request = call.request.clone();
        let key = |entry, handle: &Value| (entry, call.world().to_owned(), handle.to_string());
        for (entry, (_, places)) in HANDLES.iter().enumerate() {
            for place in *places {
                if let Some(handle) = request.pointer_mut(place).filter(|it| **it != 0 && **it != "") {
                    // One that the game made up, or got from a call that is left out here.
                    *handle = self.handles.get(&key(entry, handle)).cloned().unwrap_or("999999".into());
                }
            }
        }
        if let Some(save) = save {
            request["data"] = save.clone();
        }
        let reply = send(&request);
        for (entry, (places, _)) in HANDLES.iter().enumerate() {
            let handle_in = |reply: &Value| places.iter().find_map(|place| reply.pointer(place)).cloned();
            if let Some((recorded, own)) = handle_in(&call.reply).zip(handle_in(&reply)) {
                self.handles.insert(key(entry, &recorded), own);
            }
        }
        reply
    }
}

/// A refusal's sentence may name an epoch.
fn comparable(mut reply: Value) -> Value {
    let Some(mut status) = reply.pointer_mut("/refusal/status").map(Value::take) else { return without_epochs(reply) };
    let message = status["message"].as_str().unwrap();
    if message.contains("epoch") {
        status["message"] = message.replace(|letter: char| letter.is_ascii_digit(), "").into();
    }
    status
}

/// A host has one revision, so the game's edits of the content are left out.
pub fn replay(recording: &Recording, binary: &Path) -> Result<(), String> {
    let project = Project::new(&[("0001_town.json", &recording.town.to_string())]);
    project.run("build seeds").expect(0, "wrote town.pack");
    let (server, mut host) =
        (Client::start(binary, &recording.town), Host::new(Town::from_pack(project.read("town.pack")).unwrap()));
    let (mut sides, mut saves) = ([Side::default(), Side::default()], BTreeMap::new());
    for (index, call) in recording.calls.iter().enumerate() {
        let service = rpc(&call.method).parent_service().full_name().to_owned();
        if service.ends_with("ContentService") {
            continue;
        }
        let save = call
            .loads
            .map(|it| if it.is_the_releases { &recording.calls[it.call].reply["data"] } else { &saves[&it.call] });
        let served = sides[0].play(call, save, |request| server.post(&call.method, request));
        let hosted = sides[1].play(call, save, |request| {
            let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
            let reply = host.call_json(&format!("{service}/{}", call.method), request.to_string());
            reply.map_or_else(|refusal| json!({"refusal": {"status": parse(refusal.to_json())}}), parse)
        });
        if call.method == "SaveWorld" {
            saves.insert(index, hosted["data"].clone());
        }
        let [served, hosted] = [served, hosted].map(comparable);
        if served != hosted {
            let (seed, Call { method, request, .. }) = (recording.seed, call);
            return Err(format!(
                "seed {seed}, call {index}: {method} {request}\n  server: {served}\n  host:   {hosted}"
            ));
        }
    }
    Ok(())
}
