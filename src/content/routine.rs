//! All the blocks that some NPCs have, as one schedule. That is how `check` and `diff` see shared schedules.

use std::borrow::Cow;
use std::collections::HashMap;

use super::shared::SharedIds;
use super::{Block, Content, NpcId, Schedule, ScheduleId};
use crate::time::Time;

/// What decides an NPC's blocks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoutineKey {
    pub own: Option<ScheduleId>,
    pub shared: SharedIds,
    /// The shared blocks that it has no place for, by their indexes.
    pub skipped: Vec<(ScheduleId, usize)>,
}

pub struct Routine<'a> {
    pub key: RoutineKey,
    pub schedule: Cow<'a, Schedule>,
    /// One stands for those of its crowd who are like it, and has their number.
    pub npcs: Vec<(NpcId, usize)>,
}

/// First each schedule by itself, in order and whether or not anybody has just that. Then those with shared blocks.
pub struct Routines<'a> {
    pub all: Vec<Routine<'a>>,
    with_shared: HashMap<RoutineKey, usize>,
}

impl<'a> Routines<'a> {
    pub fn of(content: &'a Content) -> Self {
        let new = |key: RoutineKey| Routine { schedule: content.routine(&key), key, npcs: Vec::new() };
        let plain = |id| RoutineKey { own: Some(id), shared: SharedIds::new(), skipped: Vec::new() };
        let mut all: Vec<Routine> = content.schedules.iter().map(|(id, _)| new(plain(id))).collect();
        let (mut with_shared, mut crowd) = (HashMap::new(), None::<(u32, usize, usize)>);
        for (id, npc) in content.npcs.iter() {
            let is_apart = content.shared.names(id);
            if let Some((_, routine, place)) = crowd.filter(|(entry, ..)| *entry == npc.entry && !is_apart) {
                all[routine].npcs[place].1 += 1;
                continue;
            }
            let index = match content.routine_key(id) {
                RoutineKey { own: Some(own), shared, .. } if shared.is_empty() => own.0 as usize,
                RoutineKey { shared, .. } if shared.is_empty() => continue,
                key => *with_shared.entry(key).or_insert_with_key(|key| {
                    all.push(new(key.clone()));
                    all.len() - 1
                }),
            };
            if !is_apart {
                crowd = Some((npc.entry, index, all[index].npcs.len()));
            }
            all[index].npcs.push((id, 1));
        }
        Self { all, with_shared }
    }

    /// None for an NPC who has no blocks.
    pub fn index_of(&self, npc: NpcId, content: &Content) -> Option<usize> {
        let key = content.routine_key(npc);
        if key.shared.is_empty() { key.own.map(|own| own.0 as usize) } else { self.with_shared.get(&key).copied() }
    }

    pub fn schedule_of(&self, npc: NpcId, content: &Content) -> Option<&Schedule> {
        self.index_of(npc, content).map(|index| &*self.all[index].schedule)
    }
}

impl Routine<'_> {
    pub fn ids(&self) -> impl Iterator<Item = NpcId> + Clone {
        self.npcs.iter().map(|(id, _)| *id)
    }
}

impl Content {
    /// The schedule, and those that it extends. In content with errors the line may be a circle.
    pub fn lineage(&self, first: Option<ScheduleId>) -> impl Iterator<Item = ScheduleId> {
        std::iter::successors(first, |it| self.schedules[*it].parent).take(self.schedules.rows.len())
    }

    pub fn shared_schedules_of(&self, id: NpcId) -> SharedIds {
        let npc = &self.npcs[id];
        self.shared.of(Some((id, npc)), npc.schedule, self.lineage(npc.schedule))
    }

    pub fn routine_key(&self, id: NpcId) -> RoutineKey {
        let (npc, shared) = (&self.npcs[id], self.shared_schedules_of(id));
        let skipped_of = |&schedule: &ScheduleId| {
            let is_skipped = |block: &&Block| block.places.iter().all(|place| npc.places.get(place).is_none());
            self.schedules[schedule].blocks.iter().filter(is_skipped).map(move |block| (schedule, block.listed))
        };
        RoutineKey { own: npc.schedule, skipped: shared.iter().flat_map(skipped_of).collect(), shared }
    }

    /// Its own blocks are listed first, so they win exact ties. It has the id, jitter and `allow` of the own schedule.
    pub fn routine(&self, key: &RoutineKey) -> Cow<'_, Schedule> {
        let own = key.own.map_or_else(Cow::default, |id| Cow::Borrowed(&self.schedules[id]));
        if key.shared.is_empty() {
            return own;
        }
        let mut blocks = own.blocks.clone();
        for &id in &key.shared {
            let shared = &self.schedules[id];
            for block in shared.blocks.iter().filter(|it| key.skipped.binary_search(&(id, it.listed)).is_err()) {
                let allow = [&block.allow[..], &shared.allow].concat();
                blocks.push(Block { listed: blocks.len(), shared_by: Some(shared.id.clone()), allow, ..block.clone() });
            }
        }
        let name = if key.own.is_some() { &own.id } else { &self.schedules[key.shared[0]].id };
        let mut all = Schedule::new(name.clone(), blocks);
        (all.jitter, all.allow) = (own.jitter, own.allow.clone());
        Cow::Owned(all)
    }

    /// That of the schedule which the routine has the block from.
    pub fn jitter_of(&self, routine: &Schedule, block: &Block) -> Time {
        let shared = block.shared_by.as_ref().and_then(|id| self.schedules.names.find(id));
        shared.map_or(routine.jitter, |id| self.schedules[id].jitter)
    }
}
