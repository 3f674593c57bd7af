//! Keeping a `seek` aimed at a target that moves, goes missing or comes back.

use super::World;
use super::actions::{Plan, Scene};
use super::state::{Aim, Cursor, NEVER, Npc, Stage};
use crate::content::NpcId;
use crate::content::defs::{ActionKind, Point};
use crate::motion::Seek;
use crate::time::{Time, whole_seconds};

enum Response {
    StartOver,
    Finish,
    EndPause,
    TakeAim { is_seen_by_the_game: bool },
}

impl Scene<'_> {
    /// Where a seek from here stops. None if it has arrived, or the target has no position.
    pub fn stop_short_of(&self, target: Option<Point>) -> Option<Point> {
        let curve = Seek::of(self.action, target).curve(self.world.content.units_per_metre);
        self.world.position_now(self.npc).map_or(target, |here| curve.stop_point(here, target?))
    }

    /// What to do about the target, and when to look again unasked. One that walks is looked up once a real second.
    fn look_at_target(&self) -> (Option<Response>, Time) {
        let (world, npc, now) = (self.world, self.npc, self.world.now());
        let sight = self.sight().ok();
        let in_view = sight.filter(|sight| sight.is_within_view_of(npc));
        let interval = whole_seconds(world.content.time_scale).max(1);
        let is_walking = in_view.is_some_and(|sight| sight.walker.is_some());
        let is_time_to_look = !is_walking || now.rem_euclid(interval) == 0;
        let has_no_end = matches!(npc.task.stage, Stage::Follow | Stage::Stopped);
        let gives_up_at = if has_no_end { world.fallback_ends_at(npc) } else { NEVER };
        let response = match npc.task.stage {
            _ if gives_up_at <= now => Some(Response::Finish),
            Stage::Travel if sight.is_none_or(|sight| Some(sight.location) == world.destination(self.id)) => None,
            // NPCs who seek each other could turn one another round for ever within a second.
            Stage::Travel if npc.task.since >= now => return (None, now + 1),
            Stage::Travel => Some(Response::StartOver),
            Stage::Pause => {
                let must_go =
                    || matches!(world.plan(self), Ok(Plan::Travel(_) | Plan::Walk(Aim { goal: Some(_), .. })));
                (is_time_to_look && npc.ends_at > now + 1 && must_go()).then_some(Response::EndPause)
            }
            Stage::Stopped => {
                (is_time_to_look && !matches!(world.plan(self), Ok(Plan::Stop))).then_some(Response::StartOver)
            }
            _ => match in_view {
                None => Some(Response::StartOver),
                Some(sight) if is_time_to_look && sight.position != npc.rare().last_seen => {
                    Some(Response::TakeAim { is_seen_by_the_game: self.is_target_seen_by_the_game() })
                }
                Some(_) => None,
            },
        };
        (response, gives_up_at.min(if is_walking { now + interval - now.rem_euclid(interval) } else { NEVER }))
    }

    /// The game sees its own objects and NPCs move, and steers after them with the order that it has.
    fn is_target_seen_by_the_game(&self) -> bool {
        let target = self.action.target.as_ref();
        let sought = target.and_then(|it| self.world.content.npcs.names.find(it.npc.as_ref()?));
        target.is_some_and(|it| it.object.is_some()) || sought.is_some_and(|it| self.world.npc(it).is_embodied)
    }
}

impl World {
    /// The `seek` under way; or during a pause, those of the chain.
    pub(super) fn chases(&self, npc: &Npc) -> Vec<Cursor> {
        let cursor = npc.task.cursor;
        let actions = match npc.stage() {
            Some(Stage::Approach | Stage::Follow | Stage::Stopped | Stage::Travel) => cursor.action..cursor.action + 1,
            Some(Stage::Pause) => 0..cursor.action + 1,
            _ => return Vec::new(),
        };
        let is_seek = |action: &u32| {
            self.actions_at(npc, cursor).get(*action as usize).is_some_and(|it| it.action == ActionKind::Seek)
        };
        actions.filter(is_seek).map(|action| Cursor { action, ..cursor }).collect()
    }

    pub(super) fn attend_to_chases(&mut self, id: NpcId) {
        for cursor in self.chases(self.npc(id)) {
            let (response, next_look) =
                self.scene(id, self.npc(id), cursor).map_or((None, NEVER), |scene| scene.look_at_target());
            self.timers.set(next_look.max(self.now() + 1), id);
            self.counters.events += u64::from(response.is_some());
            match response {
                None => {}
                Some(Response::StartOver) => {
                    self.cancel_action(id, "its target is elsewhere");
                    self.begin_soon(id);
                }
                Some(Response::Finish) => {
                    self.cancel_action(id, "the action is over");
                    if self.finish_action(id) {
                        self.timers.add_claimant(id);
                    }
                }
                Some(Response::EndPause) => self.set_end(id, self.now() + 1),
                Some(Response::TakeAim { is_seen_by_the_game }) => {
                    self.take_aim(id);
                    if is_seen_by_the_game { self.extend_order(id) } else { self.touch(id, "its target moved") }
                }
            }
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
