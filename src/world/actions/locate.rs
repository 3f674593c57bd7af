//! `locate` and `locate_in_zone`: go to the nearest match, anywhere or within a zone.

use super::behaviour::{Behaviour, Reach, Traits};
use super::plan::Plan;
use crate::content::defs::Action;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::tables::Aim;

pub struct Locate;

impl Behaviour for Locate {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (search, claim) = (self.search(scene)?, scene.step_claim());
        if claim.is_none()
            && scene.action.zone.is_none()
            && let Some(item) = search.carried()
        {
            return Ok(Plan::Here(Aim::at(item, None)));
        }
        Plan::at(scene, search.location, || match claim.map_or_else(|| search.best(), Ok) {
            Ok(slot) => Ok(Plan::use_slot(scene, slot)),
            Err(cause) => Plan::without_item(scene, &search, cause, false),
        })
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits { wants_the_nearest: true, ..Traits::FETCHING }
    }

    fn reach(&self, scene: &Scene) -> Reach {
        if scene.step_claim().is_some() { Reach::SureAtItsClaim } else { Reach::Shared }
    }
}
