//! Actions that fail or are stopped. No failure is silent, and none leaves a claim behind.

use super::World;
use super::actions::{Miss, behaviour};
use super::state::{Aim, Cursor, Failure, NEVER, Phase, Stage, Task};
use crate::content::{ItemId, NpcId};
use crate::time::{HOUR, MINUTE, Time};

const FIRST_BACK_OFF: Time = MINUTE;
const LONGEST_BACK_OFF: Time = HOUR;

impl World {
    /// Tries the chain's `otherwise`; with none left, the NPC lets go of everything and idles for a while.
    pub(super) fn fail(&mut self, id: NpcId, miss: Miss) {
        let npc = self.npc(id);
        let (stage, cursor) = (npc.stage(), npc.task.cursor);
        let is_in_action = !matches!(stage, None | Some(Stage::Claim));
        if miss.wants_item && is_in_action {
            self.npc_mut(id).rare_mut().lacking.get_or_insert(cursor);
        }
        let wants_step_item = miss.wants_item && !is_in_action;
        let failure = self.failure_of(id, miss);
        self.cancel_action(id, "it failed");
        self.npc_mut(id).rare_mut().last_failure = Some(failure.clone());

        // A branch with no `otherwise` fails its `distance_check`.
        let (chains, checks) = (&self.content.chains, &self.npc(id).rare().checks);
        let failing = checks.iter().map(|check| check.cursor).chain([cursor]).zip(0..=checks.len());
        let fallbacks =
            failing.filter_map(|(it, depth)| Some((chains.names.find(chains[it.chain?].otherwise.as_ref()?)?, depth)));
        if let Some((chain, depth)) = fallbacks.last().filter(|_| is_in_action) {
            let npc = self.npc_mut(id);
            npc.edit_rare(|rare| rare.checks.truncate(depth));
            npc.task.cursor = Cursor { chain: Some(chain), action: 0, ..cursor };
            self.undo_lap(id);
            self.notify_failure(id, &failure);
            return self.begin_soon(id);
        }
        self.undo_purchase(id);
        self.release_everything(id);
        let retry_at = self.back_off(id);
        if let Some(duty) = self.npc(id).duty.filter(|_| wants_step_item) {
            self.join_queue(id, duty.location);
        }
        self.set_end(id, retry_at);
        self.set_phase(id, Phase::Retrying);
        self.notify_failure(id, &failure);
    }

    pub(super) fn record_failure(&mut self, id: NpcId, miss: Miss) {
        self.note_failure(id, self.failure_of(id, miss));
    }

    pub(super) fn note_failure(&mut self, id: NpcId, failure: Failure) {
        self.notify_failure(id, &failure);
        self.npc_mut(id).rare_mut().last_failure = Some(failure);
    }

    fn failure_of(&self, id: NpcId, miss: Miss) -> Failure {
        let npc = self.npc(id);
        let action = match (npc.stage(), npc.duty) {
            (None, _) => "navigate",
            (Some(Stage::Claim), Some(duty)) => {
                &self.content.activities[self.block_of(duty).activity].steps[0].action_type
            }
            _ => self.current_scene(id).map_or("", |scene| scene.action.action.into()),
        };
        Failure { cause: miss.cause, action: action.to_owned(), detail: miss.detail, time: self.now() }
    }

    /// When to try again. If an action lacked an item, one that comes free ends the wait sooner.
    pub(super) fn back_off(&mut self, id: NpcId) -> Time {
        let npc = self.npc(id);
        let lacking = npc.rare().lacking.and_then(|cursor| self.scene(id, npc, cursor)?.search().ok());
        if let Some(location) = lacking.map(|search| search.location) {
            self.join_queue(id, location);
        }
        let npc = self.npc_mut(id);
        let seconds = (FIRST_BACK_OFF << npc.setbacks.min(16)).min(LONGEST_BACK_OFF);
        npc.setbacks = npc.setbacks.saturating_add(1);
        self.now() + seconds
    }

    pub(super) fn forget_lack(&mut self, id: NpcId) {
        self.npc_mut(id).edit_rare(|rare| rare.lacking = None);
    }

    /// Stops the journey or the action under way, by that action's own cancel path.
    pub(super) fn cancel_action(&mut self, id: NpcId, reason: &'static str) {
        self.stop_coasting(id);
        self.touch(id, reason);
        self.stop_tracking(id);
        self.note_change_of_company(id);
        let npc = self.npc(id);
        let is_under_way =
            matches!(npc.stage(), Some(Stage::Approach | Stage::Dwell | Stage::Hold | Stage::Await | Stage::Follow));
        if let Some(kind) = is_under_way.then(|| self.current_scene(id)).flatten().map(|scene| scene.action.action) {
            behaviour(kind).cancel(self, id, npc.task.aim);
        }
        self.halt(id, self.now());
        let npc = self.npc_mut(id);
        (npc.task.aim, npc.task.stage, npc.ends_at) = (Aim::default(), Stage::Begin, NEVER);
    }

    /// Ends the whole activity. The step's claim and the seat stay, for the caller to keep or release.
    pub(super) fn stop_task(&mut self, id: NpcId, reason: &'static str) {
        if self.npc(id).is_absent() {
            return;
        }
        self.cancel_action(id, reason);
        self.leave_queue(id);
        self.forget_lack(id);
        let npc = self.npc_mut(id);
        npc.task = Task::default();
        npc.edit_rare(|rare| rare.checks.clear());
        self.undo_lap(id);
        self.set_phase(id, Phase::Undecided);
    }

    /// Gives back all that a lap which is cut short has taken.
    pub(super) fn undo_lap(&mut self, id: NpcId) {
        if self.has_purchase_of_this_lap(id) {
            self.undo_purchase(id);
        }
        self.release_claims_of_this_lap(id);
    }

    pub(super) fn stop_tracking(&mut self, id: NpcId) {
        if let Some(location) = self.npc(id).location.filter(|_| !self.state.trackers.is_empty()) {
            self.state.trackers.remove(&(location, id));
        }
    }

    pub(super) fn give_up_target(&mut self, id: NpcId, aim: Aim) {
        if let Some(item) = aim.item() {
            self.release_chain_claims(id, Some(item));
        }
    }

    /// Ends every kind of claim that the NPC has on the item.
    pub(super) fn let_go_of(&mut self, id: NpcId, item: ItemId) {
        self.release_chain_claims(id, Some(item));
        if self.npc(id).seat().is_some_and(|seat| seat.item == item) {
            self.stand_up(id);
        }
        if self.npc(id).step_claim.is_some_and(|claim| claim.item == item) {
            self.release_step_claim(id);
        }
    }
}
