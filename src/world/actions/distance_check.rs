//! `distance_check`: run one chain while the target is near, and another while it is far.

use super::behaviour::Behaviour;
use super::plan::Plan;
use crate::time::{NEVER, Time};
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::sight::sight;
use crate::world::queries::walk;

/// A search for the next crossing that has not ended by then goes on from a timer.
const MOST_PROBES: usize = 256;

pub struct DistanceCheck;

impl Behaviour for DistanceCheck {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        Ok(Plan::Branch { is_near: is_target_near(scene) })
    }
}

/// How far outside the threshold the target is, if both keep to their walks. None unless they are in one location.
fn margin_at(scene: &Scene, time: Time) -> Option<f64> {
    let actor = scene.actor;
    let sight = sight(scene).ok().filter(|sight| sight.is_within_view_of(actor.npc))?;
    let there = sight.walker.map_or(sight.position, |walker| walk::position_at(actor.other(walker), time));
    let distance = walk::position_at(actor, time).zip(there).map_or(0.0, |(here, there)| here.distance(there));
    Some(distance - scene.action.threshold?)
}

pub fn is_target_near(scene: &Scene) -> bool {
    margin_at(scene, scene.actor.now()).is_some_and(|margin| margin <= 0.0)
}

/// When the target next comes near or goes away. `NEVER` if that is not before one of the two ends its walk, which is
/// an event anyway.
pub fn next_crossing(scene: &Scene) -> Time {
    let (actor, was_near) = (scene.actor, is_target_near(scene));
    let target = sight(scene).ok().and_then(|sight| sight.walker).map(|npc| actor.other(npc));
    let walkers = || walk::is_walking(actor).then_some(actor).into_iter().chain(target);
    let Some(horizon) = walkers().map(Actor::ends_at).min() else { return NEVER };
    let closing_speed = walkers().map(|it| walk::pace(it).top_speed()).sum::<f64>() / actor.tables.time_scale();
    let mut time = actor.now();
    for _ in 0..MOST_PROBES {
        match margin_at(scene, time).filter(|_| time < horizon) {
            None => return NEVER,
            Some(margin) if (margin <= 0.0) != was_near => break,
            Some(margin) => time = time.saturating_add(((margin.abs() / closing_speed) as Time).max(1)),
        }
    }
    time
}

/// Whether no walk of the NPC's own can make it change branch.
#[inline]
pub fn are_all_targets_elsewhere(actor: Actor) -> bool {
    actor.npc.variables().branches.iter().all(|frame| {
        !frame.is_near && Scene::at(actor, frame.cursor).is_none_or(|scene| margin_at(&scene, actor.now()).is_none())
    })
}
