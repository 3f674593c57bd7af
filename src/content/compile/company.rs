//! The NPCs that a count or a shared schedule names.

use super::Compiler;
use crate::content::defs::{CountDef, ForDef, entries};
use crate::content::{Count, Counted, Id, NpcSet, Participants};
use crate::problem::At;

impl Compiler<'_> {
    fn npc_set(&mut self, names: &Option<Vec<Id>>, at: At) -> NpcSet {
        let mut set = NpcSet::default();
        for (index, name) in entries(names) {
            if self.scope.is_a_crowd(self.content, name) {
                set.crowds.push(name.clone());
            } else {
                set.npcs.extend(self.find_npc(name, at.index(index)));
            }
        }
        set.npcs.sort_unstable();
        set.npcs.dedup();
        set.crowds.sort_unstable();
        set.crowds.dedup();
        set
    }

    pub(super) fn participants(&mut self, def: &ForDef, at: At) -> Participants {
        let ForDef::Some(def) = def else { return Participants { is_everyone: true, ..Participants::default() } };
        let list = at.key("schedules");
        let schedules = entries(&def.schedules).filter_map(|(index, name)| self.find_schedule(name, list.index(index)));
        Participants {
            is_everyone: false,
            schedules: schedules.collect(),
            named: self.npc_set(&def.npcs, at.key("npcs")),
        }
    }

    pub(super) fn count(&mut self, def: &CountDef, at: At) -> Option<Count> {
        let of = match def {
            CountDef { items: Some(filter), .. } => Counted::Items(filter.clone()),
            CountDef { working_at: Some(tag), .. } => Counted::Workers(tag.clone()),
            _ => Counted::Npcs(self.npc_set(&def.npcs, at.key("npcs"))),
        };
        Some(Count { location: self.find_location(&def.location, at.key("location"))?, of })
    }
}
