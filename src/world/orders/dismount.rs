//! Standing up, which the game is told of after the world has done it.

use crate::content::defs::{Action, ActionKind, Point};
use crate::content::{Id, NpcId};
use crate::time::Time;
use crate::world::state::Slot;
use crate::world::{Perform, World};

#[derive(Clone, Debug)]
pub struct Dismount {
    pub item_id: Option<Id>,
    pub slot: u32,
    pub point: Option<Point>,
    pub seat_position: Option<Point>,
    pub animation_tag: Option<String>,
    pub carried_item_ids: Vec<Id>,
}

impl Dismount {
    pub fn order(self, deadline: Time) -> Perform {
        let Self { item_id, slot, point, seat_position, animation_tag, carried_item_ids } = self;
        let (action, points) =
            (Action { action: ActionKind::Dismount, ..Action::default() }, point.into_iter().collect());
        let expected_seconds = Some(0);
        Perform {
            action,
            item_id,
            slot,
            points,
            seat_position,
            animation_tag,
            expected_seconds,
            deadline,
            carried_item_ids,
            ..Perform::default()
        }
    }
}

impl World {
    pub(in crate::world) fn dismount(&self, id: NpcId, seat: Option<Slot>) -> Dismount {
        Dismount {
            item_id: seat.map(|seat| self.item_name(seat.item)),
            slot: seat.map_or(0, |seat| u32::from(seat.index) + 1),
            point: seat.and_then(|seat| self.dismount_position(seat)),
            seat_position: seat.and_then(|seat| self.seat_position(seat)),
            animation_tag: seat.and_then(|seat| self.item(seat.item).seat(seat.index)?.dismount_animation.clone()),
            carried_item_ids: self.placement(self.npc(id)).carried_item_ids,
        }
    }
}
