//! From a folder's seeds to checked content, one seed at a time.

use std::collections::HashSet;

use super::compose::Composer;
use super::file::File;
use super::replace::Change;
use super::report::Report;
use super::rows::{Origin, Rows, Run, Writing};
use super::settings;
use super::{Built, Seed, Seeds, Workers};
use crate::check::Depth;
use crate::content::Id;
use crate::content::compile;
use crate::content::document::{BySection, Document, Head, Section};
use crate::problem::{InvalidContent, Problem};

/// The content tables.
#[derive(Default)]
pub(super) struct Tables {
    pub sections: BySection<Rows>,
    /// Those that came out of a database. A schedule from a file has its own inside it.
    pub blocks: Rows,
}

impl Tables {
    /// The rows of a document, as if each had been written by hand and then checked.
    pub fn of(document: &Document) -> Self {
        let mut tables = Self::default();
        for section in Section::ALL {
            let entities = document.sections[section].clone();
            let (rows, indexes) = (&mut tables.sections[section], 0..entities.count());
            let batch = rows.add_batch(entities, true);
            let run = Run { batch, indexes, origin: None };
            rows.runs.extend((!run.indexes.is_empty()).then_some((1, run)));
        }
        tables
    }

    /// Lays one section of a file over its table. `origin` is that of its first entity.
    pub fn lay(&mut self, section: Section, file: &mut File, origin: Origin) -> Change {
        // The settings share one table.
        let neighbours =
            Section::ALL.into_iter().filter(|it| *it == section || !(it.is_a_list() || section.is_a_list()));
        let last_seq = neighbours.filter_map(|it| self.sections[it].last_seq()).max().unwrap_or(0);
        let mut entities = std::mem::take(&mut file.document.sections[section]);
        // A sheet may hold only a part of a setting, such as the seasons of the calendar.
        if origin.writing == Writing::Sheet
            && let Some(old) = settings::in_rows(section, &self.sections[section])
        {
            entities = settings::joined(section, old, &entities, &mut file.findings.problems);
        }
        let change = self.sections[section].lay((section, entities, origin), last_seq, &mut file.findings.problems);
        if section == Section::Schedules {
            self.remove_blocks_of(&change.entities.parsed().map(|head: Head| head.id).collect());
        }
        change
    }

    pub fn delete(&mut self, section: Section, identity: &str) -> Option<Change> {
        if section == Section::Schedules {
            self.remove_blocks_of(&HashSet::from([identity.into()]));
        }
        self.sections[section].delete(section, identity)
    }

    fn remove_blocks_of(&mut self, schedules: &HashSet<Id>) {
        let mut seqs = Vec::new();
        self.blocks.each(|seq, _, json| {
            seqs.extend(Head::of(Section::Schedules, json).schedule.filter(|id| schedules.contains(id)).map(|_| seq));
        });
        seqs.into_iter().for_each(|seq| _ = self.blocks.remove(seq));
    }
}

/// A numbered JSON seed or sheet that has been read, and has yet to be laid over the tables.
pub struct ReadSeed<'s> {
    seed: &'s Seed,
    file: File,
    /// Those of its text.
    problems: Vec<Problem>,
}

impl ReadSeed<'_> {
    /// Those that it has entities of.
    pub fn sections(&self) -> Vec<Section> {
        let has_followers = |section| section == Section::Npcs && self.file.followers.count() > 0;
        Section::ALL
            .into_iter()
            .filter(|it| self.file.document.sections[*it].count() > 0 || has_followers(*it))
            .collect()
    }
}

/// It starts with empty tables. A caller whose database has rows hands those in before a seed is laid over them.
pub struct Builder<'s> {
    pub(super) tables: Tables,
    pub(super) report: Report<'s>,
    workers: Workers,
}

impl<'s> Builder<'s> {
    /// `first_pending` is the number of the first seed that is not applied yet.
    pub fn new(seeds: &'s Seeds, first_pending: Option<i64>, workers: Workers) -> Self {
        Self { tables: Tables::default(), report: Report::new(seeds, first_pending), workers }
    }

    /// For a folder with no SQL seed. `room` is the memory that the content may expand to.
    pub fn build(seeds: &'s Seeds, depth: Depth, room: u64, workers: Workers) -> Result<Built, InvalidContent> {
        let mut builder = Self::new(seeds, Some(i64::MIN), workers);
        for seed in seeds.numbered().iter().filter(|seed| !seed.is_blank()) {
            builder.read(seed).into_iter().for_each(|read| drop(builder.lay(read)));
        }
        builder.finish(depth, room)
    }

    pub fn set_rows(&mut self, section: Section, rows: Rows) {
        self.tables.sections[section] = rows;
    }

    pub fn set_blocks(&mut self, rows: Rows) {
        self.tables.blocks = rows;
    }

    /// For an SQL seed: its problems, and the text of it that could not run.
    pub fn note_sql(&mut self, seed: &Seed, problems: Vec<Problem>, unapplied: &str) {
        self.report.add_unapplied(seed, problems, unapplied);
    }

    /// None if its text cannot be read.
    pub fn read(&mut self, seed: &'s Seed) -> Option<ReadSeed<'s>> {
        match File::read(&seed.source, true, self.workers) {
            (Some(file), problems) => Some(ReadSeed { seed, file, problems }),
            (None, problems) => {
                self.report.add_unapplied(seed, problems, &seed.source.text);
                None
            }
        }
    }

    pub fn lay(&mut self, read: ReadSeed) -> Vec<Change> {
        let ReadSeed { seed, mut file, problems } = read;
        let (declared, mut changes) = (file.document.sections[Section::Npcs].count(), Vec::new());
        for section in Section::ALL {
            if file.document.sections[section].count() > 0 {
                let origin = Origin::first_in(section, seed.number, Writing::of(&seed.source, section));
                changes.push(self.tables.lay(section, &mut file, origin));
            }
        }
        if file.followers.count() > 0 {
            file.document.sections[Section::Npcs] = std::mem::take(&mut file.followers);
            let origin = Origin::first_in(Section::Npcs, seed.number, Writing::Sheet).after(declared);
            changes.push(self.tables.lay(Section::Npcs, &mut file, origin));
        }
        self.report.add_file(seed, problems, &mut file);
        changes
    }

    /// The problems so far, for a caller that cannot go on.
    pub fn give_up(self) -> InvalidContent {
        InvalidContent { problems: self.report.into_problems() }
    }

    /// Adds the repeatable files, and checks the whole.
    pub fn finish(mut self, depth: Depth, room: u64) -> Result<Built, InvalidContent> {
        let composed = Composer::compose(self.tables, &mut self.report, self.workers);
        composed.check(compile::Tables::default(), self.report, depth, room)
    }
}
