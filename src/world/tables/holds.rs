//! The NPCs that the game has stopped for a talk.

use std::collections::{BTreeMap, BTreeSet};

use crate::content::{Id, NpcId};
use crate::time::{NEVER, Time};

#[derive(Clone, Debug)]
pub struct Hold {
    pub since: Time,
    pub deadline: Time,
    /// One of the game's objects.
    pub faces: Option<Id>,
    /// When the NPC's walk, stay or pause would have been over. The clock has no end for it meanwhile.
    pub stage_ends_at: Time,
}

#[derive(Clone, Default)]
pub struct Holds {
    rows: BTreeMap<NpcId, Hold>,
    deadlines: BTreeSet<(Time, NpcId)>,
}

impl Holds {
    pub fn get(&self, npc: NpcId) -> Option<&Hold> {
        self.rows.get(&npc)
    }

    pub fn npcs(&self) -> Vec<NpcId> {
        self.rows.keys().copied().collect()
    }

    pub fn set(&mut self, npc: NpcId, hold: Hold) {
        self.remove(npc);
        self.deadlines.insert((hold.deadline, npc));
        self.rows.insert(npc, hold);
    }

    pub fn set_stage_end(&mut self, npc: NpcId, time: Time) {
        self.rows.get_mut(&npc).into_iter().for_each(|hold| hold.stage_ends_at = time);
    }

    pub fn remove(&mut self, npc: NpcId) -> Option<Hold> {
        let hold = self.rows.remove(&npc)?;
        self.deadlines.remove(&(hold.deadline, npc));
        Some(hold)
    }

    #[inline]
    pub fn next_deadline(&self) -> Time {
        self.deadlines.first().map_or(NEVER, |(time, _)| *time)
    }

    pub fn due(&self, now: Time) -> Option<NpcId> {
        self.deadlines.first().filter(|(time, _)| *time <= now).map(|(_, npc)| *npc)
    }
}
