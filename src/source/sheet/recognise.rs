//! Finding a sheet's separator, its row of headings and its kind.

use std::collections::HashSet;
use std::ops::Range;

use strum::VariantArray;

use super::columns::{Column, Form, Typed};
use super::faults::Tab;
use super::kinds::Kind;
use super::rows::{Row, rows};
use super::{cells, times};
use crate::problem::{Code, Problem, listed};

/// How far down the headings may be, under titles.
const ROWS_SEARCHED: usize = 50;
const SEPARATORS: &[u8] = b",;\t|";

/// What one cell of the headings is.
#[derive(Clone, PartialEq)]
pub enum Meaning {
    Column(Column),
    ForPeople,
    Unknown,
}

impl Meaning {
    pub fn column(&self) -> Option<&Column> {
        if let Self::Column(column) = self { Some(column) } else { None }
    }
}

pub struct Recognised {
    pub kind: Kind,
    pub separator: u8,
    /// Where the rows start.
    pub span: Range<usize>,
    /// How many rows are above the headings.
    pub titles: usize,
    /// By column, in order.
    pub meanings: Vec<(usize, Meaning)>,
    score: usize,
}

impl Recognised {
    fn as_a(kind: Kind, typed: &[(usize, Typed)], tab: &Tab, is_named: bool) -> Self {
        let mut it =
            Self { kind, separator: b',', span: 0..0, titles: 0, meanings: meanings(kind, typed, tab), score: 0 };
        it.find_an_owner(typed);
        Self { score: it.score(is_named, tab.is_of_a_workbook), ..it }
    }

    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.meanings.iter().filter_map(|(_, it)| it.column())
    }

    /// For each required column that it lacks, the headings that would do.
    pub fn missing(&self) -> impl Iterator<Item = &'static [&'static str]> {
        let has = |name: &&str| {
            Column::headed(self.kind, name).is_some_and(|it| self.columns().any(|own| own.has_the_key_of(&it)))
        };
        self.kind.about().required.iter().copied().filter(move |names| !names.iter().any(has))
    }

    /// Where nothing else says whose a row is, `Name` does, and so does the empty corner of a grid.
    fn find_an_owner(&mut self, typed: &[(usize, Typed)]) {
        let owners = self.kind.about().required[0];
        if self.kind == Kind::Links || self.missing().next() != Some(owners) {
            return;
        }
        let Some(owner) = Column::headed(self.kind, owners[0]).map(Meaning::Column) else { return };
        match typed.iter().position(|(_, heading)| heading.is_name()) {
            Some(index) => self.meanings[index].1 = owner,
            None if self.kind == Kind::Grid && typed[0].0 > 0 => self.meanings.insert(0, (typed[0].0 - 1, owner)),
            None => {}
        }
    }

    /// The headings tell the kind. The name decides between kinds that they fit about as well.
    fn score(&self, is_named: bool, may_be_skipped: bool) -> usize {
        let known = self.columns().map(|it| (it.name, &it.path)).collect::<HashSet<_>>().len();
        let unknown = self.meanings.iter().filter(|(_, it)| *it == Meaning::Unknown).count();
        let (missing, required) = (self.missing().count(), self.kind.about().required.len());
        let is_complete = missing == 0;
        let fits = match self.kind {
            Kind::Grid => is_complete && known > unknown && self.columns().any(|it| it.form == Form::Slot),
            // No row of data may pass for the headings of another kind.
            Kind::Blocks if is_complete && unknown == 0 => return 1_000_000 + known,
            Kind::Blocks if is_complete => true,
            _ if is_named => known > 0,
            // A list of things to do may well have a `who` and a `date`.
            _ => known >= 2 && known > unknown && (!may_be_skipped || 2 * missing <= required),
        };
        if fits { 4 * known + 6 * usize::from(is_named) + 3 * usize::from(is_complete) } else { 0 }
    }
}

fn meanings(kind: Kind, typed: &[(usize, Typed)], tab: &Tab) -> Vec<(usize, Meaning)> {
    let meaning = |heading: &Typed| match heading.column(kind) {
        column if !heading.is_for_people() => column.map_or(Meaning::Unknown, Meaning::Column),
        Some(column) if kind == Kind::Blocks && !tab.is_of_a_workbook && heading.is_read_despite_its_mark() => {
            let mut plain = typed.iter().filter(|(_, it)| !it.is_for_people()).filter_map(|(_, it)| it.column(kind));
            if plain.any(|it| it.clashes_with(&column)) { Meaning::ForPeople } else { Meaning::Column(column) }
        }
        _ => Meaning::ForPeople,
    };
    typed.iter().map(|(column, heading)| (*column, meaning(heading))).collect()
}

