//! `mount`: claim a seat, walk to it and sit. One who sits on a match already stays there.

use super::behaviour::{Behaviour, Reach, Traits};
use super::plan::Plan;
use crate::content::defs::Action;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::Search;
use crate::world::tables::ItemRequirement;

pub struct Mount;

impl Behaviour for Mount {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let search = self.search(scene)?;
        Plan::at(scene, search.location, || {
            let seat = || scene.actor.posture().seat().filter(|seat| search.try_item(seat.item).is_ok());
            match scene.step_claim().or_else(seat).map_or_else(|| search.best(), Ok) {
                Ok(slot) => Ok(Plan::go_to(scene, slot, Some(true))),
                Err(cause) => Plan::without_item(scene, &search, cause, true),
            }
        })
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits { wants_the_nearest: true, ..Traits::FETCHING }
    }

    fn reach(&self, scene: &Scene) -> Reach {
        if scene.step_claim().is_some() { Reach::SureAtItsClaim } else { Reach::Shared }
    }

    /// Whatever has the block's tag will do, with or without seats.
    fn search<'a>(&self, scene: &Scene<'a>) -> Result<Search<'a>, PlanError> {
        let is_for_the_block = scene.action.item.is_none() && scene.blocks_tag().is_some();
        scene.search(if is_for_the_block { ItemRequirement::Anything } else { ItemRequirement::Seats })
    }
}
