//! `TownclockHost`, the one native class of the Godot add-on. Its nodes are GDScript.

#![allow(unsafe_code, reason = "Godot's entry point is an unsafe trait")]

use std::panic::catch_unwind;

use godot::prelude::*;
use townclock::{Host, Refusal, Town};

struct Extension;

// SAFETY: it only registers a class, which starts no thread.
#[gdextension]
unsafe impl ExtensionLibrary for Extension {}

/// Answers townclock's RPCs for one pack, inside the game's process.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
struct TownclockHost {
    host: Option<Host>,
}

#[godot_api]
impl TownclockHost {
    /// Gives why the pack cannot be opened, or nothing.
    #[func]
    fn open(&mut self, pack: PackedByteArray) -> GString {
        let pack = pack.as_slice();
        match catch_unwind(|| Town::from_pack(pack)) {
            Ok(Ok(town)) => self.host = Some(Host::new(town)),
            Ok(Err(invalid)) => return invalid.to_string().as_str().into(),
            Err(_) => return "townclock failed while it read the pack".into(),
        }
        GString::new()
    }

    /// Gives the reply or the error as HTTP would. Only an error has the key `code`.
    #[func]
    fn call_json(&mut self, method: GString, request: GString) -> GString {
        let host = self.host.as_mut().ok_or_else(|| Refusal::bad_argument("no pack is open"));
        let reply = host.and_then(|host| host.call_json(&method.to_string(), request.to_string()));
        reply.unwrap_or_else(|refusal| refusal.to_json()).as_str().into()
    }
}
