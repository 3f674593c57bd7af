//! `grab_item`: take the item that `wander` reserved, going up to it if it is out of reach.

use super::pick_up::PickUp;
use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::problem::quoted;
use crate::world::World;
use crate::world::state::{Aim, Cause, Target};

pub struct GrabItem;

impl Behaviour for GrabItem {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let world = scene.world;
        let Some(purchase) = scene.purchase()? else { return Ok(Plan::Handle(Aim::NOTHING)) };
        if world.carried_purchase(scene.id, purchase).is_some() {
            return Ok(Plan::NOTHING);
        }
        let (item, location) = world.lying_item(&purchase.item)?;
        let Some(claim) = scene.npc.claims().find(|claim| claim.item == item) else {
            return Err(Miss::new(Cause::NoFreeSlot, format!("{} is no longer reserved", quoted(&purchase.item))));
        };
        let aim = Aim { target: Some(Target::Item(item)), slot: Some(claim.index), ..Aim::NOTHING };
        scene.at(location, || Ok(scene.handle_at(item, aim)))
    }

    fn arrive(&self, world: &mut World, npc: NpcId, aim: Aim) {
        PickUp.arrive(world, npc, aim);
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
