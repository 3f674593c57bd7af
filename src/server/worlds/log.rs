//! A world's recent commands, encoded. Readers hold only a cursor, so a slow one costs no memory.

use std::collections::VecDeque;

use prost::Message;
use tonic::{Code, Status};

use super::ledger::REPLIES_KEPT;
use crate::server::errors::{moving, status};
use crate::server::paging::fill;
use crate::server::wire::{Cursor, WorldCommand};
use crate::store::journal::Batch;

/// With epoch 0, that of a world which is not in memory, or is gone.
#[derive(Default)]
pub struct Log {
    epoch: u64,
    /// The last sequence before this epoch.
    epoch_start: u64,
    last_sequence: u64,
    /// To another replica.
    has_moved: bool,
    batches: VecDeque<Kept>,
}

struct Kept {
    batch: Batch,
    /// Where each `STRIDE`th command begins, so that reading a large batch page by page stays linear.
    offsets: Vec<usize>,
}

const STRIDE: usize = 256;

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

impl Log {
    /// Sequences run on between epochs, so that a report from an old one never names a new order.
    pub fn new(epoch: u64, epoch_start: u64, last_sequence: u64) -> Self {
        Self { epoch, epoch_start, last_sequence, ..Self::default() }
    }

    pub fn end(&self) -> Cursor {
        Cursor { epoch: self.epoch, sequence: self.last_sequence }
    }

    pub fn epoch_start(&self) -> u64 {
        self.epoch_start
    }

    pub fn first_kept(&self) -> u64 {
        self.batches.front().map_or(self.last_sequence + 1, |kept| kept.batch.first_sequence)
    }

    pub fn bytes(&self) -> usize {
        self.batches.iter().map(|kept| kept.batch.bytes.len()).sum()
    }

    /// Keeps at least so many commands, and all those of the calls that may still be repeated.
    pub fn append(&mut self, batch: Batch, kept: u64) {
        self.last_sequence = batch.first_sequence + batch.count - 1;
        self.batches.push_back(Kept::new(batch));
        while self.batches.len() > REPLIES_KEPT && self.last_sequence - self.batches[1].batch.first_sequence + 1 >= kept
        {
            self.batches.pop_front();
        }
    }

    /// Whatever was promised.
    pub fn drop_up_to(&mut self, end: Cursor) {
        let is_old = |kept: &mut Kept| end.epoch == self.epoch && kept.batch.first_sequence <= end.sequence;
        while self.batches.pop_front_if(is_old).is_some() {}
    }

    pub fn note_the_move(&mut self) {
        self.batches = VecDeque::new();
        self.has_moved = true;
    }

    pub fn read(&self, cursor: Cursor, most: usize, room: usize) -> Result<Page, Status> {
        let after = if cursor.sequence == 0 { self.epoch_start } else { cursor.sequence };
        let dropped = self.first_kept() - 1;
        let fault = if self.has_moved {
            return Err(moving());
        } else if self.epoch == 0 {
            return Err(status(Code::NotFound, "WORLD_NOT_FOUND", "the world was deleted"));
        } else if ![0, self.epoch].contains(&cursor.epoch) {
            Some(format!("the cursor is from epoch {}, and the world is in epoch {}", cursor.epoch, self.epoch))
        } else if after < dropped {
            Some(format!("the commands up to {dropped} are no longer kept"))
        } else {
            (after > self.last_sequence).then(|| format!("the last command is {}", self.last_sequence))
        };
        if let Some(fault) = fault {
            let message = format!("{fault}; send a `resync` input, and read on from that reply");
            return Err(status(Code::FailedPrecondition, "RESYNC_REQUIRED", message));
        }
        let first = self.batches.partition_point(|Kept { batch, .. }| batch.first_sequence + batch.count <= after + 1);
        let unread = self.batches.range(first..).flat_map(|kept| kept.after(after));
        let (start, mut is_damaged) = (Cursor { epoch: self.epoch, sequence: after }, false);
        let decoded = unread.zip(after + 1..).map_while(|(bytes, sequence)| {
            let command = WorldCommand::decode(bytes).ok().filter(|command| command.sequence == sequence);
            is_damaged = command.is_none();
            command
        });
        let page = Page::after(start, decoded, most, room);
        // A batch that was cut short ends early.
        if is_damaged || (!page.has_more && page.cursor.sequence < self.last_sequence) {
            let message = format!(
                "the stored command {} is damaged; send a `resync` input, and read on from that reply",
                page.cursor.sequence + 1
            );
            return Err(status(Code::FailedPrecondition, "RESYNC_REQUIRED", message));
        }
        Ok(page)
    }
}

#[cfg(test)]
pub mod tests {
    use super::super::encoder::Encoder;
    use super::*;

    fn command(sequence: u64) -> WorldCommand {
        WorldCommand { sequence, ..Default::default() }
    }

    pub fn batch_of(sequences: std::ops::Range<u64>) -> Batch {
        let mut encoder = Encoder::default();
        sequences.for_each(|sequence| encoder.push(command(sequence)));
        encoder.take(Cursor::default(), 0).0.unwrap()
    }

    #[test]
    fn a_cursor_that_fell_out_of_the_log_is_told_to_resync() {
        let mut log = Log::new(7, 0, 0);
        for call in 0..200 {
            log.append(batch_of(call * 10 + 1..call * 10 + 11), 1000);
        }
        let first_after =
            |sequence| log.read(Cursor { epoch: 7, sequence }, 1, usize::MAX).map(|page| page.commands[0].sequence);
        (1000..2000).for_each(|sequence| assert_eq!(first_after(sequence).unwrap(), sequence + 1));
        assert!(first_after(999).unwrap_err().message().contains("resync"));
    }

    #[test]
    fn a_damaged_command_is_an_error_and_never_an_empty_command() {
        let whole = batch_of(1..4);
        let cut_short = whole.bytes[..whole.bytes.len() - 1].to_vec();
        for bytes in [[&whole.bytes[..4], &[0xff; 5]].concat(), cut_short] {
            let mut log = Log::new(7, 0, 0);
            log.append(Batch { bytes, ..whole.clone() }, 0);
            assert!(log.read(Cursor::default(), 9, usize::MAX).err().unwrap().message().contains("is damaged"));
        }
    }

    #[test]
    fn a_large_batch_can_be_read_from_any_command() {
        let (mut log, count) = (Log::new(7, 0, 0), 3 * STRIDE as u64);
        let commands: Vec<_> = (1..=count).map(command).collect();
        log.append(batch_of(1..count + 1), 0);
        for sequence in 0..=count {
            let page = log.read(Cursor { epoch: 7, sequence }, usize::MAX, usize::MAX).unwrap();
            assert_eq!(page.commands, commands[sequence as usize..]);
        }
    }
}
