use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{ActionKind, Look, Meta, MountMode, Ownership, Physics, Point};
use crate::content::Id;
use crate::problem::quoted;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One thing to do. In a step, the defaults that apply to its kind are filled in.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Action {
    /// Which action this is.
    pub action: ActionKind,
    /// Which items will do.
    pub item: Option<ItemFilter>,
    /// Where it is done, if not at the block's location: a location, or a place such as `@home`.
    pub location: Option<Id>,
    /// How to face.
    #[serde(skip_serializing_if = "is_default")]
    pub look: Look,
    /// For a seated NPC: whether to stand.
    #[serde(skip_serializing_if = "is_default")]
    pub mount: MountMode,
    /// Whether to choose the target again as things change.
    #[serde(skip_serializing_if = "is_default")]
    pub update_each_loop: bool,
    /// What happens at the target.
    pub endpoint: Option<Endpoint>,
    /// One item that is used up as the action ends.
    pub consumes: Option<ItemFilter>,
    /// An item that the action produces.
    pub output: Option<Output>,
    /// `location_entrance`: whose entrance.
    pub ownership: Option<Ownership>,
    /// The zone actions: which zone.
    pub zone: Option<Selector>,
    /// The route actions: which route.
    pub route: Option<Selector>,
    /// `seek`, `distance_check`: what to measure against.
    pub target: Option<Target>,
    /// `distance_check`: the distance within which `near` runs.
    pub threshold: Option<f64>,
    /// `distance_check`: the chain for a near target.
    pub near: Option<Id>,
    /// `distance_check`: the chain for a far target.
    pub far: Option<Id>,
    /// `seek`, `patrol`: units for each real second.
    pub speed: Option<f64>,
    /// `seek`: how near is near enough.
    pub stop_radius: Option<f64>,
    /// `seek`: how fast the velocity follows each frame.
    pub vel_lerp: Option<f64>,
    /// `seek`: whether to go on after arriving.
    pub follow: Option<bool>,
    /// `seek`, `patrol`: what steering gives.
    pub physics: Option<Physics>,
    /// `patrol`: where to go. Empty slots are skipped.
    pub waypoints: Option<Vec<Option<Waypoint>>>,
    /// `patrol`: how near a waypoint counts as reached.
    pub arrive_radius: Option<f64>,
    /// `patrol`: whether to start again after the last waypoint.
    pub r#loop: Option<bool>,
    /// `wander`: the waypoint to return to.
    pub hub: Option<Id>,
    /// `wander`: the waypoint of the store.
    pub store: Option<Id>,
    /// `wander`: the one display table to shop at. `go_to_trade`: the trading table.
    pub table: Option<Id>,
    /// The designer's own strings.
    pub meta: Option<Meta>,
}

impl Action {
    pub(crate) fn keeps_progress(&self) -> bool {
        self.endpoint.as_ref().is_some_and(|endpoint| endpoint.keeps_progress && endpoint.duration_seconds > Some(0))
    }

    pub(crate) fn exchanges_goods(&self) -> bool {
        self.output.is_some() || self.consumes.is_some()
    }

    /// The chains that this action can switch to.
    pub(crate) fn branches(&self) -> impl Iterator<Item = &Id> {
        self.near.iter().chain(&self.far)
    }
}

/// Which items will do. A field that is not set accepts any.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ItemFilter {
    /// The item's name.
    pub name: Option<Id>,
    /// The item's type.
    pub r#type: Option<Id>,
    /// Matches by whole leading segments.
    pub tag: Option<Id>,
    /// Whose items count.
    #[serde(skip_serializing_if = "is_default")]
    pub ownership: Ownership,
    /// Whether it must be reserved, or must not be.
    pub reserved: Option<bool>,
    /// Whether it must be in use, or must not be.
    pub in_use: Option<bool>,
    /// Only items with a free slot.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_slot: bool,
    /// Only items at which this action is done.
    pub point_of_interest: Option<Id>,
}

impl ItemFilter {
    /// " with tag `Fuel` and name `coal`", or nothing.
    pub(crate) fn describe(&self) -> String {
        describe_keys([&self.tag, &self.name, &self.r#type, &self.point_of_interest].map(Option::as_ref))
    }
}

/// For a tag, a name, a type and a point of interest.
pub fn describe_keys(values: [Option<&Id>; 4]) -> String {
    let keys = ["tag", "name", "type", "point of interest"].into_iter().zip(values);
    keys.filter_map(|(key, value)| Some(format!(" with {key} {}", quoted(value?)))).collect::<Vec<_>>().join(" and")
}

/// What happens at an action's target.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Endpoint {
    /// The point-of-interest action.
    pub action: Option<Id>,
    /// What to play.
    pub animation_tag: Option<String>,
    /// In game time.
    pub duration_seconds: Option<u32>,
    /// Whether a stay that is broken off goes on from where it was.
    #[serde(skip_serializing_if = "is_default")]
    pub keeps_progress: bool,
}

/// An item that an action produces or hands over.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Output {
    /// Its name.
    pub name: Id,
    /// Its type.
    pub r#type: Option<Id>,
    /// Its tags.
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<Id>,
    /// No more are made while this many exist.
    pub cap: Option<u32>,
}

/// Something to go to or measure against. One field is set.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Target {
    /// A position.
    pub point: Option<Point>,
    /// An item.
    pub item: Option<Id>,
    /// An NPC.
    pub npc: Option<Id>,
    /// Something that only the game knows.
    pub object: Option<Id>,
}

/// A zone or route of a location.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Selector {
    /// By number, from 1.
    Number(u32),
    /// By id.
    Id(Id),
}

/// A stop on a patrol.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Waypoint {
    /// One of the location's waypoints.
    Name(Id),
    /// A position.
    Point(Point),
}
