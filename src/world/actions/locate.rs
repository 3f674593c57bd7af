//! `locate` and `locate_in_zone`: go to the nearest match, anywhere or within a zone.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::{Aim, Target};

pub struct Locate;

impl Behaviour for Locate {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let search = scene.search()?;
        if let Some(item) =
            search.carried(scene.npc).filter(|_| scene.action.zone.is_none() && scene.step_claim().is_none())
        {
            return Ok(Plan::Here(Aim { target: Some(Target::Item(item)), ..Aim::default() }));
        }
        scene.at(search.location, || match scene.step_claim().map_or_else(|| search.best(), Ok) {
            Ok(slot) => Ok(scene.go_to(slot, scene.is_done_seated(slot))),
            Err(cause) => scene.without_item(&search, cause, false),
        })
    }

    fn cancel(&self, world: &mut World, npc: NpcId, aim: Aim) {
        world.stop_walking(npc);
        world.give_up_target(npc, aim);
    }
}
