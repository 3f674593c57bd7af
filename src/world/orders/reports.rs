//! The end of an order: done, failed or timed out.

use super::{Order, OrderKind};
use crate::content::NpcId;
use crate::time::Time;
use crate::world::World;
use crate::world::actions::Miss;
use crate::world::state::{Cause, Phase, Policy};

const MOST_FAILED_ORDERS: u8 = 3;

impl World {
    pub(in crate::world) fn order_timed_out(&mut self, id: NpcId) {
        if let Some(order) = self.bodies.get(&id).and_then(|body| body.order) {
            self.cancel_open_order(id, "it timed out");
            self.close_order(id, order, Some(Miss::new(Cause::TimedOut, "the game did not report by the deadline")));
        }
    }

    /// False if that is not the NPC's open order, which is normal: it may just have been cancelled.
    pub(in crate::world) fn take_report(&mut self, id: NpcId, sequence: u64, failure: Option<Miss>) -> bool {
        let Some(body) = self.bodies.get_mut(&id) else { return false };
        let is_live = |order: &Order| {
            order.sequence == sequence && (body.outdated_because.is_none() || order.kind == OrderKind::Dismount)
        };
        let Some(order) = body.order.filter(is_live) else { return false };
        if order.kind != OrderKind::Standing || failure.is_some() {
            body.order = None;
            self.close_order(id, order, failure);
        }
        true
    }

    fn close_order(&mut self, id: NpcId, order: Order, failure: Option<Miss>) {
        self.unsynced.insert(id);
        match failure {
            // Failed or not, the seat is gone and there is nothing to try again.
            _ if order.kind == OrderKind::Dismount => self.delay_stage(id, order.sent_at),
            None => self.finish_stage(id),
            Some(miss) => self.fail_order(id, order, miss),
        }
    }

    /// The stage's clock starts when the game gets its order.
    fn delay_stage(&mut self, id: NpcId, dismount_sent_at: Time) {
        if self.is_finished_by_the_game(id) {
            let seconds = self.now() - dismount_sent_at.max(self.npc(id).task.since);
            let npc = self.npc_mut(id);
            npc.journey.iter_mut().for_each(|journey| journey.delay(seconds));
            npc.task.since += seconds;
            let ends_at = npc.ends_at + seconds;
            self.set_end(id, ends_at);
        }
    }

    fn fail_order(&mut self, id: NpcId, order: Order, miss: Miss) {
        let npc = self.npc_mut(id);
        npc.failed_orders = npc.failed_orders.saturating_add(1);
        let keeps_failing = npc.failed_orders >= MOST_FAILED_ORDERS;
        if keeps_failing && self.state.settings.policy == Policy::Teleport && order.kind == OrderKind::Stage {
            self.record_failure(id, miss);
            self.npc_mut(id).failed_orders = 0;
            self.present_afresh(id);
            return self.finish_stage(id);
        }
        // No progress is assumed of an order that failed.
        let npc = self.npc_mut(id);
        npc.ends_at = npc.task.since;
        let was_travelling = npc.phase == Phase::Travelling;
        self.halt(id, order.sent_at);
        if keeps_failing {
            self.record_failure(id, miss);
            self.drop_everything(id, "it failed");
            self.set_phase(id, Phase::GaveUp);
        } else if was_travelling {
            self.record_failure(id, miss);
            let retry_at = self.back_off(id);
            self.set_end(id, retry_at);
            self.set_phase(id, Phase::Retrying);
        } else {
            self.fail(id, miss);
        }
    }
}
