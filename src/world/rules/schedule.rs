//! Following the schedule: noticing that the block has changed, getting there, and passing the gate.

use super::parties::Company;
use super::{
    away, claims, decision, deferral, duties, interrupts, moves, parties, report, runner, state, stop, travel,
};
use crate::content::{ActivityKind, Id, LocationId, NpcId};
use crate::time::{DAY, NEVER, Time};
use crate::world::api::view::NpcState;
use crate::world::fast_forward::may_forget;
use crate::world::queries::actor::{Actor, block_of};
use crate::world::queries::parties::may_have_company;
use crate::world::queries::schedule::{is_gate_open, is_where_it_goes_away, next_gate_change, traveller};
use crate::world::queries::search::suits_step;
use crate::world::queries::way::{self, Way};
use crate::world::tables::{BodyChange, Duty, Posture, Purpose, Stage, State, Stops, Tables, Target, UnderWay};

/// Looks at the NPC's interrupts, needs and schedule. A running activity is left alone unless one of those has
/// something else for it, or its location has closed.
#[inline]
pub fn review(tables: &mut Tables, id: NpcId) {
    if tables.npcs[id].is_absent() {
        return tables.clock.set_review(id, NEVER);
    }
    let journey = tables.npcs[id].journey().filter(|_| tables.map.roads().has_gates());
    if journey.is_some_and(|journey| way::is_shut_ahead(Actor::of(tables, id), journey)) {
        stop::break_off_the_journey(tables, id, "a link on its way has shut");
    }
    let mut next_look = moves::follow(tables, id);
    if tables.npcs[id].is_away()
        && tables.npcs[id].need().is_none()
        && let Some(until) = away::stay_or_come_back(tables, id)
    {
        return tables.clock.set_review(id, until.min(next_look));
    }
    if duties::can_go_on(tables, id) {
        tables.clock.set_end(id, tables.now());
    }
    if tables.interrupts.has_locations() {
        interrupts::join_those_here(tables, id);
        next_look = next_look.min(travel::next_interrupt_on_the_way(Actor::of(tables, id)));
    }
    if let Some(interrupt) = tables.interrupts.strongest_of(id).cloned() {
        tables.clock.set_review(id, next_look);
        return follow_interrupt(tables, id, interrupt);
    }
    let (duty, until) = decision::next_duty(tables, id);
    let until = until.min(next_look);
    tables.clock.set_review(id, duty.map_or(until, |duty| next_gate_change(Actor::of(tables, id), duty, until)));

    let actor = Actor::of(tables, id);
    if actor.npc.duty() != duty {
        return change_duty(tables, id, duty);
    }
    match actor.npc.phase() {
        NpcState::Undecided | NpcState::Idle | NpcState::NoRoute | NpcState::Waiting => pursue(tables, id),
        NpcState::Active | NpcState::Queued if duty.is_some_and(|duty| !is_gate_open(actor, duty, actor.now())) => {
            stop::drop_everything(tables, id, "the location closed");
            pursue(tables, id);
        }
        _ => go_on_after_journey(tables, id),
    }
}

fn follow_interrupt(tables: &mut Tables, id: NpcId, name: Id) {
    if tables.npcs[id].interrupt() != Some(&name) {
        stop::drop_everything(tables, id, "it was interrupted");
        let npc = tables.npcs.edit(id);
        npc.set_purpose(Purpose::Interrupt(Box::new(name)));
        npc.forget_setbacks();
        npc.set_being_placed(false);
        npc.forget(UnderWay::break_off_closing);
    }
    if tables.npcs[id].phase() == NpcState::Undecided { pursue(tables, id) } else { go_on_after_journey(tables, id) }
}

