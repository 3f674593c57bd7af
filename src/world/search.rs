//! Finding the item that a step or action wants, or the reason that there is none.

use super::state::{Cause, Duty, Holder, Holders, Npc, Slot, Stage, Whereabouts};
use super::{World, geometry};
use crate::content::defs::{ItemFilter, Ownership, Point, ZoneDef};
use crate::content::{ActivityKind, Id, Item, ItemId, LocationId, NpcId, Owner};
use crate::problem::quoted;
use smallvec::SmallVec;

/// Whether a slot is not yet held, whether it is no control point, and its distance. Lower is better.
type Rank = (bool, bool, u64);

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub world: &'a World,
    pub id: NpcId,
    pub from: Option<Point>,
    pub location: LocationId,
    pub tag: Option<&'a Id>,
    pub filter: Option<&'a ItemFilter>,
    pub zone: Option<&'a ZoneDef>,
    pub needs: Needs,
    /// How many of an item's slots must be free.
    pub room: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Anything,
    Seats,
    Portable,
    Exactly(ItemId),
}

impl<'a> Search<'a> {
    /// For the block's tag. None if its activity holds no object.
    pub fn for_step(world: &'a World, id: NpcId) -> Option<Self> {
        Self::for_duty(world, id, world.npc(id).duty?)
    }

    pub fn for_duty(world: &'a World, id: NpcId, duty: Duty) -> Option<Self> {
        let block = world.block_of(duty);
        let tag = block.interaction_tag.as_ref();
        let search = Self {
            world,
            id,
            from: block.position.or(world.npc(id).position),
            location: duty.location,
            tag,
            filter: None,
            zone: None,
            needs: Needs::Anything,
            room: 1,
        };
        world.content.activities[block.activity].requires_reservation.then_some(search)
    }

    /// The NPC's own things first, then a slot it already holds, then a control point, then the nearest.
    pub fn best(&self) -> Result<Slot, Cause> {
        let Some(slot) = self.nearest_plain() else { return self.best_of_all() };
        debug_assert_eq!(Ok(slot), self.best_of_all());
        Ok(slot)
    }

    fn best_of_all(&self) -> Result<Slot, Cause> {
        let mut best: Option<((bool, Rank), Slot)> = None;
        for id in self.world.items_at(self.location) {
            // Taken items, and plain ones that lie farther off than the best so far, need no closer look.
            let (item, holders) = (self.world.item(id), self.world.holders(id));
            if holders.slot_of(self.id).is_none() {
                let is_plain = item.owner().is_none() && item.seat(0).is_none();
                let is_farther = |((_, (_, _, distance)), _): ((bool, Rank), Slot)| {
                    self.distance_to(self.world.point_of(id, None)) >= distance
                };
                if holders.free_count() == 0 || (is_plain && best.is_some_and(is_farther)) {
                    continue;
                }
            }
            let found =
                self.try_item(id).ok().map(|slot| ((item.owner() != Some(Owner::Npc(self.id)), self.rank(slot)), slot));
            best = best.into_iter().chain(found).min_by_key(|(rank, _)| *rank);
        }
        let best = best.map(|(_, slot)| slot);
        let nearest_miss = || self.world.items_at(self.location).filter_map(|item| self.try_item(item).err()).max();
        best.ok_or_else(|| nearest_miss().unwrap_or(Cause::NoMatch))
    }

    /// The usual case, which looks at few items: all lie where the content has them, and distance alone decides.
    fn nearest_plain(&self) -> Option<Slot> {
        let (stock, from) = (&self.world.state.stock, self.from?);
        let (content, indexes) = (&self.world.content, self.world.content.indexes());
        let ids = indexes.items.get(self.location.0);
        let mut lying = stock.lying.range((self.location, ItemId(0))..=(self.location, ItemId(u32::MAX)));
        if !stock.moved.is_empty() && (lying.next().is_some() || ids.iter().any(|it| stock.moved.contains_key(it))) {
            return None;
        }
        let mut free: SmallVec<[(u64, ItemId); 32]> = SmallVec::new();
        for &id in ids {
            let (item, holders) = (&content.items[id], &stock.holders.small[indexes.small_slots(id)?]);
            let is_plain = item.owner().is_none() && item.seat(0).is_none();
            let position = item.position().filter(|_| is_plain && !holders.contains(&self.id.into()))?;
            if holders.contains(&Holder::NOBODY) {
                free.push((from.distance(position).to_bits(), id));
            }
        }
        // Past a few misses the full search is quicker.
        for _ in 0..8 {
            let nearest = free.iter().enumerate().min_by_key(|(_, it)| **it)?.0;
            if let Ok(slot) = self.try_item(free.swap_remove(nearest).1) {
                return Some(slot);
            }
        }
        None
    }

