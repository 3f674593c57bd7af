//! Embodied NPCs. The state machine is the simulated one; this turns its stage into the one open order,
//! and lets the game, rather than a timer, say when that is over.

mod dismount;
mod reports;
mod sync;

use super::state::{NEVER, Phase, Slot, Stage};
use super::{CommandKind, Company, World};
use crate::content::NpcId;
use crate::time::{MINUTE, Time, whole_seconds};
pub use dismount::Dismount;

#[derive(Clone, Debug)]
pub struct Body {
    pub order: Option<Order>,
    /// Why the open order no longer fits the NPC's state.
    pub outdated_because: Option<&'static str>,
    pub needs_placing: bool,
    pub is_activity_announced: bool,
    /// The NPC has stood up, and the game has yet to be told.
    pub owed_dismount: Option<Box<Dismount>>,
    /// As the game was last told.
    pub company: Company,
}

#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub sequence: u64,
    pub sent_at: Time,
    pub kind: OrderKind,
    pub deadline: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderKind {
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
            company: Company::default(),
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
            let dismount = Box::new(self.dismount(id, seat));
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

    /// The open order stands, but its walk has been timed afresh.
    pub(super) fn extend_order(&mut self, id: NpcId) {
        let order = self.bodies.get(&id).and_then(|body| body.order).filter(|order| order.kind == OrderKind::Stage);
        let Some(order) = order else { return };
        let deadline = self.deadline_after(self.npc(id).ends_at - self.now()).max(order.deadline);
        self.edit_body(id, |body| body.order = Some(Order { deadline, ..order }));
        if deadline > order.deadline {
            self.timers.set(deadline, id);
        }
    }

    pub(super) fn deadline_after(&self, expected_seconds: Time) -> Time {
        let grace = match self.state.settings.order_grace_seconds {
            0 => whole_seconds(MINUTE as f64 * self.content.time_scale).max(1),
            seconds => seconds,
        };
        self.now() + 2 * expected_seconds + grace
    }

    pub(super) fn set_deadline_timers(&mut self) {
        for (id, body) in &self.bodies {
            self.timers.set(body.order.map_or(NEVER, |order| order.deadline), *id);
        }
    }
}
