//! A world's recent commands, encoded. Readers hold only a cursor, so a slow one costs no memory.
//!
//! The store has one batch for each call, numbered through all clients' commands together. Here each client has its part
//! of those batches, under its own sequences.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use prost::Message;

use super::Batch;
use super::client_log::{ClientLog, Page, split_by_client};
use super::hosted::read_client;
use super::replies::REPLIES_KEPT;
use crate::content::Id;
use crate::wire::paging::{LARGEST_REPLY, page_size};
use crate::wire::refusal::{Code, Refusal};
use crate::wire::{AdvanceResponse, Cursor, ReadCommandsRequest, ReadCommandsResponse};
use crate::world::Numbering;

/// With epoch 0, that of a world which is not in memory, or is gone.
#[derive(Default)]
pub struct Log {
    epoch: u64,
    /// Of all clients' commands together: the number before this epoch, and the number now.
    epoch_start: u64,
    total: u64,
    /// To another replica.
    has_moved: bool,
    clients: BTreeMap<String, ClientLog>,
    calls: VecDeque<Call>,
}

/// One batch of the store's.
struct Call {
    first: u64,
    /// Each client that has a part of it, with the first sequence of that.
    parts: Vec<(String, u64)>,
}

/// Where an epoch's commands begin, and how far they have got.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: u64,
    pub last: u64,
}

/// A sound `ReadCommands`. Its fields are checked before its world is looked for.
pub struct Reading {
    client: Id,
    start: Cursor,
    most: usize,
}

impl Reading {
    pub fn of(request: &ReadCommandsRequest) -> Result<Self, Refusal> {
        page_size(request.page_size)?;
        let most = if request.page_size == 0 { usize::MAX } else { request.page_size as usize };
        Ok(Self { client: read_client(&request.client_id)?, start: request.cursor.unwrap_or_default(), most })
    }
}

impl Log {
    /// It has no commands yet. Sequences run on between epochs, so that a report from an old one never names a new order.
    /// `start_of` gives a client's last sequence before the epoch, if that is not its last of all.
    pub fn of(epoch: u64, epoch_start: u64, numbering: &Numbering, start_of: impl Fn(&str) -> Option<u64>) -> Self {
        let log = |client: &str| {
            let last = numbering.of(client).last;
            (client.to_owned(), ClientLog::new(start_of(client).unwrap_or(last), last))
        };
        let clients = numbering.clients.keys().map(Id::as_str).chain([""]).map(log).collect();
        Self { epoch, epoch_start, total: numbering.total, clients, ..Self::default() }
    }

    /// That of a new epoch, before it has the commands that open it.
    pub fn before(epoch: u64, numbering: &Numbering, batch: Option<&Batch>) -> Self {
        let (mut numbering, parts) = (numbering.clone(), batch.cloned().map(split_by_client).unwrap_or_default());
        numbering.total -= batch.map_or(0, |batch| batch.count);
        for (client, sequences) in &mut numbering.clients {
            sequences.last -= parts.get(client.as_str()).map_or(0, |part| part.count);
        }
        Self::of(epoch, numbering.total, &numbering, |_| None)
    }

    /// Its sequence counts all clients' commands.
    pub fn end(&self) -> Cursor {
        Cursor { epoch: self.epoch, sequence: self.total }
    }

    pub fn epoch_start(&self) -> u64 {
        self.epoch_start
    }

    pub fn clients(&self) -> impl Iterator<Item = (&str, Span)> {
        self.clients
            .iter()
            .map(|(client, log)| (client.as_str(), Span { start: log.epoch_start(), last: log.last_sequence() }))
    }

    pub fn client_starts(&self) -> BTreeMap<String, u64> {
        self.clients().map(|(client, span)| (client.to_owned(), span.start)).collect()
    }

    fn epoch_start_of(&self, client: &str) -> u64 {
        self.clients.get(client).map_or(0, ClientLog::epoch_start)
    }

    pub fn keep_clients(&mut self, is_known: impl Fn(&str) -> bool) {
        self.clients.retain(|client, _| is_known(client));
    }

    pub fn first_kept(&self) -> u64 {
        self.calls.front().map_or(self.total + 1, |call| call.first)
    }

    pub fn bytes(&self) -> usize {
        self.clients.values().map(ClientLog::bytes).sum()
    }

    /// Keeps at least so many commands, and all those of the last calls, which may still be repeated.
    pub fn append(&mut self, batch: Batch, kept: u64) {
        self.total = batch.first_sequence + batch.count - 1;
        let mut call = Call { first: batch.first_sequence, parts: Vec::new() };
        for (client, part) in split_by_client(batch) {
            call.parts.push((client.clone(), part.first_sequence));
            let before = part.first_sequence.saturating_sub(1);
            self.clients.entry(client).or_insert_with(|| ClientLog::new(before, before)).append(part);
        }
        self.calls.push_back(call);
        while self.calls.len() > REPLIES_KEPT && self.total - self.calls[1].first + 1 >= kept {
            self.drop_the_oldest();
        }
    }

    fn drop_the_oldest(&mut self) {
        for (client, first) in self.calls.pop_front().into_iter().flat_map(|call| call.parts) {
            self.clients.get_mut(&client).into_iter().for_each(|log| log.drop_batch(first));
        }
    }

    /// Whatever was promised.
    pub fn drop_up_to(&mut self, end: Cursor) {
        while end.epoch == self.epoch && self.calls.front().is_some_and(|call| call.first <= end.sequence) {
            self.drop_the_oldest();
        }
    }

    pub fn note_the_move(&mut self) {
        *self = Self { epoch: self.epoch, has_moved: true, ..Self::default() };
    }

