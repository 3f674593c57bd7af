//! Rows that are not where they belong: data above the headings, a second table, and a note among the ids.

use std::collections::HashSet;

use super::columns::{Column, Form};
use super::faults::Fault;
use super::fillers::is_a_total;
use super::kinds::Kind;
use super::layout::Layout;
use super::recognise::starts_a_table;
use super::rows::{Cell, Row};
use crate::problem::{Code, Problem, quoted};
use crate::source::forgive::name;
use crate::time::Calendar;

const SECOND_TABLE: &str = "a sheet holds one table, so move the other to a sheet of its own";

/// `titles` are the rows above the headings.
pub fn among<'a>(titles: &[Row], layout: &Layout<'a>) -> Vec<Fault<'a>> {
    let is_a_remark = |row: &&Row| row.cells[0].text.starts_with("# ");
    // The rows of a second table need no message of their own.
    let table = titles.iter().position(|row| row.cells.len() > 1 && starts_a_table(row, &layout.tab));
    let above = titles[..table.map_or(titles.len(), |first| first + 1)]
        .iter()
        .filter(|row| !is_a_remark(row))
        .filter_map(|row| Some((row, as_a_title(row, layout)?)));
    let found = above.chain(second_table(layout)).chain(notes_among_ids(layout));
    found.map(|(row, problem)| layout.tab.fault_in(row, row.cells[0].column, problem)).collect()
}

/// A row of data lands above the headings when a sheet is sorted with them.
fn as_a_title(title: &Row, layout: &Layout) -> Option<Problem> {
    // A merged cell is in each of its columns, and may reach down into the headings.
    let own = title.cells.iter().filter(|cell| cell.text != layout.heading(cell.column));
    let width = own.map(|cell| &cell.text).collect::<HashSet<_>>().len();
    let hint = "move it down; if it is a title, start it with `#` and a space";
    let (code, fault, hint) = match () {
        () if width > (layout.header.cells.len() - 1).clamp(1, 3) => {
            (Code::Contract, "has too many cells for a title", hint)
        }
        () if width > 1 && starts_a_table(title, &layout.tab) => {
            (Code::AmbiguousCell, "is skipped with the table that it starts", SECOND_TABLE)
        }
        () if width > 1 && reads_as_data(title, layout) => {
            (Code::AmbiguousCell, "is skipped, although it looks like data", hint)
        }
        () if layout.kind == Kind::Grid && title.cells.iter().any(is_a_weekday) => (
            Code::AmbiguousCell,
            "is skipped, so its weekday has no effect",
            "put the weekday into each heading, as in `sat 06:00`",
        ),
        () => return None,
    };
    Some(Problem::new(code, "", format!("this row is above the headings, and {fault}"), hint))
}

fn is_a_weekday(cell: &Cell) -> bool {
    cell.text.len() > 2 && name(&cell.text, Calendar::default().weekdays()).is_some()
}

fn reads_as_data(row: &Row, layout: &Layout) -> bool {
    let fills = |key: &Column| layout.columns().any(|(index, it)| it.has_the_key_of(key) && row.cell(index).is_some());
    let is_given = |names: &&[&str]| names.iter().filter_map(|it| Column::headed(layout.kind, it)).any(|it| fills(&it));
    let reads =
        |cell: &Cell| layout.column(cell.column).is_some_and(|it| it.form != Form::Slot && it.read(&cell.text).is_ok());
    let has_an_id = row.cell(layout.owner(row)).is_some_and(|cell| !cell.text.contains([' ', ':']));
    has_an_id && layout.kind.about().required.iter().all(is_given) && row.cells.iter().all(reads)
}

/// Among blocks, its rows have errors of their own.
fn second_table<'l>(layout: &'l Layout) -> Option<(&'l Row, Problem)> {
    let before = [&layout.header].into_iter().chain(&layout.rows);
    let after_a_space = layout.rows.iter().zip(before).filter(|(row, before)| row.number > before.number + 1);
    let repeats = |row: &Row| row.cells.iter().all(|cell| cell.text == layout.heading(cell.column));
    let mut rows = after_a_space.map(|(row, _)| row).take_while(|_| layout.kind != Kind::Blocks);
    let row = rows.find(|row| !repeats(row) && starts_a_table(row, &layout.tab))?;
    Some((row, Problem::new(Code::Contract, "", "this row has the headings of a second table", SECOND_TABLE)))
}

/// Where an id is all that a row needs, `Houses to add later` would be a location.
fn notes_among_ids<'l>(layout: &'l Layout) -> impl Iterator<Item = (&'l Row, Problem)> {
    let about = layout.kind.about();
    let rows = || layout.rows.iter().take_while(move |_| about.parts.is_none() && about.required.len() == 1);
    let is_words = |row: &Row| row.cell(layout.owner(row)).is_some_and(|cell| cell.text.contains(' '));
    let mut full = rows().filter(|row| row.cells.len() > 1 && !is_a_total(&row.cells[0].text)).peekable();
    let are_ids_words = full.peek().is_none() || full.any(is_words);
    let is_a_note =
        move |row: &&Row| row.cells.len() == 1 && !row.cells[0].text.starts_with(['#', '/']) && is_words(row);
    rows().filter(move |row| !are_ids_words && is_a_note(row)).map(|row| {
        let message = format!("{} is read as an id, although it looks like a note", quoted(&row.cells[0].text));
        (
            row,
            Problem::new(
                Code::AmbiguousCell,
                "",
                message,
                "start it with `#`; if it is an id, fill in another cell of its row",
            ),
        )
    })
}
