//! A world's recent commands. Readers hold only a cursor, so a slow one costs no memory.

use std::collections::VecDeque;

use tonic::{Code, Status};

use crate::server::convert;
use crate::server::errors::status;
use crate::server::paging::fill;
use crate::server::wire::{Cursor, WorldCommand};
use crate::world::Command;

/// Older commands are dropped, but never those of the latest call.
const COMMANDS_KEPT: usize = 100_000;

pub struct Log {
    epoch: u64,
    /// The last sequence before this epoch.
    epoch_start: u64,
    last_sequence: u64,
    commands: VecDeque<Command>,
}

pub struct Page {
    pub commands: Vec<WorldCommand>,
    pub cursor: Cursor,
    pub has_more: bool,
}

impl Log {
    pub fn new(epoch: u64) -> Self {
        Self { epoch, epoch_start: 0, last_sequence: 0, commands: VecDeque::new() }
    }

    pub fn end(&self) -> Cursor {
        Cursor { epoch: self.epoch, sequence: self.last_sequence }
    }

    /// Sequences run on, so that a report from an old epoch never names a new order.
    pub fn start_epoch(&mut self, epoch: u64) {
        (self.epoch, self.epoch_start) = (epoch, self.last_sequence);
        self.commands.clear();
    }

    pub fn append(&mut self, commands: Vec<Command>) {
        let Some(last) = commands.last() else { return };
        self.last_sequence = last.sequence;
        let surplus = (self.commands.len() + commands.len()).saturating_sub(COMMANDS_KEPT);
        self.commands.drain(..surplus.min(self.commands.len()));
        self.commands.extend(commands);
    }

    pub fn read(&self, cursor: Cursor, most: usize, room: usize) -> Result<Page, Status> {
        let after = if cursor.sequence == 0 { self.epoch_start } else { cursor.sequence };
        let dropped = self.last_sequence - self.commands.len() as u64;
        let fault = if ![0, self.epoch].contains(&cursor.epoch) {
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
        let unread =
            self.commands.range((after - dropped) as usize..).map(|command| ((), convert::command(command.clone())));
        let (commands, rest) = fill(unread, most, room);
        Ok(Page {
            cursor: Cursor { epoch: self.epoch, sequence: after + commands.len() as u64 },
            commands,
            has_more: rest.is_some(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::CommandKind;

    #[test]
    fn a_cursor_that_fell_out_of_the_log_is_told_to_resync() {
        let cancel = |sequence| Command {
            sequence,
            time: 0,
            npc_id: "a".into(),
            kind: CommandKind::Cancel { sequence, reason: "" },
        };
        let mut log = Log::new(7);
        log.append((1..=100_000).map(cancel).collect());
        log.append((100_001..=100_010).map(cancel).collect());
        let first_after =
            |sequence| log.read(Cursor { epoch: 7, sequence }, 1, usize::MAX).map(|page| page.commands[0].sequence);
        assert_eq!(first_after(10).unwrap(), 11);
        assert!(first_after(9).unwrap_err().message().contains("resync"));
        assert_eq!(log.commands.len(), COMMANDS_KEPT);
    }
}
