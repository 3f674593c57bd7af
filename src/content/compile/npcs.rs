//! NPCs and their places.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::Compiler;
use crate::content::defs::{NpcDef, entries};
use crate::content::{
    Block, FactId, FactValue, Id, MOST_NPCS, Names, Need, NeedId, Npc, NpcId, Place, Places, Schedule,
};
use crate::problem::{At, Code, Problem, nearest, quoted};

const MOST_UNBOUND_REPORTED: usize = 10;

/// The entry with which there are too many NPCs.
fn first_past_the_limit(defs: &[NpcDef]) -> Option<usize> {
    let mut total = 0;
    defs.iter().position(|def| {
        total += def.count.unwrap_or(1) as usize;
        total > MOST_NPCS
    })
}

/// Content with too many is only read for its other problems, so its crowds are cut short.
pub fn largest_crowd(defs: &[NpcDef]) -> usize {
    if first_past_the_limit(defs).is_some() { 100 } else { MOST_NPCS }
}

/// The entries before that one.
fn within_limit(defs: &[NpcDef]) -> &[NpcDef] {
    &defs[..first_past_the_limit(defs).unwrap_or(defs.len())]
}

pub fn names(defs: &[NpcDef], problems: &mut Vec<Problem>) -> Names<NpcId> {
    let (mut names, fitting) = (Names::default(), within_limit(defs));
    // For each entry, the index of its first NPC.
    let (mut firsts, largest) = (Vec::new(), largest_crowd(defs));
    for (index, def) in fitting.iter().enumerate() {
        firsts.push(names.count());
        let mut clash = None;
        for id in def.ids().take(largest) {
            let earlier =
                names.find(&id).map(|NpcId(npc)| &defs[firsts.partition_point(|first| *first <= npc as usize) - 1]);
            // Two entries with one id have been reported already.
            clash = clash.or(earlier.filter(|earlier| earlier.id != def.id).map(|_| id.clone()));
            names.push(id);
        }
        problems.extend(clash.map(|id| {
            let hint =
                "a `count` numbers its NPCs from 1; rename one, or use `assign_schedule` or a fact to set one apart";
            Problem::new(
                Code::DuplicateId,
                format!("/npcs/{index}/id"),
                format!("there are two NPCs called {}", quoted(&id)),
                hint,
            )
        }));
    }
    if fitting.len() < defs.len() {
        let message = format!("with this entry there are more than {MOST_NPCS} NPCs");
        problems.push(Problem::new(Code::Contract, format!("/npcs/{}", fitting.len()), message, "lower a `count`"));
    }
    names
}

impl Compiler<'_, '_> {
    pub(super) fn npcs(&mut self, defs: &[NpcDef], schedules: &[Schedule], needs: &[Need]) -> Vec<Npc> {
        let (mut npcs, mut place_names) = (Vec::with_capacity(self.content.npcs.names.count()), Default::default());
        let largest = largest_crowd(defs);
        for (index, def) in within_limit(defs).iter().enumerate() {
            let mut npc = self.npc(def, index, schedules, needs);
            npc.places.share_names(&mut place_names);
            npcs.extend(std::iter::repeat_n(npc, largest.min(def.count.unwrap_or(1) as usize)));
        }
        npcs
    }

    fn own_facts(&mut self, def: &NpcDef, at: At) -> Option<Arc<[(FactId, FactValue)]>> {
        let (content, at) = (self.content, at.key("facts"));
        let read = def.facts.as_ref()?.iter().filter_map(|(name, value)| {
            let fact = self.accept(content.facts.names.require(name, at.key(name)).map_err(|it| it.on_key().into()))?;
            self.accept(content.facts[fact].admit(value, at.key(name))).map(|()| (fact, value.clone()))
        });
        Some(read.collect::<BTreeMap<_, _>>().into_iter().collect())
    }

    fn npc(&mut self, def: &NpcDef, entry: usize, schedules: &[Schedule], all_needs: &[Need]) -> Npc {
        let at = At::Text("/npcs").index(entry);
        let content = self.content;
        let mut places = Places::default();
        let mut written = HashSet::new();
        let mut bind = |name: &str, location: &Id, at: At| {
            let place = Place::named(name);
            if written.contains(&place) {
                let message = format!("NPC {} has two places called {}", quoted(&def.id), quoted(&place.to_string()));
                self.problems.push(Problem::new(Code::DuplicateKey, at, message, "keep one of them").on_key());
            }
            if let Some(location) = self.find_location(location, at) {
                places.bind(place.clone(), location);
            }
            written.insert(place);
        };
        for (name, location) in [("home", &def.home), ("work", &def.work)] {
            if let Some(location) = location {
                bind(name, location, at.key(name));
            }
        }
        for (name, location) in def.places.iter().flatten() {
            bind(name, location, at.key("places").key(name));
        }

        let schedule = def.schedule.as_ref().and_then(|id| self.find(&content.schedules.names, id, at.key("schedule")));
        if let Some(schedule) = schedule.map(|schedule| &schedules[schedule.0 as usize]) {
            let unbound =
                schedule.stops().filter(|(_, place)| !matches!(place, Place::At(_)) && !written.contains(place));
            for problem in
                unbound.take(MOST_UNBOUND_REPORTED).map(|stop| unbound_place(def, schedule, stop, &places, at))
            {
                // A slip in the block is one problem, however many follow it.
                let is_known = || self.problems.iter().rev().take(100).any(|it| it.pointer == problem.pointer);
                if !(problem.pointer.starts_with("/schedules") && is_known()) {
                    self.problems.push(problem);
                }
            }
        }
        let needs = entries(&def.needs)
            .filter_map(|(index, need)| self.find(&content.needs.names, need, at.key("needs").index(index)));
        let needs = def.needs.is_some().then(|| needs.collect());
        let npc = Npc {
            schedule,
            places,
            speed: def.speed.unwrap_or(content.default_speed()),
            needs,
            facts: self.own_facts(def, at),
            entry: entry as u32,
        };
        for (need, id) in all_needs.iter().zip((0..).map(NeedId)).filter(|(_, id)| npc.has_need(*id)) {
            let is_bound = |way: &Block| matches!(way.places[0], Place::At(_)) || written.contains(&way.places[0]);
            if let Some(way) = need.ways.blocks.first().filter(|_| !need.ways.blocks.iter().any(is_bound)) {
                self.problems.push(unmeetable_need(def, &content.needs.names[id], way, at));
            }
        }
        npc
    }
}

fn unbound_place(
    npc: &NpcDef,
    schedule: &Schedule,
    (block, place): (&Block, &Place),
    places: &Places,
    at: At,
) -> Problem {
    let name = place.name();
    let message = format!(
        "NPC {} has no place {}, where block {} of schedule {} happens",
        quoted(&npc.id),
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

fn unmeetable_need(npc: &NpcDef, need: &Id, way: &Block, at: At) -> Problem {
    let message = format!(
        "NPC {} has no place {}, where need {} is met",
        quoted(&npc.id),
        quoted(&way.places[0].to_string()),
        quoted(need)
    );
    let hint = "give the NPC that place, or list under its `needs` the ones that it does have";
    let key = if matches!(way.places[0], Place::Named(_)) { "places" } else { way.places[0].name() };
    Problem::new(Code::UnknownReference, at, message, hint).missing(key)
}
