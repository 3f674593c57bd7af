//! What must hold of any world.

use std::collections::BTreeMap;

use crate::content::{ItemId, NpcId};
use crate::world::search::Search;
use crate::world::state::{Cause, Holder, Leg, NEVER, Npc, Phase, Slot, Stage, Whereabouts};
use crate::world::{World, geometry};

/// The gate, and one holder a slot.
pub fn after_every_event(world: &World) {
    let mut claimed = BTreeMap::new();
    for id in world.npc_ids() {
        let npc = world.npc(id);
        for slot in npc.claims() {
            assert_eq!(*claimed.entry(slot).or_insert(id), id, "two NPCs hold {slot:?}");
            assert!(
                matches!(world.whereabouts(slot.item), Whereabouts::At(..)),
                "{id:?} holds a slot of an item that is gone"
            );
        }
        assert!(npc.claims().next().is_none() || !npc.is_absent(), "{npc:?}");
        assert!(
            npc.seat()
                .is_none_or(|seat| matches!(world.whereabouts(seat.item), Whereabouts::At(at, _) if npc.is_at(at))),
            "{npc:?}"
        );
        assert!(npc.task.aim.item().is_none_or(|item| world.whereabouts(item) != Whereabouts::Removed), "{npc:?}");
        let is_in_a_step = npc.task.cursor.chain.is_none()
            && matches!(npc.stage(), Some(Stage::Approach | Stage::Dwell | Stage::Hold));
        if let Some(duty) =
            npc.duty.filter(|_| is_in_a_step || npc.phase == Phase::Queued || npc.stage() == Some(Stage::Claim))
        {
            assert!(npc.is_at(duty.location) && duty.start <= world.now(), "past the gate: {npc:?}");
        }
    }
    shoppers_and_wanderers(world);
    for item in (0..world.state.stock.next_id).map(ItemId) {
        for (index, holder) in world.holders(item).iter() {
            let slot = Slot { item, index };
            assert_eq!(holder.npc(), claimed.get(&slot).copied(), "{slot:?}");
            assert_eq!(holder == Holder::PLAYER, world.state.stock.players.contains_key(&slot));
        }
    }
}

/// No two shoppers have one item, and nobody wanders out of the zones.
fn shoppers_and_wanderers(world: &World) {
    let mut wanted = BTreeMap::new();
    for (id, npc) in world.npc_ids().map(|id| (id, world.npc(id))) {
        if let Some(purchase) = &npc.rare().purchase {
            assert!(npc.phase == Phase::Active, "{npc:?}");
            let item = world.find_item(&purchase.item);
            let has_it = |item| npc.claims().any(|claim| claim.item == item) || npc.rare().carried.contains(&item);
            assert!(
                !item.is_some_and(has_it) || wanted.insert(item, id).is_none(),
                "two shoppers have {}",
                purchase.item
            );
        }
        let is_wandering = matches!(npc.task.aim.leg, Leg::Wander { .. });
        if let Some(goal) = npc.task.aim.goal.filter(|_| is_wandering) {
            let zones = &world.content.interior(npc.location.unwrap()).unwrap().zones;
            assert!(zones.iter().flatten().all(|zone| geometry::contains(zone, goal)), "{npc:?}");
        }
    }
}

/// Branches fit their targets, nobody waits for the absent, and no need is overdue or overdone.
fn attended_to(world: &World, id: NpcId, npc: &Npc) {
    for check in npc.rare().checks.iter().filter(|_| npc.phase == Phase::Active && !npc.is_moving_between_locations()) {
        let is_near = world.scene(id, npc, check.cursor).unwrap().is_target_near();
        assert!(is_near == check.is_near || check.switched_at == Some(world.now()), "wrong branch: {npc:?}");
    }
    assert!(npc.stage() != Some(Stage::Meet) || !world.awaited(id).is_empty(), "{npc:?}");
    for need in world.needs_of(id).filter(|_| npc.rare().interrupt.is_none()) {
        let (level, row) = (world.level(id, need), &world.content.needs[need]);
        assert!(npc.need() != Some(need) || level < row.satisfied, "{npc:?}");
        let is_ignored = level <= row.threshold && world.gauge(id, need).put_off_until <= world.now();
        assert!(npc.duty.is_some() || !is_ignored, "a gap must yield: {npc:?}");
    }
}

/// Nobody is between states, behind their schedule, or waiting for nothing.
pub fn at_rest(world: &World) {
    after_every_event(world);
    for id in world.npc_ids().filter(|id| !world.npc(*id).is_absent()) {
        let npc = &*world.caught_up(id);
        assert!(npc.phase != Phase::Undecided && !matches!(npc.stage(), Some(Stage::Claim | Stage::Begin)), "{npc:?}");
        match world.interrupt_of(npc) {
            Some(interrupt) => assert!(interrupt.deadline > world.now()),
            None => assert!(
                (npc.need().is_some() || npc.duty == world.look_up(id).unwrap().1)
                    && (world.now() + 1..NEVER).contains(&npc.review_at),
                "{npc:?}"
            ),
        }
        if npc.phase == Phase::Queued {
            assert_eq!(Search::for_step(world, id).unwrap().best(), Err(Cause::NoFreeSlot), "{npc:?}");
        }
        let is_timed = matches!(npc.phase, Phase::Travelling | Phase::Retrying)
            || matches!(npc.stage(), Some(Stage::Travel | Stage::Approach | Stage::Dwell | Stage::Pause));
        let has_deadline = (world.now() + 1..NEVER).contains(&npc.ends_at) || world.open_order(id).is_some();
        assert!(!is_timed || has_deadline, "stuck: {npc:?}");
        attended_to(world, id, npc);
        assert!(!world.view(id).doing.why.is_empty());
    }
}
