//! `grab_item`: take the item that `wander` reserved, going up to it if it is out of reach.

use super::behaviour::{Behaviour, Effect};
use super::plan::Plan;
use crate::problem::quoted;
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::shop;
use crate::world::tables::Aim;

pub struct GrabItem;

impl Behaviour for GrabItem {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (tables, npc) = (scene.actor.tables, scene.actor.id);
        let Some(purchase) = shop::purchase(scene)? else { return Ok(Plan::Handle(Aim::NOTHING)) };
        if shop::carried_goods(&tables.items, npc, purchase).is_some() {
            return Ok(Plan::NOTHING);
        }
        let (item, location) = shop::lying_item(&tables.items, &purchase.item)?;
        let Some(claim) = tables.claims.of(npc).find(|claim| claim.item == item) else {
            return Err(PlanError::new(Cause::NoFreeSlot, format!("{} is no longer reserved", quoted(&purchase.item))));
        };
        Plan::at(scene, location, || Ok(Plan::handle_at(scene, item, Aim::at(item, Some(claim.index)))))
    }

    fn on_arrival(&self, _scene: &Scene, aim: &Aim) -> Vec<Effect> {
        aim.item().map(Effect::Take).into_iter().collect()
    }
}
