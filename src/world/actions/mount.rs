//! `mount`: claim a seat, walk to it and sit. One who sits on a match already stays there.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::Aim;

pub struct Mount;

impl Behaviour for Mount {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let search = scene.search()?;
        scene.at(search.location, || {
            let seat = scene.npc.seat().filter(|seat| search.try_item(seat.item).is_ok());
            match scene.step_claim().or(seat).map_or_else(|| search.best(), Ok) {
                Ok(slot) => Ok(scene.go_to(slot, Some(true))),
                Err(cause) => scene.without_item(&search, cause, true),
            }
        })
    }

    fn cancel(&self, world: &mut World, npc: NpcId, aim: Aim) {
        world.stop_walking(npc);
        world.give_up_target(npc, aim);
    }
}
