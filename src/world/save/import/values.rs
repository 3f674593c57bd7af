//! Small values of a save, which nothing is assumed of. A checksum stops accidents, but a player can work one out.

use super::matches::Matches;
use crate::content::Id;
use crate::content::defs::Point;
use crate::time::{NEVER, TIME_LIMIT, Time};
use crate::world::api::view::Company;
use crate::world::game::bodies::{Body, Order, OrderKind};
use crate::world::save::error::{Unreadable, require};
use crate::world::save::format;
use crate::world::save::numbers::Numbered;
use crate::world::tables::{Dismount, Hold, Journey, Stops};

/// A journey may end past the last time that the clock can reach.
pub fn is_a_time(time: Time) -> bool {
    (-TIME_LIMIT * 2..=TIME_LIMIT * 1000).contains(&time)
}

pub fn sound_point(point: Option<format::Point>) -> Result<Option<Point>, Unreadable> {
    let point = point.map(Point::from);
    require(point.is_none_or(Point::is_sound)).map(|()| point)
}

pub fn small<T: TryFrom<u32>>(number: u32) -> Result<T, Unreadable> {
    number.try_into().map_err(|_| Unreadable::Senseless)
}

pub fn ids(texts: Vec<String>) -> Vec<Id> {
    texts.into_iter().map(Id::from).collect()
}

pub fn body(record: format::Body) -> Result<Body, Unreadable> {
    Ok(Body {
        client: record.client.into(),
        order: record.order.map(order).transpose()?,
        invalid_because: None,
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

/// A counter must have room to go on counting.
pub const LARGEST_COUNT: u64 = u64::MAX / 2;

/// None if it is no timetable.
pub fn journey(matches: &Matches, record: &format::Journey, set_out_at: Time) -> Result<Option<Journey>, Unreadable> {
    let stops =
        record.stops.iter().zip(&record.times).map(|(stop, time)| Ok((matches.locations.required(*stop)?.id, *time)));
    let stops: Stops = stops.collect::<Result<_, _>>()?;
    let is_in_order = stops.iter().all(|(_, time)| is_a_time(*time)) && stops.is_sorted_by_key(|(_, time)| *time);
    let journey = match (&stops[..], record.halted_at) {
        _ if !is_in_order => None,
        // The first release could delay the stops of a halted journey, so that the halt came before the first.
        (&[behind, ahead], Some(at)) if is_a_time(at) && behind.1.max(at) < ahead.1 => {
            Some(Journey::halted([behind, ahead], at))
        }
        ([_, _, ..], None) if is_a_time(set_out_at) => Some(Journey::under_way(stops, set_out_at)),
        _ => None,
    };
    let off_road = sound_point(record.off_road)?;
    Ok(journey.map(|journey| journey.from(off_road)))
}

pub fn hold(record: format::Hold, now: Time) -> Result<Hold, Unreadable> {
    let format::Hold { since, deadline, faces, stage_ends_at } = record;
    require([since, deadline].into_iter().chain(stage_ends_at).all(is_a_time) && since <= now)?;
    Ok(Hold { since, deadline, faces: faces.map(Id::from), stage_ends_at: stage_ends_at.unwrap_or(NEVER) })
}
