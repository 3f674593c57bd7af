//! Finding the item that a step or action wants, or the reason that there is none.

use smallvec::SmallVec;

use super::actor::{Actor, block_of};
use crate::content::defs::{ItemFilter, Ownership, Point, ZoneDef, describe_keys};
use crate::content::{ActivityKind, CROWDED_FROM, Id, Item, ItemId, LocationId, Owner};
use crate::problem::quoted;
use crate::world::api::failure::Cause;
use crate::world::geometry;
use crate::world::tables::{Duty, Holders, ItemQuery, ItemRequirement, Shelves, Slot, Stage, Whereabouts};
#[cfg(test)]
use crate::world::tests::audit;

/// How much an item is the NPC's own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kinship {
    Personal,
    /// It is one of several owners.
    Shared,
    /// Its home's or its work's, in an edition that prefers those.
    Household,
    None,
}

/// Of two slots, the lower is the better. The fields are in the order that they count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    kinship: Kinship,
    is_not_held_yet: bool,
    is_no_control_point: bool,
    /// Distances are never negative, so their bits sort as they do.
    distance_bits: u64,
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub actor: Actor<'a>,
    pub from: Option<Point>,
    pub location: LocationId,
    pub tag: Option<&'a Id>,
    pub filter: Option<&'a ItemFilter>,
    pub zone: Option<&'a ZoneDef>,
    pub requirement: ItemRequirement,
    /// How many of an item's slots must be free.
    pub room: usize,
}

/// In a work block or its `finally`, that block's location; else the NPC's `work`.
pub fn workplace(actor: Actor) -> Option<LocationId> {
    let at_work = actor.npc.duty().filter(|_| actor.activity().is_some_and(|it| it.kind == ActivityKind::Work));
    let closes_work = actor.npc.duty().filter(|_| actor.lap_being_closed().is_some_and(|lap| lap.is_work));
    at_work.or(closes_work).map(|duty| duty.location).or(actor.places().work)
}

/// Whether the item would do for the steps of the NPC's block.
pub fn suits_step(actor: Actor, item: ItemId) -> bool {
    let is_there = |search: &Search| actor.tables.items.lies_at(item) == Some(search.location);
    Search::for_step(actor).filter(is_there).is_some_and(|search| search.try_item(item).is_ok())
}

impl<'a> Search<'a> {
    /// For the block's tag. None if its activity holds no object.
    #[inline]
    pub fn for_step(actor: Actor<'a>) -> Option<Self> {
        Self::for_duty(actor, actor.npc.duty()?)
    }

    #[inline]
    pub fn for_duty(actor: Actor<'a>, duty: Duty) -> Option<Self> {
        let block = block_of(actor.tables, duty);
        actor.content().activities[block.activity].requires_reservation.then(|| Self {
            actor,
            from: block.position.or(actor.npc.position()),
            location: duty.location,
            tag: block.interaction_tag.as_ref(),
            filter: None,
            zone: None,
            requirement: ItemRequirement::Anything,
            room: 1,
        })
    }

