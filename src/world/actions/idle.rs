//! `idle`: stop and stay. As a block's own step it first goes to the block's `position`, and roams within its `radius`.

use super::behaviour::{Behaviour, Reach, Stay, Traits};
use super::plan::Plan;
use crate::content::defs::Action;
use crate::world::geometry;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::tables::{Aim, Leg};

pub struct Idle;

impl Behaviour for Idle {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let actor = scene.actor;
        let own_step = actor.npc.duty().zip(actor.block()).filter(|_| scene.cursor.chain.is_none());
        let Some((duty, block)) = own_step else { return Ok(Plan::NOTHING) };
        let aim = match block.position.or(actor.tables.map.entrance(duty.location).filter(|_| roams(scene))) {
            Some(centre) if roams(scene) => {
                let goal = geometry::point_around(centre, block.radius, scene.draw(0), scene.draw(1));
                Aim {
                    goal: Some(goal),
                    leg: Leg::Numbered { next: 0, is_endless: true, is_in_vain: false },
                    ..Aim::NOTHING
                }
            }
            Some(spot) if actor.npc.position() != Some(spot) => Aim { goal: Some(spot), ..Aim::NOTHING },
            _ => return Ok(Plan::NOTHING),
        };
        Plan::at(scene, duty.location, || Ok(Plan::Walk(aim)))
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits { stay: Stay::Rest, ..Traits::PLAIN }
    }

    fn reach(&self, scene: &Scene) -> Reach {
        if roams(scene) { Reach::Shared } else { Reach::Sure }
    }
}

fn roams(scene: &Scene) -> bool {
    scene.cursor.chain.is_none()
        && scene.actor.block().is_some_and(|block| block.radius > 0.0)
        && scene.is_last_action()
}
