//! The graph of links.

use super::defs::Point;
use super::{Condition, Hours, LocationId, Situation, strong_components};
use crate::time::{DAY, Time, day_of};

/// Every leg, grouped by where it starts.
#[derive(Debug, Default)]
pub struct Links {
    legs: Vec<Leg>,
    /// For each location, the index of its first leg; then the number of legs.
    first_legs: Vec<u32>,
    /// For each location, its group of locations that can all reach each other when every link is open.
    regions: Vec<u32>,
    /// Each distinct restriction once, however many links share it.
    pub gates: Vec<Gate>,
}

/// One direction of a link.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub from: LocationId,
    pub to: LocationId,
    pub length: Length,
    pub gate: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Length {
    /// The same for everyone.
    Seconds(Time),
    Distance(f64),
}

impl Length {
    /// Nothing, unless both ends have a position.
    pub fn between(from: Option<Point>, to: Option<Point>) -> Self {
        from.zip(to).map_or(Self::Seconds(0), |(from, to)| Self::Distance(from.distance(to)))
    }
}

impl Links {
    pub fn new(mut legs: Vec<Leg>, gates: Vec<Gate>) -> Self {
        legs.sort_by_key(|leg| (leg.from, leg.to));
        let locations = legs.last().map_or(0, |leg| leg.from.0 + 1);
        let first_legs = (0..=locations).map(|from| legs.partition_point(|leg| leg.from.0 < from) as u32).collect();
        let groups = strong_components(legs.iter().map(|leg| (leg.from.0, leg.to.0)));
        let mut regions = vec![0; groups.iter().map(Vec::len).sum()];
        for members in groups {
            members.iter().for_each(|&member| regions[member as usize] = members[0]);
        }
        Self { legs, first_legs, regions, gates }
    }

    /// The same for two locations exactly if links lead from each to the other.
    pub fn region(&self, location: LocationId) -> u32 {
        if self.legs.is_empty() { 0 } else { self.regions.get(location.0 as usize).copied().unwrap_or(location.0) }
    }

    pub fn all(&self) -> &[Leg] {
        &self.legs
    }

    pub fn leaving(&self, location: LocationId) -> &[Leg] {
        match self.first_legs.get(location.0 as usize..location.0 as usize + 2) {
            Some(&[first, end]) => &self.legs[first as usize..end as usize],
            _ => &[],
        }
    }

    pub fn gate(&self, leg: &Leg) -> Option<&Gate> {
        leg.gate.map(|gate| &self.gates[gate as usize])
    }
}

/// When a link can be taken.
#[derive(Debug)]
pub struct Gate {
    pub when: Condition,
    pub hours: Hours,
}

impl Gate {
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
