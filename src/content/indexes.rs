//! What a living world looks up in its content, built once however many worlds share it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use super::{Condition, Content, Counted, FactId, Groups, Id, Item, ItemId, LocationId, NpcId, Schedule, ScheduleId};

/// A location with this many items is searched by an index of the world's own, and a smaller one item by item.
pub const CROWDED_FROM: usize = 33;

#[derive(Debug)]
pub struct Indexes {
    /// By location.
    pub items: Groups<ItemId>,
    /// The same, nearest first, for the small locations in which distance alone decides between items.
    pub items_from_the_entrance: Groups<ItemId>,
    /// For each item, the number of small items' slots before it; then the number of all of those.
    pub first_slots: Vec<u32>,
    /// By schedule.
    pub followers: Groups<NpcId>,
    /// By fact: the schedules whose active block can depend on it.
    pub schedules_reading: Groups<ScheduleId>,
    /// By fact: the NPCs whose moves depend on it.
    pub movers_reading: Groups<NpcId>,
    /// By location: the facts that count items there, and those that count NPCs.
    pub counts_of_items: Groups<FactId>,
    pub counts_of_npcs: Groups<FactId>,
    /// By NPC: the schedules that name it as company for a journey.
    pub schedules_travelling_with: Groups<ScheduleId>,
    /// By fact: the NPCs whom a block or need takes somewhere whose opening hours depend on it.
    pub visitors_reading: Groups<NpcId>,
    pub read_by_links: BTreeSet<FactId>,
    pub read_by_hours: BTreeSet<FactId>,
    /// The NPCs and game objects that some action has as its target.
    pub sought_npcs: BTreeSet<NpcId>,
    pub sought_objects: BTreeSet<Id>,
    /// Those whom some block's `with` names.
    pub guests: BTreeSet<NpcId>,
    /// Those who start with facts of their own.
    pub npcs_with_facts: Vec<NpcId>,
    /// By schedule: those that extend it.
    pub heirs: Groups<ScheduleId>,
    /// Only a world's edits need these.
    lookups: OnceLock<Lookups>,
    pub has_targets: bool,
    pub has_opening_hours: bool,
    /// Whether any condition has one.
    pub has_chances: bool,
}

/// Who refers to what.
#[derive(Debug)]
pub struct Lookups {
    /// By NPC.
    pub belongings: Groups<ItemId>,
    /// By location: the schedules that name it.
    pub schedules_visiting: Groups<ScheduleId>,
    /// By fact: the locations whose hours depend on it.
    pub locations_reading: Groups<LocationId>,
    pub schedules_with_leads: Vec<ScheduleId>,
}

impl Content {
    pub fn lookups(&self) -> &Lookups {
        let (schedules, locations) = (|| self.schedules.iter(), self.locations.iter());
        self.indexes().lookups.get_or_init(|| Lookups {
            belongings: self.items.iter().flat_map(|(id, it)| it.owning_npcs().map(move |npc| (npc.0, id))).collect(),
            schedules_visiting: schedules()
                .flat_map(|(id, it)| it.fixed_locations().map(move |at| (at.0, id)))
                .collect(),
            locations_reading: locations
                .flat_map(|(id, it)| it.hours().facts_read().map(move |fact| (fact.0, id)))
                .collect(),
            schedules_with_leads: schedules().filter(|(_, it)| it.has_arrive_by).map(|(id, _)| id).collect(),
        })
    }
}

/// A world has a cell for each slot of a small item, which is quicker to search than a list of the held ones.
fn small_slots_of(item: &Item) -> u16 {
    const MOST_OF_A_SMALL_ITEM: u16 = 64;
    Some(item.slots()).filter(|slots| *slots <= MOST_OF_A_SMALL_ITEM).unwrap_or(0)
}

/// None, if the location is crowded or an owner or a listed seat could outweigh distance.
fn from_the_entrance(
    content: &Content,
    location: LocationId,
    items: &[ItemId],
) -> impl Iterator<Item = ItemId> + use<> {
    let is_plain = |id: &ItemId| content.items[*id].owner().is_none() && content.items[*id].seat(0).is_none();
    let mut items = if items.len() < CROWDED_FROM && items.iter().all(is_plain) { items.to_vec() } else { Vec::new() };
    let ends = |id: &ItemId| content.locations[location].entrance().zip(content.items[*id].position());
    items.sort_by_key(|id| ends(id).map_or(0.0, |(from, to)| from.distance(to)).to_bits());
    items.into_iter()
}