    /// Puts the client's commands after `unheard.start` before those that the reply has, as far as they fit. If they are no
    /// longer kept, the reply has none, and the client learns that as it reads on.
    pub fn put_first(&self, client: &str, unheard: Range<u64>, reply: &mut AdvanceResponse) {
        let start = Cursor { epoch: self.epoch, sequence: unheard.start.max(self.epoch_start_of(client)) };
        if start.sequence >= unheard.end {
            return;
        }
        let new = std::mem::take(&mut reply.commands);
        let (end, room) = (reply.cursor.unwrap_or_default(), LARGEST_REPLY.saturating_sub(reply.encoded_len()));
        let old = self.read(client, start, usize::MAX, room).map(|page| page.commands).unwrap_or_default();
        let has_all_the_old = start.sequence + old.len() as u64 == unheard.end;
        let page =
            Page::after(start, old.into_iter().chain(new.into_iter().filter(|_| has_all_the_old)), usize::MAX, room);
        reply.has_more |= page.cursor.sequence < end.sequence;
        (reply.commands, reply.cursor) = (page.commands, Some(page.cursor));
    }

    pub fn read_commands(&self, Reading { client, start, most }: Reading) -> Result<ReadCommandsResponse, Refusal> {
        let Page { commands, cursor, has_more } = self.read(&client, start, most, LARGEST_REPLY)?;
        Ok(ReadCommandsResponse { commands, cursor: Some(cursor), has_more })
    }

    /// A client that has had no command has an empty log.
    pub fn read(&self, client: &str, cursor: Cursor, most: usize, room: usize) -> Result<Page, Refusal> {
        let page = if self.has_moved {
            return Err(Refusal::moving());
        } else if self.epoch == 0 {
            return Err(Refusal::new(Code::NotFound, "WORLD_NOT_FOUND", "the world was deleted"));
        } else if ![0, self.epoch].contains(&cursor.epoch) {
            Err(format!("the cursor is from epoch {}, and the world is in epoch {}", cursor.epoch, self.epoch))
        } else {
            let cursor = Cursor { epoch: self.epoch, ..cursor };
            self.clients.get(client).unwrap_or(&ClientLog::new(0, 0)).read(cursor, most, room)
        };
        let resync = |fault| format!("{fault}; send a `resync` input, and read on from that reply");
        page.map_err(|fault| Refusal::new(Code::FailedPrecondition, "RESYNC_REQUIRED", resync(fault)))
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::wire::WorldCommand;

    fn command(client: &str, sequence: u64) -> WorldCommand {
        WorldCommand { sequence, client_id: client.into(), ..Default::default() }
    }

    fn batch(first_sequence: u64, commands: &[WorldCommand]) -> Batch {
        let bytes = commands.iter().flat_map(Message::encode_length_delimited_to_vec).collect();
        Batch { first_sequence, count: commands.len() as u64, bytes }
    }

    pub fn batch_of(sequences: std::ops::Range<u64>) -> Batch {
        batch(sequences.start, &Vec::from_iter(sequences.map(|sequence| command("", sequence))))
    }

    pub fn empty(epoch: u64) -> Log {
        Log::of(epoch, 0, &Numbering::default(), |_| None)
    }

    #[test]
    fn a_cursor_that_fell_out_of_the_log_is_told_to_resync() {
        let mut log = empty(7);
        for call in 0..200 {
            log.append(batch_of(call * 10 + 1..call * 10 + 11), 1000);
        }
        let first_after =
            |sequence| log.read("", Cursor { epoch: 7, sequence }, 1, usize::MAX).map(|page| page.commands[0].sequence);
        (1000..2000).for_each(|sequence| assert_eq!(first_after(sequence).unwrap(), sequence + 1));
        assert!(first_after(999).unwrap_err().to_string().contains("resync"));
    }

    #[test]
    fn each_client_reads_its_own_part_and_the_oldest_calls_go_whoever_they_were_for() {
        let mut log = empty(7);
        log.append(batch(1, &[command("east", 1), command("west", 1), command("east", 2)]), 100);
        let sequences = |log: &Log, client| {
            let page = log.read(client, Cursor::default(), usize::MAX, usize::MAX);
            page.map(|page| Vec::from_iter(page.commands.iter().map(|it| it.sequence))).ok()
        };
        assert_eq!(
            ["east", "west", ""].map(|client| sequences(&log, client)),
            [Some(vec![1, 2]), Some(vec![1]), Some(vec![])]
        );
        (0..200).for_each(|call| log.append(batch(4 + call, &[command("west", 2 + call)]), 100));
        assert_eq!((sequences(&log, "east"), log.first_kept()), (None, 104));
        assert!(log.read("east", Cursor { epoch: 7, sequence: 2 }, 9, usize::MAX).is_ok());
    }

    #[test]
    fn a_damaged_command_is_an_error_and_never_an_empty_command() {
        let whole = batch_of(1..4);
        let cut_short = whole.bytes[..whole.bytes.len() - 1].to_vec();
        for bytes in [[&whole.bytes[..4], &[0xff; 5]].concat(), cut_short] {
            let mut log = empty(7);
            log.append(Batch { bytes, ..whole.clone() }, 0);
            assert!(log.read("", Cursor::default(), 9, usize::MAX).err().unwrap().to_string().contains("is damaged"));
        }
    }

    #[test]
    fn a_large_batch_can_be_read_from_any_command() {
        let (mut log, count) = (empty(7), 768);
        let commands: Vec<_> = (1..=count).map(|sequence| command("", sequence)).collect();
        log.append(batch_of(1..count + 1), 0);
        for sequence in 0..=count {
            let page = log.read("", Cursor { epoch: 7, sequence }, usize::MAX, usize::MAX).unwrap();
            assert_eq!(page.commands, commands[sequence as usize..]);
        }
    }
}
