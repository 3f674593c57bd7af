//! The repeatable files as of the last migration, with which a server can edit content without the folder.

use std::collections::HashMap;

use rusqlite::Connection;
use strum::IntoStaticStr;

use crate::project::{Seed, Seeds};
use crate::store::Fault;

/// Each one's name and text, in order.
pub(in crate::store) fn stored(db: &Connection) -> Result<Vec<(String, String)>, Fault> {
    let mut select = db.prepare("SELECT name, text FROM repeatable_files ORDER BY name")?;
    Ok(select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum State {
    New,
    Changed,
    Current,
}

/// How a folder's differ from those that are stored.
pub(in crate::store) struct Difference<'a> {
    pub(super) states: Vec<(&'a Seed, State)>,
    pub(super) removed: Vec<String>,
}

impl<'a> Difference<'a> {
    pub fn of(db: &Connection, seeds: &'a Seeds) -> Result<Self, Fault> {
        let (states, removed) = (seeds.repeatable().iter().map(|seed| (seed, State::New)).collect(), Vec::new());
        let places: HashMap<&str, usize> = seeds.repeatable().iter().map(|seed| &*seed.file_name).zip(0..).collect();
        let mut difference = Self { states, removed };
        let mut select = db.prepare("SELECT name, text FROM repeatable_files ORDER BY name")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let name: String = row.get(0)?;
            let Some((seed, state)) = places.get(&*name).map(|place| &mut difference.states[*place]) else {
                difference.removed.push(name);
                continue;
            };
            let is_current = row.get_ref(1)?.as_bytes().is_ok_and(|text| text == seed.source.text.as_bytes());
            *state = if is_current { State::Current } else { State::Changed };
        }
        Ok(difference)
    }

    /// Those that are new or have changed.
    pub fn changed(&self) -> impl Iterator<Item = &'a Seed> {
        self.states.iter().filter(|(_, state)| *state != State::Current).map(|(seed, _)| *seed)
    }

    pub fn is_none(&self) -> bool {
        self.removed.is_empty() && self.changed().next().is_none()
    }

    pub fn store(&self, db: &Connection) -> Result<(), Fault> {
        for seed in self.changed() {
            let replace = "INSERT OR REPLACE INTO repeatable_files (name, text) VALUES (?, ?)";
            db.execute(replace, (&seed.file_name, &seed.source.text))?;
        }
        for name in &self.removed {
            db.execute("DELETE FROM repeatable_files WHERE name = ?", [name])?;
        }
        Ok(())
    }
}
