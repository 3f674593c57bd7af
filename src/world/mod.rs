//! A living town. The world sleeps until its next event; time and inputs go in, and commands come out.
//!
//! Each module imports only from those above it in this list, and a test holds them to that.

mod api;
mod geometry;

mod tables;

mod queries;

mod actions;

mod interpreter;

mod fast_forward;

mod views;

mod rules;

mod game;

mod inputs;
mod prefetch;

mod step;

mod advance;
mod forecast;
mod save;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

pub use api::advance::{Advance, Advanced, Counters};
pub use api::command::{Command, CommandKind, Navigate, Part, Perform, Station};
pub use api::error::Error;
use api::error::require_time;
pub use api::failure::{Cause, Failure};
pub use api::input::Input;
pub use api::input_kind::{
    InputKind, Interrupt, InterruptTarget, Movable, OrderResult, Report, SetFact, Subscription, Viewer,
};
pub use api::outcome::Outcome;
pub use api::settings::{Settings, StuckPolicy};
pub use api::stint::{Motive, MotiveKind, Occupation, RecordedStint};
pub use api::view::*;
pub use api::waste::{Waste, WasteKind};
pub use api::written;
pub use forecast::{FARTHEST_FORECAST, Forecast};
use game::link::Link;
pub use game::outbox::Numbering;
use game::outbox::Sink;
pub use inputs::Checks;
use queries::actor::Actor;
use queries::needs;
pub use queries::parties::LONGEST_WAIT_FOR_COMPANY;
pub use queries::scene::NOTHING_TO_USE_UP;
pub use save::{Change, Deflated, Envelope, Fate, Handover, HasRoom, SAVE_FORMAT, Saved, Unopened, Unreadable};
use tables::{Stage, StintLog, Tables};
pub use views::why::STANDS_BY;

use self::rules::{presence, stints};
use self::tables::Audience;
use crate::activity::Step;
use crate::content::defs::Point;
use crate::content::{self, Content, Id, LocationId, NpcId, Roads, Situation};
use crate::problem::Problem;
use crate::schedule::BlockEvidence;
use crate::time::Time;

/// Content, plus a clock, facts, claims and each NPC's place in its day. A clone goes on as a loaded snapshot would, and is
/// much quicker to make.
#[derive(Clone)]
pub struct World {
    tables: Tables,
    link: Link,
    checks: Checks,
    /// Inputs and jumps, since it was made or loaded.
    intervention_count: u64,
}

pub struct Loaded {
    pub world: World,
    pub changes: Vec<Change>,
}

/// Making a world, and moving it on.
impl World {
    /// Everyone starts placed by their schedule.
    pub fn new(content: Arc<Content>, settings: Settings, time: Time, checks: Checks) -> Result<Self, Error> {
        settings.validate().and(require_time(time))?;
        let are_holders_watched = actions::are_holders_watched(&content);
        let (mut tables, mut link) = (Tables::new(content, settings, time, are_holders_watched), Link::default());
        advance::place_everyone(&mut tables, &mut link);
        Ok(Self { tables, link, checks, intervention_count: 0 })
    }

    /// About what a new world takes.
    pub fn bytes_at_the_start(content: &Content) -> usize {
        Tables::bytes_at_the_start(content)
    }

    /// A time that has passed counts as now.
    pub fn advance(&mut self, advance: Advance) -> Result<Advanced, Error> {
        require_time(advance.to_time.max(self.now()))?;
        self.link.outbox.numbering.admit(&advance.client, !advance.inputs.is_empty())?;
        self.intervention_count += advance.inputs.len() as u64;
        Ok(advance::advance(&mut self.tables, &mut self.link, self.checks, advance))
    }

    /// Sets the clock without living through the time. Interrupts, holds and claims end; facts and items stay.
    pub fn jump(&mut self, time: Time) -> Result<(), Error> {
        require_time(time)?;
        self.intervention_count += 1;
        advance::jump(&mut self.tables, &mut self.link, time);
        Ok(())
    }

    /// A jump to the present.
    pub fn place_everyone(&mut self) {
        let now = self.now();
        advance::jump(&mut self.tables, &mut self.link, now);
    }

    /// Subscribes to every NPC. `place_everyone` then reports where each one starts.
    pub fn watch_everyone(&mut self) {
        self.subscribe(Audience { everyone: true, ..Audience::default() });
    }

