//! Content is the tables plus the repeatable files, put together afresh each time.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::builder::Tables;
use super::file::File;
use super::provenance::{Composition, RowName, Stretch, Tracer};
use super::report::Report;
use super::rows::{Origin, Rows, Run, Writing};
use super::settings;
use super::sheets::Followers;
use super::{Built, Project, Seed, Workers};
use crate::check::{self, Checked, Depth, Draft, EntityReader, Findings};
use crate::content::document::{Document, Entities, Head, Section, Writer, parsed};
use crate::content::{Names, ScheduleId, compile};
use crate::problem::{Code, Focus, InvalidContent, Problem, quoted};
use crate::source::Spellings;

type Keys = Map<String, Value>;

/// The sections whose words decide what the others' rows mean.
pub(super) const SPELLING_SECTIONS: [Section; 3] = [Section::Calendar, Section::Facts, Section::Activities];

/// One document, and where each part of it came from.
#[derive(Default)]
pub(super) struct Composed {
    pub document: Document,
    pub composition: Composition,
    /// What is wrong with rows that were not checked before.
    findings: Findings,
    /// By pointer, the rows that had a problem. What names them may have been refused, and be missing from the document.
    names: HashMap<String, RowName>,
    /// Blocks that belong to no schedule, and so are nowhere in the document.
    orphans: Vec<(Option<Origin>, RowName, Problem)>,
    has_unread_cells: bool,
}

/// A row of `blocks`.
struct Block {
    seq: i64,
    origin: Option<Origin>,
    keys: Keys,
    unread: Vec<Problem>,
}

pub(super) struct Composer {
    composed: Composed,
    reader: EntityReader,
    spellings: Spellings,
    /// By the index of their schedule.
    blocks: HashMap<usize, Vec<Block>>,
}

/// Notes a file's problems, and gives it back unless it is beyond reading.
fn noted<'s>(
    seed: &'s Seed,
    (file, problems): (Option<File>, Vec<Problem>),
    report: &mut Report,
) -> Option<(&'s Seed, File)> {
    let Some(mut file) = file else {
        report.add_unapplied(seed, problems, &seed.source.text);
        return None;
    };
    report.add_file(seed, problems, &mut file);
    Some((seed, file))
}

impl Composer {
    pub fn compose(mut tables: Tables, report: &mut Report, workers: Workers) -> Composed {
        let (reader, spellings) = (EntityReader::new(check::Origin::File, false), Spellings::new());
        let mut composer = Self { composed: Composed::default(), reader, spellings, blocks: HashMap::new() };
        let (sheets, plain): (Vec<_>, Vec<_>) = report.seeds.repeatable().iter().partition(|it| it.source.is_sheet());
        let mut files: Vec<_> = plain
            .into_iter()
            .filter_map(|seed| noted(seed, File::read(&seed.source, false, workers), report))
            .collect();
        let sheets: Vec<_> = sheets.into_iter().map(|seed| (seed, seed.source.parse_sheet())).collect();
        let is_of_a_sheet = |run: &Run| run.origin.as_ref().is_some_and(|it| it.writing != Writing::JsonOrSql);
        composer.composed.composition.has_sheets =
            !sheets.is_empty() || tables.sections[Section::Npcs].runs.values().any(is_of_a_sheet);

        for section in SPELLING_SECTIONS {
            files.iter().for_each(|(_, file)| composer.learn(section, &file.document.sections[section]));
            let entities = composer.read_table(section, std::mem::take(&mut tables.sections[section]));
            composer.learn(section, &entities);
            composer.composed.document.sections[section] = entities;
            for content in sheets.iter().filter_map(|(_, (content, _))| content.as_ref()) {
                composer.spellings.learn(section.name(), &content.document[section.name()]);
            }
        }
        for (seed, (content, problems)) in sheets {
            let file = content.map(|content| File::of_a_sheet(content, &composer.spellings, false));
            files.extend(noted(seed, (file, problems), report));
        }
        let followers = Followers::take_from(&mut tables.sections[Section::Npcs], &files);
        for section in Section::ALL.into_iter().filter(|section| !SPELLING_SECTIONS.contains(section)) {
            if section == Section::Schedules {
                composer.sort_blocks(&tables.blocks, &tables.sections[section]);
            }
            let entities = composer.read_table(section, std::mem::take(&mut tables.sections[section]));
            composer.composed.document.sections[section] = entities;
        }

        let mut composed = Composed { findings: composer.reader.findings, ..composer.composed };
        composed.document.states_its_format = true;
        for (seed, file) in &files {
            for section in Section::ALL {
                composed.add_repeatable(section, seed, &file.document.sections[section], report);
            }
        }
        followers.hand_out_schedules(&files, &mut composed, report);
        composed.composition.remarks = report.remarks();
        composed
    }

