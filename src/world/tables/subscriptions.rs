//! Whom the game wants to hear of. Rules ask, so that they make no notice that nobody reads.

use std::collections::BTreeSet;

use super::map::Map;
use super::npc::Npc;
use crate::content::{Id, LocationId, NpcId};

#[derive(Debug, Default)]
pub struct Subscriptions {
    everyone: bool,
    npcs: BTreeSet<NpcId>,
    locations: BTreeSet<Id>,
}

impl Subscriptions {
    /// A location's subscribers also hear of those who are bound for it or passing through.
    #[inline]
    pub fn covers(&self, map: &Map, id: NpcId, npc: &Npc) -> bool {
        let stops = || npc.journey().into_iter().flat_map(|journey| journey.stops()).map(|(location, _)| location);
        self.everyone
            || (!self.npcs.is_empty() && self.npcs.contains(&id))
            || (!self.locations.is_empty() && self.covers_any(map, stops().chain(npc.location())))
    }

    /// Whether the game hears of everyone who is at or between these.
    pub fn covers_any(&self, map: &Map, mut locations: impl Iterator<Item = LocationId>) -> bool {
        self.everyone || locations.any(|location| self.locations.contains(map.name(location)))
    }

    pub fn has_everyone(&self) -> bool {
        self.everyone
    }

    pub fn npcs(&self) -> &BTreeSet<NpcId> {
        &self.npcs
    }

    pub fn locations(&self) -> &BTreeSet<Id> {
        &self.locations
    }

    pub fn add(&mut self, everyone: bool, npcs: Vec<NpcId>, locations: Vec<Id>) {
        self.everyone |= everyone;
        self.npcs.extend(npcs);
        self.locations.extend(locations);
    }

    pub fn remove(&mut self, everyone: bool, npcs: Vec<NpcId>, locations: Vec<Id>) {
        self.everyone &= !everyone;
        npcs.iter().for_each(|npc| _ = self.npcs.remove(npc));
        locations.iter().for_each(|location| _ = self.locations.remove(location));
    }
}
