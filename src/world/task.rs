//! Runs an activity: the step's claim, then each action through its stages, lap after lap.

use std::sync::LazyLock;

use super::World;
use super::actions::{Miss, Plan, Scene, behaviour};
use super::search::Search;
use super::state::{Aim, Cause, Cursor, NEVER, Npc, Phase, Posture, Stage};
use crate::content::defs::{Action, ActionKind, Look, MountMode};
use crate::content::{ChainId, NpcId};
use crate::time::{MINUTE, Time};

/// For an endpoint, or an `idle` that something follows, with no duration of its own.
const DEFAULT_DWELL: Time = 5 * MINUTE;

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

    fn is_last_step(&self, npc: &Npc, step: u32) -> bool {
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
    }

    /// Goes as far as it can in this second.
    pub(super) fn act(&mut self, id: NpcId) {
        if self.npc(id).task.stage == Stage::Claim && self.claim_for_step(id) {
            self.notify_activity(id);
            self.set_stage(id, Stage::Begin, NEVER);
        }
        while self.npc(id).stage() == Some(Stage::Begin) && !self.start_coasting(id) && self.begin_action(id) {}
        self.npc_mut(id).is_being_placed = false;
    }

    fn claim_for_step(&mut self, id: NpcId) -> bool {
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
            Plan::Walk(aim) => Ok(Plan::Here(Aim { goal: None, via: None, ..aim })),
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
        let (plan, is_tracking) = (self.plan(&scene), scene.action.update_each_loop);
        self.npc_mut(id).task.aim = match plan {
            Ok(Plan::Here(aim) | Plan::Walk(aim) | Plan::Handle(aim)) => aim,
            _ => Aim::default(),
        };
        if let Some(slot) = self.npc(id).task.aim.claim() {
            self.take_chain_claim(id, slot);
        }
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
        let is_last =
            cursor.action as usize + 1 == self.actions_at(npc, cursor).len() && self.is_last_step(npc, cursor.step);
        let holds = is_last && (cursor.chain.is_none() || (is_idle && cursor.chain == self.main_chain(npc)));
        match action.endpoint.as_ref().map(|endpoint| endpoint.duration_seconds) {
            _ if holds && cursor.chain.is_none() => NEVER,
            Some(Some(seconds)) => seconds.into(),
            _ if holds => NEVER,
            Some(None) => DEFAULT_DWELL,
            None if is_idle => DEFAULT_DWELL,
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

    fn make_output(&mut self, id: NpcId) {
        if let Some(output) = self.current_scene(id).and_then(|scene| scene.action.output.clone()) {
            self.produce(id, &output);
        }
    }

    fn finish_action(&mut self, id: NpcId) -> bool {
        self.make_output(id);
        let (npc, now) = (self.npc(id), self.now());
        let cursor = npc.task.cursor;
        if cursor.action as usize + 1 < self.actions_at(npc, cursor).len() {
            self.npc_mut(id).task.cursor.action += 1;
        } else if !self.is_last_step(npc, cursor.step) {
            let cursor = self.first_cursor(id, cursor.step + 1);
            let task = &mut self.npc_mut(id).task;
            (task.cursor, task.lap_since) = (cursor, now);
        } else {
            self.finish_lap(id);
            return false;
        }
        self.npc_mut(id).task.aim = Aim::default();
        self.set_stage(id, Stage::Begin, NEVER);
        true
    }

    /// The next lap waits for its turn, so that what this one released goes to the queue first.
    fn finish_lap(&mut self, id: NpcId) {
        self.release_chain_claims(id, None);
        self.npc_mut(id).task.aim = Aim::default();
        let npc = self.npc(id);
        if npc.task.lap_since == self.now() {
            let retry_at = self.back_off(id);
            return self.set_stage(id, Stage::Pause, retry_at);
        }
        if npc.task.cursor.chain == self.main_chain(npc) {
            let npc = self.npc_mut(id);
            (npc.setbacks, npc.failed_orders) = (0, 0);
        }
        self.start_lap(id);
    }

    fn start_lap(&mut self, id: NpcId) {
        self.leave_queue(id);
        self.forget_lack(id);
        let (cursor, now) = (self.first_cursor(id, self.npc(id).task.cursor.step), self.now());
        let task = &mut self.npc_mut(id).task;
        (task.cursor, task.lap_since) = (cursor, now);
        self.begin_soon(id);
    }
}
