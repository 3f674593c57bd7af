//! A schedule with `for` is *shared*: its blocks are ranked together with those of its participants' own schedules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Id, Npc, NpcId, Schedule, ScheduleId};

/// NPCs as content names them: one by one, or a whole crowd by its entry's id. Each list is sorted.
#[derive(Debug, Default)]
pub struct NpcSet {
    pub npcs: Vec<NpcId>,
    pub crowds: Vec<Id>,
}

impl NpcSet {
    pub fn contains(&self, id: NpcId, npc: &Npc) -> bool {
        self.npcs.binary_search(&id).is_ok() || npc.crowd().is_some_and(|it| self.crowds.binary_search(it).is_ok())
    }
}

#[derive(Debug, Default)]
pub struct Participants {
    pub is_everyone: bool,
    pub named: NpcSet,
    /// Their followers, and those of the schedules that extend them.
    pub schedules: Vec<ScheduleId>,
}

pub type SharedIds = SmallVec<[ScheduleId; 2]>;

/// From an NPC to the shared schedules that are for it.
#[derive(Clone, Debug, Default)]
pub struct SharedSchedules {
    all: BTreeMap<ScheduleId, Arc<Participants>>,
    for_everyone: BTreeSet<ScheduleId>,
    by_npc: BTreeMap<NpcId, BTreeSet<ScheduleId>>,
    by_crowd: BTreeMap<Id, BTreeSet<ScheduleId>>,
    by_schedule: BTreeMap<ScheduleId, BTreeSet<ScheduleId>>,
}

impl SharedSchedules {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn participants(&self, schedule: ScheduleId) -> Option<&Participants> {
        self.all.get(&schedule).map(|it| &**it)
    }

    /// Whether one of them names this very NPC, which may set it apart from its crowd.
    pub fn names(&self, npc: NpcId) -> bool {
        self.by_npc.get(&npc).is_some_and(|schedules| !schedules.is_empty())
    }

    /// In place of whatever had that id.
    pub fn put(&mut self, id: ScheduleId, schedule: &Schedule) {
        if let Some(old) = self.all.remove(&id) {
            self.file(&old, |set| set.remove(&id));
        }
        if let Some(new) = &schedule.participants {
            self.file(new, |set| set.insert(id));
            self.all.insert(id, new.clone());
        }
    }

    fn file(&mut self, participants: &Participants, edit: impl Fn(&mut BTreeSet<ScheduleId>) -> bool) {
        let Participants { is_everyone, named, schedules } = participants;
        _ = *is_everyone && edit(&mut self.for_everyone);
        named.npcs.iter().for_each(|npc| _ = edit(self.by_npc.entry(*npc).or_default()));
        named.crowds.iter().for_each(|crowd| _ = edit(self.by_crowd.entry(crowd.clone()).or_default()));
        schedules.iter().for_each(|schedule| _ = edit(self.by_schedule.entry(*schedule).or_default()));
    }

    /// In order. `lineage` has the schedules that the NPC counts as following, with all that they extend.
    pub fn of(
        &self,
        npc: Option<(NpcId, &Npc)>,
        own: Option<ScheduleId>,
        lineage: impl Iterator<Item = ScheduleId>,
    ) -> SharedIds {
        let by_name = npc.and_then(|(id, _)| self.by_npc.get(&id));
        let by_crowd = npc.and_then(|(_, npc)| self.by_crowd.get(npc.crowd()?));
        let lineage = lineage.take_while(|_| !self.by_schedule.is_empty());
        let sets = by_name.into_iter().chain(by_crowd).chain(lineage.filter_map(|it| self.by_schedule.get(&it)));
        let mut all: SharedIds = sets.chain([&self.for_everyone]).flatten().copied().collect();
        all.retain(|id| Some(*id) != own);
        all.sort_unstable();
        all.dedup();
        all
    }
}
