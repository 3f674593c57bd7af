//! What a game tells a world.

use std::num::NonZeroU32;

use crate::content::Id;
use crate::content::compile::edit::{NewPlaces, Removal};
use crate::content::defs::Point;
use crate::motion::Gait;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// When it applies, if that is before the end of its advance.
    pub at: Option<Time>,
    pub kind: InputKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InputKind {
    // Each of these has an NPC's id.
    Embody(Id),
    Release(Id),
    Despawn(Id),
    Suspend(Id),
    Resume(Id),
    ResetPatrol(Id),
    Unhold(Id),
    Report(Report),
    /// Without a location it stays in the one that it is in.
    Moved {
        what: Movable,
        location: Option<Id>,
        position: Option<Point>,
    },
    MovedOutdoors {
        what: Movable,
        point: Point,
    },
    SetFact(SetFact),
    /// Without a schedule the NPC goes back to the content's.
    AssignSchedule {
        npc: Id,
        schedule: Option<Id>,
        until: Option<Time>,
    },
    /// Without a location the NPC is placed by its schedule.
    Spawn {
        npc: Id,
        location: Option<Id>,
        position: Option<Point>,
    },
    /// The text of one `items` entry.
    AddItem(String),
    RemoveItem(Id),
    /// Without a slot's number, any will do.
    ClaimSlot {
        player: Id,
        item: Id,
        slot: Option<NonZeroU32>,
    },
    /// Without an item or a slot's number, it frees all that the player holds.
    FreeSlot {
        player: Id,
        item: Option<Id>,
        slot: Option<NonZeroU32>,
    },
    Interrupt(Interrupt),
    /// For some of its NPCs, or without any, for all.
    EndInterrupt {
        interrupt: Id,
        npcs: Vec<Id>,
    },
    Subscribe(Subscription),
    Unsubscribe(Subscription),
    Resync,
    RemoveObject(Id),
    /// A level is from 0 to 100.
    SetNeed {
        npc: Id,
        need: Id,
        level: f64,
    },
    /// The text of a content document, and what to take away.
    EditWorld {
        json: String,
        removals: Vec<Removal>,
    },
    SetPlaces {
        npc: Id,
        places: NewPlaces,
    },
    Hold {
        npc: Id,
        faces: Option<Id>,
        deadline: Option<Time>,
    },
    /// Without one, the world goes back to the content's.
    SetTimeScale(Option<f64>),
    SetViewer(Id, Viewer),
    RemoveViewer(Id),
    DropClient(Id),
    /// A message whose fields contradict each other, with what is wrong. It is rejected in its turn.
    Malformed(&'static str),
}

/// The game's word on an order.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub npc: Id,
    pub sequence: u64,
    pub result: OrderResult,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OrderResult {
    Done,
    Failed { reason: Option<String> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Movable {
    Npc(Id),
    Item(Id),
    /// One of the game's own, such as the player.
    Object(Id),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SetFact {
    pub fact: Id,
    /// Without one, the world's value is set.
    pub npc: Option<Id>,
    /// Read by the fact's type. Without one, the fact goes back to its default, or to the world's value.
    pub value: Option<String>,
    pub until: Option<Time>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interrupt {
    pub id: Id,
    pub npcs: Vec<Id>,
    /// Whoever is at one of these, or comes there while it lasts, takes part too.
    pub locations: Vec<Id>,
    pub gait: Gait,
    pub priority: i32,
    pub chain: Option<Id>,
    pub target: Option<InterruptTarget>,
    pub deadline: Option<Time>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InterruptTarget {
    Item(Id),
    Marks { location: Id, group: Id },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subscription {
    pub npcs: Vec<Id>,
    pub locations: Vec<Id>,
    pub everyone: bool,
    /// Whether it is about `reached_station`.
    pub stations: bool,
}

/// Those in the location, or within the radius of the centre, are embodied.
#[derive(Clone, Debug, PartialEq)]
pub struct Viewer {
    pub location: Option<Id>,
    /// Without one, the location's position.
    pub centre: Option<Point>,
    pub radius: f64,
}

impl From<InputKind> for Input {
    fn from(kind: InputKind) -> Self {
        Self { at: None, kind }
    }
}

impl InputKind {
    /// Sets a fact of the world's, for good.
    pub fn set_fact(fact: &str, value: &str) -> Self {
        Self::SetFact(SetFact { fact: fact.into(), npc: None, value: Some(value.to_owned()), until: None })
    }

    /// Whether repeating it can make a world larger than its content would suggest.
    pub fn adds_to_the_world(&self) -> bool {
        match self {
            Self::AddItem(_) | Self::Interrupt(_) | Self::ClaimSlot { .. } | Self::SetPlaces { .. } => true,
            Self::EditWorld { json, .. } => !json.is_empty(),
            Self::SetFact(it) => it.value.is_some() && it.npc.is_some(),
            Self::Subscribe(it) => !it.locations.is_empty(),
            _ => false,
        }
    }
}
