//! Items, who holds them, and who has waited long for one.

use super::placement::slot_name;
use crate::content::{ItemId, LocationId};
use crate::time::Time;
use crate::world::api::failure::Cause;
use crate::world::api::view::{Claim, Furnishing, LongWait, Occupant};
use crate::world::queries::actor::{block_of, blocks_of};
use crate::world::tables::{Slot, State, Tables, Ticket};

fn occupant(tables: &Tables, slot: Slot) -> Option<Occupant> {
    let npc = tables.claims.holders(&tables.items, slot.item).get(slot.index).npc();
    npc.map(Occupant::Npc).or_else(|| tables.claims.player_at(slot).cloned().map(Occupant::Player))
}

/// The held slots from `first` on, each with its place in that order.
pub fn claims(
    tables: &Tables,
    first: (u32, u16),
    location: Option<LocationId>,
) -> impl Iterator<Item = ((u32, u16), Claim)> {
    let items = &tables.items;
    let mut there: Vec<ItemId> = location.into_iter().flat_map(|it| items.lying_in(it)).collect();
    there.sort_unstable();
    let everywhere = location.is_none().then(|| items.rows().keys_from(ItemId(first.0))).into_iter().flatten();
    let slots = everywhere
        .chain(there)
        .flat_map(move |item| tables.claims.holders(items, item).held().map(move |(index, _)| Slot { item, index }));
    slots.filter(move |slot| (slot.item.0, slot.index) >= first).filter_map(move |slot| {
        let (holder_id, is_player) = match occupant(tables, slot)? {
            Occupant::Npc(npc) => (tables.npcs.name(npc).into(), false),
            Occupant::Player(player) => (player, true),
        };
        let location_id = items.lies_at(slot.item).map(|location| tables.map.name(location).into());
        Some(((slot.item.0, slot.index), Claim { slot: slot_name(items, slot), location_id, holder_id, is_player }))
    })
}

pub fn furnishings(tables: &Tables, location: LocationId) -> impl Iterator<Item = Furnishing> {
    tables.items.lying_in(location).map(|item| {
        let row = tables.items.get(item);
        Furnishing {
            id: tables.items.name(item),
            position: tables.items.position(item),
            tags: row.tags().to_vec(),
            has_seats: row.has_seats(),
            slots: (0..row.slots()).map(|index| occupant(tables, Slot { item, index })).collect(),
        }
    })
}

pub fn waits_longer_than(tables: &Tables, seconds: Time) -> impl Iterator<Item = LongWait<'_>> {
    let waiters = tables.queues.locations().flat_map(|location| tables.queues.waiting_at(location));
    waiters.filter_map(move |id| {
        let npc = &tables.npcs[id];
        let (duty, Ticket { location, since, .. }) = (npc.duty()?, tables.queues.ticket(id)?);
        let is_for_a_slot = match npc.state() {
            State::Queued => true,
            State::Retrying(_) => npc.last_failure()?.cause == Cause::NoFreeSlot,
            _ => false,
        };
        let chain = npc.variables().lacking.and_then(|cursor| cursor.chain);
        let (schedule, block) = (blocks_of(tables, duty.source), block_of(tables, duty));
        let is_long = is_for_a_slot && tables.now() - since >= seconds;
        is_long.then_some(LongWait { npc: id, schedule, block, location, since, chain })
    })
}
