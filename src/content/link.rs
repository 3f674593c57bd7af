//! The graph of links.

use super::defs::{Point, directions};
use super::{Gate, Groups, LocationId, strong_components};
use crate::time::{Time, whole_seconds};

/// Every leg, grouped by where it starts.
#[derive(Debug, Default)]
pub struct Links {
    legs: Groups<Leg>,
    branches: Vec<Option<Branch>>,
    /// For each location, its group of locations that can all reach each other when every link is open.
    regions: Vec<u32>,
    /// Each distinct restriction once, however many links share it.
    pub gates: Vec<Gate>,
    pub(super) details: Details,
}

/// Where a leg starts, and where it leads.
pub type Ends = (LocationId, LocationId);

/// What few legs have. Each list is sorted.
#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub struct Details {
    pub bends: Vec<(Ends, Vec<Point>)>,
    /// The legs of `one_way` links, each with its end first.
    pub one_way_into: Vec<Ends>,
}

/// One link, before it is filed among others.
#[derive(Clone, Debug)]
pub struct Link {
    pub from: LocationId,
    pub to: LocationId,
    pub length: Length,
    pub is_one_way: bool,
    pub gate: Option<Gate>,
    pub bends: Vec<Point>,
}

impl Link {
    pub fn directions(&self) -> impl Iterator<Item = Ends> + use<> {
        directions(self.from, self.to, self.is_one_way)
    }

    /// In the order of one who sets out from that end.
    pub fn bends_from(&self, start: LocationId) -> Vec<Point> {
        if start == self.from { self.bends.clone() } else { self.bends.iter().rev().copied().collect() }
    }
}

/// How a location on a dead end hangs from the rest of the map.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// The next location toward the rest.
    pub inward: LocationId,
    pub leg_in: Option<Leg>,
    pub leg_out: Option<Leg>,
}

/// One direction of a link.
#[derive(Clone, Copy, Debug, serde::Deserialize, serde::Serialize)]
pub struct Leg {
    pub from: LocationId,
    pub to: LocationId,
    pub length: Length,
    pub gate: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub enum Length {
    /// The same for everyone.
    Seconds(Time),
    Distance(f64),
    /// It would be a distance, but there are no positions to measure. It takes no time.
    Unmeasured,
}

impl Length {
    pub fn seconds(self, speed: f64, time_scale: f64) -> Time {
        match self {
            Self::Seconds(seconds) => seconds,
            Self::Unmeasured => 0,
            Self::Distance(distance) => whole_seconds(distance / speed * time_scale),
        }
    }

    /// From one position round the bends to the other. An end without a position is left out.
    pub fn along(from: Option<Point>, bends: &[Point], to: Option<Point>) -> Self {
        let points = || from.iter().chain(bends).chain(&to);
        let lengths = points().zip(points().skip(1)).map(|(from, to)| from.distance(*to));
        lengths.reduce(|sum, length| sum + length).map_or(Self::Unmeasured, Self::Distance)
    }
}

impl Links {
    pub fn new(mut legs: Vec<Leg>, gates: Vec<Gate>, mut details: Details) -> Self {
        details.bends.sort_by_key(|(ends, _)| *ends);
        details.one_way_into.sort_unstable();
        legs.sort_by_key(|leg| (leg.from, leg.to));
        let groups = strong_components(legs.iter().map(|leg| (leg.from.0, leg.to.0)));
        let mut regions = vec![0; groups.iter().map(Vec::len).sum()];
        for members in groups {
            members.iter().for_each(|&member| regions[member as usize] = members[0]);
        }
        let inward = dead_ends(&legs, regions.len());
        let mut links = Self {
            legs: legs.into_iter().map(|leg| (leg.from.0, leg)).collect(),
            branches: Vec::new(),
            regions,
            gates,
            details,
        };
        let branch = |(inward, outer): (Option<LocationId>, LocationId)| {
            inward.map(|inward| Branch {
                inward,
                leg_in: links.leg(outer, inward).copied(),
                leg_out: links.leg(inward, outer).copied(),
            })
        };
        links.branches = inward.into_iter().zip((0..).map(LocationId)).map(branch).collect();
        links
    }

    /// The same for two locations exactly if links lead from each to the other. None past the last that a link names.
    pub fn region(&self, location: LocationId) -> Option<u32> {
        self.regions.get(location.0 as usize).copied()
    }

    pub fn all(&self) -> &[Leg] {
        self.legs.all()
    }

    pub fn leaving(&self, location: LocationId) -> &[Leg] {
        self.legs.get(location.0)
    }

    pub fn leg(&self, from: LocationId, to: LocationId) -> Option<&Leg> {
        let legs = self.leaving(from);
        legs.binary_search_by_key(&to, |leg| leg.to).ok().map(|index| &legs[index])
    }

    pub fn branches(&self) -> &[Option<Branch>] {
        &self.branches
    }

    pub fn branch(&self, location: LocationId) -> Option<&Branch> {
        self.branches.get(location.0 as usize)?.as_ref()
    }

    pub fn gate(&self, leg: &Leg) -> Option<&Gate> {
        leg.gate.map(|gate| &self.gates[gate as usize])
    }

    pub fn bends(&self, ends: Ends) -> &[Point] {
        let all = &self.details.bends;
        all.binary_search_by_key(&ends, |(ends, _)| *ends).map_or(&[], |index| &all[index].1)
    }

    /// Where the `one_way` links to the location start.
    pub fn one_way_into(&self, location: LocationId) -> impl Iterator<Item = LocationId> {
        let all = &self.details.one_way_into;
        let first = all.partition_point(|(to, _)| *to < location);
        all[first..].iter().take_while(move |(to, _)| *to == location).map(|(_, from)| *from)
    }

    pub fn is_one_way(&self, (from, to): Ends) -> bool {
        self.details.one_way_into.binary_search(&(to, from)).is_ok()
    }
}

/// Peels off locations with one neighbour, again and again. Most of a town is houses on such branches.
fn dead_ends(legs: &[Leg], locations: usize) -> Vec<Option<LocationId>> {
    let mut pairs: Vec<(u32, u32)> =
        legs.iter().flat_map(|leg| [(leg.from.0, leg.to.0), (leg.to.0, leg.from.0)]).collect();
    pairs.sort_unstable();
    pairs.dedup();
    // With one neighbour left, the exclusive or of a location's neighbours is that neighbour.
    let mut neighbours = vec![(0_u32, 0_u32); locations];
    for (location, neighbour) in pairs {
        let (count, mixed) = &mut neighbours[location as usize];
        (*count, *mixed) = (*count + 1, *mixed ^ neighbour);
    }
    let mut inward = vec![None; locations];
    for mut location in 0..locations {
        while let (1, next) = neighbours[location] {
            inward[location] = Some(LocationId(next));
            neighbours[location].0 = 0;
            let (count, mixed) = &mut neighbours[next as usize];
            (*count, *mixed) = (*count - 1, *mixed ^ location as u32);
            location = next as usize;
        }
    }
    inward
}
