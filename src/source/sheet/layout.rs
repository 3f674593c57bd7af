//! A sheet of a known kind: its columns, its rows, and what is wrong with its headings.

use super::columns::{Column, Form};
use super::faults::{Fault, Tab};
use super::kinds::Kind;
use super::recognise::{Meaning, Recognised};
use super::rows::{Row, rows};
use super::{cells, hints, strays, times};
use crate::problem::{Code, Problem, quoted};
use crate::time::{HOUR, MINUTE};

pub struct Layout<'a> {
    pub tab: Tab<'a>,
    pub kind: Kind,
    pub header: Row,
    /// None under an empty heading.
    pub meanings: Vec<Option<Meaning>>,
    pub rows: Vec<Row>,
}

impl<'a> Layout<'a> {
    /// None if the rows cannot be read at all.
    pub fn of(text: &str, tab: Tab<'a>, found: Recognised, faults: &mut Vec<Fault<'a>>) -> Option<Self> {
        let mut all = rows(text, found.span.clone(), found.separator);
        let titles: Vec<Row> = all.by_ref().take(found.titles).collect();
        let mut layout = Self { tab, kind: found.kind, header: all.next()?, meanings: Vec::new(), rows: all.collect() };
        let missing: Vec<String> =
            found.missing().map(|names| names.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" or ")).collect();
        let known = faults.len();
        layout.read_headings(found.meanings, &missing, faults);
        // A misspelt heading has its own problem, which names what is missing.
        if !missing.is_empty() && !layout.meanings.contains(&Some(Meaning::Unknown)) {
            let message = format!("this sheet has no column {}", missing.join(", and no column "));
            faults.push(layout.tab.refusal(&layout.header, 0, message, layout.or_skip("add it to the headings")));
        }
        faults.extend(strays::among(&titles, &layout));
        if faults.len() == known {
            faults.extend(["start", "end"].into_iter().filter_map(|key| layout.minutes_that_look_like_times(key)));
        }
        missing.is_empty().then_some(layout)
    }

    pub fn column(&self, index: usize) -> Option<&Column> {
        self.meanings.get(index)?.as_ref()?.column()
    }

    pub fn columns(&self) -> impl Iterator<Item = (usize, &Column)> + Clone {
        (0..self.meanings.len()).filter_map(|index| Some((index, self.column(index)?)))
    }

    pub fn heading(&self, index: usize) -> &str {
        self.header.cell(index).map_or("", |cell| &cell.text)
    }

    /// The column that says whose a row is.
    pub fn owner(&self, row: &Row) -> usize {
        let is_in_a_group = self.kind.about().parts.is_some();
        let names_it = |it: &Column| it.is_of_followers() || (it.path == ["id"] && it.is_of_the_group == is_in_a_group);
        let owners = self.columns().filter(|(_, column)| names_it(column));
        let best = owners.min_by_key(|(index, column)| (row.cell(*index).is_none(), column.is_of_followers()));
        best.or(self.columns().next()).map_or(0, |(index, _)| index)
    }

    /// A tab that was never meant for the game may have headings like ours.
    fn or_skip(&self, hint: &str) -> String {
        let title = self.kind.about().title;
        match self.tab.is_of_a_workbook && !self.kind.is_named_in(self.tab.name) {
            true => format!("{hint}. The tab is read as {title}; to skip it, start its name with `#`"),
            false => hint.to_owned(),
        }
    }

    fn read_headings(&mut self, meanings: Vec<(usize, Meaning)>, missing: &[String], faults: &mut Vec<Fault<'a>>) {
        let taken: Vec<&str> = meanings.iter().filter_map(|(_, it)| it.column()).map(|it| it.name).collect();
        for (index, meaning) in meanings {
            let text = self.heading(index);
            let twin = match &meaning {
                Meaning::Column(own) if own.form != Form::Slot => self.columns().find(|(_, it)| it.clashes_with(own)),
                _ => None,
            };
            let problem = match (&meaning, twin) {
                _ if let Err((fault, cure)) = cells::no_error_value(text) => {
                    Some(Problem::new(Code::Contract, "", format!("{} {fault}", quoted(text)), cure))
                }
                (_, Some((twin, _))) => {
                    let message =
                        format!("the column {} says the same as {}", quoted(text), quoted(self.heading(twin)));
                    Some(Problem::new(
                        Code::DuplicateKey,
                        "",
                        message,
                        "keep one, and start the other's heading with `#`",
                    ))
                }
                (Meaning::Unknown, _) => Some(self.unknown_heading(text, missing, &taken)),
                (Meaning::Column(_), _) if text.starts_with('#') => {
                    let message = format!("the column {} is read, although it starts with `#`", quoted(text));
                    let hint = "remove the `#`; if the column is only for people, head it `notes`";
                    Some(Problem::new(Code::AmbiguousCell, "", message, hint))
                }
                _ => None,
            };
            let meaning = if twin.is_some() { Meaning::ForPeople } else { meaning };
            faults.extend(problem.map(|problem| self.tab.fault_in(&self.header, index, problem)));
            self.meanings.resize(index, None);
            self.meanings.push(Some(meaning));
        }
    }

    fn unknown_heading(&self, text: &str, missing: &[String], taken: &[&str]) -> Problem {
        let (mut message, hint) =
            (format!("unknown column {}", quoted(text)), hints::for_a_heading(text, self.kind, taken));
        if !missing.is_empty() {
            message += &format!(", and this sheet has no column {}", missing.join(", and no column "));
        }
        Problem::new(Code::Contract, "", message, self.or_skip(&hint))
    }

    fn minutes_that_look_like_times(&self, key: &str) -> Option<Fault<'a>> {
        let in_unit = |unit| self.columns().find(|(_, it)| it.form == Form::Part(unit) && it.path == [key]);
        let (index, _) = in_unit(MINUTE).filter(|_| in_unit(HOUR).is_none())?;
        let cells = self.rows.iter().filter_map(move |row| Some(row.cell(index)?.text.as_str()));
        let message =
            "this column is read as minutes after midnight, so 0715 is 11:55, but its numbers look like times";
        let hint = format!("if 0715 is 07:15, head it `{key}_hhmm`; else write the times like 11:55, under `{key}`");
        let problem = Problem::new(Code::AmbiguousCell, "", message, hint);
        times::look_like_hhmm(cells).then(|| self.tab.fault_in(&self.header, index, problem))
    }

    /// The column that a key's value came from, or would have.
    pub fn column_of(&self, row: &Row, path: &[String], is_of_the_group: bool) -> Option<usize> {
        // The columns of a move give the first of a list.
        let path = &match path {
            [moves, _, rest @ ..] if moves == "moves" => [std::slice::from_ref(moves), rest].concat(),
            _ => path.to_vec(),
        }[..];
        let candidates =
            self.columns().filter(|(_, it)| it.is_of_the_group == is_of_the_group).filter_map(|(index, it)| {
                let is_filled = row.cell(index).is_some();
                let is_on_the_way = it.path.iter().zip(path).all(|(own, wanted)| own == wanted)
                    || (it.form == Form::Span && is_filled && path == ["end"]);
                (is_on_the_way && (is_filled || it.path == path)).then_some((
                    !it.path.is_empty(),
                    is_filled,
                    usize::MAX - index,
                ))
            });
        candidates.max().map(|(.., index)| usize::MAX - index).filter(|_| !path.is_empty())
    }
}
