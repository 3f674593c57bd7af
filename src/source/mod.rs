//! Text becomes documents and back, and pointers become lines and columns.

mod export;
mod foreign;
mod forgive;
mod json;
mod locate;
mod outline;
mod payload;
mod sheet;
mod spoken;
mod sql;
mod text;
mod workbook;

pub use export::{as_json, document_of, tidy_numbers};
pub use forgive::Spellings;
pub use json::{Placed, number, parse_fragment};
pub use sheet::{SheetContent, Table, guarded as as_a_cell, overruled, tables_of};
pub use sql::{first_word, statements};
pub use text::{Shape, Source};
