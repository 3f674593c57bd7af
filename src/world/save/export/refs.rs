//! Numbers the things that the state uses, and writes each one's record when it is first used.

use std::collections::BTreeMap;

use crate::content::defs::{ItemDef, Point};
use crate::content::{
    ChainId, FactId, FactValue, Fingerprints, Id, ItemId, LocationId, NpcId, Owner, ScheduleId, json_text,
};
use crate::world::queries::actor::block_of;
use crate::world::queries::prints::{ItemPrints, owning_npcs};
use crate::world::save::format::{self, Record, Ref};
use crate::world::tables::{Cursor, Duty, Journey, Layers, Slot, Source, Stop, Tables, Target, Whereabouts};

const PRINTS: Fingerprints = Fingerprints::Current;

/// The refs that things of one kind have been given, by their index in memory.
#[derive(Default)]
struct Given {
    refs: Vec<Ref>,
    count: Ref,
}

impl Given {
    fn get(&self, index: u32) -> Option<Ref> {
        self.refs.get(index as usize).copied().filter(|it| *it != 0)
    }

    fn next(&mut self) -> Ref {
        self.count += 1;
        self.count
    }

    fn give(&mut self, index: u32) -> Ref {
        self.refs.resize(self.refs.len().max(index as usize + 1), 0);
        self.refs[index as usize] = self.next();
        self.count
    }
}

pub struct Refs<'a> {
    tables: &'a Tables,
    /// False for a hash.
    describes_content: bool,
    write: &'a mut dyn FnMut(Record),
    locations: Given,
    items: Given,
    /// Their indexes are never used again, so they may be far apart.
    added_items: BTreeMap<ItemId, Ref>,
    chains: Given,
    schedules: Given,
    facts: Given,
    blocks: BTreeMap<(Source, u32), Ref>,
    interrupts: BTreeMap<&'a Id, Ref>,
}

impl<'a> Refs<'a> {
    pub fn new(tables: &'a Tables, describes_content: bool, write: &'a mut dyn FnMut(Record)) -> Self {
        Self {
            tables,
            describes_content,
            write,
            locations: Given::default(),
            items: Given::default(),
            added_items: BTreeMap::new(),
            chains: Given::default(),
            schedules: Given::default(),
            facts: Given::default(),
            blocks: BTreeMap::new(),
            interrupts: BTreeMap::new(),
        }
    }

    pub fn write(&mut self, record: Record) {
        (self.write)(record);
    }

    pub fn write_interrupt(&mut self, id: &'a Id, record: format::Interrupt) {
        self.interrupts.insert(id, self.interrupts.len() as Ref + 1);
        self.write(Record::Interrupt(record));
    }

    pub fn interrupt(&self, id: &Id) -> Ref {
        self.interrupts.get(id).copied().unwrap_or(0)
    }

    fn named(&self, id: &str, fingerprint: impl FnOnce() -> u32) -> format::Named {
        format::Named {
            id: id.to_owned(),
            fingerprint: if self.describes_content { fingerprint() } else { 0 },
            is_gone: false,
        }
    }

    pub fn location(&mut self, location: LocationId) -> Ref {
        self.locations.get(location.0).unwrap_or_else(|| {
            let map = &self.tables.map;
            let named = self.named(map.name(location), || PRINTS.interior(map.roads().declared(location)));
            self.write(Record::Location(format::Named { is_gone: map.is_gone(location), ..named }));
            self.locations.give(location.0)
        })
    }

    pub fn chain(&mut self, chain: Option<ChainId>) -> Ref {
        let (Some(chain), content) = (chain, &self.tables.content) else { return 0 };
        self.chains.get(chain.0).unwrap_or_else(|| {
            self.write(Record::Chain(self.named(&content.chains.names[chain], || PRINTS.chain(content, chain))));
            self.chains.give(chain.0)
        })
    }

    pub fn schedule(&mut self, schedule: Option<ScheduleId>) -> Ref {
        let Some(schedule) = schedule else { return 0 };
        self.schedules.get(schedule.0).unwrap_or_else(|| {
            self.write(Record::Schedule(self.named(self.tables.schedules.name(schedule), || 0)));
            self.schedules.give(schedule.0)
        })
    }

    pub fn fact(&mut self, fact: FactId) -> Ref {
        self.facts.get(fact.0).unwrap_or_else(|| {
            self.write(Record::Fact(self.named(&self.tables.content.facts.names[fact], || 0)));
            self.facts.give(fact.0)
        })
    }

    /// The facts that the game has set for an NPC, or without one, for the world.
    pub fn settings(&mut self, npc: Option<NpcId>) -> Vec<format::Setting> {
        let tables = self.tables;
        tables.facts.layers(npc).map(|(fact, layers)| self.setting(fact, layers)).collect()
    }

    fn setting(&mut self, fact: FactId, layers: &Layers<FactValue>) -> format::Setting {
        let temporary = layers.temporary.iter();
        let mut covered: Vec<_> =
            temporary.map(|(it, until)| format::CoveredValue { value: json_text(it), until: *until }).collect();
        let (temporary, until) = covered.pop().map_or((None, 0), |top| (Some(top.value), top.until));
        format::Setting {
            fact: self.fact(fact),
            lasting: layers.lasting.as_ref().map(json_text),
            temporary,
            until,
            covered,
        }
    }

