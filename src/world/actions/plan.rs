//! What an action can intend, and the plans that several actions share.

use crate::content::defs::{MountMode, Point};
use crate::content::{ItemId, LocationId};
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::Search;
use crate::world::tables::{Aim, Leg, Posture, Slot, Target};

/// A plan with an aim claims the aim's slot for the lap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Plan {
    /// Go straight to the endpoint.
    Here(Aim),
    /// Stand up if seated, walk to the goal, then the endpoint.
    Walk(Aim),
    /// Do something with an item in reach, then the endpoint.
    Handle(Aim),
    StandUp,
    /// Plan again at this location.
    Travel(LocationId),
    /// Plan again at once, after the effects of beginning.
    Again,
    AwaitFullMount,
    /// Keep up with the target, with no end.
    Follow(Aim),
    /// The same for a target that is outdoors.
    Escort,
    /// Stay put, and plan again when the target changes.
    Stop,
    /// Run the action's `near` or `far` chain.
    Branch {
        is_near: bool,
    },
}

impl Plan {
    pub const NOTHING: Self = Self::Here(Aim::NOTHING);

    pub fn walk_to(goal: Option<Point>) -> Self {
        Self::Walk(Aim { goal, ..Aim::NOTHING })
    }

    pub fn aim(&self) -> Aim {
        match self {
            Self::Here(aim) | Self::Walk(aim) | Self::Handle(aim) | Self::Follow(aim) => *aim,
            _ => Aim::NOTHING,
        }
    }

    /// The plan, or first the journey that it needs.
    #[inline]
    pub fn at(
        scene: &Scene,
        location: LocationId,
        plan: impl FnOnce() -> Result<Self, PlanError>,
    ) -> Result<Self, PlanError> {
        if scene.actor.npc.is_at(location) { plan() } else { Ok(Self::Travel(location)) }
    }

    /// Handles something at an item, and walks up to that first if it is out of reach.
    pub fn handle_at(scene: &Scene, item: ItemId, aim: Aim) -> Self {
        if scene.distance_to(item) <= scene.arms_reach() {
            Self::Handle(aim)
        } else {
            Self::Walk(Aim { goal: scene.actor.tables.items.position(item), ..aim })
        }
    }

    /// Goes to a slot for the action's endpoint. On an item with seats that is done seated, unless its point of
    /// interest says otherwise.
    pub fn use_slot(scene: &Scene, slot: Slot) -> Self {
        let item = scene.actor.tables.items.get(slot.item);
        let action = scene.action.endpoint.as_ref().and_then(|endpoint| endpoint.action.as_ref());
        let is_seated = |action| item.point_of_interest(action).is_none_or(|it| it.performed_standing != Some(true));
        Self::go_to(scene, slot, action.map(|action| item.has_seats() && is_seated(action)))
    }

    /// With no say on sitting, it keeps whichever posture it has there.
    pub fn go_to(scene: &Scene, slot: Slot, sits: Option<bool>) -> Self {
        let (items, npc) = (&scene.actor.tables.items, scene.actor.npc);
        let action = scene.action.endpoint.as_ref().and_then(|it| it.action.as_ref()).filter(|_| sits != Some(true));
        let point = action.and_then(|action| items.get(slot.item).point_of_interest(action)?.position);
        let goal = point.map_or_else(|| items.mount_position(slot), |point| items.point_of(slot.item, Some(point)));
        let aim = Aim { goal, sits: sits == Some(true), ..Aim::at(slot.item, Some(slot.index)) };
        let is_there = match scene.actor.posture() {
            Posture::Seated(seat) => seat == Some(slot) && sits != Some(false),
            Posture::Standing => !aim.sits && npc.beside() == aim.target && (goal.is_none() || goal == npc.position()),
        };
        if is_there { Self::Here(aim) } else { Self::Walk(aim) }
    }

    /// What comes of a search that found nothing: where the game owns the objects, the action is passed on to it.
    pub fn without_item(scene: &Scene, search: &Search, cause: Cause, sits: bool) -> Result<Self, PlanError> {
        let actor = scene.actor;
        if cause != Cause::NoMatch || !actor.tables.items.has_no_authored_items(search.location) {
            return Err(PlanError::of_search(search, cause));
        }
        let target = scene.action.item.is_none().then_some(Target::GamesOwn);
        let aim =
            Aim { goal: target.and(actor.block()).and_then(|block| block.position), target, sits, ..Aim::NOTHING };
        let is_there = if sits {
            actor.posture() == Posture::Seated(None)
        } else {
            target.is_some() && actor.npc.beside() == target
        };
        Ok(if is_there { Self::Here(aim) } else { Self::Walk(aim) })
    }

    /// With `"mount": "keep"`, a seated NPC does from its seat whatever can be done from there.
    #[inline]
    pub fn keeping_its_seat(self, scene: &Scene) -> Result<Self, PlanError> {
        if scene.action.mount != MountMode::Keep || scene.actor.posture() == Posture::Standing {
            return Ok(self);
        }
        match self {
            Self::Travel(_) | Self::Walk(Aim { sits: true, .. }) => {
                Err(PlanError::new(Cause::Unreachable, "it would have to stand up, and `mount` is `keep`"))
            }
            Self::Walk(aim) => {
                Ok(Self::Here(Aim { target: aim.target, slot: aim.slot, leg: Leg::Only, ..Aim::NOTHING }))
            }
            Self::Follow(_) | Self::Escort => Ok(Self::Stop),
            Self::StandUp => Ok(Self::NOTHING),
            other => Ok(other),
        }
    }
}
