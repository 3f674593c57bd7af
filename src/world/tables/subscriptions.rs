//! Whom each client wants to hear of. Rules ask, so that they make no notice that nobody reads.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::map::Map;
use super::npc::Npc;
use crate::content::{Id, LocationId, NpcId};

/// By their ids, in order.
pub type Clients = SmallVec<[Id; 1]>;

/// Those whom one client hears of.
#[derive(Clone, Debug, Default)]
pub struct Audience {
    pub everyone: bool,
    pub npcs: BTreeSet<NpcId>,
    pub locations: BTreeSet<Id>,
}

impl Audience {
    /// A location's subscribers also hear of those who are bound for it or passing through.
    fn covers(&self, map: &Map, id: NpcId, npc: &Npc) -> bool {
        let stops = || npc.journey().into_iter().flat_map(|journey| journey.stops()).map(|(location, _)| location);
        self.everyone
            || self.npcs.contains(&id)
            || (!self.locations.is_empty() && self.covers_any(map, stops().chain(npc.location())))
    }

    /// Whether it has everyone who is at or between these.
    pub fn covers_any(&self, map: &Map, mut locations: impl Iterator<Item = LocationId>) -> bool {
        self.everyone || locations.any(|location| self.locations.contains(map.name(location)))
    }

    fn is_empty(&self) -> bool {
        !self.everyone && self.npcs.is_empty() && self.locations.is_empty()
    }
}

/// For one kind of notice.
#[derive(Clone, Debug, Default)]
pub struct Subscriptions {
    by_client: BTreeMap<Id, Audience>,
    location_count: usize,
}

impl Subscriptions {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_client.is_empty()
    }

    pub fn covering(&self, map: &Map, id: NpcId, npc: &Npc) -> Clients {
        self.all().filter(|(_, audience)| audience.covers(map, id, npc)).map(|(client, _)| client.clone()).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = (&Id, &Audience)> {
        self.by_client.iter()
    }

    pub fn of(&self, client: &Id) -> Option<&Audience> {
        self.by_client.get(client)
    }

    /// Of all clients together.
    pub fn location_count(&self) -> usize {
        self.location_count
    }

    pub fn add(&mut self, client: &Id, more: Audience) {
        self.edit(client, |audience| {
            audience.everyone |= more.everyone;
            audience.npcs.extend(more.npcs);
            audience.locations.extend(more.locations);
        });
    }

    pub fn remove(&mut self, client: &Id, fewer: &Audience) {
        self.edit(client, |audience| {
            audience.everyone &= !fewer.everyone;
            fewer.npcs.iter().for_each(|npc| _ = audience.npcs.remove(npc));
            fewer.locations.iter().for_each(|location| _ = audience.locations.remove(location));
        });
    }

    pub fn remove_all_of(&mut self, client: &Id) {
        self.edit(client, |audience| *audience = Audience::default());
    }

    fn edit(&mut self, client: &Id, edit: impl FnOnce(&mut Audience)) {
        let mut audience = self.by_client.remove(client).unwrap_or_default();
        self.location_count -= audience.locations.len();
        edit(&mut audience);
        self.location_count += audience.locations.len();
        self.by_client.extend((!audience.is_empty()).then(|| (client.clone(), audience)));
    }
}
