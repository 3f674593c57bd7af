use std::collections::BTreeMap;

use super::actions::{action, duty, point};
use super::answers::{block, step};
use super::steering::steering;
use super::{each, text, text_or_empty, word};
use crate::content::Id;
use crate::motion::Stride;
use crate::wire;
use crate::wire::world_command::Kind;
use crate::world::{
    Cause, Claim, Command, CommandKind, Company, Doing, Failure, LocationView, Navigate, NpcState, NpcView, Outcome,
    Part, Perform, Placement, Road, SlotName, Station, Trip,
};

/// In bytes. It keeps 10,000 results within one reply, and leaves a few the room for several problems each.
const REASONS_IN_ALL: usize = 300_000;

pub fn command(Command { client, sequence, time, npc_id, kind }: Command) -> wire::WorldCommand {
    let kind = match kind {
        CommandKind::Place(place) => Kind::Place(placement(place).into()),
        CommandKind::Navigate(order) => {
            let Navigate { trip: way, deadline, points, speed, speeds } = *order;
            let location_id = text_or_empty(way.stops.last().map(|(location, _)| location.clone()));
            Kind::Navigate(wire::Navigate {
                location_id,
                trip: Some(trip(way)),
                deadline,
                points: each(points, point),
                speed,
                speeds,
            })
        }
        CommandKind::BeginActivity { id, block: active, steps } => {
            Kind::BeginActivity(wire::Command { id, block: Some(block(*active)), steps: each(steps, step) }.into())
        }
        CommandKind::Perform(order) => Kind::Perform(perform(*order).into()),
        CommandKind::Cancel { sequence, reason } => Kind::Cancel(wire::Cancel { sequence, reason: reason.to_owned() }),
        CommandKind::Released { reason } => Kind::Released(wire::Released { reason: reason.to_owned() }),
        CommandKind::ReachedStation(station) => {
            let Station { block_id, step_id, location_id, item_id } = *station;
            Kind::ReachedStation(Box::new(wire::Station {
                block_id: text(block_id),
                step_id,
                location_id: text(location_id),
                item_id: text_or_empty(item_id),
            }))
        }
        CommandKind::Face(with) => Kind::Face(company(with)),
        CommandKind::Traded { item_id, table_id } => {
            Kind::Traded(wire::Traded { item_id: text(item_id), table_item_id: text(table_id) })
        }
        CommandKind::Consumed { item_id } => Kind::Consumed(wire::Consumed { item_id: text(item_id) }),
        CommandKind::Departed(way) => Kind::Departed(trip(way)),
        CommandKind::Arrived { location_id, late_seconds } => {
            Kind::Arrived(wire::Arrived { location_id: text(location_id), late_seconds })
        }
        CommandKind::ActivityChanged(state) => Kind::ActivityChanged(doing(*state).into()),
        CommandKind::ActionFailed(failed) => Kind::ActionFailed(failure(failed)),
    };
    wire::WorldCommand { sequence, time, npc_id: text(npc_id), client_id: text(client), kind: Some(kind) }
}

pub fn npc(view: NpcView) -> wire::Npc {
    wire::Npc {
        id: text(view.id),
        name: view.name.unwrap_or_default(),
        meta: view.meta,
        schedule_id: text_or_empty(view.schedule_id),
        embodied: view.is_embodied,
        client_id: text_or_empty(view.client_id),
        places: view.places.into_iter().map(|(name, location)| (text(name), text(location))).collect(),
        doing: Some(doing(view.doing)),
        placement: Some(placement(view.placement)),
        trip: view.trip.map(trip),
        step_id: view.step_id.unwrap_or_default(),
        chain_id: text_or_empty(view.chain_id),
        duties: each(view.duties, duty),
        action: view.action.map(action),
        target_item_id: text_or_empty(view.target_item_id),
        claims: each(view.claims, slot),
        facts: view.facts.into_iter().map(|(fact, value)| (text(fact), value)).collect(),
        open_order: view.open_order.unwrap_or_default(),
        last_failure: view.last_failure.map(failure),
        needs: view.needs.into_iter().map(|(need, level)| (text(need), level)).collect(),
        company: view.company.faces_id.is_some().then(|| company(view.company)),
        gait: view.gait.map(word).unwrap_or_default(),
        variables: variables(view.variables),
        waypoint: view.waypoint.unwrap_or_default(),
    }
}

fn company(Company { partner_ids, faces_id, look_at }: Company) -> wire::Company {
    wire::Company {
        partner_npc_ids: each(partner_ids, text),
        faces_npc_id: text_or_empty(faces_id),
        look_at: look_at.map(point),
    }
}

fn variables(variables: Vec<(&str, Id)>) -> BTreeMap<String, String> {
    variables.into_iter().map(|(name, item)| (name.to_owned(), text(item))).collect()
}

pub fn claim(Claim { slot: held, location_id, holder_id, is_player }: Claim) -> wire::Claim {
    let (npc_id, player_id) =
        if is_player { (String::new(), text(holder_id)) } else { (text(holder_id), String::new()) };
    wire::Claim { slot: Some(slot(held)), location_id: text_or_empty(location_id), npc_id, player_id }
}

