//! `follow_route` and `follow_route_reverse`: walk a route, in or against its order.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::content::defs::ActionKind;
use crate::world::World;
use crate::world::state::{Aim, Cause};

pub struct FollowRoute;

impl Behaviour for FollowRoute {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let (location, route) =
            scene.part(("route", Cause::NoMatch), scene.action.route.as_ref(), |it| &it.routes, |it| &it.id)?;
        let is_reversed = scene.action.action == ActionKind::FollowRouteReverse;
        let aim = route.map(|(index, route)| Aim {
            goal: if is_reversed { route.points.first() } else { route.points.last() }.copied(),
            via: Some((index as u16, is_reversed)),
            ..Aim::default()
        });
        scene.at(location, || Ok(Plan::Walk(aim.unwrap_or_default())))
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
