//! Where a world's commands go: into a list, or straight to whoever encodes them.

use std::ops::ControlFlow;

use super::{Command, World};

/// Stopping here lets the game read its commands before the log drops any.
const MOST_COMMANDS_AN_ADVANCE: usize = 50_000;

/// `Break` asks an advance to stop at the end of the second.
type Sink = Box<dyn FnMut(Command) -> ControlFlow<()> + Send + Sync>;

#[derive(Default)]
pub(super) struct Outbox {
    kept: Vec<Command>,
    sink: Option<Sink>,
    /// Since the list was last taken, or a sink was last removed.
    count: usize,
    has_the_sink_enough: bool,
}

impl Outbox {
    pub fn push(&mut self, command: Command) {
        self.count += 1;
        match &mut self.sink {
            Some(sink) => self.has_the_sink_enough = sink(command).is_break(),
            None => self.kept.push(command),
        }
    }

    pub fn has_enough(&self) -> bool {
        self.count >= MOST_COMMANDS_AN_ADVANCE || self.has_the_sink_enough
    }
}

impl World {
    /// The commands since the last call.
    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.outbox).kept
    }

    /// Hands the sink the commands that wait, then each new one as it is made. One second can make millions, each with a
    /// copy of its block's `meta`, so only the sink can bound their memory.
    pub fn sending_to<T>(&mut self, sink: Sink, work: impl FnOnce(&mut Self) -> T) -> T {
        let waiting = self.take_commands();
        self.outbox.sink = Some(sink);
        waiting.into_iter().for_each(|command| self.outbox.push(command));
        let result = work(self);
        self.outbox = Outbox::default();
        result
    }
}
