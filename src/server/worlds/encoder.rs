//! One call's commands, encoded as the world makes them, for as long as there is memory.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use prost::Message;
use tonic::Status;

use super::client_log::Page;
use crate::content::Id;
use crate::server::errors::limit_reached;
use crate::server::memory::{Memory, Share};
use crate::server::paging::LARGEST_REPLY;
use crate::server::{convert, wire};
use crate::store::journal::Batch;
use crate::world::World;

/// Neither database holds a larger value.
const LARGEST_BATCH: usize = 999_000_000;
/// Commands that take no more memory than this are never refused.
const SMALL_SHARE: u64 = 8 << 20;
const BYTES_BETWEEN_LOOKS: u64 = 1 << 20;
/// On its way to the store, a batch is copied by the journal, the driver and the database.
const COPIES: usize = 5;
/// About what a command takes in a reply that is not encoded yet.
const A_MESSAGE: usize = 1000;

/// The default has no limit, and is for commands that have been stored once already.
#[derive(Default)]
pub struct Encoder {
    /// It counts until the encoder is dropped, which is once the commands have been stored.
    share: Option<Share>,
    has_enough: bool,
    batch: Batch,
    /// The one that made the call, and how many of the commands are its own.
    client: Id,
    own_count: u64,
    /// Those of its own that may fit in the reply.
    first: Vec<wire::WorldCommand>,
    first_bytes: usize,
}

impl Encoder {
    pub fn within(memory: &Arc<Memory>, client: &Id) -> Self {
        Self { share: Some(Share::of(memory)), client: client.clone(), ..Self::default() }
    }

    /// Takes in the commands that the work makes. After a refusal the work has been broken off where it stood, and the
    /// world must be read back.
    pub fn listen<T>(&mut self, world: &mut World, work: impl FnOnce(&mut World) -> T) -> Result<T, Status> {
        let shared = Arc::new(Mutex::new(std::mem::take(self)));
        let of_the_sink = shared.clone();
        let sink = move |command| {
            let mut encoder = of_the_sink.lock().unwrap_or_else(PoisonError::into_inner);
            encoder.push(convert::command(command));
            // No rule has a way to stop within a second. This is no panic, so nothing is printed.
            encoder.weigh().unwrap_or_else(|refusal| resume_unwind(Box::new(refusal)));
            if encoder.has_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| world.sending_to(Box::new(sink), work)));
        *self = std::mem::take(&mut shared.lock().unwrap_or_else(PoisonError::into_inner));
        let done = outcome.map_err(|cause| *cause.downcast::<Status>().unwrap_or_else(|panic| resume_unwind(panic)))?;
        self.batch.first_sequence = world.numbering().total + 1 - self.batch.count;
        Ok(done)
    }

    fn push(&mut self, command: wire::WorldCommand) {
        let before = self.batch.bytes.len();
        self.batch.count += 1;
        // A vector has room for anything.
        _ = command.encode_length_delimited(&mut self.batch.bytes);
        if self.client == command.client_id.as_str() {
            self.own_count += 1;
            self.first.extend((self.first_bytes <= LARGEST_REPLY).then_some(command));
            self.first_bytes += self.batch.bytes.len() - before;
        }
    }

    /// The calls under way have enough when they need half of the free memory, and too much when they need all.
    fn weigh(&mut self) -> Result<(), Status> {
        let size = self.batch.bytes.len();
        let own = (size * COPIES + self.first.len() * A_MESSAGE) as u64;
        let Some(share) = self.share.as_mut().filter(|it| own >= it.bytes + BYTES_BETWEEN_LOOKS) else { return Ok(()) };
        let (all, memory) = (share.grow_to(own), share.memory());
        let free = memory.free();
        self.has_enough |= all > free / 2 || size > LARGEST_BATCH / 2;
        if size <= LARGEST_BATCH && (all <= free || own <= SMALL_SHARE) {
            Ok(())
        } else if size <= LARGEST_BATCH && own <= free.max(memory.margin / 2) {
            // It may fit once the other calls are done.
            Err(memory.exhausted())
        } else {
            Err(limit_reached(format!(
                "the commands of one second take more than the {} MiB that there is room for, and this call has changed \
                 nothing; `release` or unsubscribe from NPCs in a call that does not move the clock, shorten `meta`, or \
                 raise --max-memory-mib",
                size >> 20
            )))
        }
    }

    /// All of them for the log, and a first page of that size of the client's own.
    pub fn take(&mut self, before: wire::Cursor, room: usize) -> (Option<Batch>, Page) {
        let (batch, first) = (std::mem::take(&mut self.batch), std::mem::take(&mut self.first));
        let mut page = Page::after(before, first.into_iter(), usize::MAX, room);
        page.has_more = (page.commands.len() as u64) < self.own_count;
        (Some(batch).filter(|batch| batch.count > 0), page)
    }
}