#[inline]
fn change_duty(tables: &mut Tables, id: NpcId, duty: Option<Duty>) {
    let actor = Actor::of(tables, id);
    let elsewhere = duty.map(|duty| duty.location).filter(|there| !actor.npc.is_at(*there));
    let mut way_out = None;
    match actor.npc.state() {
        // One who is on the way there already goes on, and so does one who has nowhere else to be.
        State::Travelling if duty.is_none_or(|duty| actor.npc.destination() == Some(duty.location)) => {
            tables.npcs.set_state(id, State::Undecided);
        }
        _ if may_forget(actor)
            // How long it may wait for a link depends on the duty that it does not have yet.
            && !way::may_have_to_wait(actor)
            && !duty.is_some_and(|duty| may_have_company(actor, duty))
            && let Some(Way::Go(stops)) = elsewhere.and_then(|there| way::to(actor, there)) =>
        {
            report::change_of_company(tables, id);
            deferral::forget(&mut tables.npcs, id);
            way_out = Some(stops);
        }
        _ => stop::stop_task(tables, id, "the block changed"),
    }
    let npc = tables.npcs.edit(id);
    npc.set_purpose(duty.map_or(Purpose::None, Purpose::Duty));
    npc.forget_setbacks();
    if let Some(stops) = way_out {
        claims::release_everything(tables, id);
        return set_out(tables, id, stops);
    }
    if npc.beside() == Some(Target::GamesOwn) {
        npc.set_beside(None);
    }
    report::body(tables, id, BodyChange::ActivityEnded);
    // Stopping a journey that had only just begun has put the NPC back where it was.
    carry_claim_over(tables, id, duty.is_some_and(|duty| tables.npcs[id].is_at(duty.location)));
    pursue(tables, id);
}

/// A step's claim, and the seat with it, carries over only to a block that wants the same item.
fn carry_claim_over(tables: &mut Tables, id: NpcId, stays: bool) {
    let actor = Actor::of(tables, id);
    let (claim, posture) = (actor.step_claim(), actor.posture());
    let is_kept = stays && claim.is_some_and(|claim| suits_step(actor, claim.item));
    if !stays || posture == Posture::Seated(None) || (!is_kept && posture == Posture::Seated(claim)) {
        claims::stand_up(tables, id);
    }
    if !is_kept {
        claims::set_step_claim(tables, id, None);
    }
}

/// Takes the next step toward the activity of its block or interrupt, from wherever it is.
#[inline]
fn pursue(tables: &mut Tables, id: NpcId) {
    let actor = Actor::of(tables, id);
    let is_there = actor.npc.duty().is_some_and(|duty| actor.npc.is_at(duty.location));
    match actor.npc.duty() {
        None if actor.npc.interrupt().is_some() => return pass_the_gate(tables, id),
        Some(duty) if is_there && is_gate_open(actor, duty, actor.now()) => match block_of(tables, duty).kind {
            ActivityKind::Away => away::leave(tables, id),
            _ => return pass_the_gate(tables, id),
        },
        Some(_) if is_there => state::enter(tables, id, State::Waiting),
        Some(duty) => head_for(tables, id, duty.location),
        None if actor.npc.journey().is_some() => leave_the_road(tables, id),
        None if is_where_it_goes_away(actor, None) => away::leave(tables, id),
        None => {
            // One whose block was edited away during a hold has kept its claim.
            claims::release_everything(tables, id);
            state::enter(tables, id, State::Idle);
        }
    }
    tables.npcs.edit(id).set_being_placed(false);
}

#[inline]
fn pass_the_gate(tables: &mut Tables, id: NpcId) {
    state::enter(tables, id, State::Claiming);
    tables.clock.give_turn(id);
}

fn head_for(tables: &mut Tables, id: NpcId, there: LocationId) {
    claims::release_everything(tables, id);
    let npc = &tables.npcs[id];
    if npc.location().is_none() {
        travel::put_at(tables, id, there);
        report::body(tables, id, BodyChange::NeedsPlacing);
        pursue(tables, id);
    } else if npc.journey_under_way().is_some_and(|journey| journey.destination() == there) {
        state::enter(tables, id, State::Travelling);
    } else {
        match travel::plan_journey(tables, id, there) {
            Some(Way::Go(_)) if tables.npcs.has_guests() && parties::gather(tables, id) == Company::Awaited => {}
            Some(Way::Go(stops)) => set_out(tables, id, stops),
            Some(Way::Wait(opens_at)) => {
                wait_for_a_link(tables, id, State::AtACrossing, next_choice(Actor::of(tables, id), there, opens_at))
            }
            None if tables.npcs[id].journey().is_some() => leave_the_road(tables, id),
            None => wait_for_a_link(tables, id, State::NoRoute, next_departure(Actor::of(tables, id), there)),
        }
    }
}

