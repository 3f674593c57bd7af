//! A world as records.

mod edits;
mod link;
mod npc;
mod refs;
mod under_way;

use super::format::{self, Record};
use super::numbers::Numbered;
use crate::world::fast_forward;
use crate::world::game::link::Link;
use crate::world::tables::{InterruptTarget, Object, Tables};
use refs::Refs;

const REMOVALS_A_RECORD: usize = 1024;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Save,
    /// A save, and the link to the game.
    Snapshot(&'a Link),
    /// The state alone, with nothing that describes the content.
    Hash,
}

pub fn run(tables: &Tables, purpose: Purpose, write: &mut dyn FnMut(Record)) {
    let link = if let Purpose::Snapshot(link) = purpose { Some(link) } else { None };
    let describes_content = !matches!(purpose, Purpose::Hash);
    write(Record::Header(header(tables, link, describes_content)));
    edits::write(tables, &mut |edit| write(Record::Edit(edit)));
    let mut refs = Refs::new(tables, describes_content, write);

    // These keep their order, which breaks ties.
    tables
        .map
        .added()
        .filter(|location| !tables.map.is_gone(*location))
        .for_each(|location| _ = refs.location(location));
    tables.items.rows().added_keys().chain(tables.items.moved()).for_each(|item| _ = refs.item(item));

    for hashes in tables.items.removals().collect::<Vec<_>>().chunks(REMOVALS_A_RECORD) {
        refs.write(Record::Removals(format::Removals { hashes: hashes.to_vec() }));
    }
    for setting in refs.settings(None) {
        refs.write(Record::WorldFact(setting));
    }
    for (fact, _) in tables.content.counts() {
        let count = format::Count { fact: refs.fact(fact), value: tables.counts.shown(fact).unwrap_or(0) };
        refs.write(Record::Count(count));
    }
    for (id, object) in tables.map.objects() {
        let record = match object {
            Object::Inside(location, position) => format::Object {
                location: refs.location(*location),
                position: position.map(Into::into),
                ..Default::default()
            },
            Object::Outdoors(road) => {
                format::Object { road: Some(refs.journey(road, &road.stops(), road.off_road())), ..Default::default() }
            }
        };
        refs.write(Record::Object(format::Object { id: id.to_string(), ..record }));
    }
    for (slot, player) in tables.claims.players() {
        let slot = refs.slot(slot);
        refs.write(Record::PlayerClaim(format::PlayerClaim { player: player.to_string(), slot }));
    }
    for (id, interrupt) in tables.interrupts.all() {
        let mut record = format::Interrupt {
            id: id.to_string(),
            priority: interrupt.rank.0,
            serial: interrupt.rank.1,
            deadline: interrupt.deadline,
            chain: refs.chain(interrupt.chain),
            gait: interrupt.gait.number(),
            locations: tables.interrupts.locations(id).map(|it| refs.location(it)).collect(),
            excused: tables.interrupts.excused(id).map(|npc| tables.npcs.name(npc).to_owned()).collect(),
            ..Default::default()
        };
        match &interrupt.target {
            Some(InterruptTarget::Item(item)) => record.item = refs.item(*item),
            Some(InterruptTarget::Marks(location, group)) => {
                record.location = refs.location(*location);
                record.mark_group = group.to_string();
            }
            None => {}
        }
        refs.write_interrupt(id, record);
    }
    for id in tables.npcs.ids().filter(|id| !tables.npcs.is_removed(*id)) {
        let body = link.and_then(|link| self::link::body(link, id));
        let record = fast_forward::read(tables, id, |actor| npc::record(actor, body, describes_content, &mut refs));
        refs.write(Record::Npc(record));
    }
    refs.write(Record::End(tables.npcs.count_present() as u64));
}

fn header(tables: &Tables, link: Option<&Link>, describes_content: bool) -> format::Header {
    format::Header {
        time_scale: tables.own_time_scale,
        is_edited: tables.is_edited,
        content_checksum: if describes_content { tables.content.checksum.clone() } else { Vec::new() },
        now: tables.now(),
        seed: tables.settings.seed,
        policy: tables.settings.policy.number(),
        order_grace_seconds: tables.settings.order_grace_seconds,
        last_serial: tables.clock.last_serial(),
        items_added: tables.items.rows().ever_added(),
        needs: tables.content.needs.names.ids().map(str::to_owned).collect(),
        link: link.map(|it| self::link::record(tables, it)),
    }
}
