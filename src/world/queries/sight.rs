//! Where an action's `target` is.

use super::scene::Scene;
use super::walk;
use crate::content::defs::{Point, Target};
use crate::content::{LocationId, NpcId};
use crate::problem::quoted;
use crate::world::api::view::NpcState;
use crate::world::tables::{InterruptTarget, Journey, Npc, Object, Subject, Whereabouts};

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

/// The error says why the target is missing.
pub fn sight(scene: &Scene) -> Result<Sight, String> {
    let tables = scene.actor.tables;
    let still = |location, position| Sight { location, is_on_a_road: false, position, walker: None };
    match &scene.action.target {
        Some(Target { item: Some(name), .. }) => match tables.items.find(name).map(|it| tables.items.whereabouts(it)) {
            Some(Whereabouts::At(location, position)) => Ok(still(location, position)),
            Some(Whereabouts::Carried(npc)) => {
                Err(format!("{} carries {}", quoted(tables.npcs.name(npc)), quoted(name)))
            }
            _ => Err(format!("item {} has been removed", quoted(name))),
        },
        Some(Target { npc: Some(name), .. }) => {
            let id = tables.npcs.find(name).filter(|id| tables.npcs[*id].phase() != NpcState::Despawned);
            let other = scene.actor.other(id.ok_or_else(|| format!("{} is despawned", quoted(name)))?);
            if other.npc.is_away() {
                return Err(format!("{} is away", quoted(name)));
            }
            let location = other.npc.destination().or(other.npc.location());
            Ok(Sight {
                location: location.ok_or_else(|| format!("{} is nowhere", quoted(name)))?,
                is_on_a_road: other.npc.journey().is_some(),
                position: walk::position(other),
                walker: walk::is_walking(other).then_some(other.id),
            })
        }
        Some(Target { object: Some(name), .. }) => match tables.map.object(name) {
            Some(Object::Inside(location, position)) => Ok(still(*location, *position)),
            Some(Object::Outdoors(road)) => Ok(Sight { is_on_a_road: true, ..still(road.destination(), None) }),
            None => Err(format!("the game has not said where {} is", quoted(name))),
        },
        target => Ok(still(scene.site().map_err(|error| error.detail)?, target.as_ref().and_then(|it| it.point))),
    }
}

/// What to watch for the action's target. A point moves only with its location, which an interrupt's item decides.
pub fn subject(scene: &Scene, only_in: Option<LocationId>) -> Option<Subject> {
    let Target { item, npc, object, point } = scene.action.target.clone()?;
    if point.is_some() {
        let Some(InterruptTarget::Item(item)) = scene.actor.interrupt()?.target else { return None };
        return Some(Subject::Item(scene.actor.tables.items.name(item)));
    }
    let npc = npc.and_then(|name| scene.actor.tables.npcs.find(&name));
    item.map(Subject::Item).or(npc.map(Subject::Npc)).or(object.map(|name| Subject::Object(name, only_in)))
}

/// The journey of the action's target, if that is outdoors.
pub fn journey_of_the_target<'a>(scene: &Scene<'a>) -> Option<&'a Journey> {
    let (tables, target) = (scene.actor.tables, scene.action.target.as_ref()?);
    match target.object.as_ref().and_then(|name| tables.map.object(name)) {
        Some(Object::Outdoors(road)) => Some(road),
        _ => {
            let npc = &tables.npcs[tables.npcs.find(target.npc.as_ref()?)?];
            npc.journey().filter(|_| npc.phase() != NpcState::Despawned)
        }
    }
}
