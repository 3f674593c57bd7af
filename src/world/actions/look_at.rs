//! `look_at`: stay and face the item that `wander` found.

use super::behaviour::{Behaviour, Stay, Traits};
use super::plan::Plan;
use crate::content::defs::Action;
use crate::time::MINUTE;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::shop;

pub struct LookAt;

impl Behaviour for LookAt {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        shop::purchase(scene).map(|_| Plan::NOTHING)
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits { stay: Stay::Seconds(MINUTE), faces_its_target: true, ..Traits::PLAIN }
    }
}
