//! A loop that touches nothing shared, such as a walk along the wall and back, costs no events.
//!
//! The NPC is left at the start of a lap, and where it has got to is worked out when somebody needs to know.

use std::borrow::Cow;

use super::World;
use super::actions::Plan;
use super::state::{Aim, NEVER, Npc, Posture, Stage};
use crate::content::NpcId;
use crate::content::defs::{Action, ActionKind};
use crate::time::Time;

fn is_private(action: &Action) -> bool {
    use ActionKind::{FollowRoute, FollowRouteReverse, Idle, LocationEntrance};
    matches!(action.action, Idle | FollowRoute | FollowRouteReverse | LocationEntrance)
        && action.output.is_none()
        && !action.update_each_loop
}

impl World {
    /// At the start of a lap that will end as it began, stops stepping the NPC.
    pub(super) fn start_coasting(&mut self, id: NpcId) -> bool {
        let npc = self.npc(id);
        let cursor = npc.task.cursor;
        let may_coast = cursor.action == 0
            && npc.task.lap_since == self.now()
            && cursor.chain.is_some()
            && cursor.chain == self.main_chain(npc)
            && !npc.is_embodied
            && (npc.posture, npc.beside, npc.setbacks, npc.failed_orders) == (Posture::Standing, None, 0, 0)
            && npc.rare().chain_claims.is_empty()
            && self.actions_at(npc, cursor).iter().all(is_private);
        let mut after = if may_coast { npc.clone() } else { return false };
        let repeats =
            self.trace(id, &mut after, NEVER).is_some_and(|end| end > self.now()) && after.position == npc.position;
        self.npc_mut(id).is_coasting = repeats;
        repeats
    }

    pub(super) fn stop_coasting(&mut self, id: NpcId) {
        if self.npc(id).is_coasting {
            *self.npc_mut(id) = self.caught_up(id).into_owned();
            self.timers.set(self.npc(id).ends_at, id);
        }
    }

    /// The NPC exactly as it would be had every lap been stepped.
    pub(super) fn caught_up(&self, id: NpcId) -> Cow<'_, Npc> {
        let npc = self.npc(id);
        if !npc.is_coasting {
            return Cow::Borrowed(npc);
        }
        let mut npc = Npc { is_coasting: false, ..npc.clone() };
        let start = npc.task.lap_since;
        if let Some(end) = self.trace(id, &mut npc.clone(), NEVER) {
            npc.task.lap_since = self.now() - (self.now() - start) % (end - start);
            self.trace(id, &mut npc, self.now());
        }
        Cow::Owned(npc)
    }

    /// Steps a copy through one lap, or into the stage that covers `until`. Gives the lap's end if it gets there.
    fn trace(&self, id: NpcId, npc: &mut Npc, until: Time) -> Option<Time> {
        let mut time = npc.task.lap_since;
        for action in 0..self.actions_at(npc, npc.task.cursor).len() as u32 {
            npc.task.cursor.action = action;
            let scene = self.scene(id, npc, npc.task.cursor)?;
            let dwell = Some(self.dwell_seconds(&scene)).filter(|seconds| *seconds != NEVER)?;
            let (aim, walks): (Aim, bool) = match self.plan(&scene).ok()? {
                Plan::Walk(aim) => (aim, true),
                Plan::Here(aim) => (aim, false),
                _ => return None,
            };
            npc.task.aim = aim;
            let walk = if walks { self.walk_seconds(id, npc) } else { 0 };
            for (stage, seconds) in [(Stage::Approach, walk), (Stage::Dwell, dwell)] {
                if until < time + seconds {
                    (npc.task.stage, npc.task.since, npc.ends_at) = (stage, time, time + seconds);
                    return None;
                }
                time += seconds;
                npc.position = aim.goal.or(npc.position);
            }
        }
        Some(time)
    }
}
