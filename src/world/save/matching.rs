//! A save's catalogue, matched by id with the content that it is loaded under.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::catalogue::{self, Catalogue, Entry};
use super::load::{Change, Fate};
use crate::content::{ChainId, Content, FactId, Id, Item, ItemId, LocationId, NeedId, NpcId, ScheduleId};
use crate::world::state::{Duty, Source, State};
use crate::world::translate::{OldCounts, Renumbering};

/// By the save's index: the content's, and whether the thing is as it was.
type Matches<K> = HashMap<u32, (K, bool)>;

pub struct Matching<'a> {
    content: &'a Content,
    item_count: u32,
    npcs: Vec<Option<NpcId>>,
    needs: Vec<Option<NeedId>>,
    locations: Matches<LocationId>,
    items: Matches<ItemId>,
    chains: Matches<ChainId>,
    schedules: Matches<ScheduleId>,
    facts: Matches<FactId>,
    blocks: BTreeMap<(Source, u32), (Source, u32)>,
    met_locations: Vec<Id>,
    added_items: BTreeMap<ItemId, (ItemId, Item)>,
    /// Those whose zones, routes, waypoints or marks were edited.
    pub rearranged: BTreeSet<LocationId>,
    /// Set whenever something that a task depends on turns out to be gone or edited.
    pub has_missed: Cell<bool>,
}

fn matched<K>(
    kind: &'static str,
    entries: &[Entry],
    changes: &mut Vec<Change>,
    mut find: impl FnMut(&Entry) -> Option<(K, bool)>,
) -> Matches<K> {
    let mut look_up = |entry: &Entry| {
        let found = find(entry);
        let fate = found.as_ref().map_or(Some(Fate::Removed), |(_, is_same)| (!is_same).then_some(Fate::Edited));
        changes.extend(fate.map(|fate| Change::new(kind, entry.id, fate)));
        found
    };
    entries.iter().filter_map(|entry| Some((entry.index, look_up(entry)?))).collect()
}

impl<'a> Matching<'a> {
    pub fn new(saved: &Catalogue, state: &State, content: &'a Content, changes: &mut Vec<Change>) -> Self {
        let mut atlas = content.atlas();
        let mut location = |name: &str| {
            if content.declares_locations { content.locations.names.find(name) } else { atlas.require(name, "").ok() }
        };
        state.met_locations.iter().for_each(|name| _ = location(name));
        let locations = matched("location", &saved.locations, changes, |entry| {
            location(entry.id).map(|it| (it, catalogue::of_interior(content, it) == entry.fingerprint))
        });
        let mut matching = Self {
            content,
            item_count: saved.item_count,
            npcs: saved.npcs.iter().map(|id| content.npcs.names.find(id)).collect(),
            needs: saved.needs.iter().map(|id| content.needs.names.find(id)).collect(),
            rearranged: saved
                .locations
                .iter()
                .filter_map(|it| locations.get(&it.index))
                .filter(|it| !it.1)
                .map(|it| it.0)
                .collect(),
            locations,
            items: matched("item", &saved.items, changes, |entry| {
                content.items.names.find(entry.id).map(|it| (it, catalogue::of_item(content, it) == entry.fingerprint))
            }),
            chains: matched("chain", &saved.chains, changes, |entry| {
                content
                    .chains
                    .names
                    .find(entry.id)
                    .map(|it| (it, catalogue::of_chain(content, it) == entry.fingerprint))
            }),
            schedules: matched("schedule", &saved.schedules, changes, |it| {
                Some((content.schedules.names.find(it.id)?, true))
            }),
            facts: matched("fact", &saved.facts, changes, |it| Some((content.facts.names.find(it.id)?, true))),
            blocks: BTreeMap::new(),
            met_locations: atlas.into_added(),
            added_items: BTreeMap::new(),
            has_missed: Cell::new(false),
        };
        let gone = |kind, ids: &[&str], is_gone: &dyn Fn(usize) -> bool| -> Vec<Change> {
            (0..ids.len()).filter(|it| is_gone(*it)).map(|it| Change::new(kind, ids[it], Fate::Removed)).collect()
        };
        changes.extend(gone("need", &saved.needs, &|it| matching.needs[it].is_none()));
        changes.extend(gone("npc", &saved.npcs, &|it| matching.npcs[it].is_none()));
        saved.blocks.iter().for_each(|(source, entry)| changes.extend(matching.match_block(*source, entry)));

        let authored: HashSet<&str> =
            saved.items.iter().filter(|_| !state.stock.added.is_empty()).map(|it| it.id).collect();
        matching.added_items = matching.added(&state.stock, |id| authored.contains(id));
        let lost = state.stock.added.iter().filter(|(id, _)| !matching.added_items.contains_key(id));
        changes.extend(lost.map(|(_, added)| Change::new("item", &added.item.def.id, Fate::Removed)));
        matching
    }

