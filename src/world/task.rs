//! Runs an activity: the step's claim, then each action through its stages.

use super::World;
use super::actions::{Miss, Plan, Scene, behaviour};
use super::search::Search;
use super::state::{Aim, Cause, Leg, NEVER, Phase, Posture, Stage};
use crate::content::NpcId;
use crate::content::defs::{ActionKind, MountMode};
use crate::time::{MINUTE, Time};

/// For an endpoint, or an `idle` that something follows, with no duration of its own.
pub const DEFAULT_DWELL: Time = 5 * MINUTE;
/// For a `look_at` with no endpoint.
const GLANCE: Time = MINUTE;

impl World {
    pub(super) fn begin_soon(&mut self, id: NpcId) {
        self.set_stage(id, Stage::Begin, NEVER);
        self.timers.add_claimant(id);
    }

    pub(super) fn set_stage(&mut self, id: NpcId, stage: Stage, ends_at: Time) {
        let now = self.now();
        let task = &mut self.npc_mut(id).task;
        (task.stage, task.since) = (stage, now);
        self.set_end(id, ends_at);
        self.touch(id, "the action is over");
        self.note_change_of_company(id);
    }

    /// Goes as far as it can in this second.
    pub(super) fn act(&mut self, id: NpcId) {
        if self.npc(id).task.stage == Stage::Claim && self.claim_for_step(id) {
            self.notify_activity(id);
            self.enter_step(id, 0);
        }
        while self.npc(id).stage() == Some(Stage::Begin) && !self.start_coasting(id) && self.begin_action(id) {}
        self.npc_mut(id).is_being_placed = false;
    }

    fn claim_for_step(&mut self, id: NpcId) -> bool {
        if self.content.indexes().has_watchers && self.venue(id).is_some() {
            self.claim_with_company(id);
        }
        let Some(search) = Search::for_step(self, id).filter(|_| self.npc(id).step_claim.is_none()) else {
            return true;
        };
        match search.best() {
            Ok(slot) => self.take_step_claim(id, slot),
            Err(Cause::NoMatch) if self.is_the_games(search.location) => {}
            Err(Cause::NoFreeSlot) => {
                // Standing up first means that nobody holds one thing while waiting for another.
                let location = search.location;
                self.release_everything(id);
                self.join_queue(id, location);
                self.set_phase(id, Phase::Queued);
            }
            Err(cause) => {
                let miss = Miss { cause, detail: search.describe(cause), wants_item: true };
                self.fail(id, miss);
            }
        }
        self.npc(id).phase == Phase::Active
    }

