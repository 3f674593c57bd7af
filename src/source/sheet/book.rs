//! The rows of a file's sheets, gathered into the sections of a document, each with the place that it came from.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::columns::{Form, Typed};
use super::faults::Fault;
use super::grid::Timeline;
use super::kinds::{EACH_SETTING, Kind};
use super::layout::Layout;
use super::record::{self, Record, disagreement, merge, nested};
use super::rows::Row;
use crate::content::document::{BySection, Section};
use crate::content::{Id, normalised};
use crate::problem::{Code, Problem, quoted, suggest};
use crate::time::Calendar;

/// A row, and one cell of it if all that it gave comes from there.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub layout: &'a Layout<'a>,
    pub row: &'a Row,
    pub column: Option<usize>,
    /// One of its cells could not be read.
    pub is_faulty: bool,
}

impl<'a> Place<'a> {
    fn refusal(self, column: usize, message: impl Into<String>, hint: impl Into<String>) -> Fault<'a> {
        self.layout.tab.refusal(self.row, column, message, hint)
    }
}

pub struct Entry<'a> {
    pub keys: Value,
    /// A schedule, chain or need has several.
    pub rows: Vec<Place<'a>>,
    /// Its blocks, actions or ways.
    pub parts: Vec<(Value, Place<'a>)>,
}

