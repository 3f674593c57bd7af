//! Writes down what the game may need to hear of. Nothing is written for an NPC that is neither embodied nor watched.

use super::stints;
use crate::content::{ItemId, NpcId};
use crate::world::api::command::{CommandKind, Station};
use crate::world::api::failure::Failure;
use crate::world::api::view::NpcState;
use crate::world::queries::actor::Actor;
use crate::world::queries::meetings;
use crate::world::tables::{BodyChange, Change, Clients, CompanyChange, Items, Subscriptions, Tables};
use crate::world::views::doing::{active_block, doing, step_id};
use crate::world::views::placement::trip;

#[inline(always)]
pub fn body(tables: &mut Tables, id: NpcId, change: BodyChange) {
    if tables.npcs[id].is_embodied() {
        tables.changes.push(Change::Body(id, change));
    }
}

/// The NPC is about to join or leave its partners, and the game may have to turn the others.
#[inline]
pub fn change_of_company(tables: &mut Tables, id: NpcId) {
    if !tables.npcs.is_anyone_embodied() {
        return;
    }
    let actor = Actor::of(tables, id);
    let change = match (meetings::venue(actor), actor.step_claim()) {
        (Some(venue), _) if actor.npc.is_guest() || meetings::is_host(actor) => CompanyChange::Anywhere(venue),
        (Some(venue), Some(claim)) => CompanyChange::AtItem(venue, claim.item),
        _ => return,
    };
    tables.changes.push(Change::Company(change));
}

#[inline]
fn subscribers(tables: &Tables, subscriptions: &Subscriptions, id: NpcId) -> Clients {
    subscriptions.covering(&tables.map, id, &tables.npcs[id])
}

#[inline]
fn notice(tables: &mut Tables, id: NpcId, make: impl FnOnce(Actor) -> Option<CommandKind>) {
    if !tables.subscriptions.is_empty() {
        tell(tables, id, subscribers(tables, &tables.subscriptions, id), make);
    }
}

fn tell(tables: &mut Tables, id: NpcId, clients: Clients, make: impl FnOnce(Actor) -> Option<CommandKind>) {
    if !clients.is_empty()
        && let Some(notice) = make(Actor::of(tables, id))
    {
        tables.changes.push(Change::Notice(id, clients, notice));
    }
}

#[inline]
pub fn station(tables: &mut Tables, id: NpcId) {
    if tables.station_subscriptions.is_empty() {
        return;
    }
    tell(tables, id, subscribers(tables, &tables.station_subscriptions, id), |actor| {
        Some(CommandKind::ReachedStation(Box::new(Station {
            block_id: actor.block()?.id.clone(),
            step_id: step_id(actor)?,
            location_id: actor.tables.map.name(actor.npc.duty()?.location).into(),
            item_id: actor.step_claim().map(|claim| actor.tables.items.name(claim.item)),
        })))
    });
}

#[inline]
pub fn activity(tables: &mut Tables, id: NpcId) {
    stints::record(tables, id);
    notice(tables, id, |actor| Some(CommandKind::ActivityChanged(Box::new(doing(actor)))));
}

pub fn failure(tables: &mut Tables, id: NpcId, failure: &Failure) {
    notice(tables, id, |_| Some(CommandKind::ActionFailed(failure.clone())));
}

/// The game hears of what an embodied NPC does to its items without subscribing.
fn notice_and_body(tables: &mut Tables, id: NpcId, make: impl FnOnce(&Items) -> CommandKind) {
    let clients = subscribers(tables, &tables.subscriptions, id);
    if tables.npcs[id].is_embodied() || !clients.is_empty() {
        tables.changes.push(Change::NoticeAndBody(id, clients, make(&tables.items)));
    }
}

pub fn trade(tables: &mut Tables, id: NpcId, item: ItemId, table: ItemId) {
    notice_and_body(tables, id, |items| CommandKind::Traded { item_id: items.name(item), table_id: items.name(table) });
}

pub fn consumption(tables: &mut Tables, id: NpcId, item: ItemId) {
    notice_and_body(tables, id, |items| CommandKind::Consumed { item_id: items.name(item) });
}

#[inline]
pub fn departure(tables: &mut Tables, id: NpcId) {
    notice(tables, id, |actor| trip(actor).map(CommandKind::Departed));
}

/// Only an `arrive_by` block can be late for: any other begins with the walk.
#[inline]
pub fn arrival(tables: &mut Tables, id: NpcId) {
    notice(tables, id, |actor| {
        let npc = actor.npc;
        let is_first_stint = active_block(actor).is_some_and(|block| block.active_from <= block.start_time);
        let is_due = is_first_stint && npc.phase() != NpcState::Active && actor.block().is_some_and(|it| it.arrive_by);
        let duty = npc.duty().filter(|duty| is_due && npc.is_at(duty.location));
        let late_seconds = duty.map_or(0, |duty| (actor.now() - duty.start).max(0));
        Some(CommandKind::Arrived { location_id: actor.tables.map.name(npc.location()?).into(), late_seconds })
    });
}
