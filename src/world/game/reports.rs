//! The end of an order: done, failed or timed out.

use super::bodies::{Order, OrderKind};
use super::link::Link;
use crate::content::NpcId;
use crate::world::api::failure::Cause;
use crate::world::api::outcome::Ignored;
use crate::world::queries::scene::PlanError;
use crate::world::rules::orders;
use crate::world::tables::Tables;

pub fn is_overdue(tables: &Tables, link: &Link, npc: NpcId) -> bool {
    link.bodies.get(npc).and_then(|body| body.live_order()).is_some_and(|order| order.deadline <= tables.now())
}

pub fn time_out(tables: &mut Tables, link: &mut Link, npc: NpcId) {
    if let Some(order) = link.cancel_order(tables, npc, "it timed out") {
        close(tables, npc, order, Err(PlanError::new(Cause::TimedOut, "the game did not report by the deadline")));
    }
}

/// A report on an order that has just been cancelled is normal.
pub fn take(
    tables: &mut Tables,
    link: &mut Link,
    npc: NpcId,
    sequence: u64,
    result: Result<(), PlanError>,
) -> Result<(), Ignored> {
    let order = link.bodies.get(npc).and_then(|body| body.live_order());
    let order = order.filter(|order| order.sequence == sequence).ok_or(Ignored::NotTheOpenOrder)?;
    if (order.kind != OrderKind::Standing || result.is_err())
        && let Some(body) = link.bodies.edit(npc)
    {
        body.order = None;
        close(tables, npc, order, result);
    }
    Ok(())
}

fn close(tables: &mut Tables, npc: NpcId, order: Order, result: Result<(), PlanError>) {
    match (order.kind, result) {
        // Failed or not, the seat is gone and there is nothing to try again.
        (OrderKind::Dismount, _) => orders::start_stage_afresh(tables, npc, order.sent_at),
        // It only stands there, and is told so again.
        _ if tables.npcs[npc].is_held() => {}
        (_, Ok(())) => orders::done(tables, npc),
        (kind, Err(error)) => orders::failed(tables, npc, order.sent_at, kind == OrderKind::Stage, error),
    }
}
