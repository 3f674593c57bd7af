//! Problems at their cells, and one message for the cells that share a cause.

use std::collections::HashMap;
use std::ops::Range;

use super::rows::Row;
use crate::problem::{Code, Problem, quoted};
use crate::source::Source;
use crate::source::workbook::address;

const MOST_CELLS_LISTED: usize = 5;

/// A CSV file, or one tab of a workbook.
#[derive(Clone)]
pub struct Tab<'a> {
    pub index: usize,
    /// For a file, its name without the folder.
    pub name: &'a str,
    pub is_of_a_workbook: bool,
    /// Its part of the source's text.
    pub span: Range<usize>,
}

pub struct Fault<'a> {
    pub problem: Problem,
    tab: Tab<'a>,
    /// The row's number and the column's index. None if it is of the whole tab.
    cell: Option<(usize, usize)>,
    span: Range<usize>,
    /// Faults of one column that have the same cause are reported as one.
    cause: Option<String>,
}

impl<'a> Tab<'a> {
    pub fn fault(&self, problem: Problem) -> Fault<'a> {
        Fault { problem, tab: self.clone(), cell: None, span: self.span.start..self.span.start, cause: None }
    }

    pub fn fault_in(&self, row: &Row, column: usize, problem: Problem) -> Fault<'a> {
        // The checks' warnings are told apart by their entities, in a baseline and under `allow`.
        let cause = problem.gist.is_none().then(|| problem.message.clone());
        Fault { cell: Some((row.number, column)), span: row.span_of(column), cause, ..self.fault(problem) }
    }

    pub fn refusal(&self, row: &Row, column: usize, message: impl Into<String>, hint: impl Into<String>) -> Fault<'a> {
        self.fault_in(row, column, Problem::new(Code::Contract, "", message, hint))
    }
}

impl Fault<'_> {
    /// For a cause that gives a different message in each cell.
    pub fn caused_by(self, cause: &str) -> Self {
        Self { cause: Some(cause.to_owned()), ..self }
    }

    fn place(&self) -> String {
        let tab = self.tab.is_of_a_workbook.then(|| format!("tab {}", quoted(self.tab.name)));
        let cell = self.cell.map(|(row, column)| format!("cell {}", address(row, column)));
        tab.into_iter().chain(cell).collect::<Vec<_>>().join(", ")
    }
}

/// ` (and in A4, A5)`. Where a cell's own message would say something else, its text is shown.
fn elsewhere(first: &Fault, others: &[Fault], text: &str) -> String {
    let shown = others.iter().take(MOST_CELLS_LISTED).filter_map(|other| {
        let (row, column) = other.cell?;
        let differs = other.problem.message != first.problem.message;
        let own =
            if differs { format!(" {}", quoted(text[other.span.clone()].trim_matches('"'))) } else { String::new() };
        Some(address(row, column) + &own)
    });
    let shown = shown.collect::<Vec<_>>().join(", ");
    match others.len() {
        0 => String::new(),
        1..=MOST_CELLS_LISTED => format!(" (likewise {shown})"),
        count => format!(" (likewise {shown} and {} more)", count - MOST_CELLS_LISTED),
    }
}

/// In the order of the text. In a workbook, a problem's line and column are its cell's.
pub fn placed(source: &Source, mut faults: Vec<Fault>) -> Vec<Problem> {
    faults.sort_by_key(|fault| fault.span.start);
    let (mut causes, mut groups) = (HashMap::new(), Vec::<(Fault, Vec<Fault>)>::new());
    for mut fault in faults {
        let cause = fault.cause.take().map(|it| (fault.tab.index, fault.cell.map(|(_, column)| column), it));
        let index = cause.map_or(groups.len(), |cause| *causes.entry(cause).or_insert(groups.len()));
        match groups.get_mut(index) {
            Some((first, others)) => {
                others.extend((others.last().unwrap_or(first).cell != fault.cell).then_some(fault))
            }
            None => groups.push((fault, Vec::new())),
        }
    }
    let (mut in_text, mut in_tabs) = (Vec::new(), Vec::new());
    for (first, others) in groups {
        let (place, more) = (first.place(), elsewhere(&first, &others, &source.text));
        let message = format!("{place}{}{}{more}", if place.is_empty() { "" } else { ": " }, first.problem.message);
        let Fault { problem, tab, cell, span, .. } = first;
        if tab.is_of_a_workbook {
            let (row, column) = cell.unwrap_or((1, 0));
            let mut snippet = source.snippet(span);
            snippet.tab = tab.index;
            snippet.cell = Some(place);
            let (line, column, snippet) = (row as u32, column as u32 + 1, Some(Box::new(snippet)));
            in_tabs.push(Problem { message, line, column, snippet, ..problem.in_file(&source.name) });
        } else {
            in_text.push((Problem { message, ..problem }, span));
        }
    }
    in_tabs.extend(source.place(in_text));
    in_tabs
}
