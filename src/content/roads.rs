//! Locations and links as a traveller finds them: the content's, or those with one world's edits.

use super::defs::Point;
use super::link::Branch;
use super::own_links::{OwnLeg, OwnLinks};
use super::{Content, CoreGraph, Edited, Ends, Gate, Leg, Link, Location, LocationId, Rows};
use crate::work::count_a_row;

/// One world's locations and links.
#[derive(Clone)]
pub struct OwnMap {
    pub locations: Rows<LocationId, Location>,
    pub links: OwnLinks,
}

impl OwnMap {
    pub fn of(content: &Content) -> Self {
        Self { locations: Rows::new(content.locations.clone()), links: OwnLinks::default() }
    }

    /// Whether locations are taken as they come, because neither the content nor an edit declares one.
    pub fn takes_new_names(&self, content: &Content) -> bool {
        !content.declares_locations && !self.locations.has_definitions()
    }
}

#[derive(Clone, Copy)]
pub struct Roads<'a> {
    pub content: &'a Content,
    pub own: Option<&'a OwnMap>,
}

/// The same for two locations exactly if links lead from each to the other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Region {
    OfTheCore(u32),
    /// With the location that the rest of it hangs from.
    CutOff(LocationId),
}

impl<'a> Roads<'a> {
    pub fn of(content: &'a Content) -> Self {
        Self { content, own: None }
    }

    #[inline]
    pub fn location(self, location: LocationId) -> Option<&'a Location> {
        self.own.map_or_else(|| self.content.locations.get(location), |own| own.locations.get(location))
    }

    pub fn position(self, location: LocationId) -> Option<Point> {
        self.location(location)?.position()
    }

    /// None unless the content or an edit declares it.
    pub fn declared(self, location: LocationId) -> Option<&'a Location> {
        match self.own.and_then(|own| own.locations.edited(location)) {
            Some(Edited::Defined(_)) => self.location(location),
            Some(Edited::Removed | Edited::Missing) => None,
            None => self.content.locations.get(location).filter(|_| self.content.declares_locations),
        }
    }

    #[inline]
    pub fn is_gone(self, location: LocationId) -> bool {
        self.own.is_some_and(|own| own.locations.is_gone(location))
    }

    /// Without any, every location is one leg from every other.
    #[inline]
    pub fn has_links(self) -> bool {
        let authored = &self.content.links;
        // Burning the last bridge must not open every way.
        !authored.all().is_empty() || self.own.is_some_and(|own| own.links.leg_count(authored) > 0)
    }

    pub fn leg(self, ends @ (from, to): Ends) -> Option<Leg> {
        let authored = &self.content.links;
        self.own.map_or_else(|| authored.leg(from, to).copied(), |own| own.links.leg(authored, ends))
    }

    fn edited(self, ends: Ends) -> Option<&'a OwnLeg> {
        self.own?.links.edited(ends)
    }

    /// The link that leads that way.
    pub fn link(self, ends @ (from, to): Ends) -> Option<Link> {
        let authored = &self.content.links;
        match self.edited(ends) {
            Some(OwnLeg::Link(link, _)) => Some(Link::clone(link)),
            Some(OwnLeg::Removed) => None,
            None => authored.leg(from, to).map(|leg| Link {
                from,
                to,
                length: leg.length,
                is_one_way: authored.is_one_way(ends),
                gate: authored.gate(leg).cloned(),
                bends: authored.bends(ends).to_vec(),
            }),
        }
    }

    /// Those that a link joins to the location, or once did. Some come twice.
    fn ever_linked_to(self, location: LocationId) -> impl Iterator<Item = LocationId> {
        let authored = &self.content.links;
        let own = self.own.into_iter().flat_map(move |own| own.links.neighbours(location));
        let others = authored.leaving(location).iter().map(|leg| leg.to).chain(authored.one_way_into(location));
        others.chain(own).inspect(|_| count_a_row())
    }

    /// Every leg to or from the location, in order.
    pub fn legs_at(self, location: LocationId) -> Vec<Ends> {
        let both_ways = self.ever_linked_to(location).flat_map(|other| [(location, other), (other, location)]);
        let mut all: Vec<Ends> = both_ways.collect();
        all.sort_unstable();
        all.dedup();
        all.retain(|ends| self.leg(*ends).is_some());
        all
    }

    /// Whether it has one neighbour at most, so that no way leads through it.
    pub fn is_a_dead_end(self, location: LocationId) -> bool {
        let is_linked = |other: &LocationId| self.leg((location, *other)).or(self.leg((*other, location))).is_some();
        let mut neighbours = self.ever_linked_to(location).filter(is_linked);
        neighbours.next().is_none_or(|first| neighbours.all(|other| other == first))
    }

    /// A leg that an edit has replaced comes twice.
    pub fn all_legs(self) -> impl Iterator<Item = Ends> {
        let own = self.own.into_iter().flat_map(|own| own.links.edits().map(|(ends, _)| ends));
        let authored = self.content.links.all().iter().map(|leg| (leg.from, leg.to));
        authored.chain(own).filter(move |ends| self.leg(*ends).is_some())
    }

    /// The way from one location to the next on the map, with its bends. Empty if there are too few positions to draw it.
    pub fn course(self, ends @ (from, to): Ends) -> Vec<Point> {
        let bends = match self.edited(ends) {
            Some(OwnLeg::Link(link, _)) => link.bends_from(from),
            Some(OwnLeg::Removed) => Vec::new(),
            None => self.content.links.bends(ends).to_vec(),
        };
        let points: Vec<Point> = self.position(from).into_iter().chain(bends).chain(self.position(to)).collect();
        if points.len() < 2 { Vec::new() } else { points }
    }

    #[inline]
    pub fn gate(self, leg: &Leg) -> Option<&'a Gate> {
        let (number, authored) = (leg.gate? as usize, &self.content.links.gates);
        authored.get(number).or_else(|| Some(self.own?.links.gate(number - authored.len())))
    }

    /// Each distinct one. One whose links have all been removed may be among them.
    pub fn gates(self) -> impl Iterator<Item = &'a Gate> + Clone {
        self.content.links.gates.iter().chain(self.own.into_iter().flat_map(|own| own.links.gates()))
    }

    #[inline]
    pub fn has_gates(self) -> bool {
        !self.content.links.gates.is_empty() || self.own.is_some_and(|own| own.links.gates().next().is_some())
    }

    #[inline]
    pub fn branch(self, location: LocationId) -> Option<Branch> {
        match self.own {
            None => self.content.links.branch(location).copied(),
            Some(own) => own.links.branch(self.content, location),
        }
    }

    pub fn core(self) -> &'a CoreGraph {
        self.own
            .and_then(|own| own.links.streets(self.content))
            .map_or_else(|| self.content.core_graph(), |it| &it.graph)
    }

    pub fn region(self, mut location: LocationId) -> Region {
        if !self.has_links() {
            return Region::OfTheCore(0);
        }
        while let Some(Branch { inward, leg_in, leg_out }) = self.branch(location) {
            if leg_in.and(leg_out).is_none() {
                return Region::CutOff(location);
            }
            location = inward;
        }
        let of_the_core = match self.own.and_then(|own| own.links.streets(self.content)) {
            Some(streets) => streets.graph.index(location).map(|index| streets.regions[index as usize]),
            None => self.content.links.region(location),
        };
        of_the_core.map_or(Region::CutOff(location), Region::OfTheCore)
    }

    pub fn has_a_way_out(self, location: LocationId) -> bool {
        self.ever_linked_to(location).any(|other| self.leg((location, other)).is_some())
    }
}
