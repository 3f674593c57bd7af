//! From a JSON pointer to its cell, with the problem in a sheet's words.

use super::book::{Book, Place};
use super::faults::Fault;
use super::grid;
use super::kinds::Kind;
use crate::content::document::Section;
use crate::problem::{Code, Focus, Problem, quoted, segments};

impl<'a> Book<'a> {
    /// The row, and the column if it has one for that path.
    fn cell_of(&self, path: &[String]) -> Option<(Place<'a>, Option<usize>)> {
        let index = |text: &String| text.parse::<usize>().ok();
        let in_row = |place: Place<'a>, keys: &[String]| {
            // An `or` under `days` or `seasons` has become an `any`.
            let with_an_or = |key: &str| {
                let column = place.layout.column_of(place.row, &["when", key].map(str::to_owned), false);
                column.filter(|it| keys.get(1).is_some_and(|key| key == "any") && place.row.cell(*it).is_some())
            };
            let own =
                place.layout.column_of(place.row, keys, false).or_else(|| with_an_or("days").or(with_an_or("seasons")));
            let is_of_the_cell =
                keys.first().is_none_or(|key| grid::fills(key)) || own.is_none_or(|it| place.row.cell(it).is_none());
            Some((place, place.column.filter(|_| is_of_the_cell).or(own)))
        };
        let section: Section = path.first()?.parse().ok()?;
        let entries = &self.sections[section];
        let (at, rest) = match &path[1..] {
            [seasons, at, rest @ ..] if section == Section::Calendar && seasons == "seasons" && !entries.is_empty() => {
                (index(at)?, rest)
            }
            [at, rest @ ..] if section.is_a_list() => (index(at)?, rest),
            _ => {
                let is_on_the_way = |own: &[String]| own.iter().zip(path).all(|(own, wanted)| own == wanted);
                let setting =
                    self.settings.iter().find(|(own, ..)| is_on_the_way(own)).map(|(.., it)| (*it, it.column));
                return setting.or_else(|| Some((entries.last()?.rows[0], None)));
            }
        };
        let Some(entry) = entries.get(at) else {
            let (.., place) = self.followers.get(at - entries.len()).filter(|_| section == Section::Npcs)?;
            return Some((*place, place.column));
        };
        match (entry.rows[0].layout.kind.about().parts, rest) {
            (None, _) => in_row(entry.rows[0], rest),
            (Some(parts), [key, at, keys @ ..]) if key == parts => in_row(entry.parts.get(index(at)?)?.1, keys),
            (Some(_), _) => {
                let column = |place: &Place| place.layout.column_of(place.row, rest, true);
                let filled =
                    entry.rows.iter().find(|place| column(place).is_some_and(|it| place.row.cell(it).is_some()));
                Some(
                    filled
                        .or(entry.rows.first())
                        .map(|place| (*place, column(place).filter(|_| filled.is_some() || rest != ["id"])))?,
                )
            }
        }
    }

    /// Ok(None) for a problem that only follows from a cell that could not be read. Err if it has no cell.
    pub fn fault_for(&self, mut problem: Problem) -> Result<Option<Fault<'a>>, Box<Problem>> {
        let path = segments(&problem.subject());
        let Some((place @ Place { layout, row, .. }, own)) = self.cell_of(&path) else { return Err(problem.into()) };
        let lacks_a_key = matches!(problem.focus, Focus::Missing(_)) || problem.message.contains("exactly one of");
        if place.is_faulty && lacks_a_key {
            return Ok(None);
        }
        // The name's cell may be merged over many rows, and so says little of one block.
        let start = || {
            layout
                .column_of(row, &["start".to_owned()], false)
                .filter(|_| layout.tab.is_of_a_workbook && path.len() > 3)
        };
        let column = own.or_else(start).unwrap_or_else(|| layout.owner(row));
        // A fact that is not declared is named in the heading.
        let is_of_the_heading =
            problem.focus == Focus::Key && layout.column(column).is_some_and(|it| it.name.ends_with(':'));
        let shared_cause = reword(&mut problem, place, own.is_some());
        let fault = layout.tab.fault_in(if is_of_the_heading { &layout.header } else { row }, column, problem);
        Ok(Some(match shared_cause {
            Some(cause) => fault.caused_by(cause),
            None => fault,
        }))
    }
}

