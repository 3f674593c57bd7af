//! `follow_route` and `follow_route_reverse`: walk a route, in or against its order.

use super::behaviour::{Behaviour, Reach};
use super::plan::Plan;
use crate::content::defs::ActionKind;
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::under_way::resumes_at;
use crate::world::tables::{Aim, PatrolProgress, Via};

pub struct FollowRoute;

impl Behaviour for FollowRoute {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (location, route) =
            scene.part(("route", Cause::NoMatch), scene.action.route.as_ref(), |it| &it.routes, |it| &it.id)?;
        let is_reversed = scene.action.action == ActionKind::FollowRouteReverse;
        let aim = route.map(|(index, route)| Aim {
            goal: if is_reversed { route.points.first() } else { route.points.last() }.copied(),
            via: Some(Via {
                route: index as u16,
                is_reversed,
                points_done: resumes_at(scene).filter(|it| *it < route.points.len()).unwrap_or(0) as u16,
            }),
            ..Aim::NOTHING
        });
        Plan::at(scene, location, || Ok(Plan::Walk(aim.unwrap_or_default())))
    }

    fn reach(&self, _scene: &Scene) -> Reach {
        Reach::Own
    }

    fn progress(&self, scene: &Scene) -> Option<PatrolProgress> {
        let (cursor, occasion) = (scene.cursor.identity(), scene.actor.npc.occasion());
        resumes_at(scene).map(|_| PatrolProgress { cursor, next: 0, occasion })
    }
}
