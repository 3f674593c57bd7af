//! One client's recent commands, and reading them page by page.

use std::collections::{BTreeMap, VecDeque};

use prost::Message;

use super::Batch;
use crate::wire::paging::fill;
use crate::wire::{Cursor, WorldCommand};

const STRIDE: usize = 256;

pub struct ClientLog {
    /// The last sequence before this epoch.
    epoch_start: u64,
    last_sequence: u64,
    batches: VecDeque<Kept>,
}

struct Kept {
    batch: Batch,
    /// Where each `STRIDE`th command begins, so that reading a large batch page by page stays linear.
    offsets: Vec<usize>,
}

pub struct Page {
    pub commands: Vec<WorldCommand>,
    pub cursor: Cursor,
    pub has_more: bool,
}

impl Page {
    /// As many as fit of the commands that follow the cursor.
    pub fn after(cursor: Cursor, commands: impl Iterator<Item = WorldCommand>, most: usize, room: usize) -> Self {
        let (commands, rest) = fill(commands.map(|command| ((), command)), most, room);
        Self {
            cursor: Cursor { sequence: cursor.sequence + commands.len() as u64, ..cursor },
            commands,
            has_more: rest.is_some(),
        }
    }
}

fn next_command<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = prost::decode_length_delimiter(&mut *rest).ok()?;
    rest.split_off(..length)
}

/// The fields of a `WorldCommand` that say whose it is.
#[derive(Message)]
struct Address {
    #[prost(uint64, tag = "1")]
    sequence: u64,
    #[prost(string, tag = "17")]
    client_id: String,
}

/// A batch that cannot be read goes whole to the client without an id, whose reader is told that it is damaged.
pub fn split_by_client(batch: Batch) -> BTreeMap<String, Batch> {
    let (mut rest, mut commands) = (&batch.bytes[..], Vec::new());
    while let (start, Some(command)) = (rest, next_command(&mut rest))
        && let Ok(address) = Address::decode(command)
    {
        commands.push((address, &start[..start.len() - rest.len()]));
    }
    let is_whole = commands.len() as u64 == batch.count;
    let first = commands.first().map(|(address, _)| address).filter(|_| is_whole);
    if first.is_none_or(|first| commands.iter().all(|(address, _)| address.client_id == first.client_id)) {
        let (client, first_sequence) =
            first.map_or((String::new(), batch.first_sequence), |it| (it.client_id.clone(), it.sequence));
        return BTreeMap::from([(client, Batch { first_sequence, ..batch })]);
    }
    let mut parts: BTreeMap<String, Batch> = BTreeMap::new();
    for (Address { sequence, client_id }, bytes) in commands {
        let part = parts.entry(client_id).or_insert_with(|| Batch { first_sequence: sequence, ..Batch::default() });
        part.count += 1;
        part.bytes.extend(bytes);
    }
    parts
}

impl Kept {
    fn new(batch: Batch) -> Self {
        let mut rest = &batch.bytes[..];
        let ends = std::iter::from_fn(|| next_command(&mut rest).map(|_| batch.bytes.len() - rest.len()));
        Self { offsets: ends.skip(STRIDE - 1).step_by(STRIDE).collect(), batch }
    }

    /// Those with a later sequence, encoded.
    fn after(&self, sequence: u64) -> impl Iterator<Item = &[u8]> {
        let seen = (sequence + 1).saturating_sub(self.batch.first_sequence) as usize;
        let strides = (seen / STRIDE).min(self.offsets.len());
        let mut rest = &self.batch.bytes[self.offsets[..strides].last().copied().unwrap_or(0)..];
        std::iter::from_fn(move || next_command(&mut rest)).skip(seen - strides * STRIDE)
    }
}

impl ClientLog {
    pub fn new(epoch_start: u64, last_sequence: u64) -> Self {
        Self { epoch_start, last_sequence, batches: VecDeque::new() }
    }

    pub fn epoch_start(&self) -> u64 {
        self.epoch_start
    }

    pub fn last_sequence(&self) -> u64 {
        self.last_sequence
    }

    pub fn bytes(&self) -> usize {
        self.batches.iter().map(|kept| kept.batch.bytes.len()).sum()
    }

    pub fn append(&mut self, batch: Batch) {
        // An earlier client with the same id was forgotten.
        if !self.batches.is_empty() && batch.first_sequence > self.last_sequence + 1 {
            self.batches.clear();
        }
        self.last_sequence = (batch.first_sequence + batch.count).saturating_sub(1);
        self.batches.push_back(Kept::new(batch));
    }

    pub fn drop_batch(&mut self, first_sequence: u64) {
        self.batches.pop_front_if(|kept| kept.batch.first_sequence == first_sequence);
    }

    /// The error says why the reader must start afresh.
    pub fn read(&self, cursor: Cursor, most: usize, room: usize) -> Result<Page, String> {
        let after = if cursor.sequence == 0 { self.epoch_start } else { cursor.sequence };
        let dropped =
            self.batches.front().map_or(self.last_sequence, |kept| kept.batch.first_sequence.saturating_sub(1));
        if after < dropped {
            return Err(format!("the commands up to {dropped} are no longer kept"));
        } else if after > self.last_sequence {
            return Err(format!("the last command is {}", self.last_sequence));
        }
        let first = self.batches.partition_point(|Kept { batch, .. }| batch.first_sequence + batch.count <= after + 1);
        let (unread, mut is_damaged) = (self.batches.range(first..).flat_map(|kept| kept.after(after)), false);
        let decoded = unread.zip(after + 1..).map_while(|(bytes, sequence)| {
            let command = WorldCommand::decode(bytes).ok().filter(|command| command.sequence == sequence);
            is_damaged = command.is_none();
            command
        });
        let page = Page::after(Cursor { sequence: after, ..cursor }, decoded, most, room);
        // A batch that was cut short ends early.
        if is_damaged || (!page.has_more && page.cursor.sequence < self.last_sequence) {
            return Err(format!("the stored command {} is damaged", page.cursor.sequence + 1));
        }
        Ok(page)
    }
}
