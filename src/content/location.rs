//! Locations, compiled. Most have only a position and an entrance, so the rest is kept apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::defs::{MarkGroupDef, Point, RouteDef, ZoneDef};
use super::{Hours, Id};

/// An optional point in the room of a point. No coordinate of content is NaN.
#[derive(Clone, Copy, Debug)]
pub struct MaybePoint(Point);

impl MaybePoint {
    #[inline]
    pub fn get(self) -> Option<Point> {
        (!self.0.x.is_nan()).then_some(self.0)
    }
}

impl From<Option<Point>> for MaybePoint {
    fn from(point: Option<Point>) -> Self {
        Self(point.unwrap_or(Point { x: f64::NAN, y: 0.0, z: 0.0 }))
    }
}

#[derive(Clone, Debug)]
pub struct Location {
    position: MaybePoint,
    entrance: MaybePoint,
    pub(super) interior: Option<Arc<Interior>>,
}

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Interior {
    pub hours: Hours,
    pub staffed_by: Option<Id>,
    pub zones: Option<Vec<ZoneDef>>,
    pub routes: Option<Vec<RouteDef>>,
    pub waypoints: Option<BTreeMap<Id, Point>>,
    pub mark_groups: Option<Vec<MarkGroupDef>>,
}

static BARE: Interior = Interior {
    hours: Hours(Vec::new()),
    staffed_by: None,
    zones: None,
    routes: None,
    waypoints: None,
    mark_groups: None,
};

impl Location {
    pub fn new(position: Option<Point>, entrance: Option<Point>, interior: Option<Arc<Interior>>) -> Self {
        Self { position: position.into(), entrance: entrance.into(), interior }
    }

    pub fn position(&self) -> Option<Point> {
        self.position.get()
    }

    pub fn entrance(&self) -> Option<Point> {
        self.entrance.get()
    }

    pub fn interior(&self) -> &Interior {
        self.interior.as_deref().unwrap_or(&BARE)
    }

    pub fn hours(&self) -> &Hours {
        &self.interior().hours
    }
}
