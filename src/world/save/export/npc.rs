//! One NPC as a record.

use super::refs::Refs;
use super::{Purpose, settings, texts, unless_never};
use crate::content::{Id, NpcId};
use crate::time::Time;
use crate::world::World;
use crate::world::orders::{Body, Dismount};
use crate::world::save::format;
use crate::world::save::numbers::{LegKind, Numbered};
use crate::world::state::{Gauge, Leg, Npc, Occasion, Posture, Rare, Task};

pub fn record(world: &World, id: NpcId, purpose: Purpose, refs: &mut Refs) -> format::Npc {
    let mut npc = world.caught_up(id);
    if purpose == Purpose::Hash && npc.journey.is_some() {
        // Embodying an NPC does this, and must not change the hash.
        npc.to_mut().drop_stops_passed(world.now());
    }
    let body = world.bodies.get(&id).filter(|_| purpose == Purpose::Snapshot);
    let mut record = format::Npc {
        id: world.npc_name(id).to_string(),
        phase: npc.phase.number(),
        location: npc.location.map_or(0, |it| refs.location(it)),
        position: npc.position.map(Into::into),
        journey: npc.journey.as_ref().map(|journey| format::Journey {
            stops: journey.stops.iter().map(|(location, _)| refs.location(*location)).collect(),
            times: journey.stops.iter().map(|(_, time)| *time).collect(),
            halted_at: unless_never(journey.halted_at),
            fingerprint: None,
        }),
        seat: match npc.posture {
            Posture::Standing => None,
            Posture::Seated(seat) => Some(seat.map(|seat| refs.slot(seat)).unwrap_or_default()),
        },
        beside: refs.target(npc.beside),
        duty: npc.duty.map(|duty| refs.duty(duty)),
        review_at: unless_never(npc.review_at),
        task: task(&npc.task, refs),
        ends_at: unless_never(npc.ends_at),
        step_claim: npc.step_claim.map(|slot| refs.slot(slot)),
        gauges: world.content.needs.iter().map(|(need, _)| gauge(world.gauge(id, need))).collect(),
        setbacks: npc.setbacks.into(),
        failed_orders: npc.failed_orders.into(),
        is_being_placed: npc.is_being_placed,
        is_tracking: npc.location.is_some_and(|location| world.state.trackers.contains(&(location, id))),
        body: body.map(self::body),
        ..Default::default()
    };
    if let Some(rare) = &npc.rare {
        add_rare_state(&mut record, world, id, rare, refs);
    }
    if purpose != Purpose::Hash {
        add_what_needs_this_content(&mut record, world, id, &npc);
    }
    record
}

/// What the NPC would need in order to stop now, if a load finds that its task, seat or road was edited.
fn add_what_needs_this_content(record: &mut format::Npc, world: &World, id: NpcId, npc: &Npc) {
    record.walked_to = world.position_now(npc).filter(|point| Some(*point) != npc.position).map(Into::into);
    if let Some(journey) = npc.journey.as_ref().filter(|journey| journey.is_under_way())
        && let (behind, None) = journey.halted(world.now(), record.body.is_some())
    {
        record.walked_to = world.entrance(behind).map(Into::into);
    }
    if let Some(journey) = &mut record.journey {
        journey.fingerprint = world.fingerprint_of_roads_ahead(id);
    }
    let Some(seat) = npc.seat() else { return };
    record.dismount = if record.body.is_some() {
        Some(dismount(&world.dismount(id, Some(seat))))
    } else {
        let point = world.dismount_position(seat).filter(|point| Some(*point) != npc.position);
        point.map(|point| format::Dismount { point: Some(point.into()), ..Default::default() })
    };
}

