//! The one reader of save format 1. It converts a save or snapshot into today's records, and knows nothing of a world.

mod catalogue;
mod layout;
mod npc;
mod reader;

use std::collections::{HashMap, HashSet};

use super::error::{HasRoom, Unreadable};
use super::format::{self, Record};
use crate::content::{MOST_NEEDS, MOST_NPCS};
use catalogue::{Catalogue, Write, write_named};
use layout::{Common, Entry, Index, Link, Source};
use reader::Reader;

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
        time_scale: None,
        is_edited: false,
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
        let mut record = npc::record(&catalogue, index, reader.next()?, common.now)?;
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
        clients: Vec::new(),
        sequence_floor: 0,
        first_sequence,
        last_sequence,
        events,
        activities_begun: activities_reached,
        watches_everyone,
        watched_npcs,
        watched_locations,
    }
}
