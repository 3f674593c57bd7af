//! `locate_random`: go to any one match.

use super::behaviour::{Behaviour, Traits};
use super::plan::Plan;
use crate::content::defs::Action;
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};

pub struct LocateRandom;

impl Behaviour for LocateRandom {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let search = self.search(scene)?;
        Plan::at(scene, search.location, || match search.pick(scene.draw(0)) {
            Some(slot) => Ok(Plan::use_slot(scene, slot)),
            None => Plan::without_item(scene, &search, search.best().err().unwrap_or(Cause::NoMatch), false),
        })
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits::FETCHING
    }
}
