//! A world as records.

mod npc;
mod refs;

use super::format::{self, Record};
use super::numbers::Numbered;
use crate::content::defs::Point;
use crate::content::{Id, LocationId, json_text};
use crate::time::Time;
use crate::world::World;
use crate::world::state::{FactBook, InterruptTarget, NEVER};
use refs::Refs;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Save,
    /// A save, and the link to the game.
    Snapshot,
    /// The state alone, with nothing that describes the content.
    Hash,
}

impl From<Point> for format::Point {
    fn from(Point { x, y, z }: Point) -> Self {
        Self { x, y, z }
    }
}

fn unless_never(time: Time) -> Option<Time> {
    (time != NEVER).then_some(time)
}

fn texts<'a>(ids: impl IntoIterator<Item = &'a Id>) -> Vec<String> {
    ids.into_iter().map(Id::to_string).collect()
}

pub fn run(world: &World, purpose: Purpose, write: &mut dyn FnMut(Record)) {
    write(Record::Header(header(world, purpose)));
    let (state, mut refs) = (&world.state, Refs::new(world, purpose, write));

    // These keep their order, which breaks ties.
    let known_locations = world.content.locations.names.count();
    for location in known_locations..known_locations + state.met_locations.len() {
        refs.location(LocationId(location as u32));
    }
    for item in state.stock.added.keys().chain(state.stock.moved.keys()) {
        refs.item(*item);
    }

    for setting in settings(&state.facts, &mut refs) {
        refs.write(Record::WorldFact(setting));
    }
    for (id, (location, position)) in &state.objects {
        let location = refs.location(*location);
        refs.write(Record::Object(format::Object { id: id.to_string(), location, position: position.map(Into::into) }));
    }
    for (slot, player) in &state.stock.players {
        let slot = refs.slot(*slot);
        refs.write(Record::PlayerClaim(format::PlayerClaim { player: player.to_string(), slot }));
    }
    for (id, interrupt) in &state.interrupts {
        let mut record = format::Interrupt {
            id: id.to_string(),
            priority: interrupt.rank.0,
            serial: interrupt.rank.1,
            deadline: interrupt.deadline,
            chain: refs.chain(interrupt.chain),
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
    for id in world.npc_ids() {
        let record = npc::record(world, id, purpose, &mut refs);
        refs.write(Record::Npc(record));
    }
    refs.write(Record::End(state.npcs.len() as u64));
}

fn header(world: &World, purpose: Purpose) -> format::Header {
    let (state, content) = (&world.state, &world.content);
    let link = || {
        let handover = world.handover();
        format::Link {
            first_sequence: world.first_sequence,
            last_sequence: handover.last_sequence,
            events: world.counters.events,
            activities_reached: world.counters.activities_reached,
            watches_everyone: handover.watches_everyone,
            watched_npcs: texts(&handover.watched_npcs),
            watched_locations: texts(&handover.watched_locations),
        }
    };
    format::Header {
        content_checksum: if purpose == Purpose::Hash { Vec::new() } else { content.checksum.clone() },
        now: state.now,
        seed: state.settings.seed,
        policy: state.settings.policy.number(),
        order_grace_seconds: state.settings.order_grace_seconds,
        last_serial: state.last_serial,
        items_added: state.stock.next_id - content.items.rows.len() as u32,
        needs: content.needs.names.ids().map(str::to_owned).collect(),
        link: (purpose == Purpose::Snapshot).then(link),
    }
}

fn settings(book: &FactBook, refs: &mut Refs) -> Vec<format::Setting> {
    let settings = book.layers().map(|(fact, layers)| format::Setting {
        fact: refs.fact(fact),
        lasting: layers.lasting().map(json_text),
        temporary: layers.temporary().map(json_text),
        until: layers.until().unwrap_or(0),
    });
    settings.collect()
}
