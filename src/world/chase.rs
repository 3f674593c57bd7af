//! Keeping a `seek` aimed at a target that moves, goes missing or comes back.

use super::World;
use super::actions::{Plan, Scene};
use super::state::{Leg, NEVER, Npc, Stage};
use crate::content::NpcId;
use crate::content::defs::Point;
use crate::motion::Seek;
use crate::time::whole_seconds;

impl Scene<'_> {
    /// Where a seek from here stops. None if it has arrived, or the target has no position.
    pub fn stop_short_of(&self, target: Option<Point>) -> Option<Point> {
        let curve = Seek::of(self.action, target).curve(self.world.content.units_per_metre);
        self.world.position_now(self.npc).map_or(target, |here| curve.stop_point(here, target?))
    }
}

impl World {
    pub(super) fn is_chasing(&self, npc: &Npc) -> bool {
        match npc.stage() {
            Some(Stage::Approach | Stage::Follow) => npc.task.aim.leg == Leg::Chase,
            stage => stage == Some(Stage::Stopped),
        }
    }

    /// A target that walks is looked up once a real second.
    pub(super) fn attend_to_chase(&mut self, id: NpcId) {
        let (npc, now) = (self.npc(id), self.now());
        let Some(scene) = self.is_chasing(npc).then(|| self.current_scene(id)).flatten() else { return };
        let sight = scene.sight().ok().filter(|sight| sight.is_within_view_of(npc));
        let interval = whole_seconds(self.content.time_scale).max(1);
        let walker = sight.and_then(|sight| sight.walker);
        let is_time_to_look = walker.is_none() || now.rem_euclid(interval) == 0;
        let is_stopped = npc.task.stage == Stage::Stopped;
        let must_start_over =
            if is_stopped { is_time_to_look && !matches!(self.plan(&scene), Ok(Plan::Stop)) } else { sight.is_none() };
        let has_moved =
            !is_stopped && is_time_to_look && sight.is_some_and(|sight| sight.position != npc.rare().last_seen);
        // The game sees its own objects and NPCs move, and steers after them with the order that it has.
        let target = scene.action.target.as_ref();
        let sought = target.and_then(|it| self.content.npcs.names.find(it.npc.as_ref()?));
        let is_seen_by_the_game =
            target.is_some_and(|it| it.object.is_some()) || sought.is_some_and(|it| self.npc(it).is_embodied);

        if must_start_over {
            self.cancel_action(id, "its target is gone");
            self.begin_soon(id);
        } else if has_moved {
            self.take_aim(id);
            if is_seen_by_the_game { self.extend_order(id) } else { self.touch(id, "its target moved") }
        }
        self.counters.events += u64::from(must_start_over || has_moved);
        if walker.is_some() {
            self.timers.set(now + interval - now.rem_euclid(interval), id);
        }
    }

    /// Times a chase afresh, from where the NPC and its target are now.
    pub(super) fn take_aim(&mut self, id: NpcId) {
        let Some(scene) = self.current_scene(id) else { return };
        let target = scene.sight().ok().and_then(|sight| sight.position);
        let (goal, now) = (scene.stop_short_of(target), self.now());
        self.stop_walking(id);
        let npc = self.npc_mut(id);
        (npc.task.aim.goal, npc.task.since, npc.rare_mut().last_seen) = (goal, now, target);
        let is_at_rest = goal.is_none() && npc.task.stage == Stage::Follow;
        self.set_end(id, if is_at_rest { NEVER } else { now + self.walk_seconds(id, self.npc(id)) });
    }

    /// A follower that has caught up rests under the same order.
    pub(super) fn catch_up_with_target(&mut self, id: NpcId) {
        let npc = self.npc_mut(id);
        npc.position = npc.task.aim.goal.take().or(npc.position);
    }
}
