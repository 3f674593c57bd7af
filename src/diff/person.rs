//! One NPC in one of the towns.

use std::rc::Rc;
use std::sync::LazyLock;

use super::Both;
use super::manner::{Manner, Manners};
use crate::content::{
    Block, Condition, Content, FactId, FactValue, Gate, Hours, LocationId, Npc, NpcId, Places, Routines, Schedule,
    Situation,
};
use crate::route::{RouteCache, Traveller};
use crate::schedule::{Agenda, Dice, Occurrence};

pub struct Person<'a> {
    pub content: &'a Content,
    pub npc: &'a Npc,
    /// With the blocks of the schedules that are for it.
    pub schedule: &'a Schedule,
    pub name: &'a str,
    manners: Rc<[Manner]>,
    routes: &'a RouteCache,
}

/// A block, with the places that the NPC has on its day.
#[derive(Clone, Copy)]
pub struct Doing<'a> {
    pub block: &'a Block,
    pub places: &'a Places,
}

impl<'a> Doing<'a> {
    pub fn of(occurrence: Occurrence<'a>, agenda: &Agenda<'a>) -> Self {
        Self { block: occurrence.block, places: agenda.places_on(occurrence.day) }
    }

    /// One, or the choices.
    pub fn locations(self) -> impl Iterator<Item = LocationId> {
        self.block.places.iter().filter_map(|place| self.places.get(place))
    }
}

impl<'a> Person<'a> {
    pub fn new(
        side: usize,
        content: &'a Content,
        routines: &'a Routines,
        id: NpcId,
        manners: &mut Manners,
        routes: &'a RouteCache,
    ) -> Self {
        static NO_SCHEDULE: LazyLock<Schedule> = LazyLock::new(Schedule::default);
        let routine = routines.index_of(id, content);
        let schedule = routine.map_or(&*NO_SCHEDULE, |index| &routines.all[index].schedule);
        let manners = routine.map(|index| manners.of_routine((side, index), schedule, content)).unwrap_or_default();
        Self { content, npc: &content.npcs[id], schedule, name: &content.npcs.names[id], manners, routes }
    }

    /// `set` are the facts that the game has set.
    pub fn situation<'s>(&self, set: &'s [(FactId, FactValue)]) -> Situation<'s>
    where
        'a: 's,
    {
        Situation { own_facts: set, first_facts: self.npc.facts(), ..Situation::new(self.content, &[]) }
    }

    /// With the times as they are written.
    pub fn agenda<'s>(&'s self, set: &'s [(FactId, FactValue)], seed: u64) -> Agenda<'s> {
        let dice = Dice { seed, npc: Some(self.name) };
        let traveller =
            Traveller::new(Situation { dice: Some(dice), ..self.situation(set) }, self.npc.speed, Some(self.routes));
        Agenda::of(self.npc, self.schedule, traveller, dice).without_jitter()
    }

    pub fn manner(&self, block: &Block) -> &Manner {
        &self.manners[block.listed]
    }

    /// Every location that its blocks name, before and after each move.
    pub fn stops(&self) -> impl Iterator<Item = LocationId> {
        self.npc.all_places().flat_map(|places| self.schedule.stops().filter_map(|(_, place)| places.get(place)))
    }

    /// None bind it where it always lives or works.
    pub fn hours_at(&self, location: LocationId) -> &'a Hours {
        static ALWAYS: Hours = Hours(Vec::new());
        let has_a_key = self.npc.all_places().all(|places| places.has_a_key_to(location));
        if has_a_key { &ALWAYS } else { self.content.locations[location].hours() }
    }

    pub fn gate_conditions(&self) -> impl Iterator<Item = &'a Condition> + use<'a> {
        self.content.links.gates.iter().flat_map(Gate::conditions)
    }

    /// The conditions of its moves, and of the links and hours that may stand in its way, if they depend on the day.
    pub fn doors(&self) -> Vec<&'a Condition> {
        let of_hours = self.stops().flat_map(|location| self.hours_at(location).conditions());
        let all = of_hours.chain(self.gate_conditions()).chain(self.npc.moves().iter().map(|it| &it.when));
        all.filter(|condition| condition.depends_on_the_day()).collect()
    }

    /// The speeds of those with whom it may travel.
    pub fn paces(&self) -> impl Iterator<Item = f64> {
        self.schedule.fellow_travellers().map(|npc| self.content.npcs[npc].speed)
    }

    pub fn name_of(&self, location: LocationId) -> &'a str {
        &self.content.locations.names[location]
    }
}

/// Whether they do the same at the same place. None is a gap.
pub fn do_alike([old, new]: Both<(&Person, Option<Doing>)>) -> bool {
    let ((old, Some(was)), (new, Some(is))) = (old, new) else {
        return old.1.is_none() && new.1.is_none();
    };
    old.manner(was.block) == new.manner(is.block)
        && was.locations().map(|it| old.name_of(it)).eq(is.locations().map(|it| new.name_of(it)))
}
