//! Sheets: one block a row, as spreadsheets really save them.

mod cells;
mod columns;
mod grid;
mod layout;
mod write;

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

pub use cells::{flag, number};
pub use grid::guarded;
pub use write::as_rows;

use super::{Shape, Source};
use crate::content::Id;
use crate::problem::{Code, Focus, Problem, quoted, segments};
use crate::time::Clock;
use columns::Column;
use grid::Row;
use layout::{Layout, Placed, in_cell, refusal};

/// Shows how one name was read: that of an NPC if any is not plain ASCII, else the first such cell or line.
fn guessed_encoding(encoding: &str, layout: Option<&Layout>, text: &str) -> Placed {
    let cells = layout.into_iter().flat_map(|layout| {
        let is_an_npc = |column: usize| matches!(layout.columns.get(column), Some(Some(Column::Npc)));
        layout.rows.iter().flat_map(|row| row.filled()).map(move |(column, cell)| (is_an_npc(column), cell))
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
    /// The document's `npcs` only say who follows which schedule. Words are as typed; see `Spellings`.
    pub(super) fn parse_sheet(&self) -> (Option<Value>, Vec<Problem>) {
        let mut problems = Vec::new();
        let layout = Layout::of(&self.text, &mut problems);
        let document = layout.as_ref().map(|layout| Sheet::read(layout, &mut problems).document());
        if let Shape::Sheet { guessed: Some(encoding) } = self.shape {
            problems.push(guessed_encoding(encoding, layout.as_ref(), &self.text));
        }
        (document, self.place(problems))
    }

    /// A cell that could not be read is missing from the document, and what follows from that is left out.
    pub(super) fn locate_in_sheet(&self, problems: Vec<Problem>) -> Vec<Problem> {
        let Some(layout) = Layout::of(&self.text, &mut Vec::new()) else { return Vec::new() };
        let sheet = Sheet::read(&layout, &mut Vec::new());
        let place = |problem: Problem| {
            let Some((row, column)) = sheet.cell_of(&segments(&problem.subject())) else {
                return Some((problem, 0..0));
            };
            let is_echo = sheet.faulty_rows.contains(&row.number) && matches!(problem.focus, Focus::Missing(_));
            let is_a_list = matches!(&problem.focus, Focus::Unknown(name) if name.contains(['|', ',']));
            let hint = (is_a_list && problem.pointer.ends_with("/location"))
                .then_some("list several under `location_choices`");
            let hint = hint.map_or_else(|| problem.hint.clone(), str::to_owned);
            (!is_echo).then(|| in_cell(row, column, Problem { hint, ..problem }))
        };
        self.place(problems.into_iter().filter_map(place).collect())
    }
}

struct Sheet<'a> {
    layout: &'a Layout,
    schedules: Vec<Plan<'a>>,
    /// Each with its schedule and its first row.
    npcs: Vec<(Id, Id, &'a Row)>,
    /// Indexes into those two.
    known: HashMap<(bool, Id), usize>,
    faulty_rows: HashSet<usize>,
    /// A fault that a whole column has is reported once.
    faulty_columns: HashSet<usize>,
}

struct Plan<'a> {
    keys: Value,
    rows: Vec<&'a Row>,
    blocks: Vec<(Value, &'a Row)>,
}

/// False if that would change a value that is there already.
fn merge(into: &mut Value, new: Value) -> bool {
    match (into, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.into_iter().all(|(key, it)| merge(old.entry(key).or_insert(Value::Null), it))
        }
        (old, new) if old.is_null() || *old == new => {
            *old = new;
            true
        }
        _ => false,
    }
}

fn nested(path: &[&str], value: Value) -> Value {
    path.iter().rev().fold(value, |inner, key| json!({*key: inner}))
}

impl<'a> Sheet<'a> {
    fn read(layout: &'a Layout, problems: &mut Vec<Placed>) -> Self {
        let (schedules, npcs, known, faulty_rows, faulty_columns) = Default::default();
        let mut sheet = Self { layout, schedules, npcs, known, faulty_rows, faulty_columns };
        let texts = |row: &'a Row| row.filled().map(|(index, cell)| (index, &cell.text));
        for row in layout.rows.iter().filter(|row| !texts(row).eq(texts(&layout.header))) {
            match (row.cells.iter().position(|cell| cell.is_broken), &texts(row).take(2).collect::<Vec<_>>()[..]) {
                (Some(column), _) => {
                    let problem = Problem::new(
                        Code::Syntax,
                        "",
                        "its opening quote has no closing one at its end",
                        "close it; a quote inside is written twice",
                    );
                    problems.push(in_cell(row, column, problem));
                }
                (_, []) => {}
                (_, [(_, only)]) if only.starts_with('#') || only.starts_with("//") => {}
                (_, [(column, first), _]) if first.starts_with('#') && !row.cells[*column].is_guarded => {
                    let cure = "put a space after the `#` to skip the row, or an apostrophe before it to keep it";
                    let is_a_remark = *first == "#" || first.starts_with("# ");
                    problems.extend(
                        (!is_a_remark).then(|| refusal(row, *column, "this could be a remark or a name", cure)),
                    );
                }
                (_, [(column, _)]) => problems.push(refusal(
                    row,
                    *column,
                    "this row has nothing else",
                    "fill it in, or start the cell with `#` to make it a remark",
                )),
                _ => sheet.read_row(row, problems),
            }
        }
        sheet
    }

    fn read_row(&mut self, row: &'a Row, problems: &mut Vec<Placed>) {
        let cells = self.read_cells(row, problems);
        let owner = |wanted| {
            cells
                .iter()
                .find(|(_, column, _)| **column == wanted)
                .and_then(|(index, _, it)| Some((*index, Id::from(it.as_str()?))))
        };
        let npc = owner(Column::Npc);
        let Some((_, schedule)) = owner(Column::Schedule).or(npc.clone()) else {
            let column = self.layout.column_of(row, &["id".to_owned()], false).unwrap_or(0);
            return problems.push(refusal(
                row,
                column,
                "this row does not say whose it is",
                "repeat the name on every row; merged cells are saved as empty",
            ));
        };
        if let Some((column, npc)) = npc {
            let index = *self.known.entry((true, npc.clone())).or_insert(self.npcs.len());
            match self.npcs.get(index) {
                None => self.npcs.push((npc, schedule.clone(), row)),
                Some((_, other, _)) if *other == schedule => {}
                Some((_, other, _)) => problems.push(refusal(
                    row,
                    column,
                    format!("{} follows schedule {} already", quoted(&npc), quoted(other)),
                    "an NPC has one schedule",
                )),
            }
        }
        let index = *self.known.entry((false, schedule.clone())).or_insert(self.schedules.len());
        self.schedules.extend((index == self.schedules.len()).then(|| Plan {
            keys: json!({"id": schedule}),
            rows: Vec::new(),
            blocks: Vec::new(),
        }));
        let plan = &mut self.schedules[index];
        plan.rows.push(row);

        let (mut block, mut times) = (Value::Object(Map::new()), Vec::<(&str, usize, i64)>::new());
        for (index, column, value) in cells {
            let is_sound = match column {
                Column::Npc | Column::Schedule => true,
                Column::OfSchedule(_) => merge(&mut plan.keys, nested(&column.path(), value)),
                Column::OfBlock(_) => merge(&mut block, nested(&column.path(), value)),
                Column::Time(key, _) => {
                    times.push((key, index, value.as_i64().unwrap_or(0)));
                    true
                }
                Column::Axis(axis) => {
                    let mut numbers = block["position"].as_array().cloned().unwrap_or_else(|| vec![Value::Null; 2]);
                    numbers.resize(numbers.len().max(axis + 1), Value::Null);
                    numbers[*axis] = value;
                    block["position"] = numbers.into();
                    true
                }
            };
            problems.extend((!is_sound).then(|| {
                refusal(row, index, "another cell gives this another value", "make them agree, or leave one empty")
            }));
        }
        // An hour and a minute may each have a column.
        for (key, index, _) in &times {
            let seconds =
                times.iter().filter(|(other, ..)| other == key).fold(0_i64, |sum, (.., it)| sum.saturating_add(*it));
            match Clock::after_midnight(seconds) {
                Some(clock) => block[key] = clock.to_string().into(),
                None if self.faulty_rows.insert(row.number) => problems.push(refusal(
                    row,
                    *index,
                    "this is not a time from 00:00 to 48:00",
                    "look at the unit in the heading",
                )),
                None => {}
            }
        }
        let has_a_block = row.filled().any(|(index, _)| {
            self.layout.columns.get(index).is_some_and(|it| it.as_ref().is_some_and(Column::is_of_the_block))
        });
        if has_a_block {
            plan.blocks.push((block, row));
        }
    }

    fn read_cells(&mut self, row: &Row, problems: &mut Vec<Placed>) -> Vec<(usize, &'a Column, Value)> {
        let (layout, mut cells) = (self.layout, Vec::new());
        for (index, cell) in row.filled() {
            let Some(column) = layout.columns.get(index).and_then(Option::as_ref) else {
                let has_no_heading = layout.header.cells.get(index).is_none_or(|it| it.text.is_empty());
                if has_no_heading && self.faulty_columns.insert(index) {
                    let hint = "give the column one; if the cell before it goes on here, put that in double quotes";
                    problems.push(refusal(
                        row,
                        index,
                        format!("{} is in a column without a heading", quoted(&cell.text)),
                        hint,
                    ));
                }
                continue;
            };
            match if cell.is_guarded {
                column.read(&cell.text)
            } else {
                cells::no_error_value(&cell.text).and_then(|()| column.read(&cell.text))
            } {
                Ok(Value::Null) => {}
                Ok(value) => cells.push((index, column, value)),
                Err((fault, cure)) => {
                    self.faulty_rows.insert(row.number);
                    if fault != cells::BARE_NUMBER || self.faulty_columns.insert(index) {
                        problems.push(refusal(row, index, format!("{} {fault}", quoted(&cell.text)), cure));
                    }
                }
            }
        }
        cells
    }

    fn document(self) -> Value {
        let schedules = self.schedules.into_iter().map(|Plan { mut keys, blocks, .. }| {
            keys["blocks"] = blocks.into_iter().map(|(block, _)| block).collect();
            keys
        });
        let npcs = self.npcs.into_iter().map(|(id, schedule, _)| json!({"id": id, "schedule": schedule}));
        json!({"schedules": schedules.collect::<Value>(), "npcs": npcs.collect::<Value>()})
    }

    fn cell_of(&self, path: &[String]) -> Option<(&'a Row, usize)> {
        let [section, index, rest @ ..] = path else { return None };
        let (index, layout) = (index.parse::<usize>().ok()?, self.layout);
        let owner_column = |row| layout.column_of(row, &["id".to_owned()], false).unwrap_or(0);
        if section == "npcs" {
            return Some((self.npcs.get(index)?.2, layout.columns.iter().position(|it| *it == Some(Column::Npc))?));
        }
        let plan = self.schedules.get(index)?;
        if let [blocks, index, keys @ ..] = rest
            && blocks == "blocks"
        {
            let row = plan.blocks.get(index.parse::<usize>().ok()?)?.1;
            return Some((row, layout.column_of(row, keys, true).unwrap_or_else(|| owner_column(row))));
        }
        let filled = |row: &&'a Row| {
            layout
                .column_of(row, rest, false)
                .filter(|it| row.filled().any(|(index, _)| index == *it))
                .map(|it| (*row, it))
        };
        plan.rows.iter().find_map(filled).or_else(|| plan.rows.first().map(|row| (*row, owner_column(row))))
    }
}
