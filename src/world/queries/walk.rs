//! Walks inside a location. Only their ends are events; any point between is worked out when asked for.

use super::actor::Actor;
use super::cursor::action_at;
use crate::content::defs::Point;
use crate::motion::{Gait, Pace, Patrol, Seek};
use crate::time::{NEVER, Time, whole_seconds};
use crate::world::geometry;
use crate::world::tables::{Leg, Pacing, Stage};

/// Where the walk began, if that is known, then the points that the action aims for.
pub fn points(actor: Actor<'_>) -> impl Iterator<Item = Point> + Clone {
    let aim = actor.npc.aim();
    let route_at = |index| actor.tables.map.interior(actor.npc.location()?)?.routes.as_ref()?.get(usize::from(index));
    let points = aim.via.and_then(|via| route_at(via.route)).map_or(aim.goal.as_slice(), |route| &route.points);
    let (is_reversed, done) = aim.via.map_or((false, 0), |via| (via.is_reversed, usize::from(via.points_done)));
    let in_order = (done.min(points.len().saturating_sub(1))..points.len())
        .map(move |index| points[if is_reversed { points.len() - 1 - index } else { index }]);
    actor.npc.position().into_iter().chain(in_order)
}

pub fn pace(actor: Actor) -> Pace {
    pace_at(actor, actor.definition().speed)
}

fn pace_at(actor: Actor, own_speed: f64) -> Pace {
    let (metre, pacing) = (actor.content().units_per_metre, actor.npc.aim().pacing);
    let action = || action_at(actor, actor.npc.cursor());
    match pacing {
        Pacing::Slowing => Pace::Slowing { own_speed, metre },
        Pacing::SeekCurve if let Some(action) = action() => Pace::Braking(Seek::of(action, None).curve(metre)),
        Pacing::PatrolCurve if let Some(it) = action() => Pace::Braking(Patrol::of(it, Vec::new(), 0).curve(metre)),
        Pacing::Normal => Pace::Steady { gait: actor.gait(), own_speed },
        _ => Pace::Steady { gait: pacing.steady_gait(), own_speed },
    }
}

/// One walk of many takes a second at least, or an action could go round for ever within one.
pub fn seconds(actor: Actor) -> Time {
    let aim = actor.npc.aim();
    let length = match aim.via {
        Some(_) => geometry::length(points(actor)),
        None => actor.npc.position().zip(aim.goal).map_or(0.0, |(from, to)| from.distance(to)),
    };
    let seconds = whole_seconds(pace(actor).seconds(length) * actor.tables.time_scale());
    seconds.max(matches!(aim.leg, Leg::Numbered { .. }).into())
}

fn is_on_a_walk(actor: Actor) -> bool {
    matches!(actor.npc.stage(), Some(Stage::Approach | Stage::Follow))
}

/// Whether it is on a walk that still takes time.
pub fn is_walking(actor: Actor) -> bool {
    is_on_a_walk(actor) && (actor.now() + 1..NEVER).contains(&actor.ends_at())
}

/// How far along its walk the NPC is at that time, and how many of the walk's points it has passed.
pub fn progress(actor: Actor, time: Time) -> Option<(Point, usize)> {
    let since = actor.npc.task()?.since;
    let (time, ends_at) = actor.hold().map_or((time, actor.ends_at()), |hold| (hold.since, hold.stage_ends_at));
    let (gone, whole) = (time - since, ends_at.saturating_sub(since));
    let share = match whole {
        ..=0 => 0.0,
        _ if gone >= whole => 1.0,
        // The shape of a walk does not depend on the NPC's speed.
        _ => pace_at(actor, 1.0).share_covered(geometry::length(points(actor)), gone as f64 / whole as f64),
    };
    geometry::along(points(actor), share)
}

pub fn position_at(actor: Actor, time: Time) -> Option<Point> {
    if is_on_a_walk(actor) { progress(actor, time).map(|(point, _)| point) } else { actor.npc.position() }
}

pub fn position(actor: Actor) -> Option<Point> {
    position_at(actor, actor.now())
}

/// None unless it is walking inside a location.
pub fn gait(actor: Actor) -> Option<Gait> {
    let left = position(actor).zip(actor.npc.aim().goal).map_or(0.0, |(here, goal)| here.distance(goal));
    let is_on_its_way = actor.npc.stage() == Some(Stage::Approach) || is_walking(actor);
    (is_on_its_way && !actor.npc.is_held()).then(|| pace_at(actor, 1.0).gait(left))
}

/// The point that it is walking toward.
pub fn next_point(actor: Actor) -> Option<Point> {
    let (_, passed) = progress(actor, actor.now()).filter(|_| is_walking(actor))?;
    points(actor).nth(passed)
}
