//! Keeps a builder's tables in step with the database's. A table is read only when it is needed, and only once.

use rusqlite::Connection;

use super::{rows, write};
use crate::check::Depth;
use crate::content::document::{BySection, Section};
use crate::project::columns::{BLOCKS, Table};
use crate::project::{Builder, Built, Change, Seed};
use crate::store::Fault;

pub(in crate::store) struct Mirror<'s> {
    pub builder: Builder<'s>,
    /// What the builder has done, and the database has not.
    pub unwritten: Vec<Change>,
    is_in_hand: BySection<bool>,
}

impl<'s> Mirror<'s> {
    pub fn new(builder: Builder<'s>) -> Self {
        Self { builder, unwritten: Vec::new(), is_in_hand: BySection::default() }
    }

    pub fn hand_in(&mut self, db: &Connection, sections: &[Section]) -> Result<(), Fault> {
        // The settings share a table, and so the numbers of its rows.
        for section in sections.iter().flat_map(|section| Table::of(*section).sections()) {
            if std::mem::replace(&mut self.is_in_hand[section], true) {
                continue;
            }
            let id = (!section.is_a_list()).then(|| section.name());
            self.builder.set_rows(section, rows::read(db, Table::of(section), id)?);
            if section == Section::Schedules {
                self.builder.set_blocks(rows::read(db, &BLOCKS, None)?);
            }
        }
        Ok(())
    }

    /// For a JSON seed or a sheet.
    pub fn lay(&mut self, db: &Connection, seed: &'s Seed) -> Result<(), Fault> {
        if let Some(read) = self.builder.read(seed) {
            self.hand_in(db, &read.sections())?;
            self.unwritten.extend(self.builder.lay(read));
        }
        Ok(())
    }

    pub fn flush(&mut self, db: &Connection) -> Result<(), Fault> {
        write(db, &std::mem::take(&mut self.unwritten))
    }

    /// For a table that SQL has written to.
    pub fn forget(&mut self, table: &Table) {
        table.sections().for_each(|section| self.is_in_hand[section] = false);
    }

    /// Checks the whole on this thread, while another writes the rest and then does `more`.
    pub fn finish(
        mut self,
        db: &mut Connection,
        (depth, room): (Depth, u64),
        more: impl FnOnce(&Connection) -> Result<(), Fault> + Send,
    ) -> Result<Built, Fault> {
        self.hand_in(db, &Section::ALL)?;
        let Self { builder, unwritten, .. } = self;
        std::thread::scope(|scope| {
            let writing = scope.spawn(move || write(db, &unwritten).and_then(|()| more(db)));
            let built = builder.finish(depth, room);
            let written = writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // Faulty content may be why the writing failed.
            let built = built?;
            written.map(|()| built)
        })
    }
}
