//! One NPC as a record.

use super::link::{dismount, unless_never};
use super::refs::Refs;
use super::under_way;
use crate::content::Id;
use crate::time::Time;
use crate::world::queries::actor::Actor;
use crate::world::queries::under_way::bookmark;
use crate::world::queries::{parties, prints, walk};
use crate::world::save::format;
use crate::world::save::numbers::{LegKind, Numbered};
use crate::world::tables::{Bookmark, Gauge, Journey, Leg, Posture, Task};
use crate::world::views::placement;

pub fn record(actor: Actor, body: Option<format::Body>, describes_content: bool, refs: &mut Refs) -> format::Npc {
    let (tables, id, npc) = (actor.tables, actor.id, actor.npc);
    // Embodying an NPC drops the stops that it has passed, and must not change the hash.
    let stops = |it: &Journey| if describes_content { it.stops() } else { it.stops_ahead(actor.now()) };
    let stops = npc.journey().map(stops).unwrap_or_default();
    let mut record = format::Npc {
        id: actor.name().to_owned(),
        phase: npc.phase().number(),
        location: stops.first().map(|(location, _)| *location).or(npc.location()).map_or(0, |it| refs.location(it)),
        position: npc.position().map(Into::into),
        journey: npc.journey().map(|it| {
            refs.journey(it, &stops, if describes_content { it.off_road() } else { it.off_road_at(actor.now()) })
        }),
        seat: match actor.posture() {
            Posture::Standing => None,
            Posture::Seated(seat) => Some(seat.map(|seat| refs.slot(seat)).unwrap_or_default()),
        },
        beside: refs.target(npc.beside()),
        duty: npc.duty().map(|duty| refs.duty(duty)),
        review_at: unless_never(tables.clock.review_at(id)),
        task: format::Task {
            since: npc.stage_since().unwrap_or(0),
            ..npc.task().map(|it| task(it, refs)).unwrap_or_default()
        },
        ends_at: unless_never(actor.ends_at()),
        step_claim: actor.step_claim().map(|slot| refs.slot(slot)),
        gauges: tables.needs.gauges(id).iter().map(gauge).collect(),
        early_reports: npc.early_reports().map(|(time, count)| format::EarlyReports { time, count }),
        setbacks: npc.setbacks().into(),
        failed_orders: npc.failed_orders().into(),
        is_tracking: tables.queues.is_tracking(id),
        body,
        hold: actor.hold().map(|hold| format::Hold {
            since: hold.since,
            deadline: hold.deadline,
            faces: hold.faces.as_ref().map(Id::to_string),
            stage_ends_at: unless_never(hold.stage_ends_at),
        }),
        move_in_force: npc.move_in_force().map(|index| index as u32),
        gathering: parties::gathering(actor).map(|it| format::Gathering {
            until: it.until,
            partners: it
                .partners
                .iter()
                .filter(|it| !tables.npcs.is_removed(**it))
                .map(|it| tables.npcs.name(*it).to_owned())
                .collect(),
        }),
        is_a_newcomer: npc.added_at() == Some(actor.now()),
        ..Default::default()
    };
    add_side_tables(&mut record, actor, refs);
    add_variables_and_memory(&mut record, actor, refs);
    if describes_content {
        add_what_needs_this_content(&mut record, actor, refs);
    }
    record
}

/// What the NPC would need in order to stop now, if a load finds that its task, seat or road was edited.
fn add_what_needs_this_content(record: &mut format::Npc, actor: Actor, refs: &mut Refs) {
    let (tables, npc, Bookmark { route, stay }) = (actor.tables, actor.npc, bookmark(actor));
    record.route_if_stopped = route.map(|it| under_way::patrol(&it, refs));
    record.stay_if_stopped = stay.map(|it| under_way::stay(&it, &tables.content, refs).into());
    record.walked_to = walk::position(actor).filter(|point| Some(*point) != npc.position()).map(Into::into);
    if let Some(journey) = npc.journey_under_way()
        && let (behind, None) = journey.stopped(actor.now(), record.body.is_some())
    {
        record.walked_to = tables.map.entrance(behind).map(Into::into);
    }
    if let Some(journey) = &mut record.journey {
        journey.fingerprint = prints::roads(actor);
    }
    let Some(seat) = actor.posture().seat() else { return };
    record.dismount = if record.body.is_some() {
        Some(dismount(&placement::dismount(actor, Some(seat))))
    } else {
        let point = tables.items.dismount_position(seat).filter(|point| Some(*point) != npc.position());
        point.map(|point| format::Dismount { point: Some(point.into()), ..Default::default() })
    };
}

