//! The one reader of save format 1. It converts a save or snapshot into today's records, and knows nothing of a world.

mod layout;
mod npc;
mod reader;

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::format::{self, Record, Ref};
use super::{HasRoom, Unreadable};
use crate::content::{MOST_NEEDS, MOST_NPCS};
use layout::{Common, Entry, Index, InterruptTarget, Link, Owner, Source, Whereabouts};
use reader::Reader;

type Write<'a> = &'a mut dyn FnMut(Record) -> Result<(), Unreadable>;

/// The ref that each index of one kind has been given.
#[derive(Default)]
struct Refs(HashMap<Index, Ref>);

impl Refs {
    fn add(&mut self, index: Index) -> Result<(), Unreadable> {
        let next = self.0.len() as Ref + 1;
        self.0.insert(index, next).map_or(Ok(()), |_| Err(Unreadable::Senseless))
    }

    fn get(&self, index: Index) -> Result<Ref, Unreadable> {
        self.0.get(&index).copied().ok_or(Unreadable::Senseless)
    }

    fn optional(&self, index: Option<Index>) -> Result<Ref, Unreadable> {
        index.map_or(Ok(0), |index| self.get(index))
    }
}

#[derive(Default)]
struct Catalogue<'a> {
    locations: Refs,
    items: Refs,
    chains: Refs,
    schedules: Refs,
    facts: Refs,
    blocks: BTreeMap<(Source, u32), Ref>,
    interrupts: HashMap<&'a str, Ref>,
    /// By interrupt and NPC.
    marks: HashMap<(Ref, Index), u64>,
}

fn point(numbers: Option<layout::Point>) -> Result<Option<format::Point>, Unreadable> {
    match numbers.as_deref() {
        None => Ok(None),
        Some(&[x, y]) => Ok(Some(format::Point { x, y, z: 0.0 })),
        Some(&[x, y, z]) => Ok(Some(format::Point { x, y, z })),
        Some(_) => Err(Unreadable::Senseless),
    }
}

pub fn convert(bytes: &[u8], has_room: HasRoom, write: Write) -> Result<(), Unreadable> {
    let mut reader = Reader::new(bytes, has_room);
    let content_checksum: &[u8] = reader.next()?;
    let (npcs, needs): (Vec<&str>, Vec<&str>) = (reader.list("NPCs", MOST_NPCS)?, reader.list("needs", MOST_NEEDS)?);
    let authored_items: Index = reader.next()?;
    let mut entries = || reader.rising(|entry: &Entry| entry.index);
    let (locations, items, chains, schedules, facts) = (entries()?, entries()?, entries()?, entries()?, entries()?);
    let blocks = reader.rising(|(source, entry): &(Source, Entry)| (*source, entry.index))?;
    let (mut common, mut link): (Common, Option<Link>) = reader.next()?;
    if common.gauges.len() != npcs.len() * needs.len() {
        return Err(Unreadable::Senseless);
    }
    let mut bodies: HashMap<_, _> = link.iter_mut().flat_map(|link| link.bodies.drain(..)).collect();

    write(Record::Header(format::Header {
        content_checksum: content_checksum.to_vec(),
        now: common.now,
        seed: common.seed,
        policy: common.policy,
        order_grace_seconds: common.order_grace_seconds,
        last_serial: common.last_serial,
        items_added: common.next_item.checked_sub(authored_items).ok_or(Unreadable::Senseless)?,
        needs: needs.iter().map(|need| need.to_string()).collect(),
        link: link.map(converted_link),
    }))?;
    let mut catalogue = Catalogue {
        locations: write_named(locations, Record::Location, write)?,
        chains: write_named(chains, Record::Chain, write)?,
        schedules: write_named(schedules, Record::Schedule, write)?,
        facts: write_named(facts, Record::Fact, write)?,
        ..Catalogue::default()
    };
    catalogue.write_blocks(blocks, write)?;
    catalogue.write_items(&items, authored_items, &npcs, &mut common, write)?;
    catalogue.write_the_rest(&mut common, write)?;

    let trackers: HashSet<Index> = common.trackers.iter().map(|(_, npc)| *npc).collect();
    for (id, index) in npcs.iter().zip(0..) {
        let mut record = catalogue.npc(index, reader.next()?, common.now)?;
        record.id = id.to_string();
        record.gauges = common.gauges[index as usize * needs.len()..][..needs.len()].iter().map(npc::gauge).collect();
        record.is_tracking = trackers.contains(&index);
        record.body = bodies.remove(&index).map(npc::body).transpose()?;
        write(Record::Npc(record))?;
    }
    reader.require_the_end()?;
    write(Record::End(npcs.len() as u64))
}

fn converted_link(link: Link) -> format::Link {
    let Link { first_sequence, last_sequence, events, activities_reached, watches_everyone, .. } = link;
    let Link { watched_npcs, watched_locations, .. } = link;
    format::Link {
        first_sequence,
        last_sequence,
        events,
        activities_reached,
        watches_everyone,
        watched_npcs,
        watched_locations,
    }
}

fn write_named(entries: Vec<Entry>, record: fn(format::Named) -> Record, write: Write) -> Result<Refs, Unreadable> {
    let mut refs = Refs::default();
    for Entry { index, id, fingerprint } in entries {
        refs.add(index)?;
        write(record(format::Named { id: id.to_owned(), fingerprint }))?;
    }
    Ok(refs)
}

impl<'a> Catalogue<'a> {
    fn write_blocks(&mut self, blocks: Vec<(Source, Entry)>, write: Write) -> Result<(), Unreadable> {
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
    fn write_items(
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

    fn write_the_rest(&mut self, common: &mut Common<'a>, write: Write) -> Result<(), Unreadable> {
        for setting in self.settings(std::mem::take(&mut common.facts))? {
            write(Record::WorldFact(setting))?;
        }
        for (id, location, position) in common.objects.drain(..) {
            let (location, position) = (self.locations.get(location)?, point(position)?);
            write(Record::Object(format::Object { id: id.to_owned(), location, position }))?;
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

    fn slot(&self, (item, index): layout::Slot) -> Result<format::Slot, Unreadable> {
        Ok(format::Slot { item: self.items.get(item)?, index: index.into() })
    }

    fn settings(&self, facts: layout::Facts) -> Result<Vec<format::Setting>, Unreadable> {
        let setting = |(fact, layers): (Index, layout::Layered<&str>)| {
            Ok(format::Setting {
                fact: self.facts.get(fact)?,
                lasting: layers.lasting.map(str::to_owned),
                temporary: layers.temporary.map(|(value, _)| value.to_owned()),
                until: layers.temporary.map_or(0, |(_, until)| until),
            })
        };
        facts.into_iter().map(setting).collect()
    }
}
