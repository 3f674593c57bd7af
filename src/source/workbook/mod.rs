//! A workbook becomes text, so that its tabs are read, compared and stored as CSV files are.
//!
//! For each tab the text has a line of its length in bytes and its name, and then its cells as CSV. Databases keep this
//! text and its checksum, so the same cells must always give the same text. Formats and widths are no part of it.

#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "no_reader.rs")]
mod reader;

use std::ops::Range;

use crate::problem::{Code, Problem};

/// Stands for a formula whose result was not saved.
pub const UNCALCULATED: &str = "#UNCALCULATED!";

/// Whether this is what a spreadsheet shows for a formula that failed.
pub fn is_an_error(text: &str) -> bool {
    let is_shouted = |rest: &str| rest.len() > 2 && rest.chars().all(|it| it.is_uppercase() || "/0!?".contains(it));
    text.strip_prefix('#').is_some_and(|rest| is_shouted(rest) && (rest.ends_with(['!', '?']) || rest == "N/A"))
        || text.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok())
}

type Refusal = Box<Problem>;

fn refusal(message: impl Into<String>, hint: &str) -> Refusal {
    Problem::new(Code::Syntax, "", message, hint).into()
}

fn encrypted() -> Refusal {
    refusal("this workbook is encrypted", "save it without a password")
}

const ZIP: &[u8] = b"PK\x03\x04";
/// The container of an `.xls` file, and of an encrypted `.xlsx`.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

pub fn as_text(bytes: &[u8]) -> Result<String, Refusal> {
    if bytes.starts_with(COMPOUND_FILE) {
        let stream: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let is_old = || refusal("this workbook is in the old `.xls` format", "save it as `.xlsx` or `.ods`");
        return Err(if memchr::memmem::find(bytes, &stream).is_some() { encrypted() } else { is_old() });
    } else if bytes.starts_with(b"version https://git-lfs") {
        return Err(refusal("this is a Git LFS pointer, not the workbook", "fetch the workbook with `git lfs pull`"));
    } else if !bytes.starts_with(ZIP) {
        return Err(refusal("this is not a workbook", "save it as `.xlsx` or `.ods`; if it is text, name it `.csv`"));
    }
    reader::read(bytes)
}

/// The name of each, and where its CSV is in the text.
pub fn tabs(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (line, _) = text.get(at..)?.split_once('\n')?;
        let (length, name) = line.split_once(' ')?;
        let start = at + line.len() + 1;
        at = start.checked_add(length.parse().ok()?)?;
        text.get(start..at).map(|_| (name, start..at))
    })
}

/// `C2`, for a row that counts from 1 and a column that counts from 0.
pub fn address(row: usize, column: usize) -> String {
    let letters = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let letters: Vec<char> = letters.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
    format!("{}{row}", letters.iter().rev().collect::<String>())
}
