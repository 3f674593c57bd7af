//! `go_to_store`: go to the display table that `wander` found.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::Aim;

pub struct GoToStore;

impl Behaviour for GoToStore {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let Some(purchase) = scene.purchase()? else { return Ok(Plan::walk_to(None)) };
        let (table, location) = scene.world.lying_item(&purchase.table)?;
        scene.at(location, || Ok(Plan::walk_to(scene.world.point_of(table, None))))
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
