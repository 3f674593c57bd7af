use super::actions::{action, chain, duty, point};
use super::{each, text, text_or_empty, word};
use crate::activity::{ActiveBlock, Status, Step};
use crate::problem::{Problem, Severity};
use crate::route::{Route, RouteWait};
use crate::schedule::{BlockEvidence, Verdict};
use crate::town::{Command, Evidence, Journey, Resolution, Stint};
use crate::wire;

pub fn resolution(resolution: Resolution, content_revision: i64) -> wire::ResolveActivityResponse {
    let Resolution { status, block: active, route: way, steps, command, evidence: why, issues, next_change_time } =
        resolution;
    let (block, steps) = (active.map(block), each(steps, step));
    wire::ResolveActivityResponse {
        status: activity_status(status).into(),
        ready: status == Status::Ready,
        navigation_required: status == Status::Navigating,
        command: command.map(|Command { id }| wire::Command { id, block: block.clone(), steps: steps.clone() }),
        block,
        route: way.map(route),
        steps,
        evidence: why.map(evidence),
        issues: each(issues, issue),
        next_change_time,
        content_revision,
    }
}

pub fn stint(Stint { start_time, end_time, block: active, journey: way }: Stint) -> wire::Stint {
    wire::Stint { start_time, end_time, block: active.map(block), journey: way.map(journey) }
}

pub fn issue(problem: Problem) -> wire::Issue {
    let Problem { code, severity, message, pointer, file, line, column, hint, focus: _, snippet: _, gist: _ } = problem;
    let severity = match severity {
        Severity::Error => wire::Severity::Error,
        Severity::Warning => wire::Severity::Warning,
    };
    wire::Issue {
        code: word(code),
        severity: severity.into(),
        message,
        pointer,
        file,
        line: line as i32,
        column: column as i32,
        hint,
    }
}

fn activity_status(status: Status) -> wire::ActivityStatus {
    match status {
        Status::Invalid => wire::ActivityStatus::Invalid,
        Status::NoActiveBlock => wire::ActivityStatus::NoActiveBlock,
        Status::NoRoute => wire::ActivityStatus::NoRoute,
        Status::Navigating => wire::ActivityStatus::Navigating,
        Status::Waiting => wire::ActivityStatus::Waiting,
        Status::Ready => wire::ActivityStatus::Ready,
    }
}

pub fn block(block: ActiveBlock) -> wire::Block {
    #[rustfmt::skip]
    let ActiveBlock {
        id, schedule_id, activity, base_activity, location_id, interaction_tag, start_time, end_time, active_from,
        active_until, position, radius, with_npc_ids, yields_to_needs, is_once, meta,
    } = block;
    wire::Block {
        id: text(id),
        schedule_id: text(schedule_id),
        activity: text(activity),
        base_activity: word(base_activity),
        location_id: text(location_id),
        interaction_tag: text_or_empty(interaction_tag),
        start_time,
        end_time,
        active_from,
        active_until,
        position: position.map(point),
        radius,
        with_npc_ids: each(with_npc_ids, text),
        yields_to_needs: word(yields_to_needs),
        once: is_once,
        meta,
    }
}

pub fn step(step: Step) -> wire::Step {
    #[rustfmt::skip]
    let Step {
        id, action_type, interaction_tag, animation_tag, duration_seconds, requires_reservation, blocking, actions,
        chain_id, chains,
    } = step;
    wire::Step {
        id,
        action_type: text(action_type),
        interaction_tag: text_or_empty(interaction_tag),
        animation_tag: animation_tag.unwrap_or_default(),
        duration_seconds,
        requires_reservation,
        blocking,
        actions: each(actions, action),
        chain_id: text_or_empty(chain_id),
        chains: each(chains, chain),
    }
}

fn route(Route { location_ids, travel_seconds, waits }: Route) -> wire::Route {
    let wait = |it: RouteWait| wire::RouteWait { location_id: text(it.location_id), until_time: it.until_time };
    wire::Route { location_ids: each(location_ids, text), travel_seconds, waits: each(waits, wait) }
}

fn journey(journey: Journey) -> wire::Journey {
    let Journey { from_location_id, to_location_id, route: way, depart_time, arrive_time } = journey;
    let (from_location_id, to_location_id) = (text(from_location_id), text(to_location_id));
    wire::Journey { from_location_id, to_location_id, route: way.map(route), depart_time, arrive_time }
}

fn evidence(Evidence { blocks, duties, no_route_reason, waiting_reason }: Evidence) -> wire::Evidence {
    wire::Evidence {
        blocks: each(blocks, block_evidence),
        duties: each(duties, duty),
        no_route_reason: no_route_reason.unwrap_or_default(),
        waiting_reason: waiting_reason.unwrap_or_default(),
    }
}

pub fn block_evidence(
    BlockEvidence { block_id, shared_schedule_id, verdict, reason }: BlockEvidence,
) -> wire::BlockEvidence {
    let (verdict, fact, winner) = match verdict {
        Verdict::Active => (wire::Verdict::Active, None, None),
        Verdict::NotNow => (wire::Verdict::NotNow, None, None),
        Verdict::PlaceGone => (wire::Verdict::PlaceGone, None, None),
        Verdict::Done => (wire::Verdict::Done, None, None),
        Verdict::TooLate => (wire::Verdict::TooLate, None, None),
        Verdict::Unlucky => (wire::Verdict::Unlucky, None, None),
        Verdict::WrongDay => (wire::Verdict::WrongDay, None, None),
        Verdict::FactMismatch(fact) => (wire::Verdict::FactMismatch, Some(fact), None),
        Verdict::Outranked(winner) => (wire::Verdict::Outranked, None, Some(winner)),
    };
    wire::BlockEvidence {
        block_id: text(block_id),
        shared_schedule_id: text_or_empty(shared_schedule_id),
        verdict: verdict.into(),
        reason,
        fact_id: text_or_empty(fact),
        outranked_by_block_id: text_or_empty(winner),
    }
}