    /// The same for only these.
    pub fn watch(&mut self, npcs: BTreeSet<NpcId>) {
        self.subscribe(Audience { npcs, ..Audience::default() });
    }

    fn subscribe(&mut self, audience: Audience) {
        let client = Id::default();
        self.link.outbox.numbering.skip_to(&client, 0);
        self.tables.subscriptions.add(&client, audience);
    }

    /// Lives through the time with no call of any client's, however much work that is.
    pub fn live_until(&mut self, time: Time) -> Result<(), Error> {
        self.live_toward(time, u64::MAX)
    }

    /// The same, but it stops at the end of the second in which it has had so many events.
    pub fn live_toward(&mut self, time: Time, most_events: u64) -> Result<(), Error> {
        require_time(time.max(self.now()))?;
        let last_event = self.counters().events.saturating_add(most_events);
        while self.now() < time && self.counters().events < last_event {
            let events_left = last_event - self.counters().events;
            advance::live_toward(&mut self.tables, &mut self.link, time, events_left);
        }
        Ok(())
    }

    /// From here on it lives as its forecast would.
    pub fn cut_off_the_game(&mut self) {
        forecast::cut_off_the_game(&mut self.tables, &mut self.link);
    }

    /// From now on it notes what goes to waste.
    pub fn watch_for_waste(&mut self) {
        self.tables.waste.turn_on();
    }

    /// That since the last call. A need counts once it is no longer at 0.
    pub fn take_waste(&mut self) -> Vec<Waste> {
        self.tables.waste.take()
    }

    /// The needs that are still at 0.
    pub fn lasting_waste(&self) -> impl Iterator<Item = Waste> {
        let actors = self.npc_ids().map(|id| Actor::of(&self.tables, id));
        actors.flat_map(|actor| needs::needs_of(actor).filter_map(move |need| needs::emptiness(actor, need)))
    }

    /// The commands since the last call.
    pub fn take_commands(&mut self) -> Vec<Command> {
        self.link.outbox.take()
    }

    /// Hands the sink the commands that wait, then each new one as it is made. One second can make millions, each with a
    /// copy of its block's `meta`, so only the sink can bound their memory.
    pub fn sending_to<T>(&mut self, sink: Sink, work: impl FnOnce(&mut Self) -> T) -> T {
        self.link.outbox.set_sink(Some(sink));
        let result = work(self);
        self.link.outbox.set_sink(None);
        result
    }
}

/// The record of stints. It is no part of the state, so a save or a copy of the world has none.
impl World {
    pub const BYTES_A_RECORDED_CHANGE: usize = StintLog::BYTES_AN_ENTRY;

    /// From now on it keeps so many changes of what its NPCs do, and forgets the oldest.
    pub fn start_recording_stints(&mut self, most_changes: usize) {
        *self.tables.stints = Some(Box::new(StintLog::new(most_changes)));
        stints::record_everyone(&mut self.tables);
    }

    pub fn stop_recording_stints(&mut self) {
        *self.tables.stints = None;
    }

    pub fn is_recording_stints(&self) -> bool {
        self.tables.stints.is_some()
    }

    /// Those that touch the times, in order. Before the first, nothing is known.
    pub fn recorded_stints(&self, id: NpcId, times: Range<Time>) -> Vec<RecordedStint> {
        views::stints::recorded(&self.tables, id, times)
    }
}

/// Saving and loading.
impl World {
    /// The game state alone.
    pub fn save(&self) -> Vec<u8> {
        save::encode(&self.tables, None)
    }

    /// With who is embodied and their open orders, so that the same commands follow.
    pub fn snapshot(&self) -> Vec<u8> {
        save::encode(&self.tables, Some(&self.link))
    }

    /// Takes a save or a snapshot. After a save, nobody is embodied.
    pub fn load(saved: Saved, content: Arc<Content>, checks: Checks, has_room: HasRoom) -> Result<Loaded, Unreadable> {
        let (tables, link, changes) = save::load(saved, content, checks, has_room)?;
        Ok(Loaded { world: Self { tables, link, checks, intervention_count: 0 }, changes })
    }

    /// Moves on to other content, exactly as a snapshot would load under it. After an error the world is as it was.
    pub fn adopt(&mut self, content: Arc<Content>) -> Result<(), Unreadable> {
        if Arc::ptr_eq(self.content(), &content) {
            Ok(())
        } else {
            save::adopt(&mut self.tables, &mut self.link, content, self.checks)
        }
    }

