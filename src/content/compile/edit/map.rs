//! An edit's locations and links.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Editor, Swap, defined};
use crate::content::defs::{LinkDef, LocationDef};
use crate::content::{Ends, Length, Link, LocationId, OwnLeg, json_text};
use crate::problem::{At, Code, Problem, quoted};

impl Editor<'_> {
    pub(super) fn put_locations(&mut self, defs: Vec<LocationDef>) {
        let mut put = Vec::new();
        for (index, def) in defs.into_iter().enumerate().filter(|(_, def)| !def.id.is_empty()) {
            let (id, edited) = (def.id.clone(), defined(&def));
            let location = self.compiler().location(def, At::Text("/locations").index(index));
            put.push(self.draft.put(&id, location, edited));
        }
        for ends in put.into_iter().flat_map(|location| self.roads().legs_at(location)).collect::<Vec<_>>() {
            self.measure_again(ends);
        }
    }

    /// For a leg whose end may have moved.
    fn measure_again(&mut self, ends: Ends) {
        let roads = self.roads();
        let Some(link) = roads.link(ends).filter(|link| !matches!(link.length, Length::Seconds(_))) else { return };
        let length = Length::along(roads.position(link.from), &link.bends, roads.position(link.to));
        let json =
            if let Some(OwnLeg::Link(_, json)) = self.draft.own.map.links.edited(ends) { json.clone() } else { None };
        let is_as_authored =
            json.is_none() && roads.content.links.leg(ends.0, ends.1).is_some_and(|it| it.length == length);
        if length != link.length {
            let own = (!is_as_authored).then(|| OwnLeg::Link(Arc::new(Link { length, ..link }), json));
            self.draft.apply(Swap::Leg(ends, own));
        }
    }

    /// Each takes the place of any link that leads one of its ways.
    pub(super) fn put_links(&mut self, defs: &[LinkDef]) {
        let mut seen = HashSet::new();
        for (index, def) in defs.iter().enumerate() {
            let link = self.compiler().link(def, index, &mut seen);
            let Some(link) = link else { continue };
            if let Some((end, _)) =
                [("from", link.from), ("to", link.to)].into_iter().find(|(_, it)| self.roads().is_gone(*it))
            {
                let at = format!("/links/{index}/{end}");
                self.problems.push(Problem::new(
                    Code::UnknownReference,
                    at,
                    "this end of the link is gone",
                    "name another location",
                ));
                continue;
            }
            for (from, to) in link.directions() {
                if link.is_one_way && self.roads().link((from, to)).is_some_and(|old| !old.is_one_way) {
                    self.cut((to, from));
                }
            }
            let own = OwnLeg::Link(Arc::new(link.clone()), Some(json_text(def).into()));
            link.directions().for_each(|ends| self.draft.apply(Swap::Leg(ends, Some(own.clone()))));
        }
    }

    fn cut(&mut self, ends @ (from, to): Ends) {
        let is_authored = self.draft.own.content.links.leg(from, to).is_some();
        self.draft.apply(Swap::Leg(ends, is_authored.then_some(OwnLeg::Removed)));
    }

    pub(super) fn remove_location(&mut self, name: &str, at: At) {
        if let Some(location) = self.remove_row::<LocationId>(name, at) {
            self.roads().legs_at(location).into_iter().for_each(|ends| self.cut(ends));
        }
    }

    pub(super) fn remove_link(&mut self, name: &str, at: At) {
        let Some((from, to)) = name.split_once('/') else {
            let message = format!("{} is not the id of a link", quoted(name));
            return self.problems.push(Problem::new(Code::Contract, at, message, "write `<from>/<to>`"));
        };
        let locations = &self.draft.own.map.locations;
        let find = |name| locations.find(name).map_or_else(|| locations.require(name, at), Ok);
        let ends = match find(from).and_then(|from| Ok((from, find(to)?))) {
            Ok(ends) => ends,
            Err(problem) => return self.problems.push(*problem),
        };
        let was_removed =
            self.draft.own.map.links.edited(ends).is_some() || locations.is_gone(ends.0) || locations.is_gone(ends.1);
        match self.roads().link(ends) {
            Some(link) => link.directions().for_each(|ends| self.cut(ends)),
            None if was_removed => {}
            None => {
                let message = format!("no link leads from {} to {}", quoted(from), quoted(to));
                self.problems.push(Problem::new(Code::UnknownReference, at, message, "name the two ends of one link"));
            }
        }
    }
}
