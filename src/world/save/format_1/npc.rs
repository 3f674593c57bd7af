//! An NPC of save format 1 as today's record.

use super::catalogue::{Catalogue, point};
use super::layout::{self, Index, Leg, Occasion, Posture, Target, Time};
use crate::world::save::error::Unreadable;
use crate::world::save::format::{self, Ref};
use crate::world::save::numbers::{LegKind, Numbered};

fn unless(unset: Time, time: Time) -> Option<Time> {
    (time != unset).then_some(time)
}

/// Without its id, gauges and body, which are elsewhere.
pub fn record(catalogue: &Catalogue, index: Index, npc: layout::Npc, now: Time) -> Result<format::Npc, Unreadable> {
    let mut record = format::Npc {
        phase: npc.phase,
        location: catalogue.locations.optional(npc.location)?,
        position: point(npc.position)?,
        journey: npc.journey.map(|it| journey(catalogue, it)).transpose()?,
        seat: match npc.posture {
            Posture::Standing => None,
            Posture::Seated(None) => Some(format::Slot::default()),
            Posture::Seated(Some(seat)) => Some(catalogue.slot(seat)?),
        },
        beside: target(catalogue, npc.beside),
        duty: npc.duty.map(|it| duty(catalogue, it)).transpose()?,
        review_at: unless(Time::MAX, npc.review_at),
        task: task(catalogue, npc.task)?,
        ends_at: unless(Time::MAX, npc.ends_at),
        step_claim: npc.step_claim.map(|slot| catalogue.slot(slot)).transpose()?,
        setbacks: npc.setbacks.into(),
        failed_orders: npc.failed_orders.into(),
        is_being_placed: npc.is_being_placed,
        ..Default::default()
    };
    record.walked_to = walked_to(&record, now);
    if let Some(rare) = npc.rare {
        add_rare_state(catalogue, &mut record, index, rare)?;
    }
    Ok(record)
}

fn journey(
    catalogue: &Catalogue,
    layout::Journey { stops, halted_at }: layout::Journey,
) -> Result<format::Journey, Unreadable> {
    Ok(format::Journey {
        off_road: None,
        stops: stops.iter().map(|(location, _)| catalogue.locations.get(*location)).collect::<Result<_, _>>()?,
        times: stops.iter().map(|(_, time)| *time).collect(),
        halted_at: unless(Time::MAX, halted_at),
        fingerprint: None,
    })
}

fn duty(catalogue: &Catalogue, duty: layout::Duty) -> Result<format::Duty, Unreadable> {
    let block = *catalogue.blocks.get(&(duty.source, duty.block)).ok_or(Unreadable::Senseless)?;
    Ok(format::Duty { block, start: duty.start, location: catalogue.locations.get(duty.location)? })
}

/// An added item that was removed has no entry, though an NPC may still be beside it.
fn target(catalogue: &Catalogue, target: Option<Target>) -> Option<Ref> {
    match target? {
        Target::Item(item) => catalogue.items.get(item).ok(),
        Target::GamesOwn => Some(0),
    }
}

fn cursor(
    catalogue: &Catalogue,
    layout::Cursor { step, chain, action }: layout::Cursor,
) -> Result<format::Cursor, Unreadable> {
    Ok(format::Cursor { step, chain: catalogue.chains.optional(chain)?, action })
}

fn task(catalogue: &Catalogue, old: layout::Task) -> Result<format::Task, Unreadable> {
    let task = format::Task {
        cursor: cursor(catalogue, old.cursor)?,
        stage: old.stage,
        since: old.since,
        lap_since: old.lap_since,
        goal: point(old.goal)?,
        target: target(catalogue, old.target),
        slot: old.slot.map(Into::into),
        sits: old.sits,
        route: old.via.map(|(route, _)| route.into()),
        is_reversed: old.via.is_some_and(|(_, is_reversed)| is_reversed),
        ..Default::default()
    };
    let of_kind = |kind: LegKind| format::Task { leg: kind.number(), ..task };
    Ok(match old.leg {
        Leg::Only => of_kind(LegKind::Only),
        Leg::Chase => of_kind(LegKind::Pursuit),
        Leg::Roam => of_kind(LegKind::Roam),
        Leg::Waypoint { next, loops } => {
            format::Task { next_waypoint: next.into(), loops, ..of_kind(LegKind::Numbered) }
        }
        Leg::Wander { to, is_in_vain } => format::Task { wander_goal: to, is_in_vain, ..of_kind(LegKind::Wander) },
    })
}