    /// That of the world as it would be after saving and loading, so with every body released. It is the same on every
    /// machine. The content, subscriptions and the commands that were sent play no part.
    pub fn state_hash(&self) -> Result<u64, Unreadable> {
        save::hash(&self.tables, &self.link, self.checks)
    }

    pub fn handover(&self) -> Handover {
        Handover::of(&self.tables, &self.link)
    }

    /// Sequences run on, and a report of an earlier one is refused.
    pub fn take_over(&mut self, handover: Handover) {
        handover.after_a_load().give_to(&mut self.tables, &mut self.link);
    }

    /// For a replay that sent fewer commands than the clients have heard: so many in all, and each one's last.
    pub fn skip_sequences_to(&mut self, total: u64, clients: impl Iterator<Item = (Id, u64)>) {
        let numbering = &mut self.link.outbox.numbering;
        numbering.total = numbering.total.max(total);
        clients.for_each(|(client, last)| numbering.skip_to(&client, last));
    }

    /// The client has been given all of its commands so far.
    pub fn note_heard(&mut self, client: &Id) {
        if self.numbering().clients.contains_key(client) {
            self.link.outbox.numbering.hear_all(client);
        }
    }

    /// A copy under that content, to be run ahead.
    pub fn forecast(&self, content: Arc<Content>) -> Result<Forecast, Unreadable> {
        save::copy(&self.tables, &self.link, content, self.checks).map(|(tables, link)| Forecast::of(tables, link))
    }
}

/// Looking, which changes nothing.
impl World {
    pub fn now(&self) -> Time {
        self.tables.now()
    }

    /// Nothing happens before this time unless an input comes.
    pub fn next_event_time(&self) -> Time {
        step::next_event_time(&self.tables)
    }

    pub fn content(&self) -> &Arc<Content> {
        &self.tables.content
    }

    pub fn settings(&self) -> Settings {
        self.tables.settings
    }

    pub fn counters(&self) -> Counters {
        self.tables.counters
    }

    pub fn numbering(&self) -> &Numbering {
        &self.link.outbox.numbering
    }

    pub fn has_viewers(&self) -> bool {
        !self.link.viewers.is_empty()
    }

    /// Each with its client and its id.
    pub fn viewers(&self) -> impl ExactSizeIterator<Item = (&(Id, Id), &Viewer)> {
        self.link.viewers.iter()
    }

    /// While it stays the same, the world has only lived on.
    pub fn intervention_count(&self) -> u64 {
        self.intervention_count
    }

    /// While it and the content stay the same, so do the world's people, locations and links.
    pub fn edit_count(&self) -> u64 {
        self.tables.edit_count + u64::from(self.tables.map.locations().ever_added())
    }

    pub fn time_scale(&self) -> f64 {
        self.tables.time_scale()
    }

    pub fn npc_count(&self) -> usize {
        self.tables.npcs.count_present()
    }

    pub fn npc_ids(&self) -> impl Iterator<Item = NpcId> {
        self.npc_ids_from(NpcId(0))
    }

    pub fn npc_ids_from(&self, first: NpcId) -> impl Iterator<Item = NpcId> {
        (first.0..self.tables.npcs.count() as u32).map(NpcId).filter(|id| !self.tables.npcs.is_removed(*id))
    }

    /// In order. It keeps an index for the next time, which changes no answer.
    pub fn npcs_in(&mut self, area: Area) -> Vec<NpcId> {
        presence::in_area(&mut self.tables, area)
    }

    pub fn npc_name(&self, id: NpcId) -> &str {
        self.tables.npcs.name(id)
    }

    /// None for one that is gone.
    pub fn npc_named(&self, name: &str) -> Option<NpcId> {
        self.tables.npcs.definitions().find_present(name)
    }

    pub fn npc_definition(&self, id: NpcId) -> &content::Npc {
        self.tables.npcs.definition(id)
    }

    pub fn location_name(&self, id: LocationId) -> &str {
        self.tables.map.name(id)
    }

    pub fn location_ids_from(&self, first: LocationId) -> impl Iterator<Item = LocationId> {
        self.tables.map.locations().keys_from(first)
    }

    pub fn location_named(&self, name: &str) -> Option<LocationId> {
        self.tables.map.find(name)
    }

