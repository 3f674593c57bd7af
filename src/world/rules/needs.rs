//! When a need takes an NPC from its schedule, which way it tries, and when it goes back.

use smallvec::SmallVec;

use super::failure;
use crate::content::defs::YieldsToNeeds;
use crate::content::{NeedId, NpcId};
use crate::problem::quoted;
use crate::time::{HOUR, NEVER, Time};
use crate::world::api::failure::{Cause, Failure};
use crate::world::api::view::NpcState;
use crate::world::queries::actor::{Actor, block_of};
use crate::world::queries::cursor::has_fallen_back;
use crate::world::queries::needs::{is_at_its_activity, is_getting_nowhere, needs_of, restoring_rate, satisfied_at};
use crate::world::queries::scene::PlanError;
use crate::world::queries::schedule::{is_gate_open, traveller};
use crate::world::queries::search::Search;
use crate::world::queries::way::LONGEST_WAIT_FOR_A_NEED;
use crate::world::tables::{Duty, Source, Stage, State, Tables};
use crate::world::views::placement::last_location;
use crate::world::views::why::why;

/// How long an NPC waits where it came to meet a need, and how long before it looks for a way again.
const PATIENCE: Time = HOUR;

/// Sets each need's rate by what the NPC is doing, and wakes it when one will be due or met.
#[inline]
pub fn react(tables: &mut Tables, id: NpcId) {
    if tables.content.needs.rows.is_empty() {
        return;
    }
    update_rates(tables, id);
    let (actor, now) = (Actor::of(tables, id), tables.now());
    let is_away_by_its_schedule = actor.npc.is_away() && actor.npc.need().is_none();
    if is_away_by_its_schedule || actor.npc.is_absent() || actor.npc.is_held() || actor.npc.interrupt().is_some() {
        return;
    }
    let time = match actor.npc.need() {
        Some(need) if is_at_its_activity(actor) || satisfied_at(actor, need) == now => satisfied_at(actor, need),
        Some(need) => gives_up_at(actor, need),
        None => needs_of(actor).map(|need| due_at(actor, need, actor.npc.duty())).min().unwrap_or(NEVER),
    };
    if time < tables.clock.review_at(id) {
        tables.clock.set_review(id, time.max(now));
    }
}

fn update_rates(tables: &mut Tables, id: NpcId) {
    for need in (0..tables.content.needs.rows.len() as u32).map(NeedId) {
        let actor = Actor::of(tables, id);
        let rate = match restoring_rate(actor, need).filter(|_| is_at_its_activity(actor)) {
            _ if actor.npc.phase() == NpcState::Despawned || !actor.definition().has_need(need) => 0,
            Some(rate) => rate,
            None if actor.npc.is_away() => 0,
            None => -tables.content.needs[need].drain,
        };
        tables.needs.set_rate(id, need, tables.clock.now(), rate);
    }
}

/// The way of meeting a need that it should follow now, if any. The scheduled block, or the gap, lasts until `until`.
#[inline]
pub fn choose(tables: &mut Tables, id: NpcId, scheduled: Option<Duty>, until: Time) -> Option<Duty> {
    if tables.content.needs.rows.is_empty() {
        return None;
    }
    let (actor, now) = (Actor::of(tables, id), tables.now());
    if let Some((need, duty)) = actor.npc.need().zip(actor.npc.duty()).filter(|(it, _)| satisfied_at(actor, *it) > now)
    {
        if is_at_its_activity(actor) || gives_up_at(actor, need) > now {
            return Some(duty);
        }
        // A queue may be gone in an hour. What failed would fail again, so that waits for the next block.
        let retry_at = if actor.npc.phase() == NpcState::Queued || scheduled.is_none() { now } else { until };
        let obstacle = obstacle(actor);
        match take_a_way(tables, id, need, duty.block as usize + 1, until) {
            Ok(duty) => return Some(duty),
            Err(_) => put_off(tables, id, need, retry_at, obstacle),
        }
    }
    let actor = Actor::of(tables, id);
    let mut due: SmallVec<[NeedId; 4]> =
        needs_of(actor).filter(|need| due_at(actor, *need, scheduled) <= now).collect();
    due.sort_by_key(|need| urgency(actor, *need));
    for need in due {
        match take_a_way(tables, id, need, 0, until) {
            Ok(duty) => return Some(duty),
            Err(error) => put_off(tables, id, need, now, error),
        }
    }
    None
}

/// Lower goes first: the critical, then the lowest share of its threshold.
fn urgency(actor: Actor, need: NeedId) -> (bool, i64) {
    let (level, row) = (actor.tables.needs.gauge(actor.id, need).level(actor.now()), &actor.content().needs[need]);
    (level > row.critical, (i64::from(level.0) << 20) / i64::from(row.threshold.0.max(1)))
}

