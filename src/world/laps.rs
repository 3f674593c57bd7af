//! Which action comes next: leg after leg, action after action, step after step, and lap after lap.

use std::sync::LazyLock;

use super::World;
use super::actions::Scene;
use super::state::{Cursor, NEVER, Npc, Stage};
use crate::content::defs::{Action, ActionKind, Look};
use crate::content::{ChainId, NpcId};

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

    /// The chain that starts again when a lap is over. A branch does, unless something follows its `distance_check`.
    pub(super) fn repeating_chain(&self, npc: &Npc) -> Option<ChainId> {
        match npc.rare().checks.last() {
            Some(check) => self.branch_of(npc, *check).filter(|_| !self.has_sequel(npc, check.cursor)),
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
        let npc = self.npc_mut(id);
        let leg = std::mem::take(&mut npc.task.aim).leg;
        if leg.is_followed() {
            (npc.task.aim.leg, npc.setbacks, npc.failed_orders, npc.is_being_placed) = (leg, 0, 0, false);
            self.set_stage(id, Stage::Begin, NEVER);
            return true;
        }
        self.make_output(id);
        loop {
            let npc = self.npc(id);
            let cursor = npc.task.cursor;
            match npc.rare().checks.last().map(|check| check.cursor) {
                _ if cursor.action as usize + 1 < self.actions_at(npc, cursor).len() => break,
                Some(check) if self.has_sequel(npc, check) => {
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
        self.release_chain_claims(id, None);
        self.forget_purchase(id);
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
