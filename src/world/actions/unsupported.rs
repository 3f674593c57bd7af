//! The actions that `ResolveActivity` passes on to a game, but that a world does not run.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::{Aim, Cause};

pub struct Unsupported;

impl Behaviour for Unsupported {
    fn plan(&self, _scene: &Scene) -> Result<Plan, Miss> {
        Err(Miss::new(Cause::Unsupported, "a world cannot run this action"))
    }

    fn cancel(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {
        // It never begins.
    }
}
