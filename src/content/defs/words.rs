//! The fixed words of actions.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// What an action does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum ActionKind {
    /// Stop and stay.
    #[default]
    Idle,
    /// Go to the nearest match, unless one is carried.
    Locate,
    /// Go to a random match.
    LocateRandom,
    /// Go to the nearest match within a zone.
    LocateInZone,
    /// Go to a random point inside a zone.
    RandomLocationInZone,
    /// Equip a carried match, or take one within reach.
    PickUp,
    /// Put down a carried match.
    DropOff,
    /// Take a seat.
    Mount,
    /// Stand up.
    Dismount,
    /// Wait until the current mount has no empty seat.
    AwaitMountFilled,
    /// Walk a route in its order.
    FollowRoute,
    /// Walk a route against its order.
    FollowRouteReverse,
    /// Go to an entrance.
    LocationEntrance,
    /// Go to the mark or use spot that an interrupt gave.
    GoToInterruptTarget,
    /// Run one chain while a target is near, and another while it is far.
    DistanceCheck,
    /// Move toward a target.
    Seek,
    /// Move along waypoints.
    Patrol,
    /// Roam between a hub and other waypoints.
    Wander,
    /// Go to the display table that `wander` found.
    GoToStore,
    /// Look at the table and item that `wander` found.
    LookAt,
    /// Take the item that `wander` reserved.
    GrabItem,
    /// Go to the trading table.
    GoToTrade,
    /// Put the item on the trading table.
    TradeItem,
}

/// How an NPC faces during an action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Look {
    /// As before.
    #[default]
    Unchanged,
    /// The way it moves.
    AlongTravel,
    /// Toward the target.
    AtTarget,
    /// The way its mark or use spot points.
    FaceInterruptTarget,
}

/// Whether a seated NPC stands up for an action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum MountMode {
    /// Only if the action needs it.
    #[default]
    Auto,
    /// Never.
    Keep,
    /// Always.
    Unmounted,
}

/// Whose things count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Ownership {
    /// Any that the NPC may use.
    #[default]
    All,
    /// Its workplace's.
    Work,
    /// Its home's.
    Home,
    /// Its own.
    Personal,
}

/// What steering gives each frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Physics {
    /// A displacement.
    #[default]
    Character,
    /// A velocity, whose vertical part is left alone.
    Dynamic,
}
