//! Every NPC: what the content says of it, and its row. The table notes whose row has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use super::growth::grow;
use super::npc::{Mark, Npc};
use super::state::State;
use crate::content::compile::edit::NewPlaces;
use crate::content::{self, Content, NpcId, Rows};
use crate::problem::Problem;
use crate::schedule::Passed;
use crate::time::Time;
use crate::work::count_a_row;

#[derive(Clone)]
pub struct Npcs {
    definitions: Rows<NpcId, content::Npc>,
    rows: Vec<Npc>,
    /// What `set_places` has laid over their entries.
    own_places: BTreeMap<NpcId, NewPlaces>,
    /// Those who wait for a link to open.
    stranded: BTreeSet<NpcId>,
    /// Those who have set out toward a gate. Some may have passed it.
    bound_for_gates: BTreeSet<NpcId>,
    /// Those who have passed a block over. For some that is long ago.
    passing: BTreeSet<NpcId>,
    /// Those who have changed since `Presence` filed them.
    unfiled: Vec<NpcId>,
    /// Those who have changed since `Counts` looked at them.
    uncounted: Vec<NpcId>,
    has_guests: bool,
    embodied_count: usize,
    /// The reactive NPCs that have changed since the last round of reactions.
    dirty: Vec<NpcId>,
    /// The guests that have changed since meetings last counted them.
    changed_guests: Vec<NpcId>,
}

impl Npcs {
    pub fn new(content: &Content) -> Self {
        let mut npcs = Self {
            definitions: Rows::new(content.npcs.clone()),
            rows: vec![Npc::default(); content.npcs.rows.len()],
            own_places: BTreeMap::new(),
            stranded: BTreeSet::new(),
            bound_for_gates: BTreeSet::new(),
            passing: BTreeSet::new(),
            unfiled: Vec::new(),
            uncounted: Vec::new(),
            has_guests: false,
            embodied_count: 0,
            dirty: Vec::new(),
            changed_guests: Vec::new(),
        };
        npcs.ids().take_while(|_| !content.needs.rows.is_empty()).for_each(|id| npcs.note_needs(id));
        npcs.uncounted.extend(content.counts().next().map(|_| npcs.ids()).into_iter().flatten());
        content.indexes().guests.iter().for_each(|id| npcs.make_a_guest(*id));
        for id in &content.indexes().sought_npcs {
            npcs.rows[id.0 as usize].marks.set(Mark::Sought, true);
            npcs.rows[id.0 as usize].marks.set(Mark::Reactive, true);
        }
        npcs
    }

    fn note_needs(&mut self, id: NpcId) {
        if self.definition(id).traits().needs.as_ref().is_none_or(|it| !it.is_empty()) {
            self.rows[id.0 as usize].marks.set(Mark::Reactive, true);
        }
    }

    /// For one who is not deferred.
    pub fn make_a_guest(&mut self, id: NpcId) {
        self.has_guests = true;
        self.rows[id.0 as usize].marks.set(Mark::Guest, true);
        self.rows[id.0 as usize].marks.set(Mark::Reactive, true);
    }

    #[inline]
    pub fn has_guests(&self) -> bool {
        self.has_guests
    }

    pub fn definitions(&self) -> &Rows<NpcId, content::Npc> {
        &self.definitions
    }

    pub(super) fn definitions_mut(&mut self) -> &mut Rows<NpcId, content::Npc> {
        &mut self.definitions
    }

    /// Gives each new definition a row, which is despawned. Gives their number.
    pub(super) fn grow(&mut self) -> usize {
        let (mut blank, count) = (Npc::default(), self.definitions.next_key().0 as usize);
        blank.replace_state(State::Despawned);
        self.unfiled.extend((self.rows.len() as u32..count as u32).map(NpcId));
        blank.marks.set(Mark::Counted, true);
        grow(&mut self.rows, count, blank);
        count
    }

    /// After an edit has changed the definition.
    pub(super) fn note_definition(&mut self, id: NpcId, content: &Content) {
        if !content.needs.rows.is_empty() {
            self.note_needs(id);
        }
        self.edit(id);
    }

    pub fn own_places(&self) -> impl Iterator<Item = (NpcId, &NewPlaces)> {
        self.own_places.iter().map(|(id, places)| (*id, places))
    }

    /// How many would have been set with these too.
    pub fn place_count_with(&self, id: NpcId, more: &NewPlaces) -> usize {
        let known = self.own_places.get(&id).into_iter().flat_map(BTreeMap::keys);
        more.len() + known.filter(|name| !more.contains_key(*name)).count()
    }

    pub fn note_places(&mut self, id: NpcId, places: NewPlaces) {
        self.own_places.entry(id).or_default().extend(places);
    }

    pub fn forget_places(&mut self, id: NpcId) {
        self.own_places.remove(&id);
    }