    pub fn assignment(&mut self, layers: &Layers<ScheduleId>) -> format::Assignment {
        let layer = |&(it, until): &_| format::CoveredSchedule { schedule: self.schedule(Some(it)), until };
        let mut covered: Vec<_> = layers.temporary.iter().map(layer).collect();
        let (temporary, until) = covered.pop().map_or((0, 0), |top| (top.schedule, top.until));
        format::Assignment { lasting: self.schedule(layers.lasting), temporary, until, covered }
    }

    pub fn duty(&mut self, duty: Duty) -> format::Duty {
        let known = self.blocks.get(&(duty.source, duty.block)).copied();
        let block = known.unwrap_or_else(|| self.write_block(duty));
        format::Duty { block, start: duty.start, location: self.location(duty.location) }
    }

    fn write_block(&mut self, duty: Duty) -> Ref {
        let block = block_of(self.tables, duty);
        let mut record = format::Block { id: block.id.to_string(), index: duty.block, ..Default::default() };
        match duty.source {
            Source::Schedule(schedule) => record.schedule = self.schedule(Some(schedule)),
            Source::Need(need) => record.need = need.0 + 1,
            Source::Finally(_) => {}
        }
        if self.describes_content {
            record.fingerprint = PRINTS.block(&self.tables.content, block);
            record.chain = self.chain(block.chain);
        }
        self.write(Record::Block(record));
        let number = self.blocks.len() as Ref + 1;
        self.blocks.insert((duty.source, duty.block), number);
        number
    }

    pub fn journey(&mut self, journey: &Journey, stops: &[Stop], off_road: Option<Point>) -> format::Journey {
        format::Journey {
            stops: stops.iter().map(|(location, _)| self.location(*location)).collect(),
            times: stops.iter().map(|(_, time)| *time).collect(),
            halted_at: journey.halted_at(),
            off_road: off_road.map(Into::into),
            fingerprint: None,
        }
    }

    pub fn cursor(&mut self, Cursor { step, chain, action }: Cursor) -> format::Cursor {
        format::Cursor { step, chain: self.chain(chain), action }
    }

    pub fn slot(&mut self, slot: Slot) -> format::Slot {
        format::Slot { item: self.item(slot.item), index: slot.index.into() }
    }

    /// An added item that is gone can never be met again, so to be beside it is to be beside nothing.
    pub fn target(&mut self, target: Option<Target>) -> Option<Ref> {
        match target? {
            Target::GamesOwn => Some(0),
            Target::Item(item) => Some(self.item(item)).filter(|it| *it != 0),
        }
    }

    /// 0 for an added item that is gone.
    pub fn item(&mut self, item: ItemId) -> Ref {
        if let Some(known) = self.items.get(item.0).or_else(|| self.added_items.get(&item).copied()) {
            return known;
        }
        let (content, items) = (&self.tables.content, &self.tables.items);
        let Some(row) = items.rows().get(item) else { return 0 };
        let mut record = format::Item { is_edited: items.is_edited(item), ..Default::default() };
        let is_added = content.items.get(item).is_none();
        if is_added && !record.is_edited {
            record.added = Some(self.added_item(item));
        } else if self.describes_content {
            let ItemPrints { terms, shape, slots } = ItemPrints::of(self.tables, row);
            record = format::Item { terms_fingerprint: terms, shape_fingerprint: shape, slots, ..record };
        }
        record.id = items.rows().name(item).to_owned();
        match items.is_moved(item).then(|| items.whereabouts(item)) {
            Some(Whereabouts::At(location, position)) => {
                record.moved_to = self.location(location);
                record.position = position.map(Into::into);
            }
            Some(Whereabouts::Removed) => record.is_removed = true,
            Some(Whereabouts::Carried(_)) | None => {}
        }

        self.write(Record::Item(record));
        if is_added { *self.added_items.entry(item).or_insert(self.items.next()) } else { self.items.give(item.0) }
    }

    fn added_item(&mut self, id: ItemId) -> format::AddedItem {
        let (content, items) = (&self.tables.content, &self.tables.items);
        let (name, item) = (items.rows().name(id), items.get(id));
        let def = ItemDef { tags: Some(item.tags().to_vec()), ..item.without_names() };
        let mut record = format::AddedItem {
            number: items.rows().number_among_added(id).unwrap_or(0),
            json: json_text(&def),
            location: self.location(item.location),
            is_output: items.is_output(id),
            replaces_an_authored_item: self.describes_content && content.items.names.find(name).is_some(),
            ..Default::default()
        };
        match item.owner() {
            Some(Owner::Npc(_)) => {
                let mut owners = owning_npcs(self.tables, item).map(str::to_owned);
                record.owner_npc = owners.next().unwrap_or_default();
                record.co_owners = owners.collect();
            }
            Some(Owner::Home(home)) => record.owner_home = self.location(home),
            Some(Owner::Work(work)) => record.owner_work = self.location(work),
            None => {}
        }
        record
    }
}