    fn learn(&mut self, section: Section, entities: &Entities) {
        if SPELLING_SECTIONS.contains(&section) {
            let mut values = entities.parsed::<Value>();
            let value = if section.is_a_list() { values.collect() } else { values.next().unwrap_or_default() };
            self.spellings.learn(section.name(), &value);
        }
    }

    /// Gives each block to its schedule.
    fn sort_blocks(&mut self, blocks: &Rows, schedules: &Rows) {
        let mut names: Names<ScheduleId> = Names::default();
        if !blocks.runs.is_empty() {
            schedules.each(|_, _, json| _ = names.push(&Head::of(Section::Schedules, json).id));
        }
        blocks.each(|seq, run, json| {
            let (origin, mut keys) = (blocks.origin_of(seq, run), parsed::<Keys>(json));
            if Origin::is_forgiving(origin.as_ref()) {
                self.spellings.forgive(&mut keys);
            }
            let unread = blocks.unread.get(&seq).cloned().unwrap_or_default();
            let nameless =
                || Problem::new(Code::Contract, "/schedule", "this block has no schedule", "give it a `schedule_id`");
            let schedule = keys.get("schedule").and_then(Value::as_str).ok_or_else(|| Box::new(nameless()));
            match schedule.and_then(|id| names.require(id, "/schedule")) {
                Ok(ScheduleId(index)) => {
                    self.blocks.entry(index as usize).or_default().push(Block { seq, origin, keys, unread })
                }
                Err(problem) => {
                    let orphan = |problem| (origin.clone(), RowName::of_a_block(&keys, None), problem);
                    self.composed.orphans.extend(unread.into_iter().chain([*problem]).map(orphan));
                }
            }
        });
    }

    fn read_table(&mut self, section: Section, rows: Rows) -> Entities {
        let (mut entities, mut readers) = (Writer::default(), rows.readers());
        for (&first_seq, run) in &rows.runs {
            let (first, origin) = (entities.count(), run.origin.clone());
            self.composed.composition.sections[section].push(Stretch { first, first_seq: Some(first_seq), origin });
            if rows.batches[run.batch].is_checked {
                entities.copy(&mut readers[run.batch], run.indexes.clone());
                continue;
            }
            for (steps, index) in run.indexes.clone().enumerate() {
                let (seq, json) = (first_seq + steps as i64, readers[run.batch].get_next(index).unwrap_or("{}"));
                let row = Row {
                    section,
                    index: entities.count(),
                    seq,
                    is_forgiving: Origin::is_forgiving(run.origin.as_ref()),
                };
                for problem in rows.unread.get(&seq).into_iter().flatten() {
                    self.refuse(&section.pointer(row.index), problem.clone());
                }
                self.read_row(row, json).iter().for_each(|json| entities.push(json));
            }
        }
        entities.finish()
    }

    /// For a cell of the row at that pointer.
    fn refuse(&mut self, row: &str, problem: Problem) {
        let rest = if row.matches('/').count() == 1 {
            problem.pointer.strip_prefix("/value").unwrap_or("")
        } else {
            &problem.pointer
        };
        self.reader.findings.refuse(Problem { pointer: format!("{row}{rest}"), ..problem });
        self.composed.has_unread_cells = true;
    }

    /// None for a setting with no value.
    fn read_row(&mut self, Row { section, index, seq, is_forgiving }: Row, json: &str) -> Option<String> {
        let is_whole = section.is_a_list() && section != Section::Schedules;
        if let Some(json) = (is_whole && !is_forgiving).then(|| self.reader.text(section, index, json)).flatten() {
            return Some(json);
        }
        let mut keys: Keys = parsed(json);
        // A sheet's schedule has its blocks inside it.
        let mut blocks = keys.shift_remove("blocks").unwrap_or_else(|| Value::Array(Vec::new()));
        if is_forgiving {
            self.spellings.forgive(&mut keys);
            let inside = blocks.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
            inside.for_each(|block| self.spellings.forgive(block));
        }
        let mut names = vec![(section.pointer(index), RowName::of(section, &keys))];
        let known = self.reader.findings.problems.len();
        if section == Section::Schedules {
            self.add_blocks(index, seq, &mut blocks, &mut names);
            keys.insert("blocks".to_owned(), blocks);
        }
        let entity = if section.is_a_list() { keys.into() } else { keys.shift_remove("value")? };
        let json = self.reader.value(section, index, entity);
        if self.reader.findings.problems.len() > known {
            self.composed.names.extend(names);
        }
        json
    }

