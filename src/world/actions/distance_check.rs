//! `distance_check`: run one chain while the target is near, and another while it is far.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::Aim;

pub struct DistanceCheck;

impl Behaviour for DistanceCheck {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        Ok(Plan::Branch { is_near: scene.is_target_near() })
    }

    fn cancel(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {
        // It is the branch's action that is under way.
    }
}
