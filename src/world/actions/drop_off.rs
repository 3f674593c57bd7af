//! `drop_off`: put down a carried match, if there is one.

use super::behaviour::{Behaviour, Effect};
use super::plan::Plan;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::Search;
use crate::world::tables::{Aim, ItemRequirement};

pub struct DropOff;

impl Behaviour for DropOff {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let search = self.search(scene)?;
        Ok(match search.carried() {
            Some(item) => Plan::Handle(Aim::at(item, None)),
            None if scene.actor.tables.items.has_no_authored_items(search.location) => Plan::Handle(Aim::NOTHING),
            None => Plan::NOTHING,
        })
    }

    fn search<'a>(&self, scene: &Scene<'a>) -> Result<Search<'a>, PlanError> {
        scene.search(ItemRequirement::Portable)
    }

    fn on_arrival(&self, _scene: &Scene, aim: &Aim) -> Vec<Effect> {
        aim.item().into_iter().flat_map(|item| [Effect::PutDown(item), Effect::ForgetTarget]).collect()
    }
}
