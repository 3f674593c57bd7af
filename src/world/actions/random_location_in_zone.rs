//! `random_location_in_zone`: go to any point inside a zone.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::geometry;
use crate::world::state::Aim;

pub struct RandomLocationInZone;

impl Behaviour for RandomLocationInZone {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let (location, zone) = scene.zone()?;
        scene.at(location, || {
            Ok(Plan::walk_to(zone.and_then(|zone| geometry::point_inside(zone, scene.draw(0), scene.draw(1)))))
        })
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
