//! Numbers each client's commands, and keeps them in a list or hands them straight to whoever encodes them.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use crate::content::Id;
use crate::time::Time;
use crate::uncopied::Uncopied;
use crate::world::api::command::{Command, CommandKind};
use crate::world::api::error::{Error, MOST_CLIENTS};

/// Stopping here lets the game read its commands before the log drops any.
const MOST_COMMANDS_AN_ADVANCE: usize = 50_000;

/// `Break` asks an advance to stop at the end of the second.
pub type Sink = Box<dyn FnMut(Command) -> ControlFlow<()> + Send + Sync>;

/// Of one client's commands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sequences {
    /// The last from before the world was loaded.
    pub loaded_at: u64,
    pub last: u64,
    /// The last that a reply to the client has led up to.
    pub heard: u64,
    /// It is remembered until another client needs the room.
    pub is_dropped: bool,
}

impl Sequences {
    pub fn after(last: u64) -> Self {
        Self { loaded_at: last, last, heard: last, is_dropped: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Numbering {
    pub clients: BTreeMap<Id, Sequences>,
    /// Of all clients' commands together.
    pub total: u64,
    /// A new client's sequences start after this, so that those of one that was forgotten never come again.
    pub floor: u64,
}

impl Numbering {
    pub fn of(&self, client: &str) -> Sequences {
        self.clients.get(client).copied().unwrap_or(Sequences::after(self.floor))
    }

    fn edit(&mut self, client: &Id) -> &mut Sequences {
        self.clients.entry(client.clone()).or_insert(Sequences::after(self.floor))
    }

    /// For each call of a client's.
    pub fn admit(&mut self, client: &Id, has_inputs: bool) -> Result<(), Error> {
        let with_an_id = self.clients.len() - usize::from(self.clients.contains_key(""));
        if with_an_id >= MOST_CLIENTS && !client.is_empty() && !self.clients.contains_key(client) {
            let dropped = self.clients.extract_if(.., |id, sequences| sequences.is_dropped && !id.is_empty()).next();
            self.floor = self.floor.max(dropped.ok_or(Error::TooManyClients)?.1.last);
        }
        self.edit(client).is_dropped &= !has_inputs;
        Ok(())
    }

    /// Whether there was such a client.
    pub fn drop_client(&mut self, client: &Id) -> bool {
        self.clients.get_mut(client).is_some_and(|sequences| !std::mem::replace(&mut sequences.is_dropped, true))
    }

    /// Gives the last that it had heard before.
    pub fn hear_all(&mut self, client: &Id) -> u64 {
        let sequences = self.edit(client);
        std::mem::replace(&mut sequences.heard, sequences.last)
    }

    pub fn skip_to(&mut self, client: &Id, last: u64) {
        let sequences = self.edit(client);
        sequences.last = sequences.last.max(last);
    }
}

#[derive(Clone, Default)]
pub struct Outbox {
    pub numbering: Numbering,
    kept: Vec<Command>,
    sink: Uncopied<Option<Sink>>,
    /// Since the list was last taken, or a sink was last set.
    count: usize,
    has_the_sink_enough: bool,
}

impl Outbox {
    /// Gives the command's sequence.
    pub fn send(&mut self, client: &Id, time: Time, npc_id: Id, kind: CommandKind) -> u64 {
        self.numbering.total += 1;
        let sequences = self.numbering.edit(client);
        sequences.last += 1;
        let sequence = sequences.last;
        self.push(Command { client: client.clone(), sequence, time, npc_id, kind });
        sequence
    }

    fn push(&mut self, command: Command) {
        self.count += 1;
        match &mut *self.sink {
            Some(sink) => self.has_the_sink_enough = sink(command).is_break(),
            None => self.kept.push(command),
        }
    }

    pub fn has_enough(&self) -> bool {
        self.count >= MOST_COMMANDS_AN_ADVANCE || self.has_the_sink_enough
    }

    pub fn take(&mut self) -> Vec<Command> {
        self.count = 0;
        self.has_the_sink_enough = false;
        std::mem::take(&mut self.kept)
    }

    /// A sink is first handed the commands that wait.
    pub fn set_sink(&mut self, sink: Option<Sink>) {
        let waiting = self.take();
        *self.sink = sink;
        waiting.into_iter().for_each(|command| self.push(command));
    }
}
