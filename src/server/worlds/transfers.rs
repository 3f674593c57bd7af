//! Saves that are on their way in or out, chunk by chunk.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::time::Time;

pub const LARGEST_SAVE: usize = 512 << 20;
/// Past either, the transfer that was touched longest ago is dropped.
const MOST_BYTES: usize = 2 * LARGEST_SAVE;
const MOST_TRANSFERS: usize = 10_000;
const PATIENCE: Duration = Duration::from_secs(600);

/// With the world's id.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Out(String, u64),
    /// By the request id.
    In(String, String),
}

#[derive(Default)]
pub struct Transfer {
    pub bytes: Vec<u8>,
    pub time: Time,
}

pub struct Transfers {
    all: Mutex<BTreeMap<Key, (Instant, Transfer)>>,
    most_bytes: usize,
}

impl Transfers {
    /// They take an eighth of the server's memory at most, since a save on its way out is never refused.
    pub fn within(memory: u64) -> Self {
        Self { all: Mutex::default(), most_bytes: (memory / 8).min(MOST_BYTES as u64) as usize }
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<Key, (Instant, Transfer)>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_any_of(&self, world: &str) -> bool {
        self.all().keys().any(|(Key::Out(id, _) | Key::In(id, _))| id == world)
    }

    pub fn take(&self, key: &Key) -> Option<Transfer> {
        self.all().remove(key).map(|(_, transfer)| transfer)
    }

    pub fn keep(&self, key: Key, transfer: Transfer) {
        let mut all = self.all();
        let room = self.most_bytes.saturating_sub(transfer.bytes.len());
        while all.len() >= MOST_TRANSFERS || all.values().map(|(_, it)| it.bytes.len()).sum::<usize>() > room {
            let oldest = all.values().map(|(touched, _)| *touched).min();
            all.retain(|_, (touched, _)| Some(*touched) != oldest);
        }
        all.insert(key, (Instant::now(), transfer));
    }

    pub fn drop_stale(&self) {
        self.all().retain(|_, (touched, _)| touched.elapsed() < PATIENCE);
    }
}
