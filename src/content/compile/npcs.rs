//! NPCs and their places.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Compiler;
use crate::content::defs::{NpcDef, entries};
use crate::content::{Block, FactId, FactValue, Id, Names, Need, NeedId, Npc, NpcId, Place, Places, Schedule};
use crate::problem::{At, Code, Problem, nearest, quoted};

/// In all of the content, crowds included.
const MOST_NPCS: usize = 5_000_000;

fn size(def: &NpcDef) -> usize {
    def.count.unwrap_or(1) as usize
}

/// The entries from the first on whose NPCs are within the limit.
fn within_limit(defs: &[NpcDef]) -> &[NpcDef] {
    let totals = defs.iter().scan(0, |total, def| {
        *total += size(def);
        Some(*total)
    });
    &defs[..totals.take_while(|total| *total <= MOST_NPCS).count()]
}

pub fn names(defs: &[NpcDef], problems: &mut Vec<Problem>) -> Names<NpcId> {
    let (mut names, fitting) = (Names::default(), within_limit(defs));
    // For each entry, the index of its first NPC.
    let mut firsts = Vec::new();
    for (index, def) in fitting.iter().enumerate() {
        firsts.push(names.count());
        let mut clash = None;
        for id in def.ids() {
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
        for (index, def) in within_limit(defs).iter().enumerate() {
            let mut npc = self.npc(def, index, schedules, needs);
            npc.places.share_names(&mut place_names);
            npcs.extend(std::iter::repeat_n(npc, size(def)));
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
        let mut written = Vec::new();
        let mut bind = |name: &str, location: &Id, at: At| {
            let place = Place::named(name);
            if written.contains(&place) {
                let message = format!("NPC {} has two places called {}", quoted(&def.id), quoted(&place.to_string()));
                self.problems.push(Problem::new(Code::DuplicateKey, at, message, "keep one of them").on_key());
            }
            if let Some(location) = self.find_location(location, at) {
                places.bind(place.clone(), location);
            }
            written.push(place);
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
            for problem in unbound.map(|stop| unbound_place(def, schedule, stop, &places, at)) {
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
