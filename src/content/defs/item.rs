use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Meta, Point};
use crate::content::Id;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ItemDef {
    pub id: Id,
    pub location: Id,
    pub name: Option<Id>,
    pub r#type: Option<Id>,
    pub tags: Option<Vec<Id>>,
    pub position: Option<Point>,
    pub facing: Option<f64>,
    pub owner: Option<OwnerDef>,
    pub portable: Option<bool>,
    pub slots: Option<u16>,
    pub seats: Option<SeatsDef>,
    pub points_of_interest: Option<Vec<PointOfInterestDef>>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct OwnerDef {
    pub npc: Option<Id>,
    pub npcs: Option<Vec<Id>>,
    pub home: Option<Id>,
    pub work: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum SeatsDef {
    Count(u16),
    Listed(Vec<SeatDef>),
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SeatDef {
    pub position: Option<Point>,
    pub mount_point: Option<Point>,
    pub dismount_point: Option<Point>,
    pub mount_animation: Option<String>,
    pub dismount_animation: Option<String>,
    pub control_point: Option<bool>,
    pub facing: Option<f64>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct PointOfInterestDef {
    pub action: Id,
    pub position: Option<Point>,
    pub animation_tag: Option<String>,
    pub performed_standing: Option<bool>,
}
