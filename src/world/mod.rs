//! A living town. The world sleeps until its next event; time and inputs go in, and commands come out.
//!
//! `state/` is the data. The other files are the rules, each as an `impl World` for one concern.

mod actions;
mod advance;
mod attention;
mod branches;
mod briefing;
mod chase;
mod claims;
mod coast;
mod command;
mod company;
mod duty;
mod fetching;
mod geometry;
mod glance;
mod input;
mod interrupts;
mod items;
mod laps;
mod levels;
mod meetings;
mod needs;
mod notices;
mod orders;
mod outbox;
mod queues;
mod save;
mod search;
mod setbacks;
mod shopping;
mod sight;
mod state;
mod task;
#[cfg(test)]
mod tests;
mod timers;
mod travel;
mod view;
mod walking;
mod why;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use advance::Advance;
pub use command::*;
pub use glance::{Furnishing, Glance, Occupant};
pub use input::{Input, InputKind, Outcome, kinds};
pub use queues::LongWait;
pub use save::{Change, Envelope, Fate, Handover, HasRoom, Loaded, SAVE_FORMAT, Saved, Unopened, Unreadable};
pub use state::{Cause, Policy, Settings};
pub use view::*;

use crate::content::{
    Atlas, Content, FactId, FactValue, Id, Item, ItemId, LocationId, NpcId, Schedule, ScheduleId, Situation,
};
use crate::problem::Problem;
use crate::route::{RouteCache, Traveller};
use crate::schedule::{Agenda, Dice};
use crate::time::Time;
use attention::Attention;
use notices::Subscriptions;
use orders::Body;
use outbox::Outbox;
use state::{Npc, Source, State};
use timers::Timers;

/// Reads and checks the text of one `items` entry. The checks come after this module, so they are handed in.
pub type ReadItem = for<'c> fn(&str, &'c Content, &mut Atlas<'c>) -> Result<(Id, Item), Vec<Problem>>;

/// Content, plus a clock, facts, claims and each NPC's place in its day.
pub struct World {
    content: Arc<Content>,
    state: State,
    read_item: ReadItem,

    // The link to the game, which is no part of the game's state.
    bodies: BTreeMap<NpcId, Body>,
    /// Embodied NPCs whose state has changed since they were last sent anything.
    unsynced: BTreeSet<NpcId>,
    subscriptions: Subscriptions,
    outbox: Outbox,
    last_sequence: u64,
    /// Earlier ones are from before a load.
    first_sequence: u64,

    // Derived from the state.
    timers: Timers,
    routes: RouteCache,
    attention: Attention,
    /// Items with a slot that came free in this second.
    freed: BTreeSet<ItemId>,
    counters: Counters,
    /// Run after every event.
    #[cfg(test)]
    audit: Option<fn(&World)>,
}

/// What a world has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Times that an NPC was woken.
    pub events: u64,
    /// Times that an NPC reached the last action of a block's steps.
    pub activities_reached: u64,
}

impl World {
    /// Everyone starts placed by their schedule.
    pub fn new(content: Arc<Content>, settings: Settings, time: Time, read_item: ReadItem) -> Self {
        let mut world = Self::blank(content, settings, time, read_item);
        world.npc_ids().for_each(|npc| world.place_by_schedule(npc));
        world.settle();
        world
    }

    /// About what a new world takes, with its NPCs' timers and journeys.
    pub fn bytes_at_the_start(content: &Content) -> usize {
        let an_npc = size_of::<Npc>() + 100 + content.needs.rows.len() * size_of::<state::Gauge>();
        content.npcs.rows.len() * an_npc + content.indexes().small_slot_count() * size_of::<state::Holder>()
    }

    fn blank(content: Arc<Content>, settings: Settings, time: Time, read_item: ReadItem) -> Self {
        Self {
            state: State::new(&content, settings, time),
            attention: Attention::new(&content),
            content,
            read_item,
            bodies: BTreeMap::new(),
            unsynced: BTreeSet::new(),
            subscriptions: Subscriptions::default(),
            outbox: Outbox::default(),
            last_sequence: 0,
            first_sequence: 1,
            timers: Timers::default(),
            routes: RouteCache::default(),
            freed: BTreeSet::new(),
            counters: Counters::default(),
            #[cfg(test)]
            audit: None,
        }
    }

    pub fn now(&self) -> Time {
        self.state.now
    }

    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// Subscribes to every NPC. A jump to the present then reports where each one starts.
    pub fn watch_everyone(&mut self) {
        self.subscriptions.everyone = true;
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    pub fn settings(&self) -> Settings {
        self.state.settings
    }

    pub fn npc_ids(&self) -> impl Iterator<Item = NpcId> + use<> {
        (0..self.state.npcs.len() as u32).map(NpcId)
    }

    fn npc(&self, id: NpcId) -> &Npc {
        &self.state.npcs[id.0 as usize]
    }

    fn npc_mut(&mut self, id: NpcId) -> &mut Npc {
        self.stir(id);
        &mut self.state.npcs[id.0 as usize]
    }

    fn npc_name(&self, id: NpcId) -> &str {
        &self.content.npcs.names[id]
    }

    fn location_name(&self, location: LocationId) -> &str {
        let known = &self.content.locations.names;
        known.get(location).unwrap_or_else(|| &self.state.met_locations[location.0 as usize - known.count()])
    }

    fn schedule_of(&self, id: NpcId) -> Option<ScheduleId> {
        self.npc(id).rare().assignment.current().copied().or(self.content.npcs[id].schedule)
    }

    fn world_fact(&self, fact: FactId) -> Option<&FactValue> {
        Situation::new(&self.content, self.state.facts.current()).fact(fact)
    }

    fn traveller(&self, id: NpcId) -> Traveller<'_> {
        let own_facts: &[(_, FactValue)] = self.npc(id).rare().facts.current();
        let first_facts = self.content.npcs[id].facts();
        let situation = Situation { content: &self.content, own_facts, first_facts, facts: self.state.facts.current() };
        Traveller { situation, speed: self.content.npcs[id].speed, cache: Some(&self.routes) }
    }

    fn blocks_from(&self, source: Source) -> &Schedule {
        match source {
            Source::Schedule(schedule) => &self.content.schedules[schedule],
            Source::Need(need) => &self.content.needs[need].ways,
        }
    }

    fn agenda(&self, id: NpcId) -> Option<Agenda<'_>> {
        Some(self.agenda_for(id, Source::Schedule(self.schedule_of(id)?)))
    }

    fn agenda_for(&self, id: NpcId, source: Source) -> Agenda<'_> {
        let dice = Dice { seed: self.state.settings.seed, npc: Some(self.npc_name(id)) };
        Agenda::new(self.blocks_from(source), &self.content.npcs[id].places, self.traveller(id), dice)
    }

    fn send(&mut self, npc: NpcId, kind: CommandKind) -> u64 {
        self.send_about(self.npc_name(npc).into(), kind)
    }

    fn send_about(&mut self, npc_id: Id, kind: CommandKind) -> u64 {
        self.last_sequence += 1;
        self.outbox.push(Command { sequence: self.last_sequence, time: self.now(), npc_id, kind });
        self.last_sequence
    }
}
