//! Locations and links, and where the game's own objects are.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::journey::Journey;
use super::road_finder::RoadFinder;
use crate::content::defs::{MarkDef, Point, entries};
use crate::content::{Content, Edited, Ends, Id, Interior, Location, LocationId, OwnMap, Roads, Rows};
use crate::problem::Problem;
use crate::route::RouteCache;
use crate::uncopied::Uncopied;

#[derive(Clone)]
pub struct Map {
    content: Arc<Content>,
    /// Beside its edits, the locations that the game has named. Content that lists none takes them as they come.
    own: OwnMap,
    objects: BTreeMap<Id, Object>,
    routes: RouteCache,
    /// That of the links for which the routes were found.
    routes_version: u64,
    road_finder: Uncopied<RoadFinder>,
}

/// Where one of the game's objects is.
#[derive(Clone, Debug)]
pub enum Object {
    Inside(LocationId, Option<Point>),
    /// Halted on the nearest road.
    Outdoors(Journey),
}

impl Object {
    pub fn inside(&self) -> Option<LocationId> {
        if let Self::Inside(location, _) = self { Some(*location) } else { None }
    }
}

impl Map {
    pub fn new(content: Arc<Content>) -> Self {
        let routes = RouteCache::for_travellers(content.npcs.rows.len());
        let (own, road_finder) = (OwnMap::of(&content), Uncopied::default());
        Self { own, objects: BTreeMap::new(), routes, routes_version: 0, road_finder, content }
    }

    #[inline]
    pub fn own(&self) -> &OwnMap {
        &self.own
    }

    pub(super) fn own_mut(&mut self) -> &mut OwnMap {
        &mut self.own
    }

    #[inline]
    pub fn roads(&self) -> Roads<'_> {
        Roads { content: &self.content, own: Some(&self.own) }
    }

    pub fn locations(&self) -> &Rows<LocationId, Location> {
        &self.own.locations
    }

    pub fn name(&self, location: LocationId) -> &str {
        self.own.locations.name(location)
    }

    #[inline]
    pub fn location(&self, location: LocationId) -> Option<&Location> {
        self.own.locations.get(location)
    }

    #[inline]
    pub fn entrance(&self, location: LocationId) -> Option<Point> {
        self.location(location)?.entrance()
    }

    /// None unless the content or an edit declares the location.
    pub fn interior(&self, location: LocationId) -> Option<&Interior> {
        self.roads().declared(location).map(Location::interior)
    }

    pub fn waypoints(&self, location: LocationId) -> &BTreeMap<Id, Point> {
        static NONE: BTreeMap<Id, Point> = BTreeMap::new();
        self.interior(location).and_then(|it| it.waypoints.as_ref()).unwrap_or(&NONE)
    }

    pub fn marks(&self, location: LocationId, group: &Id) -> Option<&[MarkDef]> {
        let groups = &self.interior(location)?.mark_groups;
        entries(groups).find(|(_, it)| it.id == *group).map(|(_, it)| &it.marks[..])
    }

    /// None while an edit is on trial.
    #[inline]
    pub fn routes(&self) -> Option<&RouteCache> {
        (self.routes_version == self.own.links.version()).then_some(&self.routes)
    }

    /// Once an edit has been kept or undone.
    pub fn forget_stale_routes(&mut self) {
        if self.routes().is_none() {
            self.routes.clear();
            self.routes_version = self.own.links.version();
        }
    }

    pub(super) fn note_leg(&mut self, ends: Ends) {
        self.forget_stale_routes();
        self.road_finder.note(Roads { content: &self.content, own: Some(&self.own) }, ends);
    }

    pub(super) fn note_location(&mut self, location: LocationId) {
        self.roads().legs_at(location).into_iter().chain([(location, location)]).for_each(|ends| self.note_leg(ends));
    }

    /// Of those that will do. In a town without links, the nearest location twice.
    pub fn nearest_road(&mut self, point: Point, will_do: impl Fn(Roads, Ends) -> bool) -> Option<Ends> {
        let roads = Roads { content: &self.content, own: Some(&self.own) };
        self.road_finder.nearest(roads, self.own.locations.keys_from(LocationId(0)), point, |ends| will_do(roads, ends))
    }

    /// It may be gone.
    pub fn find(&self, name: &str) -> Option<LocationId> {
        self.own.locations.find(name)
    }

    /// None for a name that is new to a world which takes locations as they come.
    pub fn require(&self, name: &str) -> Result<Option<LocationId>, Box<Problem>> {
        if self.own.takes_new_names(&self.content) && self.find(name).is_none() {
            Ok(None)
        } else {
            self.own.locations.require(name, "/location_id").map(Some)
        }
    }

    /// For a name that the game or a save brings. If the content declares its locations, this one is gone.
    pub fn add(&mut self, name: &str) -> LocationId {
        let location = self.own.locations.add(name.into(), Location::new(None, None, None));
        self.own.locations.set_edited(location, self.content.declares_locations.then_some(Edited::Missing));
        location
    }

    pub fn added(&self) -> impl ExactSizeIterator<Item = LocationId> {
        self.own.locations.added_keys()
    }

    pub fn is_gone(&self, location: LocationId) -> bool {
        self.own.locations.is_gone(location)
    }

    /// For the end of a load, once nothing is left in those that it has met from this one on.
    pub fn forget_gone_locations(&mut self, first: LocationId) {
        if self.content.declares_locations {
            self.own.locations.truncate(first);
        }
    }

    pub fn object(&self, name: &Id) -> Option<&Object> {
        self.objects.get(name)
    }

    pub fn objects(&self) -> impl Iterator<Item = (&Id, &Object)> {
        self.objects.iter()
    }

    /// Gives where it was.
    pub fn put_object(&mut self, name: Id, object: Option<Object>) -> Option<Object> {
        match object {
            Some(object) => self.objects.insert(name, object),
            None => self.objects.remove(&name),
        }
    }
}