    /// None for one that is gone.
    pub fn location(&self, id: LocationId) -> Option<LocationView> {
        let location = self.tables.map.location(id).filter(|_| !self.tables.map.is_gone(id))?;
        Some(LocationView {
            id: self.location_name(id).into(),
            map_position: location.position(),
            entrance: location.entrance(),
        })
    }

    /// With its own edits.
    pub fn roads(&self) -> Roads<'_> {
        self.tables.map.roads()
    }

    pub fn position(&self, id: NpcId) -> Position {
        fast_forward::read(&self.tables, id, views::npc::position)
    }

    pub fn require_npc(&self, name: &str) -> Result<NpcId, Box<Problem>> {
        self.tables.npcs.require(name)
    }

    /// None for a name that is new to content which takes locations as they come.
    pub fn find_location(&self, name: &str) -> Result<Option<LocationId>, Box<Problem>> {
        self.tables.map.require(name)
    }

    pub fn embodied(&self) -> Vec<NpcId> {
        self.link.embodied()
    }

    /// The sequence of the NPC's open order.
    pub fn open_order(&self, id: NpcId) -> Option<u64> {
        self.link.bodies.get(id)?.order.map(|order| order.sequence)
    }

    pub fn view(&self, id: NpcId) -> NpcView {
        fast_forward::read(&self.tables, id, |actor| {
            views::npc::view(actor, self.link.bodies.get(id).map(|body| body.client.clone()), self.open_order(id))
        })
    }

    pub fn glance(&self, id: NpcId) -> Glance {
        views::npc::glance(Actor::of(&self.tables, id))
    }

    /// On a road, the last location that it passed. None for the despawned.
    pub fn location_of(&self, id: NpcId) -> Option<LocationId> {
        views::placement::last_location(&self.tables.npcs[id], self.now())
    }

    pub fn position_of(&self, id: NpcId) -> Option<Point> {
        fast_forward::read(&self.tables, id, queries::walk::position)
    }

    /// Those of its active block, whether it has arrived or not.
    pub fn steps_of(&self, id: NpcId) -> Vec<Step> {
        views::doing::block_with_steps(Actor::of(&self.tables, id)).map(|(_, steps)| steps).unwrap_or_default()
    }

    /// Why each block of the NPC's schedule won or lost.
    pub fn evidence(&self, id: NpcId) -> Vec<BlockEvidence> {
        views::npc::evidence(Actor::of(&self.tables, id))
    }

    /// Once it holds a slot and has got to its last action or its chain: the index of its block, and whether that is a
    /// need's.
    pub fn block_with_a_slot(&self, id: NpcId) -> Option<(u32, bool)> {
        fast_forward::read(&self.tables, id, |actor| {
            let has_begun = actor.npc.stage() == Some(Stage::Hold) || actor.npc.cursor().chain.is_some();
            let duty = actor.npc.duty().filter(|_| has_begun && actor.step_claim().is_some())?;
            Some((duty.block, actor.npc.need().is_some()))
        })
    }

    /// Every fact, with the world's value.
    pub fn facts(&self) -> Vec<(Id, String)> {
        let (content, situation) = (self.content(), Situation::new(self.content(), self.tables.facts.of_the_world()));
        views::npc::spelt(content, content.facts.iter().filter_map(|(fact, _)| Some((fact, situation.fact(fact)?))))
    }

    /// The schedules that the game has given to some NPC, now or for when a passing one ends.
    pub fn assigned_schedules(&self) -> impl Iterator<Item = &str> {
        let assigned = self.tables.assignments.range(..).flat_map(|(_, layers)| layers.values());
        // One that an edit defines does not need the content's.
        let of_the_content = assigned.filter(|schedule| self.tables.schedules.edited(**schedule).is_none());
        BTreeSet::from_iter(of_the_content).into_iter().map(|schedule| self.tables.schedules.name(*schedule))
    }

    /// The held slots from `first` on, each with its place in that order.
    pub fn claims(&self, first: (u32, u16), location: Option<LocationId>) -> impl Iterator<Item = ((u32, u16), Claim)> {
        views::items::claims(&self.tables, first, location)
    }

    pub fn furnishings(&self, location: LocationId) -> impl Iterator<Item = Furnishing> {
        views::items::furnishings(&self.tables, location)
    }

    pub fn waits_longer_than(&self, seconds: Time) -> impl Iterator<Item = LongWait<'_>> {
        views::items::waits_longer_than(&self.tables, seconds)
    }
}
