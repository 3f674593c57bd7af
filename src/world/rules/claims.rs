//! Taking and giving up slots. Whatever comes free is offered to the queue later in the second.

use super::report;
use crate::content::{ItemId, NpcId};
use crate::world::queries::actor::Actor;
use crate::world::tables::{BodyChange, Claims, Clock, Items, Npcs, Posture, Queues, Slot, Stage, Tables};
use crate::world::views::placement::dismount;

#[inline]
fn note_freed(queues: &mut Queues, slot: Option<Slot>) {
    if let Some(slot) = slot {
        queues.note_freed(slot.item);
    }
}

#[inline]
pub fn set_step_claim(tables: &mut Tables, id: NpcId, slot: Option<Slot>) {
    note_freed(&mut tables.queues, tables.claims.set_step_claim(&tables.items, id, slot));
}

pub fn take_for_chain(tables: &mut Tables, id: NpcId, slot: Slot) {
    tables.claims.take_for_chain(&tables.items, id, slot, tables.npcs[id].variables().branches.len());
}

/// By its place among the chain's claims.
pub fn release_one_for_chain(tables: &mut Tables, id: NpcId, place: usize) {
    note_freed(&mut tables.queues, tables.claims.release_for_chain(&tables.items, id, place));
}

/// `is_meant` is given each slot, and the number of branches that were running when it was taken.
#[inline]
fn release_for_chain(tables: &mut Tables, id: NpcId, is_meant: impl Fn(Slot, usize) -> bool) {
    for place in (0..tables.claims.for_chain(id).len()).rev() {
        let (slot, depth) = tables.claims.for_chain(id)[place];
        if is_meant(slot, depth) {
            release_one_for_chain(tables, id, place);
        }
    }
}

pub fn release_chain_claims_on(tables: &mut Tables, id: NpcId, item: ItemId) {
    release_for_chain(tables, id, |slot, _| slot.item == item);
}

/// Inside a branch, only those that the branch took.
#[inline]
pub fn release_claims_of_this_lap(tables: &mut Tables, id: NpcId) {
    let running = tables.npcs[id].variables().branches.len();
    release_for_chain(tables, id, |_, depth| depth >= running);
}

#[inline]
pub fn release_everything(tables: &mut Tables, id: NpcId) {
    stand_up(tables, id);
    if !tables.claims.holds_nothing(id) {
        set_step_claim(tables, id, None);
        release_for_chain(tables, id, |_, _| true);
    }
}

/// Ends every kind of claim that the NPC has on the item.
pub fn let_go_of(tables: &mut Tables, id: NpcId, item: ItemId) {
    release_chain_claims_on(tables, id, item);
    if tables.claims.posture(id).seat().is_some_and(|seat| seat.item == item) {
        stand_up(tables, id);
    }
    if tables.claims.step_claim(id).is_some_and(|claim| claim.item == item) {
        set_step_claim(tables, id, None);
    }
}

pub fn release_for_player(claims: &mut Claims, queues: &mut Queues, items: &Items, slot: Slot) {
    note_freed(queues, claims.release_for_player(items, slot));
}

pub fn sit_down(tables: &mut Tables, id: NpcId, seat: Option<Slot>) {
    // A host may have given the place away while it walked there.
    let holder = |seat: &Slot| tables.claims.holders(&tables.items, seat.item).get(seat.index);
    if seat.is_some_and(|seat| !holder(&seat).is_free_to(id)) {
        return;
    }
    note_freed(&mut tables.queues, tables.claims.set_posture(&tables.items, id, Posture::Seated(seat)));
    tables.npcs.edit(id).move_to(seat.and_then(|seat| tables.items.seat_position(seat)));
    if let Some(seat) = seat.filter(|_| tables.are_holders_watched) {
        wake_those_awaiting(&mut tables.clock, &tables.npcs, &tables.claims, &tables.items, seat.item);
    }
}

#[inline]
pub fn stand_up(tables: &mut Tables, id: NpcId) {
    let Posture::Seated(seat) = tables.claims.posture(id) else { return };
    tables.npcs.edit(id).move_to(seat.and_then(|seat| tables.items.dismount_position(seat)));
    note_freed(&mut tables.queues, tables.claims.set_posture(&tables.items, id, Posture::Standing));
    if tables.npcs[id].is_embodied() {
        report::body(tables, id, BodyChange::StoodUp(Box::new(dismount(Actor::of(tables, id), seat))));
    }
}

/// Ends the wait of those who wait for this mount to fill, if it has.
pub fn wake_those_awaiting(clock: &mut Clock, npcs: &Npcs, claims: &Claims, items: &Items, item: ItemId) {
    let holders = claims.holders(items, item);
    if holders.slot_count() > 1 && claims.is_filled(items, item) {
        for npc in holders.npcs().filter(|npc| npcs[*npc].stage() == Some(Stage::Await)) {
            clock.set_end(npc, clock.now());
        }
    }
}
