//! `seek`: go to a point, item, NPC or game object, and keep aiming at one that moves, goes missing or comes back.

use super::behaviour::{Behaviour, Effect, Reaction, Traits};
use super::plan::Plan;
use crate::content::defs::{Action, Point};
use crate::motion;
use crate::motion::Steering;
use crate::time::{NEVER, Time, whole_seconds};
use crate::world::queries::actor::Actor;
use crate::world::queries::cursor::{actions_at, fallback_ends_at, repeating_chain};
use crate::world::queries::following::{self, Move};
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::sight::{journey_of_the_target, sight};
use crate::world::queries::walk;
use crate::world::tables::{Aim, Journey, Leg, Pacing, Stage};

pub struct Seek;

impl Behaviour for Seek {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (actor, Ok(sight)) = (scene.actor, sight(scene)) else { return Ok(Plan::Stop) };
        if leader_outdoors(scene).is_some() {
            return Ok(Plan::Escort);
        }
        let goal = stop_short_of(scene, sight.position);
        let aim = Aim { goal, leg: Leg::Pursuit, pacing: Pacing::SeekCurve, ..Aim::NOTHING };
        let has_arrived = goal.is_none() && sight.position.is_some();
        // A chain of one seek has nothing to do until the target moves.
        let is_the_whole_lap = actions_at(actor, scene.cursor).len() == 1
            && scene.cursor.chain.is_some_and(|chain| repeating_chain(actor) == Some(chain))
            && scene.action.endpoint.is_none();
        Plan::at(scene, sight.location, || {
            Ok(match has_arrived {
                _ if sight.is_on_a_road => Plan::Stop,
                _ if scene.action.follow == Some(true) => Plan::Follow(aim),
                true if is_the_whole_lap => Plan::Stop,
                true => Plan::NOTHING,
                false => Plan::Walk(aim),
            })
        })
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits { pursues: true, ..Traits::PLAIN }
    }

    fn on_begin(&self, scene: &Scene, aim: &Aim) -> Vec<Effect> {
        (aim.leg == Leg::Pursuit).then(|| Effect::NoteSighting(target_position(scene))).into_iter().collect()
    }

    /// A target that walks is looked up once a real second.
    fn look_at_target(&self, scene: &Scene) -> Option<(Option<Reaction>, Time)> {
        let (actor, now, task) = (scene.actor, scene.actor.now(), scene.actor.npc.task()?);
        let sight = sight(scene).ok();
        let in_view = sight.filter(|sight| sight.is_within_view_of(actor.npc));
        let interval = whole_seconds(actor.tables.time_scale()).max(1);
        let is_walking = in_view.is_some_and(|sight| sight.walker.is_some());
        let is_time_to_look = !is_walking || now.rem_euclid(interval) == 0;
        let has_no_end = matches!(task.stage, Stage::Follow | Stage::Stopped);
        let gives_up_at = if has_no_end { fallback_ends_at(actor) } else { NEVER };
        let plan = || self.plan(scene).and_then(|plan| plan.keeping_its_seat(scene));
        let reaction = match task.stage {
            _ if gives_up_at <= now => Some(Reaction::Finish),
            Stage::Travel | Stage::Stopped | Stage::Follow
                if let (Some(leader), Ok(Plan::Escort)) = (leader_outdoors(scene), plan()) =>
            {
                let (reaction, next_look) = look_outdoors(actor, leader);
                return Some((reaction, next_look.min(gives_up_at)));
            }
            Stage::Travel if sight.is_none_or(|sight| following::is_bound_for(actor, sight.location)) => None,
            // NPCs who seek each other could turn one another round for ever within a second.
            Stage::Travel if actor.npc.stage_since() >= Some(now) => return Some((None, now + 1)),
            Stage::Travel => Some(Reaction::StartOver),
            Stage::Pause => {
                let must_go =
                    || matches!(plan(), Ok(Plan::Travel(_) | Plan::Escort | Plan::Walk(Aim { goal: Some(_), .. })));
                (is_time_to_look && actor.ends_at() > now + 1 && must_go()).then_some(Reaction::EndPause)
            }
            Stage::Stopped => (is_time_to_look && !matches!(plan(), Ok(Plan::Stop))).then_some(Reaction::StartOver),
            _ => match in_view {
                None => Some(Reaction::StartOver),
                Some(sight) if is_time_to_look && sight.position != actor.npc.variables().last_seen => {
                    Some(Reaction::TakeAim { is_seen_by_the_game: is_target_seen_by_the_game(scene) })
                }
                Some(_) => None,
            },
        };
        Some((reaction, gives_up_at.min(if is_walking { now + interval - now.rem_euclid(interval) } else { NEVER })))
    }

    fn take_aim(&self, scene: &Scene) -> (Option<Point>, Option<Point>) {
        let target = target_position(scene);
        (stop_short_of(scene, target), target)
    }

    fn steering(&self, scene: &Scene) -> Option<Steering> {
        Some(Steering::Seek(motion::Seek::of(scene.action, scene.actor.npc.variables().last_seen)))
    }

    fn remark(&self, scene: &Scene) -> Option<String> {
        let actor = scene.actor;
        match sight(scene) {
            Err(why) => Some(format!("the target of `seek` is missing: {why}")),
            Ok(_)
                if leader_outdoors(scene)
                    .is_some_and(|it| matches!(following::next_move(actor, it), Move::Join(_))) =>
            {
                Some("`seek` keeps beside its target on the road".to_owned())
            }
            Ok(_) if journey_of_the_target(scene).is_some_and(|it| it.halted_at().is_some()) => {
                Some("the target of `seek` stands outdoors".to_owned())
            }
            Ok(sight) if sight.is_on_a_road => {
                Some(format!("the target of `seek` is on the way to {}", scene.location_name(sight.location)))
            }
            Ok(sight) if !actor.npc.is_at(sight.location) => {
                Some(format!("going after the target of `seek`, to {}", scene.location_name(sight.location)))
            }
            Ok(_) => {
                let is_at_rest =
                    matches!(actor.npc.stage(), Some(Stage::Stopped | Stage::Follow)) && !walk::is_walking(actor);
                is_at_rest.then(|| "`seek` has reached its target".to_owned())
            }
        }
    }
}

