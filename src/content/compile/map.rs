//! Locations and the links between them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Compiler, duplicate};
use crate::content::defs::{LinkDef, LocationDef};
use crate::content::document::{Entities, Head, Section};
use crate::content::link::Details;
use crate::content::{Bearer, Ends, Gate, Interior, Leg, Length, Link, Links, Location, LocationId, Table};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::whole_seconds;

impl Compiler<'_> {
    pub(super) fn locations(&mut self, defs: &Entities) -> Table<LocationId, Location> {
        let mut locations = Table::with_capacity(defs.count());
        for (index, def) in defs.parsed::<LocationDef>().enumerate() {
            let id = def.id.clone();
            locations.put(index, &id, self.location(def, At::Text("/locations").index(index)));
        }
        locations.names.shrink_to_fit();
        locations
    }

    pub(super) fn location(&mut self, def: LocationDef, at: At) -> Location {
        let hours = self.hours(&def.hours, Bearer::Location(&def.id), at);
        let LocationDef { position, entrance, staffed_by, zones, routes, waypoints, mark_groups, .. } = def;
        let interior = Interior { hours, staffed_by, zones, routes, waypoints, mark_groups };
        Location::new(position, entrance, (interior != Interior::default()).then(|| Arc::new(interior)))
    }

    pub(super) fn links(&mut self, defs: &Entities) -> Links {
        let (mut legs, mut gates, mut details) = (Vec::with_capacity(2 * defs.count()), Vec::new(), Details::default());
        let (mut gates_by_spelling, mut seen) = (HashMap::new(), HashSet::with_capacity(2 * defs.count()));
        for (index, def) in defs.parsed::<LinkDef>().enumerate() {
            let Some(link) = self.link(&def, index, &mut seen) else { continue };
            let gate = link.gate.as_ref().map(|gate| {
                *gates_by_spelling.entry(format!("{gate:?}")).or_insert_with(|| {
                    gates.push(gate.clone());
                    gates.len() as u32 - 1
                })
            });
            legs.extend(link.directions().map(|(from, to)| Leg { from, to, length: link.length, gate }));
            let bent = link.directions().filter(|_| !link.bends.is_empty());
            details.bends.extend(bent.map(|ends| (ends, link.bends_from(ends.0))));
            details.one_way_into.extend(link.is_one_way.then_some((link.to, link.from)));
        }
        Links::new(legs, gates, details)
    }

    /// `seen` has the directions of the links before it.
    pub(super) fn link(&mut self, def: &LinkDef, index: usize, seen: &mut HashSet<Ends>) -> Option<Link> {
        let (at, wait) = (At::Text("/links").index(index), def.wait == Some(true));
        let bearer = Bearer::Link { from: &def.from, to: &def.to };
        let gate = (def.when.is_some() || def.hours.is_some() || wait).then(|| Gate {
            when: self.condition(def.when.as_ref(), bearer, at),
            hours: self.hours(&def.hours, bearer, at),
            wait,
        });
        if gate.as_ref().is_some_and(Gate::has_a_pointless_wait) {
            let message = "this link never opens by the clock, so there is nothing to `wait` for";
            self.problems.push(Problem::new(
                Code::NoEffect,
                at.key("wait"),
                message,
                "give it `hours`, or remove `wait`",
            ));
        }
        let ((from, to), bends) = (self.link_ends(def, at)?, def.points.clone().unwrap_or_default());
        let position = |location| self.scope.position(self.content, location);
        let length = match def.minutes {
            Some(minutes) => Length::Seconds(whole_seconds(minutes * 60.0)),
            None => Length::along(position(from), &bends, position(to)),
        };
        let link = Link { from, to, length, is_one_way: def.one_way == Some(true), gate, bends };
        if link.directions().filter(|way| !seen.insert(*way)).count() > 0 {
            let head = Head { from: def.from.clone(), to: def.to.clone(), ..Head::default() };
            self.problems.extend(duplicate(Section::Links, index, &head));
        }
        Some(link)
    }

    fn link_ends(&mut self, def: &LinkDef, at: At) -> Option<(LocationId, LocationId)> {
        let (from, to) = (self.find_location(&def.from, at.key("from")), self.find_location(&def.to, at.key("to")));
        if from? == to? {
            let message = format!("this link leads from {} to itself", quoted(&def.from));
            self.problems.push(Problem::new(
                Code::Contract,
                at.key("to"),
                message,
                "name the location at its other end",
            ));
        }
        from.zip(to).filter(|(from, to)| from != to)
    }
}
