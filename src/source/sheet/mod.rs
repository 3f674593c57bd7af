//! Sheets: CSV files and the tabs of workbooks, each of one kind of thing, as spreadsheets really save them.
//!
//! `rows` splits the text, `recognise` finds the kind, and `layout` reads the headings. `record` makes keys of each row's
//! cells, and `book` gathers the rows into a document. `locate` leads back from there to a cell.

mod book;
mod cells;
mod columns;
mod faults;
mod fillers;
mod grid;
mod hints;
mod kinds;
mod layout;
mod locate;
mod recognise;
mod record;
mod rows;
mod strays;
mod times;
mod write;

use serde_json::Value;

pub use book::overruled;
pub use cells::{chance, dates, every, fact_test, flag, number};
pub use rows::guarded;
pub use write::{Table, tables_of};

use super::{Shape, Source, workbook};
use crate::problem::{Code, Problem, quoted};
use book::Book;
use faults::{Fault, Tab, placed};
use layout::Layout;
use recognise::recognise;

/// What a sheet or workbook holds. Words are as typed; see `Spellings`.
pub struct SheetContent {
    pub document: Value,
    /// How many of the last `npcs` are followers: they only say who follows which schedule.
    pub followers: usize,
}

/// Shows how one name was read: that of an NPC if any is not plain ASCII, else the first such cell or line.
fn guessed_encoding(encoding: &str, layout: Option<&Layout>, text: &str) -> super::Placed {
    let cells = layout.into_iter().flat_map(|layout| {
        let is_an_npc = |column: usize| layout.column(column).is_some_and(|it| it.is_of_followers());
        layout.rows.iter().flat_map(|row| &row.cells).map(move |cell| (is_an_npc(cell.column), cell))
    });
    let (sample, span) = match cells.filter(|(_, cell)| !cell.text.is_ascii()).min_by_key(|(is_an_npc, _)| !is_an_npc) {
        Some((_, cell)) => (cell.text.as_str(), cell.span.clone()),
        None => {
            let first = text.find(|letter: char| !letter.is_ascii()).unwrap_or(0);
            (text.lines().find(|line| !line.is_ascii()).unwrap_or_default(), first..first + 1)
        }
    };
    let message = format!("this sheet is not in Unicode, and was read as {encoding}, which gives {}", quoted(sample));
    let hint = "open it where its letters look right, and save it as UTF-8: in Excel as the type `CSV UTF-8`, in \
                LibreOffice with the character set `Unicode (UTF-8)`";
    (Problem::new(Code::GuessedEncoding, "", message, hint), span)
}

impl Source {
    fn tabs(&self) -> Vec<Tab<'_>> {
        if self.shape == Shape::Workbook {
            let tab = |(index, (name, span))| Tab { index, name, is_of_a_workbook: true, span };
            return workbook::tabs(&self.text).enumerate().map(tab).collect();
        }
        let name = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        vec![Tab { index: 0, name, is_of_a_workbook: false, span: 0..self.text.len() }]
    }

    /// Those that can be read, and whether that is all that are meant to be.
    fn layouts<'a>(&'a self, faults: &mut Vec<Fault<'a>>) -> (Vec<Layout<'a>>, bool) {
        let (mut layouts, mut is_whole) = (Vec::new(), true);
        for tab in self.tabs() {
            match recognise(&self.text, &tab) {
                Ok(found) => match Layout::of(&self.text, tab, found, faults) {
                    Some(layout) => layouts.push(layout),
                    None => is_whole = false,
                },
                Err(why) if tab.is_of_a_workbook => {
                    let message = format!("this tab is skipped: {}", why.message.replacen("this sheet", "it", 1));
                    let hint = format!("if it is only for people, start its name with `#`; else {}", why.hint);
                    faults.push(tab.fault(Problem::new(Code::NoEffect, "", message, hint)));
                }
                Err(why) => {
                    faults.push(tab.fault(*why));
                    is_whole = false;
                }
            }
        }
        if self.shape == Shape::Workbook && layouts.is_empty() && faults.is_empty() {
            let hint = "fill one in; `townclock init --workbook` writes an example";
            let whole = Tab { index: 0, name: "", is_of_a_workbook: false, span: 0..0 };
            faults.push(whole.fault(Problem::new(Code::Syntax, "", "this workbook has no tab to read", hint)));
        }
        (layouts, is_whole)
    }

    /// None if a sheet is beyond reading.
    pub fn parse_sheet(&self) -> (Option<SheetContent>, Vec<Problem>) {
        let mut faults = Vec::new();
        let (layouts, is_whole) = self.layouts(&mut faults);
        let book = Book::read(&layouts, &mut faults);
        let content = is_whole.then(|| SheetContent { followers: book.followers.len(), document: book.document() });
        let mut problems = placed(self, faults);
        if let Shape::Sheet { guessed: Some(encoding) } = self.shape {
            problems.extend(self.place(vec![guessed_encoding(encoding, layouts.first(), &self.text)]));
            problems.sort_by_key(Problem::place);
        }
        (content, problems)
    }

    /// Whether a tab of this workbook holds what that CSV file does, however the spreadsheet has spelt its values there.
    pub fn has_a_tab_like(&self, csv: &Self) -> bool {
        fn plain(value: &mut Value) {
            match value {
                Value::Array(entries) => entries.iter_mut().for_each(plain),
                Value::Object(keys) => keys.values_mut().for_each(plain),
                Value::String(text) => *value = cells::fact_default(text),
                _ => {}
            }
        }
        let meaning = |source: &Self| {
            let (content, problems) = source.parse_sheet();
            let mut document = content?.document;
            plain(&mut document);
            Some((document, problems.iter().any(Problem::is_error)))
        };
        let (saved, shape) = (meaning(csv), Shape::Sheet { guessed: None });
        let file =
            |tab: Tab| Self { name: csv.name.clone(), text: self.text[tab.span].to_owned(), shape: shape.clone() };
        self.tabs().into_iter().any(|tab| meaning(&file(tab)) == saved)
    }

    /// A cell that could not be read is missing from the document, and what follows from that is left out.
    /// It is apart from `locate`, so that the WebAssembly, which reads only JSON, links nothing for sheets.
    pub fn locate_in_sheet(&self, problems: Vec<Problem>) -> Vec<Problem> {
        if problems.is_empty() {
            return problems;
        }
        let (layouts, _) = self.layouts(&mut Vec::new());
        let book = Book::read(&layouts, &mut Vec::new());
        let (mut faults, mut nowhere) = (Vec::new(), Vec::new());
        for problem in problems {
            match book.fault_for(problem) {
                Ok(fault) => faults.extend(fault),
                Err(problem) => nowhere.push((*problem, 0..0)),
            }
        }
        [self.place(nowhere), placed(self, faults)].concat()
    }
}
