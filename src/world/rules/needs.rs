//! When a need takes an NPC from its schedule, which way it tries, and when it goes back.

use smallvec::SmallVec;

use super::failure;
use super::ways::{self, Outing};
use crate::content::{Level, NeedId, NpcId};
use crate::time::{HOUR, MINUTE, NEVER, Time};
use crate::world::api::failure::{Cause, Failure};
use crate::world::api::view::NpcState;
use crate::world::queries::actor::Actor;
use crate::world::queries::cursor::has_fallen_back;
use crate::world::queries::needs::{
    due_at, emptiness, is_at_its_activity, is_getting_nowhere, needs_of, restoring_rate, satisfied_at,
};
use crate::world::queries::scene::PlanError;
use crate::world::queries::under_way::seconds_to_close;
use crate::world::tables::{Duty, Stage, State, Tables, UnderWay};
use crate::world::views::why::why;

/// How long an NPC waits where it came to meet a need, and how long before it looks for a way again.
const PATIENCE: Time = HOUR;
/// For a critical need that waits until another can be left.
const BETWEEN_LOOKS: Time = 5 * MINUTE;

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
        Some(need) => {
            let is_being_met = is_at_its_activity(actor) || satisfied_at(actor, need) == now;
            let end = if is_being_met { satisfied_at(actor, need) } else { gives_up_at(actor, need) };
            needs_of(actor).map(|other| breaks_off_at(actor, need, other)).fold(end, Time::min)
        }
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
        if tables.waste.is_on() && rate != tables.needs.gauge(id, need).rate {
            tables.waste.add(emptiness(actor, need));
        }
        tables.needs.set_rate(id, need, tables.clock.now(), rate);
    }
}

/// The way of meeting a need that it had settled on: the one that it is at, one that breaks that off, or one that it has
/// decided to see to next. The scheduled block, or the gap, lasts until `until`.
#[inline]
pub fn go_on(tables: &mut Tables, id: NpcId, scheduled: Option<Duty>, until: Time) -> Option<Duty> {
    if tables.content.needs.rows.is_empty() {
        return None;
    }
    if let Some(duty) = take_the_next(tables, id, until) {
        return Some(duty);
    }
    let (actor, now) = (Actor::of(tables, id), tables.now());
    let (need, duty) = actor.npc.need().zip(actor.npc.duty())?;
    if satisfied_at(actor, need) <= now {
        tables.npcs.edit(id).forget(UnderWay::forget_needs_broken_off);
        return None;
    }
    if let Some(duty) = break_off(tables, id, need, until) {
        return Some(duty);
    }
    let actor = Actor::of(tables, id);
    if is_at_its_activity(actor) || gives_up_at(actor, need) > now {
        return Some(duty);
    }
    // A queue may be gone in an hour. What failed would fail again, so that waits for the next block.
    let retry_at = if actor.npc.phase() == NpcState::Queued || scheduled.is_none() { now } else { until };
    let obstacle = obstacle(actor);
    let outing = ways::first_available(actor, need, duty.block as usize + 1);
    outing.map(|it| take(tables, id, it, until)).map_err(|_| put_off(tables, id, need, retry_at, obstacle)).ok()
}

/// A decision does not outlast an interrupt or a suspension.
fn take_the_next(tables: &mut Tables, id: NpcId, until: Time) -> Option<Duty> {
    let need = tables.npcs[id].under_way().next_need()?;
    tables.npcs.edit(id).under_way_mut().set_next_need(None);
    let stands = tables.npcs[id].duty().is_some() && tables.npcs.definition(id).has_need(need);
    let outing = stands.then(|| find_a_way(tables, id, need))??;
    Some(take_instead(tables, id, outing, until))
}

/// A critical need breaks the current one off only once that can wait until the other is satisfied. Or else a meal
/// would be left after one bite.
fn break_off(tables: &mut Tables, id: NpcId, current: NeedId, until: Time) -> Option<Duty> {
    let (actor, now) = (Actor::of(tables, id), tables.now());
    for need in most_urgent_first(actor, |need| breaks_off_at(actor, current, need) <= now) {
        let Some(outing) = find_a_way(tables, id, need) else { continue };
        let actor = Actor::of(tables, id);
        if ways::drained(actor, current, seconds_to_close(actor) + outing.seconds_in_all(actor))
            > actor.content().needs[current].critical
        {
            return Some(take_instead(tables, id, outing, until));
        }
        tables.needs.put_off(id, need, satisfied_at(actor, current).min(now + BETWEEN_LOOKS));
    }
    None
}

/// When that need is critical and the current one is not, as things stand.
fn breaks_off_at(actor: Actor, current: NeedId, need: NeedId) -> Time {
    let (time, gauge) = (due_at(actor, need, actor.npc.duty()), actor.tables.needs.gauge(actor.id, current));
    let Level(critical) = actor.content().needs[current].critical;
    match time {
        NEVER => NEVER,
        _ if gauge.rate > 0 => time.max(gauge.rises_to(actor.now(), Level(critical + 1), gauge.rate)),
        _ if gauge.level(time).0 > critical => time,
        _ => NEVER,
    }
}

/// The most urgent of those that take it from the scheduled block or gap, and can be met.
#[inline]
pub fn take_one_that_is_due(tables: &mut Tables, id: NpcId, scheduled: Option<Duty>, until: Time) -> Option<Duty> {
    if tables.content.needs.rows.is_empty() {
        return None;
    }
    let actor = Actor::of(tables, id);
    let due = most_urgent_first(actor, |need| due_at(actor, need, scheduled) <= actor.now());
    let outing = due.into_iter().find_map(|need| find_a_way(tables, id, need))?;
    Some(take(tables, id, outing, until))
}

/// A need that has none is put off.
fn find_a_way(tables: &mut Tables, id: NpcId, need: NeedId) -> Option<Outing> {
    let outing = ways::first_available(Actor::of(tables, id), need, 0);
    outing.map_err(|error| put_off(tables, id, need, tables.now(), error)).ok()
}

fn take_instead(tables: &mut Tables, id: NpcId, outing: Outing, until: Time) -> Duty {
    if let Some(current) = tables.npcs[id].need() {
        tables.npcs.edit(id).under_way_mut().note_need_broken_off(current);
    }
    take(tables, id, outing, until)
}

pub fn take(tables: &mut Tables, id: NpcId, outing: Outing, until: Time) -> Duty {
    tables.needs.give_up_at(id, outing.need, until.min(outing.arrival + PATIENCE));
    outing.duty
}

fn most_urgent_first(actor: Actor, is_due: impl Fn(NeedId) -> bool) -> SmallVec<[NeedId; 4]> {
    let mut due: SmallVec<_> = needs_of(actor).filter(|need| is_due(*need)).collect();
    due.sort_by_key(|need| urgency(actor, *need));
    due
}

/// Lower goes first: the critical, then the lowest share of its threshold.
fn urgency(actor: Actor, need: NeedId) -> (bool, i64) {
    let (level, row) = (actor.tables.needs.gauge(actor.id, need).level(actor.now()), &actor.content().needs[need]);
    (level > row.critical, (i64::from(level.0) << 20) / i64::from(row.threshold.0.max(1)))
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
