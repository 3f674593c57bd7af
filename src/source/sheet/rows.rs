//! A sheet's cells, each with its place in the text.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

/// What a spreadsheet takes for the start of a formula, and we for that of a remark.
const FORMULA_MARKS: [char; 11] = ['#', '=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠'];

pub struct Cell {
    /// From 0.
    pub column: usize,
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
    pub span: Range<usize>,
    /// Only those that are filled.
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|index| &self.cells[index])
    }

    /// An empty cell is placed by counting separators.
    pub fn span_of(&self, column: usize) -> Range<usize> {
        let before = self.cells.iter().rfind(|cell| cell.column < column);
        let at =
            before.map_or(self.span.start + column, |cell| cell.span.end + column - cell.column).min(self.span.end);
        self.cell(column).map_or(at..at, |cell| cell.span.clone())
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

/// Those of that part of the text that have a filled cell.
pub fn rows(text: &str, part: Range<usize>, separator: u8) -> impl Iterator<Item = Row> {
    let (text, mut reader) = (&text[..part.end], ReaderBuilder::new().delimiter(separator).build());
    let (mut at, mut number, mut buffer, mut bytes) = (part.start, 0, vec![0; 1024], Vec::new());
    let all = std::iter::from_fn(move || {
        let blank_lines = text[at..].bytes().take_while(|byte| *byte == b'\n').count();
        (at, number) = (at + blank_lines, number + blank_lines + 1);
        let (start, mut cells, mut column, mut first) = (at, Vec::new(), 0, at);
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
            let (end, raw) = (span.end, text[span.clone()].trim_end());
            let is_broken = raw.starts_with('"') && (!raw.ends_with('"') || raw.matches('"').count() % 2 == 1);
            let typed = String::from_utf8_lossy(&bytes);
            let (typed, meant) = (trimmed(&typed), unguarded(trimmed(&typed)));
            if is_broken || !meant.is_empty() {
                cells.push(Cell { column, text: meant.to_owned(), span, is_broken, is_guarded: typed != meant });
            }
            bytes.clear();
            if record_end {
                return Some(Row { number, span: start..end, cells });
            }
            (first, column) = (at, column + 1);
        }
    });
    all.filter(|row| !row.cells.is_empty())
}
