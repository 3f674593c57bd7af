//! A document as sheets. A value goes into its own column if it reads back the same from there, else into `json`.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use strum::VariantArray;

use super::cells::no_error_value;
use super::columns::{Column, Form, Typed};
use super::fillers::{is_a_dash, is_a_rule, is_a_total};
use super::kinds::{EACH_SETTING, Heading, Kind};
use super::record::{merge, nested};
use super::rows::trimmed;

type Cells = BTreeMap<String, String>;

/// One sheet of an export. Its cells are text as it is meant, with no apostrophe to guard it.
pub struct Table {
    pub title: &'static str,
    pub headings: Vec<String>,
    /// For each heading, whether its column holds numbers.
    pub are_numbers: Vec<bool>,
    pub rows: Vec<Vec<String>>,
}

/// One of every kind, with the schedules first. Those that the document has nothing for have only their headings.
pub fn tables_of(document: &Value) -> impl Iterator<Item = Table> {
    Kind::VARIANTS.iter().map(|kind| {
        let entities = match kind {
            Kind::Seasons => &document["calendar"]["seasons"],
            Kind::Times => &named_times(&document["calendar"]["times"]),
            Kind::Grid => &Value::Null,
            _ => &document[kind.about().section.name()],
        };
        let rows = entities.as_array().into_iter().flatten().flat_map(|entity| rows_of(*kind, entity));
        table(*kind, if *kind == Kind::Settings { settings(document) } else { rows.collect() })
    })
}

/// Each as the keys of a row.
fn named_times(times: &Value) -> Value {
    let row = |(name, time): (&String, &Value)| {
        let mut by_season = time.as_object().cloned().unwrap_or_default();
        let usual = by_season.shift_remove("default").or_else(|| time.is_string().then(|| time.clone()));
        let keys = [
            ("name", Some(name.as_str().into())),
            ("time", usual),
            ("by_season", (!by_season.is_empty()).then(|| by_season.into())),
        ];
        keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect::<Value>()
    };
    times.as_object().into_iter().flatten().map(row).collect()
}

fn headings_of(kind: Kind) -> impl Iterator<Item = &'static Heading> + Clone {
    kind.about().tables.iter().copied().flatten()
}

fn table(kind: Kind, rows: Vec<Cells>) -> Table {
    let about = kind.about();
    let rank = |heading: &&str| {
        let name = Column::headed(kind, heading).map_or("", |it| it.name);
        headings_of(kind).position(|(own, ..)| *own == name).unwrap_or(usize::MAX)
    };
    let used: std::collections::BTreeSet<&str> =
        rows.iter().flat_map(Cells::keys).map(String::as_str).chain(about.usual.split(',')).collect();
    let mut headings = Vec::from_iter(used);
    headings.sort_by_cached_key(rank);
    let is_a_number = |it: Column| matches!(it.form, Form::Number | Form::Axis(_) | Form::Count | Form::Chance);
    Table {
        title: about.title,
        are_numbers: headings.iter().map(|it| Column::headed(kind, it).is_some_and(is_a_number)).collect(),
        rows: rows
            .iter()
            .map(|row| headings.iter().map(|it| row.get(*it).cloned().unwrap_or_default()).collect())
            .collect(),
        headings: headings.into_iter().map(str::to_owned).collect(),
    }
}

fn rows_of(kind: Kind, entity: &Value) -> Vec<Cells> {
    let columns = |is_of_the_group| Columns::new(headings_of(kind), is_of_the_group, kind != Kind::Blocks);
    let Some(parts) = kind.about().parts else { return vec![columns(false).row(entity, "json")] };
    let (owner, mut own) = (kind.about().usual.split(',').next().unwrap_or_default(), entity.clone());
    let listed = own.as_object_mut().and_then(|keys| keys.shift_remove(parts)).unwrap_or_default();
    let (of_a_part, overflow) = (columns(false), format!("{owner}:json"));
    let mut rows: Vec<Cells> = listed.as_array().into_iter().flatten().map(|it| of_a_part.cells(it, "json")).collect();
    let name = columns(true).row(&nested(&["id"], own["id"].clone()), &overflow);
    let mut first = columns(true).row(&own, &overflow);
    if rows.is_empty() {
        // A row with only a name would be refused.
        first.entry(overflow).or_insert_with(|| "{}".to_owned());
        rows.push(Cells::new());
    }
    rows.iter_mut().for_each(|row| row.extend(name.clone()));
    rows[0].extend(first);
    rows
}

fn settings(document: &Value) -> Vec<Cells> {
    let mut all = Cells::new();
    for section in ["edition", "calendar", "units_per_metre", "vocabulary"] {
        let Some(mut value) = document.get(section).cloned() else { continue };
        let mut take = |key| value.as_object_mut().and_then(|keys| keys.shift_remove(key)).is_some();
        let has_times = document[section]["times"].as_object().is_some_and(|times| !times.is_empty());
        let has_other_sheets = take("seasons") | (has_times && take("times"));
        let (mut cells, rest) = Columns::new(EACH_SETTING.iter(), false, false).split(&nested(&[section], value));
        let rest =
            rest.get(section).filter(|rest| !has_other_sheets || rest.as_object().is_some_and(|it| !it.is_empty()));
        cells.extend(rest.map(|rest| (format!("{section}:json"), rest.to_string())));
        all.extend(cells);
    }
    all.into_iter().map(|(name, value)| [("setting".to_owned(), name), ("value".to_owned(), value)].into()).collect()
}

