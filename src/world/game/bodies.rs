//! What the game has been told of each embodied NPC, and what it has yet to be told.

use std::collections::{BTreeMap, BTreeSet};

use crate::content::{Id, ItemId, LocationId, NpcId};
use crate::time::Time;
use crate::world::api::view::Company;
use crate::world::tables::{CompanyChange, Dismount};

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The client that carries out its orders.
    pub client: Id,
    pub order: Option<Order>,
    /// Why the open order no longer fits the NPC's state.
    pub invalid_because: Option<&'static str>,
    pub needs_placing: bool,
    pub is_activity_announced: bool,
    /// The NPC has stood up, and the game has yet to be told.
    pub owed_dismount: Option<Box<Dismount>>,
    /// As the game was last told.
    pub company: Company,
}

#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub sequence: u64,
    pub sent_at: Time,
    pub kind: OrderKind,
    pub deadline: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderKind {
    /// Its report finishes the NPC's stage.
    Stage,
    /// It lasts until it is cancelled.
    Standing,
    /// The stage's own order waits for it.
    Dismount,
}

impl Body {
    /// The open order, unless it is about to be cancelled. A dismount has happened already, so it always stands.
    pub fn live_order(&self) -> Option<Order> {
        self.order.filter(|order| self.invalid_because.is_none() || order.kind == OrderKind::Dismount)
    }
}

/// Where a body eats or socialises, and the item of its steps.
type Venue = (LocationId, Option<ItemId>);

#[derive(Clone, Default)]
pub struct Bodies {
    bodies: BTreeMap<NpcId, Body>,
    /// Those that have changed since they were last sent anything.
    unsynced: BTreeSet<NpcId>,
    /// Those that a viewer embodied, and so may be released again.
    viewed: BTreeSet<NpcId>,
    venues: BTreeMap<NpcId, Venue>,
    by_venue: BTreeSet<(Venue, NpcId)>,
    /// Each range of venues in which company has changed since the last sync.
    changed_venues: BTreeSet<(Venue, Venue)>,
}

impl Bodies {
    pub fn get(&self, npc: NpcId) -> Option<&Body> {
        self.bodies.get(&npc)
    }

    pub fn all(&self) -> impl Iterator<Item = (NpcId, &Body)> {
        self.bodies.iter().map(|(npc, body)| (*npc, body))
    }

    pub fn of(&self, client: &Id) -> Vec<NpcId> {
        self.all().filter(|(_, body)| body.client == *client).map(|(npc, _)| npc).collect()
    }

    pub fn viewed(&self) -> &BTreeSet<NpcId> {
        &self.viewed
    }

    pub fn set_viewed(&mut self, npc: NpcId, is_viewed: bool) {
        _ = if is_viewed { self.viewed.insert(npc) } else { self.viewed.remove(&npc) };
    }

    /// The body is synced at the end of the second.
    pub fn edit(&mut self, npc: NpcId) -> Option<&mut Body> {
        let body = self.bodies.get_mut(&npc)?;
        self.unsynced.insert(npc);
        Some(body)
    }

    pub fn extend(&mut self, bodies: impl IntoIterator<Item = (NpcId, Body)>) {
        for (npc, body) in bodies {
            self.unsynced.extend(body.needs_placing.then_some(npc));
            self.bodies.insert(npc, body);
        }
    }

    pub fn remove(&mut self, npc: NpcId) {
        self.bodies.remove(&npc);
        self.unsynced.remove(&npc);
        self.viewed.remove(&npc);
        self.set_venue(npc, None);
    }

    pub fn set_venue(&mut self, npc: NpcId, venue: Option<Venue>) {
        if let Some(before) = self.venues.remove(&npc) {
            self.by_venue.remove(&(before, npc));
        }
        self.venues.extend(venue.map(|venue| (npc, venue)));
        self.by_venue.extend(venue.map(|venue| (venue, npc)));
    }

    pub fn note_company(&mut self, change: CompanyChange) {
        self.changed_venues.insert(match change {
            CompanyChange::AtItem(location, item) => ((location, Some(item)), (location, Some(item))),
            CompanyChange::Anywhere(location) => ((location, None), (location, Some(ItemId(u32::MAX)))),
        });
    }

    /// In order.
    pub fn next_unsynced(&mut self) -> Option<(NpcId, &mut Body)> {
        while let Some((first, last)) = self.changed_venues.pop_first() {
            let there = self.by_venue.range((first, NpcId(0))..=(last, NpcId(u32::MAX)));
            self.unsynced.extend(there.map(|(_, npc)| *npc));
        }
        let npc = self.unsynced.pop_first()?;
        Some((npc, self.bodies.get_mut(&npc)?))
    }
}
