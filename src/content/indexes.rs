//! What a living world looks up in its content, built once however many worlds share it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Item;
use super::defs::ActionKind;
use super::{Condition, Content, FactId, Groups, Hours, Id, ItemId, NpcId, Schedule, ScheduleId};

#[derive(Debug)]
pub struct Indexes {
    /// By location.
    pub items: Groups<ItemId>,
    /// For each item, the number of small items' slots before it; then the number of all of those.
    pub first_slots: Vec<u32>,
    /// By schedule.
    pub followers: Groups<NpcId>,
    /// By fact: the schedules whose active block can depend on it.
    pub schedules_reading: Groups<ScheduleId>,
    /// By fact: the NPCs who go somewhere whose opening hours depend on it.
    pub visitors_reading: Groups<NpcId>,
    pub read_by_links: BTreeSet<FactId>,
    pub read_by_hours: BTreeSet<FactId>,
    /// The NPCs and game objects that some action has as its target.
    pub sought_npcs: BTreeSet<NpcId>,
    pub sought_objects: BTreeSet<Id>,
    /// Whether anybody has needs, a target or company.
    pub has_watchers: bool,
    /// Whether some action waits for a mount to fill.
    pub has_awaiters: bool,
}

/// A world has a cell for each slot of a small item, which is quicker to search than a list of the held ones.
fn small_slots_of(item: &Item) -> u16 {
    const MOST_OF_A_SMALL_ITEM: u16 = 64;
    Some(item.slots()).filter(|slots| *slots <= MOST_OF_A_SMALL_ITEM).unwrap_or(0)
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
            let stops = npc.schedule.into_iter().flat_map(|schedule| content.schedules[schedule].stops());
            let locations = stops.filter_map(|(_, place)| content.locations.get(npc.places.get(place)?));
            let facts: BTreeSet<FactId> = locations.flat_map(|location| facts_in_hours(location.hours())).collect();
            facts.into_iter().map(move |fact| (fact.0, id))
        });
        let slots = content.items.rows.iter().scan(0, |before, item| {
            *before += u32::from(small_slots_of(item));
            Some(*before)
        });
        let steps = content.activities.rows.iter().flat_map(|it| &it.steps).map(|step| &*step.actions);
        let actions = content.chains.rows.iter().map(|chain| &chain.actions).chain(steps).flatten();
        let targets = actions.clone().filter_map(|action| action.target.as_ref());
        let mut blocks = content.schedules.rows.iter().flat_map(|schedule| &schedule.blocks);
        let first_slots: Vec<u32> = std::iter::once(0).chain(slots).collect();
        let placed = content.items.iter().filter(|(_, item)| item.location != Item::NOWHERE);
        Self {
            has_awaiters: actions.clone().any(|it| it.action == ActionKind::AwaitMountFilled),
            sought_npcs: targets.clone().filter_map(|it| content.npcs.names.find(it.npc.as_ref()?)).collect(),
            sought_objects: targets.clone().filter_map(|it| it.object.clone()).collect(),
            has_watchers: targets.count() + content.needs.rows.len() > 0 || blocks.any(|block| !block.with.is_empty()),
            items: placed.map(|(id, item)| (item.location.0, id)).collect(),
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
