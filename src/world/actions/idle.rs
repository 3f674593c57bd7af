//! `idle`: stop and stay.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::Aim;

pub struct Idle;

impl Behaviour for Idle {
    fn plan(&self, _scene: &Scene) -> Result<Plan, Miss> {
        Ok(Plan::NOTHING)
    }

    fn cancel(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {
        // It holds nothing and goes nowhere.
    }
}
