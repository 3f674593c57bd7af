//! Where an NPC is, by name.

use crate::content::{Id, LocationId};
use crate::time::Time;
use crate::world::api::view::{NpcState, Placement, Road, SlotName, Trip};
use crate::world::queries::actor::Actor;
use crate::world::queries::outdoors::map_position;
use crate::world::queries::walk;
use crate::world::tables::{Dismount, Items, Npc, Posture, Slot, Stage};

/// On a road, the last location that it passed. None for the despawned.
pub fn last_location(npc: &Npc, now: Time) -> Option<LocationId> {
    let passed = npc.journey().map(|journey| journey.road(now).0);
    passed.or(npc.location()).filter(|_| npc.phase() != NpcState::Despawned)
}

pub fn slot_name(items: &Items, slot: Slot) -> SlotName {
    SlotName { item_id: items.name(slot.item), number: u32::from(slot.index) + 1 }
}

pub fn carried_ids(actor: Actor) -> Vec<Id> {
    actor.carried().iter().map(|item| actor.tables.items.name(*item)).collect()
}

pub fn placement(actor: Actor) -> Placement {
    let map = &actor.tables.map;
    let road = actor.npc.journey().map(|journey| journey.road(actor.now()));

    Placement {
        location_id: road.map(|(from, ..)| from).or(actor.npc.location()).map(|it| map.name(it).into()),
        position: walk::position(actor),
        road: road.map(|(_, to, progress)| Road {
            to_location_id: map.name(to).into(),
            progress,
            map_position: map_position(map.roads(), actor.npc, actor.now()),
        }),
        is_seated: actor.posture() != Posture::Standing,
        seat: actor.posture().seat().map(|seat| slot_name(&actor.tables.items, seat)),
        carried_item_ids: carried_ids(actor),
        is_away: actor.npc.is_away(),
        facing_degrees: facing(actor),
    }
}

/// That of its seat, or of the item that it stands at.
pub fn facing(actor: Actor) -> Option<f64> {
    let is_there = matches!(actor.npc.stage(), Some(Stage::Dwell | Stage::Hold));
    let slot = actor.posture().seat().or(actor.npc.aim().claim().filter(|_| is_there))?;
    actor.tables.items.get(slot.item).facing(slot.index)
}

/// None unless a journey is under way.
pub fn trip(actor: Actor) -> Option<Trip> {
    let stops = actor.npc.journey_under_way()?.stops_ahead(actor.now()).into_iter();
    Some(Trip { stops: stops.map(|(location, time)| (actor.tables.map.name(location).into(), time)).collect() })
}

/// How it gets off a seat, which without a slot is one of the game's.
pub fn dismount(actor: Actor, seat: Option<Slot>) -> Dismount {
    let items = &actor.tables.items;
    Dismount {
        item_id: seat.map(|seat| items.name(seat.item)),
        slot: seat.map_or(0, |seat| u32::from(seat.index) + 1),
        point: seat.and_then(|seat| items.dismount_position(seat)),
        seat_position: seat.and_then(|seat| items.seat_position(seat)),
        animation_tag: seat.and_then(|seat| items.get(seat.item).seat(seat.index)?.dismount_animation.clone()),
        carried_item_ids: carried_ids(actor),
    }
}
