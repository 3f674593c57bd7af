//! The ids of all NPCs, with each crowd's spelt out. Other sections name NPCs, so these come before anything else.

use serde::Deserialize;

use super::duplicates;
use crate::content::document::{Entities, Section};
use crate::content::{Id, MOST_NPCS, Names, NpcId};
use crate::problem::{Code, Problem, quoted};

/// The part of an entry of `npcs` that says who it declares.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub id: Id,
    pub count: Option<u32>,
}

#[derive(Default)]
pub struct Roster {
    /// Those within the limit on NPCs.
    pub entries: Vec<Entry>,
    is_past_the_limit: bool,
}

impl Roster {
    pub fn of(npcs: &Entities) -> Self {
        let mut total = 0;
        let fits = |entry: &Entry| {
            total += entry.count.unwrap_or(1) as usize;
            total <= MOST_NPCS
        };
        let entries: Vec<Entry> = npcs.parsed().take_while(fits).collect();
        Self { is_past_the_limit: entries.len() < npcs.count(), entries }
    }

    /// Content with too many NPCs is only read for its other problems, so its crowds are cut short.
    pub fn size_of(&self, entry: &Entry) -> usize {
        (entry.count.unwrap_or(1) as usize).min(if self.is_past_the_limit { 100 } else { MOST_NPCS })
    }

    pub(super) fn names(&self, problems: &mut Vec<Problem>) -> Names<NpcId> {
        let mut names = Names::with_capacity(self.entries.iter().map(|entry| self.size_of(entry)).sum());
        // For each entry, the index of its first NPC.
        let mut firsts = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            firsts.push(names.count());
            match entry.count {
                None => _ = names.push(&entry.id),
                Some(_) => {
                    (1..=self.size_of(entry)).for_each(|number| _ = names.push(&format!("{}-{number}", entry.id)))
                }
            }
        }
        names.shrink_to_fit();

        let has_crowds = self.entries.iter().any(|entry| entry.count.is_some());
        let of_entries: Option<Names<NpcId>> = has_crowds.then(|| self.entries.iter().map(|it| &it.id).collect());
        problems.extend(duplicates::among(of_entries.as_ref().unwrap_or(&names), Section::Npcs));
        let entry_of = |npc: NpcId| firsts.partition_point(|first| *first <= npc.0 as usize) - 1;
        let is_a_crowds_clash = |npc: &NpcId| {
            names.find(&names[*npc]).is_some_and(|it| self.entries[entry_of(it)].id != self.entries[entry_of(*npc)].id)
        };
        let mut clashes: Vec<NpcId> = names.repeats().filter(is_a_crowds_clash).collect();
        clashes.dedup_by_key(|npc| entry_of(*npc));
        for npc in clashes {
            let message = format!("there are two NPCs called {}", quoted(&names[npc]));
            let hint =
                "a `count` numbers its NPCs from 1; rename one, or use `assign_schedule` or a fact to set one apart";
            problems.push(Problem::new(Code::DuplicateId, format!("/npcs/{}/id", entry_of(npc)), message, hint));
        }
        if self.is_past_the_limit {
            let message = format!("with this entry there are more than {MOST_NPCS} NPCs");
            problems.push(Problem::new(
                Code::Contract,
                format!("/npcs/{}", self.entries.len()),
                message,
                "lower a `count`",
            ));
        }
        names
    }
}