fn typed(row: &Row) -> Vec<(usize, Typed<'_>)> {
    row.cells.iter().map(|cell| (cell.column, Typed::new(&cell.text))).collect()
}

/// Whether the row is all that some kind of sheet needs for its headings, and nothing else.
pub fn starts_a_table(row: &Row, tab: &Tab) -> bool {
    let (typed, kinds) = (typed(row), Kind::VARIANTS.iter().filter(|kind| **kind != Kind::Grid));
    let is_exact = |it: Recognised| {
        it.score > 0 && it.missing().count() == 0 && it.meanings.iter().all(|it| it.1 != Meaning::Unknown)
    };
    kinds.map(|kind| Recognised::as_a(*kind, &typed, tab, false)).any(is_exact)
}

/// Why a sheet is of no kind.
pub type Unrecognised = Box<Problem>;

pub fn recognise(text: &str, tab: &Tab) -> Result<Recognised, Unrecognised> {
    // Excel hides a first line such as `sep=;`.
    let first_line = text[tab.span.clone()].split_inclusive('\n').next().unwrap_or_default();
    let is_hidden = !tab.is_of_a_workbook && first_line.trim_start_matches('"').starts_with("sep=");
    let span = tab.span.start + if is_hidden { first_line.len() } else { 0 }..tab.span.end;
    let named: Vec<Kind> = Kind::VARIANTS.iter().copied().filter(|kind| kind.is_named_in(tab.name)).collect();

    // The best so far, with the other kinds that fit the same row as well.
    let (mut best, mut rivals, mut widest) = (None::<Recognised>, Vec::new(), None::<Row>);
    for &separator in if tab.is_of_a_workbook { &SEPARATORS[..1] } else { SEPARATORS } {
        for (titles, row) in rows(text, span.clone(), separator).take(ROWS_SEARCHED).enumerate() {
            let typed = typed(&row);
            for &kind in Kind::VARIANTS {
                let it = Recognised {
                    separator,
                    span: span.clone(),
                    titles,
                    ..Recognised::as_a(kind, &typed, tab, named.contains(&kind))
                };
                match &best {
                    _ if it.score > best.as_ref().map_or(0, |best| best.score) => {
                        (best, rivals) = (Some(it), Vec::new())
                    }
                    Some(best) if (best.score, best.titles, best.separator) == (it.score, titles, separator) => {
                        rivals.push(kind)
                    }
                    _ => {}
                }
            }
            widest = widest.filter(|it| it.cells.len() >= row.cells.len()).or(Some(row));
        }
    }
    match best {
        Some(best) if rivals.is_empty() || best.missing().next().is_some() => Ok(best),
        Some(best) => {
            let titles = [best.kind].into_iter().chain(rivals).map(|kind| kind.about().title);
            let message = format!("these headings fit more than one kind of sheet: {}", listed(titles));
            Err(Problem::new(Code::Syntax, "", message, "put the kind that is meant into its name").into())
        }
        None => Err(of_no_kind(widest.as_ref(), named.first().copied())),
    }
}

fn of_no_kind(widest: Option<&Row>, named: Option<Kind>) -> Unrecognised {
    let is_a_value = |text: &str| times::time_of_day(text).is_some() || cells::real(text).is_ok();
    let headings = widest.filter(|row| row.cells.len() > 1 && !row.cells.iter().any(|cell| is_a_value(&cell.text)));
    let message = match headings {
        Some(row) => {
            let first = listed(row.cells.iter().take(8).map(|cell| cell.text.as_str()));
            format!("the headings {first} are not those of any kind of sheet")
        }
        None => "this sheet has no row of headings that are known".to_owned(),
    };
    let example = |kind: Kind| format!("`{}` for {}", kind.about().usual, kind.about().title);
    let kinds = named.map_or(vec![Kind::Blocks, Kind::Grid, Kind::Npcs, Kind::Locations], |kind| vec![kind]);
    let examples = kinds.into_iter().map(example).collect::<Vec<_>>().join(", or ");
    Problem::new(Code::Syntax, "", message, format!("start it with a row such as {examples}")).into()
}
