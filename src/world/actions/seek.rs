//! `seek`: go to a point, item, NPC or game object. `chase.rs` keeps it aimed.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::problem::quoted;
use crate::world::World;
use crate::world::state::{Aim, Leg, Stage};

pub struct Seek;

impl Behaviour for Seek {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let Ok(sight) = scene.sight() else { return Ok(Plan::Stop) };
        let aim = Aim { goal: scene.stop_short_of(sight.position), leg: Leg::Chase, ..Aim::NOTHING };
        let has_arrived = aim.goal.is_none() && sight.position.is_some();
        // A chain of one seek has nothing to do until the target moves.
        let is_the_whole_lap = scene.world.actions_at(scene.npc, scene.cursor).len() == 1
            && scene.cursor.chain.is_some_and(|chain| scene.world.repeating_chain(scene.npc) == Some(chain))
            && scene.action.endpoint.is_none();
        scene.at(sight.location, || {
            Ok(match has_arrived {
                _ if sight.is_on_a_road => Plan::Stop,
                _ if scene.action.follow == Some(true) => Plan::Follow(aim),
                true if is_the_whole_lap => Plan::Stop,
                true => Plan::NOTHING,
                false => Plan::Walk(aim),
            })
        })
    }

    fn begin(&self, world: &mut World, npc: NpcId, aim: Aim) {
        if aim.leg == Leg::Chase {
            let target = world.current_scene(npc).and_then(|scene| scene.sight().ok()?.position);
            world.npc_mut(npc).rare_mut().last_seen = target;
        }
    }

    fn remark(&self, scene: &Scene) -> Option<String> {
        match scene.sight() {
            Err(why) => Some(format!("the target of `seek` is missing: {why}")),
            Ok(sight) if sight.is_on_a_road => Some(format!(
                "the target of `seek` is on the way to {}",
                quoted(scene.world.location_name(sight.location))
            )),
            Ok(sight) if !scene.npc.is_at(sight.location) => Some(format!(
                "going after the target of `seek`, to {}",
                quoted(scene.world.location_name(sight.location))
            )),
            Ok(_) => {
                let is_at_rest = matches!(scene.npc.stage(), Some(Stage::Stopped | Stage::Follow))
                    && !scene.world.is_walking(scene.npc);
                is_at_rest.then(|| "`seek` has reached its target".to_owned())
            }
        }
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