    pub fn all(&self) -> Vec<Slot> {
        self.world.items_at(self.location).filter_map(|item| self.try_item(item).ok()).collect()
    }

    /// The best slot of this item. One that the NPC holds itself counts as free.
    pub fn try_item(&self, id: ItemId) -> Result<Slot, Cause> {
        let item = self.world.item(id);
        if !self.is_the_kind(item) || matches!(self.needs, Needs::Exactly(wanted) if wanted != id) {
            return Err(Cause::NoMatch);
        }
        let is_inside = |zone| self.world.point_of(id, None).is_some_and(|point| geometry::contains(zone, point));
        if !self.zone.is_none_or(is_inside) {
            return Err(Cause::WrongZone);
        }
        if !self.may_have(item) {
            return Err(Cause::Ownership);
        }
        let holders = self.world.holders(id);
        let mut free = holders.iter().filter(|(_, holder)| holder.is_free_to(self.id)).map(|(index, _)| index);
        if self.room > 1 && free.clone().take(self.room).count() < self.room {
            return Err(Cause::NoFreeSlot);
        }
        let slot = if item.seat(0).is_some() {
            free.map(|index| Slot { item: id, index }).min_by_key(|slot| self.rank(*slot))
        } else {
            holders.slot_of(self.id).or_else(|| free.next()).map(|index| Slot { item: id, index })
        };
        slot.filter(|_| self.is_in_the_right_state(id, holders)).ok_or(Cause::NoFreeSlot)
    }

    /// A match in the NPC's hands or pack, the one in hand first.
    pub fn carried(&self, npc: &Npc) -> Option<ItemId> {
        npc.rare().carried.iter().rev().copied().find(|&item| self.is_the_kind(self.world.item(item)))
    }

    pub fn is_the_kind(&self, item: &Item) -> bool {
        let is_able = match self.needs {
            Needs::Anything | Needs::Exactly(_) => true,
            Needs::Seats => item.has_seats(),
            Needs::Portable => item.is_portable(),
        };
        let is_named = |filter: &ItemFilter| {
            filter.name.as_ref().is_none_or(|name| item.kind.name.as_ref() == Some(name))
                && filter.r#type.as_ref().is_none_or(|kind| item.kind.r#type.as_ref() == Some(kind))
                && filter.point_of_interest.as_ref().is_none_or(|action| item.point_of_interest(action).is_some())
        };
        is_able && self.tag.is_none_or(|tag| item.has_tag(tag)) && self.filter.is_none_or(is_named)
    }

    /// An owned item is only for its owners. A filter narrows that down to one kind of owning.
    pub fn may_have(&self, item: &Item) -> bool {
        let wanted = self.filter.map_or(Ownership::All, |filter| filter.ownership);
        if item.owner().is_none() && wanted == Ownership::All {
            return true;
        }
        let places = &self.world.content.npcs[self.id].places;
        let is_home = |location| places.home == Some(location);
        let is_work = |location| [places.work, self.world.workplace(self.id)].contains(&Some(location));
        match (item.owner(), wanted) {
            (Some(Owner::Npc(owner)), Ownership::All | Ownership::Personal) => owner == self.id,
            (Some(Owner::Home(home)), Ownership::All | Ownership::Home) => is_home(home),
            (Some(Owner::Work(work)), Ownership::All | Ownership::Work) => is_work(work),
            (None, Ownership::Home) => is_home(self.location),
            (None, Ownership::Work) => is_work(self.location),
            _ => false,
        }
    }

