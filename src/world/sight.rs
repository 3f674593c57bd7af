//! Where the target of a `seek` or `distance_check` is.

use super::World;
use super::actions::Scene;
use super::attention::Subject;
use super::state::{Cursor, Npc, Phase, Whereabouts};
use crate::content::defs::{Point, Target};
use crate::content::{LocationId, NpcId};
use crate::problem::quoted;

#[derive(Clone, Copy)]
pub struct Sight {
    /// For an NPC on a road, the end of that.
    pub location: LocationId,
    pub is_on_a_road: bool,
    pub position: Option<Point>,
    /// The target, if it is an NPC who is walking.
    pub walker: Option<NpcId>,
}

impl Sight {
    pub fn is_within_view_of(&self, npc: &Npc) -> bool {
        npc.is_at(self.location) && !self.is_on_a_road
    }
}

impl Scene<'_> {
    /// The error says why the target is missing.
    pub fn sight(&self) -> Result<Sight, String> {
        let world = self.world;
        let still = |location, position| Sight { location, is_on_a_road: false, position, walker: None };
        match &self.action.target {
            Some(Target { item: Some(name), .. }) => match world.find_item(name).map(|item| world.whereabouts(item)) {
                Some(Whereabouts::At(location, position)) => Ok(still(location, position)),
                Some(Whereabouts::Carried(npc)) => {
                    Err(format!("{} carries {}", quoted(world.npc_name(npc)), quoted(name)))
                }
                _ => Err(format!("item {} has been removed", quoted(name))),
            },
            Some(Target { npc: Some(name), .. }) => {
                let id = world.content.npcs.names.find(name).filter(|id| world.npc(*id).phase != Phase::Despawned);
                let id = id.ok_or_else(|| format!("{} is despawned", quoted(name)))?;
                let npc = world.npc(id);
                Ok(Sight {
                    location: world
                        .destination(id)
                        .or(npc.location)
                        .ok_or_else(|| format!("{} is nowhere", quoted(name)))?,
                    is_on_a_road: npc.journey.is_some(),
                    position: world.position_now(npc),
                    walker: world.is_walking(npc).then_some(id),
                })
            }
            Some(Target { object: Some(name), .. }) => match world.state.objects.get(name) {
                Some(&(location, position)) => Ok(still(location, position)),
                None => Err(format!("the game has not said where {} is", quoted(name))),
            },
            target => Ok(still(self.site().map_err(|miss| miss.detail)?, target.as_ref().and_then(|it| it.point))),
        }
    }
}

impl World {
    /// What to watch for the target of an action. A point never moves.
    pub(super) fn subject_at(&self, npc: &Npc, cursor: Cursor, only_in: Option<LocationId>) -> Option<Subject> {
        let Target { item, npc, object, .. } =
            self.actions_at(npc, cursor).get(cursor.action as usize)?.target.clone()?;
        let npc = npc.and_then(|name| self.content.npcs.names.find(&name));
        item.map(Subject::Item).or(npc.map(Subject::Npc)).or(object.map(|name| Subject::Object(name, only_in)))
    }
}
