//! Who refers to what, among the content's rows and one world's own.
//!
//! Nothing is ever taken out, so each list may have more than it should, and whoever reads one tests the rows.

use std::collections::BTreeSet;

use super::{Content, FactId, Key, Location, LocationId, Npc, NpcId, Schedule, ScheduleId};

#[derive(Clone, Default)]
pub struct References {
    followers: BTreeSet<(ScheduleId, NpcId)>,
    heirs: BTreeSet<(ScheduleId, ScheduleId)>,
    schedules_reading: BTreeSet<(FactId, ScheduleId)>,
    schedules_visiting: BTreeSet<(LocationId, ScheduleId)>,
    locations_reading: BTreeSet<(FactId, LocationId)>,
    movers_reading: BTreeSet<(FactId, NpcId)>,
    schedules_travelling_with: BTreeSet<(NpcId, ScheduleId)>,
    schedules_with_leads: BTreeSet<ScheduleId>,
}

/// The content's and the world's, in order and each once.
fn together<K: Key + Ord, V: Key + Ord>(authored: &[V], own: &BTreeSet<(K, V)>, key: K) -> BTreeSet<V> {
    let own = own.range((key, V::at(0))..=(key, V::at(u32::MAX as usize))).map(|(_, value)| *value);
    authored.iter().copied().chain(own).collect()
}

impl References {
    pub fn add_npc(&mut self, id: NpcId, npc: &Npc) {
        self.followers.extend(npc.schedule.map(|schedule| (schedule, id)));
        self.movers_reading.extend(npc.facts_read().map(|fact| (fact, id)));
    }

    pub fn add_schedule(&mut self, id: ScheduleId, schedule: &Schedule) {
        self.heirs.extend(schedule.parent.map(|parent| (parent, id)));
        self.schedules_reading.extend(schedule.facts_read().map(|fact| (fact, id)));
        self.schedules_visiting.extend(schedule.fixed_locations().map(|location| (location, id)));
        self.schedules_travelling_with.extend(schedule.fellow_travellers().map(|npc| (npc, id)));
        self.schedules_with_leads.extend(schedule.has_arrive_by.then_some(id));
    }

    pub fn add_location(&mut self, id: LocationId, location: &Location) {
        self.locations_reading.extend(location.hours().facts_read().map(|fact| (fact, id)));
    }

    /// By their entries, whatever the game has assigned.
    pub fn followers(&self, content: &Content, schedule: ScheduleId) -> BTreeSet<NpcId> {
        together(content.indexes().followers.get(schedule.0), &self.followers, schedule)
    }

    pub fn heirs(&self, content: &Content, schedule: ScheduleId) -> BTreeSet<ScheduleId> {
        together(content.indexes().heirs.get(schedule.0), &self.heirs, schedule)
    }

    pub fn schedules_reading(&self, content: &Content, fact: FactId) -> BTreeSet<ScheduleId> {
        together(content.indexes().schedules_reading.get(fact.0), &self.schedules_reading, fact)
    }

    pub fn schedules_visiting(&self, content: &Content, location: LocationId) -> BTreeSet<ScheduleId> {
        together(content.lookups().schedules_visiting.get(location.0), &self.schedules_visiting, location)
    }

    pub fn locations_reading(&self, content: &Content, fact: FactId) -> BTreeSet<LocationId> {
        together(content.lookups().locations_reading.get(fact.0), &self.locations_reading, fact)
    }

    pub fn movers_reading(&self, content: &Content, fact: FactId) -> BTreeSet<NpcId> {
        together(content.indexes().movers_reading.get(fact.0), &self.movers_reading, fact)
    }

    pub fn schedules_travelling_with(&self, content: &Content, npc: NpcId) -> BTreeSet<ScheduleId> {
        together(content.indexes().schedules_travelling_with.get(npc.0), &self.schedules_travelling_with, npc)
    }

    pub fn schedules_with_leads(&self, content: &Content) -> BTreeSet<ScheduleId> {
        content.lookups().schedules_with_leads.iter().chain(&self.schedules_with_leads).copied().collect()
    }
}
