//! The action vocabulary, one action to a file. An action only states its intent; `task.rs` carries it out.

mod await_mount_filled;
mod dismount;
mod distance_check;
mod drop_off;
mod follow_route;
mod go_to_interrupt_target;
mod go_to_store;
mod go_to_trade;
mod grab_item;
mod idle;
mod locate;
mod locate_random;
mod location_entrance;
mod look_at;
mod mount;
mod patrol;
mod pick_up;
mod random_location_in_zone;
mod scene;
mod seek;
mod trade_item;
mod wander;

pub use scene::Scene;

use super::World;
use super::state::{Aim, Cause};
use crate::content::defs::{ActionKind, Point};
use crate::content::{LocationId, NpcId};

pub trait Behaviour {
    /// Chooses what to do, and changes nothing.
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss>;

    /// What the action notes as it sets out.
    fn begin(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {}

    /// Why it is getting nowhere, where that is no failure.
    fn remark(&self, _scene: &Scene) -> Option<String> {
        None
    }

    /// What happens on reaching the target.
    fn arrive(&self, _world: &mut World, _npc: NpcId, _aim: Aim) {}

    /// Undoes what is half done, when the action is stopped before its end.
    fn cancel(&self, world: &mut World, npc: NpcId, aim: Aim);
}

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
    AwaitFullMount,
    /// Keep up with the target, with no end.
    Follow(Aim),
    /// Stay put, and plan again when the target changes.
    Stop,
    Branch {
        is_near: bool,
    },
}

#[derive(Debug)]
pub struct Miss {
    pub cause: Cause,
    pub detail: String,
    /// Whether an item that comes free could help.
    pub wants_item: bool,
}

impl Miss {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), wants_item: false }
    }
}

impl Plan {
    const NOTHING: Self = Self::Here(Aim::NOTHING);

    fn walk_to(goal: Option<Point>) -> Self {
        Self::Walk(Aim { goal, ..Aim::default() })
    }
}

pub fn behaviour(kind: ActionKind) -> &'static dyn Behaviour {
    use ActionKind::*;
    match kind {
        Idle => &idle::Idle,
        Locate | LocateInZone => &locate::Locate,
        LocateRandom => &locate_random::LocateRandom,
        RandomLocationInZone => &random_location_in_zone::RandomLocationInZone,
        PickUp => &pick_up::PickUp,
        DropOff => &drop_off::DropOff,
        Mount => &mount::Mount,
        Dismount => &dismount::Dismount,
        AwaitMountFilled => &await_mount_filled::AwaitMountFilled,
        FollowRoute | FollowRouteReverse => &follow_route::FollowRoute,
        LocationEntrance => &location_entrance::LocationEntrance,
        GoToInterruptTarget => &go_to_interrupt_target::GoToInterruptTarget,
        DistanceCheck => &distance_check::DistanceCheck,
        Seek => &seek::Seek,
        Patrol => &patrol::Patrol,
        Wander => &wander::Wander,
        GoToStore => &go_to_store::GoToStore,
        LookAt => &look_at::LookAt,
        GrabItem => &grab_item::GrabItem,
        GoToTrade => &go_to_trade::GoToTrade,
        TradeItem => &trade_item::TradeItem,
    }
}