#[derive(Default)]
pub struct Book<'a> {
    /// Under `Calendar` are the seasons.
    pub sections: BySection<Vec<Entry<'a>>>,
    /// Each setting's path in the document and its value.
    pub settings: Vec<(Vec<String>, Value, Place<'a>)>,
    /// The NPCs that rows of blocks name and no row declares, each with its schedule.
    pub followers: Vec<(Id, Id, Place<'a>)>,
    /// Indexes into `sections`, for those of several rows, and into `followers`.
    groups: HashMap<(Section, Id), usize>,
    followed: HashMap<Id, usize>,
    /// By the index of their schedule, the ids that grids have given to blocks.
    block_ids: HashMap<(usize, String), usize>,
    /// By tab, once an NPC has had two schedules there.
    row_ids: HashMap<usize, Option<String>>,
}

impl<'a> Book<'a> {
    pub fn read(layouts: &'a [Layout<'a>], faults: &mut Vec<Fault<'a>>) -> Self {
        let mut book = Self::default();
        // A grid needs the week, which is a setting.
        let (settings, others): (Vec<_>, Vec<_>) = layouts.iter().partition(|it| it.kind == Kind::Settings);
        for layout in settings.into_iter().chain(others) {
            let timeline = if layout.kind == Kind::Grid { Timeline::of(layout, &book.week(), faults) } else { None };
            for row in &layout.rows {
                let Some(record) = Record::of(layout, row, faults) else { continue };
                let place = Place { layout, row, column: None, is_faulty: record.is_faulty };
                match (layout.kind, layout.kind.about().parts) {
                    (Kind::Settings, _) => book.add_setting(place, faults),
                    (Kind::Times, _) => book.add_time(record, place, faults),
                    (_, Some(_)) => book.add_part(record, place, timeline.as_ref(), faults),
                    (_, None) => book.add_entity(record, place),
                }
            }
        }
        book.hand_out_schedules(faults);
        book
    }

    fn week(&self) -> Vec<String> {
        let own = self.settings.iter().find(|(path, ..)| *path == ["calendar", "weekdays"]);
        let own = own.and_then(|(_, days, _)| serde_json::from_value(days.clone()).ok());
        own.unwrap_or_else(|| Calendar::default().weekdays().to_vec())
    }

    fn add_entity(&mut self, record: Record, place: Place<'a>) {
        let Some(mut keys) = record.keys else { return };
        // With a list of values it is text, even if it reads as a number or as yes.
        let typed = place.layout.columns().find(|(_, it)| it.form == Form::FactDefault && keys.get("values").is_some());
        if let Some(cell) = typed.and_then(|(column, _)| place.row.cell(column)) {
            let mut values = keys["values"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let is_listed = values.clone().any(|value| value == cell.text);
            let listed = values.find(|value| !is_listed && value.to_lowercase() == cell.text.to_lowercase());
            keys["default"] = listed.unwrap_or(&cell.text).to_owned().into();
        }
        self.sections[place.layout.kind.about().section].push(Entry { keys, rows: vec![place], parts: Vec::new() });
    }

    fn add_setting(&mut self, place: Place<'a>, faults: &mut Vec<Fault<'a>>) {
        let Place { layout, row, .. } = place;
        let [name, value] =
            ["setting", "value"].map(|key| layout.columns().find(|(_, it)| it.name == key).map_or(0, |it| it.0));
        let Some(typed) = row.cell(name).map(|cell| cell.text.as_str()) else {
            return faults.push(place.refusal(name, "this row does not say which setting it is", "name it"));
        };
        let Some(column) = Typed::new(typed).setting() else {
            let hint = suggest(&typed.replace(' ', "_"), EACH_SETTING.iter().map(|(name, ..)| *name));
            return faults.push(place.refusal(
                name,
                format!("there is no setting {}", quoted(typed)),
                hint.unwrap_or_default(),
            ));
        };
        if self.is_set(&column.path) {
            return faults.push(set_twice(place, name, typed));
        }
        let read =
            row.cell(value).filter(|_| !place.is_faulty).map(|cell| record::read(layout, row, cell, &column, faults));
        let place = Place { column: Some(value), ..place };
        self.settings.extend(read.filter(|it| !it.is_null()).map(|it| (column.path, it, place)));
    }

    fn is_set(&self, path: &[String]) -> bool {
        self.settings.iter().any(|(own, ..)| own == path)
    }

    /// Each of the row's times is a setting, under its season or `default`.
    fn add_time(&mut self, record: Record, place: Place<'a>, faults: &mut Vec<Fault<'a>>) {
        let Some(keys) = record.keys.filter(|_| !place.is_faulty) else { return };
        let column =
            |path: &[&str]| place.layout.columns().find(|(_, it)| it.path == path).map_or(0, |(index, _)| index);
        let listed =
            keys["seasons"].as_array().map_or(vec!["default"], |all| all.iter().filter_map(Value::as_str).collect());
        let own = listed.into_iter().map(|season| (season, &keys["time"], column(&["time"])));
        let by_season = keys["by_season"].as_object().into_iter().flatten();
        let by_season = by_season.map(|(season, time)| (season.as_str(), time, column(&["by_season", season])));
        let times: Vec<_> = own.chain(by_season).filter(|(_, time, _)| !time.is_null()).collect();
        let Some(name) = keys["name"].as_str().filter(|_| !times.is_empty()) else {
            let lacking = column(&[if times.is_empty() { "time" } else { "name" }]);
            return faults.push(place.refusal(
                lacking,
                "this row needs a name and a time",
                "write it like `sunrise` and `06:00`",
            ));
        };
        for (season, time, index) in times {
            let path = ["calendar", "times", name, season].map(str::to_owned).to_vec();
            match self.is_set(&path) {
                true => faults.push(set_twice(place, index, name)),
                false => self.settings.push((path, time.clone(), Place { column: Some(index), ..place })),
            }
        }
    }

    fn add_part(&mut self, record: Record, place: Place<'a>, timeline: Option<&Timeline>, faults: &mut Vec<Fault<'a>>) {
        let (Place { layout, row, .. }, (column, npcs)) = (place, &record.followers);
        let named = record.of_the_group.iter().find_map(|(_, keys)| keys.get("id")?.as_str()).map(Id::from);
        let mut owners: Vec<Id> = named.clone().map_or_else(|| npcs.clone(), |id| vec![id]);
        let mut seen = HashSet::new();
        owners.retain(|id| seen.insert(id.clone()));
        if owners.is_empty() && !(record.is_faulty && row.cell(layout.owner(row)).is_some()) {
            let hint = match layout.tab.is_of_a_workbook {
                true => "repeat the name on every row, or merge its cell down over them",
                false => "repeat the name on every row: a CSV loses merged cells, which a workbook keeps",
            };
            faults.push(place.refusal(layout.owner(row), "this row does not say whose it is", hint));
        }
        for npc in npcs {
            self.follow(npc, named.as_ref().unwrap_or(npc), Place { column: Some(*column), ..place }, faults);
        }
        let mut parts = match (record.keys, layout.kind) {
            (Some(keys), Kind::Grid) => timeline
                .map(|it| it.blocks(row, &keys))
                .unwrap_or_default()
                .into_iter()
                .map(|(block, column)| (block, Place { column: Some(column), ..place }))
                .collect(),
            (keys, _) => Vec::from_iter(keys.map(|keys| (keys, place))),
        };
        if layout.kind == Kind::Blocks && !layout.columns().any(|(_, it)| it.name == "activity") {
            parts.iter_mut().for_each(|(block, _)| _ = merge(block, json!({"activity": "idle"})));
        }
        let section = layout.kind.about().section;
        for (turn, id) in owners.iter().enumerate() {
            let entries = &mut self.sections[section];
            let index = *self.groups.entry((section, id.clone())).or_insert(entries.len());
            entries.extend((index == entries.len()).then(|| Entry {
                keys: json!({"id": id}),
                rows: Vec::new(),
                parts: Vec::new(),
            }));
            let entry = &mut entries[index];
            entry.rows.push(place);
            for (column, keys) in
                record.of_the_group.iter().filter(|(it, _)| layout.column(*it).is_some_and(|it| it.path != ["id"]))
            {
                faults.extend((!merge(&mut entry.keys, keys.clone())).then(|| disagreement(layout, row, *column)));
            }
            let mut own = if turn + 1 == owners.len() { std::mem::take(&mut parts) } else { parts.clone() };
            for (block, _) in own.iter_mut().filter(|_| layout.kind == Kind::Grid) {
                let id = block["id"].as_str().unwrap_or_default().to_owned();
                let count = self.block_ids.entry((index, id.clone())).and_modify(|it| *it += 1).or_insert(1);
                if *count > 1 {
                    block["id"] = format!("{id}-{count}").into();
                }
            }
            entry.parts.append(&mut own);
        }
    }

    fn follow(&mut self, npc: &Id, schedule: &Id, place: Place<'a>, faults: &mut Vec<Fault<'a>>) {
        let index = *self.followed.entry(npc.clone()).or_insert(self.followers.len());
        match self.followers.get(index) {
            None => self.followers.push((npc.clone(), schedule.clone(), place)),
            Some((_, other, _)) if other == schedule => {}
            Some((_, other, _)) => {
                let message = format!("{} follows schedule {} already", quoted(npc), quoted(other));
                let fault = |hint: &str| place.refusal(place.column.unwrap_or(0), message, hint);
                faults.push(
                    match self.row_ids.entry(place.layout.tab.index).or_insert_with(|| cure_for_row_ids(place.layout)) {
                        Some(cure) => fault(cure).caused_by(cure),
                        None => fault("an NPC has one schedule; put all of its blocks in that one"),
                    },
                );
            }
        }
    }

    /// An NPC that a row declares gets its schedule there, and is no follower any more.
    fn hand_out_schedules(&mut self, faults: &mut Vec<Fault<'a>>) {
        let mut declared = HashSet::new();
        for Entry { keys, .. } in self.sections[Section::Npcs].iter_mut().filter(|_| !self.followers.is_empty()) {
            let Some(index) = keys["id"].as_str().and_then(|id| self.followed.get(&Id::from(id))) else { continue };
            let (npc, schedule, place) = &self.followers[*index];
            if let Some(own) = keys["schedule"].as_str().filter(|own| normalised(own) != schedule.as_str()) {
                let fault =
                    place.layout.tab.fault_in(place.row, place.column.unwrap_or(0), overruled(npc, own, String::new()));
                faults.push(fault.caused_by("overruled"));
            }
            keys["schedule"] = schedule.as_str().into();
            declared.insert(npc.clone());
        }
        self.followers.retain(|(npc, ..)| !declared.contains(npc));
    }

    /// Its `npcs` end with the followers.
    pub fn document(mut self) -> Value {
        let mut document = Value::Object(Map::new());
        for section in Section::ALL {
            let entities =
                std::mem::take(&mut self.sections[section]).into_iter().map(|Entry { mut keys, rows, parts }| {
                    if let Some(key) = rows[0].layout.kind.about().parts {
                        keys[key] = parts.into_iter().map(|(part, _)| part).collect();
                    }
                    keys
                });
            let followers = self.followers.iter().filter(|_| section == Section::Npcs);
            let all: Vec<Value> =
                entities.chain(followers.map(|(id, it, _)| json!({"id": id, "schedule": it}))).collect();
            match section {
                _ if all.is_empty() => {}
                Section::Calendar => document["calendar"] = json!({"seasons": all}),
                _ => document[section.name()] = all.into(),
            }
        }
        self.settings.into_iter().for_each(|(path, value, _)| _ = merge(&mut document, nested(&path, value)));
        let times = document
            .pointer_mut("/calendar/times")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(Map::values_mut);
        for time in times.filter(|it| it.as_object().is_some_and(|seasons| seasons.keys().eq(["default"]))) {
            *time = time["default"].take();
        }
        document
    }
}

fn set_twice<'a>(Place { layout, row, .. }: Place<'a>, column: usize, name: &str) -> Fault<'a> {
    let problem = Problem::new(Code::DuplicateKey, "", format!("{} is set twice", quoted(name)), "keep one of them");
    layout.tab.fault_in(row, column, problem)
}

/// None unless each row has a schedule of its own.
fn cure_for_row_ids(layout: &Layout) -> Option<String> {
    let (column, _) = layout.columns().find(|(_, it)| it.name == "schedule" && layout.kind == Kind::Blocks)?;
    let (mut seen, heading) = (HashSet::new(), quoted(layout.heading(column)));
    let are_unique = layout.rows.iter().filter_map(|row| row.cell(column)).all(|cell| seen.insert(&cell.text));
    are_unique.then(|| {
        format!("each row has a name of its own under {heading}; if those name the rows, head that column `id`")
    })
}

pub fn overruled(npc: &str, own: &str, pointer: String) -> Problem {
    let message =
        format!("this sheet gives {} a schedule, so the {} of its entry has no effect", quoted(npc), quoted(own));
    Problem::new(Code::NoEffect, pointer, message, "remove one of them; to add to a schedule, `extend` it")
}
