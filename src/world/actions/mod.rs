//! The actions, one to a file. An action only states its intent, and `interpreter.rs` carries that out.

pub mod behaviour;
pub mod plan;

mod await_mount_filled;
mod dismount;
pub mod distance_check;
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
mod seek;
mod trade_item;
mod wander;

use crate::content::Content;
use crate::content::defs::{Action, ActionKind};
use crate::world::queries::scene::Scene;
use behaviour::{Behaviour, Reach};

#[inline]
pub fn behaviour_of(action: &Action) -> &'static dyn Behaviour {
    use ActionKind::*;
    match action.action {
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

/// Whether some action of the content depends on what the other holders of an item are doing.
pub fn are_holders_watched(content: &Content) -> bool {
    let asks_for_use = |action: &Action| action.item.as_ref().is_some_and(|filter| filter.in_use.is_some());
    content.actions().any(|action| asks_for_use(action) || behaviour_of(action).traits(action).watches_holders)
}

/// What the action can affect or depend on, with the keys that any action may have.
#[inline]
pub fn reach(scene: &Scene) -> Reach {
    match behaviour_of(scene.action).reach(scene) {
        _ if scene.action.exchanges_goods() || scene.action.update_each_loop => Reach::Shared,
        _ if scene.action.keeps_progress() || scene.action.location.is_some() => Reach::Shared,
        Reach::SureAtItsClaim if scene.actor.tables.are_holders_watched => Reach::Shared,
        reach => reach,
    }
}
