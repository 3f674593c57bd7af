//! One content table in memory: entities in the order of their `seq`, each with the place that last wrote it.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::content::document::{Entities, Reader, Section, Writer};
use crate::problem::Problem;
use crate::source::Source;

/// Where a row is written.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Origin {
    /// A write by RPC has a number below 0.
    pub seed: i64,
    /// For JSON or a sheet, the pointer of the list that the row came from. It is empty for a setting.
    pub list: Option<String>,
    /// The row's index in that list; for SQL, the statement's byte offset.
    pub position: i64,
    pub writing: Writing,
}

/// What kind of text a row was written in. A database keeps its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, strum::FromRepr)]
#[repr(u8)]
pub enum Writing {
    JsonOrSql = 0,
    /// An NPC of a sheet is a follower: it has only a schedule, and gives way to any other row with its id.
    Sheet = 1,
    /// A sheet of NPCs, which declares them as JSON does.
    Roster = 2,
}

impl Writing {
    /// For the entities that a file declares in that section.
    pub fn of(source: &Source, section: Section) -> Self {
        match (source.is_sheet(), section) {
            (false, _) => Self::JsonOrSql,
            (true, Section::Npcs) => Self::Roster,
            (true, _) => Self::Sheet,
        }
    }
}

impl Origin {
    /// That of the row so many later, of the same list or statement.
    pub fn after(&self, rows: usize) -> Self {
        Self { position: self.position + if self.list.is_some() { rows as i64 } else { 0 }, ..self.clone() }
    }

    /// That of the first entity of a section of a JSON file or a sheet.
    pub fn first_in(section: Section, seed: i64, writing: Writing) -> Self {
        let list = if section.is_a_list() { format!("/{}", section.name()) } else { String::new() };
        Self { seed, list: Some(list), position: 0, writing }
    }

    /// In SQL and sheets, words are as typed. What they mean depends on files that may still change.
    pub fn is_forgiving(origin: Option<&Self>) -> bool {
        origin.is_none_or(|origin| origin.list.is_none() || origin.writing != Writing::JsonOrSql)
    }
}

/// Entities that came together: from one file, or out of the database.
pub(super) struct Batch {
    pub entities: Entities,
    /// If not, they are any JSON, and have yet to meet the contract.
    pub is_checked: bool,
}

/// Rows that follow each other in the table, in a batch and in their origin. A million NPCs of one file are one run.
#[derive(Clone)]
pub(super) struct Run {
    pub batch: usize,
    pub indexes: Range<usize>,
    /// That of the first. None for rows that were written by hand.
    pub origin: Option<Origin>,
}

#[derive(Default)]
pub struct Rows {
    /// By the `seq` of the first row.
    pub(super) runs: BTreeMap<i64, Run>,
    pub(super) batches: Vec<Batch>,
    /// By `seq`, the cells that could not be read. Their pointers start at the entity.
    pub(super) unread: HashMap<i64, Vec<Problem>>,
}

impl Rows {
    pub(super) fn last_seq(&self) -> Option<i64> {
        self.runs.last_key_value().map(|(first, run)| first + (run.indexes.len() as i64 - 1))
    }

    pub(super) fn add_batch(&mut self, entities: Entities, is_checked: bool) -> usize {
        self.batches.push(Batch { entities, is_checked });
        self.batches.len() - 1
    }

    /// Makes a run begin at that `seq`, if a row has it.
    fn split_at(&mut self, seq: i64) {
        let Some((first, run)) = self.runs.range_mut(..seq).next_back() else { return };
        if let Some(steps) = usize::try_from(seq.abs_diff(*first)).ok().filter(|steps| *steps < run.indexes.len()) {
            let indexes = run.indexes.start + steps..run.indexes.end;
            run.indexes.end = indexes.start;
            let rest = Run { batch: run.batch, indexes, origin: run.origin.as_ref().map(|origin| origin.after(steps)) };
            self.runs.insert(seq, rest);
        }
    }

    fn isolate(&mut self, seqs: &RangeInclusive<i64>) {
        self.split_at(*seqs.start());
        seqs.end().checked_add(1).into_iter().for_each(|next| self.split_at(next));
    }

    pub(super) fn remove(&mut self, seq: i64) -> Option<Run> {
        self.isolate(&(seq..=seq));
        self.unread.remove(&seq);
        self.runs.remove(&seq)
    }

    /// Says where those rows were written, of which any number may exist.
    pub fn attribute(&mut self, seqs: RangeInclusive<i64>, origin: &Origin) {
        self.isolate(&seqs);
        for (first, run) in self.runs.range_mut(*seqs.start()..).take_while(|(first, _)| seqs.contains(first)) {
            run.origin = Some(origin.after(first.abs_diff(*seqs.start()) as usize));
        }
    }

    /// Of the row with that `seq`, which is in that run.
    pub(super) fn origin_of(&self, seq: i64, run: &Run) -> Option<Origin> {
        let (first, _) = self.runs.range(..=seq).next_back()?;
        Some(run.origin.as_ref()?.after(seq.abs_diff(*first) as usize))
    }

    pub(super) fn readers(&self) -> Vec<Reader<'_>> {
        self.batches.iter().map(|batch| batch.entities.reader()).collect()
    }

    /// In order, with each one's `seq`.
    pub(super) fn each(&self, mut visit: impl FnMut(i64, &Run, &str)) {
        let mut readers = self.readers();
        for (first, run) in &self.runs {
            for (steps, index) in run.indexes.clone().enumerate() {
                visit(first + steps as i64, run, readers[run.batch].get_next(index).unwrap_or_default());
            }
        }
    }
}

/// Takes in the rows of a database's table, in order.
#[derive(Default)]
pub struct RowsReader {
    rows: Rows,
    entities: Writer,
}

impl RowsReader {
    pub fn push(&mut self, seq: i64, json: &str, unread: Vec<Problem>) {
        let (index, follows) = (self.entities.count(), self.rows.last_seq().is_some_and(|last| last + 1 == seq));
        match self.rows.runs.last_entry().filter(|_| follows) {
            Some(mut run) => run.get_mut().indexes.end += 1,
            None => _ = self.rows.runs.insert(seq, Run { batch: 0, indexes: index..index + 1, origin: None }),
        }
        self.entities.push(json);
        self.rows.unread.extend((!unread.is_empty()).then_some((seq, unread)));
    }

    pub fn finish(mut self) -> Rows {
        self.rows.add_batch(self.entities.finish(), false);
        self.rows
    }
}
