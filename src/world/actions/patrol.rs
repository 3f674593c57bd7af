//! `patrol`: one walk to each waypoint in turn, with the endpoint at each.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::content::defs::{Point, Waypoint};
use crate::motion;
use crate::world::World;
use crate::world::state::{Aim, Leg, Occasion, Stage};

pub struct Patrol;

impl Scene<'_> {
    /// Empty slots are dropped, and so are names that the site lacks.
    pub fn patrol(&self) -> motion::Patrol {
        let named = self.site().ok().map(|site| self.world.content.waypoints(site));
        let position = |waypoint: &Waypoint| match waypoint {
            Waypoint::Point(point) => Some(*point),
            Waypoint::Name(name) => named?.get(name).copied(),
        };
        let waypoints: Vec<Point> = self.action.waypoints.iter().flatten().flatten().filter_map(position).collect();
        let bookmark = self.npc.rare().bookmarks.iter().find(|it| it.cursor == self.cursor.identity());
        let bookmark = bookmark.filter(|it| [Occasion::Any, self.npc.occasion()].contains(&it.occasion));
        let index = bookmark.map(|it| usize::from(it.next)).filter(|next| *next < waypoints.len());
        motion::Patrol::of(self.action, waypoints, index.unwrap_or(0))
    }
}

impl Behaviour for Patrol {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let patrol = scene.patrol();
        let (curve, count) = (patrol.curve(scene.world.content.units_per_metre), patrol.waypoints.len());
        // A fallback must come to an end.
        let stay = if scene.world.fallback_depth(scene.npc).is_some() { Plan::NOTHING } else { Plan::Stop };
        let Some(&waypoint) = patrol.waypoints.get(patrol.index) else { return Ok(stay) };
        scene.at(scene.site()?, || {
            let here = scene.npc.position;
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
            let leg = Leg::Waypoint { next: ((patrol.index + 1) % count) as u16, loops: patrol.loops };
            Ok(Plan::Walk(Aim { goal, leg, ..Aim::NOTHING }))
        })
    }

    fn arrive(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.npc_mut(npc).pass_waypoint();
    }

    fn remark(&self, scene: &Scene) -> Option<String> {
        let words =
            if scene.patrol().waypoints.is_empty() { "has no waypoint here" } else { "is at all of its waypoints" };
        (scene.npc.stage() == Some(Stage::Stopped)).then(|| format!("`patrol` {words}"))
    }

    fn cancel(&self, world: &mut World, id: NpcId, _aim: Aim) {
        world.stop_walking(id);
        // A walk that ends in this very second has reached its waypoint.
        let npc = world.npc(id);
        if npc.stage() == Some(Stage::Approach) && !npc.is_embodied && npc.ends_at <= world.now() {
            world.npc_mut(id).pass_waypoint();
        }
    }
}