fn task(Task { cursor, stage, aim, lap_since, .. }: &Task, refs: &mut Refs) -> format::Task {
    let task = format::Task {
        cursor: refs.cursor(*cursor),
        stage: stage.number(),
        lap_since: *lap_since,
        goal: aim.goal.map(Into::into),
        target: refs.target(aim.target),
        slot: aim.slot.map(Into::into),
        sits: aim.sits,
        route: aim.via.map(|via| via.route.into()),
        is_reversed: aim.via.is_some_and(|via| via.is_reversed),
        points_done: aim.via.map_or(0, |via| via.points_done.into()),
        pacing: Some(aim.pacing.number()),
        ..Default::default()
    };
    match aim.leg {
        Leg::Only => format::Task { leg: LegKind::Only.number(), ..task },
        Leg::Pursuit => format::Task { leg: LegKind::Pursuit.number(), ..task },
        Leg::Numbered { next, is_endless: loops, is_in_vain } => {
            format::Task { leg: LegKind::Numbered.number(), next_waypoint: next.into(), loops, is_in_vain, ..task }
        }
    }
}

fn gauge(gauge: &Gauge) -> format::Gauge {
    let if_set = |time| (time != Time::MIN).then_some(time);
    format::Gauge {
        since: gauge.since,
        level: gauge.level.0,
        rate: gauge.rate,
        put_off_until: if_set(gauge.put_off_until),
        gives_up_at: if_set(gauge.gives_up_at),
    }
}

fn add_side_tables(record: &mut format::Npc, Actor { tables, id, npc, .. }: Actor, refs: &mut Refs) {
    record.chain_claims = tables.claims.for_chain(id).iter().map(|(slot, _)| refs.slot(*slot)).collect();
    record.carried = tables.items.carried_by(id).iter().map(|item| refs.item(*item)).collect();
    record.facts = if tables.facts.of(id).is_empty() { Vec::new() } else { refs.settings(Some(id)) };
    record.assignment = tables.assignments.layers(id).map(|layers| refs.assignment(layers));
    let membership = |name: &Id| format::Membership {
        interrupt: refs.interrupt(name),
        mark: tables.interrupts.mark_of(name, id).map(|mark| mark as u64),
    };
    record.memberships = tables.interrupts.of(id).iter().map(membership).collect();
    record.interrupt = npc.interrupt().map_or(0, |name| refs.interrupt(name));
    let ticket = tables.queues.ticket(id);
    record.wait =
        ticket.map(|it| format::Wait { location: refs.location(it.location), ticket: it.number, since: it.since });
}

fn add_variables_and_memory(record: &mut format::Npc, Actor { tables, id, npc, .. }: Actor, refs: &mut Refs) {
    let variables = npc.variables();
    record.lacking = variables.lacking.map(|cursor| refs.cursor(cursor));
    let branches = variables.branches.iter().enumerate().map(|(outer, frame)| format::Branch {
        cursor: refs.cursor(frame.cursor),
        is_near: frame.is_near,
        switched_at: frame.switched_at,
        outer_claims: tables.claims.for_chain(id).iter().filter(|(_, depth)| *depth <= outer).count() as u64,
    });
    record.branches = branches.collect();
    record.choice = variables.choice.map(|it| format::Choice {
        duty: refs.chain(it.duty),
        made_at: it.made_at,
        is_current: it.is_current,
        failed: refs.chain(it.failed),
    });
    record.bound_for = variables.bound_for.as_ref().map(Id::to_string);
    record.last_seen = variables.last_seen.map(Into::into);
    record.purchase = variables.purchase.as_ref().map(|purchase| format::Purchase {
        table: purchase.table.to_string(),
        item: purchase.item.to_string(),
        spot: purchase.spot.map(Into::into),
        trading_table: purchase.trading_table.as_ref().map(Id::to_string),
        depth: purchase.depth as u64,
    });
    record.last_failure = npc.last_failure().map(|failure| format::Failure {
        cause: failure.cause.number(),
        action: failure.action.clone(),
        detail: failure.detail.clone(),
        time: failure.time,
    });
    record.patrols = npc.under_way().patrols().iter().map(|it| under_way::patrol(it, refs)).collect();
    record.under_way = under_way::record(npc.under_way(), &tables.content, refs);
}
