//! One NPC in one of the towns.

use std::rc::Rc;
use std::sync::LazyLock;

use super::Both;
use super::manner::{Manner, Manners};
use crate::content::{
    Block, Condition, Content, FactId, FactValue, Gate, Hours, LocationId, Npc, NpcId, Schedule, Situation,
};
use crate::route::{RouteCache, Traveller};
use crate::schedule::{Agenda, Dice};

pub struct Person<'a> {
    pub content: &'a Content,
    pub npc: &'a Npc,
    pub schedule: &'a Schedule,
    name: &'a str,
    manners: Rc<[Manner]>,
    routes: &'a RouteCache,
}

impl<'a> Person<'a> {
    pub fn new(side: usize, content: &'a Content, id: NpcId, manners: &mut Manners, routes: &'a RouteCache) -> Self {
        static NO_SCHEDULE: LazyLock<Schedule> = LazyLock::new(Schedule::default);
        let npc = &content.npcs[id];
        Self {
            content,
            npc,
            schedule: npc.schedule.map_or(&NO_SCHEDULE, |id| &content.schedules[id]),
            name: &content.npcs.names[id],
            manners: npc.schedule.map(|id| manners.of_schedule(side, id, content)).unwrap_or_default(),
            routes,
        }
    }

    /// `set` are the facts that the game has set.
    pub fn situation<'s>(&self, set: &'s [(FactId, FactValue)]) -> Situation<'s>
    where
        'a: 's,
    {
        Situation { content: self.content, own_facts: set, first_facts: self.npc.facts(), facts: &[] }
    }

    /// With the times as they are written.
    pub fn agenda<'s>(&'s self, set: &'s [(FactId, FactValue)], seed: u64) -> Agenda<'s> {
        let traveller = Traveller::new(self.situation(set), self.npc.speed, Some(self.routes));
        Agenda::new(self.schedule, &self.npc.places, traveller, Dice { seed, npc: Some(self.name) }).without_jitter()
    }

    pub fn manner(&self, block: &Block) -> &Manner {
        &self.manners[block.listed]
    }

    /// One, or the choices.
    pub fn locations(&self, block: &Block) -> impl Iterator<Item = LocationId> {
        block.places.iter().filter_map(|place| self.npc.places.get(place))
    }

    /// Every location that its blocks name.
    pub fn stops(&self) -> impl Iterator<Item = LocationId> {
        self.schedule.stops().filter_map(|(_, place)| self.npc.places.get(place))
    }

    /// None bind it where it lives or works.
    pub fn hours_at(&self, location: LocationId) -> &'a Hours {
        static ALWAYS: Hours = Hours(Vec::new());
        if self.npc.places.has_a_key_to(location) { &ALWAYS } else { self.content.locations[location].hours() }
    }

    pub fn gate_conditions(&self) -> impl Iterator<Item = &'a Condition> + use<'a> {
        self.content.links.gates.iter().flat_map(Gate::conditions)
    }

    /// The conditions of the links and hours that may stand in its way, if they depend on the day.
    pub fn doors(&self) -> Vec<&'a Condition> {
        let of_hours = self.stops().flat_map(|location| self.hours_at(location).conditions());
        of_hours.chain(self.gate_conditions()).filter(|condition| condition.depends_on_the_day()).collect()
    }

    pub fn name_of(&self, location: LocationId) -> &'a str {
        &self.content.locations.names[location]
    }
}

/// Whether they do the same at the same place. None is a gap.
pub fn do_alike([old, new]: Both<(&Person, Option<&Block>)>) -> bool {
    let ((old, Some(old_block)), (new, Some(new_block))) = (old, new) else {
        return old.1.is_none() && new.1.is_none();
    };
    old.manner(old_block) == new.manner(new_block)
        && old.locations(old_block).map(|it| old.name_of(it)).eq(new.locations(new_block).map(|it| new.name_of(it)))
}
