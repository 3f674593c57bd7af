//! A sheet's cells, each with its place in the text.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

/// What a spreadsheet takes for the start of a formula, and we for that of a remark.
const FORMULA_MARKS: [char; 11] = ['#', '=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'];

#[derive(Default)]
pub struct Cell {
    /// Without the spaces around it.
    pub text: String,
    pub span: Range<usize>,
    /// Its quotes do not pair up, so it may have swallowed the rows after it.
    pub is_broken: bool,
    /// An apostrophe says that it is text.
    pub is_guarded: bool,
}

pub struct Row {
    /// As a spreadsheet counts, from 1.
    pub number: usize,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn filled(&self) -> impl Iterator<Item = (usize, &Cell)> {
        self.cells.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty())
    }

    /// `C2`.
    pub fn address(&self, column: usize) -> String {
        let letters = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
        let letters: Vec<char> = letters.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
        format!("{}{}", letters.iter().rev().collect::<String>(), self.number)
    }

    /// Past the last cell, the end of the row.
    pub fn span(&self, column: usize) -> Range<usize> {
        let end = self.cells.last().map_or(0, |cell| cell.span.end);
        self.cells.get(column).map_or(end..end, |cell| cell.span.clone())
    }
}

/// An apostrophe keeps text from running as a formula, and is no part of it.
pub fn guarded(text: &str) -> String {
    let is_formula = text.trim_start_matches('\'').starts_with(FORMULA_MARKS) && text.parse::<i64>().is_err();
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.trim_start_matches('\'').starts_with(FORMULA_MARKS)).unwrap_or(text)
}

pub fn trimmed(text: &str) -> &str {
    text.trim_matches(|letter: char| letter.is_whitespace() || ['\u{200b}', '\u{feff}'].contains(&letter))
}

/// From the byte `start` on.
pub fn rows(text: &str, start: usize, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let (mut at, mut number, mut buffer) = (start, 0, vec![0; 1024]);
    std::iter::from_fn(move || {
        let blank_lines = text[at..].bytes().take_while(|byte| *byte == b'\n').count();
        (at, number) = (at + blank_lines, number + blank_lines + 1);
        let (mut cells, mut first, mut bytes) = (Vec::new(), at, Vec::new());
        loop {
            // The reader would take a quote after a space for text.
            if at == first && text[at..].trim_start_matches(' ').starts_with('"') {
                at = text.len() - text[at..].trim_start_matches(' ').len();
                first = at;
            }
            let was_at_the_end = at == text.len();
            let (result, read, written) = reader.read_field(&text.as_bytes()[at..], &mut buffer);
            at += read;
            bytes.extend_from_slice(&buffer[..written]);
            let record_end = match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => continue,
                ReadFieldResult::End => return None,
                ReadFieldResult::Field { record_end } => record_end,
            };
            let span = first..at - usize::from(!was_at_the_end);
            let raw = text[span.clone()].trim_end();
            let is_broken = raw.starts_with('"') && (!raw.ends_with('"') || raw.matches('"').count() % 2 == 1);
            let typed = String::from_utf8_lossy(&bytes);
            let (typed, meant) = (trimmed(&typed), unguarded(trimmed(&typed)));
            cells.push(Cell { text: meant.to_owned(), span, is_broken, is_guarded: typed != meant });
            if record_end {
                return Some(Row { number, cells });
            }
            (first, bytes) = (at, Vec::new());
        }
    })
}
