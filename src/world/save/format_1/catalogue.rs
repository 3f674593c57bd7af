//! The things that a save of format 1 names by index, as today's records and refs.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::layout::{self, Common, Entry, Index, InterruptTarget, Owner, Source, Whereabouts};
use crate::world::save::error::Unreadable;
use crate::world::save::format::{self, Record, Ref};

pub type Write<'a> = &'a mut dyn FnMut(Record) -> Result<(), Unreadable>;

/// The ref that each index of one kind has been given.
#[derive(Default)]
pub struct Refs(HashMap<Index, Ref>);

impl Refs {
    fn add(&mut self, index: Index) -> Result<(), Unreadable> {
        let next = self.0.len() as Ref + 1;
        self.0.insert(index, next).map_or(Ok(()), |_| Err(Unreadable::Senseless))
    }

    pub fn get(&self, index: Index) -> Result<Ref, Unreadable> {
        self.0.get(&index).copied().ok_or(Unreadable::Senseless)
    }

    pub fn optional(&self, index: Option<Index>) -> Result<Ref, Unreadable> {
        index.map_or(Ok(0), |index| self.get(index))
    }
}

#[derive(Default)]
pub struct Catalogue<'a> {
    pub locations: Refs,
    pub items: Refs,
    pub chains: Refs,
    pub schedules: Refs,
    pub facts: Refs,
    pub blocks: BTreeMap<(Source, u32), Ref>,
    pub interrupts: HashMap<&'a str, Ref>,
    /// By interrupt and NPC.
    pub marks: HashMap<(Ref, Index), u64>,
}

pub fn point(numbers: Option<layout::Point>) -> Result<Option<format::Point>, Unreadable> {
    match numbers.as_deref() {
        None => Ok(None),
        Some(&[x, y]) => Ok(Some(format::Point { x, y, z: 0.0 })),
        Some(&[x, y, z]) => Ok(Some(format::Point { x, y, z })),
        Some(_) => Err(Unreadable::Senseless),
    }
}

pub fn write_named(entries: Vec<Entry>, record: fn(format::Named) -> Record, write: Write) -> Result<Refs, Unreadable> {
    let mut refs = Refs::default();
    for Entry { index, id, fingerprint } in entries {
        refs.add(index)?;
        write(record(format::Named { id: id.to_owned(), fingerprint, is_gone: false }))?;
    }
    Ok(refs)
}

impl<'a> Catalogue<'a> {
    pub fn write_blocks(&mut self, blocks: Vec<(Source, Entry)>, write: Write) -> Result<(), Unreadable> {
        for ((source, Entry { index, id, fingerprint }), number) in blocks.into_iter().zip(1..) {
            let mut record = format::Block { id: id.to_owned(), fingerprint, index, ..Default::default() };
            match source {
                Source::Schedule(schedule) => record.schedule = self.schedules.get(schedule)?,
                Source::Need(need) => record.need = need.saturating_add(1),
            }
            self.blocks.insert((source, index), number);
            write(Record::Block(record))?;
        }
        Ok(())
    }

    /// Added items are numbered from `authored_count` on.
    pub fn write_items(
        &mut self,
        authored: &[Entry],
        authored_count: Index,
        npcs: &[&str],
        common: &mut Common,
        write: Write,
    ) -> Result<(), Unreadable> {
        let mut moved: HashMap<Index, Whereabouts> = common.moved.drain(..).collect();
        let mut write_item = |index: Index, mut record: format::Item| {
            match moved.remove(&index) {
                Some(Whereabouts::At(location, position)) => {
                    record.moved_to = self.locations.get(location)?;
                    record.position = point(position)?;
                }
                Some(Whereabouts::Removed) => record.is_removed = record.added.is_none(),
                Some(Whereabouts::Carried(_)) | None => {}
            }
            self.items.add(index)?;
            write(Record::Item(record))
        };
        for &Entry { index, id, fingerprint } in authored {
            write_item(
                index,
                format::Item { id: id.to_owned(), terms_fingerprint: fingerprint, ..Default::default() },
            )?;
        }
        let authored_ids: HashSet<&str> =
            authored.iter().filter(|_| !common.added.is_empty()).map(|it| it.id).collect();
        for (index, item) in common.added.drain(..) {
            let mut keys: serde_json::Map<_, _> = serde_json::from_str(item.json).map_err(|_| Unreadable::Senseless)?;
            keys.insert("tags".to_owned(), item.tags.into());
            let id = keys.get("id").and_then(Value::as_str).ok_or(Unreadable::Senseless)?.to_owned();
            let mut added = format::AddedItem {
                number: index.checked_sub(authored_count).ok_or(Unreadable::Senseless)?,
                json: Value::Object(keys).to_string(),
                location: self.locations.get(item.location)?,
                is_output: item.is_output,
                replaces_an_authored_item: authored_ids.contains(id.as_str()),
                ..Default::default()
            };
            match item.owner {
                Some(Owner::Npc(npc)) => {
                    added.owner_npc = npcs.get(npc as usize).ok_or(Unreadable::Senseless)?.to_string()
                }
                Some(Owner::Home(home)) => added.owner_home = self.locations.get(home)?,
                Some(Owner::Work(work)) => added.owner_work = self.locations.get(work)?,
                None => {}
            }
            write_item(index, format::Item { id, added: Some(added), ..Default::default() })?;
        }
        Ok(())
    }

    pub fn write_the_rest(&mut self, common: &mut Common<'a>, write: Write) -> Result<(), Unreadable> {
        for setting in self.settings(std::mem::take(&mut common.facts))? {
            write(Record::WorldFact(setting))?;
        }
        for (id, location, position) in common.objects.drain(..) {
            let (location, position) = (self.locations.get(location)?, point(position)?);
            write(Record::Object(format::Object { id: id.to_owned(), location, position, road: None }))?;
        }
        for (slot, player) in common.players.drain(..) {
            write(Record::PlayerClaim(format::PlayerClaim { player: player.to_owned(), slot: self.slot(slot)? }))?;
        }
        for ((id, interrupt), number) in common.interrupts.drain(..).zip(1..) {
            let layout::Interrupt { priority, serial, deadline, .. } = interrupt;
            let chain = self.chains.optional(interrupt.chain)?;
            let mut record =
                format::Interrupt { id: id.to_owned(), priority, serial, deadline, chain, ..Default::default() };
            match interrupt.target {
                Some(InterruptTarget::Item(item)) => record.item = self.items.get(item)?,
                Some(InterruptTarget::Marks(location, group)) => {
                    record.location = self.locations.get(location)?;
                    record.mark_group = group.to_owned();
                }
                None => {}
            }
            self.interrupts.insert(id, number);
            self.marks.extend(interrupt.members.into_iter().filter_map(|(npc, mark)| Some(((number, npc), mark?))));
            write(Record::Interrupt(record))?;
        }
        Ok(())
    }

    pub fn slot(&self, (item, index): layout::Slot) -> Result<format::Slot, Unreadable> {
        Ok(format::Slot { item: self.items.get(item)?, index: index.into() })
    }

    pub fn settings(&self, facts: layout::Facts) -> Result<Vec<format::Setting>, Unreadable> {
        let setting = |(fact, layers): (Index, layout::Layered<&str>)| {
            Ok(format::Setting {
                fact: self.facts.get(fact)?,
                lasting: layers.lasting.map(str::to_owned),
                temporary: layers.temporary.map(|(value, _)| value.to_owned()),
                until: layers.temporary.map_or(0, |(_, until)| until),
                covered: Vec::new(),
            })
        };
        facts.into_iter().map(setting).collect()
    }
}
