//! `dismount`: stand up. One who stands already passes.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::Aim;

pub struct Dismount;

impl Behaviour for Dismount {
    fn plan(&self, _scene: &Scene) -> Result<Plan, Miss> {
        Ok(Plan::StandUp)
    }

    fn cancel(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {
        // Standing up is one step, and the game is owed its animation however the action ends.
    }
}
