//! The facts that the game has set, for the world or for one NPC, and the counts as readers see them.

use rustc_hash::FxHashMap;

use super::overrides::{Layers, Overrides};
use crate::content::{FactId, FactValue, NpcId};
use crate::time::Time;

/// Whose fact it is, which without an NPC is the world's.
type Key = (Option<NpcId>, FactId);

#[derive(Clone, Default)]
pub struct Facts {
    overrides: Overrides<Key, FactValue>,
    /// The top layers, sorted by fact, as conditions read them.
    of_the_world: Vec<(FactId, FactValue)>,
    of_npcs: FxHashMap<NpcId, Vec<(FactId, FactValue)>>,
    version: u64,
}

impl Facts {
    #[inline]
    pub fn of_the_world(&self) -> &[(FactId, FactValue)] {
        &self.of_the_world
    }

    #[inline]
    pub fn of(&self, npc: NpcId) -> &[(FactId, FactValue)] {
        self.of_npcs.get(&npc).map_or(&[], Vec::as_slice)
    }

    /// The NPCs that have a value of their own for some fact. One may come more than once.
    pub fn npcs(&self) -> impl Iterator<Item = NpcId> {
        self.overrides.range((Some(NpcId(0)), FactId(0))..).filter_map(|((npc, _), _)| npc)
    }

    pub fn layers(&self, npc: Option<NpcId>) -> impl Iterator<Item = (FactId, &Layers<FactValue>)> {
        self.overrides.range((npc, FactId(0))..=(npc, FactId(u32::MAX))).map(|((_, fact), layers)| (fact, layers))
    }

    /// Goes up whenever one of the world's facts is set.
    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn set(&mut self, key: Key, value: Option<FactValue>, until: Option<Time>) {
        self.overrides.set(key, value, until);
        self.show_top_layer(key);
    }

    /// The version stays, unless `is_read_by_a_schedule`.
    pub fn set_count(&mut self, fact: FactId, count: u32, is_read_by_a_schedule: bool) {
        self.version += u64::from(is_read_by_a_schedule);
        let entry = (fact, FactValue::Number(count.into()));
        match self.of_the_world.binary_search_by_key(&fact, |(other, _)| *other) {
            Ok(place) => self.of_the_world[place] = entry,
            Err(place) => self.of_the_world.insert(place, entry),
        }
    }

    #[inline]
    pub fn next_end(&self) -> Time {
        self.overrides.next_end()
    }

    pub fn due(&self, now: Time) -> Option<Key> {
        self.overrides.due(now)
    }

    pub fn end_top_layer(&mut self, key: Key) {
        self.overrides.end_top_layer(key);
        self.show_top_layer(key);
    }

    fn show_top_layer(&mut self, (npc, fact): Key) {
        self.version += u64::from(npc.is_none());
        let list = npc.map_or(&mut self.of_the_world, |npc| self.of_npcs.entry(npc).or_default());
        let place = list.partition_point(|(other, _)| *other < fact);
        let was_set = list.get(place).is_some_and(|(other, _)| *other == fact);
        let top = self.overrides.current((npc, fact)).map(|value| (fact, value.clone()));
        list.splice(place..place + usize::from(was_set), top);
        if let Some(npc) = npc.filter(|_| list.is_empty()) {
            self.of_npcs.remove(&npc);
        }
    }
}
