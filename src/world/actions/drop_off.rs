//! `drop_off`: put down a carried match, if there is one.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::{Aim, Target};

pub struct DropOff;

impl Behaviour for DropOff {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let search = scene.search()?;
        Ok(match search.carried(scene.npc) {
            Some(item) => Plan::Handle(Aim { target: Some(Target::Item(item)), ..Aim::default() }),
            None if scene.world.is_the_games(search.location) => Plan::Handle(Aim::default()),
            None => Plan::NOTHING,
        })
    }

    fn arrive(&self, world: &mut World, npc: NpcId, aim: Aim) {
        if let Some(item) = aim.item() {
            world.put_down(npc, item);
            // It is anybody's now, and may be gone before the endpoint is over.
            let npc = world.npc_mut(npc);
            (npc.task.aim.target, npc.beside) = (None, None);
        }
    }

    fn cancel(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {
        // The item changes hands only on arrival, so it is still carried.
    }
}
