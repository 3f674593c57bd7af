//! `dismount`: stand up. One who stands already passes.

use super::behaviour::{Behaviour, Reach};
use super::plan::Plan;
use crate::world::queries::scene::{PlanError, Scene};

pub struct Dismount;

impl Behaviour for Dismount {
    fn plan(&self, _scene: &Scene) -> Result<Plan, PlanError> {
        Ok(Plan::StandUp)
    }

    fn reach(&self, _scene: &Scene) -> Reach {
        Reach::Sure
    }
}
