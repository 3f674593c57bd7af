//! Cheap looks at many things at once, for drawing them.

use super::World;
use super::state::{Holder, Phase, Stage};
use crate::activity::{self, Step};
use crate::content::defs::Point;
use crate::content::{ActivityId, Id, LocationId, NpcId};

pub struct Glance {
    pub phase: Phase,
    /// On a road, the last location that it passed. None for the despawned.
    pub location: Option<LocationId>,
    /// The location ahead, and the share of the way there.
    pub road: Option<(LocationId, f64)>,
    pub activity: Option<ActivityId>,
    pub is_interrupted: bool,
}

/// An item where it lies now.
pub struct Furnishing {
    pub id: Id,
    pub position: Option<Point>,
    pub tags: Vec<Id>,
    pub has_seats: bool,
    pub slots: Vec<Option<Occupant>>,
}

pub enum Occupant {
    Npc(NpcId),
    Player(Id),
}

impl World {
    pub fn glance(&self, id: NpcId) -> Glance {
        let npc = self.npc(id);
        let is_interrupted = npc.rare().interrupt.is_some();
        Glance {
            phase: if npc.stage() == Some(Stage::Meet) { Phase::Waiting } else { npc.phase },
            location: self.location_of(id),
            road: npc.journey.as_ref().map(|journey| journey.ahead(self.now())),
            activity: npc.duty.filter(|_| !is_interrupted).map(|duty| self.block_of(duty).activity),
            is_interrupted,
        }
    }

    /// The index of the block that it is doing while it holds a slot, and whether that block is a need's.
    pub fn block_with_a_slot(&self, id: NpcId) -> Option<(u32, bool)> {
        let npc = self.npc(id);
        let holds_one = npc.claims().any(|slot| self.holder(slot).npc() == Some(id));
        npc.duty.filter(|_| npc.phase == Phase::Active && holds_one).map(|duty| (duty.block, npc.need().is_some()))
    }

    pub fn position_of(&self, id: NpcId) -> Option<Point> {
        self.position_now(&self.caught_up(id))
    }

    /// Those of its active block, whether it has arrived or not.
    pub fn steps_of(&self, id: NpcId) -> Vec<Step> {
        let block = self.npc(id).duty.zip(self.active_block(id));
        block.map(|(duty, active)| activity::steps(self.block_of(duty), &active, &self.content)).unwrap_or_default()
    }

    pub fn furnishings(&self, location: LocationId) -> impl Iterator<Item = Furnishing> {
        self.items_at(location).map(|id| {
            let item = self.item(id);
            let occupant = |(index, holder): (u16, Holder)| match holder.npc() {
                Some(npc) => Some(Occupant::Npc(npc)),
                None => {
                    self.state.stock.players.get(&super::state::Slot { item: id, index }).cloned().map(Occupant::Player)
                }
            };
            Furnishing {
                id: self.item_name(id),
                position: self.point_of(id, None),
                tags: item.tags().to_vec(),
                has_seats: item.has_seats(),
                slots: self.holders(id).iter().map(occupant).collect(),
            }
        })
    }
}
