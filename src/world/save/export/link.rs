//! The link to the game as records.

use crate::content::{Id, NpcId};
use crate::time::{NEVER, Time};
use crate::world::game::link::Link;
use crate::world::save::format;
use crate::world::save::handover::Handover;
use crate::world::save::numbers::Numbered;
use crate::world::tables::{Dismount, Tables};

pub fn unless_never(time: Time) -> Option<Time> {
    (time != NEVER).then_some(time)
}

fn texts(ids: &[Id]) -> Vec<String> {
    ids.iter().map(Id::to_string).collect()
}

pub fn record(tables: &Tables, link: &Link) -> format::Link {
    let Handover { numbering, watched } = Handover::of(tables, link);
    let client = |(id, [watched, watched_at_stations]): (Id, [format::Audience; 2])| {
        let viewers = link.viewers.range((id.clone(), Id::default())..).take_while(|((client, _), _)| *client == id);
        let viewers = viewers.map(|((_, id), viewer)| format::Viewer {
            id: id.to_string(),
            location: viewer.location.as_ref().map(Id::to_string),
            centre: viewer.centre.map(Into::into),
            radius: viewer.radius,
        });
        let sequences = numbering.of(&id);
        format::Client {
            id: id.to_string(),
            loaded_at: sequences.loaded_at,
            last_sequence: sequences.last,
            heard: sequences.heard,
            is_dropped: sequences.is_dropped,
            watched,
            watched_at_stations,
            viewers: viewers.collect(),
        }
    };
    format::Link {
        last_sequence: numbering.total,
        sequence_floor: numbering.floor,
        events: tables.counters.events,
        activities_begun: tables.counters.activities_begun,
        clients: watched.into_iter().map(client).collect(),
        ..Default::default()
    }
}

pub fn body(link: &Link, npc: NpcId) -> Option<format::Body> {
    let body = link.bodies.get(npc)?;
    Some(format::Body {
        client: body.client.to_string(),
        is_viewed: link.bodies.viewed().contains(&npc),
        order: body.order.map(|order| format::Order {
            sequence: order.sequence,
            sent_at: order.sent_at,
            kind: order.kind.number(),
            deadline: unless_never(order.deadline),
        }),
        needs_placing: body.needs_placing,
        is_activity_announced: body.is_activity_announced,
        owed_dismount: body.owed_dismount.as_deref().map(dismount),
        partner_ids: texts(&body.company.partner_ids),
        faces_id: body.company.faces_id.as_ref().map(Id::to_string),
        look_at: body.company.look_at.map(Into::into),
    })
}

pub fn dismount(dismount: &Dismount) -> format::Dismount {
    format::Dismount {
        point: dismount.point.map(Into::into),
        item_id: dismount.item_id.as_ref().map(Id::to_string),
        slot: dismount.slot,
        seat_position: dismount.seat_position.map(Into::into),
        animation_tag: dismount.animation_tag.clone(),
        carried_item_ids: texts(&dismount.carried_item_ids),
    }
}
