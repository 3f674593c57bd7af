//! Between wire types and the core's. Structs are taken apart whole, so that a new field cannot be forgotten.

mod actions;
mod answers;
mod inputs;
mod requests;
mod steering;
mod world;

pub use actions::wire_point;
pub use answers::{block_evidence, issue, resolution, step, stint};
pub use inputs::input;
pub use requests::{resolve_query, timeline_query};
pub use steering::{frame, motion};
pub use world::{claim, command, doing, input_result, location, npc, state};

use crate::content::Id;

fn text(id: Id) -> String {
    id.as_str().to_owned()
}

/// Proto3 has the empty string where the core has none.
fn text_or_empty(id: Option<Id>) -> String {
    id.map(text).unwrap_or_default()
}

fn word(word: impl Into<&'static str>) -> String {
    word.into().to_owned()
}

fn each<T, U>(list: Vec<T>, convert: impl FnMut(T) -> U) -> Vec<U> {
    list.into_iter().map(convert).collect()
}
