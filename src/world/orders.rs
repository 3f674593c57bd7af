//! Embodied NPCs. The state machine is the simulated one; this turns its stage into the one open order,
//! and lets the game, rather than a timer, say when that is over.

use super::actions::Miss;
use super::state::{Cause, NEVER, Phase, Policy, Slot, Stage};
use super::{CommandKind, Perform, World};
use crate::content::NpcId;
use crate::time::{MINUTE, Time, whole_seconds};

const MOST_FAILED_ORDERS: u8 = 3;

#[derive(Debug)]
pub struct Body {
    order: Option<Order>,
    /// Why the open order no longer fits the NPC's state.
    outdated_because: Option<&'static str>,
    needs_placing: bool,
    is_activity_announced: bool,
    /// The NPC has stood up, and the game has yet to be told.
    owed_dismount: Option<Box<Perform>>,
}

#[derive(Clone, Copy, Debug)]
struct Order {
    sequence: u64,
    sent_at: Time,
    kind: OrderKind,
    deadline: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum OrderKind {
    /// Its report finishes the NPC's stage.
    Stage,
    /// It lasts until it is cancelled.
    Standing,
    /// The stage's own order waits for it.
    Dismount,
}

impl World {
    pub(super) fn embody(&mut self, id: NpcId) {
        self.stop_coasting(id);
        self.npc_mut(id).is_embodied = true;
        let body = Body {
            order: None,
            outdated_because: None,
            needs_placing: true,
            is_activity_announced: false,
            owed_dismount: None,
        };
        self.bodies.insert(id, body);
        self.unsynced.insert(id);
    }

    /// The open order lapses, and the stage's own timer takes over.
    pub(super) fn release_body(&mut self, id: NpcId) {
        self.bodies.remove(&id);
        self.npc_mut(id).is_embodied = false;
        self.timers.set(self.npc(id).ends_at, id);
        if self.npc(id).phase == Phase::GaveUp {
            self.npc_mut(id).failed_orders = 0;
            self.choose_again(id, "it was released");
        }
    }

    pub(super) fn with_everyone_simulated<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let embodied = self.embodied();
        embodied.iter().for_each(|&npc| self.release_body(npc));
        let result = run(self);
        embodied.into_iter().for_each(|npc| self.embody(npc));
        result
    }

    pub fn embodied(&self) -> Vec<NpcId> {
        self.bodies.keys().copied().collect()
    }

    /// The sequence of the NPC's open order.
    pub fn open_order(&self, id: NpcId) -> Option<u64> {
        self.bodies.get(&id)?.order.map(|order| order.sequence)
    }

    fn edit_body(&mut self, id: NpcId, edit: impl FnOnce(&mut Body)) {
        if let Some(body) = self.npc(id).is_embodied.then(|| self.bodies.get_mut(&id)).flatten() {
            edit(body);
            self.unsynced.insert(id);
        }
    }

    pub(super) fn sync_soon(&mut self, id: NpcId) {
        self.edit_body(id, |_| {});
    }

    /// The NPC's stage has changed. Of several reasons in one second, the first is the cause.
    pub(super) fn touch(&mut self, id: NpcId, reason: &'static str) {
        self.edit_body(id, |body| _ = body.outdated_because.get_or_insert(reason));
    }

    /// Sends `place`, `begin_activity` and the open order again.
    pub(super) fn present_afresh(&mut self, id: NpcId) {
        self.edit_body(id, |body| body.needs_placing = true);
    }

    pub(super) fn forget_announcement(&mut self, id: NpcId) {
        self.edit_body(id, |body| body.is_activity_announced = false);
    }

    pub(super) fn owe_dismount(&mut self, id: NpcId, seat: Option<Slot>) {
        if self.npc(id).is_embodied {
            let dismount = Box::new(self.dismount_order(id, seat));
            self.edit_body(id, |body| body.owed_dismount = Some(dismount));
        }
    }

    /// The game has had the NPC in its own hands, so there is no seat to play it out of.
    pub(super) fn forgive_dismount(&mut self, id: NpcId) {
        self.edit_body(id, |body| body.owed_dismount = None);
    }

    pub(super) fn is_finished_by_the_game(&self, id: NpcId) -> bool {
        let npc = self.npc(id);
        npc.is_moving_between_locations() || matches!(npc.stage(), Some(Stage::Approach | Stage::Dwell))
    }

    pub(super) fn is_order_overdue(&self, id: NpcId) -> bool {
        let is_current =
            |body: &Body, order: Order| body.outdated_because.is_none() || order.kind == OrderKind::Dismount;
        self.bodies
            .get(&id)
            .is_some_and(|body| body.order.is_some_and(|order| order.deadline <= self.now() && is_current(body, order)))
    }

    pub(super) fn cancel_open_order(&mut self, id: NpcId, reason: &'static str) {
        if let Some(order) = self.bodies.get_mut(&id).and_then(|body| body.order.take()) {
            self.send(id, CommandKind::Cancel { sequence: order.sequence, reason });
        }
    }

    pub(super) fn order_timed_out(&mut self, id: NpcId) {
        if let Some(order) = self.bodies.get(&id).and_then(|body| body.order) {
            self.cancel_open_order(id, "it timed out");
            self.close_order(id, order, Some(Miss::new(Cause::TimedOut, "the game did not report by the deadline")));
        }
    }

    /// False if that is not the NPC's open order, which is normal: it may just have been cancelled.
    pub(super) fn take_report(&mut self, id: NpcId, sequence: u64, failure: Option<Miss>) -> bool {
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

    /// Runs once a second's events are over, so that the game never hears of a passing state.
    pub(super) fn sync_bodies(&mut self) {
        while let Some(id) = self.unsynced.pop_first() {
            if let Some(mut body) = self.bodies.remove(&id) {
                self.sync(id, &mut body);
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
            // The game now knows that it has come this far, so no failure may set it back.
            let now = self.now();
            self.npc_mut(id).drop_stops_passed(now);
            self.send(id, CommandKind::Place(self.placement(self.npc(id))));
        } else if let Some(reason) = reason
            && let Some(order) = body.order.take_if(|order| order.kind != OrderKind::Dismount || is_absent)
        {
            self.send(id, CommandKind::Cancel { sequence: order.sequence, reason });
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
                CommandKind::Perform(Box::new(Perform { deadline, ..*dismount })),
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

    pub(super) fn deadline_after(&self, expected_seconds: Time) -> Time {
        let grace = match self.state.settings.order_grace_seconds {
            0 => whole_seconds(MINUTE as f64 * self.content.time_scale).max(1),
            seconds => seconds,
        };
        self.now() + 2 * expected_seconds + grace
    }

    /// Moves the link to the game over to new content.
    pub(super) fn translate_bodies(&mut self, translate: impl Fn(NpcId) -> Option<NpcId>) {
        self.bodies = std::mem::take(&mut self.bodies)
            .into_iter()
            .filter_map(|(id, body)| Some((translate(id)?, body)))
            .collect();
        self.unsynced = std::mem::take(&mut self.unsynced).into_iter().filter_map(&translate).collect();
        for (id, body) in &self.bodies {
            self.timers.set(body.order.map_or(NEVER, |order| order.deadline), *id);
        }
    }
}
