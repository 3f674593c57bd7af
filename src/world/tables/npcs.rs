//! Every NPC: what the content says of it, and its row. The table notes whose row has changed.

use std::collections::BTreeSet;
use std::ops::Index;

use super::npc::Npc;
use super::rows::Rows;
use super::state::State;
use crate::content::{self, Content, NpcId};
use crate::problem::Problem;
use crate::time::Time;
use crate::work::count_a_row;

pub struct Npcs {
    definitions: Rows<NpcId, content::Npc>,
    rows: Vec<Npc>,
    /// Those in the state `NoRoute`.
    stranded: BTreeSet<NpcId>,
    embodied_count: usize,
    /// The reactive NPCs that have changed since the last round of reactions.
    dirty: Vec<NpcId>,
    /// The guests that have changed since meetings last counted them.
    changed_guests: Vec<NpcId>,
}

impl Npcs {
    pub fn new(content: &Content) -> Self {
        let mut rows = vec![Npc::default(); content.npcs.rows.len()];
        for (id, npc) in content.npcs.iter().filter(|_| !content.needs.rows.is_empty()) {
            rows[id.0 as usize].marks.is_reactive = npc.traits().needs.as_ref().is_none_or(|it| !it.is_empty());
        }
        for id in &content.indexes().guests {
            rows[id.0 as usize].marks.is_guest = true;
            rows[id.0 as usize].marks.is_reactive = true;
        }
        for id in &content.indexes().sought_npcs {
            rows[id.0 as usize].marks.is_sought = true;
            rows[id.0 as usize].marks.is_reactive = true;
        }
        Self {
            definitions: Rows::new(content.npcs.clone()),
            rows,
            stranded: BTreeSet::new(),
            embodied_count: 0,
            dirty: Vec::new(),
            changed_guests: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = NpcId> + use<> {
        (0..self.rows.len() as u32).map(NpcId)
    }

    pub fn name(&self, id: NpcId) -> &str {
        self.definitions.name(id)
    }

    pub fn find(&self, name: &str) -> Option<NpcId> {
        self.definitions.find(name)
    }

    pub fn require(&self, name: &str) -> Result<NpcId, Box<Problem>> {
        self.definitions.require(name, "/npc_id")
    }

    #[inline]
    pub fn definition(&self, id: NpcId) -> &content::Npc {
        &self.definitions[id]
    }

    pub fn stranded(&self) -> impl Iterator<Item = NpcId> {
        self.stranded.iter().copied()
    }

    #[inline]
    pub fn is_anyone_embodied(&self) -> bool {
        self.embodied_count > 0
    }

    #[inline]
    pub fn edit(&mut self, id: NpcId) -> &mut Npc {
        self.mark_dirty(id);
        &mut self.rows[id.0 as usize]
    }

    /// Gives the state that it had.
    #[inline]
    pub fn set_state(&mut self, id: NpcId, state: State) -> State {
        let is_stranded = matches!(state, State::NoRoute);
        let before = self.edit(id).replace_state(state);
        if is_stranded {
            self.stranded.insert(id);
        } else if matches!(before, State::NoRoute) {
            self.stranded.remove(&id);
        }
        before
    }

    /// Takes over a row that was worked out or loaded. What the table has noted on the old one stays.
    pub fn replace(&mut self, id: NpcId, mut row: Npc) {
        let state = row.replace_state(State::Undecided);
        self.set_state(id, State::Undecided);
        row.marks = self[id].marks;
        self.rows[id.0 as usize] = row;
        self.set_state(id, state);
    }

    /// Nobody else could tell, so the NPC is not marked.
    pub fn forget_stops_passed(&mut self, id: NpcId, now: Time) {
        self.rows[id.0 as usize].drop_stops_passed(now);
    }

    pub fn set_embodied(&mut self, id: NpcId, is_embodied: bool) {
        let was_embodied = std::mem::replace(&mut self.edit(id).marks.is_embodied, is_embodied);
        self.embodied_count = self.embodied_count + usize::from(is_embodied) - usize::from(was_embodied);
    }

    /// For an NPC that has guests or targets to watch.
    pub fn make_reactive(&mut self, id: NpcId) {
        self.rows[id.0 as usize].marks.is_reactive = true;
        self.mark_dirty(id);
    }

    #[inline]
    pub fn mark_dirty(&mut self, id: NpcId) {
        let marks = &mut self.rows[id.0 as usize].marks;
        if marks.is_reactive {
            if !std::mem::replace(&mut marks.is_dirty, true) {
                self.dirty.push(id);
            }
            if marks.is_guest && self.changed_guests.last() != Some(&id) {
                self.changed_guests.push(id);
            }
        }
    }

    #[inline]
    pub fn is_anyone_dirty(&self) -> bool {
        !self.dirty.is_empty()
    }

    /// Replaces `dirty` with those who have changed.
    pub fn take_dirty(&mut self, dirty: &mut Vec<NpcId>) {
        dirty.clear();
        std::mem::swap(dirty, &mut self.dirty);
        dirty.iter().for_each(|id| self.rows[id.0 as usize].marks.is_dirty = false);
    }

    pub fn next_changed_guest(&mut self) -> Option<NpcId> {
        self.changed_guests.pop()
    }
}

impl Index<NpcId> for Npcs {
    type Output = Npc;

    #[inline]
    fn index(&self, id: NpcId) -> &Npc {
        count_a_row();
        &self.rows[id.0 as usize]
    }
}
