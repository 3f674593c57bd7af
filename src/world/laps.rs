//! Which action comes next: leg after leg, action after action, step after step, and lap after lap.

use std::sync::LazyLock;

use super::World;
use super::actions::Scene;
use super::state::{Cursor, Leg, NEVER, Npc, Stage};
use super::task::DEFAULT_DWELL;
use crate::content::defs::{Action, ActionKind, Look};
use crate::content::{ChainId, NpcId};
use crate::time::Time;

/// What an interrupt without a chain does. Without a target it skips the first.
static ATTEND: LazyLock<[Action; 2]> = LazyLock::new(|| {
    [ActionKind::GoToInterruptTarget, ActionKind::Idle].map(|action| Action {
        action,
        look: Look::FaceInterruptTarget,
        ..Action::default()
    })
});

impl World {
    pub(super) fn actions_at(&self, npc: &Npc, cursor: Cursor) -> &[Action] {
        match (cursor.chain, npc.duty) {
            (Some(chain), _) => &self.content.chains[chain].actions,
            (None, Some(duty)) => {
                &self.content.activities[self.block_of(duty).activity].steps[cursor.step as usize].actions
            }
            (None, None) => &ATTEND[usize::from(self.interrupt_of(npc).is_none_or(|it| it.target.is_none()))..],
        }
    }

    pub(super) fn current_scene(&self, id: NpcId) -> Option<Scene<'_>> {
        self.scene(id, self.npc(id), self.npc(id).task.cursor)
    }

    pub(super) fn is_last_step(&self, npc: &Npc, step: u32) -> bool {
        npc.duty
            .is_none_or(|duty| step as usize + 1 == self.content.activities[self.block_of(duty).activity].steps.len())
    }

    /// The chain of the block or interrupt, as against those that it falls back on.
    pub(super) fn main_chain(&self, npc: &Npc) -> Option<ChainId> {
        npc.duty.map_or_else(|| self.interrupt_of(npc)?.chain, |duty| self.block_of(duty).chain)
    }

    pub(super) fn first_cursor(&self, id: NpcId, step: u32) -> Cursor {
        let npc = self.npc(id);
        Cursor { step, chain: self.main_chain(npc).filter(|_| self.is_last_step(npc, step)), action: 0 }
    }

    /// Whether another action follows in the same list or a later step.
    pub(super) fn has_sequel(&self, npc: &Npc, cursor: Cursor) -> bool {
        cursor.action as usize + 1 < self.actions_at(npc, cursor).len() || !self.is_last_step(npc, cursor.step)
    }

    /// How many checks deep the outermost chain is that runs as an `otherwise`.
    pub(super) fn fallback_depth(&self, npc: &Npc) -> Option<usize> {
        let checks = &npc.rare().checks;
        let running = checks.iter().map(|check| check.cursor).chain([npc.task.cursor]);
        let intended = [self.main_chain(npc)].into_iter().chain(checks.iter().map(|check| self.branch_of(npc, *check)));
        running.zip(intended).position(|(cursor, chain)| cursor.chain.is_some() && cursor.chain != chain)
    }

    /// From when a fallback's action that has no end of its own counts as done, so that the first choice is tried again.
    pub(super) fn fallback_ends_at(&self, npc: &Npc) -> Time {
        let failure = npc.rare().last_failure.as_ref().filter(|_| self.fallback_depth(npc).is_some());
        failure.map_or(NEVER, |failure| failure.time + DEFAULT_DWELL)
    }

    /// Whether the innermost check is done after one lap of its branch: if something follows it, or it is in a fallback.
    fn is_check_done_once(&self, npc: &Npc) -> bool {
        let checks = &npc.rare().checks;
        checks.last().is_some_and(|check| {
            self.has_sequel(npc, check.cursor) || self.fallback_depth(npc).is_some_and(|it| it < checks.len())
        })
    }

    /// The chain that starts again when a lap is over.
    pub(super) fn repeating_chain(&self, npc: &Npc) -> Option<ChainId> {
        match npc.rare().checks.last() {
            Some(check) => self.branch_of(npc, *check).filter(|_| !self.is_check_done_once(npc)),
            None => self.main_chain(npc),
        }
    }

    /// True if its first action can begin at once.
    pub(super) fn enter_step(&mut self, id: NpcId, step: u32) -> bool {
        let (cursor, now) = (self.first_cursor(id, step), self.now());
        let task = &mut self.npc_mut(id).task;
        (task.cursor, task.lap_since) = (cursor, now);
        let must_wait = self.is_last_step(self.npc(id), step) && self.wait_for_guests(id);
        if !must_wait {
            self.set_stage(id, Stage::Begin, NEVER);
        }
        !must_wait
    }

    /// True if the next leg or action can begin at once.
    pub(super) fn finish_action(&mut self, id: NpcId) -> bool {
        let leg = std::mem::take(&mut self.npc_mut(id).task.aim).leg;
        let has_no_end = !matches!(leg, Leg::Waypoint { loops: false, .. });
        if leg.is_followed() && !(has_no_end && self.fallback_ends_at(self.npc(id)) <= self.now()) {
            let npc = self.npc_mut(id);
            (npc.task.aim.leg, npc.setbacks, npc.failed_orders, npc.is_being_placed) = (leg, 0, 0, false);
            self.set_stage(id, Stage::Begin, NEVER);
            return true;
        } else if matches!(leg, Leg::Wander { .. })
            && self.current_scene(id).is_some_and(|scene| scene.action.store.is_some())
        {
            // What follows it would have no item.
            self.npc_mut(id).task.cursor.action =
                self.actions_at(self.npc(id), self.npc(id).task.cursor).len() as u32 - 1;
        } else {
            self.make_output(id);
        }
        loop {
            let npc = self.npc(id);
            let cursor = npc.task.cursor;
            match npc.rare().checks.last().map(|check| check.cursor) {
                _ if cursor.action as usize + 1 < self.actions_at(npc, cursor).len() => break,
                Some(check) if self.is_check_done_once(npc) => {
                    let npc = self.npc_mut(id);
                    npc.rare_mut().checks.pop();
                    npc.task.cursor = check;
                }
                None if !self.is_last_step(npc, cursor.step) => return self.enter_step(id, cursor.step + 1),
                _ => {
                    self.finish_lap(id);
                    return false;
                }
            }
        }
        self.npc_mut(id).task.cursor.action += 1;
        self.set_stage(id, Stage::Begin, NEVER);
        true
    }

    /// The next lap waits for its turn, so that what this one released goes to the queue first.
    fn finish_lap(&mut self, id: NpcId) {
        self.release_claims_of_this_lap(id);
        if self.has_purchase_of_this_lap(id) {
            self.forget_purchase(id);
        }
        let npc = self.npc(id);
        if npc.task.lap_since == self.now() {
            let retry_at = self.back_off(id);
            return self.set_stage(id, Stage::Pause, retry_at);
        }
        if npc.task.cursor.chain == self.repeating_chain(npc) {
            let npc = self.npc_mut(id);
            (npc.setbacks, npc.failed_orders) = (0, 0);
        }
        self.start_lap(id);
    }

    pub(super) fn start_lap(&mut self, id: NpcId) {
        self.leave_queue(id);
        self.forget_lack(id);
        let (chain, now) = (self.repeating_chain(self.npc(id)), self.now());
        let task = &mut self.npc_mut(id).task;
        (task.cursor.chain, task.cursor.action, task.lap_since) = (chain, 0, now);
        self.begin_soon(id);
    }
}