    /// The removal of a whole schedule or need has been reported already.
    fn match_block(&mut self, was: Source, entry: &Entry) -> Option<Change> {
        let content = self.content;
        let (source, schedule, owner) = match was {
            Source::Schedule(it) => self
                .schedule(it)
                .map(|it| (Source::Schedule(it), &content.schedules[it], &content.schedules.names[it]))?,
            Source::Need(it) => {
                self.need(it).map(|it| (Source::Need(it), &content.needs[it].ways, &content.needs.names[it]))?
            }
        };
        let mut namesakes = schedule.blocks.iter().filter(|block| block.id == entry.id).peekable();
        let fate = if namesakes.peek().is_some() { Fate::Edited } else { Fate::Removed };
        let same = namesakes.filter(|block| catalogue::of_block(content, source, block) == entry.fingerprint);
        let Some(block) = same.min_by_key(|block| block.listed != entry.index as usize) else {
            return Some(Change::new("block", &format!("{owner}/{}", entry.id), fate));
        };
        self.blocks.insert((was, entry.index), (source, block.listed as u32));
        None
    }

    fn needed<K>(&self, found: Option<(K, bool)>) -> Option<K> {
        if found.as_ref().is_none_or(|(_, is_same)| !is_same) {
            self.has_missed.set(true);
        }
        found.map(|(key, _)| key)
    }
}

impl Renumbering for Matching<'_> {
    fn content(&self) -> &Content {
        self.content
    }

    fn old_counts(&self) -> OldCounts {
        OldCounts { items: self.item_count, needs: self.needs.len() }
    }

    fn met_locations(&self) -> Vec<Id> {
        self.met_locations.clone()
    }

    fn added_item(&self, item: ItemId) -> Option<&(ItemId, Item)> {
        self.added_items.get(&item)
    }

    fn npc(&self, npc: NpcId) -> Option<NpcId> {
        *self.npcs.get(npc.0 as usize)?
    }

    fn location(&self, location: LocationId) -> Option<LocationId> {
        self.needed(self.locations.get(&location.0).map(|(location, _)| (*location, true)))
    }

    fn item(&self, item: ItemId) -> Option<ItemId> {
        self.needed(self.items.get(&item.0).copied().or_else(|| Some((self.added_item(item)?.0, true))))
    }

    fn chain(&self, chain: ChainId) -> Option<ChainId> {
        self.needed(self.chains.get(&chain.0).copied())
    }

    fn is_same_chain(&self, chain: ChainId) -> bool {
        self.chains.get(&chain.0).is_some_and(|(_, is_same)| *is_same)
    }

    fn schedule(&self, schedule: ScheduleId) -> Option<ScheduleId> {
        Some(self.schedules.get(&schedule.0)?.0)
    }

    fn need(&self, need: NeedId) -> Option<NeedId> {
        *self.needs.get(need.0 as usize)?
    }

    fn fact(&self, fact: FactId) -> Option<FactId> {
        Some(self.facts.get(&fact.0)?.0)
    }

    fn duty(&self, duty: Duty) -> Option<Duty> {
        let (source, block) = self.needed(self.blocks.get(&(duty.source, duty.block)).map(|it| (*it, true)))?;
        Some(Duty { source, block, location: self.location(duty.location)?, ..duty })
    }
}
