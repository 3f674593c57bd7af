//! Where a world's commands go: into a list, or straight to whoever encodes them.

use super::{Command, World};

#[derive(Default)]
pub(super) struct Outbox {
    kept: Vec<Command>,
    sink: Option<Box<dyn FnMut(Command) + Send + Sync>>,
    /// Since the list was last taken, or a sink was last removed.
    count: usize,
}

impl Outbox {
    pub fn push(&mut self, command: Command) {
        self.count += 1;
        match &mut self.sink {
            Some(sink) => sink(command),
            None => self.kept.push(command),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }
}

impl World {
    /// The commands since the last call.
    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.outbox).kept
    }

    /// Hands the sink the commands that wait, then each new one as it is made. One second can make millions, each with a
    /// copy of its block's `meta`, so only the sink can bound their memory.
    pub fn sending_to<T>(
        &mut self,
        mut sink: impl FnMut(Command) + Send + Sync + 'static,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.outbox.kept.drain(..).for_each(&mut sink);
        self.outbox.sink = Some(Box::new(sink));
        let result = work(self);
        self.outbox = Outbox::default();
        result
    }
}
