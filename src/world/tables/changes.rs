//! What has happened that the game may need to hear of. Rules write it down here, and the game link reads it.

use super::subscriptions::Clients;
use crate::content::defs::Point;
use crate::content::{Id, ItemId, LocationId, NpcId};
use crate::world::api::command::CommandKind;

#[derive(Clone)]
pub enum Change {
    /// For subscribers. It is made at once, since the NPC may change again within the second.
    Notice(NpcId, Clients, CommandKind),
    /// The same, and for whoever has the NPC's body.
    NoticeAndBody(NpcId, Clients, CommandKind),
    Body(NpcId, BodyChange),
    Company(CompanyChange),
}

/// What has happened to an embodied NPC.
#[derive(Clone)]
pub enum BodyChange {
    StateChanged,
    /// Its stage has changed for this reason, so its open order no longer fits.
    OrderInvalid(&'static str),
    /// Its open order stands, but the walk has been timed afresh.
    WalkRetimed,
    /// The game must be told again where it is and what it does.
    NeedsPlacing,
    ActivityEnded,
    StoodUp(Box<Dismount>),
    /// The game has had it in its own hands, so there is no seat to play it out of.
    MovedByTheGame,
}

/// Where somebody's partners may have changed.
#[derive(Clone)]
pub enum CompanyChange {
    AtItem(LocationId, ItemId),
    Anywhere(LocationId),
}

/// How an NPC got off its seat.
#[derive(Clone, Debug)]
pub struct Dismount {
    pub item_id: Option<Id>,
    pub slot: u32,
    pub point: Option<Point>,
    pub seat_position: Option<Point>,
    pub animation_tag: Option<String>,
    pub carried_item_ids: Vec<Id>,
}

#[derive(Clone, Default)]
pub struct Changes(Vec<Change>);

impl Changes {
    pub fn push(&mut self, change: Change) {
        self.0.push(change);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In the order that they happened.
    pub fn take(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.0)
    }
}
