//! `look_at`: stay and face the item that `wander` found.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::Aim;

pub struct LookAt;

impl Behaviour for LookAt {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        scene.purchase().map(|_| Plan::NOTHING)
    }

    fn cancel(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {
        // The reservation is the chain's, and ends with it.
    }
}
