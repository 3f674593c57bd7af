//! `patrol`: one walk to each waypoint in turn, with the endpoint at each.

use super::behaviour::{Behaviour, Reach};
use super::plan::Plan;
use crate::content::defs::{Point, Waypoint};
use crate::motion;
use crate::motion::Steering;
use crate::world::queries::cursor::fallback_depth;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::tables::{Aim, Leg, Occasion, Pacing, PatrolProgress, Stage};

pub struct Patrol;

impl Behaviour for Patrol {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (actor, patrol) = (scene.actor, patrol(scene));
        let (curve, count) = (patrol.curve(actor.content().units_per_metre), patrol.waypoints.len());
        // A fallback must come to an end.
        let stay = if fallback_depth(actor).is_some() { Plan::NOTHING } else { Plan::Stop };
        let Some(&waypoint) = patrol.waypoints.get(patrol.index) else { return Ok(stay) };
        Plan::at(scene, scene.site()?, || {
            let here = actor.npc.position();
            let is_at = |waypoint: &Point| here.is_some_and(|here| curve.stop_point(here, *waypoint).is_none());
            if patrol.loops && scene.action.endpoint.is_none() && patrol.waypoints.iter().all(is_at) {
                return Ok(stay);
            }
            // Stopping on the line from the waypoint before makes every round the same, so that none need be stepped.
            let before = Some(patrol.waypoints[(patrol.index + count - 1) % count]).filter(is_at);
            let stop_from = |from| curve.stop_point(from, waypoint);
            let goal = here.map_or(Some(waypoint), |here| {
                stop_from(here).map(|own| before.and_then(stop_from).unwrap_or(own)).or(Some(here))
            });
            let next = ((patrol.index + 1) % count) as u16;
            let leg = Leg::Numbered { next, is_endless: patrol.loops, is_in_vain: false };
            Ok(Plan::Walk(Aim { goal, leg, pacing: Pacing::PatrolCurve, ..Aim::NOTHING }))
        })
    }

    fn reach(&self, _scene: &Scene) -> Reach {
        Reach::Own
    }

    fn progress(&self, scene: &Scene) -> Option<PatrolProgress> {
        let Leg::Numbered { next, is_endless, .. } = scene.actor.npc.aim().leg else { return None };
        let occasion = if is_endless { Occasion::Any } else { scene.actor.npc.occasion() };
        Some(PatrolProgress { cursor: scene.cursor.identity(), next, occasion })
    }

    fn steering(&self, scene: &Scene) -> Option<Steering> {
        Some(Steering::Patrol(patrol(scene)))
    }

    fn remark(&self, scene: &Scene) -> Option<String> {
        let words =
            if patrol(scene).waypoints.is_empty() { "has no waypoint here" } else { "is at all of its waypoints" };
        (scene.actor.npc.stage() == Some(Stage::Stopped)).then(|| format!("`patrol` {words}"))
    }
}

/// Empty slots are dropped, and so are names that the site lacks.
fn patrol(scene: &Scene) -> motion::Patrol {
    let (npc, named) = (scene.actor.npc, scene.site().ok().map(|site| scene.actor.tables.map.waypoints(site)));
    let position = |waypoint: &Waypoint| match waypoint {
        Waypoint::Point(point) => Some(*point),
        Waypoint::Name(name) => named?.get(name).copied(),
    };
    let waypoints: Vec<Point> = scene.action.waypoints.iter().flatten().flatten().filter_map(position).collect();
    let index = npc.under_way().next_point(scene.cursor, npc.occasion()).filter(|next| *next < waypoints.len());
    motion::Patrol::of(scene.action, waypoints, index.unwrap_or(0))
}
