//! Waiting for a slot, first come first served. A freed slot wakes one waiter.

use super::{claims, state, stop};
use crate::content::{Item, ItemId, LocationId, NpcId, Owner};
use crate::world::actions::behaviour_of;
use crate::world::actions::plan::Plan;
use crate::world::api::failure::Cause;
use crate::world::api::view::NpcState;
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::Scene;
use crate::world::queries::search::Search;
use crate::world::queries::walk;
use crate::world::tables::{State, Tables, Ticket, Waiter};

/// A larger crowd of trackers looks once, when all the freed items have been offered.
const MOST_ALERTED_FOR_EACH_ITEM: usize = 16;

/// The search of the action that lacked an item, if one did.
pub fn lacking_search(actor: Actor) -> Option<Search> {
    let scene = Scene::at(actor, actor.npc.variables().lacking?)?;
    behaviour_of(scene.action).search(&scene).ok()
}

fn wanted(actor: Actor) -> Option<Search> {
    if actor.npc.variables().lacking.is_some() { lacking_search(actor) } else { Search::for_step(actor) }
}

pub fn join(tables: &mut Tables, id: NpcId, location: LocationId, waiter: Waiter) {
    let ticket = Ticket { location, number: tables.clock.next_serial(), since: tables.now() };
    join_with(tables, id, ticket, waiter);
}

pub fn join_with(tables: &mut Tables, id: NpcId, ticket: Ticket, waiter: Waiter) {
    let query = wanted(Actor::of(tables, id)).map(|search| search.query().owned());
    tables.queues.join(id, ticket, waiter, query);
}

/// For one who waits, and who may have missed an item that came free, or now has a right to another.
pub fn look_again(tables: &mut Tables, id: NpcId) {
    match tables.queues.ticket(id).and_then(|_| Some(wanted(Actor::of(tables, id))?.best())) {
        Some(Ok(slot)) => tables.queues.note_freed(slot.item),
        Some(Err(cause)) if cause != Cause::NoFreeSlot && tables.npcs[id].phase() == NpcState::Queued => {
            stop::choose_again(tables, id, "what it waited for is gone");
        }
        _ => {}
    }
}

pub fn offer_freed(tables: &mut Tables, item: ItemId) {
    if let Some(location) = tables.items.lies_at(item) {
        serve(tables, location, item);
        if tables.queues.trackers(location).nth(MOST_ALERTED_FOR_EACH_ITEM).is_some() {
            tables.queues.alert_later(location);
        } else {
            alert_trackers(tables, location);
        }
    }
    if !tables.queues.is_any_freed() {
        while let Some(location) = tables.queues.next_to_alert() {
            alert_trackers(tables, location);
        }
    }
}

pub fn serve(tables: &mut Tables, location: LocationId, item: ItemId) {
    for id in takers(tables, location, item) {
        let since = tables.queues.leave(id).map(|ticket| ticket.since);
        if tables.npcs[id].phase() == NpcState::Queued {
            if let Some(slot) = wanted(Actor::of(tables, id)).and_then(|search| search.try_item(item).ok()) {
                claims::set_step_claim(tables, id, Some(slot));
            }
            state::enter(tables, id, State::Claiming);
            tables.clock.give_turn(id);
        } else {
            // A chain that frees what it lacks could otherwise wake itself for ever within one second.
            tables.clock.set_end(id, tables.now() + i64::from(since == Some(tables.now())));
        }
    }
}

/// A step takes its slot now, while a chain only starts over and may never come for it. So steps go first.
fn takers(tables: &Tables, location: LocationId, item: ItemId) -> Vec<NpcId> {
    let lines = tables.queues.lines(location);
    if lines.is_empty() {
        return Vec::new();
    }
    let (row, free_slots) = (tables.items.get(item), tables.claims.holders(&tables.items, item).free_count());
    // One who is held keeps its place, and lets those behind it go first.
    let would_take = |npc: NpcId| {
        !tables.npcs[npc].is_held()
            && wanted(Actor::of(tables, npc)).is_some_and(|search| search.try_item(item).is_ok())
    };
    if let Some(Owner::Npc(owner)) = row.owner().filter(|_| row.owners().count() == 1) {
        let is_waiting = tables.queues.ticket(owner).is_some_and(|ticket| ticket.location == location);
        return (is_waiting && free_slots > 0 && would_take(owner)).then_some(owner).into_iter().collect();
    }
    let mut takers = Vec::new();
    for line in lines.iter().filter(|line| line.wanted.as_ref().is_some_and(|query| query.matches(item, row))) {
        let first_few = line.npcs.iter().filter(|(_, npc)| would_take(*npc)).take(free_slots);
        takers.extend(first_few.map(|(ticket, npc)| (line.waiter, *ticket, *npc)));
    }
    takers.sort_unstable();
    takers.into_iter().take(free_slots).map(|(.., npc)| npc).collect()
}

/// Those who queue for something that is no longer there choose again. `gone` is what has left, if only one item has.
pub fn dismiss_the_hopeless(tables: &mut Tables, location: LocationId, gone: Option<(ItemId, &Item)>) {
    let items = &tables.items;
    let mut hopeless = Vec::new();
    for line in tables.queues.lines(location).iter().filter(|line| line.waiter == Waiter::Queued) {
        let matches = |(item, row): (ItemId, &Item)| line.wanted.as_ref().is_some_and(|it| it.matches(item, row));
        let is_for_anybody = |item| items.get(item).owner().is_none() && matches((item, items.get(item)));
        if gone.is_none_or(matches) && !items.lying_in(location).any(is_for_anybody) {
            let best = |npc| wanted(Actor::of(tables, npc)).map(|search| search.best());
            let npcs = line.npcs.iter().map(|(_, npc)| *npc);
            hopeless.extend(npcs.filter(|npc| !matches!(best(*npc), Some(Ok(_) | Err(Cause::NoFreeSlot)))));
        }
    }
    hopeless.into_iter().for_each(|npc| stop::choose_again(tables, npc, "what it waited for is gone"));
}

/// A tracker is on its way to an item, in an action with `update_each_loop`. It starts over if it would now choose
/// another.
fn alert_trackers(tables: &mut Tables, location: LocationId) {
    let trackers = tables.queues.trackers(location);
    for id in trackers.filter(|npc| would_aim_elsewhere(Actor::of(tables, *npc))).collect::<Vec<_>>() {
        stop::cancel_action(tables, id, "it chose another target");
        state::begin_soon(tables, id);
    }
}

/// For an NPC on its way to an item: whether that has moved, or a nearer one has come free.
fn would_aim_elsewhere(actor: Actor) -> bool {
    let aim = actor.npc.aim();
    let (Some(scene), Some(slot)) = (Scene::current(actor), aim.claim()) else { return false };
    if matches!(Plan::go_to(&scene, slot, Some(aim.sits)), Plan::Walk(now) if now.goal != aim.goal) {
        return true;
    }
    let behaviour = behaviour_of(scene.action);
    let is_choosing = scene.step_claim().is_none() && behaviour.traits(scene.action).wants_the_nearest;
    let search = behaviour.search(&scene).ok().filter(|_| is_choosing);
    search.is_some_and(|search| Search { from: walk::position(actor), ..search }.has_better_than(slot))
}
