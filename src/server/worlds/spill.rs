//! The commands that a full server has kept. All its worlds share one allowance for them, and the oldest go first.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::watch;

use crate::wire::Cursor;
use crate::wire::worlds::log::Log;

/// What keeping a batch costs beside its bytes.
const OVERHEAD: u64 = 200;

pub struct Spill {
    most_bytes: u64,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    batches: VecDeque<Entry>,
    bytes: u64,
}

struct Entry {
    log: Weak<watch::Sender<Log>>,
    end: Cursor,
    bytes: u64,
}

impl Spill {
    pub fn of(most_bytes: u64) -> Self {
        Self { most_bytes, kept: Mutex::default() }
    }

    /// For what the log has just gained. However large, that does not push itself out, since its game has yet to read it.
    pub fn add(&self, log: &Arc<watch::Sender<Log>>, bytes: usize) {
        let entry = Entry { log: Arc::downgrade(log), end: log.borrow().end(), bytes: bytes as u64 + OVERHEAD };
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.bytes += entry.bytes;
        while kept.bytes > self.most_bytes
            && let Some(oldest) = kept.batches.pop_front()
        {
            kept.bytes -= oldest.bytes;
            if let Some(log) = oldest.log.upgrade() {
                log.send_modify(|log| log.drop_up_to(oldest.end));
            }
        }
        kept.batches.push_back(entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::worlds::log::tests::{batch_of, empty};

    #[test]
    fn the_oldest_commands_of_any_world_make_room_and_the_newest_stay_whatever_their_size() {
        let (spill, logs) = (Spill::of(25_000), [1, 2, 3].map(|epoch| Arc::new(watch::Sender::new(empty(epoch)))));
        let call = |world: usize, bytes| {
            let next = logs[world].borrow().end().sequence + 1;
            logs[world].send_modify(|log| log.append(batch_of(next..next + 10), u64::MAX));
            spill.add(&logs[world], bytes);
            logs.each_ref().map(|log| log.borrow().end().sequence + 1 - log.borrow().first_kept())
        };
        assert_eq!(call(0, 10_000), [10, 0, 0]);
        assert_eq!(call(1, 10_000), [10, 10, 0]);
        assert_eq!(call(2, 10_000), [0, 10, 10]);
        assert_eq!(call(2, 100), [0, 10, 20]);
        // A jump or a load has begun another epoch, whose commands are not the old ones.
        logs[1].send_replace(empty(9));
        logs[1].send_modify(|log| log.append(batch_of(1..6), u64::MAX));
        assert_eq!(call(0, 90_000), [10, 5, 0]);
    }
}
