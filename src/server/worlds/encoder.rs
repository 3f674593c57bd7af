//! One call's commands, encoded as the world makes them, up to a size.

use std::sync::{Arc, Mutex, PoisonError};

use prost::Message;
use tonic::Status;

use super::log::Page;
use crate::server::errors::limit_reached;
use crate::server::paging::LARGEST_REPLY;
use crate::server::{convert, wire};
use crate::store::journal::Batch;
use crate::world::World;

/// Neither database holds a larger value.
const LARGEST_BATCH: u64 = 999_000_000;
/// It is allowed however little memory is left.
const SMALL_BATCH: u64 = 8 << 20;
/// On its way to the store, a batch is copied by the journal, the driver and the database.
const COPIES: u64 = 5;

#[derive(Default)]
pub struct Encoder {
    most_bytes: u64,
    batch: Batch,
    /// Those that may fit in the reply.
    first: Vec<wire::WorldCommand>,
}

impl Encoder {
    pub fn within(free_memory: u64) -> Self {
        Self { most_bytes: (free_memory / COPIES).clamp(SMALL_BATCH, LARGEST_BATCH), ..Self::default() }
    }

    /// For commands that have been stored once already.
    pub fn for_a_replay() -> Self {
        Self { most_bytes: u64::MAX, ..Self::default() }
    }

    /// Takes in the commands that the work makes.
    pub fn listen<T>(&mut self, world: &mut World, work: impl FnOnce(&mut World) -> T) -> T {
        let shared = Arc::new(Mutex::new(std::mem::take(self)));
        let of_the_sink = shared.clone();
        let sink = move |command| {
            let mut encoder = of_the_sink.lock().unwrap_or_else(PoisonError::into_inner);
            if !encoder.is_overfull() {
                encoder.push(convert::command(command));
            }
        };
        let result = world.sending_to(sink, work);
        *self = std::mem::take(&mut shared.lock().unwrap_or_else(PoisonError::into_inner));
        result
    }

    fn is_overfull(&self) -> bool {
        self.batch.bytes.len() as u64 > self.most_bytes
    }

    pub fn push(&mut self, command: wire::WorldCommand) {
        let Batch { first_sequence, count, bytes } = &mut self.batch;
        if *count == 0 {
            *first_sequence = command.sequence;
        }
        *count += 1;
        let starts_in_the_reply = bytes.len() <= LARGEST_REPLY;
        // A vector has room for anything.
        _ = command.encode_length_delimited(bytes);
        self.first.extend(starts_in_the_reply.then_some(command));
    }

    /// All of them for the log, and a first page of that size. After a refusal, the world must be read back.
    pub fn finish(mut self, before: wire::Cursor, room: usize) -> Result<(Option<Batch>, Page), Status> {
        if self.is_overfull() {
            return Err(limit_reached(format!(
                "this call's commands take more than the {} MiB that there is room for, and it has changed nothing; \
                 embody or subscribe to fewer NPCs, shorten `meta`, or raise --max-memory-mib",
                self.most_bytes >> 20
            )));
        }
        self.batch.bytes.shrink_to_fit();
        let mut page = Page::after(before, self.first.into_iter(), usize::MAX, room);
        page.has_more = (page.commands.len() as u64) < self.batch.count;
        Ok((Some(self.batch).filter(|batch| batch.count > 0), page))
    }
}
