//! `locate_random`: go to any one match.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::{Aim, Cause};

pub struct LocateRandom;

impl Behaviour for LocateRandom {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let search = scene.search()?;
        scene.at(search.location, || match scene.pick(0, &search.all()) {
            Some(slot) => Ok(scene.go_to(slot, scene.is_done_seated(slot))),
            None => scene.without_item(&search, search.best().err().unwrap_or(Cause::NoMatch), false),
        })
    }

    fn cancel(&self, world: &mut World, npc: NpcId, aim: Aim) {
        world.stop_walking(npc);
        world.give_up_target(npc, aim);
    }
}
