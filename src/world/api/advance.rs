//! One call that moves the clock on.

use super::input::Input;
use super::outcome::Outcome;
use crate::content::Id;
use crate::content::compile::edit::Room;
use crate::time::Time;

pub struct Advance {
    pub to_time: Time,
    pub inputs: Vec<Input>,
    /// Who sends them. A game that is alone in its world leaves it empty.
    pub client: Id,
    /// How much its edits may add.
    pub room: Room,
    /// Whether embodied NPCs are simulated for the interval, and then placed.
    pub skip: bool,
    /// Past this many events it stops at the end of the second.
    pub most_events: u64,
    /// A replay stops where the first run did, however many events that takes now.
    pub stop_time: Option<Time>,
}

#[derive(Debug)]
pub struct Advanced {
    pub reached_time: Time,
    /// One for each input, in their order.
    pub outcomes: Vec<Outcome>,
    /// The client's last command before those that are new to it.
    pub heard_before: u64,
}

impl Advance {
    pub fn to(to_time: Time) -> Self {
        Self {
            to_time,
            inputs: Vec::new(),
            client: Id::default(),
            room: Room::UNLIMITED,
            skip: false,
            most_events: u64::MAX,
            stop_time: None,
        }
    }
}

/// What a world has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Times that an NPC was woken and had something to do.
    pub events: u64,
    /// Times that an NPC passed the gate, got what its steps need, and began them.
    pub activities_begun: u64,
}
