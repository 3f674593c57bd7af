//! Bringing the game up to date with an embodied NPC's state.

use super::{Body, Order, OrderKind};
use crate::content::NpcId;
use crate::time::Time;
use crate::world::state::NEVER;
use crate::world::{CommandKind, Company, World};

impl World {
    /// Runs once a second's events are over, so that the game never hears of a passing state.
    pub(in crate::world) fn sync_bodies(&mut self) {
        while let Some(id) = self.unsynced.pop_first() {
            if let Some(mut body) = self.bodies.remove(&id) {
                self.sync(id, &mut body);
                self.sync_company(id, &mut body);
                self.bodies.insert(id, body);
            }
        }
    }

    fn sync(&mut self, id: NpcId, body: &mut Body) {
        let is_absent = self.npc(id).is_absent();
        let reason = body.outdated_because.take();
        let is_placed = std::mem::take(&mut body.needs_placing);
        if is_placed {
            (body.order, body.owed_dismount, body.is_activity_announced) = (None, None, false);
            body.company = Company::default();
            // The game now knows that it has come this far, so no failure may set it back.
            let now = self.now();
            self.npc_mut(id).drop_stops_passed(now);
            self.send(id, CommandKind::Place(self.placement(self.npc(id))));
        } else if let Some(reason) = reason
            && let Some(order) = body.order.take_if(|order| order.kind != OrderKind::Dismount || is_absent)
        {
            self.send(id, CommandKind::Cancel { sequence: order.sequence, reason });
        }
        // It turns away before it is told to leave.
        if body.company.faces_id.is_some() {
            self.sync_company(id, body);
        }
        if is_absent {
            body.owed_dismount = None;
            return;
        }
        if body.order.is_some_and(|order| order.kind == OrderKind::Dismount) {
            return;
        }
        if let Some(dismount) = body.owed_dismount.take() {
            let deadline = self.deadline_after(0);
            body.order = Some(self.give_order(
                id,
                CommandKind::Perform(Box::new(dismount.order(deadline))),
                OrderKind::Dismount,
                deadline,
            ));
            return;
        }
        if !body.is_activity_announced
            && let Some(announcement) = self.activity_announcement(id, is_placed)
        {
            body.is_activity_announced = true;
            self.send(id, announcement);
        }
        if body.order.is_none()
            && let Some(command) = self.stage_order(id)
        {
            let (kind, deadline) = match &command {
                CommandKind::Navigate { deadline, .. } => (OrderKind::Stage, *deadline),
                CommandKind::Perform(perform) if perform.expected_seconds.is_some() => {
                    (OrderKind::Stage, perform.deadline)
                }
                _ => (OrderKind::Standing, NEVER),
            };
            body.order = Some(self.give_order(id, command, kind, deadline));
        }
    }

    fn give_order(&mut self, id: NpcId, command: CommandKind, kind: OrderKind, deadline: Time) -> Order {
        self.timers.set(deadline, id);
        Order { sequence: self.send(id, command), sent_at: self.now(), kind, deadline }
    }

    fn sync_company(&mut self, id: NpcId, body: &mut Body) {
        let company = self.company(id);
        if (&company.partner_ids, &company.faces_id) != (&body.company.partner_ids, &body.company.faces_id) {
            body.company = company.clone();
            self.send(id, CommandKind::Face(company));
        }
    }
}
