//! The filled cells of one tab, and their text as CSV.

use std::fmt::Write;
use std::ops::Range;

use calamine::{DataRef, Dimensions};

use super::{MOST_KEPT, Refusal, address, holds_too_much, refusal, values};
use crate::problem::quoted;

/// A row and a column, from 0.
type Position = (u32, u32);

#[derive(Default)]
pub struct Tab {
    /// Each with its part of `texts`.
    cells: Vec<(Position, Range<usize>)>,
    texts: String,
}

impl Tab {
    pub fn push(&mut self, position: Position, value: &DataRef) -> Result<(), Refusal> {
        let start = self.texts.len();
        values::write(value, &mut self.texts);
        if self.texts[start..].trim().is_empty() {
            self.texts.truncate(start);
        } else {
            self.cells.push((position, start..self.texts.len()));
        }
        if self.texts.len() > MOST_KEPT { Err(holds_too_much()) } else { Ok(()) }
    }

    /// Adds it to the text of its workbook.
    pub fn write(mut self, name: &str, merges: &[Dimensions], text: &mut String) -> Result<(), Refusal> {
        self.cells.sort_by_key(|(position, _)| *position);
        let mut cells = self.merged(merges)?;
        // Where a merge covers a cell, it is the merge that people see.
        cells.append(&mut self.cells);
        cells.sort_by_key(|(position, _)| *position);
        cells.dedup_by_key(|(position, _)| *position);

        let (mut csv, mut at) = (String::new(), (0, 0));
        for ((row, column), span) in cells {
            let cell = &self.texts[span];
            let (lines, commas) = ((row - at.0) as usize, (column - if row == at.0 { at.1 } else { 0 }) as usize);
            if text.len() + csv.len() + lines + commas + cell.len() > MOST_KEPT {
                return Err(holds_too_much());
            } else if cell.contains('\0') {
                let place = format!("tab {}, cell {}", quoted(name), address(row as usize + 1, column as usize));
                return Err(refusal(format!("{place}: this has a NUL character"), "type it again"));
            }
            csv.extend(std::iter::repeat_n('\n', lines).chain(std::iter::repeat_n(',', commas)));
            if cell.contains([',', '"', '\n', '\r']) {
                csv.extend(["\"", &cell.replace('"', "\"\"").replace("\r\n", "\n").replace('\r', "\n"), "\""]);
            } else {
                csv.push_str(cell);
            }
            at = (row, column);
        }
        if !csv.is_empty() {
            _ = writeln!(text, "{} {}\n{csv}", csv.len() + 1, name.replace(char::is_control, " "));
        }
        Ok(())
    }

    /// The cells that the merges fill. A row with nothing of its own stays empty, and a banner becomes a remark.
    fn merged(&mut self, merges: &[Dimensions]) -> Result<Vec<(Position, Range<usize>)>, Refusal> {
        let rows: Vec<_> = self.cells.chunk_by(|(one, _), (other, _)| one.0 == other.0).collect();
        let last_column = self.cells.iter().map(|((_, column), _)| *column).max().unwrap_or(0);
        let mut filled = Vec::new();
        for Dimensions { start, end } in merges {
            let Ok(anchor) = self.cells.binary_search_by_key(start, |(position, _)| *position) else { continue };
            let below = &rows[rows.partition_point(|cells| cells[0].0.0 < start.0)..];
            for cells in below.iter().take_while(|cells| cells[0].0.0 <= end.0) {
                let (row, text) = (cells[0].0.0, self.cells[anchor].1.clone());
                if !matches!(cells, [(only, _)] if only == start) {
                    filled.extend((start.1..=end.1.min(last_column)).map(|column| ((row, column), text.clone())));
                } else if end.1 > start.1 && end.1 - start.1 >= last_column.min(2) {
                    let remark = self.texts.len();
                    self.texts.push_str("# ");
                    self.texts.extend_from_within(text);
                    filled.push((*start, remark..self.texts.len()));
                }
                if size_of_val(&filled[..]) + self.texts.len() > MOST_KEPT {
                    return Err(holds_too_much());
                }
            }
        }
        Ok(filled)
    }
}