pub fn location(LocationView { id, map_position, entrance }: LocationView) -> wire::Location {
    wire::Location { id: text(id), map_position: map_position.map(point), entrance: entrance.map(point) }
}

/// Of a call with so many inputs.
pub fn input_result(outcome: Outcome, input_count: usize) -> wire::InputResult {
    let longest = (REASONS_IN_ALL / input_count.max(1)).clamp(300, 3000);
    let mut reason = outcome.reason();
    let outcome = match outcome {
        Outcome::Applied => wire::InputOutcome::Applied,
        Outcome::Ignored(_) => wire::InputOutcome::Ignored,
        Outcome::Rejected(_) => wire::InputOutcome::Rejected,
        Outcome::NotReached => wire::InputOutcome::NotReached,
    };
    reason.truncate(reason.floor_char_boundary(longest));
    wire::InputResult { outcome: outcome.into(), reason }
}

fn perform(order: Perform) -> wire::Perform {
    let part = match order.part {
        Part::Approach => wire::PerformPart::Approach,
        Part::Endpoint => wire::PerformPart::Endpoint,
    };
    wire::Perform {
        action: Some(action(order.action)),
        part: part.into(),
        step_id: order.step_id.unwrap_or_default(),
        item_id: text_or_empty(order.item_id),
        slot: order.slot,
        points: each(order.points, point),
        sits: order.sits,
        seat_position: order.seat_position.map(point),
        animation_tag: order.animation_tag.unwrap_or_default(),
        look_at: order.look_at.map(point),
        facing: order.facing_degrees.map(|degrees| wire::Facing { degrees }),
        holds: order.expected_seconds.is_none(),
        expected_seconds: order.expected_seconds.unwrap_or_default(),
        deadline: order.deadline,
        carried_item_ids: each(order.carried_item_ids, text),
        steering: order.steering.map(steering),
        strides: each(order.strides, |Stride { gait, speed, down_to }| wire::Stride {
            gait: word(gait),
            speed,
            down_to,
        }),
        variables: variables(order.variables),
    }
}

pub fn state(phase: NpcState) -> wire::NpcState {
    match phase {
        NpcState::Undecided => wire::NpcState::Unspecified,
        NpcState::Idle => wire::NpcState::Idle,
        NpcState::NoRoute => wire::NpcState::NoRoute,
        NpcState::Travelling => wire::NpcState::Travelling,
        NpcState::Waiting => wire::NpcState::Waiting,
        NpcState::Queued => wire::NpcState::Queued,
        NpcState::Active => wire::NpcState::Active,
        NpcState::Retrying => wire::NpcState::Retrying,
        NpcState::GaveUp => wire::NpcState::GaveUp,
        NpcState::Suspended => wire::NpcState::Suspended,
        NpcState::Despawned => wire::NpcState::Despawned,
        NpcState::Away => wire::NpcState::Away,
        NpcState::Held => wire::NpcState::Held,
    }
}

pub fn doing(doing: Doing) -> wire::Doing {
    let Doing { state: phase, block: active, interrupt_id, need_id, duty_id, awaited_ids, location_id, item_id, why } =
        doing;
    let [interrupt_id, need_id, location_id, item_id] =
        [interrupt_id, need_id, location_id, item_id].map(text_or_empty);
    wire::Doing {
        state: state(phase).into(),
        block: active.map(block),
        need_id,
        duty_id: text_or_empty(duty_id),
        awaited_npc_ids: each(awaited_ids, text),
        interrupt_id,
        location_id,
        item_id,
        why,
    }
}

fn placement(
    Placement { location_id, position, road, is_seated, seat, carried_item_ids, is_away, facing_degrees }: Placement,
) -> wire::Placement {
    wire::Placement {
        location_id: text_or_empty(location_id),
        position: position.map(point),
        road: road.map(|Road { to_location_id, progress, map_position }| wire::Road {
            to_location_id: text(to_location_id),
            progress,
            map_position: map_position.map(point),
        }),
        seated: is_seated,
        away: is_away,
        facing: facing_degrees.map(|degrees| wire::Bearing { degrees }),
        seat: seat.map(slot),
        carried_item_ids: each(carried_item_ids, text),
    }
}

fn trip(Trip { stops }: Trip) -> wire::Trip {
    wire::Trip { stops: each(stops, |(location, time)| wire::Stop { location_id: text(location), time }) }
}

fn slot(SlotName { item_id, number }: SlotName) -> wire::Slot {
    wire::Slot { item_id: text(item_id), number }
}

fn failure(Failure { cause, action, detail, time }: Failure) -> wire::Failure {
    let cause = match cause {
        Cause::NoMatch => wire::FailureCause::NoMatch,
        Cause::WrongZone => wire::FailureCause::WrongZone,
        Cause::Ownership => wire::FailureCause::Ownership,
        Cause::NoFreeSlot => wire::FailureCause::NoFreeSlot,
        Cause::Unreachable => wire::FailureCause::Unreachable,
        Cause::TimedOut => wire::FailureCause::TimedOut,
        Cause::Reported => wire::FailureCause::Reported,
    };
    wire::Failure { cause: cause.into(), action, detail, time }
}
