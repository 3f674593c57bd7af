//! From a pointer into the whole document back to the file, statement or row that it came from.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::columns::{BLOCKS, Table};
use super::compose::keep_one;
use super::report::Report;
use super::rows::Origin;
use super::{Built, Project, Seeds};
use crate::content::Id;
use crate::content::document::{BySection, Document, Head, Reader, Section, parsed};
use crate::problem::{Code, Problem, StoredProblem, listed, quoted, segments};

/// Entities that follow each other in a document and in their origin. It lasts until the next.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Stretch {
    /// The index of the first.
    pub first: usize,
    /// None for those of a repeatable file, which are in no table.
    pub first_seq: Option<i64>,
    pub origin: Option<Origin>,
}

impl Stretch {
    pub fn origin_of(&self, index: usize) -> Option<Origin> {
        self.origin.as_ref().map(|origin| origin.after(index - self.first))
    }
}

fn stretch_of(stretches: &[Stretch], index: usize) -> Option<&Stretch> {
    stretches[..stretches.partition_point(|stretch| stretch.first <= index)].last()
}

/// How a document was put together. With it, the same tables and files need not be read again.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Composition {
    pub(super) sections: BySection<Vec<Stretch>>,
    /// By the `seq` of a schedule, those of its blocks, if they were rows of their own.
    pub(super) blocks: BTreeMap<i64, Vec<Stretch>>,
    /// The warnings that the repeatable files gave by themselves, each with its seed's number.
    pub(super) remarks: Vec<(i64, StoredProblem)>,
    /// A sheet has a say in which NPCs there are, so they are not simply the rows and then the files.
    pub(super) has_sheets: bool,
    /// The pointers of the keys that a sheet has added to a setting of another file.
    pub(super) keys_of_settings: Vec<(String, Origin)>,
}

impl Composition {
    /// For a document that has no tables or files behind it.
    pub(super) fn of_a_revision() -> Self {
        let mut composition = Self::default();
        for section in Section::ALL {
            composition.sections[section].push(Stretch { first: 0, first_seq: Some(1), origin: None });
        }
        composition
    }

    pub(super) fn origin_of(&self, section: Section, index: usize) -> Option<Origin> {
        stretch_of(&self.sections[section], index)?.origin_of(index)
    }

    pub(super) fn origin_of_key(&self, pointer: &str) -> Option<Origin> {
        self.keys_of_settings.iter().find(|(key, _)| pointer.starts_with(key)).map(|(_, origin)| origin.clone())
    }

    fn origin_of_block(&self, schedule: usize, block: usize) -> Option<Origin> {
        let stretch = stretch_of(&self.sections[Section::Schedules], schedule)?;
        let seq = stretch.first_seq.map(|first| first + (schedule - stretch.first) as i64);
        if let Some(own) = seq.and_then(|seq| self.blocks.get(&seq)) {
            return stretch_of(own, block)?.origin_of(block);
        }
        let origin = stretch.origin_of(schedule)?;
        let list = origin.list.as_ref().map(|list| format!("{list}/{}/blocks", origin.position));
        Some(if list.is_some() { Origin { list, position: block as i64, ..origin } } else { origin })
    }

    /// Places the project's warnings in the seeds, which are as they were when it was composed.
    pub fn recall(self, project: Project, seeds: &Seeds) -> Built {
        let mut report = Report::new(seeds, None);
        report.add_remarks(&self.remarks);
        Tracer::new(&project.document, &self, HashMap::new()).trace(project.warnings.iter().cloned(), &mut report);
        Built { warnings: report.into_problems(), project, composition: self }
    }
}

/// What a message calls a row. One statement may write hundreds.
#[derive(Clone)]
pub(super) struct RowName {
    table: &'static Table,
    label: String,
}

impl RowName {
    fn new(table: &'static Table, parts: [Option<&str>; 2]) -> Self {
        Self { table, label: listed(parts.into_iter().flatten()) }
    }

    pub fn of(section: Section, keys: &Map<String, Value>) -> Self {
        let text = |key| keys.get(key).and_then(Value::as_str);
        let parts = match section {
            Section::Links => [text("from"), text("to")],
            _ if section.is_a_list() => [text("id"), None],
            _ => [Some(section.name()), None],
        };
        Self::new(Table::of(section), parts)
    }

    /// `schedule` is for a block that does not name its own.
    pub fn of_a_block(keys: &Map<String, Value>, schedule: Option<&str>) -> Self {
        let text = |key| keys.get(key).and_then(Value::as_str);
        Self::new(&BLOCKS, [text("schedule").or(schedule), text("id").or(text("start"))])
    }