    #[inline]
    pub fn query(&self) -> ItemQuery<&'a Id> {
        ItemQuery::new(self.tag, self.filter, self.requirement)
    }

    #[inline]
    pub fn matches(&self, item: ItemId) -> bool {
        self.query().matches(item, self.actor.tables.items.get(item))
    }

    /// The NPC's own things first, then a slot it already holds, then a control point, then the nearest.
    pub fn best(&self) -> Result<Slot, Cause> {
        let best = match self.nearest_to_the_entrance() {
            Some(slot) => Ok(slot),
            None if self.is_crowded() => self.best_among(self.shortlist().into_iter()),
            None => return self.best_among(self.everything()),
        };
        #[cfg(test)]
        assert!(!audit::is_on() || best == self.best_among(self.everything()));
        best
    }

    /// Whether there is a slot that is worth turning away from this one for.
    pub fn has_better_than(&self, slot: Slot) -> bool {
        let worth = |slot| Rank { is_not_held_yet: false, ..self.rank(slot) };
        let is_better = |item| self.try_item(item).is_ok_and(|other| worth(other) < worth(slot));
        if !self.is_crowded() {
            return self.everything().any(is_better);
        }
        let has_better = self.shortlist().into_iter().any(is_better);
        #[cfg(test)]
        assert!(!audit::is_on() || has_better == self.everything().any(is_better));
        has_better
    }

    /// The best slot of each item that will do.
    fn all(&self) -> impl Iterator<Item = Slot> {
        self.everything().filter_map(|item| self.try_item(item).ok())
    }

    /// Of those that pass the test, the one whose own position is nearest. Of several, the first.
    pub fn nearest(&self, will_do: impl Fn(Slot) -> bool) -> Option<Slot> {
        let slot_of = |item| self.try_item(item).ok().filter(|slot| will_do(*slot));
        let distance = |slot: &Slot| {
            self.from
                .zip(self.actor.tables.items.position(slot.item))
                .map(|(from, to)| from.distance(to))
                .unwrap_or(0.0)
        };
        let among = |items: Vec<ItemId>| items.into_iter().filter_map(slot_of).min_by_key(|it| distance(it).to_bits());
        if !self.is_crowded() {
            return among(self.everything().collect());
        }
        let has_listed_seats = |item| self.actor.tables.items.get(item).seat(0).is_some();
        let mut list = self.held_items();
        self.read_shelves(|shelves| {
            let is_plain_and_will_do = |item| !has_listed_seats(item) && slot_of(item).is_some();
            list.extend(shelves.shortlist(&self.owners(), self.from, is_plain_and_will_do));
            list.extend(shelves.with_listed_seats());
        });
        let nearest = among(self.in_order(list));
        #[cfg(test)]
        assert!(!audit::is_on() || nearest == among(self.everything().collect()));
        nearest
    }

    /// The one of `all` that is this share of the way through them.
    pub fn pick(&self, share: f64) -> Option<Slot> {
        let from_all = || {
            let all: Vec<Slot> = self.all().collect();
            all.get((share * all.len() as f64) as usize).copied()
        };
        if !self.is_crowded() || self.filter.is_some_and(|it| it.reserved.or(it.in_use).is_some()) {
            return from_all();
        }
        let mut held_and_full = self.held_items();
        held_and_full.retain(|item| self.holders(*item).free_count() == 0 && self.try_item(*item).is_ok());
        let others = held_and_full.into_iter().map(|item| self.order(item)).collect();
        let item = self.read_shelves(|shelves| shelves.pick(&self.owners(), &others, share));
        let picked = item.and_then(|item| self.try_item(item).ok());
        #[cfg(test)]
        assert!(!audit::is_on() || picked == from_all());
        picked
    }

    fn everything(&self) -> impl Iterator<Item = ItemId> + use<'a> {
        self.actor.tables.items.lying_in(self.location)
    }

    #[inline]
    fn holders(&self, item: ItemId) -> Holders<'a> {
        self.actor.tables.claims.holders(&self.actor.tables.items, item)
    }

    /// Of items that are equally good, the first wins. Without any, the cause is that of the one which came nearest.
    fn best_among(&self, items: impl Iterator<Item = ItemId>) -> Result<Slot, Cause> {
        let (mut best, mut cause): (Option<(Rank, Slot)>, _) = (None, Cause::NoMatch);
        for item in items {
            match self.try_item(item).map(|slot| (self.rank(slot), slot)) {
                Ok(found) if best.is_none_or(|(rank, _)| found.0 < rank) => best = Some(found),
                Ok(_) => {}
                Err(why) => cause = cause.max(why),
            }
        }
        best.map(|(_, slot)| slot).ok_or(cause)
    }

    /// The usual case: the NPC has just come in, and distance alone decides.
    #[inline]
    fn nearest_to_the_entrance(&self) -> Option<Slot> {
        let tables = self.actor.tables;
        let is_usual = tables.claims.holds_nothing(self.actor.id)
            && tables.items.is_as_authored(self.location)
            && Some(self.from) == tables.content.locations.get(self.location).map(|it| it.entrance());
        let nearest_first = tables.content.indexes().items_from_the_entrance.get(self.location.0).iter();
        let mut free = is_usual.then_some(nearest_first)?.filter(|item| self.holders(**item).first_free().is_some());
        free.find_map(|item| self.try_item(*item).ok())
    }

    fn is_crowded(&self) -> bool {
        self.actor.tables.items.count_listed_in(self.location) >= CROWDED_FROM
    }

    fn read_shelves<T>(&self, read: impl FnOnce(&Shelves) -> T) -> T {
        let tables = self.actor.tables;
        tables.claims.read_shelves(&tables.items, (self.location, self.query().owned(), self.zone), read)
    }

    /// A few of a crowded location's items, which give the same answer as all of them.
    fn shortlist(&self) -> Vec<ItemId> {
        let mut list = self.held_items();
        let will_do = |item| !list.contains(&item) && self.try_item(item).is_ok();
        let others = self.read_shelves(|shelves| shelves.shortlist(&self.owners(), self.from, will_do));
        list.extend(others);
        self.in_order(list)
    }

    /// Those here of which the NPC holds a slot, in order.
    pub fn held_items(&self) -> Vec<ItemId> {
        let tables = self.actor.tables;
        let held = tables.claims.of(self.actor.id).map(|slot| slot.item);
        self.in_order(held.filter(|item| tables.items.lies_at(*item) == Some(self.location)).collect())
    }

    fn order(&self, item: ItemId) -> (bool, ItemId) {
        (self.actor.tables.items.is_moved(item), item)
    }

    fn in_order(&self, mut items: Vec<ItemId>) -> Vec<ItemId> {
        items.sort_unstable_by_key(|item| self.order(*item));
        items.dedup();
        items
    }

    /// Each owner whose items the NPC may have.
    fn owners(&self) -> SmallVec<[Option<Owner>; 5]> {
        let places = self.actor.places();
        let work = [places.work, workplace(self.actor).filter(|it| Some(*it) != places.work)];
        let others = places.home.map(Owner::Home).into_iter().chain(work.into_iter().flatten().map(Owner::Work));
        let all = [None, Some(Owner::Npc(self.actor.id))].into_iter().chain(others.map(Some));
        all.filter(|owner| self.may_have(*owner)).collect()
    }

    /// The best slot of this item. One that the NPC holds itself counts as free.
    pub fn try_item(&self, id: ItemId) -> Result<Slot, Cause> {
        let (items, npc) = (&self.actor.tables.items, self.actor.id);
        let item = items.get(id);
        if !self.query().matches(id, item) {
            return Err(Cause::NoMatch);
        }
        if !self.zone.is_none_or(|zone| items.position(id).is_some_and(|point| geometry::contains(zone, point))) {
            return Err(Cause::WrongZone);
        }
        if !self.may_have(item.owner()) && !item.owners().skip(1).any(|owner| self.may_have(Some(owner))) {
            return Err(Cause::Ownership);
        }
        let holders = self.holders(id);
        if self.room > 1 && holders.free_count() + self.held_slots(id).len() < self.room {
            return Err(Cause::NoFreeSlot);
        }
        let slot = |index| Slot { item: id, index };
        let best = if item.seat(0).is_some() {
            let free = (0..holders.slot_count()).filter(|index| holders.get(*index).is_free_to(npc));
            free.map(slot).min_by_key(|slot| self.rank(*slot))
        } else if self.actor.tables.claims.holds_nothing(npc) {
            holders.first_free().map(slot)
        } else {
            self.held_slots(id).first().copied().or(holders.first_free().map(slot))
        };
        best.filter(|_| self.is_in_the_right_state(id, holders)).ok_or(Cause::NoFreeSlot)
    }

    /// Each once, in order.
    fn held_slots(&self, item: ItemId) -> SmallVec<[Slot; 4]> {
        let mut held: SmallVec<_> = self.actor.tables.claims.of(self.actor.id).filter(|it| it.item == item).collect();
        held.sort_unstable();
        held.dedup();
        held
    }

    /// A match in the NPC's hands or pack, the one in hand first.
    pub fn carried(&self) -> Option<ItemId> {
        self.actor.carried().iter().rev().copied().find(|item| self.matches(*item))
    }

    /// An owned item is only for its owners. A filter narrows that down to one kind of owning.
    #[inline]
    fn may_have(&self, owner: Option<Owner>) -> bool {
        let is_home = |location| self.actor.places().home == Some(location);
        let is_work = |location| [self.actor.places().work, workplace(self.actor)].contains(&Some(location));
        match (owner, self.filter.map_or(Ownership::All, |filter| filter.ownership)) {
            (None, Ownership::All) => true,
            (Some(Owner::Npc(owner)), Ownership::All | Ownership::Personal) => owner == self.actor.id,
            (Some(Owner::Home(home)), Ownership::All | Ownership::Home) => is_home(home),
            (Some(Owner::Work(work)), Ownership::All | Ownership::Work) => is_work(work),
            (None, Ownership::Home) => is_home(self.location),
            (None, Ownership::Work) => is_work(self.location),
            _ => false,
        }
    }

    /// Whether the filter's `reserved` and `in_use` hold.
    fn is_in_the_right_state(&self, item: ItemId, holders: Holders) -> bool {
        let Some(filter) = self.filter else { return true };
        let others = || holders.held().map(|(_, holder)| holder).filter(|holder| !holder.is_free_to(self.actor.id));
        let is_using = |other: Actor| {
            other.posture().seat().is_some_and(|seat| seat.item == item)
                || (other.npc.aim().item() == Some(item)
                    && matches!(other.npc.stage(), Some(Stage::Dwell | Stage::Hold)))
        };
        let is_in_use = || others().any(|holder| holder.npc().is_none_or(|npc| is_using(self.actor.other(npc))));
        filter.reserved.is_none_or(|wanted| wanted == others().next().is_some())
            && filter.in_use.is_none_or(|wanted| wanted == is_in_use())
    }

    /// For an item that it may have.
    fn kinship(&self, item: &Item) -> Kinship {
        match item.owner() {
            Some(Owner::Npc(_)) if item.owning_npcs().any(|owner| owner == self.actor.id) => {
                if item.owners().nth(1).is_some() { Kinship::Shared } else { Kinship::Personal }
            }
            Some(Owner::Home(_) | Owner::Work(_)) if self.actor.content().edition.prefers_household_items => {
                Kinship::Household
            }
            _ => Kinship::None,
        }
    }

    fn rank(&self, slot: Slot) -> Rank {
        let items = &self.actor.tables.items;
        let distance = self.from.zip(items.mount_position(slot)).map_or(0.0, |(from, to)| from.distance(to));
        Rank {
            kinship: self.kinship(items.get(slot.item)),
            is_not_held_yet: self.holders(slot.item).get(slot.index) != self.actor.id.into(),
            is_no_control_point: !items.is_control_point(slot),
            distance_bits: distance.to_bits(),
        }
    }
}

/// Why a search failed, as a sentence.
pub fn describe(search: &Search, cause: Cause) -> String {
    let (tables, query) = (search.actor.tables, search.query());
    let keys = describe_keys([query.tag, query.name, query.r#type, query.point_of_interest]);
    let kind = match query.requirement {
        ItemRequirement::Anything | ItemRequirement::Exactly(_) => "item",
        ItemRequirement::Seats => "seat",
        ItemRequirement::Portable => "portable item",
    };
    let what = format!("{kind}{keys} at {}", quoted(tables.map.name(search.location)));
    let carrier = |item| match tables.items.whereabouts(item) {
        Whereabouts::Carried(npc) if search.matches(item) => Some(quoted(tables.npcs.name(npc))),
        _ => None,
    };
    match cause {
        Cause::WrongZone => format!("every {what} is outside the zone"),
        Cause::Ownership => format!("every {what} is somebody else's"),
        Cause::NoFreeSlot => format!("every {what} is taken"),
        _ => match tables.items.moved_from(search.location).find_map(carrier) {
            Some(carrier) => format!("there is no {what}: {carrier} carries it"),
            None => format!("there is no {what}"),
        },
    }
}
