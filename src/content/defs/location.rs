use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{HoursDef, Meta, Point, WhenDef};
use crate::content::Id;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct LocationDef {
    pub id: Id,
    pub name: Option<String>,
    pub position: Option<Point>,
    pub hours: Option<Vec<HoursDef>>,
    pub staffed_by: Option<Id>,
    pub entrance: Option<Point>,
    pub zones: Option<Vec<ZoneDef>>,
    pub routes: Option<Vec<RouteDef>>,
    pub waypoints: Option<BTreeMap<Id, Point>>,
    pub mark_groups: Option<Vec<MarkGroupDef>>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ZoneDef {
    pub id: Option<Id>,
    pub polygon: Option<Vec<Point>>,
    pub rectangle: Option<[Point; 2]>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RouteDef {
    pub id: Option<Id>,
    pub points: Vec<Point>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct MarkGroupDef {
    pub id: Id,
    pub marks: Vec<MarkDef>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct MarkDef {
    pub position: Point,
    pub facing: Option<f64>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinkDef {
    pub from: Id,
    pub to: Id,
    pub minutes: Option<f64>,
    pub one_way: Option<bool>,
    pub when: Option<WhenDef>,
    pub hours: Option<Vec<HoursDef>>,
    pub wait: Option<bool>,
    pub points: Option<Vec<Point>>,
    pub meta: Option<Meta>,
}

/// The ways a link leads. Two links are the same link if they share one.
pub fn directions<T: Clone>(from: T, to: T, one_way: bool) -> impl Iterator<Item = (T, T)> {
    let back = (!one_way).then(|| (to.clone(), from.clone()));
    std::iter::once((from, to)).chain(back)
}
