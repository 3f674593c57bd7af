//! The ids behind a save's indexes, each with a fingerprint of what an NPC may depend on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Unreadable;
use super::reader::Reader;
use crate::content::{
    Block, ChainId, Content, FactId, Id, Item, ItemId, LocationId, MOST_NEEDS, MOST_NPCS, NeedId, NpcId, ScheduleId,
};
use crate::world::World;
use crate::world::state::{Duty, Source, fingerprint};
use crate::world::translate::{OldCounts, Renumbering};

#[derive(Serialize)]
pub struct Catalogue<'a> {
    pub content_key: &'a [u8],
    /// All of them, in order.
    pub npcs: Vec<&'a str>,
    pub needs: Vec<&'a str>,
    /// Added items are numbered from here.
    pub item_count: u32,
    pub locations: Vec<Entry<'a>>,
    pub items: Vec<Entry<'a>>,
    pub chains: Vec<Entry<'a>>,
    pub schedules: Vec<Entry<'a>>,
    pub facts: Vec<Entry<'a>>,
    /// The blocks of schedules, and the ways of meeting needs.
    pub blocks: Vec<(Source, Entry<'a>)>,
}

impl<'a> Catalogue<'a> {
    /// Field by field, as it is written.
    pub fn read(reader: &mut Reader<'a>) -> Result<Self, Unreadable> {
        let index = |entry: &Entry| entry.index;
        Ok(Self {
            content_key: reader.next()?,
            npcs: reader.list("NPCs", MOST_NPCS)?,
            needs: reader.list("needs", MOST_NEEDS)?,
            item_count: reader.next()?,
            locations: reader.rising(index)?,
            items: reader.rising(index)?,
            chains: reader.rising(index)?,
            schedules: reader.rising(index)?,
            facts: reader.rising(index)?,
            blocks: reader.rising(|(source, entry): &(Source, Entry)| (*source, entry.index))?,
        })
    }
}

#[derive(Deserialize, Serialize)]
pub struct Entry<'a> {
    pub index: u32,
    pub id: &'a str,
    pub fingerprint: u32,
}

pub fn of_interior(content: &Content, location: LocationId) -> u32 {
    fingerprint(
        &content.interior(location).map(|it| (&it.entrance, &it.zones, &it.routes, &it.waypoints, &it.mark_groups)),
    )
}

pub fn of_item(content: &Content, item: ItemId) -> u32 {
    let it = &content.items[item].def;
    fingerprint(&(
        &it.location,
        &it.owner,
        &it.tags,
        it.portable,
        it.slots,
        &it.seats,
        it.position,
        &it.points_of_interest,
    ))
}

pub fn of_chain(content: &Content, chain: ChainId) -> u32 {
    fingerprint(&content.defs.chains[chain.0 as usize])
}

pub fn of_block(content: &Content, source: Source, block: &Block) -> u32 {
    let steps: Vec<_> =
        content.activities[block.activity].steps.iter().map(|it| (&it.action_type, &*it.actions)).collect();
    match source {
        Source::Schedule(_) => fingerprint(&(content.definition_of(block), steps)),
        Source::Need(need) => fingerprint(&(&content.defs.needs[need.0 as usize].met_by[block.listed], steps)),
    }
}

struct Used(Vec<Cell<bool>>);

impl Used {
    fn of(count: usize) -> Self {
        Self(vec![Cell::new(false); count])
    }

    fn note(&self, index: u32) {
        self.0.get(index as usize).inspect(|is_used| is_used.set(true));
    }

    fn entries<'a>(&self, describe: impl Fn(u32) -> (&'a Id, u32)) -> Vec<Entry<'a>> {
        let used = (0..).zip(&self.0).filter(|(_, is_used)| is_used.get()).map(|(index, _)| (index, describe(index)));
        used.map(|(index, (id, fingerprint))| Entry { index, id, fingerprint }).collect()
    }
}

/// A renumbering that changes nothing, and notes what it is asked.
pub struct Recorder<'a> {
    world: &'a World,
    locations: Used,
    items: Used,
    chains: Used,
    schedules: Used,
    facts: Used,
    blocks: RefCell<BTreeSet<(Source, u32)>>,
}

impl<'a> Recorder<'a> {
    pub fn new(world: &'a World) -> Self {
        let content = &world.content;
        Self {
            world,
            locations: Used::of(content.locations.names.count() + world.state.met_locations.len()),
            items: Used::of(content.items.rows.len()),
            chains: Used::of(content.chains.rows.len()),
            schedules: Used::of(content.schedules.rows.len()),
            facts: Used::of(content.facts.rows.len()),
            blocks: RefCell::default(),
        }
    }

    pub fn catalogue(self, content_key: &'a [u8]) -> Catalogue<'a> {
        let (world, content) = (self.world, &*self.world.content);
        let block = |(source, index): (Source, u32)| {
            let block = &world.blocks_from(source).blocks[index as usize];
            (source, Entry { index, id: &block.id, fingerprint: of_block(content, source, block) })
        };
        Catalogue {
            content_key,
            npcs: content.npcs.names.ids().iter().map(Id::as_str).collect(),
            needs: content.needs.names.ids().iter().map(Id::as_str).collect(),
            item_count: content.items.rows.len() as u32,
            locations: self
                .locations
                .entries(|it| (world.location_name(LocationId(it)), of_interior(content, LocationId(it)))),
            items: self.items.entries(|it| (&content.items.names[ItemId(it)], of_item(content, ItemId(it)))),
            chains: self.chains.entries(|it| (&content.chains.names[ChainId(it)], of_chain(content, ChainId(it)))),
            schedules: self.schedules.entries(|it| (&content.schedules.names[ScheduleId(it)], 0)),
            facts: self.facts.entries(|it| (&content.facts.names[FactId(it)], 0)),
            blocks: self.blocks.into_inner().into_iter().map(block).collect(),
        }
    }
}

impl Renumbering for Recorder<'_> {
    fn content(&self) -> &Content {
        &self.world.content
    }

    fn old_counts(&self) -> OldCounts {
        OldCounts { items: self.content().items.rows.len() as u32, needs: self.content().needs.rows.len() }
    }

    fn met_locations(&self) -> Vec<Id> {
        Vec::new()
    }

    fn added_item(&self, _: ItemId) -> Option<&(ItemId, Item)> {
        None
    }

    fn npc(&self, npc: NpcId) -> Option<NpcId> {
        Some(npc)
    }

    fn location(&self, location: LocationId) -> Option<LocationId> {
        self.locations.note(location.0);
        Some(location)
    }

    fn item(&self, item: ItemId) -> Option<ItemId> {
        self.items.note(item.0);
        Some(item)
    }

    fn chain(&self, chain: ChainId) -> Option<ChainId> {
        self.chains.note(chain.0);
        Some(chain)
    }

    fn is_same_chain(&self, _: ChainId) -> bool {
        true
    }

    fn schedule(&self, schedule: ScheduleId) -> Option<ScheduleId> {
        self.schedules.note(schedule.0);
        Some(schedule)
    }

    fn need(&self, need: NeedId) -> Option<NeedId> {
        Some(need)
    }

    fn fact(&self, fact: FactId) -> Option<FactId> {
        self.facts.note(fact.0);
        Some(fact)
    }

    fn duty(&self, duty: Duty) -> Option<Duty> {
        if let Source::Schedule(schedule) = duty.source {
            self.schedule(schedule);
        }
        self.blocks.borrow_mut().insert((duty.source, duty.block));
        self.location(duty.location);
        Some(duty)
    }
}