fn wait_for_a_link(tables: &mut Tables, id: NpcId, state: State, until: Time) {
    tables.clock.set_review(id, until.min(tables.clock.review_at(id)));
    state::enter(tables, id, state);
}

/// When the link opens, or before that another way may be the quicker.
fn next_choice(actor: Actor, there: LocationId, opens_at: Time) -> Time {
    let next_change =
        |here| traveller(actor).next_change(here, there, actor.now(), way::latest_arrival(actor), opens_at);
    actor.npc.inside().map_or(opens_at, next_change)
}

/// When a route will lead there from the location that it is in, as the facts are.
fn next_departure(actor: Actor, there: LocationId) -> Time {
    let (now, review_at) = (actor.now(), actor.tables.clock.review_at(actor.id));
    let until = if way::may_have_to_wait(actor) { way::latest_arrival(actor) } else { review_at };
    let path =
        actor.npc.inside().and_then(|here| traveller(actor).first_path(here, there, now + 1, until.min(now + 2 * DAY)));
    path.map_or(NEVER, |(departure, _)| departure)
}

#[inline]
fn set_out(tables: &mut Tables, id: NpcId, stops: Stops) {
    travel::set_out(tables, id, stops);
    if tables.npcs[id].journey().is_some() { state::enter(tables, id, State::Travelling) } else { pursue(tables, id) }
}

/// For those who have gathered. All keep to the timetable of the slowest.
pub fn set_out_together(tables: &mut Tables, party: &[NpcId]) {
    let slowest = party.iter().min_by_key(|id| tables.npcs.definition(**id).speed.to_bits());
    let way_of = |tables: &Tables, id: NpcId| way::to(Actor::of(tables, id), tables.npcs[id].duty()?.location);
    let shared = slowest.and_then(|id| way_of(tables, *id));
    for &id in party {
        // A link that would shut on the slowest may still let the others through.
        let way = if let Some(Way::Go(stops)) = &shared { Some(Way::Go(stops.clone())) } else { way_of(tables, id) };
        if let Some(Way::Go(stops)) = way {
            set_out(tables, id, stops);
        } else {
            stop::choose_again(tables, id, "a link on its way has shut");
        }
    }
}

/// Nobody is left standing in the road.
fn leave_the_road(tables: &mut Tables, id: NpcId) {
    travel::walk_on(tables, id);
    state::enter(tables, id, State::Travelling);
}

/// Does nothing unless a journey has just ended.
#[inline]
pub fn go_on_after_journey(tables: &mut Tables, id: NpcId) {
    let npc = &tables.npcs[id];
    match npc.state() {
        // An action that waits for a link has a timer.
        _ if npc.journey().is_some() || tables.clock.ends_at(id) != NEVER => {}
        State::Travelling => pursue(tables, id),
        State::Running(task) if task.stage == Stage::Travel => state::begin_soon(tables, id),
        _ => {}
    }
}

/// A timer or the game says that the journey, walk, stay or back-off is over.
pub fn finish_stage(tables: &mut Tables, id: NpcId) {
    tables.clock.set_end(id, NEVER);
    let npc = &tables.npcs[id];
    match npc.state() {
        _ if npc.journey_under_way().is_some() => {
            travel::arrive(tables, id);
            go_on_after_journey(tables, id);
        }
        State::Retrying(_) => {
            tables.queues.leave(id);
            pursue(tables, id);
        }
        State::Running(_) => runner::finish_stage(tables, id),
        _ => {}
    }
}
