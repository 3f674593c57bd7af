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
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.meanings.iter().filter_map(|(_, it)| if let Meaning::Column(column) = it { Some(column) } else { None })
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
    fn score(&self, is_named: bool) -> usize {
        let known = self.columns().map(|it| (it.name, &it.path)).collect::<HashSet<_>>().len();
        let unknown = self.meanings.iter().filter(|(_, it)| *it == Meaning::Unknown).count();
        let is_complete = self.missing().next().is_none();
        let fits = match self.kind {
            Kind::Grid => is_complete && known > unknown && self.columns().any(|it| it.form == Form::Slot),
            Kind::Blocks if is_complete => true,
            _ => (is_named && known > 0) || (known >= 2 && known > unknown),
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
            let typed: Vec<_> = row.cells.iter().map(|cell| (cell.column, Typed::new(&cell.text))).collect();
            for &kind in Kind::VARIANTS {
                let meanings = meanings(kind, &typed, tab);
                let mut it = Recognised { kind, separator, span: span.clone(), titles, meanings, score: 0 };
                it.find_an_owner(&typed);
                it.score = it.score(named.contains(&kind));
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
    let kinds = named.map_or(vec![Kind::Blocks, Kind::Npcs, Kind::Locations, Kind::Items], |kind| vec![kind]);
    let examples = kinds.into_iter().map(example).collect::<Vec<_>>().join(", or ");
    Problem::new(Code::Syntax, "", message, format!("start it with a row such as {examples}")).into()
}
