//! Numbers a world's commands, and keeps them in a list or hands them straight to whoever encodes them.

use std::ops::{ControlFlow, RangeInclusive};

use crate::content::Id;
use crate::time::Time;
use crate::world::api::command::{Command, CommandKind};

/// Stopping here lets the game read its commands before the log drops any.
const MOST_COMMANDS_AN_ADVANCE: usize = 50_000;

/// `Break` asks an advance to stop at the end of the second.
pub type Sink = Box<dyn FnMut(Command) -> ControlFlow<()> + Send + Sync>;

#[derive(Default)]
pub struct Outbox {
    /// The last sequence from before the world was loaded.
    loaded_at: u64,
    last_sequence: u64,
    kept: Vec<Command>,
    sink: Option<Sink>,
    /// Since the list was last taken, or a sink was last set.
    count: usize,
    has_the_sink_enough: bool,
}

impl Outbox {
    /// Gives the command's sequence.
    pub fn send(&mut self, time: Time, npc_id: Id, kind: CommandKind) -> u64 {
        self.last_sequence += 1;
        self.push(Command { sequence: self.last_sequence, time, npc_id, kind });
        self.last_sequence
    }

    fn push(&mut self, command: Command) {
        self.count += 1;
        match &mut self.sink {
            Some(sink) => self.has_the_sink_enough = sink(command).is_break(),
            None => self.kept.push(command),
        }
    }

    pub fn has_enough(&self) -> bool {
        self.count >= MOST_COMMANDS_AN_ADVANCE || self.has_the_sink_enough
    }

    /// Those that have been sent since the world was made or loaded.
    pub fn sequences(&self) -> RangeInclusive<u64> {
        self.loaded_at + 1..=self.last_sequence
    }

    pub fn set_sequences(&mut self, sequences: RangeInclusive<u64>) {
        self.loaded_at = sequences.start().saturating_sub(1);
        self.last_sequence = *sequences.end();
    }

    pub fn take(&mut self) -> Vec<Command> {
        self.count = 0;
        self.has_the_sink_enough = false;
        std::mem::take(&mut self.kept)
    }

    /// A sink is first handed the commands that wait.
    pub fn set_sink(&mut self, sink: Option<Sink>) {
        let waiting = self.take();
        self.sink = sink;
        waiting.into_iter().for_each(|command| self.push(command));
    }
}