    fn is_in_the_right_state(&self, item: ItemId, holders: Holders) -> bool {
        let Some(filter) = self.filter else { return true };
        let others = || holders.held().map(|(_, holder)| holder).filter(|holder| !holder.is_free_to(self.id));
        let is_using = |npc: &Npc| {
            npc.seat().is_some_and(|seat| seat.item == item)
                || (npc.task.aim.item() == Some(item) && matches!(npc.stage(), Some(Stage::Dwell | Stage::Hold)))
        };
        filter.reserved.is_none_or(|wanted| wanted == others().next().is_some())
            && filter.in_use.is_none_or(|wanted| {
                wanted == others().any(|it| it.npc().is_none_or(|npc| is_using(self.world.npc(npc))))
            })
    }

    /// Whether one slot is worth turning away from another for, held or not.
    pub fn is_better(&self, one: Slot, other: Slot) -> bool {
        let worth = |slot: Slot| {
            let (_, is_ordinary, distance) = self.rank(slot);
            (self.world.item(slot.item).owner() != Some(Owner::Npc(self.id)), is_ordinary, distance)
        };
        worth(one) < worth(other)
    }

    fn rank(&self, slot: Slot) -> Rank {
        let is_held = self.world.holder(slot) == self.id.into();
        let is_control =
            self.world.item(slot.item).seat(slot.index).is_some_and(|seat| seat.control_point == Some(true));
        (!is_held, !is_control, self.distance_to(self.world.mount_position(slot)))
    }

    /// Distances are never negative, so their bits sort as they do.
    fn distance_to(&self, point: Option<Point>) -> u64 {
        self.from.zip(point).map_or(0.0, |(from, to)| from.distance(to)).to_bits()
    }

    /// The failure as a sentence.
    pub fn describe(&self, cause: Cause) -> String {
        let filter = self.filter;
        let parts = [
            ("tag", self.tag),
            ("name", filter.and_then(|it| it.name.as_ref())),
            ("type", filter.and_then(|it| it.r#type.as_ref())),
            ("point of interest", filter.and_then(|it| it.point_of_interest.as_ref())),
        ];
        let parts: Vec<String> =
            parts.iter().filter_map(|(key, value)| Some(format!(" with {key} {}", quoted((*value)?)))).collect();
        let kind = match self.needs {
            Needs::Anything | Needs::Exactly(_) => "item",
            Needs::Seats => "seat",
            Needs::Portable => "portable item",
        };
        let what = format!("{kind}{} at {}", parts.join(" and"), quoted(self.world.location_name(self.location)));
        match cause {
            Cause::WrongZone => format!("every {what} is outside the zone"),
            Cause::Ownership => format!("every {what} is somebody else's"),
            Cause::NoFreeSlot => format!("every {what} is taken"),
            _ => {
                let authored = self.world.content.indexes().items.get(self.location.0).iter();
                let carrier = authored.filter(|item| self.is_the_kind(self.world.item(**item))).find_map(|item| {
                    match self.world.whereabouts(*item) {
                        Whereabouts::Carried(npc) => Some(format!(": {} carries it", quoted(self.world.npc_name(npc)))),
                        _ => None,
                    }
                });
                format!("there is no {what}{}", carrier.unwrap_or_default())
            }
        }
    }
}

impl World {
    /// In a work block, that block's location; else the NPC's `work`.
    pub(super) fn workplace(&self, id: NpcId) -> Option<LocationId> {
        let at_work = self
            .npc(id)
            .duty
            .filter(|duty| self.content.activities[self.block_of(*duty).activity].kind == ActivityKind::Work);
        at_work.map(|duty| duty.location).or(self.content.npcs[id].places.work)
    }

    /// Whether the item would do for the steps of the NPC's block.
    pub(super) fn suits_step(&self, id: NpcId, item: ItemId) -> bool {
        let is_there = |search: &Search| self.lies_at(item) == Some(search.location);
        Search::for_step(self, id).filter(is_there).is_some_and(|search| search.try_item(item).is_ok())
    }
}
