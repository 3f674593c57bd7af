//! What sheets hold besides content: remarks, totals, rules, and the headings again.

use super::columns::{Column, Form};
use super::faults::Fault;
use super::kinds::Kind;
use super::layout::Layout;
use super::recognise::Meaning;
use super::rows::{Cell, Row};
use super::{cells, times};
use crate::problem::{Code, Problem, quoted};

/// What people put into a cell that has no value.
pub fn is_a_dash(text: &str) -> bool {
    ["-", "–", "—"].contains(&text)
}

/// A line of dashes or other signs.
pub fn is_a_rule(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_punctuation() || "—– ".contains(letter))
}

pub fn is_a_total(word: &str) -> bool {
    let first = word.split(' ').find(|it| !it.eq_ignore_ascii_case("grand")).unwrap_or_default().trim_end_matches(':');
    ["total", "totals", "subtotal"].iter().any(|it| it.eq_ignore_ascii_case(first)) || word.eq_ignore_ascii_case("sum")
}

/// Whether the row holds content. One that could be a remark as well is refused.
pub fn has_content<'a>(layout: &Layout<'a>, row: &Row, faults: &mut Vec<Fault<'a>>) -> bool {
    let text = |cell: &'_ Cell| (cell.column, cell.text.clone());
    let is_for_people = |cell: &&Cell| matches!(layout.meanings.get(cell.column), Some(Some(Meaning::ForPeople)));
    let cells: Vec<&Cell> = row.cells.iter().filter(|cell| !is_for_people(cell)).collect();
    let is_a_remark = |cell: &Cell| (cell.text == "#" || cell.text.starts_with("# ")) && !cell.is_guarded;
    let is_an_error = |cell: &Cell| !cell.is_guarded && cells::no_error_value(&cell.text).is_err();
    let has = |cell: &Cell, test: fn(&Column) -> bool| layout.column(cell.column).is_some_and(test);
    let is_unticked =
        |cell: &&Cell| has(cell, |it| it.form == Form::Flag) && cells::flag(&cell.text) == Ok(false.into());
    let is_a_sum = |cell: &&Cell| cells::real(&cell.text).is_ok() || times::time_of_day(&cell.text).is_some();
    let is_an_entity = layout.kind.about().parts.is_none();
    let needs_only_an_id = layout.kind.about().required.len() == 1 || layout.kind == Kind::Settings;

    let may_be_one_cell = |cell: &Cell| {
        is_an_entity && (needs_only_an_id && !is_a_rule(&cell.text) || has(cell, |it| it.form == Form::Keys))
    };

    let (cell, code, message, hint) = match cells[..] {
        _ if let Some(cell) = row.cells.iter().find(|cell| cell.is_broken) => {
            let hint = "close it; a quote inside is written twice";
            (cell, Code::Syntax, "its opening quote has no closing one at its end".to_owned(), hint)
        }
        _ if row.cells[0].text == layout.header.cells[0].text
            && row.cells.iter().map(text).eq(layout.header.cells.iter().map(text)) =>
        {
            return false;
        }
        _ if cells.iter().all(is_unticked) => return false,
        [only] if is_an_error(only) && only.text.starts_with('#') => {
            let message = format!("{} is a spreadsheet's error, and its row is skipped", quoted(&only.text));
            let code = if layout.tab.is_of_a_workbook || layout.kind != Kind::Blocks {
                Code::Contract
            } else {
                Code::AmbiguousCell
            };
            (only, code, message, "mend its formula, or delete the row")
        }
        [only] if only.text.starts_with(['#']) && !(only.is_guarded && is_an_entity) || only.text.starts_with("//") => {
            return false;
        }
        [first, ..] if is_a_remark(first) => return false,
        [first, _, ..] if first.text.starts_with('#') && !first.is_guarded && !is_an_error(first) => {
            let hint = match layout.tab.is_of_a_workbook {
                true => "put a space after the `#` to skip the row, or type two apostrophes before it to keep it",
                false => "put a space after the `#` to skip the row, or an apostrophe before it to keep it",
            };
            (first, Code::Contract, "this could be a remark or a name".to_owned(), hint)
        }
        [first, ref rest @ ..] if is_a_total(&first.text) && rest.iter().all(is_a_sum) => {
            // A schedule may be called so, and have only a jitter or a parent.
            let is_a_schedule = !rest.is_empty() && rest.iter().all(|cell| has(cell, |it| it.is_of_the_group));
            let is_a_block = rest.iter().any(|cell| has(cell, |it| it.name.starts_with("location")));
            return (layout.kind == Kind::Blocks && (is_a_schedule || is_a_block)) || (is_an_entity && rest.is_empty());
        }
        [only] if !may_be_one_cell(only) => {
            let hint = "fill it in, or start the cell with `#` to make it a remark";
            (only, Code::Contract, "this row has nothing else".to_owned(), hint)
        }
        _ => return true,
    };
    faults.push(layout.tab.fault_in(row, cell.column, Problem::new(code, "", message, hint)));
    false
}
