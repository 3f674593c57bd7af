//! A note of how the tables and repeatable files gave the newest revision. While it holds, they need not be read again.

use rusqlite::Connection;

use super::{BUILD, Storable, crc, store};
use crate::project::{Composition, Seeds};
use crate::store::Fault;
use crate::store::tables::{change_count, count_changes};

pub(in crate::store) struct Composed {
    /// How the repeatable files were decoded, which their text does not show, and a warning may.
    pub files: String,
    pub composition: Composition,
}

impl Composed {
    pub fn files_of(seeds: &Seeds) -> String {
        seeds.repeatable().iter().map(|seed| format!("{:?}\n", seed.source.shape)).collect()
    }

    /// None if anything has changed since it was stored, or it cannot be read.
    pub fn load(db: &Connection, revision: i64) -> Option<Self> {
        let sql = "SELECT files, bytes FROM composition WHERE changes = ? AND revision = ? AND build = ?";
        let (files, bytes): (String, Vec<u8>) =
            db.query_one(sql, (change_count(db).ok()?, revision, BUILD), |row| row.try_into()).ok()?;
        let (bytes, _) = bytes.split_last_chunk().filter(|(bytes, sum)| crc(bytes) == **sum)?;
        Some(Self { files, composition: postcard::from_bytes(bytes).ok()? })
    }

    pub fn note(composition: &Composition, files: String) -> Note {
        let bytes = postcard::to_extend(composition, Vec::new()).ok();
        Note { files, bytes: bytes.map(|bytes| [&bytes[..], &crc(&bytes)].concat()) }
    }
}

/// A `Composed` that is ready to be stored.
pub(in crate::store) struct Note {
    files: String,
    bytes: Option<Vec<u8>>,
}

impl Note {
    /// Ends a write to the tables, which now give that content. Gives its revision's number, and whether that is new.
    pub fn store(&self, db: &Connection, content: &Storable) -> Result<(i64, bool), Fault> {
        let (number, is_new) = store(db, content)?;
        count_changes(db)?;
        db.execute("DELETE FROM composition", [])?;
        if let Some(bytes) = &self.bytes {
            let insert = "INSERT INTO composition (changes, revision, build, files, bytes) VALUES (?, ?, ?, ?, ?)";
            db.execute(insert, (change_count(db)?, number, BUILD, &self.files, bytes))?;
        }
        Ok((number, is_new))
    }
}
