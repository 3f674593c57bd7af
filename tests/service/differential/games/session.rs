//! A game's calls to the release, recorded as they are made.

use std::path::Path;

use serde_json::{Value, json};

use super::super::client::Client;
use super::super::content::Content;
use super::super::recording::{Call, Recording, Save};
use super::dice::tidy;

pub struct Session {
    pub recording: Recording,
    pub content: Content,
    client: Client,
}

impl Session {
    pub fn start(release: &Path, seed: u64, town: Value) -> Self {
        let (client, content) = (Client::start(release, &town), Content::new(&town));
        Self { recording: Recording { seed, town, calls: Vec::new() }, content, client }
    }

    pub fn call(&mut self, method: &str, request: Value) -> &mut Call {
        let request = tidy(request);
        let reply = self.client.call(method, &request);
        self.record(method, request, reply)
    }

    /// Follows `nextPageToken` for a few pages.
    pub fn ask(&mut self, method: &str, mut request: Value) {
        for _ in 0..3 {
            match self.call(method, request.clone()).reply.get("nextPageToken") {
                Some(token) => request["pageToken"] = token.clone(),
                None => break,
            }
        }
    }

    /// Gives the index of the call.
    pub fn save(&mut self, world: &str) -> usize {
        self.call("SaveWorld", json!({"worldId": world}));
        self.recording.calls.len() - 1
    }

    /// The bytes are left out of the recorded request, since the recording has them already.
    pub fn load(&mut self, request: Value, save: Save) -> &mut Call {
        let request = tidy(request);
        let mut with_data = request.clone();
        with_data["data"] = self.recording.calls[save.call].reply["data"].clone();
        let reply = self.client.call("LoadWorld", &with_data);
        let call = self.record("LoadWorld", request, reply);
        call.loads = Some(save);
        call
    }

    fn record(&mut self, method: &str, request: Value, reply: Value) -> &mut Call {
        let refusal = &reply["refusal"];
        // Both servers would refuse a misspelt request alike, and the game would test nothing.
        let is_misspelt = refusal["status"]["details"][0]["reason"] == "JSON_INVALID";
        let is_answered = refusal.is_null() || refusal["http"].as_u64().is_some_and(|status| status < 500);
        assert!(is_answered && !is_misspelt, "the release answered {method} {request} with {refusal}");
        let call = Call { method: method.to_owned(), request, reply, loads: None, wakes_twin_of: None };
        self.content.follow(&call);
        self.recording.calls.push_mut(call)
    }
}
