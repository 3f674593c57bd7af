//! How much of the server's memory one call's commands may take.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::server::memory::{Memory, Share};
use crate::wire::Refusal;
use crate::wire::worlds::encoder::Gauge;

/// Neither database holds a larger value.
const LARGEST_BATCH: usize = 999_000_000;
/// Commands that take no more memory than this are never refused.
const SMALL_SHARE: u64 = 8 << 20;
const BYTES_BETWEEN_LOOKS: u64 = 1 << 20;
/// On its way to the store, a batch is copied by the journal, the driver and the database.
const COPIES: usize = 5;
/// About what a command takes in a reply that is not encoded yet.
const A_MESSAGE: usize = 1000;

pub struct MemoryGauge {
    share: Share,
    has_enough: bool,
}

impl MemoryGauge {
    pub fn of(memory: &Arc<Memory>) -> Self {
        Self { share: Share::of(memory), has_enough: false }
    }

    /// The calls under way have enough when they need half of the free memory, and too much when they need all.
    fn grow_to(&mut self, own: u64, size: usize) -> Result<(), Refusal> {
        let (all, memory) = (self.share.grow_to(own), self.share.memory());
        let free = memory.free();
        self.has_enough |= all > free / 2 || size > LARGEST_BATCH / 2;
        if size <= LARGEST_BATCH && (all <= free || own <= SMALL_SHARE) {
            Ok(())
        } else if size <= LARGEST_BATCH && own <= free.max(memory.margin / 2) {
            // It may fit once the other calls are done.
            Err(memory.exhausted())
        } else {
            Err(Refusal::limit_reached(format!(
                "the commands of one second take more than the {} MiB that there is room for, and this call has changed \
                 nothing; `release` or unsubscribe from NPCs in a call that does not move the clock, shorten `meta`, or \
                 raise --max-memory-mib",
                size >> 20
            )))
        }
    }
}

impl Gauge for MemoryGauge {
    fn weigh(&mut self, bytes: usize, messages: usize) -> Result<ControlFlow<()>, Refusal> {
        let own = (bytes * COPIES + messages * A_MESSAGE) as u64;
        if own >= self.share.bytes + BYTES_BETWEEN_LOOKS {
            self.grow_to(own, bytes)?;
        }
        Ok(if self.has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
