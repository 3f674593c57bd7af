//! NPCs and their places.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::roster::Entry;
use super::{Compiler, Roster};
use crate::content::defs::{MoveDef, NpcDef, entries};
use crate::content::document::{Entities, parsed};
use crate::content::npc::Traits;
use crate::content::schedule::NamedPlaces;
use crate::content::{Bearer, Block, FactId, FactValue, Id, Move, Npc, NpcId, Place, Places, Schedule, Table};
use crate::problem::{At, Code, Problem, nearest, quoted};

const MOST_UNBOUND_REPORTED: usize = 10;

/// The `home`, `work` and `places` of an NPC or a move.
type Written<'a> = (&'a Option<Id>, &'a Option<Id>, &'a Option<BTreeMap<String, Id>>);

/// A copy that has a row for the entry, which is no crowd. A new one's row is blank.
pub(super) fn with_room_for(npcs: &Table<NpcId, Npc>, entry: usize, json: &str) -> Table<NpcId, Npc> {
    let mut npcs = npcs.clone();
    if npcs.rows.last().is_none_or(|last| (last.entry as usize) < entry) {
        npcs.put(usize::MAX, &parsed::<Entry>(json).id, Npc { entry: entry as u32, ..Npc::default() });
    }
    npcs
}

impl Compiler<'_> {
    pub(super) fn npcs(&mut self, defs: &Entities, roster: &Roster) -> Vec<Npc> {
        let mut npcs = Vec::with_capacity(self.content.npcs.names.count());
        let mut shared: HashSet<Arc<NamedPlaces>> = HashSet::new();
        for (index, (entry, def)) in roster.entries.iter().zip(defs.parsed()).enumerate() {
            let mut npc = self.npc(def, index);
            if let Some(named) = &mut npc.places.named {
                match shared.get(named) {
                    Some(same) => *named = same.clone(),
                    None => _ = shared.insert(named.clone()),
                }
            }
            npcs.extend(std::iter::repeat_n(npc, roster.size_of(entry)));
        }
        npcs
    }

    /// Holds rows that were compiled before to today's schedules and needs. Gives the new row of an outdated entry.
    pub(super) fn kept_npcs(&mut self, outdated: Option<(usize, String)>) -> Option<(NpcId, Npc)> {
        let (content, mut fresh) = (self.content, None);
        for (id, npc) in content.npc_entries() {
            match &outdated {
                Some((entry, json)) if *entry == npc.entry as usize => {
                    fresh = Some((id, self.npc(parsed(json), *entry)))
                }
                _ => self.require_places(content.id_of_entry(id), npc, &|place| npc.places.get(place).is_some()),
            }
        }
        fresh
    }

    fn own_facts(&mut self, def: &NpcDef, at: At) -> Vec<(FactId, FactValue)> {
        let (content, at) = (self.content, at.key("facts"));
        let read = def.facts.iter().flatten().filter_map(|(name, value)| {
            let fact = self.accept(content.facts.names.require(name, at.key(name)).map_err(|it| it.on_key().into()))?;
            self.accept(content.facts[fact].require_settable(at.key(name)))?;
            self.accept(content.facts[fact].admit(value, at.key(name))).map(|()| (fact, value.clone()))
        });
        read.collect::<BTreeMap<_, _>>().into_iter().collect()
    }

    /// Also gives those whose location is unknown.
    fn places(&mut self, npc: &str, (home, work, named): Written, at: At) -> (Places, HashSet<Place>) {
        let (mut seen, mut unknown) = (Places::default(), HashSet::new());
        let mut bind = |name: &str, location: &Id, at: At| {
            let place = Place::named(name);
            if seen.get(&place).is_some() || unknown.contains(&place) {
                let message = format!("NPC {} has two places called {}", quoted(npc), quoted(&place.to_string()));
                self.problems.push(Problem::new(Code::DuplicateKey, at, message, "keep one of them").on_key());
            }
            match self.find_location(location, at) {
                Some(location) => seen.bind(place, location),
                None => _ = unknown.insert(place),
            }
        };
        for (name, location) in [("home", home), ("work", work)] {
            if let Some(location) = location {
                bind(name, location, at.key(name));
            }
        }
        for (name, location) in named.iter().flatten() {
            bind(name, location, at.key("places").key(name));
        }
        (seen, unknown)
    }

    fn moves(&mut self, def: &NpcDef, own: &Places, unknown: &HashSet<Place>, at: At) -> Vec<Move> {
        let compile = |(index, it): (usize, &MoveDef)| {
            let list = at.key("moves");
            let at = list.index(index);
            let (new, _) = self.places(&def.id, (&it.home, &it.work, &it.places), at);
            let mut places = own.clone();
            for (place, location) in new.names().map(Place::named).zip(new.locations()) {
                self.problems.extend(
                    (own.get(&place).is_none() && !unknown.contains(&place))
                        .then(|| nothing_to_move(&def.id, &place, own, at)),
                );
                places.bind(place, location);
            }
            Move { when: self.condition(it.when.as_ref(), Bearer::Move(index), at), places }
        };
        entries(&def.moves).map(compile).collect()
    }

    pub(super) fn npc(&mut self, def: NpcDef, entry: usize) -> Npc {
        let (content, at) = (self.content, At::Text("/npcs").index(entry));
        let (places, unknown) = self.places(&def.id, (&def.home, &def.work, &def.places), at);
        let moves = self.moves(&def, &places, &unknown, at);
        let schedule = def.schedule.as_ref().and_then(|id| self.find_schedule(id, at.key("schedule")));
        let needs = entries(&def.needs)
            .filter_map(|(index, need)| self.find(&content.needs.names, need, at.key("needs").index(index)));
        let needs = def.needs.is_some().then(|| needs.collect());
        let facts = self.own_facts(&def, at);
        let is_bare = def.schedule.is_some()
            && def == NpcDef { id: def.id.clone(), schedule: def.schedule.clone(), ..NpcDef::default() };
        let crowd = def.count.map(|count| (def.id.clone(), count));
        let traits = Traits { name: def.name, crowd, needs, facts, moves, meta: def.meta };
        let npc = Npc {
            entry: entry as u32,
            schedule,
            places,
            speed: def.speed.unwrap_or(content.default_speed()),
            is_bare,
            traits: (traits != Traits::default()).then(|| Arc::new(traits)),
        };
        self.require_places(&def.id, &npc, &|place| npc.places.get(place).is_some() || unknown.contains(place));
        npc
    }

    /// Those of its schedule, and of one way to meet each of its needs.
    pub(super) fn require_places(&mut self, id: &str, npc: &Npc, has: &dyn Fn(&Place) -> bool) {
        let (content, at) = (self.content, At::Text("/npcs").index(npc.entry as usize));
        if let Some(schedule) = npc.schedule.map(|schedule| self.scope.schedule(content, schedule)) {
            for stop in schedule.stops().filter(|(_, place)| !has(place)).take(MOST_UNBOUND_REPORTED) {
                let problem = unbound_place(id, schedule, stop, &npc.places, at);
                // A slip in the block is one problem, however many follow it.
                let is_known = || self.problems.iter().rev().take(100).any(|it| it.pointer == problem.pointer);
                if !(problem.pointer.starts_with("/schedules") && is_known()) {
                    self.problems.push(problem);
                }
            }
        }
        for (key, need) in content.needs.iter().filter(|(key, _)| npc.has_need(*key)) {
            let ways = &need.ways.blocks;
            if let Some(way) = ways.first().filter(|_| !ways.iter().any(|way| way.places.iter().any(&has))) {
                self.problems.push(unmeetable_need(id, &content.needs.names[key], way, at));
            }
        }
    }
}

