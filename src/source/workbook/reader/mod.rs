//! Reads the cells of an `.xlsx` or `.ods` file, within limits.

mod archive;
mod ods;
mod tab;
mod values;
mod xlsx;

use std::fmt::Display;

use super::{Refusal, UNCALCULATED, address, encrypted, is_an_error, refusal};
use crate::problem::{Code, Problem};
use archive::Archive;

/// Of all the parts of a workbook, and of those that hold its cells, without rows that are only formatted.
const MOST_UNPACKED: u64 = 2 << 30;
const MOST_KEPT: usize = 512 << 20;

fn damaged(cause: impl Display) -> Refusal {
    let message = format!("this workbook is damaged ({})", cause.to_string().replace(char::is_control, " "));
    refusal(message, "open it in a spreadsheet and save it again, or go back to an earlier copy")
}

fn too_large(what: &str) -> Refusal {
    let hint = "delete the rows and columns that it does not need, or split it into several workbooks";
    Problem::new(Code::TooLarge, "", format!("this workbook is too large: {what}"), hint).into()
}

fn holds_too_much() -> Refusal {
    too_large(&format!("its cells unpack to more than {} MiB", MOST_KEPT >> 20))
}

fn is_for_people(tab: &str) -> bool {
    tab.trim_start().starts_with('#')
}

pub fn read(bytes: &[u8]) -> Result<String, Refusal> {
    let (archive, mut text) = (Archive::unpack(bytes)?, String::new());
    if archive.is_ods { ods::read(&archive, &mut text) } else { xlsx::read(&archive, &mut text) }?;
    Ok(text)
}