impl Indexes {
    /// Its place among the slots of all small items, if it is one.
    #[inline]
    pub fn small_slots(&self, item: ItemId) -> Option<Range<usize>> {
        let &[first, end] = self.first_slots.get(item.0 as usize..)?.first_chunk()?;
        (first < end).then_some(first as usize..end as usize)
    }

    pub fn small_slot_count(&self) -> usize {
        self.first_slots.last().map_or(0, |count| *count as usize)
    }

    pub(super) fn of(content: &Content) -> Self {
        let gates = content.links.gates.iter();
        let read_by_links: BTreeSet<FactId> =
            gates.flat_map(|gate| gate.conditions().flat_map(Condition::facts_read)).collect();
        let read_by_hours: BTreeSet<FactId> =
            content.locations.rows.iter().flat_map(|it| it.hours().facts_read()).collect();
        let read_by = |schedule: &Schedule| {
            let by_leads = read_by_links.iter().copied().filter(|_| schedule.has_arrive_by);
            schedule.facts_read().chain(by_leads).collect::<BTreeSet<_>>()
        };
        let counts = |of_items: bool| {
            let all = content.counts().filter(|(_, count)| matches!(count.of, Counted::Items(_)) == of_items);
            all.map(|(fact, count)| (count.location.0, fact)).collect()
        };
        let visits = content.npcs.iter().filter(|_| !read_by_hours.is_empty()).flat_map(|(id, npc)| {
            let ways = content.needs.iter().filter(|(need, _)| npc.has_need(*need)).map(|(_, need)| &need.ways);
            let schedules = npc.schedule.into_iter().chain(content.shared_schedules_of(id));
            let stops = schedules.map(|it| &content.schedules[it]).chain(ways).flat_map(Schedule::stops);
            let locations = stops.flat_map(|(_, place)| npc.all_places().filter_map(move |places| places.get(place)));
            let locations = locations.filter_map(|location| content.locations.get(location));
            let facts: BTreeSet<FactId> = locations.flat_map(|location| location.hours().facts_read()).collect();
            facts.into_iter().map(move |fact| (fact.0, id))
        });
        let slots = content.items.rows.iter().scan(0, |before, item| {
            *before += u32::from(small_slots_of(item));
            Some(*before)
        });
        let targets = content.actions().filter_map(|action| action.target.as_ref());
        let blocks = content.schedules.rows.iter().flat_map(|schedule| &schedule.blocks);
        let first_slots: Vec<u32> = std::iter::once(0).chain(slots).collect();
        let placed = content.items.iter().filter(|(_, item)| item.location != Item::NOWHERE);
        let items: Groups<ItemId> = placed.map(|(id, item)| (item.location.0, id)).collect();
        let nearest_first =
            |(id, _): (LocationId, _)| from_the_entrance(content, id, items.get(id.0)).map(move |it| (id.0, it));
        Self {
            items_from_the_entrance: content.locations.iter().flat_map(nearest_first).collect(),
            sought_npcs: targets.clone().filter_map(|it| content.npcs.names.find(it.npc.as_ref()?)).collect(),
            sought_objects: targets.clone().filter_map(|it| it.object.clone()).collect(),
            has_targets: targets.count() > 0,
            has_chances: content.conditions().any(|it| it.chances().next().is_some()),
            movers_reading: content
                .npcs
                .iter()
                .flat_map(|(id, it)| it.facts_read().map(move |fact| (fact.0, id)))
                .collect(),
            counts_of_items: counts(true),
            counts_of_npcs: counts(false),
            schedules_travelling_with: content
                .schedules
                .iter()
                .flat_map(|(id, it)| it.fellow_travellers().map(move |npc| (npc.0, id)))
                .collect(),
            heirs: content.schedules.iter().filter_map(|(id, it)| Some((it.parent?.0, id))).collect(),
            lookups: OnceLock::new(),
            has_opening_hours: content.locations.rows.iter().any(|it| !it.hours().0.is_empty()),
            guests: blocks.flat_map(|block| block.with.iter().copied()).collect(),
            npcs_with_facts: content.npcs.iter().filter(|(_, npc)| !npc.facts().is_empty()).map(|(id, _)| id).collect(),
            items,
            first_slots,
            followers: content.npcs.iter().filter_map(|(id, npc)| Some((npc.schedule?.0, id))).collect(),
            schedules_reading: content
                .schedules
                .iter()
                .flat_map(|(id, it)| read_by(it).into_iter().map(move |fact| (fact.0, id)))
                .collect(),
            visitors_reading: visits.collect(),
            read_by_links,
            read_by_hours,
        }
    }
}
