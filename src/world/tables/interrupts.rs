//! The interrupts that are running, who is part of each, and who has which mark.

use std::collections::{BTreeMap, BTreeSet};

use crate::content::{ChainId, Id, ItemId, LocationId, NpcId};
use crate::motion::Gait;
use crate::time::{NEVER, Time};

/// Of two interrupts, the greater goes first: by priority, then by the later start.
type Rank = (i32, u64);

#[derive(Clone, Debug)]
pub struct Interrupt {
    pub rank: Rank,
    pub chain: Option<ChainId>,
    pub target: Option<InterruptTarget>,
    pub deadline: Time,
    pub gait: Gait,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InterruptTarget {
    /// A location, and one of its groups of marks.
    Marks(LocationId, Id),
    Item(ItemId),
}

#[derive(Clone)]
struct Row {
    interrupt: Interrupt,
    /// Each with its mark, if it has one.
    members: BTreeMap<NpcId, Option<usize>>,
    without_a_mark: BTreeSet<NpcId>,
    /// Whoever is at one of these, or comes there, joins it.
    locations: BTreeSet<LocationId>,
    /// But for those who have left it.
    excused: BTreeSet<NpcId>,
}

#[derive(Clone, Default)]
pub struct Interrupts {
    rows: BTreeMap<Id, Row>,
    by_npc: BTreeMap<NpcId, BTreeSet<(Rank, Id)>>,
    by_item: BTreeMap<ItemId, BTreeSet<Id>>,
    by_location: BTreeMap<LocationId, BTreeSet<Id>>,
    deadlines: BTreeSet<(Time, Id)>,
    /// Interrupts with the same group of marks share them.
    taken_marks: BTreeMap<InterruptTarget, TakenMarks>,
}

/// Runs of taken marks, each from its first to the first that is free again. No two runs touch.
#[derive(Clone, Default)]
struct TakenMarks(BTreeMap<usize, usize>);

impl TakenMarks {
    /// The first that is free from this one on.
    fn next_free(&self, mark: usize) -> usize {
        self.0.range(..=mark).next_back().map_or(mark, |(_, end)| mark.max(*end))
    }

    fn take(&mut self, mark: usize) {
        if self.next_free(mark) == mark {
            let end = self.0.remove(&(mark + 1)).unwrap_or(mark + 1);
            let run_before = self.0.range(..mark).next_back().filter(|(_, end)| **end == mark);
            self.0.insert(run_before.map_or(mark, |(first, _)| *first), end);
        }
    }

    fn free(&mut self, mark: usize) {
        if let Some((&first, &end)) = self.0.range(..=mark).next_back().filter(|(_, end)| mark < **end) {
            self.0.remove(&first);
            self.0.extend([(first, mark), (mark + 1, end)].into_iter().filter(|(first, end)| first < end));
        }
    }
}

/// Takes a value out of its set, and the set out of the map if that empties it.
fn remove_from<K: Ord, V: Ord>(sets: &mut BTreeMap<K, BTreeSet<V>>, key: &K, value: &V) {
    if sets.get_mut(key).is_some_and(|set| set.remove(value) && set.is_empty()) {
        sets.remove(key);
    }
}

impl Interrupts {
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn get(&self, name: &Id) -> Option<&Interrupt> {
        self.rows.get(name).map(|row| &row.interrupt)
    }

    pub fn all(&self) -> impl Iterator<Item = (&Id, &Interrupt)> {
        self.rows.iter().map(|(name, row)| (name, &row.interrupt))
    }

    pub fn members(&self, name: &Id) -> impl Iterator<Item = NpcId> {
        self.rows.get(name).into_iter().flat_map(|row| row.members.keys().copied())
    }

    pub fn has_member(&self, name: &Id, npc: NpcId) -> bool {
        self.rows.get(name).is_some_and(|row| row.members.contains_key(&npc))
    }

    pub fn mark_of(&self, name: &Id, npc: NpcId) -> Option<usize> {
        *self.rows.get(name)?.members.get(&npc)?
    }

    /// The NPC's interrupts, in the order that they started.
    pub fn of(&self, npc: NpcId) -> Vec<Id> {
        let mut all: Vec<_> = self.by_npc.get(&npc).into_iter().flatten().collect();
        all.sort_by_key(|((_, serial), _)| *serial);
        all.into_iter().map(|(_, name)| name.clone()).collect()
    }

    #[inline]
    pub fn strongest_of(&self, npc: NpcId) -> Option<&Id> {
        self.by_npc.get(&npc)?.last().map(|(_, name)| name)
    }

    pub fn aimed_at(&self, item: ItemId) -> impl Iterator<Item = &Id> {
        self.by_item.get(&item).into_iter().flatten()
    }

