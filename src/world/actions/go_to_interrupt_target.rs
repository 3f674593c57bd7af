//! `go_to_interrupt_target`: go to the mark or use spot that the interrupt gave.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::{Aim, Cause, InterruptTarget, Whereabouts};

pub struct GoToInterruptTarget;

impl Behaviour for GoToInterruptTarget {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let world = scene.world;
        let Some(interrupt) = world.interrupt_of(scene.npc) else {
            return Err(Miss::new(Cause::NoMatch, "there is no interrupt"));
        };
        match interrupt.target {
            Some(InterruptTarget::Marks(location, _)) => {
                let mark =
                    world.mark_of(scene.id).ok_or_else(|| Miss::new(Cause::NoFreeSlot, "every mark is taken"))?;
                scene.at(location, || Ok(Plan::walk_to(Some(mark.position))))
            }
            Some(InterruptTarget::Item(item)) => {
                let Whereabouts::At(location, _) = world.whereabouts(item) else {
                    return Err(Miss::new(Cause::Unreachable, "somebody is carrying the interrupt's item"));
                };
                let search = scene.search()?;
                scene.at(location, || match search.try_item(item) {
                    Ok(slot) => Ok(scene.go_to(slot, scene.is_done_seated(slot))),
                    Err(cause) => Err(Miss {
                        cause,
                        detail: "the interrupt's item is taken, or is somebody else's".into(),
                        wants_item: true,
                    }),
                })
            }
            None => Err(Miss::new(Cause::NoMatch, "the interrupt has no target")),
        }
    }

    fn cancel(&self, world: &mut World, npc: NpcId, aim: Aim) {
        world.stop_walking(npc);
        world.give_up_target(npc, aim);
    }
}
