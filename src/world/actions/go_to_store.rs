//! `go_to_store`: go to the display table that `wander` found.

use super::behaviour::Behaviour;
use super::plan::Plan;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::shop;

pub struct GoToStore;

impl Behaviour for GoToStore {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let items = &scene.actor.tables.items;
        let Some(purchase) = shop::purchase(scene)? else { return Ok(Plan::walk_to(None)) };
        let (table, location) = shop::lying_item(items, &purchase.table)?;
        Plan::at(scene, location, || Ok(Plan::walk_to(items.position(table))))
    }
}