    /// With the removed.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn count_present(&self) -> usize {
        self.rows.len() - self.definitions.gone_count()
    }

    /// One that is removed keeps its row, as if it were despawned.
    pub fn is_removed(&self, id: NpcId) -> bool {
        self.definitions.is_gone(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = NpcId> + use<> {
        (0..self.rows.len() as u32).map(NpcId)
    }

    pub fn name(&self, id: NpcId) -> &str {
        self.definitions.name(id)
    }

    /// It may have been removed.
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

    pub fn pass_over(&mut self, id: NpcId, passed: Passed) {
        self.edit(id).under_way_mut().pass(passed);
        self.passing.insert(id);
    }

    pub fn passing_blocks_over(&self, now: Time) -> impl Iterator<Item = NpcId> {
        self.passing.iter().copied().filter(move |id| self[*id].under_way().passed().iter().any(|it| it.until > now))
    }

    pub fn note_bound_for_a_gate(&mut self, id: NpcId) {
        self.bound_for_gates.insert(id);
    }

    /// All who have a gate ahead are among these.
    pub fn bound_for_gates(&mut self) -> Vec<NpcId> {
        self.bound_for_gates.retain(|id| self.rows[id.0 as usize].journey_under_way().is_some());
        self.bound_for_gates.iter().copied().collect()
    }

    /// They count as filed from here on.
    pub fn take_unfiled(&mut self) -> Vec<NpcId> {
        self.unfiled.iter().for_each(|id| _ = self.rows[id.0 as usize].marks.set(Mark::Filed, true));
        std::mem::take(&mut self.unfiled)
    }

    /// They are noted again when they next change.
    pub fn take_uncounted(&mut self) -> Vec<NpcId> {
        self.uncounted.iter().for_each(|id| _ = self.rows[id.0 as usize].marks.set(Mark::Counted, true));
        std::mem::take(&mut self.uncounted)
    }

    pub fn unfile_everyone(&mut self) {
        self.unfiled = self.ids().collect();
    }

    pub fn set_held(&mut self, id: NpcId, is_held: bool) {
        self.edit(id).marks.set(Mark::Held, is_held);
    }

    #[inline]
    pub fn is_anyone_embodied(&self) -> bool {
        self.embodied_count > 0
    }

    #[inline(always)]
    pub fn edit(&mut self, id: NpcId) -> &mut Npc {
        self.mark_dirty(id);
        if self.rows[id.0 as usize].marks.is_filed_or_counted() {
            self.unfile(id);
        }
        &mut self.rows[id.0 as usize]
    }

    #[cold]
    #[inline(never)]
    fn unfile(&mut self, id: NpcId) {
        let marks = &mut self.rows[id.0 as usize].marks;
        self.unfiled.extend(marks.set(Mark::Filed, false).then_some(id));
        self.uncounted.extend(marks.set(Mark::Counted, false).then_some(id));
    }

    /// Gives the state that it had.
    #[inline]
    pub fn set_state(&mut self, id: NpcId, state: State) -> State {
        let is_stranded = state.waits_for_a_link();
        let before = self.edit(id).replace_state(state);
        if is_stranded {
            self.stranded.insert(id);
        } else if before.waits_for_a_link() {
            self.stranded.remove(&id);
        }
        before
    }

    /// Takes over a row that was worked out or loaded. What the table has noted on the old one stays.
    pub fn replace(&mut self, id: NpcId, mut row: Npc) {
        let state = row.replace_state(State::Undecided);
        self.set_state(id, State::Undecided);
        row.marks = self[id].marks;
        self.passing.extend((!row.under_way().passed().is_empty()).then_some(id));
        self.rows[id.0 as usize] = row;
        self.set_state(id, state);
    }

    /// Nobody else could tell, so the NPC is not marked.
    pub fn forget_stops_passed(&mut self, id: NpcId, now: Time) {
        self.rows[id.0 as usize].drop_stops_passed(now);
    }

    pub fn set_embodied(&mut self, id: NpcId, is_embodied: bool) {
        let was_embodied = self.edit(id).marks.set(Mark::Embodied, is_embodied);
        self.embodied_count = self.embodied_count + usize::from(is_embodied) - usize::from(was_embodied);
    }

    /// For an NPC that has guests or targets to watch.
    pub fn make_reactive(&mut self, id: NpcId) {
        self.note_its_changes(id);
        self.mark_dirty(id);
    }

    /// For an NPC whom others watch.
    pub fn note_its_changes(&mut self, id: NpcId) {
        self.rows[id.0 as usize].marks.set(Mark::Reactive, true);
    }

    #[inline]
    pub fn mark_dirty(&mut self, id: NpcId) {
        let marks = &mut self.rows[id.0 as usize].marks;
        if marks.has(Mark::Reactive) {
            if !marks.set(Mark::Dirty, true) {
                self.dirty.push(id);
            }
            if marks.has(Mark::Guest) && self.changed_guests.last() != Some(&id) {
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
        dirty.iter().for_each(|id| _ = self.rows[id.0 as usize].marks.set(Mark::Dirty, false));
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
