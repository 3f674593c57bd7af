//! One instant of a world as records, which load under the same content or under later content.
//!
//! `export/` turns a world into the records of `format.rs`, and `import/` makes a world of them. Everything that moves
//! state goes through those two: a save, a snapshot, the state's hash, a save of format 1, and adopting new content.

mod envelope;
mod error;
mod export;
mod format;
mod format_1;
mod handover;
mod import;
mod numbers;

use std::sync::Arc;

pub use envelope::{Deflated, Envelope, Unopened};
pub use error::{HasRoom, Unreadable};
use export::Purpose;
pub use format::SAVE_FORMAT;
use format::{Entry, Record};
pub use handover::Handover;
pub use import::{Change, Fate};
use import::{Imported, Importer};
use prost::Message;

use crate::content::{Content, Fingerprints, Fnv};
use crate::world::api::view::NpcState;
use crate::world::game::link::Link;
use crate::world::inputs::Checks;
use crate::world::rules::stints;
use crate::world::tables::Tables;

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

/// With the link to the game, it is a snapshot.
pub fn encode(tables: &Tables, link: Option<&Link>) -> Vec<u8> {
    /// Enough for most, so that a large save is not copied as it grows.
    const BYTES_AN_NPC: usize = 256;
    let mut bytes = Vec::with_capacity(tables.npcs.count() * BYTES_AN_NPC);
    export::run(tables, link.map_or(Purpose::Save, Purpose::Snapshot), &mut |record| append(&mut bytes, record));
    bytes
}

pub fn load(
    saved: Saved,
    content: Arc<Content>,
    checks: Checks,
    has_room: HasRoom,
) -> Result<(Tables, Link, Vec<Change>), Unreadable> {
    let fingerprints = if saved.format == 1 { Fingerprints::Format1 } else { Fingerprints::Current };
    let mut importer = Importer::new(content, fingerprints, checks);
    match saved.format {
        1 => format_1::convert(saved.bytes, has_room, &mut |record| importer.take(record))?,
        _ => read_records(saved.bytes, has_room, &mut importer)?,
    }
    importer.finish().map(import::resume)
}

pub fn adopt(tables: &mut Tables, link: &mut Link, content: Arc<Content>, checks: Checks) -> Result<(), Unreadable> {
    let mut imported = copy_under(tables, Purpose::Snapshot(link), content, checks)?;
    imported.link.outbox = std::mem::take(&mut link.outbox);
    let (new_tables, new_link, _) = import::resume(imported);
    *link = new_link;
    stints::carry_over(std::mem::replace(tables, new_tables), tables);
    Ok(())
}

/// The world as it would be after adopting the content, which may be its own.
pub fn copy(tables: &Tables, link: &Link, content: Arc<Content>, checks: Checks) -> Result<(Tables, Link), Unreadable> {
    let (tables, link, _) = import::resume(copy_under(tables, Purpose::Snapshot(link), content, checks)?);
    Ok((tables, link))
}

fn copy_under(
    tables: &Tables,
    purpose: Purpose,
    content: Arc<Content>,
    checks: Checks,
) -> Result<Imported, Unreadable> {
    let (mut importer, mut outcome) = (Importer::new(content, Fingerprints::Current, checks), Ok(()));
    export::run(tables, purpose, &mut |record| {
        if outcome.is_ok() {
            outcome = importer.take(record);
        }
    });
    outcome.and_then(|()| importer.finish())
}

#[cfg(test)]
pub fn misfit_count(tables: &Tables, link: &Link, content: Arc<Content>, checks: Checks) -> usize {
    copy_under(tables, Purpose::Snapshot(link), content, checks).unwrap().pending.misfits.len()
}

pub fn hash(tables: &Tables, link: &Link, checks: Checks) -> Result<u64, Unreadable> {
    let changes_when_released =
        |id| tables.clock.ends_at(id) <= tables.now() || tables.npcs[id].phase() == NpcState::GaveUp;
    if !tables.holds.npcs().is_empty() || link.bodies.all().any(|(id, _)| changes_when_released(id)) {
        let (tables, link, _) = import::resume(copy_under(tables, Purpose::Save, tables.content.clone(), checks)?);
        return hash(&tables, &link, checks);
    }
    let (mut hash, mut bytes) = (Fnv::START, Vec::new());
    export::run(tables, Purpose::Hash, &mut |record| {
        bytes.clear();
        append(&mut bytes, record);
        hash = hash.bytes(&bytes);
    });
    Ok(hash.0)
}
