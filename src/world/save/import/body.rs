//! An embodied NPC's link to the game.

use super::soundness::is_a_time;
use super::{ids, require};
use crate::world::Company;
use crate::world::orders::{Body, Dismount, Order, OrderKind};
use crate::world::save::numbers::Numbered;
use crate::world::save::{Unreadable, format};
use crate::world::state::NEVER;

pub fn body(record: format::Body) -> Result<Body, Unreadable> {
    Ok(Body {
        order: record.order.map(order).transpose()?,
        outdated_because: None,
        needs_placing: record.needs_placing,
        is_activity_announced: record.is_activity_announced,
        owed_dismount: record.owed_dismount.map(|it| Box::new(dismount(it))),
        company: Company {
            partner_ids: ids(record.partner_ids),
            faces_id: record.faces_id.map(Into::into),
            look_at: record.look_at.map(Into::into),
        },
    })
}

fn order(format::Order { sequence, sent_at, kind, deadline }: format::Order) -> Result<Order, Unreadable> {
    require(is_a_time(sent_at))?;
    Ok(Order { sequence, sent_at, kind: OrderKind::numbered(kind)?, deadline: deadline.unwrap_or(NEVER) })
}

pub fn dismount(record: format::Dismount) -> Dismount {
    Dismount {
        item_id: record.item_id.map(Into::into),
        slot: record.slot,
        point: record.point.map(Into::into),
        seat_position: record.seat_position.map(Into::into),
        animation_tag: record.animation_tag,
        carried_item_ids: ids(record.carried_item_ids),
    }
}