fn add_rare_state(
    catalogue: &Catalogue,
    record: &mut format::Npc,
    index: Index,
    rare: layout::Rare,
) -> Result<(), Unreadable> {
    let interrupt = |id: &str| catalogue.interrupts.get(id).copied().ok_or(Unreadable::Senseless);
    for slot in rare.chain_claims {
        record.chain_claims.push(catalogue.slot(slot)?);
    }
    for item in rare.carried {
        record.carried.push(catalogue.items.get(item)?);
    }
    record.facts = catalogue.settings(rare.facts)?;
    record.assignment = Some(format::Assignment {
        lasting: catalogue.schedules.optional(rare.assignment.lasting)?,
        temporary: catalogue.schedules.optional(rare.assignment.temporary.map(|(schedule, _)| schedule))?,
        until: rare.assignment.temporary.map_or(0, |(_, until)| until),
        covered: Vec::new(),
    });
    for id in rare.interrupts {
        let interrupt = interrupt(id)?;
        record
            .memberships
            .push(format::Membership { interrupt, mark: catalogue.marks.get(&(interrupt, index)).copied() });
    }
    record.interrupt = rare.interrupt.map_or(Ok(0), interrupt)?;
    if let Some((location, ticket, since)) = rare.wait {
        record.wait = Some(format::Wait { location: catalogue.locations.get(location)?, ticket, since });
    }
    record.lacking = rare.lacking.map(|it| cursor(catalogue, it)).transpose()?;
    record.last_failure = rare.last_failure.map(|layout::Failure { cause, action, detail, time }| format::Failure {
        cause,
        action,
        detail,
        time,
    });
    for layout::Check { cursor: at, is_near, switched_at, outer_claims } in rare.checks {
        record.branches.push(format::Branch { cursor: cursor(catalogue, at)?, is_near, switched_at, outer_claims });
    }
    for (at, next, occasion) in rare.bookmarks {
        record.patrols.push(format::PatrolProgress {
            cursor: cursor(catalogue, at)?,
            next_waypoint: next.into(),
            block_start: if let Occasion::Block(start) = occasion { Some(start) } else { None },
            is_for_an_interrupt: matches!(occasion, Occasion::Interrupt),
        });
    }
    record.last_seen = point(rare.last_seen)?;
    if let Some(layout::Purchase { table, item, spot, trading_table, depth }) = rare.purchase {
        record.purchase = Some(format::Purchase { table, item, spot: point(spot)?, trading_table, depth });
    }
    Ok(())
}

/// Format 1 does not say how far a walk has got. A straight one is taken to have a steady pace, and one along a route
/// counts as not begun.
fn walked_to(npc: &format::Npc, now: Time) -> Option<format::Point> {
    const WALKING_STAGES: [u32; 2] = [3, 9];
    let (task, from) = (&npc.task, npc.position?);
    let to = task.goal.filter(|_| task.route.is_none() && WALKING_STAGES.contains(&task.stage))?;
    let share = format::steady_share(task.since, npc.ends_at?, now);
    Some(crate::content::defs::Point::from(from).toward(to.into(), share).into())
}

pub fn gauge(&layout::Gauge { since, level, rate, put_off_until, gives_up_at }: &layout::Gauge) -> format::Gauge {
    let (put_off_until, gives_up_at) = (unless(Time::MIN, put_off_until), unless(Time::MIN, gives_up_at));
    format::Gauge { since, level, rate, put_off_until, gives_up_at }
}

pub fn body(body: layout::Body) -> Result<format::Body, Unreadable> {
    let order = |layout::Order { sequence, sent_at, kind, deadline }| format::Order {
        sequence,
        sent_at,
        kind,
        deadline: unless(Time::MAX, deadline),
    };
    let dismount = |it: layout::Dismount| {
        let layout::Dismount { item_id, slot, animation_tag, carried_item_ids, .. } = it;
        let (point, seat_position) = (point(it.point)?, point(it.seat_position)?);
        Ok(format::Dismount { point, item_id, slot, seat_position, animation_tag, carried_item_ids })
    };
    Ok(format::Body {
        client: String::new(),
        is_viewed: false,
        order: body.order.map(order),
        needs_placing: body.needs_placing,
        is_activity_announced: body.is_activity_announced,
        owed_dismount: body.owed_dismount.map(dismount).transpose()?,
        partner_ids: body.partner_ids,
        faces_id: body.faces_id,
        look_at: point(body.look_at)?,
    })
}
