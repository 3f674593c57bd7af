//! Needs, meetings and targets depend on what an NPC, or another, has come to in a second. So whoever changed is
//! looked at once the second's claims are over, and so are those who watch them.
//!
//! Looking at an NPC to whom nothing has happened changes nothing. None of this is game state.

use std::collections::{BTreeMap, BTreeSet};

use super::World;
use super::state::{Phase, Stage};
use crate::content::{Content, Id, LocationId, NpcId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Npc(NpcId),
    Item(Id),
    /// One of the game's, wherever it is or only in one location.
    Object(Id, Option<LocationId>),
}

#[derive(Default)]
pub struct Attention {
    is_needed: bool,
    stirred: Vec<NpcId>,
    watchers: BTreeSet<(Subject, NpcId)>,
    subjects: BTreeMap<NpcId, Vec<Subject>>,
}

impl Attention {
    pub fn new(content: &Content) -> Self {
        Self { is_needed: content.indexes().has_watchers, ..Self::default() }
    }
}

impl World {
    pub(super) fn stir(&mut self, id: NpcId) {
        if self.attention.is_needed && !std::mem::replace(&mut self.state.npcs[id.0 as usize].is_stirred, true) {
            self.attention.stirred.push(id);
        }
    }

    pub(super) fn watchers_of(&self, subject: Subject) -> impl Iterator<Item = NpcId> {
        let all = (subject.clone(), NpcId(0))..=(subject, NpcId(u32::MAX));
        self.attention.watchers.range(all).map(|(_, npc)| *npc)
    }

    pub(super) fn stir_watchers_of(&mut self, subject: Subject) {
        self.watchers_of(subject).collect::<Vec<_>>().into_iter().for_each(|npc| self.stir(npc));
    }

    /// False if nobody had changed.
    pub(super) fn attend_to_the_stirred(&mut self) -> bool {
        let stirred = std::mem::take(&mut self.attention.stirred);
        stirred.iter().for_each(|npc| self.state.npcs[npc.0 as usize].is_stirred = false);
        let mut due: Vec<NpcId> = stirred.iter().flat_map(|npc| self.watchers_of(Subject::Npc(*npc))).collect();
        due.extend(stirred);
        due.sort_unstable();
        due.dedup();
        for (index, &id) in due.iter().enumerate() {
            due.get(index + 6).inspect(|later| self.fetch_records(**later));
            self.refresh_subjects(id);
            for attend in
                [Self::attend_to_meeting, Self::attend_to_checks, Self::attend_to_chases, Self::attend_to_needs]
            {
                // One who is between states will be stirred again.
                let npc = self.npc(id);
                let is_starting = matches!(npc.stage(), Some(Stage::Claim | Stage::Begin)) && !npc.is_coasting;
                if npc.phase != Phase::Undecided && !is_starting {
                    attend(self, id);
                }
            }
        }
        !due.is_empty()
    }

    pub(super) fn refresh_subjects(&mut self, id: NpcId) {
        let npc = self.npc(id);
        let checked = npc.rare().checks.iter().filter_map(|check| self.subject_at(npc, check.cursor, npc.location));
        let chased = self.chases(npc).into_iter().filter_map(|cursor| self.subject_at(npc, cursor, None));
        let subjects: Vec<Subject> = checked.chain(chased).chain(self.guests(id).map(Subject::Npc)).collect();
        let Attention { watchers, subjects: all, .. } = &mut self.attention;
        if subjects != all.get(&id).map_or(&[][..], Vec::as_slice) {
            all.remove(&id).into_iter().flatten().for_each(|subject| _ = watchers.remove(&(subject, id)));
            watchers.extend(subjects.iter().map(|subject| (subject.clone(), id)));
            all.extend((!subjects.is_empty()).then_some((id, subjects)));
        }
    }
}