/// When the need will take the NPC from that block or gap, as things stand.
fn due_at(actor: Actor, need: NeedId, scheduled: Option<Duty>) -> Time {
    let (row, block) = (&actor.content().needs[need], scheduled.map(|duty| block_of(actor.tables, duty)));
    let is_seen_to = || {
        block.is_some_and(|block| row.restored_by(block).is_some())
            && !(actor.npc.duty() == scheduled && is_held_up(actor))
    };
    let level = match block.map_or(YieldsToNeeds::Always, |block| block.yields_to_needs) {
        YieldsToNeeds::Always if !is_seen_to() => row.threshold,
        YieldsToNeeds::Critical if !is_seen_to() => row.critical,
        _ => return NEVER,
    };
    let gauge = actor.tables.needs.gauge(actor.id, need);
    gauge.falls_to(actor.now(), level).max(gauge.put_off_until)
}

fn is_held_up(actor: Actor) -> bool {
    match actor.npc.state() {
        State::Queued | State::NoRoute | State::Retrying(_) | State::GaveUp => true,
        State::Waiting => actor.npc.duty().is_some_and(|duty| duty.start <= actor.now()),
        _ => actor.npc.stage() == Some(Stage::Meet) || is_getting_nowhere(actor),
    }
}

/// For one who is seeing to a need that is not being restored. Journeys and steps have deadlines of their own.
fn gives_up_at(actor: Actor, need: NeedId) -> Time {
    let npc = actor.npc;
    let has_another_way =
        npc.duty().is_some_and(|it| it.block as usize + 1 < actor.content().needs[need].restores.len());
    // An order that the game failed is worth another try.
    let may_move_on = has_another_way && npc.failed_orders() == 0;
    let is_getting_ready = matches!(npc.stage(), Some(Stage::Begin | Stage::Approach | Stage::Dwell))
        && npc.cursor().chain.is_none()
        && !npc.aim().leg.is_followed();
    match npc.state() {
        State::Undecided | State::Travelling | State::AtACrossing | State::Claiming => NEVER,
        _ if is_getting_ready => NEVER,
        State::NoRoute | State::Waiting | State::GaveUp => actor.now(),
        State::Queued | State::Retrying(_) if may_move_on => actor.now(),
        _ if may_move_on && is_getting_nowhere(actor) => actor.now(),
        _ => actor.tables.needs.gauge(actor.id, need).gives_up_at,
    }
}

fn obstacle(actor: Actor) -> PlanError {
    let phase = actor.npc.phase();
    let has_failed =
        matches!(phase, NpcState::Retrying | NpcState::GaveUp) || (phase == NpcState::Active && has_fallen_back(actor));
    match (phase, actor.npc.last_failure()) {
        (_, Some(it)) if has_failed => PlanError::new(it.cause, format!("{} failed: {}", it.action, it.detail)),
        (NpcState::Queued, _) => PlanError::new(Cause::NoFreeSlot, why(actor)),
        (NpcState::NoRoute | NpcState::Waiting, _) => PlanError::new(Cause::Unreachable, why(actor)),
        _ => PlanError::new(Cause::NoMatch, why(actor)),
    }
}

fn put_off(tables: &mut Tables, id: NpcId, need: NeedId, until: Time, PlanError { cause, detail, .. }: PlanError) {
    let (time, action) = (tables.now(), tables.content.needs.names[need].to_string());
    tables.needs.put_off(id, need, until.max(time + PATIENCE));
    failure::record(tables, id, Failure { cause, action, detail, time });
}

/// The first way from `first` on that is open to the NPC, or what is wrong with the first that it has a place for.
fn take_a_way(tables: &mut Tables, id: NpcId, need: NeedId, first: usize, until: Time) -> Result<Duty, PlanError> {
    let (actor, mut first_error) = (Actor::of(tables, id), None);
    for way in actor.content().needs[need].ways.blocks.iter().skip(first) {
        let Some(location) = actor.places().get(&way.places[0]) else { continue };
        let duty = Duty { source: Source::Need(need), block: way.listed as u32, start: actor.now(), location };
        match arrival_for(actor, duty) {
            Ok(arrival) => {
                tables.needs.give_up_at(id, need, until.min(arrival + PATIENCE));
                return Ok(duty);
            }
            Err(error) => _ = first_error.get_or_insert(error),
        }
    }
    Err(first_error.unwrap_or_else(|| PlanError::new(Cause::NoMatch, "the NPC has no place for it")))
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
