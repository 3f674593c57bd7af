//! `go_to_interrupt_target`: go to the mark or use spot that the interrupt gave.

use super::behaviour::{Behaviour, Traits};
use super::plan::Plan;
use crate::content::defs::Action;
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::Search;
use crate::world::tables::{InterruptTarget, ItemRequirement};

pub struct GoToInterruptTarget;

impl Behaviour for GoToInterruptTarget {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (actor, tables) = (scene.actor, scene.actor.tables);
        let interrupt = actor.interrupt().ok_or_else(|| PlanError::new(Cause::NoMatch, "there is no interrupt"))?;
        match interrupt.target {
            Some(InterruptTarget::Marks(location, _)) => {
                let mark = actor.mark().ok_or_else(|| PlanError::new(Cause::NoFreeSlot, "every mark is taken"))?;
                Plan::at(scene, location, || Ok(Plan::walk_to(Some(mark.position))))
            }
            Some(InterruptTarget::Item(item)) => {
                let carried = || PlanError::new(Cause::Unreachable, "somebody is carrying the interrupt's item");
                let (location, search) = (tables.items.lies_at(item).ok_or_else(carried)?, self.search(scene)?);
                let detail = "the interrupt's item is taken, or is somebody else's";
                let taken = |cause| PlanError { wants_item: true, ..PlanError::new(cause, detail) };
                Plan::at(scene, location, || Ok(Plan::use_slot(scene, search.try_item(item).map_err(taken)?)))
            }
            None => Err(PlanError::new(Cause::NoMatch, "the interrupt has no target")),
        }
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits::FETCHING
    }

    fn search<'a>(&self, scene: &Scene<'a>) -> Result<Search<'a>, PlanError> {
        match scene.actor.interrupt().and_then(|interrupt| interrupt.target.as_ref()) {
            Some(InterruptTarget::Item(item)) => scene.search(ItemRequirement::Exactly(*item)),
            _ => scene.search(ItemRequirement::Anything),
        }
    }
}