    /// The action's plan, as its `mount` key bends it.
    pub(super) fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let plan = behaviour(scene.action.action).plan(scene)?;
        if scene.action.mount != MountMode::Keep || scene.npc.posture == Posture::Standing {
            return Ok(plan);
        }
        match plan {
            Plan::Travel(_) | Plan::Walk(Aim { sits: true, .. }) => {
                Err(Miss::new(Cause::Unreachable, "it would have to stand up, and `mount` is `keep`"))
            }
            Plan::Walk(aim) => Ok(Plan::Here(Aim { goal: None, via: None, leg: Leg::Only, ..aim })),
            Plan::Follow(_) => Ok(Plan::Stop),
            Plan::StandUp => Ok(Plan::Here(Aim::default())),
            other => Ok(other),
        }
    }

    /// True if the next action can begin at once.
    fn begin_action(&mut self, id: NpcId) -> bool {
        let is_seated = self.npc(id).posture != Posture::Standing;
        if is_seated && self.current_scene(id).is_some_and(|scene| scene.action.mount == MountMode::Unmounted) {
            self.stand_up(id);
        }
        let Some(scene) = self.current_scene(id) else { return false };
        let (kind, is_tracking) = (scene.action.action, scene.action.update_each_loop);
        if kind == ActionKind::Wander && scene.npc.rare().purchase.is_some() {
            self.undo_purchase(id);
            return true;
        }
        let plan = self.plan(&scene);
        self.npc_mut(id).task.aim = match plan {
            Ok(Plan::Here(aim) | Plan::Walk(aim) | Plan::Handle(aim) | Plan::Follow(aim)) => aim,
            _ => Aim::default(),
        };
        if let Some(slot) = self.npc(id).task.aim.claim() {
            self.take_chain_claim(id, slot);
        }
        behaviour(kind).begin(self, id, self.npc(id).task.aim);
        match plan {
            Ok(Plan::Here(_)) => return self.reach_endpoint(id),
            Ok(Plan::Walk(_)) => {
                self.stand_up(id);
                self.npc_mut(id).beside = None;
                return self.approach(id, self.walk_seconds(id, self.npc(id)), is_tracking);
            }
            Ok(Plan::Handle(_)) => return self.approach(id, 0, false),
            Ok(Plan::StandUp) => {
                self.stand_up(id);
                return self.reach_endpoint(id);
            }
            Ok(Plan::AwaitFullMount) => self.set_stage(id, Stage::Await, NEVER),
            Ok(Plan::Stop) => self.set_stage(id, Stage::Stopped, NEVER),
            Ok(Plan::Follow(_)) => {
                self.stand_up(id);
                self.npc_mut(id).beside = None;
                self.set_stage(id, Stage::Follow, NEVER);
                self.take_aim(id);
            }
            Ok(Plan::Branch { is_near }) => {
                self.enter_branch(id, self.npc(id).task.cursor, is_near, None);
                return true;
            }
            Ok(Plan::Travel(location)) => {
                self.stand_up(id);
                self.set_stage(id, Stage::Travel, NEVER);
                if !self.set_out(id, location) {
                    let detail =
                        format!("there is no route to {}", crate::problem::quoted(self.location_name(location)));
                    self.fail(id, Miss::new(Cause::Unreachable, detail));
                } else if self.npc(id).journey.is_none() {
                    self.set_stage(id, Stage::Begin, NEVER);
                    return true;
                }
            }
            Err(miss) => self.fail(id, miss),
        }
        false
    }

    fn approach(&mut self, id: NpcId, seconds: Time, is_tracking: bool) -> bool {
        let npc = self.npc(id);
        let is_placed = npc.is_being_placed && npc.task.cursor.chain.is_none();
        if is_placed || (seconds == 0 && !npc.is_embodied) {
            return self.reach_target(id);
        }
        if let Some(location) = npc.location.filter(|_| is_tracking) {
            self.state.trackers.insert((location, id));
        }
        self.set_stage(id, Stage::Approach, self.now() + seconds);
        false
    }

    /// A timer or the game says that the journey, walk, endpoint or pause is over.
    pub(super) fn finish_stage(&mut self, id: NpcId) {
        self.npc_mut(id).ends_at = NEVER;
        let goes_on = match (self.npc(id).phase, self.npc(id).task.stage) {
            _ if self.npc(id).is_moving_between_locations() => {
                self.reach_journeys_end(id);
                return self.go_on_after_journey(id);
            }
            (Phase::Retrying, _) => {
                self.leave_queue(id);
                self.forget_lack(id);
                return self.pursue(id);
            }
            (Phase::Active, Stage::Approach) => self.reach_target(id),
            (Phase::Active, Stage::Await) => self.reach_endpoint(id),
            (Phase::Active, Stage::Dwell) => self.finish_action(id),
            (Phase::Active, Stage::Follow) => return self.catch_up_with_target(id),
            (Phase::Active, Stage::Pause) => {
                self.start_lap(id);
                false
            }
            _ => false,
        };
        if goes_on {
            self.timers.add_claimant(id);
        }
    }

    fn reach_target(&mut self, id: NpcId) -> bool {
        self.stop_tracking(id);
        let npc = self.npc_mut(id);
        let aim = npc.task.aim;
        (npc.position, npc.beside) = (aim.goal.or(npc.position), aim.target);
        if aim.sits {
            self.sit_down(id, aim.claim());
        }
        if let Some(kind) = self.current_scene(id).map(|scene| scene.action.action) {
            behaviour(kind).arrive(self, id, aim);
        }
        self.reach_endpoint(id)
    }

    /// How long the action stays at its target; `NEVER` is until the block or interrupt gives way.
    pub(super) fn dwell_seconds(&self, scene: &Scene) -> Time {
        let Scene { npc, cursor, action, .. } = *scene;
        let is_idle = action.action == ActionKind::Idle;
        let is_last = scene.is_last_action() && !npc.task.aim.leg.is_followed();
        let holds = is_last && (cursor.chain.is_none() || (is_idle && cursor.chain == self.repeating_chain(npc)));
        match action.endpoint.as_ref().map(|endpoint| endpoint.duration_seconds) {
            _ if holds && cursor.chain.is_none() => NEVER,
            Some(Some(seconds)) => seconds.into(),
            _ if holds => NEVER,
            Some(None) => DEFAULT_DWELL,
            None if is_idle => DEFAULT_DWELL,
            None if action.action == ActionKind::LookAt => GLANCE,
            None => 0,
        }
    }

    fn reach_endpoint(&mut self, id: NpcId) -> bool {
        match self.current_scene(id).map_or(0, |scene| self.dwell_seconds(&scene)) {
            0 => return self.finish_action(id),
            NEVER => {
                self.counters.activities_reached += 1;
                self.make_output(id);
                let npc = self.npc_mut(id);
                (npc.setbacks, npc.failed_orders) = (0, 0);
                self.set_stage(id, Stage::Hold, NEVER);
            }
            seconds => self.set_stage(id, Stage::Dwell, self.now() + seconds),
        }
        false
    }

    pub(super) fn make_output(&mut self, id: NpcId) {
        if let Some(output) = self.current_scene(id).and_then(|scene| scene.action.output.clone()) {
            self.produce(id, &output);
        }
    }
}
