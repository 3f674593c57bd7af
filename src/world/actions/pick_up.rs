//! `pick_up`: take a carried match in hand, else one within arm's reach. It does not cross the room.

use super::behaviour::{Behaviour, Effect, Traits};
use super::plan::Plan;
use crate::content::defs::Action;
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::Search;
use crate::world::tables::{Aim, ItemRequirement, Slot};

pub struct PickUp;

impl Behaviour for PickUp {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let search = self.search(scene)?;
        if let Some(item) = search.carried() {
            let is_in_hand = scene.actor.carried().last() == Some(&item);
            return Ok(if is_in_hand { Plan::Here(Aim::at(item, None)) } else { Plan::Handle(Aim::at(item, None)) });
        }
        if let Some(slot) = within_reach(scene, &search) {
            return Ok(Plan::Handle(Aim::at(slot.item, Some(slot.index))));
        }
        match search.best() {
            Ok(_) => Err(PlanError::new(Cause::Unreachable, "no free match is within arm's reach; `locate` one first")),
            Err(cause) => Plan::without_item(scene, &search, cause, false).map(|_| Plan::Handle(Aim::NOTHING)),
        }
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits::FETCHING
    }

    fn search<'a>(&self, scene: &Scene<'a>) -> Result<Search<'a>, PlanError> {
        let here = scene.actor.npc.location().map_or_else(|| scene.site(), Ok)?;
        Ok(scene.search_in(here, ItemRequirement::Portable))
    }

    fn on_arrival(&self, _scene: &Scene, aim: &Aim) -> Vec<Effect> {
        aim.item().map(Effect::Take).into_iter().collect()
    }
}

/// The nearest that it has claimed, else the nearest that nobody has.
fn within_reach(scene: &Scene, search: &Search) -> Option<Slot> {
    let (tables, npc) = (scene.actor.tables, scene.actor.id);
    let is_unshared = |slot: Slot| !tables.claims.is_held_by_another(&tables.items, slot.item, npc);
    let is_in_reach =
        |slot: &Slot| scene.actor.npc.journey().is_none() && scene.distance_to(slot.item) <= scene.arms_reach();
    let claimed = search.held_items().into_iter().filter_map(|item| search.try_item(item).ok());
    let claimed = claimed.filter(|slot| is_unshared(*slot) && is_in_reach(slot));
    let nearest_claimed = claimed.min_by_key(|slot| scene.distance_to(slot.item).to_bits());
    nearest_claimed.or_else(|| search.nearest(is_unshared).filter(is_in_reach))
}
