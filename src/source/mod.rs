//! Text becomes documents, and pointers become lines and columns.

mod json;
mod locate;
mod sql;
mod text;

pub use json::{number, parse_fragment};
pub use sql::{first_word, statements};
pub use text::Source;
