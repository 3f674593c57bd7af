//! One instant of a world as records, which load under the same content or under later content.
//!
//! `export/` turns a world into the records of `format.rs`, and `import/` makes a world of them. Everything that moves
//! state goes through those two: a save, a snapshot, the state's hash, a save of format 1, and adopting new content.

mod envelope;
mod export;
mod format;
mod format_1;
mod handover;
mod import;
mod numbers;

use std::sync::Arc;

use prost::Message;

use super::state::Phase;
use super::{ReadItem, World};
use crate::content::{Content, Fingerprints, Fnv};
pub use envelope::{Envelope, Unopened};
use export::Purpose;
use format::{Entry, Record};
pub use handover::Handover;
use import::Importer;
pub use import::{Change, Fate, Loaded};

/// The format that is written.
pub const SAVE_FORMAT: u32 = 2;

/// Why the bytes cannot be loaded, in words that follow "the save".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("does not hold a world")]
    Senseless,
    #[error("has {count} {things}, and a world may have {most}")]
    TooMany { things: &'static str, count: usize, most: usize },
    #[error("takes more memory than there is room for")]
    NoRoom,
}

/// The bytes of a save or snapshot, out of their envelope.
#[derive(Clone, Copy)]
pub struct Saved<'a> {
    pub format: u32,
    pub bytes: &'a [u8],
}

impl<'a> Saved<'a> {
    pub fn of_this_release(bytes: &'a [u8]) -> Self {
        Self { format: SAVE_FORMAT, bytes }
    }
}

/// Whether so many more bytes of memory may be taken. A few bytes of a save may stand for a great deal.
pub type HasRoom<'a> = &'a dyn Fn(u64) -> bool;

fn append(bytes: &mut Vec<u8>, record: Record) {
    let entry = Entry { record: Some(record) };
    prost::encoding::encode_varint(entry.encoded_len() as u64, bytes);
    entry.encode_raw(bytes);
}

fn read_records(mut bytes: &[u8], has_room: HasRoom, importer: &mut Importer) -> Result<(), Unreadable> {
    const BYTES_BETWEEN_QUESTIONS: usize = 1 << 18;
    /// Two bytes can stand for an empty entry of a list, which takes up to 64 and may have as much spare.
    const MOST_GROWTH: u64 = 64;
    let mut unasked = 0;
    while !bytes.is_empty() {
        let length = prost::decode_length_delimiter(&mut bytes).map_err(|_| Unreadable::Senseless)?;
        let entry = bytes.split_off(..length).ok_or(Unreadable::Senseless)?;
        unasked += length + 1;
        if unasked > BYTES_BETWEEN_QUESTIONS {
            unasked = 0;
            has_room(length as u64 * MOST_GROWTH).then_some(()).ok_or(Unreadable::NoRoom)?;
        }
        if let Some(record) = Entry::decode(entry).map_err(|_| Unreadable::Senseless)?.record {
            importer.take(record)?;
        }
    }
    Ok(())
}

impl World {
    /// The game state alone.
    pub fn save(&self) -> Vec<u8> {
        self.encoded(Purpose::Save)
    }

    /// With who is embodied and their open orders, so that the same commands follow.
    pub fn snapshot(&self) -> Vec<u8> {
        self.encoded(Purpose::Snapshot)
    }

    fn encoded(&self, purpose: Purpose) -> Vec<u8> {
        /// Enough for most, so that a large save is not copied as it grows.
        const BYTES_AN_NPC: usize = 256;
        let mut bytes = Vec::with_capacity(self.state.npcs.len() * BYTES_AN_NPC);
        export::run(self, purpose, &mut |record| append(&mut bytes, record));
        bytes
    }

    /// Takes a save or a snapshot. After a save, nobody is embodied.
    pub fn load(
        saved: Saved,
        content: Arc<Content>,
        read_item: ReadItem,
        has_room: HasRoom,
    ) -> Result<Loaded, Unreadable> {
        let fingerprints = if saved.format == 1 { Fingerprints::Format1 } else { Fingerprints::Current };
        let mut importer = Importer::new(content, read_item, fingerprints);
        match saved.format {
            1 => format_1::convert(saved.bytes, has_room, &mut |record| importer.take(record))?,
            _ => read_records(saved.bytes, has_room, &mut importer)?,
        }
        Ok(importer.finish()?.resume())
    }

    /// Moves on to other content, exactly as a snapshot would load under it. After an error the world is as it was.
    pub fn adopt(&mut self, content: Arc<Content>) -> Result<(), Unreadable> {
        if !Arc::ptr_eq(&self.content, &content) {
            let mut imported = self.copy_under(content, Purpose::Snapshot)?;
            imported.world.outbox = std::mem::take(&mut self.outbox);
            #[cfg(test)]
            imported.world.audit.clone_from(&self.audit);
            *self = imported.resume().world;
        }
        Ok(())
    }

    fn copy_under(&self, content: Arc<Content>, purpose: Purpose) -> Result<import::Imported, Unreadable> {
        let mut importer = Importer::new(content, self.read_item, Fingerprints::Current);
        let mut outcome = Ok(());
        export::run(self, purpose, &mut |record| {
            if outcome.is_ok() {
                outcome = importer.take(record);
            }
        });
        outcome.and_then(|()| importer.finish())
    }

    #[cfg(test)]
    pub(super) fn misfits_under(&self, content: Arc<Content>) -> Vec<crate::content::NpcId> {
        self.copy_under(content, Purpose::Snapshot).unwrap().misfits
    }

    /// That of the world as it would be after saving and loading, so with every body released. It is the same on every
    /// machine. The content, subscriptions and the commands that were sent play no part.
    pub fn state_hash(&self) -> Result<u64, Unreadable> {
        let changes_when_released = |id| self.npc(id).ends_at <= self.now() || self.npc(id).phase == Phase::GaveUp;
        if self.bodies.keys().copied().any(changes_when_released) {
            return self.copy_under(self.content.clone(), Purpose::Save)?.resume().world.state_hash();
        }
        let (mut hash, mut bytes) = (Fnv::START, Vec::new());
        export::run(self, Purpose::Hash, &mut |record| {
            bytes.clear();
            append(&mut bytes, record);
            hash = hash.bytes(&bytes);
        });
        Ok(hash.0)
    }
}
