//! Reads what the rules have written down, and gives and takes bodies.

use super::bodies::{Bodies, Body, Order, OrderKind};
use super::orders::deadline_after;
use super::outbox::Outbox;
use crate::content::NpcId;
use crate::world::api::command::CommandKind;
use crate::world::api::view::Phase;
use crate::world::rules::{deferral, stop};
use crate::world::tables::{BodyChange, Change, Tables};

#[derive(Default)]
pub struct Link {
    pub bodies: Bodies,
    pub outbox: Outbox,
}

pub fn send(outbox: &mut Outbox, tables: &Tables, npc: NpcId, kind: CommandKind) -> u64 {
    outbox.send(tables.now(), tables.npcs.name(npc).into(), kind)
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
                Change::Notice(npc, notice) => _ = send(&mut self.outbox, tables, npc, notice),
                Change::Company(change) => self.bodies.note_company(change),
                Change::Body(npc, change) => {
                    if let Some(body) = self.bodies.edit(npc) {
                        note(body, change, tables, npc);
                    }
                }
            }
        }
    }

    pub fn embodied(&self) -> Vec<NpcId> {
        self.bodies.all().map(|(npc, _)| npc).collect()
    }

    pub fn embody(&mut self, tables: &mut Tables, npc: NpcId) {
        deferral::catch_up(tables, npc);
        if let Some(claim) = tables.claims.step_claim(npc) {
            deferral::catch_up_holders(tables, claim.item);
        }
        tables.npcs.set_embodied(npc, true);
        self.bodies.extend([(npc, Body { needs_placing: true, ..Body::default() })]);
    }

    /// The open order lapses, and the stage's own timer takes over.
    pub fn release(&mut self, tables: &mut Tables, npc: NpcId) {
        self.bodies.remove(npc);
        tables.npcs.set_embodied(npc, false);
        tables.clock.set_end(npc, tables.clock.ends_at(npc));
        if tables.npcs[npc].phase() == Phase::GaveUp {
            tables.npcs.edit(npc).set_failed_orders(0);
            stop::choose_again(tables, npc, "it was released");
        }
    }

    /// Gives the order that was open.
    pub fn cancel_order(&mut self, tables: &Tables, npc: NpcId, reason: &'static str) -> Option<Order> {
        let order = self.bodies.edit(npc)?.order.take()?;
        send(&mut self.outbox, tables, npc, CommandKind::Cancel { sequence: order.sequence, reason });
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
            let Some(order) = body.order.as_mut().filter(|order| order.kind == OrderKind::Stage) else { return };
            let deadline = deadline_after(tables, tables.clock.ends_at(npc) - tables.now());
            if deadline > order.deadline {
                order.deadline = deadline;
                tables.clock.wake_at(npc, deadline);
            }
        }
    }
}
