//! `pick_up`: take a carried match in hand, else one within arm's reach. It does not cross the room.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::{Aim, Cause, Target, Whereabouts};

pub struct PickUp;

impl Behaviour for PickUp {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let (world, npc) = (scene.world, scene.npc);
        let handle = |item, slot| Aim { target: Some(Target::Item(item)), slot, ..Aim::default() };
        let search = scene.search()?;
        if let Some(item) = search.carried(npc) {
            let is_in_hand = npc.rare().carried.last() == Some(&item);
            return Ok(if is_in_hand { Plan::Here(handle(item, None)) } else { Plan::Handle(handle(item, None)) });
        }
        let (reach, distance) = (world.arms_reach(), |item| world.distance_to_item(npc.position, item));
        let mut within_reach = search.all();
        within_reach.retain(|slot| {
            npc.journey.is_none() && distance(slot.item) <= reach && !world.is_held_by_another(slot.item, scene.id)
        });
        let nearest = within_reach
            .into_iter()
            .min_by_key(|slot| (!npc.claims().any(|claim| claim == *slot), distance(slot.item).to_bits()));
        match (nearest, search.best()) {
            (Some(slot), _) => Ok(Plan::Handle(handle(slot.item, Some(slot.index)))),
            (None, Ok(_)) => {
                Err(Miss::new(Cause::Unreachable, "no free match is within arm's reach; `locate` one first"))
            }
            (None, Err(cause)) => scene.without_item(&search, cause, false).map(|_| Plan::Handle(Aim::default())),
        }
    }

    fn arrive(&self, world: &mut World, npc: NpcId, aim: Aim) {
        let Some(item) = aim.item() else { return };
        // Somebody may have taken another of its slots meanwhile.
        world.clear_item(item, Some(npc), "somebody picked the item up");
        world.let_go_of(npc, item);
        world.relocate(item, Whereabouts::Carried(npc));
    }

    fn cancel(&self, world: &mut World, npc: NpcId, aim: Aim) {
        world.stop_walking(npc);
        world.give_up_target(npc, aim);
    }
}
