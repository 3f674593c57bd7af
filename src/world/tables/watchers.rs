//! Who must look again when something changes, such as a target that moves.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::content::{FactId, Id, LocationId, NpcId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Npc(NpcId),
    Item(Id),
    Fact(FactId),
    /// One of the game's, wherever it is or only in one location.
    Object(Id, Option<LocationId>),
}

#[derive(Clone, Default)]
pub struct Watchers {
    by_subject: BTreeSet<(Subject, NpcId)>,
    by_npc: FxHashMap<NpcId, Vec<Subject>>,
}

impl Watchers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_npc.is_empty()
    }

    pub fn watched_by(&self, npc: NpcId) -> &[Subject] {
        self.by_npc.get(&npc).map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, subject: Subject) -> impl Iterator<Item = NpcId> {
        self.by_subject.range((subject.clone(), NpcId(0))..=(subject, NpcId(u32::MAX))).map(|(_, npc)| *npc)
    }

    /// In place of what it watched before.
    pub fn watch(&mut self, npc: NpcId, subjects: Vec<Subject>) {
        if subjects == self.watched_by(npc) {
            return;
        }
        for subject in self.by_npc.remove(&npc).into_iter().flatten() {
            self.by_subject.remove(&(subject, npc));
        }
        self.by_subject.extend(subjects.iter().map(|subject| (subject.clone(), npc)));
        self.by_npc.extend((!subjects.is_empty()).then_some((npc, subjects)));
    }
}
