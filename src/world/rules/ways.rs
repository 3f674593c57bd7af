//! Which way of meeting a need is available to an NPC, and how long it would take.

use crate::content::defs::Choose;
use crate::content::{Block, Level, NeedId};
use crate::problem::quoted;
use crate::time::{Time, day_of};
use crate::world::api::failure::Cause;
use crate::world::queries::actor::{Actor, block_of};
use crate::world::queries::scene::PlanError;
use crate::world::queries::schedule::{dice, is_gate_open, traveller};
use crate::world::queries::search::Search;
use crate::world::queries::under_way::{LONGEST_CLOSING, seconds_to_close};
use crate::world::queries::way::LONGEST_WAIT_FOR_A_NEED;
use crate::world::tables::{Duty, Source};
use crate::world::views::placement::last_location;

/// The purpose of the draw among a way's choices.
const DRAW: u64 = 3;

#[derive(Clone, Copy)]
pub struct Outing {
    pub need: NeedId,
    pub duty: Duty,
    pub arrival: Time,
}

impl Outing {
    /// Of the way there.
    fn seconds_away(&self) -> Time {
        self.arrival - self.duty.start
    }

    /// From when the need is satisfied until the NPC is back where it is now.
    pub fn seconds_back(&self, actor: Actor) -> Time {
        let chain = block_of(actor.tables, self.duty).chain;
        self.seconds_away() + chain.and_then(|it| actor.content().finally(it)).map_or(0, |_| LONGEST_CLOSING)
    }

    /// Until the need is satisfied, and the NPC is back where it is now.
    pub fn seconds_in_all(&self, actor: Actor) -> Time {
        let row = &actor.content().needs[self.need];
        let Level(level) = drained(actor, self.need, seconds_to_close(actor) + self.seconds_away()).max(Level(0));
        let lacking = Time::from((row.satisfied.0 - level).max(0));
        self.seconds_away()
            + lacking / Time::from(row.restores[self.duty.block as usize].max(1))
            + 1
            + self.seconds_back(actor)
    }
}

/// The need's level after so long with nothing to restore it. It may be below 0.
pub fn drained(actor: Actor, need: NeedId, seconds: Time) -> Level {
    actor.content().needs[need].drained(actor.tables.needs.gauge(actor.id, need).level(actor.now()), seconds)
}

/// The first from `first` on that is available, or what is wrong with the first that the NPC has a place for.
pub fn first_available(actor: Actor, need: NeedId, first: usize) -> Result<Outing, PlanError> {
    let mut first_error = None;
    for way in actor.content().needs[need].ways.blocks.iter().skip(first) {
        let outing_to = |location| {
            let duty = Duty { source: Source::Need(need), block: way.listed as u32, start: actor.now(), location };
            let arrival = arrival_for(actor, duty).map_err(|error| _ = first_error.get_or_insert(error)).ok()?;
            Some(Outing { need, duty, arrival })
        };
        let available = way.places.iter().filter_map(|place| actor.places().get(place)).filter_map(outing_to);
        if let Some(outing) = pick(actor, way, available) {
            return Ok(outing);
        }
    }
    Err(first_error.unwrap_or_else(|| PlanError::new(Cause::NoMatch, "the NPC has no place for it")))
}

fn pick(actor: Actor, way: &Block, available: impl Iterator<Item = Outing>) -> Option<Outing> {
    if way.choose == Choose::Nearest || way.places.len() == 1 {
        return available.min_by_key(|outing| outing.arrival);
    }
    let all: Vec<Outing> = available.collect();
    all.get(dice(actor).throw(DRAW, day_of(actor.now()), all.len())).copied()
}

/// Nobody leaves their block for a place that they cannot reach, that is closed, or that is full.
fn arrival_for(actor: Actor, duty: Duty) -> Result<Time, PlanError> {
    let (tables, now) = (actor.tables, actor.now());
    let unreachable =
        |fault| PlanError::new(Cause::Unreachable, format!("{} {fault}", quoted(tables.map.name(duty.location))));
    if tables.map.is_gone(duty.location) {
        return Err(unreachable("is gone"));
    }
    let from = last_location(actor.npc, now).unwrap_or(duty.location);
    let path = traveller(actor)
        .path(from, duty.location, now, now + LONGEST_WAIT_FOR_A_NEED)
        .ok_or_else(|| unreachable("cannot be reached now"))?;
    if !is_gate_open(actor, duty, now + path.seconds) {
        return Err(unreachable("is closed"));
    }
    match Search::for_duty(actor, duty).map(|search| (search.best(), search)) {
        Some((Err(cause), search)) if cause != Cause::NoMatch || !tables.items.has_no_authored_items(duty.location) => {
            Err(PlanError::of_search(&search, cause))
        }
        _ => Ok(now + path.seconds),
    }
}
