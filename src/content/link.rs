//! The graph of links.

use super::defs::Point;
use super::{Condition, Groups, Hours, LocationId, Situation, strong_components};
use crate::time::{DAY, Time, day_of, whole_seconds};

/// Every leg, grouped by where it starts.
#[derive(Debug, Default)]
pub struct Links {
    legs: Groups<Leg>,
    branches: Vec<Option<Branch>>,
    /// For each location, its group of locations that can all reach each other when every link is open.
    regions: Vec<u32>,
    /// Each distinct restriction once, however many links share it.
    pub gates: Vec<Gate>,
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

#[derive(Clone, Copy, Debug, serde::Deserialize, serde::Serialize)]
pub enum Length {
    /// The same for everyone.
    Seconds(Time),
    Distance(f64),
}

impl Length {
    pub fn seconds(self, speed: f64, time_scale: f64) -> Time {
        match self {
            Self::Seconds(seconds) => seconds,
            Self::Distance(distance) => whole_seconds(distance / speed * time_scale),
        }
    }

    /// Nothing, unless both ends have a position.
    pub fn between(from: Option<Point>, to: Option<Point>) -> Self {
        from.zip(to).map_or(Self::Seconds(0), |(from, to)| Self::Distance(from.distance(to)))
    }
}

impl Links {
    pub fn new(mut legs: Vec<Leg>, gates: Vec<Gate>) -> Self {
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

    /// The same for two locations exactly if links lead from each to the other.
    pub fn region(&self, location: LocationId) -> u32 {
        if self.all().is_empty() { 0 } else { self.regions.get(location.0 as usize).copied().unwrap_or(location.0) }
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

/// When a link can be taken.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct Gate {
    pub when: Condition,
    pub hours: Hours,
}

impl Gate {
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        [&self.when].into_iter().chain(self.hours.conditions())
    }

    pub fn is_open(&self, time: Time, situation: Situation) -> bool {
        self.when.holds(day_of(time), situation) && self.hours.is_open(time, situation)
    }

    /// When it next opens or shuts, or `until` if not before.
    pub fn next_change(&self, time: Time, until: Time, situation: Situation) -> Time {
        let is_open = self.is_open(time, situation);
        let midnights = (day_of(time) + 1..=day_of(until - 1)).map(|day| day * DAY);
        let edges = self.hours.edges(time, until).chain(midnights);
        edges.filter(|&edge| self.is_open(edge, situation) != is_open).min().unwrap_or(until)
    }
}
