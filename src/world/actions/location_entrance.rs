//! `location_entrance`: go to the entrance of the workplace, of home, or by default of the block's location or a need's home.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::content::defs::Ownership;
use crate::world::World;
use crate::world::state::{Aim, Cause};

pub struct LocationEntrance;

impl Behaviour for LocationEntrance {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let lacking = |place| Miss::new(Cause::NoMatch, format!("the NPC has no {place}"));
        let location = match scene.action.ownership {
            Some(Ownership::Work) => scene.world.workplace(scene.id).ok_or_else(|| lacking("workplace"))?,
            Some(Ownership::Home) => scene.world.content.npcs[scene.id].places.home.ok_or_else(|| lacking("home"))?,
            _ if let Some(home) = scene.npc.need().and(scene.world.content.npcs[scene.id].places.home) => home,
            _ => scene.site()?,
        };
        scene.at(location, || Ok(Plan::walk_to(scene.world.entrance(location))))
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
