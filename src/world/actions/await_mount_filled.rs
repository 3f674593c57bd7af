//! `await_mount_filled`: in progress while the current mount has an empty seat.

use super::behaviour::{Behaviour, Traits};
use super::plan::Plan;
use crate::content::defs::Action;
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::tables::Posture;

pub struct AwaitMountFilled;

impl Behaviour for AwaitMountFilled {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let tables = scene.actor.tables;
        match scene.actor.posture() {
            Posture::Seated(Some(seat)) if !tables.claims.is_filled(&tables.items, seat.item) => {
                Ok(Plan::AwaitFullMount)
            }
            Posture::Seated(_) => Ok(Plan::NOTHING),
            Posture::Standing => Err(PlanError::new(Cause::NoMatch, "the NPC is not seated; `mount` first")),
        }
    }

    fn traits(&self, _action: &Action) -> Traits {
        Traits { watches_holders: true, ..Traits::PLAIN }
    }
}
