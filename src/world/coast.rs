//! A loop that touches nothing shared, such as a walk along the wall and back, costs no events.
//!
//! The NPC is left where it entered the loop, and where it has got to is worked out when somebody needs to know.

use std::borrow::Cow;

use super::World;
use super::actions::Plan;
use super::state::{Aim, InterruptTarget, Leg, NEVER, Npc, Posture, Stage};
use crate::content::NpcId;
use crate::content::defs::{Action, ActionKind};
use crate::time::Time;

/// A patrol that is joined from elsewhere takes a round or two to settle.
const MOST_ROUNDS: usize = 4;

fn is_private(action: &Action) -> bool {
    use ActionKind::{FollowRoute, FollowRouteReverse, Idle, LocationEntrance, Patrol};
    matches!(action.action, Idle | FollowRoute | FollowRouteReverse | LocationEntrance | Patrol)
        && action.output.is_none()
        && !action.update_each_loop
}

#[derive(PartialEq)]
enum Traced {
    Leg,
    /// A lap of the chain, or of a patrol that loops.
    Round,
    /// The stage that covers the time asked for.
    Now,
}

impl World {
    /// At the start of an action from which the same round will repeat, stops stepping the NPC.
    pub(super) fn start_coasting(&mut self, id: NpcId) -> bool {
        let npc = self.npc(id);
        let cursor = npc.task.cursor;
        if cursor.chain.is_none() {
            return false;
        }
        let may_coast = !npc.is_embodied
            && cursor.chain == self.repeating_chain(npc)
            && self.actions_at(npc, cursor).iter().all(is_private)
            && (npc.posture, npc.setbacks, npc.failed_orders) == (Posture::Standing, 0, 0)
            && npc.rare().chain_claims.len() <= npc.outer_claims()
 && self.fallback_depth(npc).is_none()
            && (npc.rare().lacking.is_none() && npc.rare().purchase.is_none())
            && !self.content.indexes().sought_npcs.contains(&id)
            // An interrupt's item takes the site with it when it is moved.
            && self.interrupt_of(npc).is_none_or(|it| !matches!(it.target, Some(InterruptTarget::Item(_))))
            && self.are_all_targets_elsewhere(id);
        let repeats = may_coast && self.trace(id, &mut npc.clone(), NEVER).is_some();
        self.npc_mut(id).is_coasting = repeats;
        repeats
    }

    pub(super) fn stop_coasting(&mut self, id: NpcId) {
        if self.npc(id).is_coasting {
            self.stir(id);
            *self.npc_mut(id) = self.caught_up(id).into_owned();
            self.timers.set(self.npc(id).ends_at, id);
        }
    }

    /// The NPC exactly as it would be had every round been stepped.
    pub(super) fn caught_up(&self, id: NpcId) -> Cow<'_, Npc> {
        let npc = self.npc(id);
        if !npc.is_coasting {
            return Cow::Borrowed(npc);
        }
        let mut npc = Npc { is_coasting: false, ..npc.clone() };
        self.trace(id, &mut npc, self.now());
        Cow::Owned(npc)
    }

    /// Steps a copy to `until`, leaping over the rounds that repeat. None if none does.
    fn trace(&self, id: NpcId, npc: &mut Npc, until: Time) -> Option<()> {
        let start = npc.task.since;
        let round = |npc: &mut Npc| loop {
            match self.trace_leg(id, npc, start, until) {
                Some(Traced::Leg) => {}
                other => break other,
            }
        };
        for _ in 0..MOST_ROUNDS {
            let (before, position, bookmarks) = (npc.task, npc.position, npc.rare().bookmarks.clone());
            if round(npc)? == Traced::Now {
                return Some(());
            }
            let period = Some(npc.task.since - before.since).filter(|seconds| *seconds > 0)?;
            if (npc.task.cursor, npc.position, &npc.rare().bookmarks) != (before.cursor, position, &bookmarks) {
                continue;
            } else if until == NEVER {
                return Some(());
            }
            let leap = (until - npc.task.since) / period * period;
            npc.task.since += leap;
            npc.task.lap_since += if npc.task.lap_since == before.lap_since { 0 } else { leap };
            return round(npc).map(|_| ());
        }
        None
    }

    /// Does to a copy what `task.rs` and `laps.rs` do for one action or leg.
    fn trace_leg(&self, id: NpcId, npc: &mut Npc, start: Time, until: Time) -> Option<Traced> {
        let (mut time, cursor) = (npc.task.since, npc.task.cursor);
        let (aim, walks): (Aim, bool) = match self.plan(&self.scene(id, npc, cursor)?).ok()? {
            Plan::Walk(aim) => (aim, true),
            Plan::Here(aim) => (aim, false),
            _ => return None,
        };
        npc.task.aim = aim;
        let dwell = Some(self.dwell_seconds(&self.scene(id, npc, cursor)?)).filter(|seconds| *seconds != NEVER)?;
        let walk = if walks { self.walk_seconds(id, npc) } else { 0 };
        // A stepped NPC whose block ends in this second would not have begun, so beginning must change nothing.
        let leaps = (walk == 0 || npc.position.is_none()) && aim.goal.is_some() && aim.goal != npc.position;
        if walks && (npc.beside.take().is_some() || leaps) && time > start {
            return None;
        }
        for (stage, seconds) in [(Stage::Approach, walk), (Stage::Dwell, dwell)] {
            if until < time + seconds {
                (npc.task.stage, npc.task.since, npc.ends_at) = (stage, time, time + seconds);
                return Some(Traced::Now);
            }
            time += seconds;
            npc.position = aim.goal.or(npc.position);
            npc.pass_waypoint();
        }
        (npc.task.since, npc.task.aim) = (time, Aim::NOTHING);
        if aim.leg.is_followed() {
            npc.task.aim.leg = aim.leg;
            return Some(if matches!(aim.leg, Leg::Waypoint { next: 0, .. }) { Traced::Round } else { Traced::Leg });
        } else if self.has_sequel(npc, cursor) {
            npc.task.cursor.action += 1;
            return Some(Traced::Leg);
        }
        npc.task.cursor.action = 0;
        (std::mem::replace(&mut npc.task.lap_since, time) != time).then_some(Traced::Round)
    }
}
