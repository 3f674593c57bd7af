//! The kinds of input, with what each says.

use std::num::NonZeroU32;

use crate::content::Id;
use crate::content::compile::edit::{NewPlaces, Removal};
use crate::content::defs::Point;
use crate::motion::Gait;
use crate::time::Time;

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

impl OrderResult {
    pub fn failed(reason: &str) -> Self {
        Self::Failed { reason: (!reason.trim().is_empty()).then(|| reason.to_owned()) }
    }
}

/// What the game has moved, by its id.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Movable {
    /// An NPC.
    Npc(Id),
    /// An item.
    Item(Id),
    /// One of the game's own, such as the player.
    Object(Id),
}

/// A fact's new value, for one NPC or for a while. `Input::set_fact` is the short way.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SetFact {
    /// The fact.
    pub fact: Id,
    /// Without one, the world's value is set.
    pub npc: Option<Id>,
    /// Read by the fact's type. Without one, the fact goes back to its default, or to the world's value.
    pub value: Option<String>,
    /// When the value from before comes back.
    pub until: Option<Time>,
}

/// Something that outranks every block, such as a fire.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interrupt {
    /// Any name that no running interrupt has.
    pub id: Id,
    /// Who takes part.
    pub npcs: Vec<Id>,
    /// Whoever is at one of these, or comes there while it lasts, takes part too.
    pub locations: Vec<Id>,
    /// How fast they go.
    pub gait: Gait,
    /// An NPC follows its highest interrupt, and of equal ones the latest.
    pub priority: i32,
    /// It repeats until the end. Without one, the NPCs go to the target and stay.
    pub chain: Option<Id>,
    /// Where they go.
    pub target: Option<InterruptTarget>,
    /// When it ends by itself. Without one, in an hour.
    pub deadline: Option<Time>,
}

/// Where the NPCs of an interrupt go.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum InterruptTarget {
    /// One of this item's slots for each.
    Item(Id),
    /// One mark for each.
    Marks {
        /// The location.
        location: Id,
        /// One of its mark groups.
        group: Id,
    },
}

/// Whom to hear about.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Subscription {
    /// These NPCs.
    pub npcs: Vec<Id>,
    /// Whoever is at one of these, or has a route through it.
    pub locations: Vec<Id>,
    /// Every NPC.
    pub everyone: bool,
    /// Whether it is about `ReachedStation` too. In taking a subscription back, about that alone.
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

impl InputKind {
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

impl SetFact {
    /// For the world, and for good, until its fields say otherwise.
    pub fn new(fact: &str, value: &str) -> Self {
        Self { fact: fact.into(), npc: None, value: Some(value.to_owned()), until: None }
    }
}

impl Interrupt {
    /// One that stops those NPCs where they are, until its fields say otherwise.
    pub fn new(id: &str, npcs: &[&str]) -> Self {
        Self {
            id: id.into(),
            npcs: npcs.iter().copied().map(Id::from).collect(),
            locations: Vec::new(),
            gait: Gait::Normal,
            priority: 0,
            chain: None,
            target: None,
            deadline: None,
        }
    }
}