/// For each kind of name: the sheet that declares it, and whether a town that lacks one usually lacks them all.
const DECLARED_IN: [(&str, Kind, bool); 11] = [
    ("named time", Kind::Times, true),
    ("activity", Kind::Activities, true),
    ("season", Kind::Seasons, true),
    ("weekday", Kind::Settings, true),
    ("fact", Kind::Facts, false),
    ("chain", Kind::Chains, false),
    ("need", Kind::Needs, false),
    ("location", Kind::Locations, false),
    ("schedule", Kind::Blocks, false),
    ("NPC", Kind::Npcs, false),
    ("item", Kind::Items, false),
];

/// Gives the cause, if other names in the column share it.
fn reword(problem: &mut Problem, Place { layout, .. }: Place, has_a_column: bool) -> Option<&'static str> {
    let key = segments(&problem.subject()).pop().unwrap_or_default();
    let lists = ["seasons", "blocks", "actions", "met_by"].into_iter().chain(Section::ALL.map(Section::name));
    let entry = problem.message.strip_prefix("entry ").and_then(|rest| rest.split_once(" of `")?.1.split_once('`'));
    if let Some((_, rest)) = entry.filter(|(list, _)| lists.into_iter().any(|it| it == *list)) {
        problem.message = format!("this row{rest}");
    }
    let add = |key: &str| match has_a_column {
        true => format!("fill in {}", quoted(key)),
        false => format!("add the column {}", quoted(key)),
    };
    match (&problem.focus, problem.code) {
        (_, Code::MissingInteractionTag) if layout.kind == Kind::Grid => {
            problem.hint = "name the tag of what is used in brackets, as in `sleep at @home (Bed)`".to_owned();
        }
        (Focus::Missing(key), _) => problem.hint = problem.hint.replacen(&format!("add {}", quoted(key)), &add(key), 1),
        (Focus::Value, Code::Contract) if problem.message.ends_with("or a named time") => {
            let sheet = if layout.tab.is_of_a_workbook { "tab" } else { "sheet" };
            let headings = Kind::Times.about().usual;
            problem.hint = format!(
                "write it like 08:30 or 8:30 pm, or declare the name in a {sheet} `Times`, with the headings `{headings}`"
            );
            return Some("named time");
        }
        (Focus::Unknown(name), _) if key == "location" && name.contains(['|', ',']) => {
            problem.hint = match layout.kind {
                Kind::Blocks => "list several under `location_choices`".to_owned(),
                _ => format!("name one location; {}", problem.hint),
            };
        }
        (_, Code::UnknownReference)
            if !problem.hint.starts_with("did you mean")
                && !["its id", "in words"].iter().any(|it| problem.hint.contains(it)) =>
        {
            let is_it = |noun: &str| problem.message.starts_with(&format!("there is no {noun} `"));
            let (noun, kind, is_shared) = DECLARED_IN.into_iter().find(|(noun, ..)| is_it(noun))?;
            let (about, sheet) = (kind.about(), if layout.tab.is_of_a_workbook { "tab" } else { "sheet" });
            let how = match kind {
                Kind::Settings => format!("list the `weekdays` of your own week in a {sheet} `Settings`"),
                Kind::Seasons => format!("declare all the seasons of your own year in a {sheet} `Seasons`"),
                _ => format!("declare it in a {sheet} `{}`", about.title),
            };
            let first =
                if problem.hint.contains("is declared") { String::new() } else { format!("{}; or ", problem.hint) };
            problem.hint = format!("{first}{how}, with the headings `{}`", about.usual);
            return is_shared.then_some(noun);
        }
        _ => {}
    }
    None
}
