//! `random_location_in_zone`: go to any point inside a zone.

use super::behaviour::Behaviour;
use super::plan::Plan;
use crate::world::geometry;
use crate::world::queries::scene::{PlanError, Scene};

pub struct RandomLocationInZone;

impl Behaviour for RandomLocationInZone {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (location, zone) = scene.zone()?;
        let goal = || zone.and_then(|zone| geometry::point_inside(zone, scene.draw(0), scene.draw(1)));
        Plan::at(scene, location, || Ok(Plan::walk_to(goal())))
    }
}
