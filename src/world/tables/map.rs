//! Locations, and where the game's own objects are.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::rows::Rows;
use crate::content::defs::{MarkDef, Point, entries};
use crate::content::{Content, Id, Location, LocationId};
use crate::problem::Problem;
use crate::route::RouteCache;

pub struct Map {
    content: Arc<Content>,
    /// Content that lists no locations takes them as they come, so the game may name more.
    locations: Rows<LocationId, Location>,
    objects: BTreeMap<Id, (LocationId, Option<Point>)>,
    routes: RouteCache,
}

impl Map {
    pub fn new(content: Arc<Content>) -> Self {
        let routes = RouteCache::for_travellers(content.npcs.rows.len());
        Self { locations: Rows::new(content.locations.clone()), objects: BTreeMap::new(), routes, content }
    }

    pub fn name(&self, location: LocationId) -> &str {
        self.locations.name(location)
    }

    #[inline]
    pub fn location(&self, location: LocationId) -> Option<&Location> {
        self.locations.get(location)
    }

    #[inline]
    pub fn entrance(&self, location: LocationId) -> Option<Point> {
        self.location(location)?.entrance()
    }

    pub fn marks(&self, location: LocationId, group: &Id) -> Option<&[MarkDef]> {
        let groups = &self.content.interior(location)?.mark_groups;
        entries(groups).find(|(_, it)| it.id == *group).map(|(_, it)| &it.marks[..])
    }

    pub fn routes(&self) -> &RouteCache {
        &self.routes
    }

    pub fn find(&self, name: &str) -> Option<LocationId> {
        self.locations.find(name)
    }

    /// None for a name that is new to content which takes locations as they come.
    pub fn require(&self, name: &str) -> Result<Option<LocationId>, Box<Problem>> {
        if self.content.declares_locations {
            self.content.locations.names.require(name, "/location_id").map(Some)
        } else {
            Ok(self.find(name))
        }
    }

    pub fn add(&mut self, name: &str) -> LocationId {
        self.locations.add(name.into(), Location::new(None, None, None))
    }

    pub fn added(&self) -> impl ExactSizeIterator<Item = LocationId> {
        self.locations.added_keys()
    }

    /// Whether a load has met the location, and the content no longer declares it.
    pub fn is_gone(&self, location: LocationId) -> bool {
        self.content.declares_locations && self.locations.number_among_added(location).is_some()
    }

    /// For the end of a load, once nothing is left in them.
    pub fn forget_gone_locations(&mut self) {
        if self.content.declares_locations {
            self.locations = Rows::new(self.content.locations.clone());
        }
    }

    pub fn object(&self, name: &Id) -> Option<(LocationId, Option<Point>)> {
        self.objects.get(name).copied()
    }

    pub fn objects(&self) -> impl Iterator<Item = (&Id, LocationId, Option<Point>)> {
        self.objects.iter().map(|(name, (location, position))| (name, *location, *position))
    }

    pub fn put_object(&mut self, name: Id, location: LocationId, position: Option<Point>) {
        self.objects.insert(name, (location, position));
    }

    /// Gives the location that it was in.
    pub fn remove_object(&mut self, name: &Id) -> Option<LocationId> {
        self.objects.remove(name).map(|(location, _)| location)
    }
}
