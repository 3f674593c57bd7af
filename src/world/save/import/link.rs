//! A snapshot's clients.

use std::collections::BTreeMap;

use super::values::{LARGEST_COUNT, sound_point};
use crate::content::Id;
use crate::world::api::advance::Counters;
use crate::world::api::input_kind::Viewer;
use crate::world::game::link::Link;
use crate::world::game::outbox::{Numbering, Sequences};
use crate::world::save::error::{Unreadable, require};
use crate::world::save::format;
use crate::world::save::handover::Handover;
use crate::world::tables::{Clients, Tables};

/// Gives each NPC that the content no longer has, with the clients that have subscribed to it.
pub fn take(
    tables: &mut Tables,
    link: &mut Link,
    mut record: format::Link,
) -> Result<BTreeMap<Id, Clients>, Unreadable> {
    if record.clients.is_empty() && record.first_sequence > 0 {
        let watched = format::Audience {
            everyone: record.watches_everyone,
            npcs: record.watched_npcs,
            locations: record.watched_locations,
        };
        let (loaded_at, last_sequence) = (record.first_sequence - 1, record.last_sequence);
        record.clients.push(format::Client {
            loaded_at,
            last_sequence,
            heard: last_sequence,
            watched,
            ..Default::default()
        });
    }
    let counts = record.clients.iter().map(|client| client.last_sequence);
    require(
        counts
            .chain([record.last_sequence, record.sequence_floor, record.events, record.activities_begun])
            .all(|it| it < LARGEST_COUNT),
    )?;
    let numbering = Numbering { total: record.last_sequence, floor: record.sequence_floor, ..Numbering::default() };
    let (mut handover, mut watched_and_gone) =
        (Handover { numbering, watched: Vec::new() }, BTreeMap::<Id, Clients>::new());
    for client in record.clients {
        let id = Id::from(client.id);
        let sequences = Sequences {
            loaded_at: client.loaded_at,
            last: client.last_sequence,
            heard: client.heard,
            is_dropped: client.is_dropped,
        };
        handover.numbering.clients.insert(id.clone(), sequences);
        for name in client.watched.npcs.iter().filter(|name| tables.npcs.definitions().find_present(name).is_none()) {
            watched_and_gone.entry(name.as_str().into()).or_default().push(id.clone());
        }
        for it in client.viewers {
            let viewer =
                Viewer { location: it.location.map(Id::from), centre: sound_point(it.centre)?, radius: it.radius };
            link.viewers.insert((id.clone(), it.id.into()), viewer);
        }
        handover.watched.push((id, [client.watched, client.watched_at_stations]));
    }
    handover.give_to(tables, link);
    tables.counters = Counters { events: record.events, activities_begun: record.activities_begun };
    Ok(watched_and_gone)
}
