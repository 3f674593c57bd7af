//! Sends a recorded game to a binary, and holds its replies against the release's.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::client::Client;
use super::compare::{Difference, differences};
use super::content::Content;
use super::corrections::{Case, Correction, Effect};
use super::history::History;
use super::recording::{Call, Recording};
use super::tally::Tally;

/// Values that each server makes up and the game hands back: where a reply has one, and where a request does.
pub const HANDLES: [(&[&str], &[&str]); 3] = [
    (&["/world/epoch", "/cursor/epoch"], &["/epoch", "/cursor/epoch"]),
    (&["/nextPageToken"], &["/pageToken"]),
    (&["/entity/etag"], &["/etag"]),
];

/// Gives what was compared, or the first difference that no correction explains, in words.
pub fn replay(recording: &Recording, binary: &Path, corrections: &[Correction]) -> Result<Tally, String> {
    let mut replay = Replay {
        recording,
        client: Client::start(binary, &recording.town),
        history: History::new(Content::new(&recording.town)),
        handles: BTreeMap::new(),
        saves: BTreeMap::new(),
    };
    let mut tally = Tally::default();
    for (index, call) in recording.calls.iter().enumerate() {
        let reply = replay.send(index, call);
        let past = replay.history.follow(index, call);
        if past.has_parted && !has_broken_down(&reply) {
            tally.uncompared += 1;
            continue;
        }
        tally.count_call(call, &past);
        for difference in differences(&call.method, &call.reply, &reply, replay.history.content.units_per_metre()) {
            let case =
                Case { call, reply: &reply, difference: &difference, past: &past, features: &replay.history.features };
            let Some(correction) = corrections.iter().find(|it| !has_broken_down(&reply) && (it.applies)(&case)) else {
                return Err(describe(recording, index, &reply, &difference));
            };
            tally.count_correction(correction);
            if correction.effect == Effect::Part {
                if call.method.ends_with("Entity") {
                    tally.uncompared += recording.calls.len() - index - 1;
                    return Ok(tally);
                }
                replay.history.part(call.world());
                break;
            }
        }
    }
    Ok(tally)
}

/// No correction excuses a crash.
fn has_broken_down(reply: &Value) -> bool {
    reply.get("refusal").is_some_and(|refusal| refusal["http"].as_u64().is_none_or(|status| status >= 500))
}

struct Replay<'a> {
    recording: &'a Recording,
    client: Client,
    history: History,
    /// The binary's handle for each of the release's, by the entry of `HANDLES` and the world.
    handles: BTreeMap<(usize, &'a str, String), Value>,
    /// The binary's own saves, by the index of the call.
    saves: BTreeMap<usize, Value>,
}

impl<'a> Replay<'a> {
    fn send(&mut self, index: usize, call: &'a Call) -> Value {
        // The release's own loads under changed content are no reference, but its twins are. Where it wakes one, the work
        // tree saves its own, loads that under the new content, and must go on exactly as the twin does.
        if call.wakes_twin_of.is_some_and(|save| self.history.is_save_shared(save)) {
            let save = self.client.call("SaveWorld", &json!({"worldId": call.world()}));
            let loaded = self.client.call("LoadWorld", &json!({"worldId": call.world(), "data": save["data"]}));
            if loaded.get("refusal").is_some() {
                return loaded;
            }
            self.learn_handles(call, &loaded);
        }
        let mut request = call.request.clone();
        for (entry, (_, places)) in HANDLES.iter().enumerate() {
            for place in *places {
                if let Some(handle) = request.pointer_mut(place)
                    && let Some(own) = self.handles.get(&(entry, call.world(), handle.to_string()))
                {
                    *handle = own.clone();
                }
            }
        }
        if let Some(save) = call.loads {
            let is_own = !save.is_the_releases && self.history.is_save_shared(save.call);
            let data = if is_own { &self.saves[&save.call] } else { &self.recording.calls[save.call].reply["data"] };
            request["data"] = data.clone();
        }
        let reply = self.client.call(&call.method, &request);
        self.learn_handles(call, &reply);
        if call.method == "SaveWorld" {
            self.saves.insert(index, reply["data"].clone());
        }
        reply
    }

    fn learn_handles(&mut self, call: &'a Call, reply: &Value) {
        for (entry, (places, _)) in HANDLES.iter().enumerate() {
            let handle_in = |reply: &Value| places.iter().find_map(|place| reply.pointer(place)).cloned();
            if let Some((released, own)) = handle_in(&call.reply).zip(handle_in(reply)) {
                self.handles.insert((entry, call.world(), released.to_string()), own);
            }
        }
    }
}

fn describe(recording: &Recording, index: usize, reply: &Value, difference: &Difference) -> String {
    let (Call { method, request, reply: released, .. }, seed) = (&recording.calls[index], recording.seed);
    let Difference { path, release, work_tree } = difference;
    // The whole command or NPC that the value is in.
    let around: String = path.split('/').skip(1).take(2).flat_map(|key| ["/", key]).collect();
    let [was, is] = [released, reply].map(|reply| reply.pointer(&around).unwrap_or(&Value::Null));
    let mut words = format!(
        "seed {seed}, call {index}: {method} differs at {path}\n  release:   {release}\n  work tree: {work_tree}\n"
    );
    if around != *path {
        words += &format!("in {around}\n  release:   {was}\n  work tree: {is}\n");
    }
    words + &format!("request: {request}")
}
