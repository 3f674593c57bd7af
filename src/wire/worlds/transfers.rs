//! Saves that are on their way in or out, chunk by chunk.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::digest;
use super::saves::{LARGEST_SAVE, too_large};
use crate::time::Time;
use crate::town::QueryError;
use crate::wire;
use crate::wire::paging::bad_page_token;
use crate::wire::refusal::{Code, Refusal};

/// As base64 it still fits in a message.
const LARGEST_CHUNK: usize = 2 << 20;
/// Past either, the transfer that was touched longest ago is dropped.
const MOST_BYTES: usize = 2 * LARGEST_SAVE;
const MOST_TRANSFERS: usize = 10_000;
const PATIENCE_IN_SECONDS: u32 = 600;

/// With the world's id.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Out(String, u64),
    /// By the request id.
    In(String, String),
}

#[derive(Default)]
struct Transfer {
    bytes: Vec<u8>,
    time: Time,
    /// Higher for one that was touched later.
    turn: u64,
    idle_seconds: u32,
}

pub struct Transfers {
    all: Mutex<BTreeMap<Key, Transfer>>,
    most_bytes: usize,
}

pub fn chunk_size(request: &wire::SaveWorldRequest) -> Result<usize, QueryError> {
    match usize::try_from(request.page_size) {
        Ok(0) => Ok(LARGEST_CHUNK),
        Ok(size) => Ok(size.min(LARGEST_CHUNK)),
        Err(_) => Err(QueryError::field("/page_size", "the page size is negative", "give 0 for the default")),
    }
}

fn expired(message: impl Into<String>) -> Refusal {
    Refusal::new(Code::FailedPrecondition, "TRANSFER_EXPIRED", message)
}

fn key_of_an_upload(world: &str, request: &wire::LoadWorldRequest) -> Key {
    Key::In(world.to_owned(), request.request_id.clone())
}

impl Transfers {
    /// One save that is larger is still kept, alone.
    pub fn within(bytes: u64) -> Self {
        Self { all: Mutex::default(), most_bytes: bytes.min(MOST_BYTES as u64) as usize }
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<Key, Transfer>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_any_of(&self, world: &str) -> bool {
        self.all().keys().any(|(Key::Out(id, _) | Key::In(id, _))| id == world)
    }

    fn take(&self, key: &Key) -> Option<Transfer> {
        self.all().remove(key)
    }

    fn keep(&self, key: Key, bytes: Vec<u8>, time: Time) {
        let mut all = self.all();
        let room = self.most_bytes.saturating_sub(bytes.len());
        while all.len() >= MOST_TRANSFERS || all.values().map(|it| it.bytes.len()).sum::<usize>() > room {
            let oldest = all.values().map(|it| it.turn).min();
            all.retain(|_, it| Some(it.turn) != oldest);
        }
        let turn = all.values().map(|it| it.turn + 1).max().unwrap_or(0);
        all.insert(key, Transfer { bytes, time, turn, idle_seconds: 0 });
    }

    /// Drops those that have been left for too long.
    pub fn note_a_second(&self) {
        self.all().retain(|_, it| {
            it.idle_seconds += 1;
            it.idle_seconds <= PATIENCE_IN_SECONDS
        });
    }

    pub fn first_chunk(&self, world: &str, save: Vec<u8>, time: Time, size: usize) -> wire::SaveWorldResponse {
        // The same save asked for again is kept once.
        let number = digest(&save).iter().take(8).fold(0, |all, byte| all << 8 | u64::from(*byte));
        let chunk = chunk(number, &save, time, 0, size);
        if !chunk.next_page_token.is_empty() {
            self.keep(Key::Out(world.to_owned(), number), save, time);
        }
        chunk
    }

    pub fn next_chunk(&self, world: &str, token: &str, size: usize) -> Result<wire::SaveWorldResponse, Refusal> {
        let parts = token.split_once('-').and_then(|(number, offset)| number.parse().ok().zip(offset.parse().ok()));
        let (number, offset): (u64, u64) = parts.ok_or_else(|| bad_page_token(token))?;
        let key = Key::Out(world.to_owned(), number);
        let Transfer { bytes, time, .. } =
            self.take(&key).ok_or_else(|| expired("that save is no longer held; start again without a token"))?;
        let chunk = (offset <= bytes.len() as u64).then(|| chunk(number, &bytes, time, offset as usize, size));
        // It stays after its last chunk, whose reply may be lost.
        self.keep(key, bytes, time);
        Ok(chunk.ok_or_else(|| bad_page_token(token))?)
    }

    /// Takes out the chunks so far, with this one. One that comes again changes nothing, and other bytes replace all
    /// from there on.
    pub fn gather(&self, world: &str, request: &wire::LoadWorldRequest) -> Result<Vec<u8>, Refusal> {
        let key = key_of_an_upload(world, request);
        let mut upload = self.take(&key).unwrap_or_default().bytes;
        let Some(offset) = usize::try_from(request.offset).ok().filter(|offset| *offset <= upload.len()) else {
            let (offset, held) = (request.offset, upload.len());
            self.keep(key, upload, 0);
            return Err(expired(format!(
                "the chunk is at {offset}, and {held} bytes are held; send the save again from offset 0"
            )));
        };
        if offset + request.data.len() > LARGEST_SAVE {
            return Err(too_large());
        }
        if !(request.has_more && upload[offset..].starts_with(&request.data)) {
            upload.truncate(offset);
            upload.extend(&request.data);
        }
        Ok(upload)
    }

    /// Puts back what `gather` gave, if a later request may need it.
    pub fn keep_upload(&self, world: &str, request: &wire::LoadWorldRequest, upload: Vec<u8>, has_loaded: bool) {
        // Unless a receipt will answer for it, the last chunk may come again.
        let is_answered_for = has_loaded && !request.validate_only && !request.request_id.is_empty();
        if request.has_more || (request.offset > 0 && !is_answered_for) {
            self.keep(key_of_an_upload(world, request), upload, 0);
        }
    }

    pub fn forget_upload(&self, world: &str, request: &wire::LoadWorldRequest) {
        self.take(&key_of_an_upload(world, request));
    }
}

fn chunk(number: u64, save: &[u8], time: Time, offset: usize, size: usize) -> wire::SaveWorldResponse {
    let end = save.len().min(offset + size);
    let next_page_token = if end < save.len() { format!("{number}-{end}") } else { String::new() };
    wire::SaveWorldResponse { data: save[offset..end].to_vec(), next_page_token, total_bytes: save.len() as i64, time }
}
