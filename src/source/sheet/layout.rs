//! Finding the separator and the row of headings.

use std::ops::Range;

use super::columns::Column;
use super::grid::{Row, rows};
use crate::problem::{Code, Problem, quoted};

/// How far down the headings may be, under titles and empty rows.
const ROWS_SEARCHED: usize = 50;
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub struct Layout {
    pub header: Row,
    /// None under a heading that is empty or has been refused.
    pub columns: Vec<Option<Column>>,
    pub rows: Vec<Row>,
}

pub type Placed = (Problem, Range<usize>);

pub fn in_cell(row: &Row, column: usize, problem: Problem) -> Placed {
    (Problem { message: format!("cell {}: {}", row.address(column), problem.message), ..problem }, row.span(column))
}

pub fn refusal(row: &Row, column: usize, message: impl Into<String>, hint: impl Into<String>) -> Placed {
    in_cell(row, column, Problem::new(Code::Contract, "", message, hint))
}

fn known_headings(row: &Row) -> usize {
    row.filled().filter(|(_, cell)| Column::headed(&cell.text).is_some()).count()
}

impl Layout {
    /// None if the rows cannot be read at all.
    pub fn of(text: &str, problems: &mut Vec<Placed>) -> Option<Self> {
        // Excel hides a first line such as `sep=;`.
        let start = text
            .split_inclusive('\n')
            .next()
            .filter(|it| it.trim_start_matches('"').starts_with("sep="))
            .map_or(0, str::len);
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            rows(text, start, separator)
                .take(ROWS_SEARCHED)
                .enumerate()
                .map(move |(index, row)| (known_headings(&row), index, separator))
        });
        let Some((_, index, separator)) =
            candidates.filter(|(known, ..)| *known >= 2).min_by_key(|(known, ..)| usize::MAX - known)
        else {
            let hint = "start it with a row such as `npc,start,end,activity,location`";
            problems.push((Problem::new(Code::Syntax, "", "this sheet has no row of headings", hint), 0..0));
            return None;
        };
        let mut all = rows(text, start, separator);
        for title in all.by_ref().take(index).filter(|row| row.filled().count() > 3) {
            problems.push(refusal(
                &title,
                0,
                "this row is above the headings, and has too many cells for a title",
                "move it down, or remove it",
            ));
        }
        let header = all.next()?;
        let mut layout = Self { columns: Vec::new(), rows: all.collect(), header };
        layout.read_headings(problems);
        layout.has_the_required_columns(problems).then_some(layout)
    }

    fn read_headings(&mut self, problems: &mut Vec<Placed>) {
        for (index, cell) in self.header.cells.iter().enumerate() {
            let column = Column::headed(&cell.text);
            let clashes = |other: &Column| {
                let are_parts = matches!(
                    (&column, other),
                    (Some(Column::Time(..)), Column::Time(..)) | (Some(Column::Axis(_)), Column::Axis(_))
                );
                let is_one_key = |it: &Column| {
                    it.is_of_the_block() && other.is_of_the_block() && it.path() == other.path() && !are_parts
                };
                column.as_ref().is_some_and(|it| it == other || is_one_key(it))
            };
            let twin = self.columns.iter().position(|other| other.as_ref().is_some_and(clashes));
            if let Some(twin) = twin {
                let message = format!(
                    "the column {} says the same as {}",
                    quoted(&cell.text),
                    quoted(&self.header.cells[twin].text)
                );
                problems.push(in_cell(
                    &self.header,
                    index,
                    Problem::new(Code::DuplicateKey, "", message, "keep one of them"),
                ));
            } else if column.is_none() && !cell.text.is_empty() {
                problems.push(refusal(
                    &self.header,
                    index,
                    format!("unknown column {}", quoted(&cell.text)),
                    Column::hint_for(&cell.text),
                ));
            }
            self.columns.push(column.filter(|_| twin.is_none()));
        }
    }

    fn has_the_required_columns(&self, problems: &mut Vec<Placed>) -> bool {
        let fills = |key: &str| self.columns.iter().flatten().any(|it| it.is_of_the_block() && it.path() == [key]);
        let has_an_owner = self.columns.iter().flatten().any(|it| matches!(it, Column::Npc | Column::Schedule));
        let required = [
            ("`npc` or `schedule`", has_an_owner),
            ("`start`", fills("start")),
            ("`activity`", fills("activity")),
            ("`location`", fills("location") || fills("location_choices")),
        ];
        // A misspelt heading has its own problem.
        let is_explained = !problems.is_empty();
        for (name, _) in required.iter().filter(|(_, is_there)| !is_there && !is_explained) {
            problems.push(refusal(
                &self.header,
                0,
                format!("this sheet has no column {name}"),
                "add it to the headings",
            ));
        }
        required.iter().all(|(_, is_there)| *is_there)
    }

    /// The column that a key's value came from, or would have.
    pub fn column_of(&self, row: &Row, path: &[String], is_of_the_block: bool) -> Option<usize> {
        let candidates = self.columns.iter().enumerate().filter_map(|(index, column)| {
            let own = column.as_ref().filter(|it| it.is_of_the_block() == is_of_the_block)?.path();
            let is_filled = row.cells.get(index).is_some_and(|cell| !cell.text.is_empty());
            let is_on_the_way = own.iter().zip(path).all(|(own, wanted)| own == wanted);
            (is_on_the_way && (is_filled || own == path)).then_some((!own.is_empty(), is_filled, usize::MAX - index))
        });
        candidates.max().map(|(.., index)| usize::MAX - index).filter(|_| !path.is_empty())
    }
}
