//! Putting an NPC behind the clock, and bringing it up to date. `fast_forward.rs` says when that is allowed.

use super::presence;
use crate::content::{ItemId, NpcId};
use crate::world::fast_forward;
use crate::world::queries::actor::NpcCopy;
use crate::world::tables::{Audience, Npcs, State, Tables};

/// For an NPC at the start of an action.
pub fn defer_loop(npcs: &mut Npcs, id: NpcId) {
    if let State::Running(task) = npcs.set_state(id, State::Undecided) {
        npcs.edit(id).set_being_placed(false);
        npcs.set_state(id, State::DeferredLoop(task));
    }
}

/// From here on the NPC is stepped again.
#[inline]
pub fn catch_up(tables: &mut Tables, id: NpcId) {
    if tables.npcs[id].is_deferred()
        && let Some(copy) = fast_forward::caught_up(tables, id)
    {
        take_over(tables, id, copy);
    }
}

/// The NPC becomes what its copy has been worked out to be.
pub fn take_over(tables: &mut Tables, id: NpcId, copy: NpcCopy) {
    tables.npcs.replace(id, copy.npc);
    tables.claims.set_posture(&tables.items, id, copy.posture);
    tables.clock.set_end(id, copy.ends_at);
    if tables.npcs[id].is_about_to_act() {
        tables.clock.give_turn(id);
    }
}

/// Before the item moves, or a body comes to share it.
pub fn catch_up_holders(tables: &mut Tables, item: ItemId) {
    let holders = tables.claims.holders(&tables.items, item).npcs();
    for npc in holders.filter(|npc| tables.npcs[*npc].is_deferred()).collect::<Vec<_>>() {
        catch_up(tables, npc);
    }
}

/// Before a client asks to hear when these reach their stations.
pub fn catch_up_audience(tables: &mut Tables, audience: &Audience) {
    let locations: Vec<_> = audience.locations.iter().filter_map(|name| tables.map.find(name)).collect();
    let inside: Vec<NpcId> = locations.into_iter().flat_map(|location| presence::inside(tables, location)).collect();
    let everyone = tables.npcs.ids().take_while(|_| audience.everyone);
    everyone.chain(inside).chain(audience.npcs.iter().copied()).for_each(|npc| catch_up(tables, npc));
}

/// For an NPC who leaves the location, after which it makes no difference how far it had got.
#[inline]
pub fn forget(npcs: &mut Npcs, id: NpcId) {
    npcs.set_state(id, State::Undecided);
    npcs.edit(id).set_being_placed(false);
}
