//! What a heading means, however it is spelt.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;
use strum::VariantArray;
use unicode_normalization::UnicodeNormalization;

use super::cells::{self, Reading};
use super::kinds::{EACH_SETTING, Heading, Kind, MORE_FOR_BLOCKS};
use super::{grid, times};

use crate::time::Time;

/// How a cell is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    Number,
    NumberOrName,
    Flag,
    List,
    Position,
    /// One number of a position.
    Axis(usize),
    Clock,
    /// A start, with or without its end.
    Span,
    /// A time without its colon.
    Hhmm,
    /// A part of a time, in this unit.
    Part(Time),
    Hours,
    /// This key of the one period of opening hours.
    Opening(&'static str),
    Days,
    Seasons,
    Dates,
    Every,
    Chance,
    /// A condition in words, or as JSON.
    Words,
    /// The same, as a list of alternatives.
    Alternatives,
    Participants,
    FactTest,
    FactValue,
    FactDefault,
    Json,
    /// A JSON object, whose keys join those of the other cells.
    Keys,
    /// A number, or a JSON list.
    Count,
    /// A list of names, or a JSON list.
    Waypoints,
    /// In a grid: what is done from the time in the heading.
    Slot,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// The heading as an export spells it.
    pub name: &'static str,
    /// Whether it is a key of the schedule, chain or need that the row is part of.
    pub is_of_the_group: bool,
    /// The keys down to its value.
    pub path: Vec<String>,
    pub form: Form,
}

pub fn squeezed(heading: &str) -> String {
    heading.nfkc().flat_map(char::to_lowercase).filter(|letter| letter.is_alphanumeric()).collect()
}