    /// The problem with its table, row and column named. `entity` is the row's pointer, from which the problem's starts.
    pub fn in_sql_terms(self, entity: &str, mut problem: Problem) -> Problem {
        let key = segments(&problem.subject()).into_iter().next().unwrap_or_default();
        let columns = self.table.columns_holding(&key);
        let row = if self.label.is_empty() { String::new() } else { format!(", row {}", self.label) };
        let column = if columns.is_empty() { String::new() } else { format!(", column {}", listed(columns)) };
        problem.message += &format!(" (table {}{row}{column})", quoted(self.table.name));
        Problem { pointer: format!("{entity}{}", problem.pointer), ..problem }
    }
}

pub(super) struct Tracer<'a> {
    document: &'a Document,
    composition: &'a Composition,
    names: HashMap<String, RowName>,
    readers: HashMap<Section, Reader<'a>>,
    /// For each entity that repeats an id, the last one before it with that id.
    twins: HashMap<Section, HashMap<usize, usize>>,
}

impl<'a> Tracer<'a> {
    pub fn new(document: &'a Document, composition: &'a Composition, names: HashMap<String, RowName>) -> Self {
        Self { document, composition, names, readers: HashMap::new(), twins: HashMap::new() }
    }

    pub fn trace(&mut self, problems: impl Iterator<Item = Problem>, report: &mut Report) {
        for problem in problems.filter(|problem| !report.may_be_unapplied(problem)).collect::<Vec<_>>() {
            let Some((section, index, rest)) = Section::entity_at(&problem.pointer) else {
                self.trace_to_a_list(problem, report);
                continue;
            };
            let in_block = rest.strip_prefix("/blocks/").filter(|_| section == Section::Schedules).and_then(|rest| {
                let (listed, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                Some((listed.parse::<usize>().ok()?, rest))
            });
            let (block, rest) = in_block.map_or((None, rest), |(block, rest)| (Some(block), rest));
            let origin = match block {
                Some(block) => self.composition.origin_of_block(index, block),
                None => self
                    .composition
                    .origin_of_key(&problem.pointer)
                    .or_else(|| self.composition.origin_of(section, index)),
            };
            let entity = problem.pointer[..problem.pointer.len() - rest.len()].to_owned();
            let mut problem = Problem { pointer: rest.to_owned(), ..problem.clone() };
            if problem.code == Code::DuplicateId && block.is_none() && ["", "/id"].contains(&problem.pointer.as_str()) {
                problem.hint = self.cure_for_a_twin(section, index, report).unwrap_or(problem.hint);
            }
            report.add_in_row(origin, || self.name_of(&entity, section, index, block), &entity, problem);
        }
    }

    /// A problem of a whole section goes to the file of its last entity.
    fn trace_to_a_list(&self, problem: Problem, report: &mut Report) {
        let section = problem.pointer.strip_prefix('/').and_then(|name| name.parse::<Section>().ok());
        let origin = section.and_then(|it| self.composition.sections[it].last()?.origin.as_ref());
        match origin.filter(|origin| origin.list.is_some() && report.seeds.get(origin.seed).is_some()) {
            Some(origin) => report.add_in_seed(origin.seed, problem),
            None => report.add_without_a_seed(problem),
        }
    }

    /// For an entity of a repeatable file whose id another file has too.
    fn cure_for_a_twin(&mut self, section: Section, index: usize, report: &Report) -> Option<String> {
        let own_file = report.repeatable_named(self.composition.origin_of(section, index).as_ref())?;
        let twins = self.twins.entry(section).or_insert_with(|| {
            let (mut seen, mut twins) = (HashMap::<Id, usize>::new(), HashMap::new());
            self.document.sections[section].each(|index, json| {
                let earlier = Head::of(section, json).identities(section).filter_map(|id| seen.insert(id, index)).max();
                twins.extend(earlier.map(|earlier| (index, earlier)));
            });
            twins
        });
        let other_file = report.repeatable_named(self.composition.origin_of(section, *twins.get(&index)?).as_ref());
        let addition = "; to add blocks to it from here, give this schedule another id and a `for` that names the other under `schedules`";
        (other_file != Some(own_file))
            .then(|| keep_one(other_file) + if section == Section::Schedules { addition } else { "" })
    }

    fn name_of(&mut self, entity: &str, section: Section, index: usize, block: Option<usize>) -> RowName {
        if let Some(name) = self.names.get(entity) {
            return name.clone();
        }
        let reader = self.readers.entry(section).or_insert_with(|| self.document.sections[section].reader());
        let (json, nothing): (Value, _) = (reader.get(index).map(parsed).unwrap_or_default(), Map::new());
        match block {
            Some(block) => {
                RowName::of_a_block(json["blocks"][block].as_object().unwrap_or(&nothing), json["id"].as_str())
            }
            None => RowName::of(section, json.as_object().unwrap_or(&nothing)),
        }
    }
}
