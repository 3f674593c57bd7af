//! Bringing the game up to date with its bodies, once a second's events are over, so that it never hears of a passing
//! state.

use super::bodies::{Bodies, Body, Order, OrderKind};
use super::link::{Link, send};
use super::orders::{announcement, deadline_after, dismount_order, stage_order};
use super::outbox::Outbox;
use crate::content::NpcId;
use crate::time::{NEVER, Time};
use crate::world::api::command::CommandKind;
use crate::world::api::view::Company;
use crate::world::queries::actor::Actor;
use crate::world::queries::meetings::venue;
use crate::world::tables::Tables;
use crate::world::views::company::company;
use crate::world::views::placement::placement;

pub fn sync_bodies(tables: &mut Tables, Link { bodies, outbox, .. }: &mut Link) {
    while let Some((id, body)) = bodies.next_unsynced() {
        let is_placed = place_or_cancel(tables, outbox, id, body);
        let actor = Actor::of(tables, id);
        // It turns away before it is told to leave.
        if body.company.faces_id.is_some() {
            sync_company(actor, outbox, body);
        }
        let deadline = give_order(actor, outbox, body, is_placed);
        sync_company(actor, outbox, body);
        note_venue(actor, bodies);
        tables.clock.wake_at(id, deadline.unwrap_or(NEVER));
    }
}

pub fn note_venue(actor: Actor, bodies: &mut Bodies) {
    bodies.set_venue(actor.id, venue(actor).map(|venue| (venue, actor.step_claim().map(|claim| claim.item))));
}

/// Whether it was placed, which ends the open order without a `cancel`.
fn place_or_cancel(tables: &mut Tables, outbox: &mut Outbox, id: NpcId, body: &mut Body) -> bool {
    if body.needs_placing {
        *body = Body { client: std::mem::take(&mut body.client), ..Body::default() };
        // The game now knows that it has come this far, so no failure may set it back.
        tables.npcs.forget_stops_passed(id, tables.clock.now());
        send(outbox, &body.client, tables, id, CommandKind::Place(placement(Actor::of(tables, id))));
        return true;
    }
    if let Some(reason) = body.invalid_because.take()
        && let Some(order) =
            body.order.take_if(|order| order.kind != OrderKind::Dismount || tables.npcs[id].is_absent())
    {
        send(outbox, &body.client, tables, id, CommandKind::Cancel { sequence: order.sequence, reason });
    }
    false
}

/// Gives the deadline of a new order.
fn give_order(actor: Actor, outbox: &mut Outbox, body: &mut Body, was_just_placed: bool) -> Option<Time> {
    if actor.npc.is_absent() || actor.npc.is_away() {
        body.owed_dismount = None;
        return None;
    } else if body.order.is_some_and(|order| order.kind == OrderKind::Dismount) {
        return None;
    }
    let (command, kind, deadline) = if let Some(dismount) = body.owed_dismount.take() {
        let deadline = deadline_after(actor.tables, 0);
        (dismount_order(*dismount, deadline), OrderKind::Dismount, deadline)
    } else {
        if !body.is_activity_announced
            && let Some(announcement) = announcement(actor, was_just_placed)
        {
            body.is_activity_announced = true;
            send(outbox, &body.client, actor.tables, actor.id, announcement);
        }
        let command = body.order.is_none().then(|| stage_order(actor))??;
        let deadline = match &command {
            CommandKind::Navigate(navigate) => Some(navigate.deadline),
            CommandKind::Perform(perform) => perform.expected_seconds.map(|_| perform.deadline),
            _ => None,
        };
        (command, deadline.map_or(OrderKind::Standing, |_| OrderKind::Stage), deadline.unwrap_or(NEVER))
    };
    let sequence = send(outbox, &body.client, actor.tables, actor.id, command);
    body.order = Some(Order { sequence, sent_at: actor.now(), kind, deadline });
    Some(deadline)
}

fn sync_company(actor: Actor, outbox: &mut Outbox, body: &mut Body) {
    let (now, Company { partner_ids, faces_id, .. }) = (company(actor), &body.company);
    if now.partner_ids != *partner_ids || now.faces_id != *faces_id {
        body.company = now.clone();
        send(outbox, &body.client, actor.tables, actor.id, CommandKind::Face(now));
    }
}