/// Each spelling, with its table's rank and its heading. A prefix is spelt with its `:`.
type Spellings = HashMap<String, (usize, &'static Heading)>;

fn spellings(tables: &[&'static [Heading]]) -> Spellings {
    let mut all = Spellings::new();
    for (rank, table) in tables.iter().enumerate() {
        for heading @ (name, .., others) in *table {
            for spelt in [*name].into_iter().chain(others.split_whitespace()) {
                all.entry(squeezed(spelt) + if name.ends_with(':') { ":" } else { "" }).or_insert((rank, heading));
            }
        }
    }
    all
}

static OF_KINDS: LazyLock<Vec<Spellings>> =
    LazyLock::new(|| Kind::VARIANTS.iter().map(|kind| spellings(kind.about().tables)).collect());
static OF_SETTINGS: LazyLock<Spellings> = LazyLock::new(|| spellings(&[EACH_SETTING]));

/// A heading as it was typed, taken apart.
pub struct Typed<'a> {
    text: &'a str,
    whole: String,
    /// `fact:` and `weather`.
    prefixed: Option<(String, &'a str)>,
    /// `start` and `hhmm`, of `Start (HH:MM)`.
    remarked: Option<(String, String)>,
}

impl<'a> Typed<'a> {
    pub fn new(text: &'a str) -> Self {
        let prefixed = text.split_once(':').map(|(prefix, rest)| (squeezed(prefix) + ":", rest.trim()));
        let remarked = text.split_once('(').map(|(name, remark)| (squeezed(name), squeezed(remark)));
        Self { text, whole: squeezed(text), prefixed: prefixed.filter(|(_, rest)| !rest.is_empty()), remarked }
    }

    fn among(&self, known: &Spellings) -> Option<(usize, Column)> {
        if let Some(((rank, heading), own)) = self.prefixed.as_ref().and_then(|(it, own)| Some((known.get(it)?, own))) {
            return Some((*rank, Column::new(heading, Some(own))));
        }
        let with_a_remark = self
            .remarked
            .as_ref()
            .and_then(|(name, remark)| known.get(name).filter(|(_, (name, ..))| !names_another_unit(name, remark)));
        let (rank, heading) = known.get(&self.whole).into_iter().chain(with_a_remark).min_by_key(|(rank, _)| rank)?;
        Some((*rank, Column::new(heading, None)))
    }

    pub fn column(&self, kind: Kind) -> Option<Column> {
        let column = self.among(&OF_KINDS[kind as usize]).map(|(_, column)| column);
        match kind {
            Kind::Grid if grid::is_a_time(self.text) => {
                Some(Column { name: "", is_of_the_group: false, path: vec![self.text.to_owned()], form: Form::Slot })
            }
            Kind::Grid => {
                column.filter(|it| it.is_of_the_group || !it.path.first().is_some_and(|key| grid::fills(key)))
            }
            _ => column,
        }
    }

    pub fn setting(&self) -> Option<Column> {
        self.among(&OF_SETTINGS).map(|(_, column)| column)
    }

    pub fn is_for_people(&self) -> bool {
        let word = self.remarked.as_ref().map_or(&self.whole, |(name, _)| name);
        self.text.starts_with('#')
            || ["notes", "note", "comment", "comments", "remarks", "remark"].contains(&word.as_str())
    }

    /// Whether a CSV of blocks has always read this heading, with or without a `#` before it.
    pub fn is_read_despite_its_mark(&self) -> bool {
        let is_early = |rank: usize| Kind::Blocks.about().tables[rank] != MORE_FOR_BLOCKS;
        self.text.starts_with('#') && self.among(&OF_KINDS[Kind::Blocks as usize]).is_some_and(|(it, _)| is_early(it))
    }

    pub fn is_name(&self) -> bool {
        self.whole == "name"
    }
}

fn names_another_unit(heading: &str, remark: &str) -> bool {
    let own = match heading {
        "every" => "day",
        "start_hour" | "end_hour" => "hour",
        "start_minute" | "end_minute" | "jitter_minutes" | "minutes" => "min",
        "endpoint:duration_seconds" => "sec",
        "facing" => return remark.starts_with("rad"),
        _ => return false,
    };
    ["sec", "min", "hour", "day", "week", "month", "year"].iter().any(|unit| *unit != own && remark.starts_with(unit))
}

impl Column {
    /// `own` is the designer's name after a prefix.
    pub fn new((name, place, form, _): &Heading, own: Option<&str>) -> Self {
        let keys = if place.is_empty() { name } else { place.trim_start_matches("../") };
        let path = keys.split('/').filter(|key| *key != ".").chain(own).map(str::to_owned).collect();
        Self { name, is_of_the_group: place.starts_with("../"), path, form: *form }
    }

    pub fn headed(kind: Kind, heading: &str) -> Option<Self> {
        Typed::new(heading).column(kind)
    }

    pub fn has_the_key_of(&self, other: &Self) -> bool {
        self.is_of_the_group == other.is_of_the_group && self.path == other.path
    }

    /// Whether a sheet may not have both.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let are_parts = matches!(
            (self.form, other.form),
            (Form::Part(_), Form::Part(_)) | (Form::Axis(_), Form::Axis(_)) | (Form::Opening(_), Form::Opening(_))
        );
        self.has_the_key_of(other) && !(are_parts && self.form != other.form)
    }

    /// Whether it names the NPCs who follow a schedule.
    pub fn is_of_followers(&self) -> bool {
        self.is_of_the_group && self.path == ["npcs"]
    }

    /// Null for a cell that says "no condition".
    pub fn read(&self, text: &str) -> Reading {
        let key = self.path.first().map_or("", String::as_str);
        let is_any = || ["all", "any"].iter().any(|word| word.eq_ignore_ascii_case(text));
        match self.form {
            Form::Count | Form::Waypoints | Form::Hours if text.starts_with('[') => cells::json(text),
            Form::Words | Form::Alternatives if text.starts_with(['[', '{']) => cells::json(text),
            Form::Words => Ok(text.into()),
            Form::Alternatives => Ok(vec![text].into()),
            Form::Chance => cells::chance(text),
            Form::Participants => Ok(cells::participants(text)),
            Form::Json => cells::json(text),
            Form::Keys => cells::keys(text),
            Form::Text | Form::FactValue | Form::Slot => Ok(text.into()),
            Form::Number | Form::Axis(_) | Form::Count => cells::number(text),
            Form::NumberOrName => Ok(text.parse::<u32>().map_or_else(|_| text.into(), Value::from)),
            Form::Flag => cells::flag(text),
            Form::Position => cells::position(text),
            Form::Clock => times::clock(text, key),
            Form::Opening("start") if let Ok(hours) = times::hours(text) => Ok(hours),
            Form::Opening(_) => times::opening(text),
            Form::Span => times::span(text),
            Form::Hhmm => times::hhmm(text),
            Form::Part(unit) => times::seconds(text, unit),
            Form::Hours => times::hours(text),
            Form::Days | Form::Seasons | Form::Dates | Form::Every | Form::FactTest if is_any() => Ok(Value::Null),
            Form::Days if ["daily", "everyday"].contains(&squeezed(text).as_str()) => Ok(Value::Null),
            Form::List | Form::Days | Form::Seasons | Form::Waypoints => Ok(cells::list(text).collect()),
            Form::Dates => cells::dates(text),
            Form::Every => cells::every(text),
            Form::FactTest => cells::fact_test(text),
            Form::FactDefault => Ok(cells::fact_default(text)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::sheet::kinds::Kind::*;

    #[test]
    fn every_key_of_the_contract_has_a_heading() {
        let contract: Value = serde_json::from_str(include_str!("../../../contracts/content.schema.json")).unwrap();
        let rows = [
            (Blocks, "block", ""),
            (Npcs, "npc", ""),
            (Locations, "location", ""),
            (Links, "link", ""),
            (Links, "when", "when"),
            (Items, "item", ""),
            (Items, "owner", "owner"),
            (Facts, "fact", ""),
            (Activities, "activity", ""),
            (Chains, "action", ""),
            (Chains, "item_filter", "item"),
            (Chains, "endpoint", "endpoint"),
            (Chains, "output", "output"),
            (Chains, "target", "target"),
            (Needs, "way", ""),
            (Seasons, "season", ""),
        ];
        let groups = [(Blocks, "schedule", ""), (Chains, "chain", ""), (Needs, "need", "")];
        let all = rows.map(|it| (it, false)).into_iter().chain(groups.map(|it| (it, true)));
        for ((kind, definition, under), is_of_the_group) in all {
            let columns = kind.about().tables.iter().copied().flatten().map(|heading| Column::new(heading, None));
            let paths: Vec<_> = columns.filter(|it| it.is_of_the_group == is_of_the_group).map(|it| it.path).collect();
            for key in contract["$defs"][definition]["properties"].as_object().unwrap().keys() {
                let path: Vec<String> = [under, key].into_iter().filter(|it| !it.is_empty()).map(Into::into).collect();
                let needs_none = is_of_the_group && (key == "meta" || Some(key.as_str()) == kind.about().parts);
                assert!(
                    needs_none || paths.iter().any(|it| it.starts_with(&path)),
                    "{definition} has no column for {key}"
                );
            }
        }
    }

    #[test]
    fn no_spelling_has_two_meanings_in_one_kind() {
        for kind in Kind::VARIANTS.iter().filter(|kind| **kind != Grid) {
            for heading @ (name, .., others) in kind.about().tables.iter().copied().flatten() {
                for spelt in others.split_whitespace().chain([*name]).filter(|_| !name.ends_with(':')) {
                    assert_eq!(Column::headed(*kind, spelt), Some(Column::new(heading, None)), "{kind:?} {spelt}");
                }
            }
        }
    }
}
