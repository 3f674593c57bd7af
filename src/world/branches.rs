//! The branches of `distance_check`. The second at which one gives way to the other is worked out, not polled for.

use super::World;
use super::actions::Scene;
use super::state::{Check, Cursor, NEVER, Npc, Phase};
use crate::content::{ChainId, NpcId};
use crate::time::Time;

/// A search that has not ended by then goes on from a timer.
const MOST_PROBES: usize = 256;

impl Scene<'_> {
    /// How far outside the threshold the target is, if both keep to their walks. None unless they are in one location.
    pub fn margin_at(&self, time: Time) -> Option<f64> {
        let world = self.world;
        let sight = self.sight().ok().filter(|sight| sight.is_within_view_of(self.npc))?;
        let there = sight.walker.map_or(sight.position, |walker| world.position_at(world.npc(walker), time));
        let distance = world.position_at(self.npc, time).zip(there).map_or(0.0, |(here, there)| here.distance(there));
        Some(distance - self.action.threshold?)
    }

    pub fn is_target_near(&self) -> bool {
        self.margin_at(self.world.now()).is_some_and(|margin| margin <= 0.0)
    }

    /// `NEVER` if that is not before one of the two ends its walk, which is an event anyway.
    fn next_crossing(&self) -> Time {
        let (world, was_near) = (self.world, self.is_target_near());
        let own = world.is_walking(self.npc).then_some(self.id);
        let walkers = || own.into_iter().chain(self.sight().ok().and_then(|sight| sight.walker));
        let Some(horizon) = walkers().map(|npc| world.npc(npc).ends_at).min() else { return NEVER };
        let closing_speed = walkers().map(|npc| world.pace_of(npc).top_speed()).sum::<f64>() / world.content.time_scale;
        let mut time = world.now();
        for _ in 0..MOST_PROBES {
            match self.margin_at(time).filter(|_| time < horizon) {
                None => return NEVER,
                Some(margin) if (margin <= 0.0) != was_near => break,
                Some(margin) => time = time.saturating_add(((margin.abs() / closing_speed) as Time).max(1)),
            }
        }
        time
    }
}

impl World {
    pub(super) fn branch_of(&self, npc: &Npc, check: Check) -> Option<ChainId> {
        let action = self.actions_at(npc, check.cursor).get(check.cursor.action as usize)?;
        self.content.chains.names.find(if check.is_near { &action.near } else { &action.far }.as_ref()?)
    }

    pub(super) fn enter_branch(&mut self, id: NpcId, cursor: Cursor, is_near: bool, switched_at: Option<Time>) {
        let check = Check { cursor, is_near, switched_at, outer_claims: self.npc(id).rare().chain_claims.len() };
        let chain = self.branch_of(self.npc(id), check);
        let npc = self.npc_mut(id);
        npc.rare_mut().checks.push(check);
        npc.task.cursor = Cursor { chain, action: 0, ..check.cursor };
    }

    /// Whether no walk of its own can make it change branch.
    pub(super) fn are_all_targets_elsewhere(&self, id: NpcId) -> bool {
        let npc = self.npc(id);
        let mut scenes = npc.rare().checks.iter().filter_map(|check| self.scene(id, npc, check.cursor));
        scenes.all(|scene| scene.margin_at(self.now()).is_none())
            && npc.rare().checks.iter().all(|check| !check.is_near)
    }

    /// A journey is not broken off: the NPC looks again when it arrives.
    pub(super) fn attend_to_checks(&mut self, id: NpcId) {
        if self.npc(id).is_moving_between_locations() || self.are_all_targets_elsewhere(id) {
            return;
        }
        self.stop_coasting(id);
        let (npc, now) = (self.npc(id), self.now());
        let mut next_look = NEVER;
        for (depth, check) in npc.rare().checks.iter().enumerate() {
            let Some(scene) = self.scene(id, npc, check.cursor) else { continue };
            match scene.is_target_near() == check.is_near {
                true => next_look = next_look.min(scene.next_crossing()),
                // Sitting down or standing up takes no time, and could cross the threshold for ever within a second.
                false if check.switched_at == Some(now) => next_look = now + 1,
                false if npc.phase == Phase::Retrying && npc.ends_at > now + 1 => return self.set_end(id, now + 1),
                false if npc.phase == Phase::Retrying => return,
                false => return self.switch_branch(id, depth),
            }
        }
        self.timers.set(next_look, id);
    }

    fn switch_branch(&mut self, id: NpcId, depth: usize) {
        let check = self.npc(id).rare().checks[depth];
        self.cancel_action(id, if check.is_near { "its target went away" } else { "its target came near" });
        self.leave_queue(id);
        self.forget_lack(id);
        self.npc_mut(id).rare_mut().checks.truncate(depth + 1);
        self.undo_lap(id);
        self.npc_mut(id).rare_mut().checks.pop();
        self.enter_branch(id, check.cursor, !check.is_near, Some(self.now()));
        self.begin_soon(id);
        self.counters.events += 1;
    }
}
