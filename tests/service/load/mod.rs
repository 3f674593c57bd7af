//! A server under too much load, and clients that give up, stall or never read.

#![cfg(target_os = "linux")]

mod calls;
mod connections;
mod limits;
mod memory;

use serde_json::{Value, json};

use crate::support::*;

const ADVANCE: &str = "/townclock.v1.WorldService/Advance";

/// The sample town, with a world `w`.
fn demo(project: &Project, flags: &[&str]) -> Server {
    let server = Server::start(project.command(&[&["serve", "--demo"], flags].concat()));
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    server
}

fn world(server: &Server) -> Value {
    server.call("GetWorld", json!({"worldId": "w"})).unwrap()["world"].take()
}
