//! Locations and the links between them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Compiler, duplicate};
use crate::content::defs::{LinkDef, LocationDef, directions};
use crate::content::document::{Entities, Head, Section};
use crate::content::{Gate, Interior, Leg, Length, Links, Location, LocationId, Table};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::whole_seconds;

impl Compiler<'_, '_> {
    pub(super) fn locations(&mut self, defs: &Entities) -> Table<LocationId, Location> {
        let mut locations = Table::with_capacity(defs.count());
        for (index, def) in defs.parsed::<LocationDef>().enumerate() {
            let hours = self.hours(&def.hours, At::Text("/locations").index(index));
            let LocationDef { id, position, entrance, staffed_by, zones, routes, waypoints, mark_groups, .. } = def;
            let interior = Interior { hours, staffed_by, zones, routes, waypoints, mark_groups };
            let interior = (interior != Interior::default()).then(|| Arc::new(interior));
            locations.put(index, &id, Location::new(position, entrance, interior));
        }
        locations.names.shrink_to_fit();
        locations
    }

    pub(super) fn links(&mut self, defs: &Entities) -> Links {
        let (mut legs, mut gates) = (Vec::with_capacity(2 * defs.count()), Vec::new());
        let (mut gates_by_spelling, mut seen) = (HashMap::new(), HashSet::with_capacity(2 * defs.count()));
        for (index, def) in defs.parsed::<LinkDef>().enumerate() {
            let at = At::Text("/links").index(index);
            let gate = (def.when.is_some() || def.hours.is_some()).then(|| {
                let gate = Gate { when: self.condition(def.when.as_ref(), at), hours: self.hours(&def.hours, at) };
                *gates_by_spelling.entry(format!("{gate:?}")).or_insert_with(|| {
                    gates.push(gate);
                    gates.len() as u32 - 1
                })
            });
            let Some((from, to)) = self.link_ends(&def, at) else { continue };
            let position = |location| self.content.locations.get(location)?.position();
            let length = match def.minutes {
                Some(minutes) => Length::Seconds(whole_seconds(minutes * 60.0)),
                None => Length::between(position(from), position(to)),
            };
            let ways = || directions(from, to, def.one_way == Some(true));
            if ways().filter(|way| !seen.insert(*way)).count() > 0 {
                let head = Head { from: def.from.clone(), to: def.to.clone(), ..Head::default() };
                self.problems.extend(duplicate(Section::Links, index, &head));
            }
            legs.extend(ways().map(|(from, to)| Leg { from, to, length, gate }));
        }
        Links::new(legs, gates)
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
