//! One call's commands, encoded as the world makes them, for as long as there is memory.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use prost::Message;

use super::Batch;
use super::client_log::Page;
use crate::content::Id;
use crate::wire::paging::LARGEST_REPLY;
use crate::wire::{self, Refusal, convert};
use crate::world::World;

/// Watches the memory that one call's commands take.
pub trait Gauge: Send + Sync {
    /// Of so many encoded bytes, and so many messages beside them. `Break` stops the call at the end of the second, and a
    /// refusal at once.
    fn weigh(&mut self, bytes: usize, messages: usize) -> Result<ControlFlow<()>, Refusal>;
}

/// The default has no limit, and is for commands that have been stored once already.
#[derive(Default)]
pub struct Encoder {
    /// It counts until the encoder is dropped, which is once the commands have been stored.
    gauge: Option<Box<dyn Gauge>>,
    batch: Batch,
    /// The one that made the call, and how many of the commands are its own.
    client: Id,
    own_count: u64,
    /// Those of its own that may fit in the reply.
    first: Vec<wire::WorldCommand>,
    first_bytes: usize,
}

impl Encoder {
    pub fn within(gauge: impl Gauge + 'static, client: &Id) -> Self {
        Self { gauge: Some(Box::new(gauge)), client: client.clone(), ..Self::default() }
    }

    /// Takes in the commands that the work makes. After a refusal the work has been broken off where it stood, and the
    /// world must be read back.
    pub fn listen<T>(&mut self, world: &mut World, work: impl FnOnce(&mut World) -> T) -> Result<T, Refusal> {
        let shared = Arc::new(Mutex::new(std::mem::take(self)));
        let of_the_sink = shared.clone();
        let sink = move |command| {
            let mut encoder = of_the_sink.lock().unwrap_or_else(PoisonError::into_inner);
            encoder.push(convert::command(command));
            let (bytes, messages) = (encoder.batch.bytes.len(), encoder.first.len());
            let Some(gauge) = &mut encoder.gauge else { return ControlFlow::Continue(()) };
            // No rule has a way to stop within a second. This is no panic, so nothing is printed.
            gauge.weigh(bytes, messages).unwrap_or_else(|refusal| resume_unwind(Box::new(refusal)))
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| world.sending_to(Box::new(sink), work)));
        *self = std::mem::take(&mut shared.lock().unwrap_or_else(PoisonError::into_inner));
        let done =
            outcome.map_err(|cause| *cause.downcast::<Refusal>().unwrap_or_else(|panic| resume_unwind(panic)))?;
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

    /// All of them for the log, and a first page of that size of the client's own.
    pub fn take(&mut self, before: wire::Cursor, room: usize) -> (Option<Batch>, Page) {
        let (batch, first) = (std::mem::take(&mut self.batch), std::mem::take(&mut self.first));
        let mut page = Page::after(before, first.into_iter(), usize::MAX, room);
        page.has_more = (page.commands.len() as u64) < self.own_count;
        (Some(batch).filter(|batch| batch.count > 0), page)
    }
}