fn task(Task { cursor, stage, aim, since, lap_since }: &Task, refs: &mut Refs) -> format::Task {
    let mut task = format::Task {
        cursor: refs.cursor(*cursor),
        stage: stage.number(),
        since: *since,
        lap_since: *lap_since,
        goal: aim.goal.map(Into::into),
        target: refs.target(aim.target),
        slot: aim.slot.map(Into::into),
        sits: aim.sits,
        route: aim.via.map(|(route, _)| route.into()),
        is_reversed: aim.via.is_some_and(|(_, is_reversed)| is_reversed),
        ..Default::default()
    };
    let leg = match aim.leg {
        Leg::Only => LegKind::Only,
        Leg::Chase => LegKind::Chase,
        Leg::Roam => LegKind::Roam,
        Leg::Waypoint { next, loops } => {
            task.next_waypoint = next.into();
            task.loops = loops;
            LegKind::Waypoint
        }
        Leg::Wander { to, is_in_vain } => {
            task.wander_goal = to.number();
            task.is_in_vain = is_in_vain;
            LegKind::Wander
        }
    };
    format::Task { leg: leg.number(), ..task }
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

fn add_rare_state(record: &mut format::Npc, world: &World, id: NpcId, rare: &Rare, refs: &mut Refs) {
    record.chain_claims = rare.chain_claims.iter().map(|slot| refs.slot(*slot)).collect();
    record.carried = rare.carried.iter().map(|item| refs.item(*item)).collect();
    record.facts = settings(&rare.facts, refs);
    record.assignment = rare.assignment.current().map(|_| format::Assignment {
        lasting: refs.schedule(rare.assignment.lasting().copied()),
        temporary: refs.schedule(rare.assignment.temporary().copied()),
        until: rare.assignment.until().unwrap_or(0),
    });
    let membership = |name: &Id| {
        let mark = world.state.interrupts.get(name).and_then(|interrupt| *interrupt.members.get(&id)?);
        format::Membership { interrupt: refs.interrupt(name), mark: mark.map(|mark| mark as u64) }
    };
    record.memberships = rare.interrupts.iter().map(membership).collect();
    record.interrupt = rare.interrupt.as_ref().map_or(0, |name| refs.interrupt(name));
    record.wait =
        rare.wait.map(|it| format::Wait { location: refs.location(it.location), ticket: it.ticket, since: it.since });
    record.lacking = rare.lacking.map(|cursor| refs.cursor(cursor));
    record.last_failure = rare.last_failure.as_ref().map(|failure| format::Failure {
        cause: failure.cause.number(),
        action: failure.action.clone(),
        detail: failure.detail.clone(),
        time: failure.time,
    });
    let branches = rare.checks.iter().map(|check| format::Branch {
        cursor: refs.cursor(check.cursor),
        is_near: check.is_near,
        switched_at: check.switched_at,
        outer_claims: check.outer_claims as u64,
    });
    record.branches = branches.collect();
    let patrols = rare.bookmarks.iter().map(|bookmark| format::PatrolProgress {
        cursor: refs.cursor(bookmark.cursor),
        next_waypoint: bookmark.next.into(),
        block_start: if let Occasion::Block(start) = bookmark.occasion { Some(start) } else { None },
        is_for_an_interrupt: bookmark.occasion == Occasion::Interrupt,
    });
    record.patrols = patrols.collect();
    record.last_seen = rare.last_seen.map(Into::into);
    record.purchase = rare.purchase.as_ref().map(|purchase| format::Purchase {
        table: purchase.table.to_string(),
        item: purchase.item.to_string(),
        spot: purchase.spot.map(Into::into),
        trading_table: purchase.trading_table.as_ref().map(Id::to_string),
        depth: purchase.depth as u64,
    });
}

fn body(body: &Body) -> format::Body {
    format::Body {
        order: body.order.map(|order| format::Order {
            sequence: order.sequence,
            sent_at: order.sent_at,
            kind: order.kind.number(),
            deadline: unless_never(order.deadline),
        }),
        needs_placing: body.needs_placing,
        is_activity_announced: body.is_activity_announced,
        owed_dismount: body.owed_dismount.as_deref().map(dismount),
        partner_ids: texts(&body.company.partner_ids),
        faces_id: body.company.faces_id.as_ref().map(Id::to_string),
        look_at: body.company.look_at.map(Into::into),
    }
}

fn dismount(dismount: &Dismount) -> format::Dismount {
    format::Dismount {
        point: dismount.point.map(Into::into),
        item_id: dismount.item_id.as_ref().map(Id::to_string),
        slot: dismount.slot,
        seat_position: dismount.seat_position.map(Into::into),
        animation_tag: dismount.animation_tag.clone(),
        carried_item_ids: texts(&dismount.carried_item_ids),
    }
}
