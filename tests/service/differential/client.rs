//! One binary serving one town from memory, called with JSON over one connection.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::protocol::{list, rpc};
use crate::support::{JSON, Server, number};

pub struct Client {
    server: Server,
    agent: ureq::Agent,
    _seeds: TempDir,
}

impl Client {
    pub fn start(binary: &Path, town: &Value) -> Self {
        let seeds = TempDir::new().unwrap();
        // A numbered seed goes into the tables, where `PutEntity` may change it.
        std::fs::write(seeds.path().join("0001_town.json"), format!("{town:#}")).unwrap();
        let mut command = Command::new(binary);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TOWNCLOCK_")) {
            command.env_remove(name);
        }
        command.args(["serve", "--seeds"]).arg(seeds.path()).env("TOWNCLOCK_VERIFY_CONTRACTS", "false");
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_recv_response(Some(Duration::from_secs(120)));
        Self { server: Server::start(command), agent: agent.build().new_agent(), _seeds: seeds }
    }

    /// Gives the reply, or `{"refusal": ...}`.
    ///
    /// Where `maxEvents` cuts an `Advance` short depends on how events are counted. So the call is sent again until it
    /// gets there, and the commands are joined. That is sound without a request number, `skip` or an input's `at`.
    pub fn call(&self, method: &str, request: &Value) -> Value {
        let mut reply = self.post(method, request);
        let (mut commands, mut reached) = (Vec::new(), None);
        while request.get("maxEvents").is_some() && reply.get("refusal").is_none() {
            commands.extend_from_slice(list(&reply["commands"]));
            let time = number(&reply["reachedTime"]);
            let is_stuck = reached.replace(time) == Some(time);
            if is_stuck || time >= request["toTime"].as_i64().unwrap() {
                reply["commands"] = commands.into();
                break;
            }
            reply = self.post(method, request);
        }
        reply
    }

    pub fn post(&self, method: &str, request: &Value) -> Value {
        let url = format!("http://{}/{}/{method}", self.server.address, rpc(method).parent_service().full_name());
        let exchange = || {
            let mut response = self.agent.post(url).header(JSON.0, JSON.1).send(request.to_string())?;
            let body = response.body_mut().with_config().limit(64 << 20).read_to_vec()?;
            Ok::<_, ureq::Error>((response.status().as_u16(), serde_json::from_slice(&body).unwrap()))
        };
        match exchange() {
            Ok((200, reply)) => reply,
            Ok((status, error)) => json!({"refusal": {"http": status, "status": error}}),
            Err(error) => json!({"refusal": {"no_answer": error.to_string()}}),
        }
    }
}
