//! NPCs and their places.

use super::Compiler;
use crate::content::defs::{NpcDef, entries};
use crate::content::{Block, Id, Need, NeedId, Npc, Place, Places, Schedule};
use crate::problem::{At, Code, Problem, nearest, quoted};

impl Compiler<'_, '_> {
    pub(super) fn npc(&mut self, def: &NpcDef, schedules: &[Schedule], all_needs: &[Need], at: At) -> Npc {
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
            let is_unbound = |block: &&Block| !matches!(block.place, Place::At(_)) && !written.contains(&block.place);
            let unbound = schedule.stops().filter(is_unbound);
            self.problems.extend(unbound.map(|block| unbound_place(def, schedule, block, &places, at)));
        }
        let needs = entries(&def.needs)
            .filter_map(|(index, need)| self.find(&content.needs.names, need, at.key("needs").index(index)));
        let needs = def.needs.is_some().then(|| needs.collect());
        let npc = Npc { schedule, places, speed: def.speed.unwrap_or(content.default_speed()), needs };
        for (need, id) in all_needs.iter().zip((0..).map(NeedId)).filter(|(_, id)| npc.has_need(*id)) {
            let is_bound = |way: &Block| matches!(way.place, Place::At(_)) || written.contains(&way.place);
            if let Some(way) = need.ways.blocks.first().filter(|_| !need.ways.blocks.iter().any(is_bound)) {
                self.problems.push(unmeetable_need(def, &content.needs.names[id], way, at));
            }
        }
        npc
    }
}

fn unbound_place(npc: &NpcDef, schedule: &Schedule, block: &Block, places: &Places, at: At) -> Problem {
    let name = block.place.name();
    let message = format!(
        "NPC {} has no place {}, where block {} of schedule {} happens",
        quoted(&npc.id),
        quoted(&block.place.to_string()),
        quoted(&block.id),
        quoted(&schedule.id),
    );
    let is_named = matches!(block.place, Place::Named(_));
    let hint = match nearest(name, places.names()) {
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
        quoted(&way.place.to_string()),
        quoted(need)
    );
    let hint = "give the NPC that place, or list under its `needs` the ones that it does have";
    let key = if matches!(way.place, Place::Named(_)) { "places" } else { way.place.name() };
    Problem::new(Code::UnknownReference, at, message, hint).missing(key)
}
