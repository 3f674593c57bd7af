//! Reads what the rules have written down, and gives and takes bodies.

use std::collections::BTreeMap;

use super::bodies::{Bodies, Body, Order, OrderKind};
use super::orders::deadline_after;
use super::outbox::Outbox;
use crate::content::{Id, NpcId};
use crate::time::NEVER;
use crate::world::api::command::CommandKind;
use crate::world::api::input_kind::Viewer;
use crate::world::api::view::NpcState;
use crate::world::rules::{deferral, stop};
use crate::world::tables::{BodyChange, Change, Tables};

#[derive(Clone, Default)]
pub struct Link {
    pub bodies: Bodies,
    pub outbox: Outbox,
    /// By their client, and their id.
    pub viewers: BTreeMap<(Id, Id), Viewer>,
}

pub fn send(outbox: &mut Outbox, client: &Id, tables: &Tables, npc: NpcId, kind: CommandKind) -> u64 {
    outbox.send(client, tables.now(), tables.npcs.name(npc).into(), kind)
}

impl Link {
    /// Sends the notices at once. A body's changes wait for the end of the second.
    #[inline]
    pub fn read_changes(&mut self, tables: &mut Tables) {
        if !tables.changes.is_empty() {
            self.read_each_change(tables);
        }
    }

    fn read_each_change(&mut self, tables: &mut Tables) {
        for change in tables.changes.take() {
            match change {
                Change::Notice(npc, clients, notice) => self.tell(tables, npc, &clients, notice),
                Change::NoticeAndBody(npc, mut clients, notice) => {
                    let owner = self.bodies.get(npc).map(|body| body.client.clone()).filter(|it| !clients.contains(it));
                    clients.extend(owner);
                    self.tell(tables, npc, &clients, notice);
                }
                Change::Company(change) => self.bodies.note_company(change),
                Change::Body(npc, change) => {
                    if let Some(body) = self.bodies.edit(npc) {
                        note(body, change, tables, npc);
                    }
                }
            }
        }
    }

    fn tell(&mut self, tables: &Tables, npc: NpcId, clients: &[Id], notice: CommandKind) {
        for (client, notice) in clients.iter().zip(std::iter::repeat_n(notice, clients.len())) {
            send(&mut self.outbox, client, tables, npc, notice);
        }
    }

    pub fn embodied(&self) -> Vec<NpcId> {
        self.bodies.all().map(|(npc, _)| npc).collect()
    }

    /// Takes the body from whichever client has it.
    pub fn embody(&mut self, tables: &mut Tables, npc: NpcId, client: &Id) {
        if self.bodies.get(npc).is_some() {
            self.take_away(tables, npc, "another client has embodied it");
        }
        deferral::catch_up(tables, npc);
        if let Some(claim) = tables.claims.step_claim(npc) {
            deferral::catch_up_holders(tables, claim.item);
        }
        tables.npcs.set_embodied(npc, true);
        self.bodies.extend([(npc, Body { client: client.clone(), needs_placing: true, ..Body::default() })]);
    }

    /// Releases a body whose client has not asked for that.
    pub fn take_away(&mut self, tables: &mut Tables, npc: NpcId, reason: &'static str) {
        if let Some(body) = self.bodies.get(npc) {
            send(&mut self.outbox, &body.client, tables, npc, CommandKind::Released { reason });
        }
        self.release(tables, npc);
        self.read_changes(tables);
    }

    /// The open order lapses, and the stage's own timer takes over.
    pub fn release(&mut self, tables: &mut Tables, npc: NpcId) {
        self.bodies.remove(npc);
        tables.npcs.set_embodied(npc, false);
        tables.clock.set_end(npc, tables.clock.ends_at(npc));
        if tables.npcs[npc].phase() == NpcState::GaveUp {
            tables.npcs.edit(npc).set_failed_orders(0);
            stop::choose_again(tables, npc, "it was released");
        }
    }

    /// Gives the order that was open.
    pub fn cancel_order(&mut self, tables: &Tables, npc: NpcId, reason: &'static str) -> Option<Order> {
        let body = self.bodies.edit(npc)?;
        let order = body.order.take()?;
        send(&mut self.outbox, &body.client, tables, npc, CommandKind::Cancel { sequence: order.sequence, reason });
        Some(order)
    }
}

fn note(body: &mut Body, change: BodyChange, tables: &mut Tables, npc: NpcId) {
    match change {
        BodyChange::StateChanged => {}
        // Of several reasons in one second, the first is the cause.
        BodyChange::OrderInvalid(reason) => _ = body.invalid_because.get_or_insert(reason),
        BodyChange::NeedsPlacing => body.needs_placing = true,
        BodyChange::ActivityEnded => body.is_activity_announced = false,
        BodyChange::StoodUp(dismount) => body.owed_dismount = Some(dismount),
        BodyChange::MovedByTheGame => body.owed_dismount = None,
        BodyChange::WalkRetimed => {
            let Some(order) = body.order.as_mut() else { return };
            let seconds_left = match order.kind {
                OrderKind::Stage if tables.clock.ends_at(npc) != NEVER => tables.clock.ends_at(npc) - tables.now(),
                OrderKind::Dismount => 0,
                OrderKind::Stage | OrderKind::Standing => return,
            };
            let deadline = deadline_after(tables, seconds_left);
            if deadline > order.deadline {
                order.deadline = deadline;
                tables.clock.wake_at(npc, deadline);
            }
        }
    }
}
