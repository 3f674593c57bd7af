//! An NPC of save format 1 as today's record.

use super::layout::{self, Index, Leg, Occasion, Posture, Target, Time};
use super::{Catalogue, point};
use crate::world::save::Unreadable;
use crate::world::save::format::{self, Ref};
use crate::world::save::numbers::{LegKind, Numbered};

fn unless(unset: Time, time: Time) -> Option<Time> {
    (time != unset).then_some(time)
}

impl Catalogue<'_> {
    /// Without its id, gauges and body, which are elsewhere.
    pub(super) fn npc(&self, index: Index, npc: layout::Npc, now: Time) -> Result<format::Npc, Unreadable> {
        let mut record = format::Npc {
            phase: npc.phase,
            location: self.locations.optional(npc.location)?,
            position: point(npc.position)?,
            journey: npc.journey.map(|journey| self.journey(journey)).transpose()?,
            seat: match npc.posture {
                Posture::Standing => None,
                Posture::Seated(None) => Some(format::Slot::default()),
                Posture::Seated(Some(seat)) => Some(self.slot(seat)?),
            },
            beside: self.target(npc.beside),
            duty: npc.duty.map(|duty| self.duty(duty)).transpose()?,
            review_at: unless(Time::MAX, npc.review_at),
            task: self.task(npc.task)?,
            ends_at: unless(Time::MAX, npc.ends_at),
            step_claim: npc.step_claim.map(|slot| self.slot(slot)).transpose()?,
            setbacks: npc.setbacks.into(),
            failed_orders: npc.failed_orders.into(),
            is_being_placed: npc.is_being_placed,
            ..Default::default()
        };
        record.walked_to = walked_to(&record, now);
        if let Some(rare) = npc.rare {
            self.add_rare_state(&mut record, index, rare)?;
        }
        Ok(record)
    }

    fn journey(&self, layout::Journey { stops, halted_at }: layout::Journey) -> Result<format::Journey, Unreadable> {
        Ok(format::Journey {
            stops: stops.iter().map(|(location, _)| self.locations.get(*location)).collect::<Result<_, _>>()?,
            times: stops.iter().map(|(_, time)| *time).collect(),
            halted_at: unless(Time::MAX, halted_at),
            fingerprint: None,
        })
    }

    fn duty(&self, duty: layout::Duty) -> Result<format::Duty, Unreadable> {
        let block = *self.blocks.get(&(duty.source, duty.block)).ok_or(Unreadable::Senseless)?;
        Ok(format::Duty { block, start: duty.start, location: self.locations.get(duty.location)? })
    }

    /// An added item that was removed has no entry, though an NPC may still be beside it.
    fn target(&self, target: Option<Target>) -> Option<Ref> {
        match target? {
            Target::Item(item) => self.items.get(item).ok(),
            Target::GamesOwn => Some(0),
        }
    }

    fn cursor(&self, layout::Cursor { step, chain, action }: layout::Cursor) -> Result<format::Cursor, Unreadable> {
        Ok(format::Cursor { step, chain: self.chains.optional(chain)?, action })
    }

    fn task(&self, old: layout::Task) -> Result<format::Task, Unreadable> {
        let task = format::Task {
            cursor: self.cursor(old.cursor)?,
            stage: old.stage,
            since: old.since,
            lap_since: old.lap_since,
            goal: point(old.goal)?,
            target: self.target(old.target),
            slot: old.slot.map(Into::into),
            sits: old.sits,
            route: old.via.map(|(route, _)| route.into()),
            is_reversed: old.via.is_some_and(|(_, is_reversed)| is_reversed),
            ..Default::default()
        };
        let of_kind = |kind: LegKind| format::Task { leg: kind.number(), ..task };
        Ok(match old.leg {
            Leg::Only => of_kind(LegKind::Only),
            Leg::Chase => of_kind(LegKind::Chase),
            Leg::Roam => of_kind(LegKind::Roam),
            Leg::Waypoint { next, loops } => {
                format::Task { next_waypoint: next.into(), loops, ..of_kind(LegKind::Waypoint) }
            }
            Leg::Wander { to, is_in_vain } => format::Task { wander_goal: to, is_in_vain, ..of_kind(LegKind::Wander) },
        })
    }

    fn add_rare_state(&self, record: &mut format::Npc, index: Index, rare: layout::Rare) -> Result<(), Unreadable> {
        let interrupt = |id: &str| self.interrupts.get(id).copied().ok_or(Unreadable::Senseless);
        for slot in rare.chain_claims {
            record.chain_claims.push(self.slot(slot)?);
        }
        for item in rare.carried {
            record.carried.push(self.items.get(item)?);
        }
        record.facts = self.settings(rare.facts)?;
        record.assignment = Some(format::Assignment {
            lasting: self.schedules.optional(rare.assignment.lasting)?,
            temporary: self.schedules.optional(rare.assignment.temporary.map(|(schedule, _)| schedule))?,
            until: rare.assignment.temporary.map_or(0, |(_, until)| until),
        });
        for id in rare.interrupts {
            let interrupt = interrupt(id)?;
            record
                .memberships
                .push(format::Membership { interrupt, mark: self.marks.get(&(interrupt, index)).copied() });
        }
        record.interrupt = rare.interrupt.map_or(Ok(0), interrupt)?;
        if let Some((location, ticket, since)) = rare.wait {
            record.wait = Some(format::Wait { location: self.locations.get(location)?, ticket, since });
        }
        record.lacking = rare.lacking.map(|cursor| self.cursor(cursor)).transpose()?;
        record.last_failure = rare
            .last_failure
            .map(|layout::Failure { cause, action, detail, time }| format::Failure { cause, action, detail, time });
        for layout::Check { cursor, is_near, switched_at, outer_claims } in rare.checks {
            record.branches.push(format::Branch { cursor: self.cursor(cursor)?, is_near, switched_at, outer_claims });
        }
        for (cursor, next, occasion) in rare.bookmarks {
            record.patrols.push(format::PatrolProgress {
                cursor: self.cursor(cursor)?,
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
}

/// Format 1 does not say how far a walk has got. A straight one is taken to have a steady pace, and one along a route
/// counts as not begun.
fn walked_to(npc: &format::Npc, now: Time) -> Option<format::Point> {
    const WALKING_STAGES: [u32; 2] = [3, 9];
    let (task, from) = (&npc.task, npc.position?);
    let to = task.goal.filter(|_| task.route.is_none() && WALKING_STAGES.contains(&task.stage))?;
    let (gone, whole) = (now.saturating_sub(task.since), npc.ends_at?.saturating_sub(task.since));
    let share = (gone as f64 / whole.max(1) as f64).clamp(0.0, 1.0);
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
        order: body.order.map(order),
        needs_placing: body.needs_placing,
        is_activity_announced: body.is_activity_announced,
        owed_dismount: body.owed_dismount.map(dismount).transpose()?,
        partner_ids: body.partner_ids,
        faces_id: body.faces_id,
        look_at: point(body.look_at)?,
    })
}