    /// Those of a group's `count` marks that no interrupt holds.
    pub fn free_marks(&self, target: &InterruptTarget, count: usize) -> impl Iterator<Item = usize> {
        let taken = self.taken_marks.get(target);
        let next_free = move |mark| taken.map_or(mark, |taken| taken.next_free(mark));
        std::iter::successors(Some(next_free(0)), move |last| Some(next_free(last + 1)))
            .take_while(move |it| *it < count)
    }

    #[inline]
    pub fn next_deadline(&self) -> Time {
        self.deadlines.first().map_or(NEVER, |(time, _)| *time)
    }

    pub fn due(&self, now: Time) -> Option<Id> {
        self.deadlines.first().filter(|(time, _)| *time <= now).map(|(_, name)| name.clone())
    }

    /// For a name that no interrupt has.
    pub fn start(&mut self, name: Id, interrupt: Interrupt) {
        self.deadlines.insert((interrupt.deadline, name.clone()));
        if let Some(InterruptTarget::Item(item)) = interrupt.target {
            self.by_item.entry(item).or_default().insert(name.clone());
        }
        let (members, without_a_mark, locations, excused) = Default::default();
        self.rows.insert(name, Row { interrupt, members, without_a_mark, locations, excused });
    }

    pub fn locations(&self, name: &Id) -> impl Iterator<Item = LocationId> {
        self.rows.get(name).into_iter().flat_map(|row| row.locations.iter().copied())
    }

    pub fn set_locations(&mut self, name: &Id, locations: BTreeSet<LocationId>) {
        let Some(row) = self.rows.get_mut(name) else { return };
        row.locations.iter().for_each(|location| remove_from(&mut self.by_location, location, name));
        locations.iter().for_each(|location| _ = self.by_location.entry(*location).or_default().insert(name.clone()));
        row.locations = locations;
    }

    #[inline]
    pub fn has_locations(&self) -> bool {
        !self.by_location.is_empty()
    }

    pub fn at(&self, location: LocationId) -> impl Iterator<Item = &Id> {
        self.by_location.get(&location).into_iter().flatten()
    }

    /// Those that the NPC would join by coming to the location.
    pub fn awaiting(&self, npc: NpcId, location: LocationId) -> impl Iterator<Item = &Id> {
        self.at(location).filter(move |name| !self.has_member(name, npc) && !self.rows[*name].excused.contains(&npc))
    }

    pub fn excused(&self, name: &Id) -> impl Iterator<Item = NpcId> {
        self.rows.get(name).into_iter().flat_map(|row| row.excused.iter().copied())
    }

    /// The NPC will not join it by being at one of its locations.
    pub fn excuse(&mut self, name: &Id, npc: NpcId) {
        self.rows
            .get_mut(name)
            .filter(|row| !row.locations.is_empty())
            .into_iter()
            .for_each(|row| _ = row.excused.insert(npc));
    }

    pub fn forget_excuses(&mut self, npc: NpcId) {
        for name in self.by_location.values().flatten() {
            self.rows.get_mut(name).into_iter().for_each(|row| _ = row.excused.remove(&npc));
        }
    }

    /// Makes the NPC a member, or gives a member its mark.
    pub fn join(&mut self, name: &Id, npc: NpcId, mark: Option<usize>) {
        let Some(row) = self.rows.get_mut(name) else { return };
        row.members.insert(npc, mark);
        self.by_npc.entry(npc).or_default().insert((row.interrupt.rank, name.clone()));
        match row.interrupt.target.clone().zip(mark) {
            Some((target, mark)) => {
                row.without_a_mark.remove(&npc);
                self.taken_marks.entry(target).or_default().take(mark);
            }
            None => _ = row.without_a_mark.insert(npc),
        }
    }

    /// Gives the mark that the NPC had. An interrupt without locations is over when its last member leaves.
    pub fn leave(&mut self, name: &Id, npc: NpcId) -> Option<usize> {
        let row = self.rows.get_mut(name)?;
        let mark = row.members.remove(&npc)?;
        row.without_a_mark.remove(&npc);
        remove_from(&mut self.by_npc, &npc, &(row.interrupt.rank, name.clone()));
        if let Some((target, mark)) = row.interrupt.target.as_ref().zip(mark)
            && let Some(taken) = self.taken_marks.get_mut(target)
        {
            taken.free(mark);
        }
        self.end_if_empty(name);
        mark
    }

    pub fn end_if_empty(&mut self, name: &Id) {
        if self.members(name).next().is_none()
            && self.locations(name).next().is_none()
            && let Some(Row { interrupt, .. }) = self.rows.remove(name)
        {
            self.deadlines.remove(&(interrupt.deadline, name.clone()));
            if let Some(InterruptTarget::Item(item)) = interrupt.target {
                remove_from(&mut self.by_item, &item, name);
            }
        }
    }

    pub fn first_without_a_mark(&self, name: &Id) -> Option<NpcId> {
        self.rows.get(name)?.without_a_mark.first().copied()
    }
}
