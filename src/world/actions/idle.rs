//! `idle`: stop and stay. As a block's own step it first goes to the block's `position`, and roams within its `radius`.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::geometry;
use crate::world::state::{Aim, Leg};

pub struct Idle;

impl Behaviour for Idle {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let Some(duty) = scene.npc.duty.filter(|_| scene.cursor.chain.is_none()) else { return Ok(Plan::NOTHING) };
        let (block, world) = (scene.world.block_of(duty), scene.world);
        let roams = block.radius > 0.0 && scene.is_last_action();
        let aim = match block.position.or(world.entrance(duty.location).filter(|_| roams)) {
            Some(centre) if roams => {
                let goal = geometry::point_around(centre, block.radius, scene.draw(0), scene.draw(1));
                Aim { goal: Some(goal), leg: Leg::Roam, ..Aim::NOTHING }
            }
            Some(spot) if scene.npc.position != Some(spot) => Aim { goal: Some(spot), ..Aim::NOTHING },
            _ => return Ok(Plan::NOTHING),
        };
        scene.at(duty.location, || Ok(Plan::Walk(aim)))
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