    fn add_blocks(&mut self, schedule: usize, its_seq: i64, list: &mut Value, names: &mut Vec<(String, RowName)>) {
        let (Some(list), Some(blocks)) = (list.as_array_mut(), self.blocks.remove(&schedule)) else { return };
        let mut stretches: Vec<Stretch> = Vec::new();
        for Block { seq, origin, mut keys, unread } in blocks {
            let (first, pointer) = (list.len(), format!("/schedules/{schedule}/blocks/{}", list.len()));
            unread.into_iter().for_each(|problem| self.refuse(&pointer, problem));
            if stretches.last().is_none_or(|last| last.origin_of(first) != origin) {
                stretches.push(Stretch { first, first_seq: Some(seq), origin });
            }
            names.push((pointer, RowName::of_a_block(&keys, None)));
            keys.shift_remove("schedule");
            list.push(keys.into());
        }
        self.composed.composition.blocks.insert(its_seq, stretches);
    }
}

#[derive(Clone, Copy)]
struct Row {
    section: Section,
    /// In the document.
    index: usize,
    seq: i64,
    is_forgiving: bool,
}

pub(super) fn keep_one(other_file: Option<&str>) -> String {
    let other = other_file.map_or("a numbered seed, or was written by RPC".to_owned(), quoted);
    format!("the other is in {other}; a repeatable file replaces nothing, so keep one of them")
}

impl Composed {
    pub fn of(document: Document, composition: Composition) -> Self {
        Self { document, composition, ..Self::default() }
    }

    fn add_repeatable(&mut self, section: Section, seed: &Seed, entities: &Entities, report: &mut Report) {
        let first = self.document.sections[section].count();
        let origin = Origin::first_in(section, seed.number, Writing::of(&seed.source, section));
        if entities.count() == 0 {
            return;
        } else if !section.is_a_list() && first > 0 {
            return self.add_to_a_setting(section, origin, entities, report);
        }
        self.composition.sections[section].push(Stretch { first, first_seq: None, origin: Some(origin) });
        entities.parts().iter().for_each(|part| self.document.sections[section].push_part(part.clone()));
    }

    /// One of the two must be of a sheet, and they may share no key.
    fn add_to_a_setting(&mut self, section: Section, origin: Origin, more: &Entities, report: &mut Report) {
        let (old, new) = (settings::value_of(&self.document.sections[section]), settings::value_of(more));
        let has_a_sheet =
            self.composition.origin_of(section, 0).iter().chain([&origin]).any(|it| it.writing == Writing::Sheet);
        let (whole, is_a_part) = (section.pointer(0), has_a_sheet && new.is_object());
        let repeated = settings::keys_of(&new).find(|key| is_a_part && old.get(key).is_some());
        let mut problems = Vec::new();
        if is_a_part && repeated.is_none() {
            self.document.sections[section] = settings::joined(section, old, more, &mut problems);
            let pointers = settings::keys_of(&new).map(|key| (format!("{whole}/{key}"), origin.clone()));
            self.composition.keys_of_settings.extend(pointers);
        } else {
            let pointer = repeated.map_or(whole.clone(), |key| format!("{whole}/{key}"));
            let other = self.composition.origin_of_key(&pointer).or_else(|| self.composition.origin_of(section, 0));
            let message = format!("{} is given twice", quoted(repeated.map_or(section.name(), String::as_str)));
            let hint = keep_one(report.repeatable_named(other.as_ref()));
            problems.push(Problem::new(Code::DuplicateId, pointer, message, hint).on_key());
        }
        problems.into_iter().for_each(|problem| report.add_in_seed(origin.seed, problem));
    }

    /// `tables` are those that need not be compiled again.
    pub fn check(
        self,
        tables: compile::Tables,
        mut report: Report,
        depth: Depth,
        room: u64,
    ) -> Result<Built, InvalidContent> {
        let Self { document, composition, findings, names, orphans, has_unread_cells } = self;
        let is_whole = !report.has_errors() && !has_unread_cells && orphans.is_empty();
        let depth = if is_whole { depth } else { Depth::Errors };
        let draft = Draft { document: &document, findings, flawed: report.flawed.clone(), tables };
        let Checked { content, problems } = draft.check(depth, room);

        for (origin, name, mut problem) in orphans {
            if matches!(&problem.focus, Focus::Unknown(id) if content.schedules.names.find(id).is_some()) {
                problem.hint = "it is in a repeatable file, which SQL cannot change; add the block there".to_owned();
            }
            report.add_in_row(origin, || name, "", problem);
        }
        Tracer::new(&document, &composition, names).trace(problems.iter().cloned(), &mut report);
        Project { content, document, warnings: problems, depth }.unless_faulty(report.into_problems(), composition)
    }
}