fn leader_outdoors<'a>(scene: &Scene<'a>) -> Option<&'a Journey> {
    journey_of_the_target(scene).filter(|_| scene.action.follow == Some(true))
}

/// What to do about a leader who is outdoors, and when to look again.
fn look_outdoors(actor: Actor, leader: &Journey) -> (Option<Reaction>, Time) {
    let (npc, now, stage) = (actor.npc, actor.now(), actor.npc.stage());
    let has_the_same_way = |joined: &Journey| match (npc.journey(), joined.set_out_at()) {
        (Some(own), Some(_)) => {
            own.set_out_at().is_some()
                && own.stops_ahead(now).iter().map(|it| it.0).eq(joined.stops_ahead(now).iter().map(|it| it.0))
        }
        (own, _) => own.is_some() && stage == Some(Stage::Follow),
    };
    let reaction = match following::next_move(actor, leader) {
        Move::GoOn(time) => return (None, time),
        Move::Stand(time) if stage == Some(Stage::Stopped) => return (None, time),
        Move::Join(joined) if !has_the_same_way(&joined) => Reaction::StartOver,
        Move::Join(joined) if following::is_in_step(actor, &joined) => return (None, NEVER),
        Move::Join(joined) => Reaction::KeepInStep(joined),
        Move::Stand(_) | Move::Go(_) | Move::HeadFor(_) => Reaction::StartOver,
    };
    // NPCs who follow each other in a ring could do this for ever within a second.
    let has_just_moved = npc.stage_since() >= Some(now) && (npc.journey().is_some() || stage != Some(Stage::Follow));
    if has_just_moved { (None, now + 1) } else { (Some(reaction), NEVER) }
}

fn target_position(scene: &Scene) -> Option<Point> {
    sight(scene).ok()?.position
}

/// Where a seek from here stops. None if it has arrived, or the target has no position.
fn stop_short_of(scene: &Scene, target: Option<Point>) -> Option<Point> {
    let curve = motion::Seek::of(scene.action, target).curve(scene.actor.content().units_per_metre);
    walk::position(scene.actor).map_or(target, |here| curve.stop_point(here, target?))
}

/// The game sees its own objects move, and the NPCs that it has bodies for.
fn is_target_seen_by_the_game(scene: &Scene) -> bool {
    let (npcs, target) = (&scene.actor.tables.npcs, scene.action.target.as_ref());
    let sought = target.and_then(|it| npcs.find(it.npc.as_ref()?));
    target.is_some_and(|it| it.object.is_some()) || sought.is_some_and(|npc| npcs[npc].is_embodied())
}