/// Those that an entity, or else a group, may be written in.
struct Columns {
    all: Vec<Column>,
    splits_positions: bool,
}

impl Columns {
    fn new(headings: impl Iterator<Item = &'static Heading>, is_of_the_group: bool, splits_positions: bool) -> Self {
        let all = headings.map(|heading| Column::new(heading, None));
        Self {
            all: all.filter(|it| it.is_of_the_group == is_of_the_group && it.form != Form::Keys).collect(),
            splits_positions,
        }
    }

    fn cells(&self, entity: &Value, overflow: &str) -> Cells {
        let (mut cells, rest) = self.split(entity);
        cells.extend(rest.as_object().filter(|keys| !keys.is_empty()).map(|_| (overflow.to_owned(), rest.to_string())));
        cells
    }

    /// For cells that may be all of a row, and so must not read as a remark, a total or the headings.
    fn row(&self, entity: &Value, overflow: &str) -> Cells {
        let mut cells = self.cells(entity, overflow);
        if cells
            .iter()
            .any(|(heading, text)| is_a_total(text) || text.starts_with("//") || heading == text || is_a_rule(text))
        {
            cells.entry(overflow.to_owned()).or_insert_with(|| "{}".to_owned());
        }
        cells
    }

    /// The values that have a column, and the rest.
    fn split(&self, entity: &Value) -> (Cells, Value) {
        let (mut cells, mut rest) = (Cells::new(), Value::Object(Map::new()));
        let mut open = vec![(Vec::<&str>::new(), entity)];
        while let Some((path, value)) = open.pop() {
            let is_below = |it: &Column| {
                it.path.len() + usize::from(it.name.ends_with(':')) > path.len()
                    && it.path.iter().zip(&path).all(|(own, key)| own == key)
            };
            match value {
                Value::Object(keys) if !keys.is_empty() && self.all.iter().any(is_below) => {
                    open.extend(keys.iter().rev().map(|(key, value)| ([&path[..], &[key.as_str()]].concat(), value)));
                }
                Value::Array(numbers) if path == ["position"] && self.splits_positions => {
                    cells.extend(["x", "y", "z"].into_iter().map(str::to_owned).zip(numbers.iter().map(spelt)));
                }
                _ => match self.all.iter().find_map(|column| cell(column, &path, value)) {
                    Some((heading, text)) => _ = cells.insert(heading, text),
                    None => _ = merge(&mut rest, nested(&path, value.clone())),
                },
            }
        }
        (cells, rest)
    }
}

/// Its heading and text, if the value at that path reads back the same from that column.
fn cell(column: &Column, path: &[&str], value: &Value) -> Option<(String, String)> {
    let is_tidy = |text: &str| {
        !text.is_empty()
            && !is_a_dash(text)
            && text == trimmed(text)
            && no_error_value(text).is_ok()
            && !text.contains(|it: char| it.is_control() && it != '\n')
    };
    let heading = match path {
        [keys @ .., own] if column.name.ends_with(':') && column.path == keys && is_tidy(own) => {
            format!("{}{own}", column.name)
        }
        _ if column.path == path && !column.name.ends_with(':') => column.name.to_owned(),
        _ => return None,
    };
    let expected =
        if matches!(column.form, Form::FactTest | Form::FactValue) { as_typed(value) } else { value.clone() };
    let reads_back = |text: &String| is_tidy(text) && column.read(text).as_ref() == Ok(&expected);
    let text = Some(spelt(value)).filter(reads_back).or_else(|| Some(value.to_string()).filter(reads_back))?;
    (!Typed::new(&heading).is_for_people()).then_some((heading, text))
}

fn spelt(value: &Value) -> String {
    let part = |key| value.get(key).map(spelt);
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(flag) => (if *flag { "yes" } else { "no" }).to_owned(),
        Value::Array(entries) => {
            let are_hours = entries.iter().any(|entry| entry.get("start").is_some());
            entries.iter().map(spelt).collect::<Vec<_>>().join(if are_hours { "; " } else { "|" })
        }
        Value::Object(_) if let Some((start, end)) = part("start").zip(part("end")) => {
            let days = value["when"].get("days").map_or(String::new(), |days| spelt(days) + " ");
            format!("{days}{start}-{end}")
        }
        Value::Object(_) => match (part("days"), part("min"), part("max"), part("not")) {
            (Some(days), ..) if value["offset"] == 0 => days,
            (Some(days), ..) => format!("{days}+{}", value["offset"]),
            (_, Some(min), Some(max), _) => format!("{min}..{max}"),
            (_, Some(min), ..) => format!(">={min}"),
            (_, _, Some(max), _) => format!("<={max}"),
            (.., not) => format!("not {}", not.unwrap_or_default()),
        },
        other => other.to_string(),
    }
}

/// A fact's value or test as a sheet first gives it, with its values still text.
fn as_typed(test: &Value) -> Value {
    match test {
        Value::Array(values) => values.iter().map(as_typed).collect(),
        Value::Object(bounds) => {
            bounds.iter().map(|(key, it)| (key.clone(), if key == "not" { as_typed(it) } else { it.clone() })).collect()
        }
        value => spelt(value).into(),
    }
}
