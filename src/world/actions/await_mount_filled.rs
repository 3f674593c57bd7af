//! `await_mount_filled`: in progress while the current mount has an empty seat.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::{Aim, Cause, Posture};

pub struct AwaitMountFilled;

impl Behaviour for AwaitMountFilled {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        match scene.npc.posture {
            Posture::Seated(Some(seat)) if !scene.world.is_mount_filled(seat.item) => Ok(Plan::AwaitFullMount),
            Posture::Seated(_) => Ok(Plan::NOTHING),
            Posture::Standing => Err(Miss::new(Cause::NoMatch, "the NPC is not seated; `mount` first")),
        }
    }

    fn cancel(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {
        // The wait is only the NPC's stage; nothing else knows of it.
    }
}
