//! Locations, the links between them and the items in them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Compiler;
use crate::content::defs::{ItemDef, LinkDef, LocationDef, OwnerDef, SeatsDef, directions};
use crate::content::{Gate, Id, Item, Leg, Length, Links, Location, LocationId, Owner};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::whole_seconds;

impl Compiler<'_, '_> {
    pub(super) fn location(&mut self, def: &LocationDef, at: At) -> Location {
        Location { position: def.position, entrance: def.entrance, hours: self.hours(&def.hours, at) }
    }

    pub(super) fn links(&mut self, defs: &[LinkDef], locations: &[Location]) -> Links {
        let mut legs = Vec::new();
        let mut gates = Vec::new();
        let mut gates_by_spelling = HashMap::new();
        self.each("links", defs, |compiler, def, at| {
            let gate = (def.when.is_some() || def.hours.is_some()).then(|| {
                let gate =
                    Gate { when: compiler.condition(def.when.as_ref(), at), hours: compiler.hours(&def.hours, at) };
                *gates_by_spelling.entry(format!("{gate:?}")).or_insert_with(|| {
                    gates.push(gate);
                    gates.len() as u32 - 1
                })
            });
            let Some((from, to)) = compiler.link_ends(def, at) else { return };
            let position = |location: LocationId| locations.get(location.0 as usize)?.position;
            let length = match def.minutes {
                Some(minutes) => Length::Seconds(whole_seconds(minutes * 60.0)),
                None => Length::between(position(from), position(to)),
            };
            let ways = directions(from, to, def.one_way == Some(true));
            legs.extend(ways.map(|(from, to)| Leg { from, to, length, gate }));
        });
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

    pub(super) fn item(&mut self, def: &Arc<ItemDef>, tag_lists: &mut HashSet<Arc<[Id]>>, at: At) -> Option<Item> {
        let location = self.find_location(&def.location, at.key("location"));
        if matches!(&def.seats, Some(SeatsDef::Listed(seats)) if seats.len() > u16::MAX.into()) {
            let message = format!("only the first {} of these seats are used", u16::MAX);
            self.problems.push(Problem::new(
                Code::NoEffect,
                at.key("seats"),
                message,
                "spread them over several items",
            ));
        }
        let at = at.key("owner");
        let owner = match &def.owner {
            Some(OwnerDef { npc: Some(npc), .. }) => {
                self.find(&self.content.npcs.names, npc, at.key("npc")).map(Owner::Npc)
            }
            Some(OwnerDef { home: Some(home), .. }) => self.find_location(home, at.key("home")).map(Owner::Home),
            Some(OwnerDef { work: Some(work), .. }) => self.find_location(work, at.key("work")).map(Owner::Work),
            _ => None,
        };
        let tags = def.tags.as_deref().unwrap_or_default();
        let shared = tag_lists.get(tags).cloned().unwrap_or_else(|| tags.into());
        tag_lists.insert(shared.clone());
        Some(Item::new(def.clone(), location?, owner, shared))
    }
}
