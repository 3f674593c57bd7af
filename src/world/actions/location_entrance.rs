//! `location_entrance`: go to the entrance of the workplace, of home, or by default of the block's location or a need's home.

use super::behaviour::{Behaviour, Reach};
use super::plan::Plan;
use crate::content::defs::Ownership;
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::workplace;

pub struct LocationEntrance;

impl Behaviour for LocationEntrance {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let actor = scene.actor;
        let lacking = |place| PlanError::new(Cause::NoMatch, format!("the NPC has no {place}"));
        let location = match scene.action.ownership {
            Some(Ownership::Work) => workplace(actor).ok_or_else(|| lacking("workplace"))?,
            Some(Ownership::Home) => actor.places().home.ok_or_else(|| lacking("home"))?,
            _ if scene.action.location.is_some() => scene.site()?,
            _ if let Some(home) = actor.npc.need().and_then(|_| actor.places().home) => home,
            _ => scene.site()?,
        };
        Plan::at(scene, location, || Ok(Plan::walk_to(actor.tables.map.entrance(location))))
    }

    fn reach(&self, scene: &Scene) -> Reach {
        let names_a_place = matches!(scene.action.ownership, Some(Ownership::Work | Ownership::Home));
        if names_a_place || scene.actor.npc.need().is_some() { Reach::Own } else { Reach::Sure }
    }
}
