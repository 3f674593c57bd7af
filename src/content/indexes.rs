//! What a living world looks up in its content, built once however many worlds share it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Item;
use super::{Condition, Content, FactId, Groups, Hours, Id, ItemId, LocationId, NpcId, Schedule, ScheduleId};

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
    pub has_targets: bool,
    pub has_opening_hours: bool,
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

fn facts_in(condition: &Condition) -> impl Iterator<Item = FactId> {
    condition.facts.iter().map(|(fact, _)| *fact)
}

fn facts_in_hours(hours: &Hours) -> impl Iterator<Item = FactId> {
    hours.0.iter().flat_map(|(_, when)| facts_in(when))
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
            gates.flat_map(|gate| facts_in(&gate.when).chain(facts_in_hours(&gate.hours))).collect();
        let read_by_hours: BTreeSet<FactId> =
            content.locations.rows.iter().flat_map(|it| facts_in_hours(it.hours())).collect();
        let read_by = |schedule: &Schedule| {
            let by_leads = read_by_links.iter().copied().filter(|_| schedule.has_arrive_by);
            schedule.blocks.iter().flat_map(|block| facts_in(&block.when)).chain(by_leads).collect::<BTreeSet<_>>()
        };
        let visits = content.npcs.iter().filter(|_| !read_by_hours.is_empty()).flat_map(|(id, npc)| {
            let ways = content.needs.iter().filter(|(need, _)| npc.has_need(*need)).map(|(_, need)| &need.ways);
            let stops = npc.schedule.map(|it| &content.schedules[it]).into_iter().chain(ways).flat_map(Schedule::stops);
            let locations = stops.filter_map(|(_, place)| content.locations.get(npc.places.get(place)?));
            let facts: BTreeSet<FactId> = locations.flat_map(|location| facts_in_hours(location.hours())).collect();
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
