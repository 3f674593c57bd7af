//! One entity put or deleted, without reading the tables or the repeatable files again.

use std::ops::Range;

use super::builder::Builder;
use super::compose::{Composed, SPELLING_SECTIONS};
use super::provenance::{Composition, Stretch};
use super::replace::Change;
use super::rows::{Rows, Run};
use super::{Built, Project};
use crate::check::Depth;
use crate::content::compile;
use crate::content::document::{Section, Writer};
use crate::problem::InvalidContent;

/// An edit of one section of a project, whose tables and files are as they were when it was composed.
pub struct Amendment<'a> {
    before: &'a Project,
    composition: Composition,
    section: Section,
}

impl<'a> Amendment<'a> {
    /// Gives the builder the section's rows. None if an edit of it may change what other rows or files mean.
    pub fn begin(
        before: &'a Project,
        composition: Composition,
        section: Section,
        builder: &mut Builder,
    ) -> Option<Self> {
        let stands_alone = section.is_a_list()
            && !SPELLING_SECTIONS.contains(&section)
            && !(section == Section::Npcs && composition.has_sheets);
        let amendment = stands_alone.then_some(Self { before, composition, section })?;
        let mut rows = Rows::default();
        let batch = rows.add_batch(before.document.sections[section].clone(), true);
        for (stretch, indexes) in amendment.stretches().filter(|(_, indexes)| !indexes.is_empty()) {
            let run = Run { batch, indexes, origin: stretch.origin.clone() };
            rows.runs.extend(stretch.first_seq.map(|seq| (seq, run)));
        }
        builder.set_rows(section, rows);
        builder.report.add_remarks(&amendment.composition.remarks);
        Some(amendment)
    }

    fn stretches(&self) -> impl Iterator<Item = (&Stretch, Range<usize>)> {
        let (all, count) =
            (&self.composition.sections[self.section], self.before.document.sections[self.section].count());
        let ends = all.iter().skip(1).map(|next| next.first).chain([count]);
        all.iter().zip(ends).map(|(stretch, end)| (stretch, stretch.first..end))
    }

    /// `change` is what the builder has done to the rows since.
    pub(super) fn finish(
        mut self,
        builder: Builder,
        change: &Change,
        depth: Depth,
        room: u64,
    ) -> Result<Built, InvalidContent> {
        let (section, old) = (self.section, &self.before.document.sections[self.section]);
        let (rows, mut stretches, mut put) = (&builder.tables.sections[section], Vec::new(), None);
        let mut copies = Copies::default();
        for (seq, run) in &rows.runs {
            put = put.or((run.batch > 0).then_some(copies.count));
            stretches.push(Stretch { first: copies.count, first_seq: Some(*seq), origin: run.origin.clone() });
            copies.add(run.batch, run.indexes.clone());
        }
        for (stretch, indexes) in self.stretches().filter(|(stretch, _)| stretch.first_seq.is_none()) {
            stretches.push(Stretch { first: copies.count, ..stretch.clone() });
            copies.add(0, indexes);
        }
        let (mut entities, mut readers) = (Writer::default(), rows.readers());
        copies.ranges.into_iter().for_each(|(batch, indexes)| entities.copy(&mut readers[batch], indexes));
        let put = put.filter(|index| change.removed.len() == 1 || *index == old.count());

        let mut document = self.before.document.clone();
        document.sections[section] = entities.finish();
        self.composition.sections[section] = stretches;
        self.composition.blocks.retain(|seq, _| section != Section::Schedules || !change.removed.contains(seq));
        let tables = compile::Tables::after_an_edit(&self.before.content, &document, section, put);
        Composed::of(document, self.composition).check(tables, builder.report, depth, room)
    }
}

/// What to copy from each batch. Neighbours are joined, since only a range that spans a whole part can share it.
#[derive(Default)]
struct Copies {
    ranges: Vec<(usize, Range<usize>)>,
    count: usize,
}

impl Copies {
    fn add(&mut self, batch: usize, indexes: Range<usize>) {
        self.count += indexes.len();
        match self.ranges.last_mut() {
            Some((its_batch, last)) if *its_batch == batch && last.end == indexes.start => last.end = indexes.end,
            _ => self.ranges.push((batch, indexes)),
        }
    }
}