fn unbound_place(npc: &str, schedule: &Schedule, (block, place): (&Block, &Place), places: &Places, at: At) -> Problem {
    let name = place.name();
    let message = format!(
        "NPC {} has no place {}, where block {} of schedule {} happens",
        quoted(npc),
        quoted(&place.to_string()),
        quoted(&block.id),
        quoted(&schedule.id),
    );
    let is_named = matches!(place, Place::Named(_));
    let hint = match nearest(name, places.names()) {
        Some(near @ ("home" | "work")) if is_named && near.len().abs_diff(name.len()) < 2 => {
            return Problem::new(
                Code::UnknownReference,
                block.pointer_to(place),
                message,
                format!("did the block mean `@{near}`?"),
            );
        }
        Some(near) => format!("did the block mean {}?", quoted(&format!("@{near}"))),
        None if is_named => format!("add {} to the NPC's `places`", quoted(name)),
        None => format!("give the NPC a `{name}`"),
    };
    Problem::new(Code::UnknownReference, at, message, hint).missing(if is_named { "places" } else { name })
}

fn nothing_to_move(npc: &str, place: &Place, own: &Places, owner: At) -> Problem {
    let (name, list) = (place.name(), owner.key("places"));
    let at = if matches!(place, Place::Named(_)) { list.key(name) } else { owner.key(name) };
    let message = format!("NPC {} has no place {} for this move to change", quoted(npc), quoted(&place.to_string()));
    let hint = match nearest(name, own.names()) {
        Some(near) => format!("did you mean {}?", quoted(near)),
        None => format!(
            "give the NPC a `{name}` of its own too; a block with the same `when` can keep it from going there before"
        ),
    };
    Problem::new(Code::UnknownReference, at, message, hint).on_key()
}

fn unmeetable_need(npc: &str, need: &str, way: &Block, at: At) -> Problem {
    let message = format!(
        "NPC {} has no place {}, where need {} is met",
        quoted(npc),
        quoted(&way.places[0].to_string()),
        quoted(need)
    );
    let hint = "give the NPC that place, or list under its `needs` the ones that it does have";
    let key = if matches!(way.places[0], Place::Named(_)) { "places" } else { way.places[0].name() };
    Problem::new(Code::UnknownReference, at, message, hint).missing(key)
}
